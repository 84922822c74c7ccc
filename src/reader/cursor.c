#include "reader/cursor.h"

#include "reader/tail.h"

enum {
	SMALLEST_WINDOW = 64,
	WINDOW_BYTES_PER_ROW = 64, /* so that rows take about as much memory as the window */
	FEWEST_ROWS = 4,
	RETRY_US = 50000,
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
	g_clear_pointer(&workspace->sieve, sieve_free);
	g_clear_pointer(&workspace->ledgers, g_hash_table_unref);
}

static struct engine *engine_of(struct workspace *workspace, const tsdl_trace *trace)
{
	if (!workspace->engines)
		return trace->engine;
	if (!workspace->engines->pdata[trace->index])
		workspace->engines->pdata[trace->index] = engine_fork(trace->engine);
	return workspace->engines->pdata[trace->index];
}

static struct cursor *cursor_of(struct stream_decoder *decoder)
{
	return (struct cursor *)((char *)decoder - offsetof(struct cursor, decoder));
}

/* A tracer may write events before the metadata that declares them. */
static enum reload reload_metadata(struct stream_decoder *decoder)
{
	struct cursor *cursor = cursor_of(decoder);
	struct catalog *catalog = cursor->workspace->catalog;
	const struct source_file *file = cursor->window.file;
	unsigned tried = cursor->generation;
	int64_t now = g_get_monotonic_time();
	/* A relay sends metadata first, and its streams hold up the others while they wait. */
	int patience = file->feed && file->feed->gives_promises ? 1 : METADATA_PATIENCE;

	if (file->provider->refresh)
		file->provider->refresh(file->provider, file);
	cursor->generation = cursor->plan.stream->trace->generation;
	if (cursor->generation != tried)
		return RELOAD_DONE;
	if (!cursor->unknown_since)
		cursor->unknown_since = now;
	if (!catalog->is_following ||
	    now - cursor->unknown_since >= patience * catalog->intake.idle_us)
		return RELOAD_NOTHING_NEW;
	if (now - cursor->unknown_since >= LONG_WAIT_US && patience > 1)
		intake_report_once(
			&catalog->intake,
			diagnostic_new(CHECK_WAITING, file->path,
				       "waiting for metadata that declares its next event; LTTng "
				       "adds that only when the session is rotated or stopped"));
	cursor->awaits_metadata = true;
	cursor->retry_at = now + RETRY_US;
	return RELOAD_LATER;
}

static enum screening screen_packet(struct stream_decoder *decoder, struct packet_mark *mark)
{
	return tail_screen(cursor_of(decoder)->tail, mark);
}

static bool is_live(const struct cursor *cursor)
{
	const struct source_file *file = stream_segment(cursor->plan.stream, 0)->file;

	return file->feed || file->growth;
}

static void make_live(struct cursor *cursor)
{
	struct workspace *workspace = cursor->workspace;
	const tsdl_stream *stream = cursor->plan.stream;

	cursor->decoder.reload = reload_metadata;
	if (!stream_segment(stream, 0)->file->growth)
		return;
	if (!workspace->ledgers)
		workspace->ledgers = ledgers_new();
	cursor->tail = tail_new(workspace->catalog, workspace->ledgers, stream, &cursor->decoder,
				&cursor->window);
	cursor->decoder.screen = screen_packet;
}

void cursor_set_window(struct cursor *cursor, struct time_window window)
{
	cursor->plan.window = window;
	cursor->filters = !window_is_all_time(window) ||
			  selection_judges_classes(cursor->workspace->selection);
}

struct cursor *cursor_new(struct workspace *workspace, const struct stream_plan *plan,
			  size_t window_bytes)
{
	struct cursor *cursor = g_new0(struct cursor, 1);
	const tsdl_stream *stream = plan->stream;

	cursor->kind = TSDL_STEP_AGAIN;
	cursor->key = cursor->mark.key = INT64_MIN;
	cursor->promised = INT64_MIN;
	cursor->retry_at = NEVER;
	cursor->workspace = workspace;
	cursor->plan = *plan;
	cursor_set_window(cursor, plan->window);
	if (!is_live(cursor))
		window_bytes = CLAMP(stream->size, SMALLEST_WINDOW, window_bytes);
	block_init(&cursor->block,
		   CLAMP(window_bytes / WINDOW_BYTES_PER_ROW, FEWEST_ROWS, MOST_BLOCK_ROWS));
	file_window_init(&cursor->window, &workspace->pool, window_bytes);
	stream_init(&cursor->decoder, engine_of(workspace, stream->trace), &cursor->window.source);
	cursor->decoder.recovery.resyncs = workspace->selection->resyncs;
	if (plan->first && plan->first < plan->end)
		stream_reset(&cursor->decoder, &stream_segment(stream, plan->first - 1)->last);
	if (is_live(cursor))
		make_live(cursor);
	return cursor;
}

static void release_memory(struct cursor *cursor)
{
	file_window_release(&cursor->window);
	block_clear(&cursor->block);
	g_clear_pointer(&cursor->selected, g_free);
}

void cursor_free(struct cursor *cursor)
{
	if (!cursor)
		return;
	stream_clear(&cursor->decoder);
	release_memory(cursor);
	tail_free(cursor->tail);
	g_free(cursor);
}

static guint segment_end(const struct cursor *cursor)
{
	const struct stream_plan *plan = &cursor->plan;

	/* Under a following reader the stream gains segments. */
	return is_live(cursor) && !cursor->passed_window_at ? plan->stream->segments->len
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

	if (cursor->tail)
		tail_leave_packet(cursor->tail);
	if (plan->first >= segment_end(cursor))
		return (cursor->tail && tail_meet_last_end(cursor->tail)) || say_last_word(cursor);
	const struct segment *segment = stream_segment(plan->stream, plan->first++);
	const struct source_file *file = segment->file;

	file_window_aim(&cursor->window, file, segment->is_open ? OPEN_END : segment->end);
	cursor->is_finishing = false;
	if (cursor->tail)
		tail_enter_segment(cursor->tail, segment);
	cursor->decoder.packet.origin = (struct stream_origin){
		.stream = plan->stream,
		.path = file->path,
		.file_name = file->name,
		.trace_name = file->trace_name,
		.has_class_id = plan->stream->has_class_id,
		.class_id = segment->last.class_id,
	};
	stream_resume(&cursor->decoder, segment->offset, segment->number);
	return true;
}

/* When a followed file has no more bytes. Returns whether the decoder has something to do. */
static bool move_on(struct cursor *cursor)
{
	enum tail_move move = tail_meet_end(cursor->tail, cursor->plan.first < segment_end(cursor));

	if (move == TAIL_RETRIES)
		cursor->retry_at = g_get_monotonic_time() + RETRY_US;
	if (move == TAIL_LEAVES)
		stream_abandon(&cursor->decoder);
	cursor->is_finishing = move == TAIL_FINISHES;
	return move == TAIL_FINISHES || move == TAIL_LEAVES;
}

static tsdl_step_kind step_stream(struct cursor *cursor)
{
	tsdl_step_kind kind;

	if (block_resume(&cursor->block, &cursor->decoder))
		return TSDL_STEP_EVENT;
	cursor->retry_at = NEVER;
	do {
		cursor->window.may_grow = cursor->tail ? !cursor->is_finishing
						       : !cursor->workspace->catalog->is_stopped;
		cursor->awaits_metadata = false;
		kind = stream_step(&cursor->decoder);
	} while (kind == TSDL_STEP_END ? open_next_segment(cursor)
				       : kind == TSDL_STEP_AGAIN && cursor->tail &&
						 !cursor->awaits_metadata && move_on(cursor));
	if (kind == TSDL_STEP_AGAIN)
		cursor_lower_horizon(cursor);
	if (kind == TSDL_STEP_END)
		release_memory(cursor);
	if (kind == TSDL_STEP_EVENT) {
		cursor->unknown_since = 0;
		block_start(&cursor->block, &cursor->decoder);
	}
	return kind;
}

static bool overlaps(struct time_window window, int64_t begin, int64_t end)
{
	return begin <= window.end && end >= window.begin;
}

static int64_t clock_time(const struct cursor *cursor, uint64_t cycles)
{
	int64_t ns;

	time_base_convert(&cursor->decoder.program->time, cycles, &ns);
	return ns;
}

/* By class index, whether it is selected; NULL if all are. */
static const guint8 *selected_classes(const struct cursor *cursor)
{
	struct workspace *workspace = cursor->workspace;

	selection_update(workspace->selection, workspace->catalog);
	return selection_judges_classes(workspace->selection) ? workspace->selection->classes->data
							      : NULL;
}

/* Moves the rows that pass the filter to the front, and returns their number. */
static size_t apply_filter(struct workspace *workspace, struct timed_row *rows, size_t count)
{
	if (!workspace->selection->filter)
		return count;
	if (!workspace->sieve)
		workspace->sieve = sieve_new(workspace->selection->filter);
	count = sieve_keep(workspace->sieve, rows, count);
	workspace->has_matched |= count > 0;
	return count;
}

static struct timed_row *room_for_rows(struct cursor *cursor)
{
	if (!cursor->selected)
		cursor->selected = g_new(struct timed_row, cursor->block.capacity);
	return cursor->selected;
}

/* Lists the block's selected rows from `first` on. */
static void select_rows(struct cursor *cursor, const struct row *first)
{
	const struct block *block = &cursor->block;
	const guint8 *classes = cursor->filters ? selected_classes(cursor) : NULL;
	struct timed_row *begin = room_for_rows(cursor),
			 *end = begin + (block->rows + block->count - first);

	rows_time(first, end - begin, begin);
	while (begin < end && begin->time < cursor->plan.window.begin)
		begin++;
	while (begin < end && end[-1].time > cursor->plan.window.end)
		end--;
	cursor->workspace->has_selected |= begin < end;
	if (classes) {
		struct timed_row *kept = begin;

		for (const struct timed_row *timed = begin; timed < end; timed++) {
			*kept = *timed;
			kept += classes[timed->row->program->class_index];
		}
		end = begin + apply_filter(cursor->workspace, begin, kept - begin);
	}
	cursor->first_selected = cursor->next = begin;
	cursor->end = end;
	if (begin < end)
		cursor->key = MAX(cursor->key, begin->time);
}

bool cursor_notice_is_in(const struct cursor *cursor, struct time_window window)
{
	const struct packet_tally *tally = &cursor->decoder.tally;
	const struct notice *notice = &cursor->decoder.notice;
	uint64_t origin = cursor->workspace->catalog->origin_ns;

	if (window_is_all_time(window) || cursor->kind == TSDL_STEP_END ||
	    cursor->kind == TSDL_STEP_AGAIN)
		return true;
	if (cursor->kind == TSDL_STEP_LOSS && notice->loss.has_times)
		return overlaps(window, (int64_t)(notice->loss.begin + origin),
				(int64_t)(notice->loss.end + origin));
	/* Damage may have swallowed any time. */
	if ((notice->diagnostic && notice->diagnostic->severity == TSDL_SEVERITY_ERROR) ||
	    !tally->has_begin || !cursor->decoder.program->time.clock)
		return true;
	return overlaps(window, clock_time(cursor, tally->begin),
			tally->has_end ? clock_time(cursor, tally->end) : INT64_MAX);
}

static bool selects_notice(const struct cursor *cursor)
{
	return cursor_notice_is_in(cursor, cursor->plan.window);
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
static bool has_left_window(const struct cursor *cursor, int64_t time)
{
	const struct stream_decoder *decoder = &cursor->decoder;
	const GArray *others = decoder->other_tallies;

	if (time <= cursor->plan.window.end ||
	    (decoder->tally.has_end && !is_past_window(cursor, &decoder->tally)))
		return false;
	for (guint i = 0; others && i < others->len; i++)
		if (!is_past_window(cursor, &g_array_index(others, struct packet_tally, i)))
			return false;
	return true;
}

static struct event_mark mark_row(const struct cursor *cursor, const struct row *row)
{
	const tsdl_packet *packet = &cursor->decoder.packet;

	return (struct event_mark){
		.exists = true,
		.segment = cursor->plan.first - 1,
		.packet_offset = packet->offset,
		.packet_number = packet->number,
		.packet_cycles = packet->tally.begin,
		.start = row->start,
		.cycles = row->cycles,
		.key = MAX(cursor->mark.key, clock_time(cursor, row->cycles)),
	};
}

struct event_mark cursor_mark(const struct cursor *cursor)
{
	bool has_taken = cursor->kind == TSDL_STEP_EVENT && cursor->next > cursor->first_selected;

	return has_taken ? mark_row(cursor, cursor->next[-1].row) : cursor->mark;
}

static void leave_block(struct cursor *cursor)
{
	int64_t time = clock_time(cursor, cursor->block.rows[cursor->block.count - 1].cycles);

	cursor->key = MAX(cursor->key, time);
	cursor->mark = mark_row(cursor, &cursor->block.rows[cursor->block.count - 1]);
	cursor->mark.key = cursor->key;
	/* What has no end must stop somewhere; a file is read on, in case its time steps back. */
	if (!cursor->decoder.reload || !has_left_window(cursor, time))
		return;
	cursor->passed_window_at = g_get_monotonic_time();
	cursor->plan.end = 0;
	stream_reset(&cursor->decoder, NULL);
}

/* Faults of LTTng have made packets that are older than a beacon. */
static void check_promise(struct cursor *cursor)
{
	if (clock_time(cursor, cursor->block.rows->cycles) < cursor->promised)
		intake_report_once(&cursor->workspace->catalog->intake,
				   diagnostic_new(CHECK_LATE_EVENTS, cursor->window.file->path,
						  "it brings events from before a time that the "
						  "relay had ruled out, so they may come out of "
						  "order"));
}

/* To the next block, or the next selected step of another kind. */
static void take_step(struct cursor *cursor)
{
	const struct stream_decoder *decoder = &cursor->decoder;

	if (cursor->kind == TSDL_STEP_EVENT)
		leave_block(cursor);
	do {
		cursor->kind = step_stream(cursor);
		/* Damage waits for the other streams' events from before its packet. */
		if (cursor->kind == TSDL_STEP_DIAGNOSTIC && decoder->notice.shows_event &&
		    decoder->tally.has_begin)
			cursor->key = MAX(cursor->key, clock_time(cursor, decoder->tally.begin));
	} while (cursor->kind != TSDL_STEP_EVENT && !selects_notice(cursor));
	if (cursor->kind == TSDL_STEP_EVENT && cursor->promised != INT64_MIN)
		check_promise(cursor);
}

void cursor_advance(struct cursor *cursor)
{
	do {
		take_step(cursor);
		cursor->next = cursor->end = NULL;
		if (cursor->kind == TSDL_STEP_EVENT)
			select_rows(cursor, cursor->block.rows);
	} while (cursor->kind == TSDL_STEP_EVENT && cursor->next == cursor->end);
}

/* Passes steps up to one of this kind. False if the stream ends first, having changed on disk. */
static bool reach_step(struct cursor *cursor, tsdl_step_kind kind)
{
	do
		cursor->kind = step_stream(cursor);
	while (cursor->kind != kind && cursor->kind != TSDL_STEP_END);
	return cursor->kind == kind;
}

void cursor_advance_past(struct cursor *cursor, const struct event_mark *mark)
{
	struct stream_decoder *decoder = &cursor->decoder;
	struct stream_plan *plan = &cursor->plan;

	if (mark->exists && mark->segment >= plan->end)
		plan->first = plan->end;
	if (mark->exists)
		cursor->mark = *mark;
	if (!mark->exists || mark->segment < plan->first || mark->segment >= plan->end) {
		cursor_advance(cursor);
		return;
	}
	plan->first = mark->segment;
	open_next_segment(cursor);
	stream_resume(decoder, mark->packet_offset, mark->packet_number);
	decoder->clock = mark->packet_cycles;
	if (!reach_step(cursor, TSDL_STEP_PACKET))
		return;
	decoder->position = mark->start;
	decoder->clock = mark->cycles;
	if (!reach_step(cursor, TSDL_STEP_EVENT))
		return;
	cursor->key = mark->key;
	if (cursor->block.count > 1)
		select_rows(cursor, cursor->block.rows + 1);
	if (cursor->next == cursor->end)
		cursor_advance(cursor);
}

/* Without a window in time, rows can be counted without working out their times. */
static uint64_t count_rows(struct cursor *cursor)
{
	const struct block *block = &cursor->block;
	size_t count = 0;

	if (!window_is_all_time(cursor->plan.window)) {
		select_rows(cursor, block->rows);
		return cursor->end - cursor->next;
	}
	const guint8 *classes = selected_classes(cursor);

	if (!classes)
		return block->count;
	struct timed_row *listed = room_for_rows(cursor);

#pragma GCC unroll 4
	for (const struct row *row = block->rows, *end = row + block->count; row < end; row++) {
		listed[count].row = row;
		count += classes[row->program->class_index];
	}
	return apply_filter(cursor->workspace, listed, count);
}

uint64_t cursor_count(struct cursor *cursor)
{
	uint64_t count = 0;

	for (take_step(cursor); cursor->kind == TSDL_STEP_EVENT; take_step(cursor))
		count += count_rows(cursor);
	return count;
}

void cursor_select_again(struct cursor *cursor)
{
	cursor->mark = cursor_mark(cursor);
	if (cursor->kind == TSDL_STEP_EVENT)
		select_rows(cursor, cursor->next->row);
	if (cursor->kind == TSDL_STEP_EVENT ? cursor->next == cursor->end : !selects_notice(cursor))
		cursor_advance(cursor);
}

void cursor_lower_horizon(struct cursor *cursor)
{
	struct horizon *horizon = &cursor->workspace->horizon;
	const tsdl_stream *stream = cursor->plan.stream;
	const struct feed *feed = cursor->window.file->feed;

	if (!stream->is_timed)
		return;
	if (!feed || !feed->gives_promises) {
		horizon->guessed = MIN(horizon->guessed, cursor->key);
		return;
	}
	/*
	 * A promise concerns what follows the feed's bytes, and may come before its first packet.
	 */
	if (feed->has_promise && !cursor->awaits_metadata) {
		int64_t promise = cursor->decoder.program->time.clock
					  ? clock_time(cursor, feed->promise)
					  : trace_time(stream->trace, feed->promise);

		cursor->promised = MAX(cursor->promised, promise);
	}
	horizon->promised = MIN(horizon->promised, MAX(cursor->key, cursor->promised));
}
