/* Memory that is freed all at once. A zeroed `struct arena` is an empty one. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
	size_t total;
};

/* Zeroed memory, aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
/* Frees what was allocated, but may keep the memory for the next use. */
void arena_reset(struct arena *arena);
void arena_clear(struct arena *arena);

#define arena_new(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

#endif
