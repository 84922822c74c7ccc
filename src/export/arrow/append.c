#include "export/arrow/append.h"

struct renumbered {
	uint64_t stamp;
	int32_t index;
};

void renumbering_clear(struct renumbering *renumbering)
{
	g_free(renumbering->entries);
}

/* Leaves out the nulls at the end, which a vector does not hold. */
static struct excerpt stored_rows(const struct column *column, struct excerpt excerpt)
{
	size_t length = excerpt.vectors[column->number].length;

	excerpt.count = excerpt.first < length ? MIN(excerpt.count, length - excerpt.first) : 0;
	return excerpt;
}

/* The bytes of some texts, or the elements of some lists. */
static struct excerpt contents_of(const struct column *column, struct excerpt excerpt)
{
	const int32_t *offsets = vector_offsets(&excerpt.vectors[column->number]) + excerpt.first;

	excerpt.first = (size_t)offsets[0];
	excerpt.count = (size_t)(offsets[excerpt.count] - offsets[0]);
	return excerpt;
}

static size_t contents_bound(const struct column *column, struct excerpt excerpt)
{
	size_t size = 0;

	if (column->type == COLUMN_STRUCT) {
		for (guint i = 0; i < column->children->len; i++)
			size += contents_bound(column_child(column, i), excerpt);
		return size;
	}
	excerpt = stored_rows(column, excerpt);
	if (excerpt.count && column->type == COLUMN_DICTIONARY)
		return (size_t)MIN(excerpt.texts->size,
				   (uint64_t)excerpt.count * excerpt.texts->largest_size);
	if (!excerpt.count || !column_has_offsets(column))
		return 0;
	excerpt = contents_of(column, excerpt);
	if (column_has_contents(column))
		return excerpt.count;
	const struct column *elements = column_child(column, 0);

	return excerpt.count * elements->row_size + contents_bound(elements, excerpt);
}

size_t excerpt_size_bound(const struct table *table, struct excerpt excerpt)
{
	return excerpt.count * table->batch->row_size + contents_bound(table->batch, excerpt);
}

static void forget_indexes(struct renumbering *renumbering, size_t count)
{
	renumbering->stamp++;
	if (count <= renumbering->capacity)
		return;
	g_free(renumbering->entries);
	renumbering->capacity = 2 * count;
	renumbering->entries = g_new0(struct renumbered, renumbering->capacity);
}

/* A batch's dictionary holds its own texts only, in the order of its rows. */
static size_t append_indexes(struct column *column, int32_t *indexes, struct excerpt excerpt,
			     struct renumbering *renumbering)
{
	const struct vector *from = &excerpt.vectors[column->number];
	const int32_t *old = (const int32_t *)(const void *)from->values.bytes + excerpt.first;
	size_t size_before = column->dictionary.size;

	forget_indexes(renumbering, excerpt.texts->texts->len);

	const struct renumbering known = *renumbering;
	bool has_nulls = from->null_count;

	for (size_t i = 0; i < excerpt.count; i++) {
		if (G_UNLIKELY(has_nulls) && vector_is_null(from, excerpt.first + i)) {
			indexes[i] = 0;
			continue;
		}
		struct renumbered *entry = &known.entries[old[i]];

		if (G_UNLIKELY(entry->stamp != known.stamp)) {
			entry->stamp = known.stamp;
			entry->index = dictionary_intern(&column->dictionary,
							 dictionary_text(excerpt.texts, old[i]));
		}
		indexes[i] = entry->index;
	}
	return column->dictionary.size - size_before;
}

static size_t append(struct column *column, size_t row, struct excerpt excerpt,
		     struct renumbering *renumbering);

static size_t append_extents(struct column *column, int32_t *restrict offsets,
			     struct excerpt excerpt, struct renumbering *renumbering)
{
	const struct vector *from = &excerpt.vectors[column->number];
	const int32_t *restrict old = vector_offsets(from) + excerpt.first;
	struct excerpt contents = contents_of(column, excerpt);
	size_t start = column->rows.end, size = contents.count;
	int32_t shift = (int32_t)start - old[0];

	for (size_t i = 1; i <= excerpt.count; i++)
		offsets[i] = old[i] + shift;
	if (column->type == COLUMN_LIST) {
		struct column *elements = column_child(column, 0);

		size = size * elements->row_size + append(elements, start, contents, renumbering);
	} else if (size) {
		memcpy(vector_reserve_contents(&column->rows, size),
		       from->contents.bytes + contents.first, size);
	}
	column->rows.end += contents.count;
	return size;
}

static size_t append_members(struct column *column, size_t row, struct excerpt excerpt,
			     struct renumbering *renumbering)
{
	size_t size = 0;

	for (guint i = 0; i < column->children->len; i++)
		size += append(column_child(column, i), row, excerpt, renumbering);
	return size;
}

/* Returns the size of what it added beyond `row_size` for each row. */
static size_t append(struct column *column, size_t row, struct excerpt excerpt,
		     struct renumbering *renumbering)
{
	const struct vector *from = &excerpt.vectors[column->number];

	excerpt = stored_rows(column, excerpt);
	if (!excerpt.count)
		return 0;
	void *values = vector_claim(&column->rows, row, excerpt.count);

	for (size_t i = 0; from->null_count && i < excerpt.count; i++)
		if (vector_is_null(from, excerpt.first + i))
			vector_mark_null(&column->rows, row + i);
	if (column->type == COLUMN_STRUCT)
		return append_members(column, row, excerpt, renumbering);
	if (column->type == COLUMN_DICTIONARY)
		return append_indexes(column, values, excerpt, renumbering);
	if (column_has_offsets(column))
		return append_extents(column, values, excerpt, renumbering);
	memcpy(values, from->values.bytes + excerpt.first * column->width,
	       excerpt.count * column->width);
	return 0;
}

size_t table_append(struct table *table, struct excerpt excerpt, struct renumbering *renumbering)
{
	size_t size = excerpt.count * table->batch->row_size +
		      append_members(table->batch, table->row_count, excerpt, renumbering);

	table->row_count += excerpt.count;
	table->size += size;
	return size;
}
