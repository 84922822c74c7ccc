#include "export/arrow/column.h"

enum {
	FIRST_CAPACITY = 16,
	/* Room for the last offset, or for a whole word stored at the last row. */
	SPARE_ROWS = 8
};

static const struct {
	const char *format;
	unsigned width;
} layouts[] = {
	[COLUMN_NULL] = { "n", 0 },         [COLUMN_BOOLEAN] = { "b", 1 },
	[COLUMN_UINT8] = { "C", 1 },        [COLUMN_UINT16] = { "S", 2 },
	[COLUMN_UINT32] = { "I", 4 },       [COLUMN_UINT64] = { "L", 8 },
	[COLUMN_INT8] = { "c", 1 },         [COLUMN_INT16] = { "s", 2 },
	[COLUMN_INT32] = { "i", 4 },        [COLUMN_INT64] = { "l", 8 },
	[COLUMN_TIMESTAMP] = { "tsn:", 8 }, [COLUMN_DECIMAL] = { "d:38,0", 16 },
	[COLUMN_FLOAT] = { "f", 4 },        [COLUMN_DOUBLE] = { "g", 8 },
	[COLUMN_DICTIONARY] = { "i", 4 },   [COLUMN_TEXT] = { "u", 4 },
	[COLUMN_BINARY] = { "z", 4 },       [COLUMN_LIST] = { "+l", 4 },
	[COLUMN_STRUCT] = { "+s", 0 },
};

struct column *column_new(const char *name, enum column_type type)
{
	struct column *column = g_new0(struct column, 1);

	column->name = g_strdup(name);
	column->type = type;
	column->width = layouts[type].width;
	column->row_size = MAX(column->width, 1);
	column->children = g_ptr_array_new_with_free_func((GDestroyNotify)column_free);
	if (type == COLUMN_DICTIONARY) {
		column->recent = g_new0(struct recent_entry, 1 << RECENT_BITS);
		column->indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		column_add_child(column, column_new("", COLUMN_TEXT));
	}
	return column;
}

static void free_buffers(struct column *column)
{
	g_clear_pointer(&column->values, g_free);
	g_clear_pointer(&column->bytes, g_free);
	g_clear_pointer(&column->validity, g_free);
	column->capacity = column->byte_capacity = column->validity_capacity = 0;
	for (size_t i = 0; i < BUFFER_COUNT; i++)
		g_clear_pointer(&column->shared[i], g_bytes_unref);
}

void column_free(struct column *column)
{
	if (!column)
		return;
	g_ptr_array_unref(column->children);
	g_clear_pointer(&column->indexes, g_hash_table_unref);
	g_free(column->recent);
	free_buffers(column);
	g_free(column->name);
	g_free(column);
}

void column_add_child(struct column *column, struct column *child)
{
	g_ptr_array_add(column->children, child);
	if (column->type == COLUMN_STRUCT)
		column->row_size += child->row_size;
}

static size_t grown_capacity(size_t capacity, size_t needed)
{
	return MAX(MAX(needed, FIRST_CAPACITY), 2 * capacity);
}

static void extend_validity(struct column *column, size_t length)
{
	size_t size = (length + 7) / 8;

	if (size <= column->validity_size)
		return;
	if (size > column->validity_capacity) {
		column->validity_capacity = grown_capacity(column->validity_capacity, size);
		column->validity = g_realloc(column->validity, column->validity_capacity);
	}
	memset(column->validity + column->validity_size, 0xFF, size - column->validity_size);
	column->validity_size = size;
}

static void add_nulls(struct column *column, size_t length)
{
	extend_validity(column, length);
	for (size_t row = column->length; row < length; row++)
		column->validity[row / 8] &= (uint8_t) ~(1U << row % 8);
	if (column_has_offsets(column)) {
		for (size_t row = column->length; row < length; row++)
			((int32_t *)(void *)column->values)[row + 1] = (int32_t)column->end;
	} else {
		memset(column->values + column->length * column->width, 0,
		       (length - column->length) * column->width);
	}
	column->null_count += length - column->length;
	column->length = length;
}

void column_prepare(struct column *column, size_t row, size_t count)
{
	if (!column->values || row + count > column->capacity) {
		bool is_new = !column->values;

		column->capacity = grown_capacity(column->capacity, row + count);
		column->values = g_realloc_n(column->values, column->capacity + SPARE_ROWS,
					     MAX(column->width, 1));
		if (is_new)
			memset(column->values, 0, column->width);
	}
	if (row > column->length)
		add_nulls(column, row);
}

void column_grow_bytes(struct column *column, size_t size)
{
	column->byte_capacity = grown_capacity(column->byte_capacity, column->end + size + 1);
	column->bytes = g_realloc(column->bytes, column->byte_capacity);
}

int32_t column_intern(struct column *column, const char *text, size_t length, size_t *size)
{
	struct column *texts = column_child(column, 0);
	char *key = g_strndup(text, length);
	void *found;

	if (g_hash_table_lookup_extended(column->indexes, key, NULL, &found)) {
		g_free(key);
		return GPOINTER_TO_INT(found);
	}
	int32_t index = (int32_t)texts->length;

	g_hash_table_insert(column->indexes, key, GINT_TO_POINTER(index));
	column_set_bytes(texts, texts->length, text, length);
	*size += length + texts->row_size;
	return index;
}

const char *column_format(const struct column *column)
{
	return layouts[column->type].format;
}

void column_finish(struct column *column, size_t length)
{
	column_prepare(column, length, 0);
	if (column->null_count)
		extend_validity(column, length);
	for (guint i = 0; i < column->children->len; i++) {
		struct column *child = column_child(column, i);

		column_finish(child, column->type == COLUMN_STRUCT ? length
				     : column->type == COLUMN_LIST ? column->end
								   : child->length);
	}
}

void column_empty(struct column *column, bool keeps_memory)
{
	column->length = column->end = column->validity_size = column->null_count = 0;
	if (!keeps_memory)
		free_buffers(column);
	if (column->type == COLUMN_DICTIONARY) {
		g_hash_table_remove_all(column->indexes);
		memset(column->recent, 0, sizeof *column->recent << RECENT_BITS);
	}
	for (guint i = 0; i < column->children->len; i++)
		column_empty(column_child(column, i), keeps_memory);
}
