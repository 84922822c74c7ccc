/* The syntax tree of a filter expression; docs/selection.md describes the language. */
#ifndef GRAMMAR_FILTER_SYNTAX_H
#define GRAMMAR_FILTER_SYNTAX_H

#include "base/arena.h"
#include "base/error.h"
#include "base/real.h"

enum filter_operator {
	FILTER_INTEGER,
	FILTER_FLOAT,
	FILTER_STRING,
	FILTER_NAME,

	FILTER_PLUS,
	FILTER_MINUS,
	FILTER_COMPLEMENT,
	FILTER_SHIFT_LEFT,
	FILTER_SHIFT_RIGHT,
	FILTER_BIT_AND,
	FILTER_BIT_XOR,
	FILTER_BIT_OR,

	FILTER_LESS,
	FILTER_AT_MOST,
	FILTER_GREATER,
	FILTER_AT_LEAST,
	FILTER_EQUAL,
	FILTER_UNEQUAL,

	FILTER_NOT,
	FILTER_AND, /* these two have any number of operands, so a long list is not a deep tree */
	FILTER_OR,
};

/* The texts before, between and after the stars: "a*" has "a" and "". */
struct string_piece {
	const char *bytes;
	size_t length;
	const struct string_piece *next;
};

struct filter_node {
	enum filter_operator op;
	tsdl_span span;
	uint32_t index; /* dense in its tree */
	uint32_t depth;
	struct filter_node *first, *last; /* of its operands */
	struct filter_node *next;
	union {
		const struct real *integer;
		double real;
		const struct string_piece *string;
		const char *name; /* with its steps, as layout/path.h spells them */
	};
};

struct filter_tree {
	struct source_text source;
	struct arena arena;
	const struct filter_node *root;
	uint32_t node_count;
};

/* NULL at the first mistake. */
struct filter_tree *filter_parse(const char *text, tsdl_error **error);
void filter_tree_free(struct filter_tree *tree);
/* Of == or !=, the string literal that the other operand must match; otherwise NULL. */
const struct filter_node *filter_pattern_of(const struct filter_node *node);

/* The rest is for the scanner and the parser. */

struct filter_parse {
	struct filter_tree *tree;
	uint32_t offset;
	GString *name; /* that is being read */
	tsdl_diagnostic *mistake;
};

/* Those that return a node return NULL after a mistake. `right` is NULL for a unary operator. */
struct filter_node *filter_apply(struct filter_parse *parse, enum filter_operator op,
				 tsdl_span span, struct filter_node *left,
				 struct filter_node *right);
struct filter_node *filter_integer(struct filter_parse *parse, const char *text, tsdl_span span);
struct filter_node *filter_float(struct filter_parse *parse, const char *text, tsdl_span span);
struct filter_node *filter_string(struct filter_parse *parse, const char *text, tsdl_span span);
struct filter_node *filter_end_name(struct filter_parse *parse, tsdl_span span);
void filter_add_word(struct filter_parse *parse, const char *separator, tsdl_span word);
void filter_add_index(struct filter_parse *parse, const struct filter_node *index);

/* `fix` may be NULL. Only the first mistake is kept. */
void filter_mistake(struct filter_parse *parse, tsdl_span span, const char *fix, const char *format,
		    ...) G_GNUC_PRINTF(4, 5);
void filter_unexpected(struct filter_parse *parse, tsdl_span span, const char *expected);

#endif
