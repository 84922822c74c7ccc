/* Loading one leaf for all rows of a group. Each function stores `group->count` values. */
#ifndef DECODE_COLUMN_H
#define DECODE_COLUMN_H

#include "decode/batch.h"

/* As leaf_number(), leaf_value() and leaf_text(), for a leaf of the group's layout. */
void column_numbers(const struct group *group, const struct layout_field *leaf, uint64_t *numbers);
void column_values(const struct group *group, const struct layout_field *leaf, uint64_t *values);
void column_texts(const struct group *group, const struct layout_field *leaf, tsdl_text *texts);
/* As column_numbers(), into numbers of `width` bytes, with store_low_bytes(). */
void column_narrow_numbers(const struct group *group, const struct layout_field *leaf,
			   unsigned width, void *numbers);
/* For any field of that layout. */
void column_cursors(tsdl_batch *batch, const struct group *group, const struct layout_field *field,
		    tsdl_field *cursors);
/* For any path of the group's class, in any scope. A cursor is absent where its row has none. */
void column_follow(tsdl_batch *batch, const struct group *group, const tsdl_path *path,
		   tsdl_field *cursors);

/* Scribbles on up to 7 bytes after them, which saves a branch on the width. */
static ALWAYS_INLINE void store_low_bytes(void *at, unsigned width, uint64_t value)
{
	if (G_BYTE_ORDER == G_BIG_ENDIAN)
		value <<= 64 - 8 * width;
	memcpy(at, &value, sizeof value);
}

#endif
