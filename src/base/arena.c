#include "base/arena.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ASAN 1
#endif
#endif
#if defined(UNDER_ASAN) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#define RED_ZONE 8
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#define RED_ZONE 0
#endif

enum {
	SMALLEST_BLOCK = 2048,
	POPULATED_BLOCK = 32 << 10,
	LARGEST_BLOCK = 1 << 20
};

struct arena_block {
	struct arena_block *previous;
	uint64_t bytes[];
};

/* One call maps a block's pages for far less than a fault on each. It is only a hint. */
static void populate(G_GNUC_UNUSED void *bytes, G_GNUC_UNUSED size_t size)
{
#ifdef MADV_POPULATE_WRITE
	size_t before_page = -(uintptr_t)bytes % (size_t)sysconf(_SC_PAGESIZE);

	if (size > before_page)
		madvise((char *)bytes + before_page, size - before_page, MADV_POPULATE_WRITE);
#endif
}

static void add_block(struct arena *arena, size_t at_least)
{
	/*
	 * Blocks double at first, and then add an eighth, so that little is mapped and never used.
	 */
	size_t least = CLAMP(arena->total, SMALLEST_BLOCK, POPULATED_BLOCK / 2);
	size_t size = MAX(at_least, CLAMP(arena->total / 8, least, LARGEST_BLOCK));
	struct arena_block *block = g_malloc(sizeof *block + size);

	if (size >= POPULATED_BLOCK && size <= LARGEST_BLOCK)
		populate(block->bytes, size);
	memset(block->bytes, 0, size);

	block->previous = arena->blocks;
	arena->blocks = block;
	arena->next = (char *)block->bytes;
	arena->left = size;
	arena->total += size;
	ASAN_POISON_MEMORY_REGION(arena->next, size);
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size_t rounded = ((size + 7) & ~(size_t)7) + RED_ZONE;

	if (rounded > arena->left || !arena->next)
		add_block(arena, rounded);
	void *memory = arena->next;
	arena->next += rounded;
	arena->left -= rounded;
	ASAN_UNPOISON_MEMORY_REGION(memory, size);
	return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	void *copy = arena_alloc(arena, size);

	return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_alloc(arena, length + 1);

	return length ? memcpy(copy, text, length) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

void arena_reset(struct arena *arena)
{
	size_t total = arena->total;

	if (!arena->blocks)
		return;
	if (arena->blocks->previous || total > LARGEST_BLOCK) {
		arena_clear(arena);
		add_block(arena, MIN(total, LARGEST_BLOCK));
		return;
	}
	size_t used = total - arena->left;

	arena->next -= used;
	arena->left = total;
	ASAN_UNPOISON_MEMORY_REGION(arena->next, used);
	memset(arena->next, 0, used);
	ASAN_POISON_MEMORY_REGION(arena->next, used);
}

void arena_clear(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *previous = arena->blocks->previous;

		g_free(arena->blocks);
		arena->blocks = previous;
	}
	*arena = (struct arena){ 0 };
}
