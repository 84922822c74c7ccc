/*
 * Most of a tracer's metadata is entries of two shapes: "name = literal;" and
 * "integer { ... } name;". Building their nodes straight from the text spares the scanner and the
 * parser half their tokens. Whatever is at all unusual is left to those two.
 */
#include <string.h>

#include "grammar/parse.h"

enum {
	LONGEST_REPEATED_TYPE = 255,
	LONGEST_NAME = 63,
	MOST_DIGITS = 19, /* that cannot overflow */
};

static const char *skip_spaces(const char *text)
{
	while (*text == ' ' || *text == '\t' || *text == '\n' || *text == '\r')
		text++;
	return text;
}

static tsdl_span span_between(const struct parse *parse, const char *begin, const char *end)
{
	const char *text = parse->source->text;

	return (tsdl_span){ (uint32_t)(begin - text), (uint32_t)(end - text) };
}

static const char *after(const struct parse *parse, tsdl_span span)
{
	return skip_spaces(parse->source->text + span.end);
}

static struct word *take_word(struct parse *parse, const char *text)
{
	char name[LONGEST_NAME + 1];
	size_t length = 0;

	for (; length < LONGEST_NAME && is_word_part(text[length]); length++)
		name[length] = text[length];
	name[length] = '\0';
	if (!length || g_ascii_isdigit(*text) || is_word_part(text[length]))
		return NULL;
	return new_word(parse, name, span_between(parse, text, text + length));
}

static struct expression *take_string(struct parse *parse, const char *text)
{
	size_t length = strcspn(text + 1, "\"\\\r\n");

	if (text[1 + length] != '"')
		return NULL;
	struct expression *string = new_expression(parse, EXPRESSION_STRING,
						   span_between(parse, text, text + length + 2));

	string->text = arena_strndup(parse->tree->texts, text + 1, length);
	return string;
}

static struct expression *take_decimal(struct parse *parse, const char *text)
{
	uint64_t value = 0;
	size_t length = 0;

	for (; length < MOST_DIGITS && g_ascii_isdigit(text[length]); length++)
		value = value * 10 + (uint64_t)(text[length] - '0');
	if (!length || (*text == '0' && length > 1))
		return NULL;
	struct expression *number =
		new_expression(parse, EXPRESSION_INTEGER, span_between(parse, text, text + length));

	number->magnitude = value;
	return number;
}

static struct entry *take_assignment(struct parse *parse, struct word *key)
{
	const char *sign = after(parse, key->span);

	if (*sign != '=')
		return NULL;
	const char *text = skip_spaces(sign + 1);
	struct expression *value = (*text == '"' ? take_string : take_decimal)(parse, text);

	if (!value)
		return NULL;
	return new_assignment(parse, new_path(parse, ring_add(NULL, key), key->span),
			      span_between(parse, sign, sign + 1), value, NULL,
			      span_join(key->span, value->span));
}

struct specifier *take_repeated_integer(struct parse *parse, struct word *keyword)
{
	const char *start = parse->source->text + keyword->span.begin;
	const char *brace =
		memchr(start, '}', MIN(parse->end - keyword->span.begin, LONGEST_REPEATED_TYPE));
	char text[LONGEST_REPEATED_TYPE + 1];

	if (!brace)
		return NULL;
	size_t length = (size_t)(brace - start) + 1;

	memcpy(text, start, length);
	text[length] = '\0';
	const void *meaning = g_hash_table_lookup(parse->tree->meanings, text);

	if (!meaning)
		return NULL;
	struct specifier *integer = new_specifier(parse, SPECIFIER_BLOCK, keyword, NULL, NULL,
						  span_between(parse, start, brace + 1));

	integer->meaning = meaning;
	return integer;
}

static struct entry *take_member(struct parse *parse, struct word *keyword)
{
	struct specifier *integer = take_repeated_integer(parse, keyword);
	struct word *name = integer ? take_word(parse, after(parse, integer->span)) : NULL;

	if (!name || name->symbol->keyword)
		return NULL;
	struct declaration_syntax syntax = {
		integer, new_declarator(parse, NULL, (tsdl_span){ name->span.end, name->span.end })
	};

	integer->shares_meaning = true;
	integer->next = new_word_specifier(parse, name, NULL);
	return new_declaration(parse, ENTRY_DECLARATION, &syntax, NULL,
			       span_join(integer->span, name->span));
}

struct entry *take_simple_entry(struct parse *parse, tsdl_span *span)
{
	struct word *first = take_word(parse, skip_spaces(parse->source->text + parse->offset));
	struct entry *entry = NULL;

	if (first && first->symbol->keyword == KEYWORD_INTEGER)
		entry = take_member(parse, first);
	else if (first && !first->symbol->keyword)
		entry = take_assignment(parse, first);
	if (!entry || *after(parse, entry->span) != ';')
		return NULL;
	const char *semicolon = after(parse, entry->span);

	*span = span_join(entry->span, span_between(parse, semicolon, semicolon + 1));
	return entry;
}
