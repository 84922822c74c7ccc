/*
 * LTTng-UST writes a member's name as the C preprocessor left it, as in `_(*__errno_location ())`,
 * and a program's name into `env` without escapes. These functions find where such text ends. They
 * refuse whatever might be a slip that bears on the layout, such as a missing ';' or a bad length.
 */
#include <string.h>

#include "grammar/parse.h"

enum {
	LONGEST_ODD_TEXT = 1024
};

/* The text from the scanner's offset to the end of its line. */
struct line {
	const char *begin, *end;
};

static struct line rest_of_line(const struct parse *parse)
{
	const char *begin = parse->source->text + parse->offset, *end;

	begin += strspn(begin, " \t\r\n");
	for (end = begin;
	     end < begin + LONGEST_ODD_TEXT && (!g_ascii_iscntrl(*end) || *end == '\t');)
		end++;
	return (struct line){ begin, end };
}

static tsdl_span span_of(const struct parse *parse, const char *begin, const char *end)
{
	const char *text = parse->source->text;

	return (tsdl_span){ (uint32_t)(begin - text), (uint32_t)(end - text) };
}

static const char *trim_end(const char *begin, const char *end)
{
	while (end > begin && g_ascii_isspace(end[-1]))
		end--;
	return end;
}

/* The end of the quoted text that starts at `at`, or NULL. */
static const char *skip_quoted(const char *at, const char *end)
{
	for (char quote = *at++; at < end; at += *at == '\\' ? 2 : 1)
		if (*at == quote)
			return at + 1;
	return NULL;
}

/* The end of the character, or of the whole bracketed or quoted part, at `at`; or NULL. */
static const char *skip_part(const char *at, const char *end)
{
	int depth = 0;

	do {
		if (at == end || (depth && *at == ';'))
			return NULL;
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		at = *at == '"' || *at == '\'' ? skip_quoted(at, end) : at + 1;
	} while (at && depth > 0);
	return depth ? NULL : at;
}

/* Whether a character outside brackets has a meaning in a declaration, or starts another one. */
static bool breaks_name(const char *begin, const char *at)
{
	const char *last = trim_end(begin, at) - 1;

	if (at == begin)
		return false;
	if (is_word_part(*at))
		return *last == ']' || (last + 1 < at && is_word_part(*last));
	if (*at == ':')
		return at[1] != ':' && at[-1] != ':' && !memchr(begin, '?', (size_t)(at - begin));
	if (*at == '=')
		return at[1] != '=' && !strchr("=!<>", at[-1]);
	return strchr(",{}", *at) || (*at == '/' && strchr("/*", at[1]));
}

/* Only LTTng's underscore vouches for spaces, calls and the operators that C has in declarators. */
static bool suits_bare_name(const char *at)
{
	return is_word_part(*at) || strchr(".-+/$@[", *at) || (*at == '>' && at[-1] == '-') ||
	       (*at == ':');
}

/* Where the name ends, before any lengths and the ';'. NULL if the text is no name. */
static const char *find_name_end(struct line line)
{
	const char *name_end = NULL;
	bool is_blank_pending = false;

	for (const char *at = line.begin; at && at < line.end;) {
		const char *after = skip_part(at, line.end);

		if (*at == ';')
			return name_end;
		if (g_ascii_isspace(*at))
			is_blank_pending = true;
		else if (breaks_name(line.begin, at) ||
			 (*line.begin != '_' &&
			  (!suits_bare_name(at) || (is_blank_pending && *at != '['))))
			return NULL;
		else if (*at != '[')
			name_end = after;
		at = after;
	}
	return NULL;
}

static bool is_identifier(const char *text)
{
	const char *end = text;

	while (is_word_part(*end) || (unsigned char)*end >= 0x80)
		end++;
	return !g_ascii_isdigit(*text) && !*end;
}

struct word *take_odd_name(struct parse *parse)
{
	const char *first = parse->source->text + parse->offset;

	if (!is_word_part(first[strspn(first, " \t\r\n")]))
		return NULL;

	struct line line = rest_of_line(parse);
	const char *end = find_name_end(line);
	g_autofree char *text = end ? g_strndup(line.begin, (size_t)(end - line.begin)) : NULL;

	if (!text || is_identifier(text) || !text[strspn(text, G_CSET_DIGITS)] ||
	    strstr(text, "__attribute__") || !g_utf8_validate(text, -1, NULL))
		return NULL;

	struct word *name = new_word(parse, text, span_of(parse, line.begin, end));

	name->symbol->is_odd_name = true;
	parse_report(parse, CHECK_MENDED_DECLARATION, name->span,
		     "'%s' is no identifier; it is kept as the member's name%s", text,
		     end[strspn(end, " \t")] == '['
			     ? ", and the brackets after it are read as a length"
			     : "");
	return name;
}

struct word *take_odd_length(struct parse *parse)
{
	struct line line = rest_of_line(parse);
	const char *end = line.begin;

	while (end && end < line.end && *end != ']')
		end = skip_part(end, line.end);
	if (!end || end == line.end)
		return NULL;
	end = trim_end(line.begin, end);

	g_autofree char *text = g_strndup(line.begin, (size_t)(end - line.begin));
	const struct symbol *symbol = g_hash_table_lookup(parse->tree->symbols, text);

	return symbol && symbol->is_odd_name
		       ? new_word(parse, text, span_of(parse, line.begin, end))
		       : NULL;
}

static bool ends_entry(const char *text)
{
	return text[strspn(text, " \t")] == ';';
}

static bool precedes_comment(const char *text)
{
	text += strspn(text, " \t");
	return text[0] == '/' && (text[1] == '*' || text[1] == '/');
}

struct expression *take_raw_string(struct parse *parse)
{
	struct line line = rest_of_line(parse);
	const char *proper_end = *line.begin == '"' ? skip_quoted(line.begin, line.end) : NULL;
	const char *close = line.begin + 1;

	if (*line.begin != '"' ||
	    (proper_end && (ends_entry(proper_end) || precedes_comment(proper_end))))
		return NULL;
	while (close < line.end && !(*close == '"' && ends_entry(close + 1)))
		close++;
	if (close >= line.end)
		return NULL;

	struct expression *string =
		new_expression(parse, EXPRESSION_STRING, span_of(parse, line.begin, close + 1));

	string->text =
		arena_strndup(parse->tree->texts, line.begin + 1, (size_t)(close - line.begin - 1));
	parse_report(
		parse, CHECK_MENDED_DECLARATION, string->span,
		"a '\"' or '\\' inside this string is not escaped; the text is taken as it stands");
	return string;
}
