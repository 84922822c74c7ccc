#include "export/arrow/column.h"

static const struct {
	const char *format;
	unsigned width;
} types[] = {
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
	column->width = types[type].width;
	column->row_size = MAX(column->width, 1);
	column->children = g_ptr_array_new_with_free_func((GDestroyNotify)column_free);
	vector_reset(&column->rows, column->width, column_has_offsets(column));
	if (type == COLUMN_DICTIONARY) {
		dictionary_init(&column->dictionary);
		column_add_child(column, column_new("", COLUMN_TEXT));
	}
	return column;
}

static void free_buffers(struct column *column)
{
	vector_clear(&column->rows);
	for (size_t i = 0; i < BUFFER_COUNT; i++)
		g_clear_pointer(&column->shared[i], g_bytes_unref);
}

void column_free(struct column *column)
{
	if (!column)
		return;
	g_ptr_array_unref(column->children);
	dictionary_clear(&column->dictionary);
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

void column_number(struct column *column, GPtrArray *numbered)
{
	column->number = numbered->len;
	g_ptr_array_add(numbered, column);
	for (guint i = 0; column->type != COLUMN_DICTIONARY && i < column->children->len; i++)
		column_number(column_child(column, i), numbered);
}

const char *column_format(const struct column *column)
{
	return types[column->type].format;
}

static void store_dictionary(const struct dictionary *dictionary, struct vector *texts)
{
	for (guint i = 0; i < dictionary->texts->len; i++) {
		const char *text = dictionary_text(dictionary, i);

		vector_set_bytes(texts, i, text, strlen(text));
	}
}

void column_finish(struct column *column, size_t length)
{
	vector_finish(&column->rows, length);
	if (column->type == COLUMN_LIST) {
		length = column->rows.end;
	} else if (column->type == COLUMN_DICTIONARY) {
		store_dictionary(&column->dictionary, &column_child(column, 0)->rows);
		length = column->dictionary.texts->len;
	}
	for (guint i = 0; i < column->children->len; i++)
		column_finish(column_child(column, i), length);
}

void column_empty(struct column *column, bool keeps_memory)
{
	vector_reset(&column->rows, column->width, column_has_offsets(column));
	if (!keeps_memory)
		free_buffers(column);
	if (column->type == COLUMN_DICTIONARY)
		dictionary_empty(&column->dictionary);
	for (guint i = 0; i < column->children->len; i++)
		column_empty(column_child(column, i), keeps_memory);
}
