/*
 * What the parts of the TSDL compiler share. A type with a mistake becomes `broken`, about which
 * nothing more is said, so that compilation goes on without follow-on messages.
 */
#ifndef TSDL_COMPILER_H
#define TSDL_COMPILER_H

#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/bounds.h"
#include "grammar/syntax.h"
#include "model/model.h"
#include "strings/guess.h"

struct frame;

/* A position among fields: in `frame` (NULL outside any), after its first `index` members. */
struct member_place {
	const struct frame *frame;
	size_t index;
};

/* A structure or variant around a place. */
struct frame {
	struct member_place outer;
	unsigned structure_count; /* of this one and those around it */
	bool is_variant;
	bool is_damaged;
	const tsdl_member *members;
	size_t member_count;
	const tsdl_type *type; /* once it is complete */
	GHashTable *indexes;   /* until then, if it has many members: name -> index + 1 */
};

/* A lexical scope. */
struct scope {
	struct scope *outer;
	struct type_name *names;
};

struct type_name {
	struct type_name *next;   /* in its scope */
	struct type_name *hidden; /* the outer one of the same name */
	const struct scope *scope;
	const struct symbol *symbol;
	const tsdl_type *type;
	const struct declaration *declaration;
	unsigned structure_count; /* around its declaration */
	/* it holds both a member "_a" and a length or tag that names it */
	bool links_to_underscore;
};

/* What an entry of the root has added. */
struct root_entry {
	enum keyword block;
	struct type_name *names, *older_names; /* in the root scope, after and before it */
};

struct compiler {
	tsdl_metadata *metadata;
	struct arena *arena; /* the metadata's */
	struct arena scratch;
	struct syntax_tree tree;
	const tsdl_type *broken;
	struct symbol *stream_keyword;
	struct scope *scope;
	struct member_place place;

	GHashTable *type_names;    /* symbol -> the visible type_name */
	GHashTable *unknown_types; /* symbol -> unknown_type */
	GHashTable *clocks;        /* name -> clock */
	GHashTable *environment;   /* name -> attribute */
	GHashTable *labels;        /* an enumeration's mappings -> (label -> mapping) */
	GHashTable *integers;      /* the text of an integer type -> what it was compiled to */
	GHashTable *role_copies;
	GHashTable *first_clocks; /* type -> clock */
	GPtrArray *links;         /* every length and tag that names a field */
	GPtrArray *streams, *events;
	bool has_settings; /* the byte order, the clocks and the environment */
	const tsdl_clock *implicit_clock;
	bool has_lost_root; /* a mistake in some block may have cost it a root */

	/* For salvage. */
	size_t unreported_faults; /* uses of a mistake that is reported only once */
	struct root_entry latest; /* that was a block, or declared a type */

	uint64_t expansion_left;
	uint64_t guessing_left;
	bool is_expansion_reported;
};

#define report(compiler, check, span, ...)                                                         \
	model_report((compiler)->metadata, CHECK_##check, span, __VA_ARGS__)
#define add_note(compiler, diagnostic, span, ...)                                                  \
	diagnostic_add_note(diagnostic, &(compiler)->metadata->source, span, __VA_ARGS__)
#define unportable(compiler, span, construct) syntax_unportable(&(compiler)->tree, span, construct)
/* The arguments of "%.*s" for a part of the text. */
#define SOURCE_OF(compiler, span)                                                                  \
	(int)MIN((span).end - (span).begin, 200), (compiler)->metadata->source.text + (span).begin

/* The keyword with which a block starts. */
static inline tsdl_span span_start(tsdl_span span, const char *keyword)
{
	return (tsdl_span){ span.begin, span.begin + (uint32_t)strlen(keyword) };
}

/* compiler.c */
tsdl_type *new_type(struct compiler *compiler, tsdl_kind kind, tsdl_span span);
/* Seals it. Returns `broken` if it is too deep, or if its clock cannot be salvaged. */
const tsdl_type *finish_type(struct compiler *compiler, tsdl_type *type);
/* Draws on the budget for work that the size of the text does not bound. */
bool spend(struct compiler *compiler, uint64_t amount, tsdl_span span);
/* "a string", "a signed integer" and so on. */
const char *describe_type(const tsdl_type *type);
const char *path_text(struct compiler *compiler, const struct expression *path);

/* Grows with each error that touches what is being compiled. */
static inline size_t count_faults(const struct compiler *compiler)
{
	return compiler->metadata->diagnostics->fatal_count + compiler->unreported_faults;
}

/* faults.c: confines the errors of an entry of the root, once it is compiled. */
void confine_faults(struct compiler *compiler, const struct entry *entry, struct root_entry added);

/* suggestions.c: weighs a candidate. Returns false once the budget for suggestions is spent. */
bool weigh_candidate(struct compiler *compiler, struct guess *guess, const char *candidate);
/* Adds "did you mean" and the fix, if `replacement` is not NULL. */
tsdl_diagnostic *suggest(tsdl_diagnostic *diagnostic, const char *replacement);

/* scopes.c */
void enter_scope(struct compiler *compiler, struct scope *scope);
void leave_scope(struct compiler *compiler);
const struct type_name *find_type_name(struct compiler *compiler, const struct symbol *symbol);
/* "struct name" and the like. */
const struct symbol *tagged_name(struct compiler *compiler, const struct specifier *specifier);

/* names.c */
void declare_type(struct compiler *compiler, const struct symbol *symbol, const tsdl_type *type,
		  tsdl_span span);
/* The named type as it stands at the current place. */
const tsdl_type *use_type(struct compiler *compiler, const struct symbol *symbol, tsdl_span span);
void report_unknown_types(struct compiler *compiler);

/* declarations.c */
struct declared {
	const struct word *name; /* NULL for an unnamed bitfield */
	const tsdl_type *type;
	const struct expression *width;
	const struct declaration *named_type;
};

/* Compiles a declaration or typealias. Appends its members to `members`, if they may stand here. */
void compile_declaration(struct compiler *compiler, const struct entry *entry, GArray *members);
/* A type without a name after it. */
const tsdl_type *compile_type(struct compiler *compiler, const struct declaration_syntax *syntax);
/* The declaration of the name that these specifiers use or define, or NULL. */
const struct declaration *find_named_type(struct compiler *compiler,
					  const struct specifier *specifiers);

/* comments.c: the text of the comments that belong to an entry, or NULL. */
const char *comment_of(struct compiler *compiler, tsdl_span entry);

/* attributes.c */
enum {
	MOST_ATTRIBUTES = 10
};

struct attribute_rule {
	const char *name;
	enum {
		OPTIONAL_VALUE,
		REQUIRED_VALUE,
		ROOT_TYPE
	} kind;
};

struct attribute {
	const char *name;
	const struct entry *entry; /* NULL if it is not given */
	const tsdl_type *type;
	const struct entry *misspelt; /* the first entry that was probably meant to be it */
};

struct attributes {
	const struct specifier *block;
	struct attribute known[MOST_ATTRIBUTES]; /* in the order of the rules */
	const tsdl_attribute *unknown;
	unsigned excused; /* a bit for each rule: an error explains why it is absent */
};

/* Compiles a block's declarations and sorts out its attributes. `rules` ends in a NULL name. */
void read_attributes(struct compiler *compiler, const struct specifier *block,
		     const struct attribute_rule *rules, struct attributes *attributes);
/* For each REQUIRED_VALUE. Returns whether it is given, and reports if not. */
bool require_attribute(struct compiler *compiler, const struct attributes *attributes, size_t rule,
		       enum check check, const char *example);
tsdl_attribute attribute_from(struct compiler *compiler, const struct entry *entry);
const tsdl_attribute *object_of(struct compiler *compiler, const GArray *children, tsdl_span span);
void report_misplaced(struct compiler *compiler, const struct entry *entry);

/*
 * values.c: each returns false and leaves `out` alone if the attribute is absent or its value is
 * wrong. `check` says how much a wrong one matters.
 */
struct choice {
	const char *word;
	int value;
};

bool value_unsigned(struct compiler *compiler, const struct attribute *attribute, enum check check,
		    uint64_t *out);
bool value_signed(struct compiler *compiler, const struct attribute *attribute, enum check check,
		  int64_t *out);
bool value_integer(struct compiler *compiler, const struct attribute *attribute, enum check check,
		   uint64_t *magnitude, bool *is_negative);
bool value_boolean(struct compiler *compiler, const struct attribute *attribute, enum check check,
		   bool *out);
bool value_choice(struct compiler *compiler, const struct attribute *attribute, enum check check,
		  const struct choice *choices, const char *wanted, int *out);
bool value_string(struct compiler *compiler, const struct attribute *attribute, const char **out);
/* A string or a bare word. */
bool value_name(struct compiler *compiler, const struct attribute *attribute, enum check check,
		const char **out);
bool value_uuid(struct compiler *compiler, const struct attribute *attribute, uint8_t *out);
bool value_byte_order(struct compiler *compiler, const struct attribute *attribute,
		      bool allows_native, tsdl_byte_order *out);
bool value_alignment(struct compiler *compiler, const struct expression *value, uint64_t *out);
tsdl_diagnostic *report_value(struct compiler *compiler, const struct attribute *attribute,
			      enum check check, const char *wanted);

/* One for each kind of specifier. */
const tsdl_type *compile_integer(struct compiler *compiler, const struct specifier *block);
const tsdl_type *compile_float(struct compiler *compiler, const struct specifier *block);
const tsdl_type *compile_string(struct compiler *compiler, const struct specifier *specifier);
const tsdl_type *compile_enumeration(struct compiler *compiler, const struct specifier *specifier);
const tsdl_type *compile_structure(struct compiler *compiler, const struct specifier *specifier);
const tsdl_type *compile_variant(struct compiler *compiler, const struct specifier *specifier);
const tsdl_type *compile_array(struct compiler *compiler, const tsdl_type *element,
			       const struct expression *lengths);

/* bitfields.c: follows the offset within a structure, to place C bitfields in their units. */
struct packing {
	bool is_lost;       /* after a member of dynamic size */
	bool is_on_byte;    /* if lost: that member ends on a byte boundary */
	uint64_t offset;    /* otherwise: from the start, or from where it was found again */
	uint64_t gap;       /* unnamed bits since the latest member */
	uint64_t anchor;    /* the alignment that offset 0 is known to have; 0 for any */
	uint64_t alignment; /* the greatest of the named bitfields' units */
};

/* Sets the member's type and gap. `member` is NULL for an unnamed bitfield. */
void pack_member(struct compiler *compiler, struct packing *packing,
		 const struct declared *declared, tsdl_member *member);

/* blocks.c, clocks.c and classes.c */
struct event_block {
	tsdl_event_class *event_class;
	tsdl_span id, stream_id; /* of the values; empty if they are not given */
	uint64_t stream_class_id;
	bool is_damaged; /* its ids are not known */
	bool has_id;     /* a sound one is given */
};

struct stream_block {
	tsdl_stream_class *stream_class;
	tsdl_span id;
	bool is_damaged;
};

/* Takes from the first trace block what types need, before they are compiled. */
void begin_trace(struct compiler *compiler, const struct specifier *trace_block);
void compile_trace(struct compiler *compiler, const struct specifier *block);
void compile_stream(struct compiler *compiler, const struct specifier *block);
void compile_event(struct compiler *compiler, const struct specifier *block);
void compile_callsite(struct compiler *compiler, const struct specifier *block);
void compile_clock(struct compiler *compiler, const struct specifier *block, bool is_faulty);
void compile_environment(struct compiler *compiler, const GPtrArray *blocks);
/* Joins events to streams, and binds the references and roles of every root. */
void link_classes(struct compiler *compiler);

/* roles.c */
GHashTable *role_copies_new(void);
const tsdl_type *assign_roles(struct compiler *compiler, const tsdl_type *root, tsdl_scope scope,
			      const tsdl_clock *stream_clock);
/* The clock of the first mapped field in it, or NULL. `type` may be NULL. */
const tsdl_clock *first_clock(struct compiler *compiler, const tsdl_type *type);

/* draft.c: each returns whether it found, and reported, a construct of the 1.6 draft. */
bool report_draft_block(struct compiler *compiler, const struct specifier *block);
bool report_draft_attribute(struct compiler *compiler, const struct specifier *block,
			    const struct entry *entry);
void report_draft_enumeration(struct compiler *compiler, const struct specifier *specifier);
void report_draft_length(struct compiler *compiler, tsdl_span span);

#endif
