#include "strings/quote.h"

#include <string.h>

void append_printable(GString *out, const char *text, gssize length)
{
	const char *end = text + (length < 0 ? strlen(text) : (size_t)length);

	while (text < end) {
		gunichar character = g_utf8_get_char_validated(text, end - text);

		if (character > 0x10FFFF || g_unichar_iscntrl(character)) {
			g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
		} else {
			const char *next = g_utf8_next_char(text);

			g_string_append_len(out, text, next - text);
			text = next;
		}
	}
}

void append_labelled(GString *out, const char *label, const char *text)
{
	g_string_append(out, label);
	append_printable(out, text, -1);
}

void append_json(GString *out, const char *text)
{
	if (!text) {
		g_string_append(out, "null");
		return;
	}
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	g_string_append_c(out, '"');
	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (character == '"' || character == '\\')
			g_string_append_c(out, '\\');
		if (g_unichar_iscntrl(character))
			g_string_append_printf(out, "\\u%04x", character);
		else
			g_string_append_unichar(out, character);
	}
	g_string_append_c(out, '"');
}
