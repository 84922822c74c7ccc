#include "export/tables/delivery.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/arithmetic.h"

enum {
	BUFFER_ALIGNMENT = 64,
	LARGE_BLOCK = 1 << 18,
	BUFFER_COUNT = 3 /* validity, values, bytes */
};

/* All buffers of a batch lie in one block, which lives as long as any array of the batch. */
struct block {
	gatomicrefcount references;
	void *memory;
	char *next;
};

struct holding {
	struct block *block;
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
	size_t bitmap_size = (column->length + 7) / 8;

	sizes[0] = column->null_count ? bitmap_size : 0;
	sizes[1] = column->type == COLUMN_BOOLEAN
			   ? bitmap_size
			   : (column->length + column_has_offsets(column)) * column->width;
	sizes[2] = column_has_bytes(column) ? column->end : 0;
}

static size_t total_size(const struct column *column)
{
	size_t sizes[BUFFER_COUNT], total = 0;

	buffer_sizes(column, sizes);
	for (size_t i = 0; i < BUFFER_COUNT; i++)
		total += align_up(sizes[i], BUFFER_ALIGNMENT);
	for (guint i = 0; i < column->children->len; i++)
		total += total_size(column_child(column, i));
	return total;
}

/*
 * A fault for each page takes longer than decoding does, so all are asked for at once. Huge pages
 * would be slower in virtual machines that give them back to their host.
 */
static void map_pages(G_GNUC_UNUSED char *start, G_GNUC_UNUSED size_t size)
{
#ifdef MADV_POPULATE_WRITE
	size_t skip = -(uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);

	if (size >= LARGE_BLOCK && size > skip)
		madvise(start + skip, size - skip, MADV_POPULATE_WRITE);
#endif
}

static struct block *block_new(size_t size)
{
	struct block *block = g_new(struct block, 1);

	g_atomic_ref_count_init(&block->references);
	block->memory = g_malloc(size + BUFFER_ALIGNMENT);
	block->next = (char *)block->memory + -(uintptr_t)block->memory % BUFFER_ALIGNMENT;
	map_pages(block->next, size);
	return block;
}

static void block_unref(struct block *block)
{
	if (!g_atomic_ref_count_dec(&block->references))
		return;
	g_free(block->memory);
	g_free(block);
}

/* Zeroes the padding after it, which consumers may write out. */
static uint8_t *block_take(struct block *block, size_t size)
{
	char *start = block->next;

	block->next += align_up(size, BUFFER_ALIGNMENT);
	memset(start + size, 0, block->next - start - size);
	return (uint8_t *)start;
}

static void release_array(struct ArrowArray *array)
{
	struct holding *holding = array->private_data;

	for (int64_t i = 0; i < array->n_children + !!array->dictionary; i++)
		if (holding->children[i].release)
			holding->children[i].release(&holding->children[i]);
	block_unref(holding->block);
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

static void copy_buffers(const struct column *column, struct holding *holding)
{
	const void *sources[BUFFER_COUNT] = { column->validity, column->values, column->bytes };
	size_t sizes[BUFFER_COUNT];

	buffer_sizes(column, sizes);
	for (size_t i = column->null_count ? 0 : 1; i < BUFFER_COUNT; i++) {
		uint8_t *copy = block_take(holding->block, sizes[i]);

		if (i == 1 && column->type == COLUMN_BOOLEAN)
			pack_booleans(copy, column->values, column->length);
		else if (sizes[i])
			memcpy(copy, sources[i], sizes[i]);
		holding->buffers[i] = copy;
	}
}

static int64_t buffer_count(const struct column *column)
{
	return column->type == COLUMN_NULL ? 0
					   : 1 + (column->width != 0) + column_has_bytes(column);
}

static void deliver_into(struct block *block, const struct column *column, struct ArrowArray *array)
{
	size_t count = column->children->len;
	struct holding *holding = g_malloc0(sizeof *holding + count * sizeof *array);

	g_atomic_ref_count_inc(&block->references);
	holding->block = block;
	copy_buffers(column, holding);
	*array = (struct ArrowArray){
		.length = (int64_t)column->length,
		.null_count = (int64_t)column->null_count,
		.n_buffers = buffer_count(column),
		.buffers = holding->buffers,
		.release = release_array,
		.private_data = holding,
	};
	for (size_t i = 0; i < count; i++)
		deliver_into(block, column_child(column, i), &holding->children[i]);
	if (column->type == COLUMN_DICTIONARY) {
		array->dictionary = holding->children;
		return;
	}
	array->n_children = (int64_t)count;
	array->children = g_new(struct ArrowArray *, count);
	for (size_t i = 0; i < count; i++)
		array->children[i] = &holding->children[i];
}

void deliver_array(const struct column *column, struct ArrowArray *array)
{
	struct block *block = block_new(total_size(column));

	deliver_into(block, column, array);
	block_unref(block);
}
