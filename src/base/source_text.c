#include "base/source_text.h"

#include <string.h>

enum {
	MARK_SPACING = 512
};

void source_text_init(struct source_text *source, const char *name, const char *text,
		      uint32_t length)
{
	*source = (struct source_text){
		.name = g_strdup(name),
		.text = g_malloc((size_t)length + 2),
		.length = length,
	};
	if (length)
		memcpy(source->text, text, length);
	source->text[length] = source->text[length + 1] = '\0';
}

void source_text_clear(struct source_text *source)
{
	g_free(source->name);
	g_free(source->text);
	if (source->marks)
		g_array_unref(source->marks);
}

static struct text_place advance(const struct source_text *source, struct text_place place,
				 uint32_t offset)
{
	for (; place.offset < offset; place.offset++) {
		const char *at = source->text + place.offset;

		if (at[0] == '\n' || (at[0] == '\r' && at[1] != '\n')) {
			place.line++;
			place.column = 1;
		} else if (((unsigned char)at[0] & 0xC0) != 0x80) {
			place.column++;
		}
	}
	return place;
}

static GArray *make_marks(const struct source_text *source)
{
	GArray *marks = g_array_new(FALSE, FALSE, sizeof(struct text_place));
	bool has_order_mark = strncmp(source->text, "\xEF\xBB\xBF", 3) == 0;
	struct text_place place = { has_order_mark ? 3 : 0, 1, 1 };

	for (uint32_t offset = 0; offset <= source->length; offset += MARK_SPACING) {
		place = advance(source, place, offset);
		g_array_append_val(marks, place);
	}
	return marks;
}

struct text_place source_text_locate(struct source_text *source, uint32_t offset)
{
	/* Threads share metadata, and clean metadata never needs its marks. */
	GArray *marks = g_atomic_pointer_get(&source->marks);

	if (!marks) {
		marks = make_marks(source);
		if (!g_atomic_pointer_compare_and_exchange(&source->marks, NULL, marks)) {
			g_array_unref(marks);
			marks = g_atomic_pointer_get(&source->marks);
		}
	}
	offset = MIN(offset, source->length);
	return advance(source, g_array_index(marks, struct text_place, offset / MARK_SPACING),
		       offset);
}

tsdl_span span_first_word(const struct source_text *source, tsdl_span span)
{
	uint32_t length = (uint32_t)strcspn(source->text + span.begin, " \t\r\n{");

	span.end = MIN(span.end, span.begin + length);
	return span;
}
