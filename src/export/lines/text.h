/* The parts of the text format, which is babeltrace2's. */
#ifndef EXPORT_LINES_TEXT_H
#define EXPORT_LINES_TEXT_H

#include "export/lines/lines.h"

#define COLOR_RESET "\033[0m"
#define COLOR_BOLD "\033[1m"
#define COLOR_MEMBER "\033[36m"
#define COLOR_TIME COLOR_BOLD COLOR_BOLD "\033[33m"
#define COLOR_EVENT COLOR_BOLD COLOR_BOLD "\033[35m"
#define COLOR_UNKNOWN COLOR_BOLD COLOR_BOLD "\033[31m"

static inline void put_color(const struct line_writer *writer, struct buffer *out,
			     const char *color)
{
	if (G_UNLIKELY(writer->options.color))
		buffer_puts(out, color);
}

/* "NAME = " */
void put_text_label(const struct line_writer *writer, struct buffer *out, const char *name,
		    const char *color);
/* A name from the metadata: as it is, but for control characters. */
void put_text_name(struct buffer *out, const char *name);
void put_text_time(struct line_writer *writer, struct buffer *out, const tsdl_event *event);
void put_text_value(const struct line_writer *writer, struct buffer *out,
		    const struct subject *subject, tsdl_scope scope);
/* The text leaves out fields with a role or a clock, and what holds nothing else. */
bool text_hides(const tsdl_type *type);

#endif
