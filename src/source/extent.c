/*
 * The files of a reader as text, so that other readers can be held to the same bytes. After a
 * heading, each line has a size, a digest of the file's first bytes, and the path, escaped as in a
 * URI. Metadata has the size 0, since it may grow without harm.
 */
#include <inttypes.h>

#include "base/error.h"
#include "source/inventory.h"
#include "source/open_file.h"

#define HEADING "tsdl extent 1"

enum {
	DIGESTED_BYTES = 256
};

struct extent_entry {
	uint64_t size;
	char *digest;
	bool was_found;
};

static char *digest_start(const char *path, uint64_t size)
{
	uint8_t start[DIGESTED_BYTES];
	ssize_t count = size ? read_file_start(path, start, MIN(size, sizeof start)) : 0;

	return g_compute_checksum_for_data(G_CHECKSUM_MD5, start, MAX(count, 0));
}

static void add_line(GPtrArray *lines, const char *path, uint64_t size)
{
	g_autofree char *digest = digest_start(path, size);
	g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);

	g_ptr_array_add(lines, g_strdup_printf("%" PRIu64 " %s %s", size, digest, escaped));
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

char *inventory_write_extent(const struct inventory *inventory)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter each;
	void *value;

	for (g_hash_table_iter_init(&each, inventory->metadata);
	     g_hash_table_iter_next(&each, NULL, &value);)
		add_line(lines, value, 0);
	for (g_hash_table_iter_init(&each, inventory->files);
	     g_hash_table_iter_next(&each, NULL, &value);)
		add_line(lines, ((struct source_file *)value)->path,
			 ((struct source_file *)value)->size);
	g_ptr_array_sort(lines, compare_lines);
	g_ptr_array_insert(lines, 0, g_strdup(HEADING));
	g_ptr_array_add(lines, NULL);
	return g_strjoinv("\n", (char **)lines->pdata);
}

static void free_entry(void *data)
{
	g_free(((struct extent_entry *)data)->digest);
	g_free(data);
}

static bool parse_line(GHashTable *extent, const char *line)
{
	g_auto(GStrv) words = g_strsplit(line, " ", 3);
	guint64 size;

	if (g_strv_length(words) != 3 ||
	    !g_ascii_string_to_unsigned(words[0], 10, 0, INT64_MAX, &size, NULL))
		return false;
	char *path = g_uri_unescape_string(words[2], NULL);

	if (!path)
		return false;
	struct extent_entry entry = { .size = size, .digest = g_strdup(words[1]) };

	g_hash_table_insert(extent, path, g_memdup2(&entry, sizeof entry));
	return true;
}

bool inventory_limit_to(struct inventory *inventory, const char *extent, bool follows,
			tsdl_error **error)
{
	g_auto(GStrv) lines = g_strsplit(extent, "\n", -1);
	bool is_sound = g_strcmp0(lines[0], HEADING) == 0;

	if (follows)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "a reader cannot both follow and keep to an extent");
	inventory->extent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
	for (size_t i = 1; is_sound && lines[i]; i++)
		is_sound = parse_line(inventory->extent, lines[i]);
	return is_sound || error_set(error, CHECK_BAD_ARGUMENT, NULL,
				     "the extent is no text from tsdl_reader_extent()");
}

bool inventory_admits(struct inventory *inventory, const char *path, uint64_t *size)
{
	if (!inventory->extent)
		return true;
	struct extent_entry *entry = g_hash_table_lookup(inventory->extent, path);

	if (!entry || *size < entry->size)
		return false;
	g_autofree char *digest = digest_start(path, entry->size);

	*size = entry->size;
	entry->was_found = strcmp(digest, entry->digest) == 0;
	return entry->was_found;
}

void inventory_check_extent(struct intake *intake)
{
	GHashTable *extent = intake->inventory->extent;
	g_autoptr(GList) paths =
		extent ? g_list_sort(g_hash_table_get_keys(extent), (GCompareFunc)strcmp) : NULL;

	for (const GList *path = paths; path; path = path->next) {
		const struct extent_entry *entry = g_hash_table_lookup(extent, path->data);

		if (entry->size && !entry->was_found)
			intake->report(intake,
				       diagnostic_new(CHECK_READ_FAILED, path->data,
						      "the file has been moved, cut or overwritten "
						      "since the extent was taken"));
	}
}
