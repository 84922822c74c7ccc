#include "reader/shares.h"

#include "reader/scheduler.h"

enum {
	SHARES_PER_JOB = 32,
	MOST_HELD_LOSSES = 4096
};

struct share {
	struct workspace workspace;
	GArray *class_counts; /* of all shares that this task has read */
	const struct stream_plan *whole;
	struct stream_plan plan;

	tsdl_totals totals;
	GArray *losses;
	bool is_troubled; /* its messages may depend on what came before it */
	bool has_events;
	uint64_t first_cycles, last_cycles;
	int64_t last_key;
	struct packet_tally last_packet;
};

struct share_run {
	tsdl_reader *reader;
	const GArray *plans;
	GArray *class_counts;
	uint64_t share_bytes;
	struct scheduler *scheduler;
	guint next_plan,
		next_segment; /* of the next claim; the segment counts from its plan's first */

	struct stream_tally stream;
	uint64_t last_cycles;
	int64_t last_key;
};

static void add_times(tsdl_totals *totals, int64_t first, int64_t last)
{
	totals->first = totals->has_times ? MIN(totals->first, first) : first;
	totals->last = totals->has_times ? MAX(totals->last, last) : last;
	totals->has_times = true;
}

void totals_add(tsdl_totals *totals, const tsdl_totals *more)
{
	totals->events += more->events;
	totals->packets += more->packets;
	totals->discarded_events += more->discarded_events;
	totals->lost_packets += more->lost_packets;
	totals->losses += more->losses;
	if (more->has_times)
		add_times(totals, more->first, more->last);
}

void totals_add_step(tsdl_totals *totals, const tsdl_step *step)
{
	totals->packets += step->kind == TSDL_STEP_PACKET;
	if (step->kind != TSDL_STEP_LOSS)
		return;
	totals->losses++;
	*(step->loss->kind == TSDL_LOSS_EVENTS ? &totals->discarded_events
					       : &totals->lost_packets) += step->loss->count;
}

static uint64_t *class_count(GArray *class_counts, size_t index)
{
	if (G_UNLIKELY(index >= class_counts->len))
		g_array_set_size(class_counts, index + 1);
	return &g_array_index(class_counts, uint64_t, index);
}

void totals_add_rows(tsdl_totals *totals, GArray *class_counts, const struct timed_row *rows,
		     size_t count)
{
	size_t first = 0, end = count;
	int64_t first_ns = 0, last_ns = 0;

	totals->events += count;
	for (size_t i = 0; i < count; i++)
		++*class_count(class_counts, rows[i].row->program->event_class->index);
	while (first < end && !timed_row_time(&rows[first], &first_ns))
		first++;
	while (first < end && !timed_row_time(&rows[end - 1], &last_ns))
		end--;
	if (first < end)
		add_times(totals, first_ns, last_ns);
}

static void *new_share(void *data)
{
	struct share_run *run = data;
	tsdl_reader *reader = run->reader;
	struct share *share = g_new0(struct share, 1);

	workspace_init(&share->workspace, &reader->catalog, &reader->selection, 1);
	workspace_own_engines(&share->workspace);
	share->workspace.pool.progress = &reader->progress;
	share->class_counts = run->class_counts ? g_array_new(FALSE, TRUE, sizeof(uint64_t)) : NULL;
	share->losses = held_messages_new();
	return share;
}

static void free_share(void *data, void *task)
{
	struct share_run *run = data;
	struct share *share = task;

	for (guint i = 0; share->class_counts && i < share->class_counts->len; i++)
		*class_count(run->class_counts, i) += *class_count(share->class_counts, i);
	run->reader->merge.workspace.has_selected |= share->workspace.has_selected;
	run->reader->merge.workspace.has_matched |= share->workspace.has_matched;
	workspace_clear(&share->workspace);
	g_clear_pointer(&share->class_counts, g_array_unref);
	g_array_unref(share->losses);
	g_free(share);
}

static enum claim claim_share(void *data, void *task)
{
	struct share_run *run = data;
	struct share *share = task;

	for (; run->next_plan < run->plans->len; run->next_plan++, run->next_segment = 0) {
		const struct stream_plan *whole =
			&g_array_index(run->plans, struct stream_plan, run->next_plan);
		guint end = whole->first + run->next_segment;

		if (end >= whole->end)
			continue;
		share->whole = whole;
		share->plan = *whole;
		share->plan.first = end;
		for (uint64_t bytes = 0; end < whole->end && bytes <= run->share_bytes; end++)
			bytes += stream_segment(whole->stream, end)->end -
				 stream_segment(whole->stream, end)->offset;
		share->plan.end = end;
		run->next_segment = end - whole->first;
		return CLAIM_TASK;
	}
	return CLAIM_END;
}

static void take_step(struct share *share, struct cursor *cursor)
{
	tsdl_step step;

	stream_describe(&cursor->decoder, cursor->kind, &step);
	totals_add_step(&share->totals, &step);
	if (!step.diagnostic)
		return;
	held_messages_add(share->losses, &step)->key = cursor->key;
	share->is_troubled = step.kind != TSDL_STEP_LOSS || share->losses->len > MOST_HELD_LOSSES;
}

static void read_share(G_GNUC_UNUSED void *data, void *task)
{
	struct share *share = task;
	struct cursor *cursor = cursor_new(&share->workspace, &share->plan, LARGEST_WINDOW);
	const struct stream_decoder *decoder = &cursor->decoder;

	share->totals = (tsdl_totals){ 0 };
	share->is_troubled = false;
	g_array_set_size(share->losses, 0);
	while (!share->is_troubled && cursor->kind != TSDL_STEP_END) {
		if (share->class_counts)
			cursor_advance(cursor);
		else
			share->totals.events += cursor_count(cursor);
		if (share->class_counts && cursor->kind == TSDL_STEP_EVENT)
			totals_add_rows(&share->totals, share->class_counts, cursor->next,
					cursor->end - cursor->next);
		else
			take_step(share, cursor);
	}
	share->has_events = decoder->has_last_event;
	share->first_cycles = decoder->first_cycles;
	share->last_cycles = decoder->last_cycles;
	share->last_key = cursor->key;
	share->last_packet = decoder->tally;
	cursor_free(cursor);
}

struct share_run *share_run_start(tsdl_reader *reader, const GArray *plans, GArray *class_counts)
{
	struct share_run *run = g_new0(struct share_run, 1);
	unsigned jobs = MIN(reader_job_count(reader), descriptor_budget());

	run->reader = reader;
	run->plans = plans;
	run->class_counts = class_counts;
	run->share_bytes = reader->progress.total / jobs / SHARES_PER_JOB;
	run->stream.losses = held_messages_new();
	run->scheduler = scheduler_new(
		&(struct job){ run, new_share, free_share, claim_share, read_share }, jobs);
	return run;
}

/* The next share starts from what the scan of the packets found, so the reading must agree. */
static bool ends_as_assumed(const struct share *share)
{
	const struct packet_tally *found = &share->last_packet;
	const struct packet_tally *assumed =
		&stream_segment(share->plan.stream, share->plan.end - 1)->last;

	return share->plan.end == share->whole->end ||
	       (found->begin == assumed->begin && found->end == assumed->end &&
		found->sequence == assumed->sequence && found->discarded == assumed->discarded);
}

static void add_share(struct share_run *run, struct share *share)
{
	struct stream_tally *stream = &run->stream;

	stream->is_valid &= !share->is_troubled && ends_as_assumed(share) &&
			    (!share->has_events || share->first_cycles >= run->last_cycles);
	for (guint i = 0; stream->is_valid && i < share->losses->len; i++) {
		struct held_message *loss = &g_array_index(share->losses, struct held_message, i);

		loss->key = MAX(loss->key, run->last_key);
		g_array_append_val(stream->losses, *loss);
		loss->diagnostic = NULL;
	}
	totals_add(&stream->totals, &share->totals);
	run->last_cycles = share->has_events ? share->last_cycles : run->last_cycles;
	run->last_key = MAX(run->last_key, share->last_key);
}

const struct stream_tally *share_run_next(struct share_run *run)
{
	struct share *share;

	run->stream = (struct stream_tally){ .is_valid = true,
					     .losses = g_array_set_size(run->stream.losses, 0) };
	run->last_cycles = 0;
	run->last_key = INT64_MIN;
	while ((share = scheduler_next(run->scheduler))) {
		progress_report(&run->reader->progress);
		add_share(run, share);
		run->stream.plan = share->whole;
		if (share->plan.end == share->whole->end)
			return &run->stream;
	}
	return NULL;
}

void share_run_end(struct share_run *run)
{
	scheduler_free(run->scheduler);
	g_array_unref(run->stream.losses);
	g_free(run);
}
