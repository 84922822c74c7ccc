/* Opening a reader, and stepping through it. */
#include "reader/reader.h"

#include <sys/resource.h>

#include "base/null_handle.h"
#include "reader/alarm.h"
#include "reader/stages.h"

enum {
	MOST_DESCRIPTORS = 256,
	WAIT_MS = 200,
};

unsigned descriptor_budget(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return 1;
	return (unsigned)CLAMP(limit.rlim_cur / 3, 1, MOST_DESCRIPTORS);
}

unsigned reader_job_count(const tsdl_reader *reader)
{
	return MIN(reader->jobs ? reader->jobs : g_get_num_processors(), MOST_JOBS);
}

/* With no trace at all, what was found on the way is the reason. */
static bool check_found(struct catalog *catalog, tsdl_error **error)
{
	g_autoptr(tsdl_diagnostics) list = diagnostics_new();
	bool has_error = false;

	for (const GList *link = catalog->diagnostics.head; link; link = link->next)
		has_error |= tsdl_diagnostic_severity(link->data) == TSDL_SEVERITY_ERROR;
	if (catalog->traces->len || g_queue_is_empty(&catalog->diagnostics) ||
	    (catalog->is_following && !has_error))
		return true;
	while (!g_queue_is_empty(&catalog->diagnostics))
		diagnostics_add(list, g_queue_pop_head(&catalog->diagnostics));
	return error_from_list(error, list);
}

tsdl_reader *tsdl_reader_open_many(const char *const *paths, size_t count,
				   const tsdl_reader_options *options, tsdl_error **error)
{
	tsdl_reader_options settings;

	if (!options_import(&settings, sizeof settings, options, error))
		return NULL;
	if (!count) {
		error_set(error, CHECK_BAD_ARGUMENT, NULL, "no path to read");
		return NULL;
	}
	tsdl_reader *reader = g_new0(tsdl_reader, 1);
	struct workspace *workspace = &reader->merge.workspace;

	selection_init(&reader->selection);
	reporter_init(&reader->reporter);
	row_event_init(&reader->shown);
	workspace_init(workspace, &reader->catalog, &reader->selection, descriptor_budget());
	workspace->pool.progress = &reader->progress;
	workspace->pool.reports_progress = true;
	reader->is_strict = settings.strict;
	reader->jobs = 1;
	reader->limit = NO_LIMIT;

	if (!catalog_open(&reader->catalog, paths, count, &settings, error) ||
	    !check_found(&reader->catalog, error)) {
		tsdl_reader_free(reader);
		return NULL;
	}
	if (!settings.force_correlate && !settings.file_order)
		catalog_check_clocks(&reader->catalog);
	return reader;
}

tsdl_reader *tsdl_reader_open(const char *path, const tsdl_reader_options *options,
			      tsdl_error **error)
{
	return tsdl_reader_open_many(&path, path != NULL, options, error);
}

void tsdl_reader_free(tsdl_reader *reader)
{
	if (!reader)
		return;
	if (reader->stages)
		stages_free(reader->stages);
	merge_close(&reader->merge);
	event_clear(&reader->shown.event);
	if (reader->batch)
		batch_clear(reader->batch);
	g_free(reader->batch);
	reporter_clear(&reader->reporter);
	selection_clear(&reader->selection);
	workspace_clear(&reader->merge.workspace);
	g_free(reader->extent);
	alarm_free(reader->alarm);
	catalog_clear(&reader->catalog);
	diagnostic_free(reader->diagnostic);
	g_free(reader);
}

static void check_selection(tsdl_reader *reader)
{
	if (!reader->has_checked_selection)
		selection_check(&reader->selection, &reader->catalog);
	reader->has_checked_selection = true;
}

/* Where packets do not state their times, only reading tells that a window is outside them. */
static void end_reading(tsdl_reader *reader, bool has_selected)
{
	int64_t begin, end;

	if (!reader->has_ended && !has_selected && !window_is_all_time(reader->selection.window) &&
	    !catalog_time_range(&reader->catalog, &begin, &end))
		catalog_report(&reader->catalog, selection_warn_of_window(&reader->catalog));
	else if (!reader->has_ended && reader->limit)
		reader_explain_no_match(reader);
	reader->has_ended = true;
}

static void apply_strictness(tsdl_reader *reader, tsdl_diagnostic *diagnostic)
{
	if (!reader->is_strict || diagnostic->check == CHECK_EMPTY_SELECTION ||
	    diagnostic->severity == TSDL_SEVERITY_NOTE)
		return;
	diagnostic->severity = TSDL_SEVERITY_ERROR;
	reader->has_ended = true;
	g_queue_clear_full(&reader->catalog.diagnostics, (GDestroyNotify)diagnostic_free);
}

/*
 * A pipe cannot start over, so its selection may be younger than the steps that its cursors hold.
 */
static void apply_new_selection(tsdl_reader *reader)
{
	struct merge *merge = &reader->merge;
	g_autoptr(GArray) plans = reader_plan_cursors(reader);

	for (size_t i = 0; i < merge->count; i++) {
		cursor_set_window(merge->cursors[i],
				  g_array_index(plans, struct stream_plan, i).window);
		cursor_select_again(merge->cursors[i]);
	}
	merge_rebuild(merge);
	reader->selection_has_changed = false;
}

/* The kind of the step that the head holds, or AGAIN if it has to wait. */
static tsdl_step_kind find_head(tsdl_reader *reader)
{
	struct merge *merge = &reader->merge;

	if (!reader->is_open)
		reader_open_merge(reader);
	if (reader->stop_is_requested && !reader->catalog.is_following)
		reader->catalog.is_stopped = true;
	if (reader->selection_has_changed)
		merge_unread(merge);
	if (merge->next < merge->end)
		return TSDL_STEP_EVENT;
	if (!merge->head_is_new)
		merge_advance(merge);
	if (reader->selection_has_changed)
		apply_new_selection(reader);
	if (reader->catalog.is_following && !follow_head_is_ready(reader))
		return TSDL_STEP_AGAIN;
	if (!merge->head)
		return TSDL_STEP_END;
	merge->head_is_new = merge->head->kind == TSDL_STEP_EVENT;
	return merge->head->kind;
}

/* The same after the stages, which keep the rows that they have passed. */
static tsdl_step_kind find_staged_head(tsdl_reader *reader)
{
	while (!stages_have_rows(reader->stages)) {
		tsdl_step_kind kind = find_head(reader);

		if (stages_take_step(reader->stages, kind))
			return kind;
	}
	return TSDL_STEP_EVENT;
}

static bool has_met_window(const tsdl_reader *reader)
{
	return reader->stages ? stages_have_met_window(reader->stages)
			      : reader->merge.workspace.has_selected;
}

static void step_merge(tsdl_reader *reader)
{
	bool is_done = reader->has_ended || reader->delivered >= reader->limit;
	tsdl_step_kind kind = is_done          ? TSDL_STEP_END
			      : reader->stages ? find_staged_head(reader)
					       : find_head(reader);

	reader->step = (tsdl_step){ .kind = kind };
	if (kind == TSDL_STEP_END)
		end_reading(reader, is_done || has_met_window(reader));
	if (kind == TSDL_STEP_END || kind == TSDL_STEP_AGAIN || kind == TSDL_STEP_EVENT)
		return;
	struct stream_decoder *decoder = &reader->merge.head->decoder;

	stream_describe(decoder, kind, &reader->step);
	if (reader->step.diagnostic)
		apply_strictness(reader, decoder->notice.diagnostic);
}

const tsdl_step *reader_find_step(tsdl_reader *reader)
{
	GQueue *pending = &reader->catalog.diagnostics;

	g_clear_pointer(&reader->diagnostic, diagnostic_free);
	reader->follows_merge = false;
	check_selection(reader);
	if (g_queue_is_empty(pending)) {
		step_merge(reader);
		if (reader->step.kind != TSDL_STEP_END || g_queue_is_empty(pending))
			return &reader->step;
	}
	reader->diagnostic = g_queue_pop_head(pending);
	reader->step =
		(tsdl_step){ .kind = TSDL_STEP_DIAGNOSTIC, .diagnostic = reader->diagnostic };
	apply_strictness(reader, reader->diagnostic);
	return &reader->step;
}

/* With stages, it also points `*computed` to the values of the rows. */
static size_t take_rows(tsdl_reader *reader, struct timed_row *rows, size_t most,
			const struct computed **computed)
{
	most = MIN(most, reader->limit - reader->delivered);

	size_t count = reader->stages ? stages_take_rows(reader->stages, rows, most, computed)
				      : merge_take(&reader->merge, rows, most);

	reader->delivered += count;
	reader->taken += count;
	return count;
}

size_t reader_take_rows(tsdl_reader *reader, struct timed_row *rows, size_t most)
{
	const struct computed *computed;

	return take_rows(reader, rows, most, &computed);
}

void reader_add_rows(tsdl_reader *reader, tsdl_batch *batch, size_t most)
{
	const struct computed *computed = NULL;
	size_t count = take_rows(reader, batch->rows + batch->count, most, &computed);

	if (computed && !batch->computed)
		batch->computed = g_new(struct computed, MOST_BATCH_ROWS);
	if (computed)
		memcpy(batch->computed + batch->count, computed, count * sizeof *computed);
	batch->count += count;
}

static const tsdl_step *report_step(tsdl_reader *reader)
{
	const tsdl_step *step = reader_find_step(reader);

	if (step->diagnostic)
		reporter_add(&reader->reporter, step->diagnostic,
			     step->loss ? step->loss->count : 0);
	else if (step->kind == TSDL_STEP_END)
		reporter_finish(&reader->reporter, NULL);
	else if (step->kind == TSDL_STEP_AGAIN && reader->alarm)
		follow_set_alarm(reader);
	return step;
}

static const tsdl_event *take_event(tsdl_reader *reader)
{
	struct timed_row row;

	take_rows(reader, &row, 1, &reader->shown.event.computed);
	reader->follows_merge =
		reader->limit == NO_LIMIT && !reader->stages && !reader->selection.resyncs;
	return row_event_show(&reader->shown, &row);
}

static ALWAYS_INLINE bool event_is_at_hand(const tsdl_reader *reader)
{
	return G_LIKELY(reader->merge.next < reader->merge.end && reader->follows_merge);
}

const tsdl_step *tsdl_reader_step(tsdl_reader *reader)
{
	static const tsdl_step end = { .kind = TSDL_STEP_END };

	if (!reader)
		return &end;
	if (event_is_at_hand(reader))
		reader->step.event = row_event_show(&reader->shown, reader->merge.next++);
	else if (report_step(reader)->kind == TSDL_STEP_EVENT)
		reader->step.event = take_event(reader);
	return &reader->step;
}

void reader_wait(tsdl_reader *reader)
{
	reporter_flush_output(&reader->reporter);
	tsdl_reader_wait(reader, WAIT_MS);
}

const tsdl_step *reader_await_step(tsdl_reader *reader)
{
	const tsdl_step *step;

	while ((step = report_step(reader))->kind == TSDL_STEP_AGAIN)
		reader_wait(reader);
	return step;
}

NEVER_INLINE bool reader_await_events(tsdl_reader *reader, tsdl_error **error)
{
	tsdl_step_kind kind;

	do
		kind = reader_await_step(reader)->kind;
	while (kind != TSDL_STEP_EVENT && kind != TSDL_STEP_END);
	if (kind == TSDL_STEP_END)
		reporter_finish(&reader->reporter, error);
	return kind == TSDL_STEP_EVENT;
}

const tsdl_event *tsdl_reader_next(tsdl_reader *reader, tsdl_error **error)
{
	if (!reader) {
		error_null(error);
		return NULL;
	}
	if (event_is_at_hand(reader))
		return row_event_show(&reader->shown, reader->merge.next++);
	return reader_await_events(reader, error) ? take_event(reader) : NULL;
}

static tsdl_batch *take_batch(tsdl_reader *reader)
{
	if (!reader->batch)
		batch_init(reader->batch = g_new(tsdl_batch, 1));
	batch_reset(reader->batch);
	reader_add_rows(reader, reader->batch, MOST_BATCH_ROWS);
	return reader->batch;
}

tsdl_batch *tsdl_reader_next_batch(tsdl_reader *reader, tsdl_error **error)
{
	return reader && reader_await_events(reader, error) ? take_batch(reader) : NULL;
}

tsdl_step_kind tsdl_reader_step_batch(tsdl_reader *reader, tsdl_batch **batch, tsdl_error **error)
{
	tsdl_step_kind kind = reader ? report_step(reader)->kind : TSDL_STEP_END;

	*batch = kind == TSDL_STEP_EVENT ? take_batch(reader) : NULL;
	if (reader && kind == TSDL_STEP_END)
		reporter_finish(&reader->reporter, error);
	return kind;
}

static void report_pending(tsdl_reader *reader)
{
	while (!g_queue_is_empty(&reader->catalog.diagnostics)) {
		g_autoptr(tsdl_diagnostic) diagnostic =
			g_queue_pop_head(&reader->catalog.diagnostics);

		reporter_add(&reader->reporter, diagnostic, 0);
	}
}

GArray *reader_hand_over(tsdl_reader *reader)
{
	if (reader->is_open || reader->has_ended || reader->is_strict || reader->stages ||
	    reader->limit != NO_LIMIT || reader_is_live(reader) || reader->catalog.keeps_file_order)
		return NULL;
	check_selection(reader);
	report_pending(reader);
	return reader_plan_anew(reader);
}

bool reader_take_back(tsdl_reader *reader, tsdl_error **error)
{
	end_reading(reader, has_met_window(reader));
	report_pending(reader);
	return reporter_finish(&reader->reporter, error);
}
