#include "base/scratch.h"

enum {
	SMALLEST_BLOCK = 256
};

void *scratch_grow(struct scratch *scratch, size_t size, bool may_fail)
{
	if (may_fail && size > SIZE_MAX / 4)
		return NULL;
	size = (size + 7) & ~(size_t)7;

	size_t capacity = MAX(size, MAX(2 * scratch->capacity, SMALLEST_BLOCK));
	char *block = (may_fail ? g_try_malloc0 : g_malloc0)(capacity + READ_PADDING);

	if (!block)
		return NULL;
	if (!scratch->blocks)
		scratch->blocks = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(scratch->blocks, block);
	scratch->capacity = capacity;
	scratch->next = block + size;
	scratch->left = capacity - size;
	return block;
}

void scratch_reset(struct scratch *scratch)
{
	if (!scratch->blocks)
		return;
	if (scratch->blocks->len > 1)
		g_ptr_array_remove_range(scratch->blocks, 0, scratch->blocks->len - 1);
	scratch->next = scratch->blocks->pdata[0];
	scratch->left = scratch->capacity;
}

void scratch_clear(struct scratch *scratch)
{
	g_clear_pointer(&scratch->blocks, g_ptr_array_unref);
	*scratch = (struct scratch){ 0 };
}
