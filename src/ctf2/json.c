#include "ctf2/json.h"

#include <string.h>

#include "base/bounds.h"

enum {
	/* A structure's member is three levels down; the rest is for fragments and attributes. */
	DEPTH_LIMIT = 3 * LIMIT_NESTING + 64,
	VALUE_LIMIT = 1 << 24,
	REPLACEMENT_CHARACTER = 0xFFFD,
};

struct parser {
	struct source_text *source;
	tsdl_diagnostics *diagnostics;
	struct arena *arena;
	const char *text; /* ends in a NUL, at which every loop stops */
	uint32_t at;
	uint32_t depth;
	uint32_t value_count;
	GArray *pending; /* the children of the arrays and objects that are still open */
	GString *string;
};

#define report(parser, check, span, ...)                                                           \
	diagnostics_report((parser)->diagnostics, check, (parser)->source, span, __VA_ARGS__)

static bool parse_value(struct parser *parser, json_value *value);

static bool is_space(char character)
{
	return character == ' ' || character == '\n' || character == '\t' || character == '\r';
}

uint32_t json_skip_space(const struct source_text *source, uint32_t offset)
{
	while (is_space(source->text[offset]))
		offset++;
	return offset;
}

static char peek(struct parser *parser)
{
	parser->at = json_skip_space(parser->source, parser->at);
	return parser->text[parser->at];
}

static const char *advice_on(const char *found)
{
	if (g_str_has_prefix(found, "NaN") || g_str_has_prefix(found, "Infinity"))
		return "; JSON has no such number, so it needs quotes";
	return *found == '/' ? "; JSON has no comments" : "";
}

static bool expected(struct parser *parser, const char *what)
{
	const char *found = parser->text + parser->at;
	uint32_t end = parser->at;

	if (end >= parser->source->length || *found == RECORD_SEPARATOR) {
		while (end && is_space(parser->text[end - 1]))
			end--;
		report(parser, CHECK_JSON_SYNTAX, ((tsdl_span){ end, end }),
		       "expected %s, but the %s ends here", what, *found ? "fragment" : "text");
		return false;
	}
	do
		end++;
	while ((parser->text[end] & 0xC0) == 0x80 ||
	       (g_ascii_isalnum(*found) && g_ascii_isalnum(parser->text[end])));
	report(parser, CHECK_JSON_SYNTAX, ((tsdl_span){ parser->at, end }),
	       "expected %s, not '%.*s'%s", what, *found ? (int)MIN(end - parser->at, 40) : 4,
	       *found ? found : "\\x00", advice_on(found));
	return false;
}

static bool read_code_unit(const char *escape, gunichar *unit)
{
	if (escape[0] != '\\' || escape[1] != 'u')
		return false;
	*unit = 0;
	for (int i = 2; i < 6; i++) {
		if (!g_ascii_isxdigit(escape[i]))
			return false;
		*unit = *unit << 4 | (gunichar)g_ascii_xdigit_value(escape[i]);
	}
	return true;
}

static bool parse_escape(struct parser *parser)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	uint32_t begin = parser->at;
	const char *escape = parser->text + begin;
	const char *letter = escape[1] ? strchr(letters, escape[1]) : NULL;
	gunichar character, low;

	if (letter) {
		g_string_append_c(parser->string, meanings[letter - letters]);
		parser->at += 2;
		return true;
	}
	if (!read_code_unit(escape, &character)) {
		parser->at++;
		return expected(parser, "one of \" \\ / b f n r t uXXXX after a backslash");
	}
	parser->at += 6;
	if (character >> 10 == 0x36 && read_code_unit(escape + 6, &low) && low >> 10 == 0x37) {
		character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
		parser->at += 6;
	} else if (!character || character >> 11 == 0x1B) {
		report(parser, CHECK_REPLACED_CHARACTER, ((tsdl_span){ begin, parser->at }),
		       "%s is read as U+FFFD",
		       character ? "half of a surrogate pair" : "a NUL in a string");
		character = REPLACEMENT_CHARACTER;
	}
	g_string_append_unichar(parser->string, character);
	return true;
}

static const char *finish_string(struct parser *parser, tsdl_span span)
{
	const GString *string = parser->string;

	if (g_utf8_validate_len(string->str, string->len, NULL))
		return arena_strndup(parser->arena, string->str, string->len);
	g_autofree char *repaired = g_utf8_make_valid(string->str, (gssize)string->len);

	report(parser, CHECK_LAX_JSON, span,
	       "this string is not UTF-8; its ill-formed bytes are read as U+FFFD");
	return arena_strdup(parser->arena, repaired);
}

static bool parse_string(struct parser *parser, const char **text)
{
	uint32_t begin = parser->at++;

	g_string_truncate(parser->string, 0);
	while (parser->text[parser->at] != '"') {
		char character = parser->text[parser->at];

		if ((unsigned char)character < ' ')
			return expected(parser, "the string's closing '\"'");
		if (character != '\\') {
			g_string_append_c(parser->string, character);
			parser->at++;
		} else if (!parse_escape(parser)) {
			return false;
		}
	}
	*text = finish_string(parser, (tsdl_span){ begin, ++parser->at });
	return true;
}

static bool skip_one_of(struct parser *parser, char first, char second)
{
	bool is_there = parser->text[parser->at] == first || parser->text[parser->at] == second;

	parser->at += is_there;
	return is_there;
}

static bool skip_digits(struct parser *parser)
{
	if (!g_ascii_isdigit(parser->text[parser->at]))
		return expected(parser, "a digit");
	while (g_ascii_isdigit(parser->text[parser->at]))
		parser->at++;
	return true;
}

bool json_set_integer(json_value *value, const char *text, unsigned base)
{
	bool is_negative = *text == '-';
	guint64 magnitude;

	if (!g_ascii_string_to_unsigned(text + is_negative, base, 0,
					is_negative ? UINT64_C(1) << 63 : UINT64_MAX, &magnitude,
					NULL))
		return false;
	value->kind = is_negative && magnitude ? TSDL_ATTRIBUTE_SIGNED : TSDL_ATTRIBUTE_UNSIGNED;
	value->integer = is_negative ? -magnitude : magnitude;
	return true;
}

static bool parse_number(struct parser *parser, json_value *value)
{
	uint32_t begin = parser->at;

	skip_one_of(parser, '-', '-');
	if (skip_one_of(parser, '0', '0')) {
		if (g_ascii_isdigit(parser->text[parser->at]) || parser->text[parser->at] == 'x') {
			parser->at = begin;
			return expected(parser, "a decimal number without a leading zero");
		}
	} else if (!skip_digits(parser)) {
		return false;
	}
	if (skip_one_of(parser, '.', '.') && !skip_digits(parser))
		return false;
	if (skip_one_of(parser, 'e', 'E')) {
		skip_one_of(parser, '+', '-');
		if (!skip_digits(parser))
			return false;
	}
	value->text = arena_strndup(parser->arena, parser->text + begin, parser->at - begin);
	if (!json_set_integer(value, value->text, 10)) {
		value->kind = TSDL_ATTRIBUTE_REAL;
		value->real = g_ascii_strtod(value->text, NULL);
	}
	return true;
}

static bool parse_child(struct parser *parser, bool is_named)
{
	json_value child = { 0 };

	if (is_named) {
		if (peek(parser) != '"')
			return expected(parser, "a property's name in double quotes");
		if (!parse_string(parser, &child.name))
			return false;
		if (peek(parser) != ':')
			return expected(parser, "':'");
		parser->at++;
	}
	if (!parse_value(parser, &child))
		return false;
	g_array_append_val(parser->pending, child);
	return true;
}

static bool parse_children(struct parser *parser, bool is_object)
{
	char closer = is_object ? '}' : ']';

	parser->at++;
	while (peek(parser) != closer) {
		if (!parse_child(parser, is_object))
			return false;
		if (peek(parser) == closer)
			break;
		if (peek(parser) != ',')
			return expected(parser, is_object ? "',' or '}'" : "',' or ']'");
		tsdl_span comma = { parser->at, parser->at + 1 };

		parser->at++;
		if (peek(parser) == closer)
			diagnostic_set_fix(report(parser, CHECK_LAX_JSON, comma,
						  "JSON allows no comma before '%c'", closer),
					   "");
	}
	parser->at++;
	return true;
}

static bool exceeds(struct parser *parser, int limit, const char *what)
{
	report(parser, CHECK_LIMIT, ((tsdl_span){ parser->at, parser->at + 1 }),
	       "a JSON text is limited to %d %s", limit, what);
	return false;
}

static bool parse_container(struct parser *parser, json_value *value, bool is_object)
{
	guint first = parser->pending->len;

	if (++parser->depth > DEPTH_LIMIT)
		return exceeds(parser, DEPTH_LIMIT, "levels of nesting");

	bool is_parsed = parse_children(parser, is_object);

	parser->depth--;
	value->kind = is_object ? TSDL_ATTRIBUTE_OBJECT : TSDL_ATTRIBUTE_ARRAY;
	value->child_count = parser->pending->len - first;
	if (value->child_count)
		value->children = arena_copy(parser->arena,
					     &g_array_index(parser->pending, json_value, first),
					     value->child_count * sizeof(json_value));
	g_array_set_size(parser->pending, first);
	return is_parsed;
}

static bool skip_word(struct parser *parser, const char *word)
{
	size_t length = strlen(word);

	if (strncmp(parser->text + parser->at, word, length) != 0)
		return false;
	parser->at += (uint32_t)length;
	return true;
}

static bool parse_word(struct parser *parser, json_value *value)
{
	if (skip_word(parser, "null"))
		return true;
	value->kind = TSDL_ATTRIBUTE_BOOLEAN;
	value->integer = skip_word(parser, "true");
	return value->integer || skip_word(parser, "false") || expected(parser, "a JSON value");
}

static bool parse_value(struct parser *parser, json_value *value)
{
	char first = peek(parser);
	bool is_parsed;

	value->span.begin = parser->at;
	if (++parser->value_count > VALUE_LIMIT)
		return exceeds(parser, VALUE_LIMIT, "values");
	if (first == '{' || first == '[') {
		is_parsed = parse_container(parser, value, first == '{');
	} else if (first == '"') {
		value->kind = TSDL_ATTRIBUTE_STRING;
		is_parsed = parse_string(parser, &value->text);
	} else if (first == '-' || g_ascii_isdigit(first)) {
		is_parsed = parse_number(parser, value);
	} else {
		is_parsed = parse_word(parser, value);
	}
	value->span.end = parser->at;
	return is_parsed;
}

bool json_parse_text(struct source_text *source, tsdl_diagnostics *diagnostics, struct arena *arena,
		     uint32_t *offset, json_value *value)
{
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(json_value));
	g_autoptr(GString) string = g_string_new(NULL);
	struct parser parser = {
		.source = source,
		.diagnostics = diagnostics,
		.arena = arena,
		.text = source->text,
		.at = *offset,
		.pending = pending,
		.string = string,
	};

	*value = (json_value){ 0 };
	bool is_parsed = parse_value(&parser, value);

	*offset = parser.at;
	return is_parsed;
}

tsdl_span json_name_span(const struct source_text *source, const json_value *child)
{
	uint32_t end = child->span.begin;

	while (source->text[end - 1] != '"')
		end--;
	/* Every quote inside the name follows a backslash, and the opening one never does. */
	uint32_t begin = end - 2;

	while (source->text[begin] != '"' || source->text[begin - 1] == '\\')
		begin--;
	return (tsdl_span){ begin, end };
}

static void copy_parts(struct arena *arena, json_value *value)
{
	if (value->name)
		value->name = arena_strdup(arena, value->name);
	if (value->text)
		value->text = arena_strdup(arena, value->text);
	if (!value->child_count)
		return;
	json_value *children =
		arena_copy(arena, value->children, value->child_count * sizeof *children);

	for (size_t i = 0; i < value->child_count; i++)
		copy_parts(arena, &children[i]);
	value->children = children;
}

const json_value *json_copy(struct arena *arena, const json_value *value)
{
	if (!value)
		return NULL;
	json_value *copy = arena_copy(arena, value, sizeof *value);

	copy_parts(arena, copy);
	return copy;
}

const char *json_kind_name(tsdl_attribute_kind kind)
{
	static const char *const names[] = {
		[TSDL_ATTRIBUTE_NULL] = "null",           [TSDL_ATTRIBUTE_BOOLEAN] = "a boolean",
		[TSDL_ATTRIBUTE_UNSIGNED] = "an integer", [TSDL_ATTRIBUTE_SIGNED] = "an integer",
		[TSDL_ATTRIBUTE_REAL] = "a real number",  [TSDL_ATTRIBUTE_STRING] = "a string",
		[TSDL_ATTRIBUTE_ARRAY] = "an array",      [TSDL_ATTRIBUTE_OBJECT] = "an object",
	};

	return names[kind];
}
