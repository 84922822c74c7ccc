/* Which comments belong to a member, a label or an event, and their text without the marks. */
#include "tsdl/compiler.h"

#define BLANKS " \t"

static tsdl_span comment_at(const struct compiler *compiler, size_t index)
{
	return g_array_index(compiler->metadata->comments, tsdl_span, index);
}

static size_t count_comments_before(const struct compiler *compiler, uint32_t offset)
{
	size_t low = 0;

	for (size_t high = compiler->metadata->comments->len; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (comment_at(compiler, middle).begin < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Whether a comment leads up to `next`, with no empty line between, and follows no other entry. */
static bool leads_to(const char *text, tsdl_span comment, uint32_t next)
{
	const char *after = text + comment.end + strspn(text + comment.end, BLANKS);
	bool is_on_same_line = after == text + next;
	uint32_t start = comment.begin;

	after += *after == '\r';
	after += *after == '\n';
	if (after + strspn(after, BLANKS) != text + next ||
	    g_str_has_prefix(text + comment.begin, "/* CTF 1."))
		return false;
	while (start && (text[start - 1] == ' ' || text[start - 1] == '\t'))
		start--;
	return !start || text[start - 1] == '\n' || text[start - 1] == '\r' ||
	       (is_on_same_line && text[start - 1] == '{');
}

/* Also drops the stars that frame a comment, and Doxygen's marks. */
static void append_comment(GString *out, const char *text, tsdl_span comment)
{
	bool is_block = text[comment.begin + 1] == '*';
	const char *line = text + comment.begin + 2, *end = text + comment.end - (is_block ? 2 : 0);

	while (line < end && *line && strchr("*/!<", *line))
		line++;
	while (is_block && line < end && end[-1] == '*')
		end--;
	while (line < end) {
		const char *stop = line;

		while (stop < end && *stop && *stop != '\n' && *stop != '\r')
			stop++;
		g_autofree char *copy = g_strstrip(g_strndup(line, (size_t)(stop - line)));
		bool has_frame = is_block && *copy == '*' && (!copy[1] || g_ascii_isspace(copy[1]));

		g_string_append(out, g_strchug(copy + has_frame));
		g_string_append_c(out, '\n');
		line = stop + 1 + (stop[0] == '\r' && stop[1] == '\n');
	}
	while (out->len && out->str[out->len - 1] == '\n')
		g_string_truncate(out, out->len - 1);
	g_string_append_c(out, '\n');
}

const char *comment_of(struct compiler *compiler, tsdl_span entry)
{
	const char *text = compiler->metadata->source.text;
	size_t end = count_comments_before(compiler, entry.begin), first = end;
	size_t trailing = count_comments_before(compiler, entry.end);
	bool has_trailing = trailing < compiler->metadata->comments->len &&
			    comment_at(compiler, trailing).begin ==
				    entry.end + strspn(text + entry.end, BLANKS ";,");

	for (uint32_t next = entry.begin;
	     first && leads_to(text, comment_at(compiler, first - 1), next);)
		next = comment_at(compiler, --first).begin;
	if (first == end && !has_trailing)
		return NULL;

	g_autoptr(GString) out = g_string_new(NULL);

	for (size_t i = first; i < end; i++)
		append_comment(out, text, comment_at(compiler, i));
	if (has_trailing)
		append_comment(out, text, comment_at(compiler, trailing));

	g_autofree char *valid = g_strstrip(g_utf8_make_valid(out->str, -1));

	return *valid ? arena_strdup(compiler->arena, valid) : NULL;
}
