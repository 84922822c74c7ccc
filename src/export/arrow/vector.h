/*
 * The growing buffers of one Arrow array. Each value is stored at a stated row, and the rows that
 * were passed over become nulls then, so an event costs nothing in the columns that it lacks.
 */
#ifndef EXPORT_ARROW_VECTOR_H
#define EXPORT_ARROW_VECTOR_H

#include "export/arrow/memory.h"

struct vector {
	size_t length, capacity; /* in rows */
	unsigned width;          /* of a value or an offset, in bytes */
	bool has_offsets;
	struct memory values; /* or offsets, with one more before the first row */

	size_t end;             /* the last offset: the bytes, or a list's elements, so far */
	struct memory contents; /* of texts and binaries */

	size_t null_count;
	size_t validity_size; /* in bytes; the rows beyond are valid */
	struct memory validity;
};

/* Empties a vector, which may be all zeros, and keeps its memory. */
void vector_reset(struct vector *vector, unsigned width, bool has_offsets);
/* Empties it, and frees its memory. */
void vector_clear(struct vector *vector);
/* Adds nulls up to `row`, and makes room for `count` rows from there. */
void vector_prepare(struct vector *vector, size_t row, size_t count);
/* Adds nulls up to `length`, and completes the validity bitmap. */
void vector_finish(struct vector *vector, size_t length);
/* For a row that was claimed. */
void vector_mark_null(struct vector *vector, size_t row);

static inline size_t vector_memory_size(const struct vector *vector)
{
	return vector->values.size + vector->contents.size + vector->validity.size;
}

static inline bool vector_is_null(const struct vector *vector, size_t row)
{
	return row / 8 < vector->validity_size && !(vector->validity.bytes[row / 8] >> row % 8 & 1);
}

static inline int32_t *vector_offsets(const struct vector *vector)
{
	return (int32_t *)(void *)vector->values.bytes;
}

/* Makes `count` rows from `row` the last ones, and valid. Returns where the value of `row` goes. */
static ALWAYS_INLINE void *vector_claim(struct vector *vector, size_t row, size_t count)
{
	if (G_UNLIKELY(vector->length != row || row + count > vector->capacity))
		vector_prepare(vector, row, count);
	vector->length = row + count;
	return vector->values.bytes + row * vector->width;
}

/* Ends a row of a list, text or binary, which holds `count` elements or bytes. */
static ALWAYS_INLINE void vector_set_extent(struct vector *vector, size_t row, size_t count)
{
	int32_t *offsets = vector_claim(vector, row, 1);

	vector->end += count;
	offsets[1] = (int32_t)vector->end;
}

/* Where the next bytes of a text or binary go, with room for `size` of them. */
static ALWAYS_INLINE char *vector_reserve_contents(struct vector *vector, size_t size)
{
	if (G_UNLIKELY(vector->contents.size - vector->end <= size))
		memory_grow(&vector->contents, vector->end, vector->end + size + 1);
	return (char *)vector->contents.bytes + vector->end;
}

static inline void vector_set_bytes(struct vector *vector, size_t row, const void *bytes,
				    size_t size)
{
	memcpy(vector_reserve_contents(vector, size), bytes, size);
	vector_set_extent(vector, row, size);
}

#endif
