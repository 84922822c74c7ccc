/* The memory of one Arrow buffer, which grows and may then be handed over as it is. */
#ifndef EXPORT_ARROW_MEMORY_H
#define EXPORT_ARROW_MEMORY_H

#include "base/bits.h"

enum {
	BUFFER_ALIGNMENT = 64 /* as Arrow recommends */
};

/* A zeroed one is empty. */
struct memory {
	uint8_t *bytes;
	size_t size; /* that may be used; a multiple of the alignment */
	/* to which it can grow in place; without `bytes`, what it expects to need */
	size_t reserved;
	void *allocation;
};

/* Makes room for at least `size` bytes, and keeps the first `used`. */
void memory_grow(struct memory *memory, size_t used, size_t size);
void memory_clear(struct memory *memory);

/* Whether the first `size` bytes are enough of it to be handed over, instead of a copy. */
bool memory_is_worth_taking(const struct memory *memory, size_t size);
/* Takes the first `size` bytes, and zeroes their padding. It will expect as much again. */
GBytes *memory_take(struct memory *memory, size_t size);

#endif
