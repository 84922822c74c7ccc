/*
 * Room that is taken piece by piece, and used again as a whole. A zeroed `struct scratch` is empty.
 */
#ifndef BASE_SCRATCH_H
#define BASE_SCRATCH_H

#include "base/bits.h"

struct scratch {
	GPtrArray *blocks; /* the last one is in use */
	char *next;
	size_t left, capacity;
};

void *scratch_grow(struct scratch *scratch, size_t size, bool may_fail);
/* Takes all pieces back, and keeps the largest block. */
void scratch_reset(struct scratch *scratch);
void scratch_clear(struct scratch *scratch);

/*
 * Pieces are aligned to 8 bytes, and READ_PADDING bytes after each can be read. With `may_fail`,
 * the result is NULL if memory is short: that is for sizes which input decides.
 */
static inline void *scratch_take(struct scratch *scratch, size_t size, bool may_fail)
{
	if (G_UNLIKELY(size >= scratch->left))
		return scratch_grow(scratch, size, may_fail);
	size = (size + 7) & ~(size_t)7;
	scratch->left -= size;
	scratch->next += size;
	return scratch->next - size;
}

static inline void *scratch_copy(struct scratch *scratch, const void *bytes, size_t size)
{
	void *copy = scratch_take(scratch, size, false);

	return size ? memcpy(copy, bytes, size) : copy;
}

#define scratch_new(scratch, type, count)                                                          \
	((type *)scratch_take(scratch, sizeof(type) * (count), false))

#endif
