/* Which traces the caller's offsets apply to. */
#include <stdlib.h>

#include "base/error.h"
#include "reader/catalog.h"

static void clear_offset(void *data)
{
	struct trace_offset *offset = data;

	g_free(offset->given);
	free(offset->real_path);
}

bool catalog_take_offsets(struct catalog *catalog, const tsdl_reader_options *options,
			  tsdl_error **error)
{
	int64_t least = options->clock_offset_ns, most = least;

	catalog->trace_offsets = g_array_new(FALSE, FALSE, sizeof(struct trace_offset));
	g_array_set_clear_func(catalog->trace_offsets, clear_offset);
	for (size_t i = 0; i < options->trace_offset_count; i++) {
		const tsdl_trace_offset *given = &options->trace_offsets[i];
		int64_t *sum = given->ns < 0 ? &least : &most;

		if (__builtin_add_overflow(*sum, given->ns, sum))
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "the offsets add up to more than 64 signed bits of "
					 "nanoseconds");
		struct trace_offset offset = { g_strdup(given->path), .ns = given->ns };

		g_array_append_val(catalog->trace_offsets, offset);
	}
	return true;
}

static bool lies_in(const char *path, const char *folder)
{
	return path && folder && g_str_has_prefix(path, folder) &&
	       (!path[strlen(folder)] || path[strlen(folder)] == '/' ||
		g_str_has_suffix(folder, "/"));
}

/* A metadata file stands for its trace, as it does among the paths to read. */
static char *find_place(const char *path)
{
	g_autofree char *file_name = g_path_get_basename(path);
	g_autofree char *folder = g_path_get_dirname(path);

	return realpath(strcmp(file_name, "metadata") == 0 ? folder : path, NULL);
}

int64_t catalog_offset_of(struct catalog *catalog, const char *name, const char *path)
{
	int64_t sum = catalog->intake.options.clock_offset_ns;
	char *real_path = catalog->trace_offsets->len ? find_place(path) : NULL;

	for (guint i = 0; i < catalog->trace_offsets->len; i++) {
		struct trace_offset *offset =
			&g_array_index(catalog->trace_offsets, struct trace_offset, i);

		if (!offset->real_path)
			offset->real_path = find_place(offset->given);
		/* A link may lead out of the folder in which the trace was found. */
		if (lies_in(real_path, offset->real_path) || lies_in(path, offset->given) ||
		    lies_in(name, offset->given)) {
			offset->is_used = true;
			sum += offset->ns;
		}
	}
	free(real_path);
	return sum;
}

bool catalog_check_offsets(struct catalog *catalog, tsdl_error **error)
{
	for (guint i = 0; i < catalog->trace_offsets->len; i++) {
		const struct trace_offset *offset =
			&g_array_index(catalog->trace_offsets, struct trace_offset, i);

		if (offset->is_used)
			continue;
		if (catalog->is_following)
			catalog_report(
				catalog,
				diagnostic_new(CHECK_EMPTY_SELECTION, NULL,
					       "an offset is for '%s', which holds no trace yet",
					       offset->given));
		else if (catalog->traces->len)
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "an offset is for '%s', which holds no trace that is read",
					 offset->given);
	}
	return true;
}
