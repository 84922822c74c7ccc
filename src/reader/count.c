/*
 * Counting needs no merge: the streams are read one by one, and their messages come in that order.
 */
#include <tsdl/batch.h>

#include "base/null_handle.h"
#include "reader/shares.h"

static uint64_t count_stream(tsdl_reader *reader, const struct stream_plan *plan)
{
	struct cursor *cursor = cursor_new(&reader->merge.workspace, plan, LARGEST_WINDOW);
	const struct notice *notice = &cursor->decoder.notice;
	uint64_t count = cursor_count(cursor);

	for (; cursor->kind != TSDL_STEP_END; count += cursor_count(cursor))
		if (notice->diagnostic)
			reporter_add(&reader->reporter, notice->diagnostic, notice->loss.count);
	cursor_free(cursor);
	return count;
}

static uint64_t count_in_shares(tsdl_reader *reader, const GArray *plans)
{
	struct share_run *run = share_run_start(reader, plans, NULL);
	uint64_t count = 0;

	for (const struct stream_tally *stream; (stream = share_run_next(run));) {
		if (stream->is_valid)
			held_messages_report(stream->losses, &reader->reporter);
		count += stream->is_valid ? stream->totals.events
					  : count_stream(reader, stream->plan);
	}
	share_run_end(run);
	return count;
}

bool tsdl_reader_count(tsdl_reader *reader, uint64_t *count, tsdl_error **error)
{
	*count = 0;
	if (!reader)
		return error_null(error);
	g_autoptr(GArray) plans = reader_hand_over(reader);

	if (!plans) {
		for (const tsdl_batch *batch; (batch = tsdl_reader_next_batch(reader, error));)
			*count += tsdl_batch_row_count(batch);
		return !reader->reporter.first_error;
	}
	if (reader_job_count(reader) > 1)
		*count = count_in_shares(reader, plans);
	else
		for (guint i = 0; i < plans->len; i++)
			*count +=
				count_stream(reader, &g_array_index(plans, struct stream_plan, i));
	return reader_take_back(reader, error);
}
