/* Counting needs no merge: each stream is skimmed alone, and a long one in shares between threads.
 */
#include "reader/reader.h"

enum {
	WINDOW_BYTES = 128 << 10,
	SHARES_PER_JOB = 32,
	MOST_HELD_LOSSES = 256
};

struct held_loss {
	tsdl_diagnostic *diagnostic;
	uint64_t count;
};

/* Consecutive segments of one stream, and what a thread found in them. */
struct share {
	struct stream_plan plan;
	uint64_t count;
	GArray *losses;
	bool is_troubled; /* its messages may depend on what came before it */
	bool has_events;
	uint64_t first_cycles, last_cycles;
	struct packet_tally last_packet;
};

struct counter {
	struct workspace workspace;
	GArray *shares;
	atomic_uint *next_share;
};

/* Counts on until a step has a diagnostic, and returns false at the end. */
static bool count_to_diagnostic(struct cursor *cursor, uint64_t *count)
{
	for (;;) {
		if (!cursor->filters)
			*count += stream_skip_quickly(&cursor->decoder, UINT64_MAX);
		cursor_step_fully(cursor);
		*count += cursor->kind == TSDL_STEP_EVENT;
		if (cursor->kind != TSDL_STEP_EVENT && cursor->kind != TSDL_STEP_PACKET)
			return cursor->kind != TSDL_STEP_END;
	}
}

static uint64_t count_and_report(tsdl_reader *reader, const struct stream_plan *plan)
{
	struct cursor *cursor = cursor_new(&reader->merge.workspace, plan, WINDOW_BYTES);
	uint64_t count = 0;

	while (count_to_diagnostic(cursor, &count))
		reporter_add(&reader->reporter, cursor->decoder.notice.diagnostic,
			     cursor->decoder.notice.loss.count);
	cursor_free(cursor);
	return count;
}

static void clear_loss(void *data)
{
	diagnostic_free(((struct held_loss *)data)->diagnostic);
}

static void count_share(struct workspace *workspace, struct share *share)
{
	struct cursor *cursor = cursor_new(workspace, &share->plan, WINDOW_BYTES);
	struct stream_decoder *decoder = &cursor->decoder;
	uint64_t count = 0;

	while (!share->is_troubled && count_to_diagnostic(cursor, &count)) {
		struct held_loss loss = { g_steal_pointer(&decoder->notice.diagnostic),
					  decoder->notice.loss.count };

		g_array_append_val(share->losses, loss);
		share->is_troubled =
			cursor->kind != TSDL_STEP_LOSS || share->losses->len > MOST_HELD_LOSSES;
	}
	share->count = count;
	share->has_events = decoder->has_last_event;
	share->first_cycles = decoder->first_cycles;
	share->last_cycles = decoder->last_cycles;
	share->last_packet = decoder->tally;
	cursor_free(cursor);
}

static void *count_shares(void *data)
{
	struct counter *counter = data;

	for (unsigned i; (i = (*counter->next_share)++) < counter->shares->len;)
		count_share(&counter->workspace, &g_array_index(counter->shares, struct share, i));
	return NULL;
}

static void clear_share(void *data)
{
	g_array_unref(((struct share *)data)->losses);
}

static GArray *make_shares(const GArray *plans, uint64_t share_bytes)
{
	GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct share));

	g_array_set_clear_func(shares, clear_share);
	for (guint i = 0; i < plans->len; i++) {
		const struct stream_plan *plan = &g_array_index(plans, struct stream_plan, i);

		for (guint next = plan->first; next < plan->end;) {
			struct share share = { .plan = *plan,
					       .losses = g_array_new(FALSE, FALSE,
								     sizeof(struct held_loss)) };

			g_array_set_clear_func(share.losses, clear_loss);
			share.plan.first = next;
			for (uint64_t bytes = 0; next < plan->end && bytes <= share_bytes; next++)
				bytes += stream_segment(plan->stream, next)->end -
					 stream_segment(plan->stream, next)->offset;
			share.plan.end = next;
			g_array_append_val(shares, share);
		}
	}
	return shares;
}

/* Whether reading the shares of one stream in a row would have said just what they say. */
static bool shares_fit_together(const struct share *shares, size_t count)
{
	uint64_t last_cycles = 0;

	for (const struct share *share = shares; share < shares + count; share++) {
		const struct packet_tally *assumed =
			&stream_segment(share->plan.stream, share->plan.end - 1)->last;
		const struct packet_tally *found = &share->last_packet;

		if (share->is_troubled || (share->has_events && share->first_cycles < last_cycles))
			return false;
		if (count > 1 && (found->begin != assumed->begin || found->end != assumed->end ||
				  found->sequence != assumed->sequence ||
				  found->discarded != assumed->discarded))
			return false;
		last_cycles = share->has_events ? share->last_cycles : last_cycles;
	}
	return true;
}

static uint64_t add_up_stream(tsdl_reader *reader, const struct stream_plan *plan,
			      const struct share *shares, size_t share_count)
{
	uint64_t count = 0;

	if (!shares_fit_together(shares, share_count))
		return count_and_report(reader, plan);
	for (const struct share *share = shares; share < shares + share_count; share++) {
		count += share->count;
		for (guint i = 0; i < share->losses->len; i++) {
			const struct held_loss *loss =
				&g_array_index(share->losses, struct held_loss, i);

			reporter_add(&reader->reporter, loss->diagnostic, loss->count);
		}
	}
	return count;
}

static uint64_t count_in_threads(tsdl_reader *reader, const GArray *plans, unsigned jobs)
{
	g_autoptr(GArray) shares =
		make_shares(plans, reader->progress.total / jobs / SHARES_PER_JOB);
	g_autofree struct counter *counters = g_new0(struct counter, jobs);
	atomic_uint next_share = 0;
	uint64_t count = 0;

	for (unsigned i = 0; i < jobs; i++) {
		counters[i] = (struct counter){ .shares = shares, .next_share = &next_share };
		workspace_init(&counters[i].workspace, &reader->catalog, &reader->selection, 1);
		counters[i].workspace.pool.progress = &reader->progress;
		counters[i].workspace.pool.reports_progress = !i;
		if (i)
			workspace_own_engines(&counters[i].workspace);
	}
	run_in_threads(count_shares, counters, sizeof *counters, jobs);
	for (unsigned i = 0; i < jobs; i++) {
		reader->merge.workspace.has_selected |= counters[i].workspace.has_selected;
		workspace_clear(&counters[i].workspace);
	}
	for (guint first = 0, end = 0; first < shares->len; first = end) {
		const struct share *own = &g_array_index(shares, struct share, first);
		const tsdl_stream *stream = own->plan.stream;

		while (end < shares->len &&
		       g_array_index(shares, struct share, end).plan.stream == stream)
			end++;
		count += add_up_stream(reader,
				       &g_array_index(plans, struct stream_plan, stream->index),
				       own, end - first);
	}
	return count;
}

bool tsdl_reader_count(tsdl_reader *reader, uint64_t *count, tsdl_error **error)
{
	g_autoptr(GArray) plans = reader_hand_over(reader);
	unsigned jobs = reader_job_count(reader);

	*count = 0;
	if (!plans) {
		while (reader_next(reader, error))
			++*count;
		return !reader->reporter.first_error;
	}
	if (jobs > 1)
		*count = count_in_threads(reader, plans, jobs);
	for (guint i = 0; jobs == 1 && i < plans->len; i++)
		*count += count_and_report(reader, &g_array_index(plans, struct stream_plan, i));
	return reader_take_back(reader, reader->merge.workspace.has_selected, error);
}
