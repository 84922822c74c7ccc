#include "source/file.h"

#include "source/growth.h"
#include "source/log_input.h"

struct source_file *source_file_new(const char *path, const char *trace_name,
				    const struct stat *status)
{
	struct source_file *file = g_new0(struct source_file, 1);

	file->path = g_strdup(strcmp(path, "-") == 0 ? "<stdin>" : path);
	file->name = g_path_get_basename(path);
	file->trace_name = g_strdup(trace_name);
	file->size = status->st_size;
	file->device = status->st_dev;
	file->inode = status->st_ino;
	return file;
}

void source_file_free(struct source_file *file)
{
	if (file->log)
		event_log_clear(file->log);
	g_free(file->log);
	growth_free(file->growth);
	g_slist_free_full(file->former_paths, g_free);
	g_free(file->path);
	g_free(file->name);
	g_free(file->trace_name);
	g_free(file);
}

void source_file_move(struct source_file *file, const char *path)
{
	file->former_paths = g_slist_prepend(file->former_paths, file->path);
	file->path = g_strdup(path);
}
