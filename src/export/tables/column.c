#include "export/tables/column.h"

enum {
	FIRST_CAPACITY = 16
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

static bool has_bytes(const struct column *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_BINARY;
}

static bool has_offsets(const struct column *column)
{
	return has_bytes(column) || column->type == COLUMN_LIST;
}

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

void column_free(struct column *column)
{
	if (!column)
		return;
	g_ptr_array_unref(column->children);
	g_clear_pointer(&column->indexes, g_hash_table_unref);
	g_free(column->recent);
	g_free(column->values);
	g_free(column->bytes);
	g_free(column->validity);
	g_free(column->name);
	g_free(column);
}

void column_add_child(struct column *column, struct column *child)
{
	g_ptr_array_add(column->children, child);
	if (column->type == COLUMN_STRUCT)
		column->row_size += child->row_size;
}

/* Doubles, but starts with what the previous batch needed, so that full batches are not copied. */
static size_t grown_capacity(size_t capacity, size_t needed, size_t expected)
{
	return MAX(MAX(needed, FIRST_CAPACITY), capacity ? 2 * capacity : expected);
}

static void extend_validity(struct column *column, size_t length)
{
	size_t size = (length + 7) / 8;

	if (size <= column->validity_size)
		return;
	if (size > column->validity_capacity) {
		column->validity_capacity = grown_capacity(column->validity_capacity, size, 0);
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
	if (has_offsets(column)) {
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

		column->capacity =
			grown_capacity(column->capacity, row + count, column->expected_length);
		column->values =
			g_realloc_n(column->values, column->capacity + 1, MAX(column->width, 1));
		if (is_new)
			memset(column->values, 0, column->width);
	}
	if (row > column->length)
		add_nulls(column, row);
}

void column_grow_bytes(struct column *column, size_t size)
{
	column->byte_capacity = grown_capacity(column->byte_capacity, column->end + size + 1,
					       column->expected_bytes);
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

/*
 * Each schema and array owns its children's structures, and nothing of its parent: a consumer may
 * move a child out and release the rest.
 */
static void release_schema(struct ArrowSchema *schema)
{
	struct ArrowSchema *children = schema->private_data;

	for (int64_t i = 0; i < schema->n_children + !!schema->dictionary; i++)
		if (children[i].release)
			children[i].release(&children[i]);
	g_free(children);
	g_free((void *)schema->children);
	g_free((char *)schema->name);
	schema->release = NULL;
}

void column_describe(const struct column *column, struct ArrowSchema *schema)
{
	size_t count = column->children->len;
	struct ArrowSchema *children = g_new(struct ArrowSchema, count);

	*schema = (struct ArrowSchema){
		.format = layouts[column->type].format,
		.name = g_strdup(column->name),
		.flags = ARROW_FLAG_NULLABLE,
		.release = release_schema,
		.private_data = children,
	};
	for (size_t i = 0; i < count; i++)
		column_describe(column_child(column, i), &children[i]);
	if (column->type == COLUMN_DICTIONARY) {
		schema->dictionary = children;
		return;
	}
	schema->n_children = (int64_t)count;
	schema->children = g_new(struct ArrowSchema *, count);
	for (size_t i = 0; i < count; i++)
		schema->children[i] = &children[i];
}

struct delivery {
	const void *buffers[3]; /* validity, values, bytes */
	struct ArrowArray children[];
};

static void release_array(struct ArrowArray *array)
{
	struct delivery *delivery = array->private_data;

	for (int64_t i = 0; i < array->n_children + !!array->dictionary; i++)
		if (delivery->children[i].release)
			delivery->children[i].release(&delivery->children[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(delivery->buffers); i++)
		g_free((void *)delivery->buffers[i]);
	g_free((void *)array->children);
	g_free(delivery);
	array->release = NULL;
}

static void pack_booleans(uint8_t *values, size_t length)
{
	for (size_t row = 0; row < length; row += 8) {
		unsigned bits = 0;

		for (size_t i = 0; i < 8 && row + i < length; i++)
			bits |= (unsigned)values[row + i] << i;
		values[row / 8] = (uint8_t)bits;
	}
}

static void take_buffers(struct column *column, struct delivery *delivery)
{
	if (column->null_count)
		extend_validity(column, column->length);
	if (column->type == COLUMN_BOOLEAN)
		pack_booleans(column->values, column->length);
	delivery->buffers[0] = g_steal_pointer(&column->validity);
	delivery->buffers[1] =
		g_realloc(g_steal_pointer(&column->values), (column->length + 1) * column->width);
	if (has_bytes(column))
		delivery->buffers[2] = g_realloc(g_steal_pointer(&column->bytes), column->end + 1);
}

static void make_empty(struct column *column)
{
	column->expected_length = column->length;
	column->expected_bytes = column->end + column->end / 16;
	column->length = column->capacity = column->end = column->byte_capacity = 0;
	column->validity_size = column->validity_capacity = column->null_count = 0;
	if (column->type == COLUMN_DICTIONARY) {
		g_hash_table_remove_all(column->indexes);
		memset(column->recent, 0, sizeof *column->recent << RECENT_BITS);
	}
}

static void deliver_children(struct column *column, struct ArrowArray *array)
{
	struct ArrowArray *children = ((struct delivery *)array->private_data)->children;

	if (column->type == COLUMN_DICTIONARY) {
		array->dictionary = children;
		column_deliver(column_child(column, 0), column_child(column, 0)->length, children);
		return;
	}
	array->n_children = column->children->len;
	array->children = g_new(struct ArrowArray *, column->children->len);
	for (guint i = 0; i < column->children->len; i++) {
		array->children[i] = &children[i];
		column_deliver(column_child(column, i),
			       column->type == COLUMN_LIST ? column->end : column->length,
			       &children[i]);
	}
}

void column_deliver(struct column *column, size_t length, struct ArrowArray *array)
{
	struct delivery *delivery =
		g_malloc0(sizeof *delivery + column->children->len * sizeof *array);

	column_prepare(column, length, 0);
	*array = (struct ArrowArray){
		.length = (int64_t)length,
		.null_count = (int64_t)column->null_count,
		.n_buffers = column->type == COLUMN_NULL
				     ? 0
				     : 1 + (column->width != 0) + has_bytes(column),
		.buffers = delivery->buffers,
		.release = release_array,
		.private_data = delivery,
	};
	take_buffers(column, delivery);
	deliver_children(column, array);
	make_empty(column);
}
