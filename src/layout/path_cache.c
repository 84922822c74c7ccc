#include "layout/path_cache.h"

#include <tsdl/field.h>

/* A caller may ask for ever new elements of an array. */
enum {
	MOST_ENTRIES = 1 << 16
};

struct entry {
	const tsdl_event_class *event_class;
	const char *text;
	tsdl_path *path;
};

static guint hash_entry(const void *key)
{
	const struct entry *entry = key;

	return g_str_hash(entry->text) + 31 * (guint)entry->event_class->index;
}

static gboolean entries_are_equal(const void *a, const void *b)
{
	const struct entry *one = a, *other = b;

	return one->event_class == other->event_class && strcmp(one->text, other->text) == 0;
}

static void free_entry(void *data)
{
	struct entry *entry = data;

	g_free((char *)entry->text);
	tsdl_path_free(entry->path);
	g_free(entry);
}

const tsdl_path *path_cache_find(struct path_cache *cache, const tsdl_event_class *event_class,
				 const char *text)
{
	struct entry wanted = { event_class, text, NULL };

	if (!cache->entries)
		cache->entries =
			g_hash_table_new_full(hash_entry, entries_are_equal, free_entry, NULL);

	const struct entry *found = g_hash_table_lookup(cache->entries, &wanted);

	if (found)
		return found->path;
	if (g_hash_table_size(cache->entries) == MOST_ENTRIES)
		g_hash_table_remove_all(cache->entries);
	wanted.text = g_strdup(text);
	wanted.path = tsdl_path_find(event_class, text, NULL);
	g_hash_table_add(cache->entries, g_memdup2(&wanted, sizeof wanted));
	return wanted.path;
}

void path_cache_clear(struct path_cache *cache)
{
	g_clear_pointer(&cache->entries, g_hash_table_unref);
}
