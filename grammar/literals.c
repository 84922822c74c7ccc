/* The values of numbers, strings and characters. */
#include "grammar/literals.h"

#include <string.h>

#include "grammar/parse.h"

bool is_integer_suffix(const char *suffix)
{
	static const char *const suffixes[] = { "", "u", "l", "ul", "lu", "ll", "ull", "llu" };

	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		if (g_ascii_strcasecmp(suffix, suffixes[i]) == 0)
			return true;
	return false;
}

unsigned take_base(const char **text)
{
	const char *digits = *text;

	if (digits[0] != '0')
		return 10;
	if (g_ascii_tolower(digits[1]) == 'x' && g_ascii_isxdigit(digits[2])) {
		*text += 2;
		return 16;
	}
	if (g_ascii_tolower(digits[1]) == 'b' && g_ascii_isdigit(digits[2])) {
		*text += 2;
		return 2;
	}
	return 8;
}

struct expression *scan_number(struct parse *parse, const char *text, tsdl_span span)
{
	struct expression *number = new_expression(parse, EXPRESSION_INVALID, span);
	const char *rest = text;
	unsigned base = take_base(&rest);
	uint64_t value = 0;
	bool overflows = false;

	for (unsigned digit; (digit = (unsigned)g_ascii_xdigit_value(*rest)) < base; rest++) {
		overflows |= __builtin_mul_overflow(value, base, &value);
		overflows |= __builtin_add_overflow(value, digit, &value);
	}
	if (g_ascii_isdigit(*rest)) {
		parse_report(parse, CHECK_INVALID_NUMBER, span, "invalid digit '%c' in %s", *rest,
			     base == 8 ? "a number that its leading 0 makes octal"
				       : "a binary number");
	} else if (*rest && !is_integer_suffix(rest)) {
		parse_report(parse, CHECK_INVALID_NUMBER, span, "invalid suffix '%s' on a number",
			     rest);
	} else if (overflows) {
		parse_report(parse, CHECK_INVALID_NUMBER, span,
			     "the number does not fit in 64 bits");
	} else {
		number->kind = EXPRESSION_INTEGER;
		number->magnitude = value;
	}
	if (base == 2)
		parse_report(parse, CHECK_EXTENSION, span, "binary numbers are not part of TSDL");
	return number;
}

/* Takes digits for as long as their value fits in a byte. */
static const char *take_byte(GString *out, const char *text, unsigned base, size_t most_digits)
{
	unsigned value = 0, digit;

	for (; most_digits && (digit = (unsigned)g_ascii_xdigit_value(*text)) < base &&
	       value * base + digit <= UINT8_MAX;
	     most_digits--, text++)
		value = value * base + digit;
	g_string_append_c(out, (char)value);
	return text;
}

static const char *take_universal(GString *out, const char *text, size_t digits)
{
	gunichar character = 0;

	for (size_t i = 0; i < digits; i++) {
		if (!g_ascii_isxdigit(text[i]))
			return NULL;
		character = character * 16 + (gunichar)g_ascii_xdigit_value(text[i]);
	}
	if (!g_unichar_validate(character))
		return NULL;
	g_string_append_unichar(out, character);
	return text + digits;
}

const char *take_escape(GString *out, const char *text)
{
	static const char letters[] = "'\"?\\abfnrtv", meanings[] = "'\"?\\\a\b\f\n\r\t\v";
	const char *letter = strchr(letters, *text);

	if (letter) {
		g_string_append_c(out, meanings[letter - letters]);
		return text + 1;
	}
	if (*text == '\r' || *text == '\n')
		return text + 1 + (text[0] == '\r' && text[1] == '\n');
	if (*text >= '0' && *text <= '7')
		return take_byte(out, text, 8, 3);
	if (*text == 'x' && g_ascii_isxdigit(text[1]))
		return take_byte(out, text + 1, 16, SIZE_MAX);
	if (*text == 'u' || *text == 'U')
		return take_universal(out, text + 1, *text == 'u' ? 4 : 8);
	return NULL;
}

/* The token's text without the `margin` bytes of quotes on either side, and without escapes. */
static GString *unescape(struct parse *parse, const char *token, tsdl_span span, size_t margin)
{
	const char *text = token + margin + (margin && *token == 'L');
	const char *end = token + (span.end - span.begin) - margin;
	GString *out = g_string_sized_new(end - text);

	while (text < end) {
		const char *after = *text == '\\' ? take_escape(out, text + 1) : NULL;

		if (!after && *text == '\\') {
			uint32_t offset = span.begin + (uint32_t)(text - token);

			parse_report(parse, CHECK_UNKNOWN_ESCAPE,
				     ((tsdl_span){ offset, offset + 2 }),
				     "unknown escape sequence; it is kept as it is written");
		}
		if (!after)
			g_string_append_c(out, *text);
		text = after ? after : text + 1;
	}
	return out;
}

struct word *scan_escaped_word(struct parse *parse, const char *text, tsdl_span span)
{
	g_autoptr(GString) name = unescape(parse, text, span, 0);

	if (!g_str_is_ascii(text))
		syntax_unportable(parse->tree, span, "characters beyond ASCII in a name");
	return new_word(parse, name->str, span);
}

struct expression *scan_string(struct parse *parse, const char *text, tsdl_span span)
{
	struct expression *string = new_expression(parse, EXPRESSION_STRING, span);

	if (*text == '"' && !strchr(text, '\\')) {
		string->text =
			arena_strndup(parse->tree->texts, text + 1, span.end - span.begin - 2);
		return string;
	}

	g_autoptr(GString) value = unescape(parse, text, span, 1);

	if (*text == 'L')
		syntax_unportable(parse->tree, span, "wide string literals");
	string->text = arena_strdup(parse->tree->texts, value->str);
	return string;
}

void syntax_offer_double_quotes(const struct syntax_tree *tree, const struct expression *quoted,
				tsdl_diagnostic *diagnostic)
{
	const char *text = tree->source->text + quoted->span.begin;
	g_autofree char *fix = g_strndup(text, quoted->span.end - quoted->span.begin);

	if (*fix == '\'' && !strchr(fix, '"')) {
		fix[0] = fix[strlen(fix) - 1] = '"';
		diagnostic_set_fix(diagnostic, fix);
	}
}

void syntax_single_quotes(struct syntax_tree *tree, const struct expression *quoted)
{
	syntax_offer_double_quotes(
		tree, quoted,
		diagnostics_report(tree->diagnostics, CHECK_SINGLE_QUOTES, tree->source,
				   quoted->span,
				   "this is read as a string, which needs double quotes"));
}

void read_as_string(struct parse *parse, struct expression *quoted)
{
	syntax_single_quotes(parse->tree, quoted);
	quoted->kind = EXPRESSION_STRING;
	quoted->text = g_steal_pointer(&quoted->characters);
}

struct expression *scan_character(struct parse *parse, const char *text, tsdl_span span)
{
	struct expression *number = new_expression(parse, EXPRESSION_INTEGER, span);
	g_autoptr(GString) value = unescape(parse, text, span, 1);

	number->characters = arena_strdup(parse->tree->texts, value->str);
	if (g_utf8_validate_len(value->str, value->len, NULL) &&
	    g_utf8_strlen(value->str, -1) == 1) {
		number->magnitude = g_utf8_get_char(value->str);
	} else if (value->len && value->len <= sizeof(uint32_t)) {
		for (size_t i = 0; i < value->len; i++)
			number->magnitude = number->magnitude << 8 | (uint8_t)value->str[i];
	} else if (parse->tree->is_salvaging) {
		read_as_string(parse, number);
	} else {
		number->kind = EXPRESSION_INVALID;
		syntax_offer_double_quotes(
			parse->tree, number,
			parse_report(
				parse, CHECK_INVALID_NUMBER, span,
				"%s characters between single quotes; a string has double quotes",
				value->len ? "too many" : "no"));
	}
	return number;
}
