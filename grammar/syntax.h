/*
 * The syntax tree of TSDL. The grammar is wider than the language: any entry may stand in any
 * body, and any word may open a block. The compiler, which knows the declared names, tells a
 * type's words from a member's name, and can say much better than a parser what is wrong.
 */
#ifndef GRAMMAR_SYNTAX_H
#define GRAMMAR_SYNTAX_H

#include "base/arena.h"
#include "base/diagnostic.h"

enum keyword {
	KEYWORD_NONE,
	KEYWORD_C_TYPE, /* int, unsigned and the like: typealias gives them a meaning */
	KEYWORD_CONST,
	KEYWORD_TYPEDEF,
	KEYWORD_TYPEALIAS,
	KEYWORD_ALIGN,
	KEYWORD_STRUCT,
	KEYWORD_VARIANT,
	KEYWORD_ENUM,
	KEYWORD_INTEGER,
	KEYWORD_FLOATING_POINT,
	KEYWORD_STRING,
	KEYWORD_TRACE, /* from here on, the blocks of the root */
	KEYWORD_STREAM,
	KEYWORD_EVENT,
	KEYWORD_CLOCK,
	KEYWORD_ENV,
	KEYWORD_CALLSITE,
};

/* Equal texts have one symbol. */
struct symbol {
	const char *text;
	enum keyword keyword;
	bool is_suspect;  /* it occurs in text that could not be parsed, which may declare it */
	bool is_odd_name; /* it is no identifier, yet it has named a member */
};

/* Each node of a list starts with its `next`. */
struct list {
	void *first, *last;
};

struct word {
	struct word *next;
	struct symbol *symbol;
	tsdl_span span;
};

enum expression_kind {
	EXPRESSION_INVALID, /* already reported */
	EXPRESSION_INTEGER,
	EXPRESSION_STRING,
	EXPRESSION_PATH,
	EXPRESSION_TYPE,  /* the 1.6 draft has types where 1.8 has values */
	EXPRESSION_EMPTY, /* nothing between [ and ] */
	EXPRESSION_OTHER, /* well-formed, but nothing gives it a meaning: 1.5, a[1], -a */
};

struct expression {
	struct expression *next;
	enum expression_kind kind;
	bool is_negative;       /* never with a magnitude of 0 */
	const char *characters; /* of an integer in single quotes, or NULL */
	tsdl_span span;
	union {
		uint64_t magnitude;
		const char *text;
		struct word *path;
		struct specifier *type;
	};
};

struct enumerator {
	struct enumerator *next;
	const char *label;
	tsdl_span span;
	struct expression *lower, *upper; /* either may be NULL */
};

enum specifier_kind {
	SPECIFIER_WORD,
	SPECIFIER_BLOCK, /* WORD { entries } */
	SPECIFIER_STRUCT,
	SPECIFIER_VARIANT,
	SPECIFIER_ENUM,
};

struct body {
	struct entry *entries;
	struct enumerator *enumerators;
	tsdl_span span;
	bool is_damaged; /* a part of it could not be parsed */
};

struct specifier {
	struct specifier *next;
	enum specifier_kind kind;
	tsdl_span span;
	struct word *name; /* NULL for an unnamed structure, variant or enumeration */
	struct body *body; /* or NULL */
	/* A structure's align(), a variant's tag, or an enumeration's container as a TYPE. */
	struct expression *argument;
	bool has_draft_container; /* enum <type> */
};

struct declarator {
	struct declarator *next;
	struct word *name;  /* NULL where the last specifier is the name, or there is none */
	struct word *stars; /* each "*" and "const" */
	struct list lengths;
	struct expression *width; /* of a bitfield */
	bool points_to_array;
	tsdl_span span;
};

struct declaration_syntax {
	struct specifier *specifiers;
	struct declarator *declarators; /* at least one, which may be empty */
};

enum entry_kind {
	ENTRY_DECLARATION, /* left */
	ENTRY_TYPEALIAS,   /* typealias left := right */
	ENTRY_VALUE,       /* key = value */
	ENTRY_TYPE,        /* key := left */
	ENTRY_LOST,        /* only in the root: text that could not be parsed */
};

struct entry {
	struct entry *next;
	enum entry_kind kind;
	bool is_faulty; /* only in the root: an error lies in it, or just before it */
	tsdl_span span;
	struct expression *key, *value;
	tsdl_span operator_span;
	struct declaration_syntax left, right;
};

struct syntax_tree {
	struct arena nodes;   /* of the entries that are being parsed */
	struct arena lasting; /* symbols */
	struct arena *texts;  /* the caller's: symbols' texts and strings outlive the tree */
	GHashTable *symbols;
	struct symbol *recent[64]; /* a cache in front of `symbols` */
	struct source_text *source;
	tsdl_diagnostics *diagnostics;
	GArray *comments;      /* the caller's: takes the span of each comment */
	GPtrArray *unportable; /* the constructs that have been reported */
	bool is_salvaging;     /* odd names and strings are mended; see model/salvage.h */
	bool is_abandoned;     /* parsing stopped early, so anything may be missing */
};

void syntax_init(struct syntax_tree *tree, struct source_text *source, struct arena *texts,
		 GArray *comments, tsdl_diagnostics *diagnostics);
/*
 * Hands all of the root's entries that can be parsed to `take`, in one batch or more. The first
 * batch holds every trace, clock and env block. The nodes of a batch do not outlive its call, so
 * that the tree of a large text never leaves the processor's cache.
 */
void syntax_parse(struct syntax_tree *tree, void (*take)(void *data, struct entry *entries),
		  void *data);
void syntax_clear(struct syntax_tree *tree);
struct symbol *syntax_intern(struct syntax_tree *tree, const char *text);

/* Warns that a character constant is taken for a string. */
void syntax_single_quotes(struct syntax_tree *tree, const struct expression *quoted);
/* Gives a finding about such a constant its fix, if changing the quotes is enough. */
void syntax_offer_double_quotes(const struct syntax_tree *tree, const struct expression *quoted,
				tsdl_diagnostic *diagnostic);
/* Says that babeltrace2 refuses `construct`, a string literal, where it first occurs. */
void syntax_unportable(struct syntax_tree *tree, tsdl_span span, const char *construct);

void list_append(struct list *list, void *node);

static inline bool keyword_opens_root_block(enum keyword keyword)
{
	return keyword >= KEYWORD_TRACE;
}

#endif
