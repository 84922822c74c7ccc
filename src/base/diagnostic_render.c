#include <inttypes.h>
#include <string.h>

#include "base/diagnostic.h"
#include "strings/quote.h"

#define BOLD "\033[1m"
#define GREEN "\033[1;32m"
#define RESET "\033[0m"

static void paint(GString *out, unsigned flags, const char *color)
{
	if (flags & TSDL_RENDER_COLOR)
		g_string_append(out, color);
}

static void append_where(GString *out, const tsdl_diagnostic *diagnostic)
{
	append_labelled(out, "", diagnostic->file ? diagnostic->file : "tsdl");
	if (diagnostic->begin.line)
		g_string_append_printf(out, ":%u:%u", diagnostic->begin.line,
				       diagnostic->begin.column);
	if (diagnostic->packet != NO_PLACE)
		g_string_append_printf(out, ": packet %" PRIu64, diagnostic->packet);
	if (diagnostic->offset != NO_PLACE)
		g_string_append_printf(out, "%s byte %" PRIu64,
				       diagnostic->packet != NO_PLACE ? "," : ":",
				       diagnostic->offset);
	/* In a text, the message names it. */
	if (diagnostic->event && !diagnostic->begin.line)
		append_labelled(out, ", event ", diagnostic->event);
	if (diagnostic->field)
		append_labelled(out, ", field ", diagnostic->field);
}

static void append_excerpt(GString *out, const tsdl_diagnostic *diagnostic, unsigned flags)
{
	int gutter = MAX(5, g_snprintf(NULL, 0, "%u", diagnostic->begin.line));
	int indent = (int)diagnostic->caret_column;

	g_string_append_printf(out, "%*u | %s\n%*s | %*s", gutter, diagnostic->begin.line,
			       diagnostic->excerpt, gutter, "", indent, "");
	paint(out, flags, GREEN);
	g_string_append_c(out, '^');
	for (uint32_t i = 1; i < diagnostic->caret_width; i++)
		g_string_append_c(out, '~');
	paint(out, flags, RESET);
	g_string_append_c(out, '\n');
	if (diagnostic->fix && *diagnostic->fix) {
		g_autofree char *fix = g_strstrip(g_strdup(diagnostic->fix));

		g_string_append_printf(out, "%*s | %*s", gutter, "", indent, "");
		paint(out, flags, GREEN);
		append_labelled(out, "", g_strdelimit(fix, "\n\t", ' '));
		paint(out, flags, RESET);
		g_string_append_c(out, '\n');
	}
}

static void append_entry(GString *out, const tsdl_diagnostic *diagnostic, unsigned flags,
			 bool names_check)
{
	static const char *const colors[] = {
		[TSDL_SEVERITY_NOTE] = "\033[1;36m",
		[TSDL_SEVERITY_WARNING] = "\033[1;35m",
		[TSDL_SEVERITY_ERROR] = "\033[1;31m",
	};

	paint(out, flags, BOLD);
	append_where(out, diagnostic);
	g_string_append(out, ": ");
	paint(out, flags, colors[diagnostic->severity]);
	g_string_append_printf(out, "%s:", tsdl_severity_name(diagnostic->severity));
	paint(out, flags, RESET);
	g_string_append_printf(out, " %s", diagnostic->message);
	if (names_check)
		g_string_append_printf(out, " [%s]", tsdl_diagnostic_check(diagnostic));
	g_string_append_c(out, '\n');
	if ((flags & TSDL_RENDER_SOURCE) && diagnostic->excerpt)
		append_excerpt(out, diagnostic, flags);
}

void diagnostic_render(const tsdl_diagnostic *diagnostic, unsigned flags, GString *out)
{
	append_entry(out, diagnostic, flags, true);
	if (flags & TSDL_RENDER_SOURCE)
		for (size_t i = 0; i < tsdl_diagnostic_note_count(diagnostic); i++)
			append_entry(out, tsdl_diagnostic_note(diagnostic, i), flags, false);
}

size_t tsdl_diagnostic_render(const tsdl_diagnostic *diagnostic, unsigned flags, char *buffer,
			      size_t size)
{
	if (!diagnostic)
		return size ? g_strlcpy(buffer, "", size) : 0;
	g_autoptr(GString) text = g_string_new(NULL);

	diagnostic_render(diagnostic, flags, text);
	if (size)
		g_strlcpy(buffer, text->str, size);
	return text->len;
}
