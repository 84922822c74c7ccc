#include "base/printable.h"

void append_printable(GString *out, const char *text, size_t length)
{
	const char *end = text + length;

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
