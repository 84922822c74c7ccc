/* Finds the traces in a folder. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "lint/linter.h"
#include "source/event_log.h"

struct search {
	GPtrArray *traces;
	GPtrArray *folders;  /* still to be listed */
	GHashTable *visited; /* "device:inode", as links can form loops */
	tsdl_diagnostics *diagnostics;
};

static void add_folder(struct search *search, const char *path, const struct stat *status)
{
	char *identity =
		g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);

	if (g_hash_table_add(search->visited, identity))
		g_ptr_array_add(search->folders, g_strdup(path));
}

static void list_folder(struct search *search, const char *folder)
{
	g_autofree char *metadata_path = g_build_filename(folder, "metadata", NULL);
	bool is_trace = g_file_test(metadata_path, G_FILE_TEST_IS_REGULAR);
	DIR *entries = opendir(folder);

	if (!entries) {
		diagnostics_add(search->diagnostics,
				diagnostic_from_errno(CHECK_READ_FAILED, folder, "list", errno));
		return;
	}
	for (const struct dirent *entry; (entry = readdir(entries));) {
		g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
		struct stat status;

		if (entry->d_name[0] == '.')
			continue;
		if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
			add_folder(search, path, &status);
		else if (strcmp(entry->d_name, "metadata") == 0)
			g_ptr_array_add(search->traces, g_strdup(folder));
		else if (!is_trace && event_log_sniff_in_folder(path) != EVENT_LOG_NONE)
			g_ptr_array_add(search->traces, g_steal_pointer(&path));
	}
	closedir(entries);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *find_traces(const char *folder, tsdl_diagnostics *diagnostics)
{
	g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) visited =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct search search = { g_ptr_array_new_with_free_func(g_free), folders, visited,
				 diagnostics };
	struct stat status = { 0 };

	(void)stat(folder, &status);
	add_folder(&search, folder, &status);
	for (unsigned i = 0; i < folders->len; i++)
		list_folder(&search, folders->pdata[i]);
	g_ptr_array_sort(search.traces, compare_paths);
	if (!search.traces->len && !tsdl_diagnostics_count(diagnostics))
		diagnostics_add(
			diagnostics,
			diagnostic_new(CHECK_READ_FAILED, folder,
				       "no file named 'metadata' is in this folder or below it"));
	return search.traces;
}
