#include "export/arrow/append.h"

enum {
	NOT_RENUMBERED = -1,
	/* Offsets are moved so many at once, which the spare bytes of vectors allow. */
	OFFSET_BLOCK = 4
};

void renumbering_clear(struct renumbering *renumbering)
{
	g_free(renumbering->indexes);
	g_free(renumbering->seen);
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

static void reserve_indexes(struct renumbering *renumbering, size_t count)
{
	if (count <= renumbering->capacity)
		return;
	renumbering_clear(renumbering);
	count *= 2;
	*renumbering =
		(struct renumbering){ g_new(int32_t, count), g_new(int32_t, count), 0, count };
	for (size_t i = 0; i < count; i++)
		renumbering->indexes[i] = NOT_RENUMBERED;
}

static NEVER_INLINE int32_t renumber(struct column *column, const struct dictionary *texts,
				     int32_t old, struct renumbering *renumbering)
{
	renumbering->seen[renumbering->seen_count++] = old;
	return renumbering->indexes[old] =
		       dictionary_intern(&column->dictionary, dictionary_text(texts, old));
}

static ALWAYS_INLINE void renumber_rows(struct column *column, int32_t *indexes,
					struct excerpt excerpt, struct renumbering *renumbering,
					bool has_nulls)
{
	const struct vector *from = &excerpt.vectors[column->number];
	const int32_t *old = (const int32_t *)(const void *)from->values.bytes + excerpt.first;
	const int32_t *known = renumbering->indexes;

#pragma GCC unroll 4
	for (size_t i = 0; i < excerpt.count; i++) {
		int32_t index =
			has_nulls && vector_is_null(from, excerpt.first + i) ? 0 : known[old[i]];

		indexes[i] = G_LIKELY(index != NOT_RENUMBERED)
				     ? index
				     : renumber(column, excerpt.texts, old[i], renumbering);
	}
}

/* A batch's dictionary holds its own texts only, in the order of its rows. */
static size_t append_indexes(struct column *column, int32_t *indexes, struct excerpt excerpt,
			     struct renumbering *renumbering)
{
	size_t size_before = column->dictionary.size;

	reserve_indexes(renumbering, excerpt.texts->texts->len);
	if (excerpt.vectors[column->number].null_count)
		renumber_rows(column, indexes, excerpt, renumbering, true);
	else
		renumber_rows(column, indexes, excerpt, renumbering, false);
	while (renumbering->seen_count)
		renumbering->indexes[renumbering->seen[--renumbering->seen_count]] = NOT_RENUMBERED;
	return column->dictionary.size - size_before;
}

static void shift_offsets(uint32_t *to, const uint32_t *from, size_t count, uint32_t shift)
{
	for (size_t i = 0; i < count; i += OFFSET_BLOCK) {
		uint32_t block[OFFSET_BLOCK];

		memcpy(block, from + i, sizeof block);
		for (size_t lane = 0; lane < OFFSET_BLOCK; lane++)
			block[lane] += shift;
		memcpy(to + i, block, sizeof block);
	}
}

static size_t append(struct column *column, size_t row, struct excerpt excerpt,
		     struct renumbering *renumbering);

static size_t append_extents(struct column *column, uint32_t *offsets, struct excerpt excerpt,
			     struct renumbering *renumbering)
{
	const struct vector *from = &excerpt.vectors[column->number];
	const uint32_t *old = (const uint32_t *)vector_offsets(from) + excerpt.first;
	struct excerpt contents = contents_of(column, excerpt);
	size_t start = column->rows.end, size = contents.count;

	shift_offsets(offsets + 1, old + 1, excerpt.count, (uint32_t)start - old[0]);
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
