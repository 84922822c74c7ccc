#include "export/arrow/delivery.h"

#include "base/arithmetic.h"

enum {
	SMALLEST_SHARED = 1 << 12
};

/* The small buffers of a batch are copied to one slab, which lives as long as any of its arrays. */
struct slab {
	GBytes *memory;
	uint8_t *next;
};

struct holding {
	GBytes *owners[BUFFER_COUNT];
	const void *buffers[BUFFER_COUNT];
	struct ArrowArray children[];
};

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

void deliver_schema(const struct column *column, struct ArrowSchema *schema)
{
	size_t count = column->children->len;
	struct ArrowSchema *children = g_new(struct ArrowSchema, count);

	*schema = (struct ArrowSchema){
		.format = column_format(column),
		.name = g_strdup(column->name),
		.flags = ARROW_FLAG_NULLABLE,
		.release = release_schema,
		.private_data = children,
	};
	for (size_t i = 0; i < count; i++)
		deliver_schema(column_child(column, i), &children[i]);
	if (column->type == COLUMN_DICTIONARY) {
		schema->dictionary = children;
		return;
	}
	schema->n_children = (int64_t)count;
	schema->children = g_new(struct ArrowSchema *, count);
	for (size_t i = 0; i < count; i++)
		schema->children[i] = &children[i];
}

static void buffer_sizes(const struct column *column, size_t sizes[BUFFER_COUNT])
{
	size_t bitmap_size = (column->rows.length + 7) / 8;

	sizes[BUFFER_VALIDITY] = column->rows.null_count ? bitmap_size : 0;
	sizes[BUFFER_VALUES] =
		column->type == COLUMN_BOOLEAN
			? bitmap_size
			: (column->rows.length + column_has_offsets(column)) * column->width;
	sizes[BUFFER_CONTENTS] = column_has_contents(column) ? column->rows.end : 0;
}

static struct slab slab_new(size_t size)
{
	struct memory memory = { 0 };

	memory_grow(&memory, 0, size);

	uint8_t *start = memory.bytes;

	return (struct slab){ memory_take(&memory, size), start };
}

/* Zeroes the padding after it, which consumers may write out. */
static uint8_t *slab_take(struct slab *slab, size_t size)
{
	uint8_t *start = slab->next;

	slab->next += align_up(size, BUFFER_ALIGNMENT);
	memset(start + size, 0, slab->next - start - size);
	return start;
}

/* Whether it looks as if all rows had the same value, or for offsets the same length. */
static bool is_uniform(const struct column *column, const uint8_t *buffer, size_t size)
{
	size_t period = column->width;

	if (column_has_offsets(column)) {
		period = (size_t)vector_offsets(&column->rows)[1];
		if ((uint64_t)period * column->rows.length != column->rows.end)
			return false;
		if (buffer != column->rows.contents.bytes)
			return true;
	}
	return memcmp(buffer, buffer + period, size - period) == 0;
}

/*
 * Fresh memory costs as much as decoding, and columns such as `trace` and a process's id and name
 * seldom change. So batches share such a buffer for as long as it comes out the same.
 */
static void share_if_uniform(struct column *column, size_t index, const void *buffer, size_t size)
{
	GBytes **shared = &column->shared[index];

	if (*shared && g_bytes_get_size(*shared) >= size &&
	    memcmp(g_bytes_get_data(*shared, NULL), buffer, size) == 0)
		return;
	g_clear_pointer(shared, g_bytes_unref);
	if (size < SMALLEST_SHARED || !is_uniform(column, buffer, size))
		return;
	struct slab slab = slab_new(align_up(size, BUFFER_ALIGNMENT));

	memcpy(slab_take(&slab, size), buffer, size);
	*shared = slab.memory;
}

static struct memory *memory_of(struct column *column, enum arrow_buffer buffer)
{
	struct vector *rows = &column->rows;

	return buffer == BUFFER_VALIDITY ? &rows->validity
	       : buffer == BUFFER_VALUES ? &rows->values
					 : &rows->contents;
}

static bool is_packed(const struct column *column, enum arrow_buffer buffer)
{
	return buffer == BUFFER_VALUES && column->type == COLUMN_BOOLEAN;
}

/* Otherwise it is shared, or handed over as it is. */
static bool is_copied(struct column *column, enum arrow_buffer buffer, size_t size)
{
	return !column->shared[buffer] &&
	       (is_packed(column, buffer) ||
		!memory_is_worth_taking(memory_of(column, buffer), size));
}

/* Settles which buffers are shared, and returns the size of those that are copied. */
static size_t plan_buffers(struct column *column)
{
	size_t sizes[BUFFER_COUNT], total = 0;

	buffer_sizes(column, sizes);
	if (column->type != COLUMN_BOOLEAN)
		share_if_uniform(column, BUFFER_VALUES, column->rows.values.bytes,
				 sizes[BUFFER_VALUES]);
	if (column_has_contents(column))
		share_if_uniform(column, BUFFER_CONTENTS, column->rows.contents.bytes,
				 sizes[BUFFER_CONTENTS]);
	for (size_t i = 0; i < BUFFER_COUNT; i++)
		total += is_copied(column, i, sizes[i]) ? align_up(sizes[i], BUFFER_ALIGNMENT) : 0;
	for (guint i = 0; i < column->children->len; i++)
		total += plan_buffers(column_child(column, i));
	return total;
}

static void release_array(struct ArrowArray *array)
{
	struct holding *holding = array->private_data;

	for (int64_t i = 0; i < array->n_children + !!array->dictionary; i++)
		if (holding->children[i].release)
			holding->children[i].release(&holding->children[i]);
	for (size_t i = 0; i < BUFFER_COUNT; i++)
		g_clear_pointer(&holding->owners[i], g_bytes_unref);
	g_free((void *)array->children);
	g_free(holding);
	array->release = NULL;
}

static void pack_booleans(uint8_t *bitmap, const uint8_t *values, size_t length)
{
	for (size_t row = 0; row < length; row += 8) {
		unsigned bits = 0;

		for (size_t i = 0; i < 8 && row + i < length; i++)
			bits |= (unsigned)values[row + i] << i;
		bitmap[row / 8] = (uint8_t)bits;
	}
}

static const void *copy_buffer(struct slab *slab, struct column *column, enum arrow_buffer buffer,
			       size_t size)
{
	uint8_t *copy = slab_take(slab, size);

	if (is_packed(column, buffer))
		pack_booleans(copy, column->rows.values.bytes, column->rows.length);
	else if (size)
		memcpy(copy, memory_of(column, buffer)->bytes, size);
	return copy;
}

static void hold_buffers(struct slab *slab, struct column *column, struct holding *holding)
{
	size_t sizes[BUFFER_COUNT];

	buffer_sizes(column, sizes);
	for (size_t i = column->rows.null_count ? BUFFER_VALIDITY : BUFFER_VALUES; i < BUFFER_COUNT;
	     i++) {
		if (is_copied(column, i, sizes[i])) {
			holding->owners[i] = g_bytes_ref(slab->memory);
			holding->buffers[i] = copy_buffer(slab, column, i, sizes[i]);
			continue;
		}
		holding->owners[i] = column->shared[i]
					     ? g_bytes_ref(column->shared[i])
					     : memory_take(memory_of(column, i), sizes[i]);
		holding->buffers[i] = g_bytes_get_data(holding->owners[i], NULL);
	}
}

static int64_t buffer_count(const struct column *column)
{
	return column->type == COLUMN_NULL ? 0
					   : 1 + (column->width != 0) + column_has_contents(column);
}

static void deliver_into(struct slab *slab, struct column *column, struct ArrowArray *array)
{
	size_t count = column->children->len;
	struct holding *holding = g_malloc0(sizeof *holding + count * sizeof *array);

	hold_buffers(slab, column, holding);
	*array = (struct ArrowArray){
		.length = (int64_t)column->rows.length,
		.null_count = (int64_t)column->rows.null_count,
		.n_buffers = buffer_count(column),
		.buffers = holding->buffers,
		.release = release_array,
		.private_data = holding,
	};
	for (size_t i = 0; i < count; i++)
		deliver_into(slab, column_child(column, i), &holding->children[i]);
	if (column->type == COLUMN_DICTIONARY) {
		array->dictionary = holding->children;
		return;
	}
	array->n_children = (int64_t)count;
	array->children = g_new(struct ArrowArray *, count);
	for (size_t i = 0; i < count; i++)
		array->children[i] = &holding->children[i];
}

void deliver_array(struct column *column, struct ArrowArray *array)
{
	struct slab slab = slab_new(plan_buffers(column));

	deliver_into(&slab, column, array);
	g_bytes_unref(slab.memory);
}
