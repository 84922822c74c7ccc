#include "tools/cli/output_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	LONGEST_STEM = 200
};

struct file {
	struct output_folder *folder;
	char *name; /* from the trace */
	char *stem;
	char *temporary_path;
};

static void file_free(void *data)
{
	struct file *file = data;

	g_free(file->name);
	g_free(file->stem);
	g_free(file->temporary_path);
	g_free(file);
}

/* Never a path, a hidden file or an option, and nothing that a shell or a file system minds. */
static char *safe_stem(const char *name)
{
	char *stem = g_strndup(*name ? name : "unnamed", LONGEST_STEM);

	for (char *at = stem; *at; at++)
		if (!g_ascii_isalnum(*at) && (at == stem || (*at != '.' && *at != '-')))
			*at = '_';
	return stem;
}

/* `stem` is NULL if the folder itself failed. */
static int note_failure(struct output_folder *folder, const char *stem, int errno_value)
{
	if (errno_value && !folder->errno_value) {
		g_autofree char *name = stem ? g_strconcat(stem, folder->extension, NULL) : NULL;

		folder->errno_value = errno_value;
		folder->failed_path = g_build_filename(folder->path, name, NULL);
	}
	return errno_value;
}

/* Writes are large and rare, so no descriptor is kept: there may be thousands of files. */
static int append_to_file(void *data, const void *bytes, size_t size)
{
	struct file *file = data;
	struct output output = {
		.descriptor =
			open(file->temporary_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666),
	};

	if (output.descriptor < 0)
		return note_failure(file->folder, file->stem, errno);
	output_write(&output, bytes, size);
	if (close(output.descriptor) != 0 && !output.errno_value)
		output.errno_value = errno;
	return note_failure(file->folder, file->stem, output.errno_value);
}

static int add_file(void *data, const char *name, tsdl_sink *sink)
{
	struct output_folder *folder = data;
	struct file *file = g_new(struct file, 1);

	*file = (struct file){
		.folder = folder,
		.name = g_strdup(name),
		.stem = safe_stem(name),
		.temporary_path =
			g_strdup_printf("%s/%u", folder->temporary_path, folder->files->len),
	};
	g_ptr_array_add(folder->files, file);
	*sink = (tsdl_sink){ append_to_file, file };
	return 0;
}

bool output_folder_open(struct output_folder *folder, const char *path, const char *extension)
{
	*folder = (struct output_folder){
		.sinks = { add_file, folder },
		.path = path,
		.was_there = g_file_test(path, G_FILE_TEST_EXISTS),
		.extension = extension,
		.temporary_path = g_build_filename(path, ".tsdl-XXXXXX", NULL),
		.files = g_ptr_array_new_with_free_func(file_free),
	};
	if (g_mkdir_with_parents(path, 0777) == 0 && g_mkdtemp(folder->temporary_path)) {
		remove_if_interrupted(folder->temporary_path, &folder->files->len);
		return true;
	}
	note_failure(folder, NULL, errno);
	g_clear_pointer(&folder->temporary_path, g_free);
	output_folder_close(folder, false);
	return false;
}

/* Names that needed no change come first, and so keep their file names. */
static int compare_files(const void *a, const void *b)
{
	const struct file *first = *(struct file *const *)a, *second = *(struct file *const *)b;
	int order = !!strcmp(first->name, first->stem) - !!strcmp(second->name, second->stem);

	return order ? order : strcmp(first->name, second->name);
}

/* Case is ignored, as some file systems do. No stem has a '~' of its own. */
static void make_stems_unique(GPtrArray *files)
{
	g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	g_ptr_array_sort(files, compare_files);
	for (guint i = 0; i < files->len; i++) {
		struct file *file = files->pdata[i];
		char *key = g_ascii_strdown(file->stem, -1);
		unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;

		g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
		if (count > 1) {
			g_autofree char *stem = file->stem;

			file->stem = g_strdup_printf("%s~%u", stem, count);
		}
	}
}

static char *final_path(const struct file *file)
{
	g_autofree char *name = g_strconcat(file->stem, file->folder->extension, NULL);

	return g_build_filename(file->folder->path, name, NULL);
}

static bool publish(struct file *file)
{
	g_autofree char *path = final_path(file);

	return rename(file->temporary_path, path) == 0 ||
	       !note_failure(file->folder, file->stem, errno);
}

static void remove_folder(const struct output_folder *folder)
{
	for (guint i = 0; i < folder->files->len; i++) {
		g_autofree char *path = final_path(folder->files->pdata[i]);

		unlink(path);
	}
	rmdir(folder->path);
}

enum status output_folder_close(struct output_folder *folder, bool keep)
{
	make_stems_unique(folder->files);
	for (guint i = 0; i < folder->files->len; i++) {
		struct file *file = folder->files->pdata[i];

		if (!keep || folder->errno_value || !publish(file))
			unlink(file->temporary_path);
	}
	if (folder->temporary_path)
		rmdir(folder->temporary_path);
	if (!folder->was_there && (!keep || folder->errno_value))
		remove_folder(folder);
	remove_if_interrupted(NULL, NULL);
	if (folder->errno_value)
		fprintf(stderr, "%s: error: cannot write: %s [write-failed]\n", folder->failed_path,
			g_strerror(folder->errno_value));
	g_ptr_array_unref(folder->files);
	g_free(folder->temporary_path);
	g_free(folder->failed_path);
	return folder->errno_value ? STATUS_FAILED : STATUS_OK;
}
