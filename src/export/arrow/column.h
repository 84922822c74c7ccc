/*
 * An Arrow array being built. Each value is stored at a stated row, and the rows that were passed
 * over become nulls then, so an event costs nothing in the columns that it does not have.
 */
#ifndef EXPORT_ARROW_COLUMN_H
#define EXPORT_ARROW_COLUMN_H

#include "base/bits.h"

enum column_type {
	COLUMN_NULL,
	COLUMN_BOOLEAN, /* a byte for each, until it is delivered */
	COLUMN_UINT8,
	COLUMN_UINT16,
	COLUMN_UINT32,
	COLUMN_UINT64,
	COLUMN_INT8,
	COLUMN_INT16,
	COLUMN_INT32,
	COLUMN_INT64,
	COLUMN_TIMESTAMP,
	COLUMN_DECIMAL,
	COLUMN_FLOAT,
	COLUMN_DOUBLE,
	COLUMN_DICTIONARY, /* its child holds the texts */
	COLUMN_TEXT,
	COLUMN_BINARY,
	COLUMN_LIST,
	COLUMN_STRUCT,
};

enum {
	RECENT_BITS = 6,
	BUFFER_COUNT = 3 /* validity, values, bytes */
};

/* A shortcut to a dictionary's index from what produced the text: an address and a number. */
struct recent_entry {
	const void *source;
	uint64_t value;
	int32_t index;
};

struct column {
	uint8_t *values; /* or offsets, with one more before the first row */
	size_t length, capacity;
	char *bytes; /* of texts and binaries */
	size_t end;  /* the last offset: the bytes, or a list's elements, so far */
	size_t byte_capacity;
	unsigned width; /* of a value or an offset */
	enum column_type type;

	uint8_t *validity; /* rows beyond `validity_size` bytes are valid */
	size_t validity_size, validity_capacity;
	size_t null_count;

	struct recent_entry *recent;
	GHashTable *indexes; /* a dictionary's texts, and their index */

	/* Delivered buffers that the next batch is likely to repeat; see delivery.c. */
	GBytes *shared[BUFFER_COUNT];

	char *name;
	GPtrArray *children;
	size_t row_size; /* the bytes that a row takes here and in members, without its contents */
};

struct column *column_new(const char *name, enum column_type type);
void column_free(struct column *column);
/* Takes `child`, which has all its own children. */
void column_add_child(struct column *column, struct column *child);

/* Adds nulls up to `row`, and makes room for `count` rows from there. */
void column_prepare(struct column *column, size_t row, size_t count);
void column_grow_bytes(struct column *column, size_t size);
/* The index of a text, which has no NUL, in a dictionary column. Adds to `*size` if it is new. */
int32_t column_intern(struct column *column, const char *text, size_t length, size_t *size);

/* As the Arrow C data interface spells its type. */
const char *column_format(const struct column *column);
/* Adds nulls up to `length`, in its children too. */
void column_finish(struct column *column, size_t length);
void column_empty(struct column *column, bool keeps_memory);

static inline bool column_has_bytes(const struct column *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_BINARY;
}

static inline bool column_has_offsets(const struct column *column)
{
	return column_has_bytes(column) || column->type == COLUMN_LIST;
}

static inline struct column *column_child(const struct column *column, size_t index)
{
	return column->children->pdata[index];
}

/* Makes `row` the last row, and valid. Its value is yet to be stored. */
static ALWAYS_INLINE void column_claim(struct column *column, size_t row)
{
	if (G_UNLIKELY(column->length != row || row >= column->capacity))
		column_prepare(column, row, 1);
	column->length = row + 1;
}

#define COLUMN_SET(column, row, type, value)                                                       \
	do {                                                                                       \
		column_claim(column, row);                                                         \
		((type *)(void *)(column)->values)[row] = (type)(value);                           \
	} while (0)

/* Scribbles on up to 7 bytes after them, which saves a branch on the width. */
static ALWAYS_INLINE void store_low_bytes(uint8_t *at, unsigned width, uint64_t value)
{
	if (G_BYTE_ORDER == G_BIG_ENDIAN)
		value <<= 64 - 8 * width;
	memcpy(at, &value, sizeof value);
}

static ALWAYS_INLINE void column_set_word(struct column *column, size_t row, uint64_t value)
{
	column_claim(column, row);
	store_low_bytes(column->values + row * column->width, column->width, value);
}

/* Ends a row of a list, text or binary column, which holds `count` elements or bytes. */
static ALWAYS_INLINE void column_set_extent(struct column *column, size_t row, size_t count)
{
	column_claim(column, row);
	column->end += count;
	((int32_t *)(void *)column->values)[row + 1] = (int32_t)column->end;
}

static inline void column_set_bytes(struct column *column, size_t row, const void *bytes,
				    size_t size)
{
	if (G_UNLIKELY(column->byte_capacity - column->end <= size))
		column_grow_bytes(column, size);
	memcpy(column->bytes + column->end, bytes, size);
	column_set_extent(column, row, size);
}

static ALWAYS_INLINE struct recent_entry *column_recent(const struct column *column,
							const void *source, uint64_t value)
{
	uint64_t hash = ((uintptr_t)source + value) * UINT64_C(0x9E3779B97F4A7C15);

	return &column->recent[hash >> (64 - RECENT_BITS)];
}

#endif
