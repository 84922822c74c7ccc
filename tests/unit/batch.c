/* What only the API can ask of batches and the merge. tests/reference/ways.c checks the values. */
#include <criterion/criterion.h>
#include <tsdl/tsdl.h>

static tsdl_reader *open_sample(void)
{
	tsdl_reader *reader = tsdl_reader_open(SOURCE_DIR "/testdata/lttng", NULL, NULL);

	cr_assert_not_null(reader);
	return reader;
}

static int64_t time_of(const tsdl_event *event)
{
	int64_t time;

	cr_assert(event && tsdl_event_time(event, &time));
	return time;
}

Test(batch, mixes_with_single_events_and_obeys_the_limit)
{
	tsdl_reader *plain = open_sample(), *mixed = open_sample();
	size_t count = 0;

	tsdl_reader_set_limit(mixed, 250);
	for (const tsdl_event *event; (event = tsdl_reader_next(mixed, NULL));) {
		cr_assert_eq(time_of(event), time_of(tsdl_reader_next(plain, NULL)));

		tsdl_batch *batch = tsdl_reader_next_batch(mixed, NULL);

		for (size_t row = 0; row < tsdl_batch_row_count(batch); row++)
			cr_assert_eq(tsdl_batch_times(batch)[row],
				     time_of(tsdl_reader_next(plain, NULL)));
		count += 1 + tsdl_batch_row_count(batch);
	}
	cr_expect_eq(count, 250);
	tsdl_reader_free(plain);
	tsdl_reader_free(mixed);
}

Test(batch, what_is_not_there_is_null)
{
	tsdl_reader *reader = open_sample();
	tsdl_batch *batch = tsdl_reader_next_batch(reader, NULL);
	size_t groups = tsdl_batch_group_count(batch), count = 1;

	cr_expect_not_null(tsdl_batch_column(batch, 0, "packet.cpu_id"));
	cr_expect_null(tsdl_batch_column(batch, 0, "payload.absent"));
	cr_expect_null(tsdl_batch_column(batch, groups, "packet.cpu_id"));
	cr_expect_null(tsdl_batch_event(batch, tsdl_batch_row_count(batch)));
	cr_expect(!tsdl_batch_columns(batch, groups, &count) && !count);
	cr_expect(!tsdl_batch_group_count(NULL) && !tsdl_batch_times(NULL));
	tsdl_reader_free(reader);
}

Test(batch, a_row_without_the_field_is_marked)
{
	tsdl_reader *reader = open_sample();
	size_t compact = 0, rows = 0;

	for (tsdl_batch *batch; (batch = tsdl_reader_next_batch(reader, NULL));) {
		for (size_t group = 0; group < tsdl_batch_group_count(batch); group++) {
			const tsdl_column *one =
				tsdl_batch_column(batch, group, "header.v.compact");
			const tsdl_column *other =
				tsdl_batch_column(batch, group, "header.v.extended.timestamp");

			for (size_t i = 0; i < one->count; i++, rows++) {
				cr_assert_neq(one->is_present[i], other->is_present[i]);
				cr_assert_eq(other->as.uint[i] == 0, one->is_present[i]);
				compact += one->is_present[i];
			}
		}
	}
	cr_expect(rows == 280 && compact > 0 && compact < rows);
	tsdl_reader_free(reader);
}

/* Rows are merged ahead of the caller, and must then go back to their streams. */
Test(batch, a_selection_made_while_reading_applies_from_the_next_event)
{
	for (int skipped = 1; skipped < 280; skipped += 13) {
		tsdl_reader *plain = open_sample(), *narrowed = open_sample();

		for (int i = 0; i < skipped; i++)
			cr_assert(tsdl_reader_next(plain, NULL) &&
				  tsdl_reader_next(narrowed, NULL));
		tsdl_reader_select_events(narrowed, "demo:request_end");
		for (const tsdl_event *event; (event = tsdl_reader_next(plain, NULL));)
			if (strcmp(tsdl_event_name(event), "demo:request_end") == 0)
				cr_assert_eq(time_of(event),
					     time_of(tsdl_reader_next(narrowed, NULL)));
		cr_expect_null(tsdl_reader_next(narrowed, NULL));
		tsdl_reader_free(plain);
		tsdl_reader_free(narrowed);
	}
}

Test(paths, a_bare_name_is_the_payloads_or_else_a_contexts)
{
	tsdl_reader *reader = open_sample();

	tsdl_reader_select_events(reader, "demo:request_end");

	const tsdl_event *event = tsdl_reader_next(reader, NULL);
	const char *pairs[][2] = { { "bytes", "payload.bytes" },
				   { "cpu_id", "packet.cpu_id" },
				   { "packet.cpu_id", "packet.cpu_id" } };

	for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
		tsdl_field bare = tsdl_event_find(event, pairs[i][0]);
		tsdl_field full = tsdl_event_field(event, pairs[i][1]);

		cr_expect(bare.type && bare.type == full.type && bare.position == full.position);
	}
	cr_expect_null(tsdl_event_field(event, "bytes").type);
	cr_expect_null(tsdl_event_find(event, "magic").type);
	tsdl_reader_free(reader);
}

Test(paths, a_slip_gets_a_suggestion)
{
	tsdl_reader *reader = open_sample();
	const tsdl_event_class *event_class = tsdl_metadata_find_event_class_by_name(
		tsdl_trace_metadata(tsdl_reader_trace(reader, 0)), "demo:request_end");
	const char *slips[] = { "payload.byts", "paylod.bytes", "common.bytes", "bytes" };

	for (size_t i = 0; i < sizeof slips / sizeof *slips; i++) {
		tsdl_error *error = NULL;

		cr_expect_null(tsdl_path_new(event_class, slips[i], &error));
		cr_expect_not_null(
			strstr(tsdl_error_message(error), "did you mean 'payload.bytes'?"));
		tsdl_error_free(error);
	}
	tsdl_reader_free(reader);
}

Test(batch, a_copy_outlasts_further_steps)
{
	tsdl_reader *reader = open_sample();
	const uint32_t rows[] = { 2, 0 }, beyond = UINT32_MAX;
	tsdl_batch *batch;

	do
		cr_assert_neq(tsdl_reader_step_batch(reader, &batch, NULL), TSDL_STEP_END);
	while (tsdl_batch_row_count(batch) < 3);

	int64_t first = tsdl_batch_times(batch)[0], third = tsdl_batch_times(batch)[2];
	tsdl_field field = tsdl_event_find(tsdl_batch_event(batch, 0), "vtid");
	uint64_t tid = tsdl_field_uint(&field);
	tsdl_batch *copy = tsdl_batch_copy(batch, rows, 2);

	cr_expect(!tsdl_batch_copy(batch, &beyond, 1) && !tsdl_batch_copy(NULL, rows, 1));
	while (tsdl_reader_step_batch(reader, &batch, NULL) != TSDL_STEP_END)
		continue;
	cr_expect_eq(tsdl_batch_times(copy)[0], third);
	cr_expect_eq(tsdl_batch_times(copy)[1], first);
	field = tsdl_event_find(tsdl_batch_event(copy, 1), "vtid");
	cr_expect(tid && tsdl_field_uint(&field) == tid);
	tsdl_reader_free(reader);
	tsdl_batch_free(copy);
}
