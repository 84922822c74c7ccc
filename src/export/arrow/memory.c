#include "export/arrow/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/arithmetic.h"

enum {
	SMALLEST_TAKEN = 16 << 10,
	MAPPING_STEP = 64 << 10
};

/*
 * A fault for each page takes longer than decoding does, so pages are asked for in steps. Huge
 * pages would be slower in virtual machines that give them back to their host.
 */
static void map_pages(G_GNUC_UNUSED uint8_t *start, G_GNUC_UNUSED size_t size)
{
#ifdef MADV_POPULATE_WRITE
	size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);

	if (size >= SMALLEST_TAKEN)
		madvise(start - into_page, size + into_page, MADV_POPULATE_WRITE);
#endif
}

static void reserve(struct memory *memory, size_t used, size_t size)
{
	uint8_t *allocation = g_malloc(size + BUFFER_ALIGNMENT);
	uint8_t *bytes = allocation + -(uintptr_t)allocation % BUFFER_ALIGNMENT;

	map_pages(bytes, used);
	if (used)
		memcpy(bytes, memory->bytes, used);
	g_free(memory->allocation);
	*memory = (struct memory){ bytes, used, size, allocation };
}

void memory_grow(struct memory *memory, size_t used, size_t size)
{
	size = (size_t)align_up(size, BUFFER_ALIGNMENT);
	if (!memory->bytes)
		reserve(memory, 0, MAX(MAX(size, memory->reserved), BUFFER_ALIGNMENT));
	else if (size > memory->reserved)
		reserve(memory, used, MAX(size, 2 * memory->reserved));
	size = MIN(memory->reserved, size + MAPPING_STEP);
	map_pages(memory->bytes + memory->size, size - memory->size);
	memory->size = size;
}

void memory_clear(struct memory *memory)
{
	g_free(memory->allocation);
	*memory = (struct memory){ 0 };
}

bool memory_is_worth_taking(const struct memory *memory, size_t size)
{
	return size >= SMALLEST_TAKEN && size >= memory->reserved / 3;
}

GBytes *memory_take(struct memory *memory, size_t size)
{
	GBytes *taken = g_bytes_new_with_free_func(memory->bytes, size, g_free, memory->allocation);

	memset(memory->bytes + size, 0, -size % BUFFER_ALIGNMENT);
	*memory =
		(struct memory){ .reserved = (size_t)align_up(size + size / 32, BUFFER_ALIGNMENT) };
	return taken;
}
