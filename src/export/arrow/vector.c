#include "export/arrow/vector.h"

enum {
	/* For the last offset, and for whole words or blocks that are stored at the last row. */
	SPARE_BYTES = 32
};

void vector_reset(struct vector *vector, unsigned width, bool has_offsets)
{
	vector->width = width;
	vector->has_offsets = has_offsets;
	vector->length = vector->capacity = vector->end = 0;
	vector->null_count = vector->validity_size = 0;
}

void vector_clear(struct vector *vector)
{
	memory_clear(&vector->values);
	memory_clear(&vector->contents);
	memory_clear(&vector->validity);
	vector_reset(vector, vector->width, vector->has_offsets);
}

static void extend_validity(struct vector *vector, size_t length)
{
	size_t size = (length + 7) / 8, used = vector->validity_size;

	if (size <= used)
		return;
	if (size > vector->validity.size)
		memory_grow(&vector->validity, used, size);
	memset(vector->validity.bytes + used, 0xFF, size - used);
	vector->validity_size = size;
}

void vector_mark_null(struct vector *vector, size_t row)
{
	extend_validity(vector, vector->length);
	vector->validity.bytes[row / 8] &= (uint8_t) ~(1U << row % 8);
	vector->null_count++;
}

static void add_nulls(struct vector *vector, size_t length)
{
	size_t first = vector->length;

	vector->length = length;
	for (size_t row = first; row < length; row++)
		vector_mark_null(vector, row);
	if (!vector->has_offsets)
		memset(vector->values.bytes + first * vector->width, 0,
		       (length - first) * vector->width);
	for (size_t row = first; vector->has_offsets && row < length; row++)
		vector_offsets(vector)[row + 1] = (int32_t)vector->end;
}

void vector_prepare(struct vector *vector, size_t row, size_t count)
{
	size_t size = (row + count) * vector->width + SPARE_BYTES;

	if (size > vector->values.size)
		memory_grow(&vector->values,
			    vector->length ? (vector->length + vector->has_offsets) * vector->width
					   : 0,
			    size);
	vector->capacity =
		vector->width ? (vector->values.size - SPARE_BYTES) / vector->width : SIZE_MAX;
	if (!vector->length && vector->has_offsets)
		vector_offsets(vector)[0] = 0;
	if (row > vector->length)
		add_nulls(vector, row);
}

void vector_finish(struct vector *vector, size_t length)
{
	vector_prepare(vector, length, 0);
	if (vector->null_count)
		extend_validity(vector, length);
}
