#include "reader/stages.h"

#include "reader/reader.h"

enum {
	/* So that the rows and their computed values stay in the first caches. */
	MOST_STAGED_ROWS = 256
};

struct class_verdict {
	bool is_needed;
	uint8_t omissions;
};

/* Tracers count the events that they discard in a packet, but do not say at which of its ends. */
struct lossy_packet {
	const struct cursor *cursor;
	uint64_t serial;
	struct gap gap;
};

struct stages {
	tsdl_reader *reader;
	struct stage *by_kind[STAGE_KINDS];
	struct stage *list[STAGE_KINDS + 1]; /* those that it has, up to a NULL */
	struct selection intake;
	GArray *plans;    /* of the reader's own selection, by stream index */
	GArray *verdicts; /* by class index */
	bool is_narrower; /* than the intake, in time or by a partition */
	bool has_met_window;
	GArray *lossy_packets; /* those that are being read */

	tsdl_batch batch; /* after the stages have run: the selected rows */
	size_t taken;
};

static struct stages *stages_new(tsdl_reader *reader)
{
	struct stages *stages = g_new0(struct stages, 1);

	stages->reader = reader;
	selection_init(&stages->intake);
	stages->verdicts = g_array_new(FALSE, FALSE, sizeof(struct class_verdict));
	stages->lossy_packets = g_array_new(FALSE, FALSE, sizeof(struct lossy_packet));
	batch_init(&stages->batch);
	stages->batch.computed = g_new0(struct computed, MOST_STAGED_ROWS);
	return stages;
}

void stages_free(struct stages *stages)
{
	for (int kind = STAGE_KINDS - 1; kind >= 0; kind--)
		reader_set_stage(stages->reader, kind, NULL);
	selection_clear(&stages->intake);
	g_clear_pointer(&stages->plans, g_array_unref);
	g_array_unref(stages->verdicts);
	g_array_unref(stages->lossy_packets);
	batch_clear(&stages->batch);
	g_free(stages);
}

struct stage *reader_stage(const tsdl_reader *reader, enum stage_kind kind)
{
	return reader->stages ? reader->stages->by_kind[kind] : NULL;
}

struct annotator *reader_annotator(const tsdl_reader *reader)
{
	const struct stage *stage = reader_stage(reader, STAGE_SYMBOLS);

	return stage ? stage->annotator : NULL;
}

static void drop_omitted_rows(tsdl_batch *batch)
{
	size_t kept = 0;

	while (kept < batch->count && !batch->computed[kept].omissions)
		kept++;
	for (size_t i = kept; i < batch->count; i++) {
		if (batch->computed[i].omissions)
			continue;
		batch->rows[kept] = batch->rows[i];
		batch->computed[kept++] = batch->computed[i];
	}
	batch->count = kept;
}

/* A stage that is added in mid-reading must still see each row that is delivered after that. */
static void run_on_waiting_rows(struct stages *stages, struct stage *stage)
{
	tsdl_batch *batch = &stages->batch;
	size_t count = batch->count - stages->taken;

	memmove(batch->rows, batch->rows + stages->taken, count * sizeof *batch->rows);
	memmove(batch->computed, batch->computed + stages->taken, count * sizeof *batch->computed);
	batch_reset(batch);
	batch->count = count;
	stages->taken = 0;
	for (size_t i = 0; i < count; i++)
		batch->computed[i].news = NULL;
	stage->run(stage, batch);
	drop_omitted_rows(batch);
}

void reader_set_stage(tsdl_reader *reader, enum stage_kind kind, struct stage *stage)
{
	struct stage *old = reader_stage(reader, kind);

	if (!old && !stage)
		return;
	if (!reader->stages)
		reader->stages = stages_new(reader);
	if (old && old->free)
		old->free(old);
	reader->stages->by_kind[kind] = stage;
	for (size_t i = 0, count = 0; i <= STAGE_KINDS; i++) {
		reader->stages->list[count] = i < STAGE_KINDS ? reader->stages->by_kind[i] : NULL;
		count += reader->stages->list[count] != NULL;
	}
	reader->follows_merge = false;
	reader->selection_has_changed = reader->is_open;
	for (size_t i = 0; kind == STAGE_THREADS && i < MOST_STAGED_ROWS; i++)
		reader->stages->batch.computed[i].place = NULL;
	if (stage && stages_have_rows(reader->stages))
		run_on_waiting_rows(reader->stages, stage);
}

void stages_restart(struct stages *stages)
{
	batch_reset(&stages->batch);
	stages->taken = 0;
	g_array_set_size(stages->lossy_packets, 0);
	for (struct stage *const *stage = stages->list; *stage; stage++)
		if ((*stage)->restart)
			(*stage)->restart(*stage);
}

/* A new class can change what a stage needs of the old ones: it may end what they begin. */
static bool judge_classes(struct stages *stages)
{
	const tsdl_reader *reader = stages->reader;
	const GPtrArray *classes = reader->catalog.event_classes;
	bool needs_any = false;

	g_array_set_size(stages->verdicts, classes->len);
	for (guint i = 0; i < classes->len; i++) {
		struct class_verdict verdict = { 0 };

		if (!selection_matches(&reader->selection, classes->pdata[i]))
			verdict.omissions = OMITTED_BY_NAME;
		for (struct stage *const *stage = stages->list; *stage; stage++)
			verdict.is_needed |=
				(*stage)->needs && (*stage)->needs(*stage, classes->pdata[i]);
		needs_any |= verdict.is_needed;
		g_array_index(stages->verdicts, struct class_verdict, i) = verdict;
	}
	return needs_any;
}

/*
 * Spares the merge the rows that nobody wants. A live source may gain classes, and where packets
 * tell no times, only rows tell whether the selected time is in the trace.
 */
static void list_wanted_classes(struct stages *stages)
{
	const tsdl_reader *reader = stages->reader;
	struct selection *intake = &stages->intake;
	bool wants_selected = true;
	int64_t begin, end;

	for (struct stage *const *stage = stages->list; *stage; stage++)
		wants_selected &= !(*stage)->is_sole_user || reader->limit != NO_LIMIT;
	intake->lists_classes =
		!reader_is_live(reader) && catalog_time_range(&reader->catalog, &begin, &end);
	g_byte_array_set_size(intake->classes, stages->verdicts->len);
	for (guint i = 0; i < stages->verdicts->len; i++) {
		struct class_verdict verdict =
			g_array_index(stages->verdicts, struct class_verdict, i);

		intake->classes->data[i] =
			verdict.is_needed || (wants_selected && !verdict.omissions);
	}
}

struct selection *stages_select(struct stages *stages)
{
	tsdl_reader *reader = stages->reader;
	const struct selection *own = &reader->selection;
	struct selection *intake = &stages->intake;
	bool needs_past = judge_classes(stages) || reader_is_live(reader);

	list_wanted_classes(stages);
	intake->resyncs = own->resyncs;
	intake->window =
		(struct time_window){ needs_past ? INT64_MIN : own->window.begin, own->window.end };
	intake->seek_time = needs_past ? INT64_MIN : own->seek_time;
	intake->intersects = !needs_past && own->intersects;
	intake->partition = needs_past ? 0 : own->partition;
	intake->partition_count = needs_past ? 1 : own->partition_count;
	for (struct stage *const *stage = stages->list; *stage; stage++)
		if ((*stage)->needs_future && needs_past && !reader_is_live(reader))
			intake->window.end = INT64_MAX;
	stages->is_narrower =
		needs_past && (!window_is_all_time(own->window) || own->seek_time != INT64_MIN ||
			       own->intersects || own->partition_count > 1);
	g_clear_pointer(&stages->plans, g_array_unref);
	stages->plans = selection_plan(own, &reader->catalog);
	return intake;
}

bool stages_have_rows(const struct stages *stages)
{
	return stages->taken < stages->batch.count;
}

bool stages_have_met_window(const struct stages *stages)
{
	return stages->has_met_window;
}

static const struct stream_plan *plan_of(const struct stages *stages, const tsdl_stream *stream)
{
	return &g_array_index(stages->plans, struct stream_plan, stream->index);
}

/* Whether the segment that the stream's cursor is in belongs to the reader's partition. */
static bool is_in_partition(const struct stages *stages, const struct stream_plan *plan)
{
	const tsdl_reader *reader = stages->reader;
	guint next = reader->merge.cursors[plan->stream->index]->plan.first;

	return reader->selection.partition_count == 1 || (next > plan->first && next <= plan->end);
}

static bool is_in_time(const struct stages *stages, const struct timed_row *timed)
{
	const struct stream_plan *plan = plan_of(stages, row_stream(timed->row));

	return timed->time >= plan->window.begin && timed->time <= plan->window.end &&
	       is_in_partition(stages, plan);
}

/* Notes why rows are omitted, and drops those of them that no stage needs. */
static void admit_rows(struct stages *stages, size_t count)
{
	const struct class_verdict *verdicts = (const struct class_verdict *)stages->verdicts->data;
	struct timed_row *rows = stages->batch.rows;
	struct computed *computed = stages->batch.computed;
	bool is_narrower = stages->is_narrower, has_met_window = false;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct class_verdict verdict = verdicts[rows[i].row->program->class_index];

		if (is_narrower && !is_in_time(stages, &rows[i]))
			verdict.omissions |= OMITTED_BY_TIME;
		else
			has_met_window = true;
		rows[kept] = rows[i];
		computed[kept].omissions = verdict.omissions;
		kept += verdict.is_needed | !verdict.omissions;
	}
	stages->has_met_window |= has_met_window;
	stages->batch.count = kept;
}

static void run_on_rows(struct stages *stages)
{
	tsdl_reader *reader = stages->reader;
	size_t most = MOST_STAGED_ROWS;

	if (stages->by_kind[STAGE_SLICES])
		most = MIN(most, reader->limit - reader->delivered);
	if (stages->verdicts->len != reader->catalog.event_classes->len)
		judge_classes(stages);
	batch_reset(&stages->batch);
	stages->taken = 0;
	admit_rows(stages, merge_take(&reader->merge, stages->batch.rows, most));
	for (struct stage *const *stage = stages->list; *stage; stage++)
		if (stages->batch.count)
			(*stage)->run(*stage, &stages->batch);
	drop_omitted_rows(&stages->batch);
}

static void pass_gap(const struct stages *stages, struct gap gap)
{
	for (struct stage *const *stage = stages->list; *stage; stage++)
		if ((*stage)->pass_gap)
			(*stage)->pass_gap(*stage, &gap);
}

static void note_gap(struct stages *stages, const struct cursor *cursor, bool is_selected)
{
	const struct notice *notice = &cursor->decoder.notice;
	const tsdl_stream *stream = cursor->plan.stream;
	struct gap gap = { stream, INT64_MIN, NULL };

	if (cursor->kind != TSDL_STEP_LOSS) {
		if (cursor->kind == TSDL_STEP_DIAGNOSTIC &&
		    notice->diagnostic->severity == TSDL_SEVERITY_ERROR)
			pass_gap(stages, gap);
		return;
	}
	if (notice->loss.has_times)
		gap.end = notice->loss.end;
	if (notice->loss.kind == TSDL_LOSS_EVENTS) {
		struct lossy_packet lossy = { cursor, cursor->decoder.packet.serial, gap };

		g_array_append_val(stages->lossy_packets, lossy);
		if (!tsdl_packet_begin_time(&cursor->decoder.packet, &gap.end))
			gap.end = INT64_MIN;
	}
	gap.loss = is_selected ? &notice->loss : NULL;
	pass_gap(stages, gap);
}

static void leave_lossy_packets(struct stages *stages)
{
	for (guint i = stages->lossy_packets->len; i-- > 0;) {
		const struct lossy_packet *lossy =
			&g_array_index(stages->lossy_packets, struct lossy_packet, i);

		if (lossy->cursor->kind != TSDL_STEP_END &&
		    lossy->cursor->decoder.packet.serial == lossy->serial)
			continue;
		pass_gap(stages, lossy->gap);
		g_array_remove_index_fast(stages->lossy_packets, i);
	}
}

bool stages_take_step(struct stages *stages, tsdl_step_kind kind)
{
	const struct cursor *head = stages->reader->merge.head;

	leave_lossy_packets(stages);
	if (kind == TSDL_STEP_END || kind == TSDL_STEP_AGAIN)
		return true;
	if (kind == TSDL_STEP_EVENT) {
		run_on_rows(stages);
		return false;
	}
	const struct stream_plan *plan = plan_of(stages, head->plan.stream);
	bool is_selected = !stages->is_narrower || (is_in_partition(stages, plan) &&
						    cursor_notice_is_in(head, plan->window));

	note_gap(stages, head, is_selected);
	return is_selected;
}

size_t stages_take_rows(struct stages *stages, struct timed_row *rows, size_t most,
			const struct computed **computed)
{
	size_t count = MIN(most, stages->batch.count - stages->taken);

	memcpy(rows, stages->batch.rows + stages->taken, count * sizeof *rows);
	*computed = stages->batch.computed + stages->taken;
	stages->taken += count;
	return count;
}
