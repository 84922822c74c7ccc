/* What the tabular exports share: which fields become columns, and their text. */
#ifndef EXPORT_TABLES_CELLS_H
#define EXPORT_TABLES_CELLS_H

#include <tsdl/field.h>

#include "base/slots.h"
#include "export/buffer.h"
#include "model/model.h"

enum {
	/* The packet header is the one scope that no export shows. */
	FIRST_SHOWN_SCOPE = TSDL_SCOPE_PACKET_CONTEXT,
	/* How many nested fields of one scope may be spread over columns. */
	EXPANSION_BUDGET = 1 << 15
};

/* What to try before the name of a wanted column, in order; the first is "". Ends with NULL. */
extern const char *const column_prefixes[];

/*
 * Whether a member of a scope is small enough to be taken apart, at the cost of `*budget`. Types
 * are shared, so a few lines of metadata can nest billions of fields. Those stay JSON text.
 */
bool member_is_expanded(const tsdl_type *type, size_t *budget);

static inline bool text_is_ascii(const char *text, size_t length)
{
	unsigned char all = 0;

	for (size_t i = 0; i < length; i++)
		all |= text[i];
	return all < 0x80;
}

/* Ill-formed UTF-8 becomes U+FFFD, exactly as in JSON Lines. */
void put_repaired(struct buffer *out, const char *text, size_t length);
/* The same, as a new string. */
char *repaired_copy(const char *text);
/* A number of any kind as JSON Lines has it, but never in quotes. */
void put_decimal(struct buffer *out, const tsdl_field *field);
/* The labels that apply, repaired and joined by '|'. Returns how many there are. */
size_t put_labels(struct buffer *out, const tsdl_field *field);

/* Empties a buffer that collects in memory, and returns it. */
static inline struct buffer *buffer_reuse(struct buffer *buffer)
{
	buffer->next = buffer->begin;
	return buffer;
}

/* Empties it, and gives its memory back if that is more than `most` bytes. */
static inline void buffer_shrink(struct buffer *buffer, size_t most)
{
	if ((size_t)(buffer->end - buffer_reuse(buffer)->begin) <= most)
		return;
	buffer_clear(buffer);
	buffer_init(buffer, NULL, 0);
}

#endif
