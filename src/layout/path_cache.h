/* Remembers resolved paths, for the functions that take a path as text at each call. */
#ifndef LAYOUT_PATH_CACHE_H
#define LAYOUT_PATH_CACHE_H

#include "layout/path.h"

/* A zeroed one is empty. */
struct path_cache {
	GHashTable *entries;
};

/* As tsdl_path_find(). The path lasts until the next call. */
const tsdl_path *path_cache_find(struct path_cache *cache, const tsdl_event_class *event_class,
				 const char *text);
void path_cache_clear(struct path_cache *cache);

#endif
