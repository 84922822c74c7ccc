/* What the scanner, the parser and their driver share. */
#ifndef GRAMMAR_PARSE_H
#define GRAMMAR_PARSE_H

#include "grammar/syntax.h"

struct ring;

struct parse {
	struct syntax_tree *tree;
	struct source_text *source;
	tsdl_diagnostics *diagnostics;
	struct list entries;
	uint32_t offset;       /* of the scanner */
	uint32_t skip_end;     /* the scanner passes over the text up to here */
	uint32_t read_end;     /* of what the scanner has been given */
	uint32_t end;          /* of the text, less trailing NULs */
	uint32_t previous_end; /* of the latest token that the parser got */
	uint32_t excused_end;  /* a mistake ends here, which may have swallowed a ';' */
	unsigned error_count;
	bool is_recovering;
	bool is_entry_faulty; /* the current one of the root */
};

#define parse_report(parse, check, span, ...)                                                      \
	diagnostics_report((parse)->diagnostics, check, (parse)->source, span, __VA_ARGS__)
#define syntax_error_at(parse, span, ...)                                                          \
	((parse)->error_count++, parse_report(parse, CHECK_SYNTAX, span, __VA_ARGS__))

/* syntax.c: the constructors that the grammar's actions call. */

/* A list that is being built: its last node, whose `next` is the first. NULL is an empty one. */
struct ring *ring_add(struct ring *ring, void *node);
/* Makes it an ordinary list, and returns its first node. */
void *ring_open(struct ring *ring);
void add_root_entry(struct parse *parse, struct entry *entry);
void add_lost_entry(struct parse *parse, tsdl_span span);
struct body *add_entry(struct body *body, struct entry *entry);
struct body *close_body(struct body *body, bool is_damaged, tsdl_span span);
struct declaration_syntax *new_declaration_syntax(struct parse *parse, struct specifier *specifiers,
						  struct declarator *declarators);
struct word *new_word(struct parse *parse, const char *text, tsdl_span span);
struct expression *new_expression(struct parse *parse, enum expression_kind kind, tsdl_span span);
struct expression *new_path(struct parse *parse, struct ring *words, tsdl_span span);
struct expression *new_type_value(struct parse *parse, struct specifier *type, tsdl_span span);
struct expression *apply_sign(struct expression *operand, bool negates, tsdl_span span);
struct enumerator *new_enumerator(struct parse *parse, const char *label, tsdl_span span);
struct enumerator *set_range(struct enumerator *enumerator, struct expression *lower,
			     struct expression *upper);
struct body *new_body(struct parse *parse, struct enumerator *enumerators, bool is_damaged,
		      tsdl_span span);
struct specifier *new_specifier(struct parse *parse, enum specifier_kind kind, struct word *name,
				struct expression *argument, struct body *body, tsdl_span span);
struct specifier *new_word_specifier(struct parse *parse, struct word *word,
				     struct specifier *next);

struct specifier *new_draft_enum(struct parse *parse, struct word *name,
				 struct expression *container, struct body *body, tsdl_span span);
struct declarator *new_declarator(struct parse *parse, struct word *name, tsdl_span span);
struct declarator *add_length(struct declarator *declarator, struct expression *length,
			      tsdl_span span);
struct declarator *add_stars(struct declarator *declarator, struct ring *stars, tsdl_span span);
struct declarator *enclose(struct parse *parse, struct declarator *declarator, tsdl_span span);
struct entry *skip_empty_entry(struct parse *parse, tsdl_span span);
struct declarator *set_width(struct declarator *declarator, struct expression *width);
struct entry *new_declaration(struct parse *parse, enum entry_kind kind,
			      const struct declaration_syntax *left,
			      const struct declaration_syntax *right, tsdl_span span);
struct entry *new_assignment(struct parse *parse, struct expression *key, tsdl_span operator_span,
			     struct expression *value, const struct declaration_syntax *type,
			     tsdl_span span);

/* driver.c: gives the scanner its input, with spaces for NULs, at each of which it would rescan. */
size_t read_text(struct parse *parse, char *buffer, size_t most);

static inline bool is_word_part(char character)
{
	return g_ascii_isalnum(character) || character == '_';
}

/* odd_text.c: each takes text at the scanner's offset, or returns NULL if that is anything else. */
struct word *take_odd_name(struct parse *parse);
/* A length that is such a name. */
struct word *take_odd_length(struct parse *parse);
/* The value of an env entry, with quotes or a last backslash that are not escaped. */
struct expression *take_raw_string(struct parse *parse);

/* literals.c: each takes the NUL-terminated text of a token. */
struct word *scan_escaped_word(struct parse *parse, const char *text, tsdl_span span);
struct expression *scan_number(struct parse *parse, const char *text, tsdl_span span);
struct expression *scan_string(struct parse *parse, const char *text, tsdl_span span);
struct expression *scan_character(struct parse *parse, const char *text, tsdl_span span);
/* Turns a character constant into a string, with a warning. */
void read_as_string(struct parse *parse, struct expression *quoted);

/* syntax_errors.c */
struct expression *scan_open_string(struct parse *parse, tsdl_span span);
struct expression *scan_curly_string(struct parse *parse, const char *text, tsdl_span span);
struct expression *scan_bare_uuid(struct parse *parse, const char *text, tsdl_span span);
void report_open_comment(struct parse *parse, tsdl_span span);
void report_stray(struct parse *parse, const char *text, tsdl_span span);
/* `expected` holds the grammar's names of the tokens that could have come instead. */
void report_unexpected(struct parse *parse, tsdl_span span, const char *const *expected,
		       size_t count);

#endif
