/* Tables that are looked up by the index of a class or a stream, or by a hash. */
#ifndef BASE_SLOTS_H
#define BASE_SLOTS_H

#include <glib.h>
#include <stdint.h>

/* The element of a list that grows with NULLs as far as it is asked for. */
static inline void **slot_at(GPtrArray *list, size_t index)
{
	if (G_UNLIKELY(index >= list->len))
		g_ptr_array_set_size(list, (gint)index + 1);
	return &list->pdata[index];
}

/* An index of `bits` bits, for a cache of what was made from an address and a number. */
static inline size_t hash_pair(const void *source, uint64_t value, unsigned bits)
{
	return (size_t)(((uintptr_t)source + value) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits));
}

#endif
