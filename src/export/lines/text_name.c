/* Names from the metadata in the text format. */
#include "export/lines/text.h"
#include "strings/quote.h"

void put_text_name(struct buffer *out, const char *name)
{
	size_t length = 0;

	while (g_ascii_isprint(name[length]))
		length++;
	buffer_put(out, name, length);
	if (!name[length])
		return;
	g_autoptr(GString) rest = g_string_new(NULL);

	append_printable(rest, name + length, -1);
	buffer_put(out, rest->str, rest->len);
}

void put_text_label(const struct line_writer *writer, struct buffer *out, const char *name,
		    const char *color)
{
	put_color(writer, out, color);
	put_text_name(out, name);
	put_color(writer, out, COLOR_RESET);
	buffer_puts(out, " = ");
}
