/* Builds the tree of a filter expression, and explains mistakes in its syntax. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/bignum.h"
#include "grammar/filter_parser.h"
#include "grammar/filter_scanner.h"
#include "grammar/literals.h"

void filter_mistake(struct filter_parse *parse, tsdl_span span, const char *fix, const char *format,
		    ...)
{
	va_list arguments;

	if (parse->mistake)
		return;
	va_start(arguments, format);
	parse->mistake = diagnostic_new_valist(CHECK_BAD_ARGUMENT, parse->tree->source.name, format,
					       arguments);
	va_end(arguments);
	diagnostic_place(parse->mistake, &parse->tree->source, span);
	if (fix)
		diagnostic_set_fix(parse->mistake, fix);
}

/* Other languages spell these operators as words. */
static const char *operator_for_word(const char *word)
{
	static const char *const pairs[][2] = {
		{ "and", "&&" }, { "or", "||" }, { "is", "==" }, { "like", "==" }
	};

	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		if (g_ascii_strcasecmp(word, pairs[i][0]) == 0)
			return pairs[i][1];
	return NULL;
}

void filter_unexpected(struct filter_parse *parse, tsdl_span span, const char *expected)
{
	const char *text = parse->tree->source.text;
	g_autofree char *found = g_strndup(text + span.begin, span.end - span.begin);
	g_autofree char *before = g_strchomp(g_strndup(text, span.begin));
	uint32_t before_end = (uint32_t)strlen(before);
	bool wants_operator = g_str_has_prefix(expected, "an operator");
	bool lacks_left_side = !wants_operator && *found && strchr("=<>!", *found) &&
			       (!*before || strchr("&|(", before[before_end - 1]));

	if (!*found)
		filter_mistake(parse, span, NULL, "expected %s at the end of the filter", expected);
	else if (wants_operator && strchr("+-", *found))
		filter_mistake(parse, span, NULL, "filters have no arithmetic");
	else if (wants_operator && operator_for_word(found))
		filter_mistake(parse, span, operator_for_word(found), "'%s' is written '%s'", found,
			       operator_for_word(found));
	else if (wants_operator && g_ascii_strcasecmp(parse->name->str, "not") == 0)
		filter_mistake(parse, (tsdl_span){ before_end - 3, before_end }, "!",
			       "'not' is written '!'");
	else
		filter_mistake(parse, span, NULL, "expected %s before '%.40s'%s", expected, found,
			       lacks_left_side
				       ? "; if a $ name stood here, put the filter in single "
					 "quotes, or the shell removes it"
				       : "");
}

static struct filter_node *new_node(struct filter_parse *parse, enum filter_operator op,
				    tsdl_span span)
{
	struct filter_node *node = arena_new(&parse->tree->arena, struct filter_node, 1);

	*node = (struct filter_node){ .op = op, .span = span, .index = parse->tree->node_count++ };
	return node;
}

static void add_operand(struct filter_node *node, struct filter_node *operand)
{
	*(node->last ? &node->last->next : &node->first) = operand;
	node->last = operand;
	node->depth = MAX(node->depth, operand->depth + 1);
}

struct filter_node *filter_apply(struct filter_parse *parse, enum filter_operator op,
				 tsdl_span span, struct filter_node *left,
				 struct filter_node *right)
{
	struct filter_node *node = left;

	if (op < FILTER_AND || left->op != op) {
		node = new_node(parse, op, span);
		add_operand(node, left);
	}
	node->span = span;
	if (right)
		add_operand(node, right);
	if (node->depth <= LIMIT_NESTING)
		return node;
	filter_mistake(parse, span, NULL, "the filter is nested more than %d deep", LIMIT_NESTING);
	return NULL;
}

struct filter_node *filter_integer(struct filter_parse *parse, const char *text, tsdl_span span)
{
	struct filter_node *node = new_node(parse, FILTER_INTEGER, span);
	unsigned base = take_base(&text);
	struct bignum value, addend;

	value.count = 0;
	for (uint64_t digit; (digit = (unsigned)g_ascii_xdigit_value(*text)) < base; text++) {
		bignum_from_words(&addend, &digit, 1);
		bignum_multiply(&value, base);
		bignum_add(&value, &addend);
		if (bignum_bit_length(&value) > LIMIT_NUMBER_BITS) {
			filter_mistake(parse, span, NULL, "the number has more than %d bits",
				       LIMIT_NUMBER_BITS);
			return NULL;
		}
	}
	if (g_ascii_isdigit(*text))
		filter_mistake(parse, span, NULL, "invalid digit '%c' in %s", *text,
			       base == 8 ? "a number that its leading 0 makes octal"
					 : "a binary number");
	else if (!is_integer_suffix(text))
		filter_mistake(parse, span, NULL, "invalid suffix '%.40s' on a number", text);

	struct real *integer = arena_new(&parse->tree->arena, struct real, 1);

	integer->word_count = (value.count + 1) / 2;
	for (size_t i = 0; i < value.count; i++)
		integer->significand[i / 2] |= (uint64_t)value.limbs[i] << 32 * (i % 2);
	node->integer = integer;
	return parse->mistake ? NULL : node;
}

struct filter_node *filter_float(struct filter_parse *parse, const char *text, tsdl_span span)
{
	struct filter_node *node = new_node(parse, FILTER_FLOAT, span);
	char *suffix;

	node->real = g_ascii_strtod(text, &suffix);
	if (g_ascii_tolower(*suffix) == 'f')
		node->real = (float)node->real;
	if (!isinf(node->real))
		return node;
	filter_mistake(parse, span, NULL, "the number is too large for floating point");
	return NULL;
}

struct filter_node *filter_string(struct filter_parse *parse, const char *text, tsdl_span span)
{
	struct filter_node *node = new_node(parse, FILTER_STRING, span);
	const struct string_piece **link = &node->string;
	const char *end = text + (span.end - span.begin) - 1;
	g_autoptr(GString) bytes = g_string_new(NULL);

	for (const char *at = text + 1, *after; at <= end; at = after) {
		uint32_t offset = span.begin + (uint32_t)(at - text);

		after = at + 1;
		if (at == end || *at == '*') {
			struct string_piece *piece =
				arena_new(&parse->tree->arena, struct string_piece, 1);

			piece->bytes = arena_copy(&parse->tree->arena, bytes->str, bytes->len + 1);
			piece->length = bytes->len;
			*link = piece;
			link = &piece->next;
			g_string_truncate(bytes, 0);
		} else if (*at != '\\') {
			g_string_append_c(bytes, *at);
		} else if (*after == '*') {
			g_string_append_c(bytes, *after++);
		} else if (!(after = take_escape(bytes, after))) {
			filter_mistake(parse, (tsdl_span){ offset, offset + 1 }, "\\\\",
				       "unknown escape sequence; a backslash is written twice");
			return NULL;
		}
	}
	return node;
}

void filter_add_word(struct filter_parse *parse, const char *separator, tsdl_span word)
{
	const char *text = parse->tree->source.text;

	g_string_append(parse->name, separator);
	for (uint32_t i = word.begin; i < word.end; i++) {
		/* Paths need only these two escapes. */
		if (text[i] == '\\' && strchr(".\\", text[++i]))
			g_string_append_c(parse->name, '\\');
		g_string_append_c(parse->name, text[i]);
	}
}

void filter_add_index(struct filter_parse *parse, const struct filter_node *index)
{
	g_string_append_printf(parse->name, "[%" PRIu64 "]",
			       index->integer->word_count > 1 ? UINT64_MAX
							      : index->integer->significand[0]);
}

struct filter_node *filter_end_name(struct filter_parse *parse, tsdl_span span)
{
	struct filter_node *node = new_node(parse, FILTER_NAME, span);

	node->name = arena_strdup(&parse->tree->arena, parse->name->str);
	g_string_truncate(parse->name, 0);
	return node;
}

struct filter_tree *filter_parse(const char *text, tsdl_error **error)
{
	size_t length = strlen(text);
	yyscan_t scanner;

	if (length > LIMIT_FILTER_BYTES) {
		error_set(error, CHECK_BAD_ARGUMENT, NULL, "the filter is longer than %d bytes",
			  LIMIT_FILTER_BYTES);
		return NULL;
	}
	struct filter_tree *tree = g_new0(struct filter_tree, 1);
	g_autoptr(GString) name = g_string_new(NULL);
	struct filter_parse parse = { .tree = tree, .name = name };

	source_text_init(&tree->source, "filter", text, (uint32_t)length);
	filter_scanner_lex_init_extra(&parse, &scanner);
	filter_scanner__scan_bytes(text, (int)length, scanner);
	filter_grammar_parse(scanner, &parse);
	filter_scanner_lex_destroy(scanner);
	if (!parse.mistake)
		return tree;
	error_take(error, parse.mistake);
	filter_tree_free(tree);
	return NULL;
}

void filter_tree_free(struct filter_tree *tree)
{
	source_text_clear(&tree->source);
	arena_clear(&tree->arena);
	g_free(tree);
}

const struct filter_node *filter_pattern_of(const struct filter_node *node)
{
	if (node->op != FILTER_EQUAL && node->op != FILTER_UNEQUAL)
		return NULL;
	if (node->last->op != FILTER_STRING)
		return node->first->op == FILTER_STRING ? node->first : NULL;
	return node->first->op == FILTER_STRING && !node->last->string->next ? node->first
									     : node->last;
}
