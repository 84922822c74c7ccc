/* The catalog as the intake of the providers. */
#include "reader/catalog.h"

#include "source/growth.h"
#include "source/inventory.h"

static void add_waiting(struct catalog *catalog, struct source_file *file)
{
	struct waiting_file waiting = { .file = file, .since = g_get_monotonic_time() };

	file->is_waiting = file->has_news = true;
	g_array_append_val(catalog->waiting, waiting);
}

static void add_file(struct intake *intake, struct source_file *file)
{
	struct catalog *catalog = (struct catalog *)intake;

	g_ptr_array_add(catalog->files, file);
	catalog->has_feed |= file->feed != NULL;
	if (file->log)
		catalog_add_log(catalog, file);
	else
		add_waiting(catalog, file);
}

static bool ends_its_stream(const struct source_file *file)
{
	const struct segment *last = file->stream ? stream_last_segment(file->stream) : NULL;

	return last && last->file == file && last->is_open;
}

static void touch_file(struct intake *intake, struct source_file *file)
{
	bool is_back = file->was_gone;

	file->has_news = true;
	file->was_gone = file->growth && file->growth->is_gone;
	if (file->stream)
		file->stream->has_news = true;
	/* A cursor may have left it for good, so it comes again; what was read of it is passed. */
	if (file->growth && !file->was_gone && !file->is_waiting && !file->is_stray && !file->log &&
	    (is_back || !ends_its_stream(file)))
		add_waiting((struct catalog *)intake, file);
}

static void pass_over(struct intake *intake, const char *path)
{
	struct catalog *catalog = (struct catalog *)intake;

	if (!catalog->has_polled)
		g_ptr_array_add(catalog->passed_over, g_strdup(path));
}

/* Without a magic number, only its name shows a stream whose folder lacks the metadata. */
static void check_passed_over(struct catalog *catalog)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; catalog->passed_over->len && i < catalog->files->len; i++) {
		const struct source_file *file = catalog->files->pdata[i];

		if (file->stream && !file->log)
			g_hash_table_add(names, file->name);
	}
	for (guint i = 0; i < catalog->passed_over->len; i++) {
		const char *path = catalog->passed_over->pdata[i];
		g_autofree char *name = g_path_get_basename(path);

		if (g_hash_table_contains(names, name))
			catalog_report(
				catalog,
				diagnostic_new(CHECK_STRAY_FILE, path,
					       "skipped: it is named like a data stream, but "
					       "no file named 'metadata' is beside it"));
	}
	g_ptr_array_set_size(catalog->passed_over, 0);
}

static void report(struct intake *intake, tsdl_diagnostic *diagnostic)
{
	catalog_report((struct catalog *)intake, diagnostic);
}

static void free_provider(void *data)
{
	((struct provider *)data)->free(data);
}

bool catalog_open(struct catalog *catalog, const char *const *paths, size_t count,
		  const tsdl_reader_options *options, tsdl_error **error)
{
	struct intake *intake = &catalog->intake;

	*catalog = (struct catalog){
		.providers = g_ptr_array_new_with_free_func(free_provider),
		.first_path = g_strdup(paths[0]),
		.keeps_file_order = options->file_order,
		.is_following = options->follow,
		.opened_at = g_get_monotonic_time(),
		.traces = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free),
		.traces_by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)g_ptr_array_unref),
		.streams = g_ptr_array_new_with_free_func((GDestroyNotify)stream_free),
		.event_classes = g_ptr_array_new(),
		.files = g_ptr_array_new_with_free_func((GDestroyNotify)source_file_free),
		.waiting = g_array_new(FALSE, FALSE, sizeof(struct waiting_file)),
		.passed_over = g_ptr_array_new_with_free_func(g_free),
	};
	if (!intake_init(intake, options, count, error) ||
	    !catalog_take_offsets(catalog, options, error))
		return false;
	intake->add_trace = catalog_add_trace;
	intake->hold_trace = catalog_hold_trace;
	intake->trace_time = trace_time;
	intake->add_file = add_file;
	intake->touch_file = touch_file;
	intake->pass_over = pass_over;
	intake->report = report;
	for (size_t i = 0; i < count; i++) {
		struct provider *provider = provider_open(intake, paths[i]);

		if (!provider)
			continue;
		g_ptr_array_add(catalog->providers, provider);
		catalog->is_following |= provider->may_add;
		provider->poll(provider, false);
	}
	catalog->is_live = catalog->is_following || catalog->has_feed;
	inventory_check_extent(intake);
	catalog_scan_files(catalog);
	check_passed_over(catalog);
	catalog->has_polled = true;
	return catalog_check_offsets(catalog, error);
}

void catalog_poll(struct catalog *catalog)
{
	for (guint i = 0; i < catalog->providers->len; i++) {
		struct provider *provider = catalog->providers->pdata[i];

		provider->poll(provider, !catalog->is_following);
	}
	catalog_scan_files(catalog);
}

void catalog_clear(struct catalog *catalog)
{
	g_queue_clear_full(&catalog->diagnostics, (GDestroyNotify)diagnostic_free);
	g_ptr_array_unref(catalog->providers);
	g_ptr_array_unref(catalog->passed_over);
	g_array_unref(catalog->waiting);
	g_ptr_array_unref(catalog->streams);
	g_hash_table_unref(catalog->traces_by_identity);
	g_ptr_array_unref(catalog->traces);
	g_clear_pointer(&catalog->ended_traces, g_ptr_array_unref);
	tsdl_metadata_unref(catalog->blank);
	g_ptr_array_unref(catalog->event_classes);
	g_ptr_array_unref(catalog->files);
	intake_clear(&catalog->intake);
	g_clear_pointer(&catalog->trace_offsets, g_array_unref);
	g_free(catalog->first_path);
}
