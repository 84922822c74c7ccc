/* The wording of the scanner's and the parser's complaints. */
#include <string.h>

#include "grammar/parse.h"

static struct expression *invalid_string(struct parse *parse, tsdl_span span)
{
	struct expression *string = new_expression(parse, EXPRESSION_INVALID, span);

	string->text = "";
	return string;
}

struct expression *scan_open_string(struct parse *parse, tsdl_span span)
{
	/* Where the text itself ends, the driver reports the declaration that was cut. */
	if (span.end < parse->end)
		syntax_error_at(parse, span, "missing '\"' at the end of this string");
	parse->excused_end = span.end;
	return invalid_string(parse, span);
}

struct expression *scan_curly_string(struct parse *parse, const char *text, tsdl_span span)
{
	const int quote = sizeof "\u201C" - 1;
	g_autofree char *fix =
		g_strdup_printf("\"%.*s\"", (int)strlen(text) - 2 * quote, text + quote);

	diagnostic_set_fix(syntax_error_at(parse, span, "a string needs straight quotes"), fix);
	return invalid_string(parse, span);
}

struct expression *scan_bare_uuid(struct parse *parse, const char *text, tsdl_span span)
{
	g_autofree char *fix = g_strdup_printf("\"%s\"", text);

	diagnostic_set_fix(syntax_error_at(parse, span, "a UUID needs quotes"), fix);
	return invalid_string(parse, span);
}

void report_open_comment(struct parse *parse, tsdl_span span)
{
	if (memchr(parse->source->text + span.end, '{', parse->end - span.end)) {
		syntax_error_at(parse, span, "this comment is never closed");
		parse->tree->is_abandoned = true;
	} else {
		parse_report(parse, CHECK_UNFINISHED_DECLARATION, span,
			     "the text ends inside this comment");
	}
}

void report_stray(struct parse *parse, const char *text, tsdl_span span)
{
	bool continues_run = span.begin && span.begin == parse->excused_end;

	parse->excused_end = span.end;
	if (continues_run)
		return;
	if (text[1] && g_utf8_validate(text, -1, NULL))
		syntax_error_at(parse, span, "stray '%s' (U+%04X)", text, g_utf8_get_char(text));
	else
		syntax_error_at(parse, span, "stray '%s'%s", text,
				*text == '$' || *text == '%'
					? "; is a template's placeholder left unfilled?"
					: "");
}

static bool holds(const char *const *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(names[i], name) == 0)
			return true;
	return false;
}

/* Of all that could come, what the author most likely left out. */
static const char *describe(const char *const *expected, size_t count)
{
	static const struct {
		const char *token, *other_token, *description;
	} choices[] = {
		{ "typealias", "word", "a declaration or an attribute" },
		{ "number", "number", "a value" },
		{ "quoted text", "word", "a label" },
		{ ";", ";", "';'" },
		{ "]", "]", "']'" },
		{ ")", ")", "')'" },
		{ ">", ">", "'>'" },
		{ ",", "}", "',' or '}'" },
		{ "=", ":=", "'=' or ':='" },
		{ ":=", ":=", "':='" },
		{ "{", "{", "'{'" },
		{ "integer", "word", "a type" },
		{ "word", "word", "a name" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
		if (holds(expected, count, choices[i].token) &&
		    holds(expected, count, choices[i].other_token))
			return choices[i].description;
	return "something else";
}

static bool follows_number(const struct parse *parse)
{
	const char *text = parse->source->text;
	uint32_t start = parse->previous_end;

	while (start && is_word_part(text[start - 1]))
		start--;
	return start < parse->previous_end && g_ascii_isdigit(text[start]);
}

/* What a C programmer probably tried, for the end of the message. */
static const char *hint(const struct parse *parse, tsdl_span span, const char *const *expected,
			size_t count)
{
	const char *text = parse->source->text + span.begin;

	if (follows_number(parse) && strchr("*+-<>", *text))
		return "; TSDL has no arithmetic, so write the result";
	if (follows_number(parse) && *text == '.' && holds(expected, count, "..."))
		return "; a range is written 'LOW ... HIGH'";
	if (span.begin && is_word_part(text[-1]) && strchr("-:", *text) && is_word_part(text[1]))
		return "; a bare name has only letters, digits and '_', but a value or label may "
		       "be quoted";
	if (*text == '=' && holds(expected, count, ";") && holds(expected, count, "("))
		return "; a member has no initial value";
	if (*text == '{' && holds(expected, count, "struct") && !holds(expected, count, ";"))
		return "; a structure starts with 'struct'";
	if (parse->previous_end && is_word_part(*text) &&
	    parse->source->text[parse->previous_end - 1] == ']')
		return "; the length follows the name, as in 'TYPE NAME[LENGTH]'";
	return "";
}

static bool is_reported(const struct parse *parse, tsdl_span span)
{
	size_t count = tsdl_diagnostics_count(parse->diagnostics);
	const tsdl_diagnostic *last =
		count ? tsdl_diagnostics_at(parse->diagnostics, count - 1) : NULL;

	return last && last->check == CHECK_INVALID_NUMBER && last->span.begin == span.begin;
}

void report_unexpected(struct parse *parse, tsdl_span span, const char *const *expected,
		       size_t count)
{
	const char *text = parse->source->text + span.begin;
	int length = (int)MIN(span.end - span.begin, 40);
	char previous = parse->previous_end ? parse->source->text[parse->previous_end - 1] : '\0';
	bool follows_key = holds(expected, count, "=") && holds(expected, count, ";");

	if (parse->previous_end && parse->excused_end == parse->previous_end)
		return;
	if (is_reported(parse, span))
		parse->error_count++;
	else if (previous == '<' && holds(expected, count, "number"))
		syntax_error_at(parse, span, "expected the name of a tag field before '%.*s'",
				length, text);
	else if (follows_key && (g_ascii_isdigit(*text) || *text == '"'))
		syntax_error_at(parse, span, "expected '=' before '%.*s'", length, text);
	else
		syntax_error_at(parse, span, "expected %s before '%.*s'%s",
				describe(expected, count), length, text,
				hint(parse, span, expected, count));
}
