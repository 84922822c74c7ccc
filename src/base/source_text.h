/* A metadata text, and the way from byte offsets in it to lines and columns. */
#ifndef BASE_SOURCE_TEXT_H
#define BASE_SOURCE_TEXT_H

#include <glib.h>
#include <tsdl/base.h>

struct source_text {
	char *name;
	char *text; /* followed by two NULs, as flex wants */
	uint32_t length;
	GArray *marks; /* known places, so that locating one does not rescan the text */
};

struct text_place {
	uint32_t offset;
	uint32_t line;
	uint32_t column;
};

/* Copies `name` and `text`. */
void source_text_init(struct source_text *source, const char *name, const char *text,
		      uint32_t length);
void source_text_clear(struct source_text *source);
/* Lines end in LF, CRLF or CR. A leading byte order mark takes no column. */
struct text_place source_text_locate(struct source_text *source, uint32_t offset);
/* The first word of a block, which is enough to point at it. */
tsdl_span span_first_word(const struct source_text *source, tsdl_span span);

static inline tsdl_span span_join(tsdl_span first, tsdl_span last)
{
	return (tsdl_span){ first.begin, last.end };
}

#endif
