/* The names and ids that the streams of a cut share out between them. */
#include <inttypes.h>

#include "export/ctf/cut.h"

/* With several paths, the name of each trace starts with its path as it was typed. */
static char *find_common_path(const tsdl_reader *reader)
{
	size_t count = tsdl_reader_trace_count(reader);
	const char *first = count ? tsdl_trace_name(tsdl_reader_trace(reader, 0)) : "";
	size_t length = reader->catalog.intake.has_several_paths ? strlen(first) : 0;

	for (size_t i = 0; i < count; i++) {
		const char *name = tsdl_trace_name(tsdl_reader_trace(reader, i));
		size_t own = strlen(name), same = 0;

		while (own && name[own - 1] == '/')
			own--;
		while (same < MIN(length, own) && name[same] == first[same])
			same++;
		length = same;
	}
	while (length && first[length - 1] != '/')
		length--;
	return g_strndup(first, length);
}

void cut_pass_init(struct cut_pass *pass, struct cut *cut, struct trace_folder *folder)
{
	*pass = (struct cut_pass){
		.cut = cut,
		.folder = folder,
		.subfolders =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
		.stream_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.common_path = find_common_path(cut->reader),
	};
	row_event_init(&pass->viewer);
	for (size_t i = 0; i < tsdl_reader_stream_count(cut->reader); i++) {
		uint64_t id;

		if (tsdl_stream_id(tsdl_reader_stream(cut->reader, i), &id))
			pass->fresh_stream_id = MAX(pass->fresh_stream_id, id + 1);
	}
}

void cut_pass_clear(struct cut_pass *pass)
{
	trace_folder_free(pass->folder);
	g_hash_table_unref(pass->subfolders);
	g_hash_table_unref(pass->stream_ids);
	g_free(pass->common_path);
	arena_clear(&pass->arena);
	event_clear(&pass->viewer.event);
}

/* The event logs of one folder have one name, but each needs a folder for its metadata. */
static char *wished_subfolder(const struct cut_pass *pass, const tsdl_trace *trace,
			      const char *chunk)
{
	const tsdl_metadata *metadata = tsdl_trace_metadata(trace);
	g_autofree char *log = g_path_get_basename(tsdl_metadata_file(metadata));

	if (g_str_has_prefix(chunk, pass->common_path))
		chunk += strlen(pass->common_path);
	if ((metadata->format == TSDL_FORMAT_CPEL || metadata->format == TSDL_FORMAT_CSEL) &&
	    tsdl_reader_trace_count(pass->cut->reader) > 1 && !g_str_has_suffix(chunk, log))
		return g_build_filename(chunk, log, NULL);
	return g_strdup(chunk);
}

static GHashTable *subfolders_of(struct cut_pass *pass, const tsdl_trace *trace)
{
	GHashTable *subfolders = g_hash_table_lookup(pass->subfolders, trace);

	if (!subfolders) {
		subfolders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
		g_hash_table_insert(pass->subfolders, (void *)trace, subfolders);
	}
	return subfolders;
}

const char *cut_pass_subfolder(struct cut_pass *pass, const tsdl_trace *trace, const char *chunk)
{
	GHashTable *subfolders = subfolders_of(pass, trace);
	const char *subfolder = g_hash_table_lookup(subfolders, chunk);

	if (!subfolder) {
		g_autofree char *wish = wished_subfolder(pass, trace, chunk);

		subfolder = trace_folder_add_trace(pass->folder, wish);
		g_hash_table_insert(subfolders, g_strdup(chunk), (void *)subfolder);
	}
	return subfolder;
}

static bool take_stream_id(struct cut_pass *pass, const tsdl_trace *trace,
			   const tsdl_stream_class *stream_class, uint64_t id)
{
	return g_hash_table_add(pass->stream_ids,
				g_strdup_printf("%zu %" PRIu64 " %" PRIu64, tsdl_trace_index(trace),
						stream_class->id, id));
}

uint64_t cut_pass_stream_id(struct cut_pass *pass, const tsdl_trace *trace,
			    const tsdl_stream_class *stream_class, uint64_t wish)
{
	if (take_stream_id(pass, trace, stream_class, wish))
		return wish;
	while (!take_stream_id(pass, trace, stream_class, pass->fresh_stream_id))
		pass->fresh_stream_id++;
	return pass->fresh_stream_id <= framing_of(stream_class).largest_stream_id
		       ? pass->fresh_stream_id
		       : wish;
}

void cut_pass_write_metadata(struct cut_pass *pass, const struct cut_trace *trace)
{
	GHashTable *subfolders = subfolders_of(pass, trace->source);
	GHashTableIter chunks;

	if (!g_hash_table_size(subfolders))
		cut_pass_subfolder(pass, trace->source, tsdl_trace_name(trace->source));
	g_hash_table_iter_init(&chunks, subfolders);
	for (void *subfolder; g_hash_table_iter_next(&chunks, NULL, &subfolder);)
		trace_folder_write_metadata(pass->folder, subfolder, trace->conversion->text);
}
