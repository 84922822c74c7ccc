/* Selecting, seeking and the other settings of an open reader. */
#include "base/null_handle.h"
#include "reader/reader.h"

enum {
	PEEK_BYTES = 4096,
	WAIT_MS = 200
};

void tsdl_reader_on_diagnostic(tsdl_reader *reader,
			       void (*observe)(void *data, const tsdl_diagnostic *), void *data)
{
	if (!reader)
		return;
	reader->reporter.observe = observe;
	reader->reporter.data = data;
}

void tsdl_reader_on_progress(tsdl_reader *reader,
			     void (*observe)(void *data, uint64_t done, uint64_t total), void *data)
{
	if (!reader)
		return;
	reader->progress.observe = observe;
	reader->progress.data = data;
}

void tsdl_reader_set_jobs(tsdl_reader *reader, unsigned jobs)
{
	if (reader)
		reader->jobs = jobs;
}

void tsdl_reader_set_resync(tsdl_reader *reader, bool resyncs)
{
	if (reader)
		reader->selection.resyncs = resyncs;
}

void tsdl_reader_set_limit(tsdl_reader *reader, uint64_t count)
{
	if (!reader)
		return;
	reader->limit = count;
	reader->delivered = 0;
	reader->follows_merge = false;
}

void tsdl_reader_select_events(tsdl_reader *reader, const char *glob)
{
	if (!reader)
		return;
	selection_add_glob(reader->selection.globs, glob, &reader->catalog);
	reader_change_selection(reader);
}

void tsdl_reader_exclude_events(tsdl_reader *reader, const char *glob)
{
	if (!reader)
		return;
	selection_add_glob(reader->selection.excluded, glob, &reader->catalog);
	reader_change_selection(reader);
}

bool tsdl_reader_selects(const tsdl_reader *reader, const tsdl_event_class *event_class)
{
	return reader && selection_matches(&reader->selection, event_class);
}

/* A caller's time as the clocks count it. The extremes mean "no bound", whatever the origin. */
static int64_t clock_time(const tsdl_reader *reader, int64_t ns)
{
	int64_t time;

	if (ns == INT64_MIN || ns == INT64_MAX)
		return ns;
	if (__builtin_add_overflow(ns, reader->catalog.origin_ns, &time))
		return ns < 0 ? INT64_MIN : INT64_MAX;
	return time;
}

static bool require_clocks(const tsdl_reader *reader, tsdl_error **error)
{
	const tsdl_stream *stream = catalog_untimed_stream(&reader->catalog);

	return !stream || error_set(error, CHECK_BAD_ARGUMENT, tsdl_stream_file(stream, 0),
				    "its events have no time, so they cannot be selected by time");
}

bool tsdl_reader_select_times(tsdl_reader *reader, int64_t begin, int64_t end, tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	if (begin > end)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "the selected time begins after its end");
	if (!require_clocks(reader, error))
		return false;
	reader->selection.window =
		(struct time_window){ clock_time(reader, begin), clock_time(reader, end) };
	reader_change_selection(reader);
	return true;
}

bool tsdl_reader_select_intersection(tsdl_reader *reader, tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	if (reader_is_live(reader))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "streams that have no end yet have no intersection");
	if (reader->catalog.keeps_file_order)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "files that are read one by one, as stored, have no intersection");
	for (guint i = 0; i < reader->catalog.streams->len; i++) {
		const tsdl_stream *stream = reader->catalog.streams->pdata[i];

		if (!stream->is_indexed && stream_segment(stream, 0)->last.is_known)
			return error_set(error, CHECK_BAD_ARGUMENT, tsdl_stream_file(stream, 0),
					 "its packets do not state their times, so the streams' "
					 "intersection is unknown");
	}
	reader->selection.intersects = true;
	reader_change_selection(reader);
	return true;
}

bool tsdl_reader_select_partition(tsdl_reader *reader, size_t index, size_t count,
				  tsdl_error **error)
{
	if (index >= count)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "there is no partition %zu among %zu", index, count);
	if (reader_is_live(reader))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "a pipe or a growing trace cannot be partitioned");
	reader->selection.partition = index;
	reader->selection.partition_count = count;
	reader_rewind(reader);
	return true;
}

void tsdl_reader_set_time_origin(tsdl_reader *reader, int64_t ns)
{
	if (reader)
		reader->catalog.origin_ns = clock_time(reader, ns);
}

bool tsdl_reader_seek(tsdl_reader *reader, int64_t ns, tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	if (reader->catalog.has_feed)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "cannot seek in a pipe");
	if (ns != INT64_MIN && !require_clocks(reader, error))
		return false;
	reader->selection.seek_time = clock_time(reader, ns);
	reader_rewind(reader);
	return true;
}

/* Moves the cursor to its first event, and keeps the diagnostics that it passes if told to. */
static void reach_event(struct cursor *cursor, struct catalog *keeper)
{
	while (cursor->kind != TSDL_STEP_EVENT && cursor->kind != TSDL_STEP_END) {
		if (keeper && cursor->decoder.notice.diagnostic)
			catalog_report(keeper, diagnostic_copy(cursor->decoder.notice.diagnostic));
		cursor_advance(cursor);
		if (cursor->kind == TSDL_STEP_AGAIN)
			return;
	}
}

static void take_earlier(const struct cursor *cursor, bool *found, int64_t *earliest)
{
	int64_t ns;

	if (cursor->kind == TSDL_STEP_EVENT && timed_row_time(cursor->next, &ns) &&
	    (!*found || ns < *earliest)) {
		*found = true;
		*earliest = ns;
	}
}

/* They are for the caller's next step, and would end every wait at once. */
static void wait_despite_messages(tsdl_reader *reader)
{
	GQueue messages = reader->catalog.diagnostics;

	g_queue_init(&reader->catalog.diagnostics);
	tsdl_reader_wait(reader, WAIT_MS);
	reader->catalog.diagnostics = messages;
}

/* What cannot be read twice is looked at through the reader's own cursors. */
static bool first_live_time(tsdl_reader *reader, int64_t *ns)
{
	struct merge *merge = &reader->merge;
	bool found = false, must_wait = true;

	if (!reader->is_open)
		reader_open_merge(reader);
	merge_unread(merge);
	if (!merge->head_is_new)
		merge_advance(merge);
	while (must_wait && !reader->stop_is_requested) {
		must_wait = false;
		if (reader->catalog.is_following)
			follow_head_is_ready(reader);
		for (size_t i = 0; i < merge->count; i++) {
			reach_event(merge->cursors[i], &reader->catalog);
			take_earlier(merge->cursors[i], &found, ns);
			must_wait |= merge->cursors[i]->kind == TSDL_STEP_AGAIN;
		}
		merge_rebuild(merge);
		if (reader->catalog.is_following)
			must_wait = !found && !catalog_untimed_stream(&reader->catalog);
		if (must_wait)
			wait_despite_messages(reader);
	}
	return found;
}

bool tsdl_reader_first_time(tsdl_reader *reader, int64_t *ns)
{
	if (!reader)
		return false;
	struct selection everything;
	struct workspace workspace;
	bool found = false;

	if (reader_is_live(reader))
		return first_live_time(reader, ns);
	selection_init(&everything);
	everything.resyncs = reader->selection.resyncs;
	workspace_init(&workspace, &reader->catalog, &everything, 1);
	for (guint i = 0; i < reader->catalog.streams->len; i++) {
		const tsdl_stream *stream = reader->catalog.streams->pdata[i];
		struct stream_plan plan = { stream, 0, stream->is_timed ? stream->segments->len : 0,
					    ALL_TIME };
		struct cursor *cursor = cursor_new(&workspace, &plan, PEEK_BYTES);

		reach_event(cursor, NULL);
		take_earlier(cursor, &found, ns);
		cursor_free(cursor);
	}
	selection_clear(&everything);
	return found;
}

bool tsdl_reader_time_range(const tsdl_reader *reader, int64_t *begin, int64_t *end)
{
	if (!reader)
		return false;
	int64_t origin = reader->catalog.origin_ns;

	return catalog_time_range(&reader->catalog, begin, end) && *begin != INT64_MIN &&
	       !__builtin_sub_overflow(*begin, origin, begin) &&
	       !__builtin_sub_overflow(*end, origin, end);
}
