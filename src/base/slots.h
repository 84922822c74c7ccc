/* Lists of pointers that are looked up by the index of a class, a stream or the like. */
#ifndef BASE_SLOTS_H
#define BASE_SLOTS_H

#include <glib.h>

/* The element of a list that grows with NULLs as far as it is asked for. */
static inline void **slot_at(GPtrArray *list, size_t index)
{
	if (G_UNLIKELY(index >= list->len))
		g_ptr_array_set_size(list, (gint)index + 1);
	return &list->pdata[index];
}

#endif
