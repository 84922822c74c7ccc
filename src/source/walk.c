#include "source/walk.h"

#include <dirent.h>
#include <errno.h>

#include "source/event_log.h"
#include "source/open_file.h"

char *identity_on_disk(const struct stat *status)
{
	return g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static void clear_entry(void *data)
{
	g_free(((struct walk_entry *)data)->path);
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp(((const struct walk_entry *)a)->base, ((const struct walk_entry *)b)->base);
}

/* During a rotation, LTTng goes on writing two chunks under these names. */
static bool is_hidden(const char *name)
{
	return *name == '.' && strcmp(name, ".tmp_old_chunk") != 0 &&
	       strcmp(name, ".tmp_new_chunk") != 0;
}

static void note_unlisted(struct listing *listing, const char *folder)
{
	g_ptr_array_add(listing->problems,
			diagnostic_from_errno(CHECK_READ_FAILED, folder, "list the folder", errno));
}

static void list_names(struct listing *listing, const char *folder, bool may_change)
{
	DIR *names = opendir(folder);

	if (!names) {
		if (!may_change || errno != ENOENT)
			note_unlisted(listing, folder);
		return;
	}
	for (const struct dirent *found; errno = 0, (found = readdir(names));) {
		if (is_hidden(found->d_name))
			continue;
		struct walk_entry entry = { .path = g_build_filename(folder, found->d_name, NULL) };

		entry.base = entry.path + strlen(entry.path) - strlen(found->d_name);
		listing->has_metadata |= strcmp(entry.base, "metadata") == 0 &&
					 !g_file_test(entry.path, G_FILE_TEST_IS_DIR);
		g_array_append_val(listing->entries, entry);
	}
	if (errno)
		note_unlisted(listing, folder);
	closedir(names);
	g_array_sort(listing->entries, compare_entries);
}

/* Returns NULL if the entry has only just been removed. */
static tsdl_diagnostic *explain_failure(const char *path, int reason, bool holds_streams,
					bool may_change)
{
	g_autofree char *target = g_file_read_link(path, NULL);

	if (!target && may_change && reason == ENOENT)
		return NULL;
	if (target && !holds_streams && reason != EACCES)
		return diagnostic_new(CHECK_STRAY_FILE, path,
				      "skipped, because this link to '%s' leads nowhere: %s",
				      target, g_strerror(reason));
	return diagnostic_from_errno(CHECK_READ_FAILED, path,
				     holds_streams ? "read the file" : "look at it", reason);
}

static bool examine(struct listing *listing, struct walk_entry *entry, bool holds_streams,
		    bool may_change)
{
	tsdl_diagnostic *problem = NULL;

	if (listing->has_metadata && strcmp(entry->base, "metadata") == 0)
		return false;
	if (stat(entry->path, &entry->status) != 0)
		problem = explain_failure(entry->path, errno, holds_streams, may_change);
	else if (S_ISDIR(entry->status.st_mode) || S_ISREG(entry->status.st_mode))
		return true;
	else if (holds_streams)
		problem = diagnostic_new(CHECK_STRAY_FILE, entry->path,
					 "skipped, because it is not a regular file");
	if (problem)
		g_ptr_array_add(listing->problems, problem);
	return false;
}

void listing_read(struct listing *listing, const char *folder, bool holds_streams, bool may_change)
{
	guint kept = 0;

	*listing = (struct listing){
		.entries = g_array_new(FALSE, FALSE, sizeof(struct walk_entry)),
		.problems = g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free),
	};
	list_names(listing, folder, may_change);
	for (guint i = 0; i < listing->entries->len; i++) {
		struct walk_entry *entry = &g_array_index(listing->entries, struct walk_entry, i);

		if (examine(listing, entry, holds_streams || listing->has_metadata, may_change))
			g_array_index(listing->entries, struct walk_entry, kept++) = *entry;
		else
			clear_entry(entry);
	}
	g_array_set_size(listing->entries, kept);
	g_array_set_clear_func(listing->entries, clear_entry);
}

void listing_clear(struct listing *listing)
{
	g_array_unref(listing->entries);
	g_ptr_array_unref(listing->problems);
}

bool listing_leads_on(const struct listing *listing, const struct walk_entry *entry)
{
	if (!S_ISDIR(entry->status.st_mode))
		return false;
	if (!listing->has_metadata || strcmp(entry->base, "index") != 0)
		return true;
	g_autofree char *metadata = g_build_filename(entry->path, "metadata", NULL);

	return g_file_test(metadata, G_FILE_TEST_EXISTS);
}

bool starts_like_stream(const char *path)
{
	char start[4];

	return read_file_start(path, start, sizeof start) == sizeof start &&
	       (memcmp(start, "\xC1\x1F\xFC\xC1", sizeof start) == 0 ||
		memcmp(start, "\xC1\xFC\x1F\xC1", sizeof start) == 0);
}

tsdl_diagnostic *explain_missing_metadata(const char *folder, const char *stream_name)
{
	return diagnostic_new(CHECK_NO_TRACE, folder,
			      "skipped: '%s' is a data stream, but no file named 'metadata' is "
			      "beside it; copy that of another chunk, or give --metadata FILE",
			      stream_name);
}

struct search {
	GPtrArray *found;
	GHashTable *visited;
	tsdl_diagnostics *diagnostics;
};

static void search_folder(struct search *search, const char *folder, const struct stat *status)
{
	struct listing listing;

	if (!g_hash_table_add(search->visited, identity_on_disk(status)))
		return;
	listing_read(&listing, folder, false, false);
	if (listing.has_metadata)
		g_ptr_array_add(search->found, g_strdup(folder));
	/* Among a trace's files, only the metadata is looked for here. */
	for (guint i = 0; !listing.has_metadata && i < listing.problems->len; i++)
		diagnostics_add(search->diagnostics, diagnostic_copy(listing.problems->pdata[i]));
	for (guint i = 0; i < listing.entries->len; i++) {
		const struct walk_entry *entry = listing_entry(&listing, i);

		if (listing_leads_on(&listing, entry))
			search_folder(search, entry->path, &entry->status);
		else if (!listing.has_metadata &&
			 event_log_sniff_in_folder(entry->path) != EVENT_LOG_NONE)
			g_ptr_array_add(search->found, g_strdup(entry->path));
	}
	listing_clear(&listing);
}

GPtrArray *walk_find_traces(const char *folder, tsdl_diagnostics *diagnostics)
{
	g_autoptr(GHashTable) visited =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search search = { g_ptr_array_new_with_free_func(g_free), visited, diagnostics };
	struct stat status = { 0 };

	(void)stat(folder, &status);
	search_folder(&search, folder, &status);
	if (!search.found->len && !diagnostics->fatal_count)
		diagnostics_add(
			diagnostics,
			diagnostic_new(CHECK_READ_FAILED, folder,
				       "no file named 'metadata' is in this folder or below it"));
	return search.found;
}
