#include "export/ctf/staging.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	WALK_DESCRIPTORS = 8
};

bool staging_fail(const struct staging *staging, tsdl_diagnostic **failure, const char *name,
		  int errno_value)
{
	g_autofree char *path =
		staging->path ? g_build_filename(staging->path, name, NULL) : g_strdup(name);

	if (!*failure)
		*failure = diagnostic_from_errno(CHECK_WRITE_FAILED, path, "write", errno_value);
	return false;
}

/* Returns an errno value. */
static int list_folder(const char *path, GPtrArray *names)
{
	DIR *entries = opendir(path);

	if (!entries)
		return errno;
	for (const struct dirent *found; errno = 0, (found = readdir(entries));)
		if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
			g_ptr_array_add(names, g_strdup(found->d_name));

	int failure = errno;

	closedir(entries);
	return failure;
}

static bool check_empty(const char *path, tsdl_error **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	int failure = list_folder(path, names);

	if (failure && failure != ENOTDIR && failure != ENOENT)
		return error_take(
			error, diagnostic_from_errno(CHECK_WRITE_FAILED, path, "write", failure));
	return (!failure && !names->len) ||
	       error_set(error, CHECK_BAD_ARGUMENT, *path ? path : NULL,
			 "a trace needs a folder that is missing or empty, and this %s",
			 failure ? "is no folder" : "one holds something");
}

/* "out/" and "out/." name "out", but nothing can be renamed to them. */
static char *without_idle_end(const char *path)
{
	GString *text = g_string_new(path);

	while (text->len > 1 &&
	       (g_str_has_suffix(text->str, "/") || g_str_has_suffix(text->str, "/.")))
		g_string_truncate(text, text->len - 1);
	return g_string_free(text, FALSE);
}

/* The hidden folder must be on the same file system, and missing parents are made last. */
static char *nearest_folder(const char *path)
{
	char *folder = g_strdup(path);

	for (struct stat status; lstat(folder, &status) != 0 && errno == ENOENT;) {
		char *parent = g_path_get_dirname(folder);
		bool is_last = strcmp(parent, folder) == 0;

		g_free(folder);
		folder = parent;
		if (is_last)
			break;
	}
	return folder;
}

bool staging_open(struct staging *staging, const char *path, tsdl_error **error)
{
	g_autofree char *plain = without_idle_end(path), *nearest = nearest_folder(plain);
	g_autofree char *hidden_path = g_build_filename(nearest, ".tsdl-XXXXXX", NULL);
	bool was_there = strcmp(nearest, plain) == 0;

	if ((was_there || !*path) && !check_empty(path, error))
		return false;
	if (!g_mkdtemp_full(hidden_path, 0777))
		return error_take(error,
				  diagnostic_from_errno(CHECK_WRITE_FAILED, plain, "write", errno));
	*staging = (struct staging){ g_steal_pointer(&plain), g_steal_pointer(&hidden_path),
				     was_there };
	return true;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
			G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place)
{
	remove(path);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

static bool move_entry(const struct staging *staging, tsdl_diagnostic **failure, const char *name)
{
	g_autofree char *from = g_build_filename(staging->hidden_path, name, NULL);
	g_autofree char *to = g_build_filename(staging->path, name, NULL);

	return rename(from, to) == 0 || staging_fail(staging, failure, name, errno);
}

/* The metadata comes last, since that is what makes a folder a trace. */
static int compare_moves(const void *a, const void *b)
{
	return !strcmp(*(char *const *)a, "metadata") - !strcmp(*(char *const *)b, "metadata");
}

/* A folder that was there may be a mount point or someone's working folder, so it stays. */
static bool move_entries(const struct staging *staging, tsdl_diagnostic **failure)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	int errno_value = list_folder(staging->hidden_path, names);
	guint moved = 0;

	if (errno_value)
		return staging_fail(staging, failure, NULL, errno_value);
	g_ptr_array_sort(names, compare_moves);
	while (moved < names->len && move_entry(staging, failure, names->pdata[moved]))
		moved++;
	if (moved == names->len &&
	    (rmdir(staging->hidden_path) == 0 || staging_fail(staging, failure, NULL, errno)))
		return true;
	while (moved--) {
		g_autofree char *path = g_build_filename(staging->path, names->pdata[moved], NULL);

		remove_tree(path);
	}
	return false;
}

/* Those that were made for `path`, which lie below the folder `nearest`. */
static void remove_parents(const char *path, const char *nearest)
{
	g_autofree char *parent = g_path_get_dirname(path);

	if (strcmp(parent, nearest) != 0 && strlen(parent) < strlen(path)) {
		rmdir(parent);
		remove_parents(parent, nearest);
	}
}

static bool move_folder(const struct staging *staging, tsdl_diagnostic **failure)
{
	g_autofree char *parent = g_path_get_dirname(staging->path);
	g_autofree char *nearest = nearest_folder(parent);

	if (g_mkdir_with_parents(parent, 0777) == 0 &&
	    rename(staging->hidden_path, staging->path) == 0)
		return true;
	staging_fail(staging, failure, NULL, errno);
	remove_parents(staging->path, nearest);
	return false;
}

void staging_publish(struct staging *staging, tsdl_diagnostic **failure)
{
	if (staging->hidden_path &&
	    (staging->was_there ? move_entries : move_folder)(staging, failure))
		g_clear_pointer(&staging->hidden_path, g_free);
}

void staging_clear(struct staging *staging)
{
	if (staging->hidden_path)
		remove_tree(staging->hidden_path);
	g_free(staging->hidden_path);
	g_free(staging->path);
}
