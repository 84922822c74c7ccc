#include "reader/cursor.h"

#include <poll.h>

enum {
	SMALLEST_WINDOW = 64,
	METADATA_PATIENCE = 30, /* in idle times; the stream holds up the others for only one */
};

void workspace_init(struct workspace *workspace, struct catalog *catalog,
		    struct selection *selection, unsigned descriptors)
{
	*workspace = (struct workspace){ .catalog = catalog,
					 .selection = selection,
					 .pool.capacity = MAX(descriptors, 1) };
}

void workspace_own_engines(struct workspace *workspace)
{
	workspace->engines = g_ptr_array_new_with_free_func((GDestroyNotify)engine_free);
	g_ptr_array_set_size(workspace->engines, (gint)workspace->catalog->traces->len);
}

void workspace_clear(struct workspace *workspace)
{
	g_clear_pointer(&workspace->engines, g_ptr_array_unref);
}

static struct engine *engine_of(struct workspace *workspace, const tsdl_trace *trace)
{
	if (!workspace->engines)
		return trace->engine;
	if (!workspace->engines->pdata[trace->index])
		workspace->engines->pdata[trace->index] = engine_fork(trace->engine);
	return workspace->engines->pdata[trace->index];
}

/* A tracer may write events a moment before the metadata that declares them. */
static enum reload reload_metadata(struct stream_decoder *decoder)
{
	struct cursor *cursor =
		(struct cursor *)((char *)decoder - offsetof(struct cursor, decoder));
	struct workspace *workspace = cursor->workspace;
	int64_t now = g_get_monotonic_time();

	if (catalog_reload(workspace->catalog, cursor->plan.stream->trace))
		return RELOAD_DONE;
	if (!workspace->is_following)
		return RELOAD_NOTHING_NEW;
	if (!cursor->unknown_since)
		cursor->unknown_since = now;
	return now - cursor->unknown_since < METADATA_PATIENCE * workspace->patience_us
		       ? RELOAD_LATER
		       : RELOAD_NOTHING_NEW;
}

static bool is_live(const struct cursor *cursor)
{
	return cursor->workspace->patience_us ||
	       stream_segment(cursor->plan.stream, 0)->file->is_pipe;
}

void cursor_set_window(struct cursor *cursor, struct time_window window)
{
	cursor->plan.window = window;
	cursor->filters = !window_is_all_time(window) || cursor->workspace->selection->globs->len;
}

struct cursor *cursor_new(struct workspace *workspace, const struct stream_plan *plan,
			  size_t window_bytes)
{
	struct cursor *cursor = g_new0(struct cursor, 1);
	const tsdl_stream *stream = plan->stream;

	cursor->kind = TSDL_STEP_AGAIN;
	cursor->key = INT64_MIN;
	cursor->workspace = workspace;
	cursor->plan = *plan;
	cursor_set_window(cursor, plan->window);
	if (!is_live(cursor))
		window_bytes = CLAMP(stream->size, SMALLEST_WINDOW, window_bytes);
	file_window_init(&cursor->window, &workspace->pool, window_bytes);
	stream_init(&cursor->decoder, engine_of(workspace, stream->trace), &cursor->window.source);
	if (plan->first && plan->first < plan->end)
		stream_reset(&cursor->decoder, &stream_segment(stream, plan->first - 1)->last);
	if (is_live(cursor))
		cursor->decoder.reload = reload_metadata;
	return cursor;
}

void cursor_free(struct cursor *cursor)
{
	if (!cursor)
		return;
	stream_clear(&cursor->decoder);
	file_window_release(&cursor->window);
	g_free(cursor);
}

static guint segment_end(const struct cursor *cursor)
{
	const struct stream_plan *plan = &cursor->plan;

	/* Under a following reader the stream gains segments. */
	return cursor->workspace->patience_us && !cursor->has_passed_window
		       ? plan->stream->segments->len
		       : plan->end;
}

static bool say_last_word(struct cursor *cursor)
{
	const tsdl_diagnostic *last_word = cursor->plan.stream->last_word;

	if (!last_word || !cursor->window.file || cursor->has_said_last_word)
		return false;
	stream_notify(&cursor->decoder, TSDL_STEP_DIAGNOSTIC, diagnostic_copy(last_word));
	cursor->has_said_last_word = true;
	return true;
}

static bool open_next_segment(struct cursor *cursor)
{
	struct stream_plan *plan = &cursor->plan;

	if (plan->first >= segment_end(cursor))
		return say_last_word(cursor);
	const struct segment *segment = stream_segment(plan->stream, plan->first++);
	const struct source_file *file = segment->file;
	bool has_open_end = cursor->workspace->patience_us && segment->end == file->size &&
			    plan->stream->trace->metadata->format != TSDL_FORMAT_CPEL;

	file_window_aim(&cursor->window, file, has_open_end ? OPEN_END : segment->end);
	cursor->decoder.packet.origin = (struct stream_origin){
		.stream = plan->stream,
		.path = file->path,
		.file_name = file->name,
		.trace_name = file->trace_name,
		.has_class_id = plan->stream->has_class_id,
		.class_id = segment->last.class_id,
	};
	cursor->decoder.skips_repeats = segment->may_repeat;
	stream_resume(&cursor->decoder, segment->offset, segment->number);
	return true;
}

static tsdl_step_kind step_stream(struct cursor *cursor)
{
	struct workspace *workspace = cursor->workspace;
	tsdl_step_kind kind;

	do {
		/* Once a stream has a later file, the tracer is done with this one. */
		cursor->window.may_grow =
			!workspace->is_stopped && cursor->plan.first >= segment_end(cursor);
		kind = stream_step(&cursor->decoder);
	} while (kind == TSDL_STEP_END && open_next_segment(cursor));
	if (kind == TSDL_STEP_END)
		file_window_release(&cursor->window);
	if (kind == TSDL_STEP_EVENT)
		cursor->unknown_since = 0;
	return kind;
}

static bool overlaps_window(const struct cursor *cursor, int64_t begin, int64_t end)
{
	return begin <= cursor->plan.window.end && end >= cursor->plan.window.begin;
}

static int64_t clock_time(const struct cursor *cursor, uint64_t cycles)
{
	int64_t ns;

	time_base_convert(&cursor->decoder.program->time, cycles, &ns);
	return ns;
}

static bool selects_event(struct cursor *cursor)
{
	struct workspace *workspace = cursor->workspace;
	const tsdl_event *event = &cursor->decoder.event;
	struct selection *selection = workspace->selection;

	if (!overlaps_window(cursor, event->time, event->time))
		return false;
	workspace->has_selected = true;
	if (!selection->globs->len)
		return true;
	if (G_UNLIKELY(event->event_class->index >= selection->classes->len))
		selection_update(selection, workspace->catalog);
	return selection->classes->data[event->event_class->index];
}

bool cursor_selects(struct cursor *cursor)
{
	const struct packet_tally *tally = &cursor->decoder.tally;
	const struct notice *notice = &cursor->decoder.notice;
	uint64_t origin = cursor->workspace->catalog->origin_ns;

	if (cursor->kind == TSDL_STEP_EVENT)
		return selects_event(cursor);
	if (cursor->kind == TSDL_STEP_END || cursor->kind == TSDL_STEP_AGAIN)
		return true;
	if (cursor->kind == TSDL_STEP_LOSS && notice->loss.has_times)
		return overlaps_window(cursor, (int64_t)(notice->loss.begin + origin),
				       (int64_t)(notice->loss.end + origin));
	/* Damage may have swallowed any time. */
	if ((notice->diagnostic && notice->diagnostic->severity == TSDL_SEVERITY_ERROR) ||
	    !tally->has_begin || !cursor->decoder.program->time.clock)
		return true;
	return overlaps_window(cursor, clock_time(cursor, tally->begin),
			       tally->has_end ? clock_time(cursor, tally->end) : INT64_MAX);
}

static bool is_past_window(const struct cursor *cursor, const struct packet_tally *tally)
{
	const struct stream_program *program =
		engine_stream_program(cursor->decoder.packet.engine, true, tally->class_id);
	int64_t ns;

	time_base_convert(&program->time, tally->has_end ? tally->end : tally->begin, &ns);
	return ns > cursor->plan.window.end;
}

/* An event's time alone may be damage, and a pipe's other streams may lag behind. */
static bool has_left_window(const struct cursor *cursor)
{
	const struct stream_decoder *decoder = &cursor->decoder;
	const GArray *others = decoder->other_tallies;

	if (cursor->kind != TSDL_STEP_EVENT || decoder->event.time <= cursor->plan.window.end ||
	    (decoder->tally.has_end && !is_past_window(cursor, &decoder->tally)))
		return false;
	for (guint i = 0; others && i < others->len; i++)
		if (!is_past_window(cursor, &g_array_index(others, struct packet_tally, i)))
			return false;
	return true;
}

/* What has no end must stop somewhere; a file is read on, in case its time steps back. */
static void end_if_past_window(struct cursor *cursor)
{
	if (!cursor->decoder.reload || !has_left_window(cursor))
		return;
	cursor->has_passed_window = true;
	cursor->plan.end = 0;
	stream_reset(&cursor->decoder, NULL);
}

void cursor_step_fully(struct cursor *cursor)
{
	struct stream_decoder *decoder = &cursor->decoder;

	for (;;) {
		cursor->kind = cursor->filters && stream_step_quickly(decoder)
				       ? TSDL_STEP_EVENT
				       : step_stream(cursor);
		if (cursor->kind == TSDL_STEP_EVENT)
			cursor->key = MAX(cursor->key, decoder->event.time);
		/* Damage waits for the other streams' events from before its packet. */
		else if (cursor->kind == TSDL_STEP_DIAGNOSTIC && decoder->notice.shows_event &&
			 decoder->tally.has_begin)
			cursor->key = MAX(cursor->key, clock_time(cursor, decoder->tally.begin));
		if (!cursor->filters || cursor_selects(cursor))
			return;
		end_if_past_window(cursor);
	}
}

void cursor_wait(const struct cursor *cursor, unsigned timeout_ms)
{
	struct pollfd request = { .fd = cursor->window.descriptor, .events = POLLIN };

	poll(&request, 1, (int)MIN(timeout_ms, INT_MAX));
}
