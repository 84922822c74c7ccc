/* Threads, slices and statistics through the C API. test_stats.py checks the figures in depth. */
#include <criterion/criterion.h>
#include <errno.h>
#include <tsdl/tsdl.h>

#include "base/error.h"

enum {
	SAMPLE_REQUESTS = 100
};

static tsdl_reader *reader;
static tsdl_statistics *table;
static tsdl_error *error;

static void open_sample(void)
{
	reader = tsdl_reader_open(SOURCE_DIR "/testdata/lttng", NULL, NULL);
	cr_assert_not_null(reader);
}

static void tear_down(void)
{
	tsdl_statistics_free(table);
	tsdl_reader_free(reader);
	tsdl_error_free(error);
}

TestSuite(analysis, .init = open_sample, .fini = tear_down);

static const tsdl_cell *cell_of_kind(size_t row, size_t column, tsdl_cell_kind kind)
{
	const tsdl_cell *cell = tsdl_statistics_cell(table, row, column);

	cr_assert(cell && cell->kind == kind);
	return cell;
}

Test(analysis, a_thread_is_that_of_the_context)
{
	size_t count = 0;

	tsdl_reader_track_threads(reader);
	for (const tsdl_event *event; (event = tsdl_reader_next(reader, &error));) {
		tsdl_thread thread = tsdl_event_thread(event);

		if (strcmp(tsdl_event_name(event), "demo:request_begin") != 0)
			continue;
		cr_assert_eq(thread.pid, 25954);
		cr_assert_str_eq(thread.name, thread.tid == 25957 ? "worker-0" : "worker-1");
		cr_assert_neq(thread.cpu, TSDL_UNKNOWN_ID);
		count++;
	}
	cr_assert_eq(count, SAMPLE_REQUESTS);
}

Test(analysis, threads_are_unknown_unless_tracked)
{
	tsdl_thread thread = tsdl_event_thread(tsdl_reader_next(reader, &error));

	cr_assert(thread.tid == TSDL_UNKNOWN_ID && thread.pid == TSDL_UNKNOWN_ID && !thread.name);
}

Test(analysis, a_table_outlives_its_reader)
{
	cr_assert(tsdl_reader_statistics(reader, NULL, &table, &error));
	g_clear_pointer(&reader, tsdl_reader_free);
	cr_assert_eq(tsdl_statistics_column_count(table), 2);
	cr_assert_str_eq(tsdl_statistics_column_name(table, 1), "count");
	cr_assert_str_eq(cell_of_kind(0, 0, TSDL_CELL_TEXT)->as.text.bytes, "demo:request_begin");
	cr_assert_eq(cell_of_kind(0, 1, TSDL_CELL_UNSIGNED)->as.uint, SAMPLE_REQUESTS);
	cr_assert_null(tsdl_statistics_column_name(table, 2));
	cr_assert_null(tsdl_statistics_cell(table, 0, 2));
	cr_assert_null(tsdl_statistics_cell(table, tsdl_statistics_row_count(table), 0));
}

Test(analysis, the_summary_is_that_of_the_single_slices)
{
	tsdl_statistics_options options = { .size = sizeof options,
					    .subject = TSDL_SUBJECT_SLICES };
	tsdl_slices *slices = tsdl_slices_new(reader, NULL, 0, &error);
	uint64_t total = 0, longest = 0;

	for (const tsdl_slice *slice; (slice = tsdl_slices_next(slices, &error));) {
		total += slice->duration;
		longest = MAX(longest, slice->duration);
	}
	tsdl_slices_free(slices);
	tsdl_reader_free(reader);
	open_sample();
	cr_assert(tsdl_reader_statistics(reader, &options, &table, &error));
	cr_assert_eq(tsdl_statistics_row_count(table), 1);
	cr_assert_eq(cell_of_kind(0, 1, TSDL_CELL_UNSIGNED)->as.uint, SAMPLE_REQUESTS);
	cr_assert_eq(cell_of_kind(0, 2, TSDL_CELL_UNSIGNED)->as.uint, total);
	cr_assert_eq(cell_of_kind(0, 6, TSDL_CELL_UNSIGNED)->as.uint, longest);
}

Test(analysis, wrong_options_give_no_table_and_consume_nothing)
{
	const tsdl_statistics_options wrong[] = {
		{ .size = sizeof *wrong, .histogram = true },
		{ .size = sizeof *wrong, .subject = TSDL_SUBJECT_CPU, .of = "bytes" },
		{ .size = sizeof *wrong, .of = "absent" },
		{ .size = sizeof *wrong, .by = (const char *[]){ "$tid", "$tid", NULL } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
		cr_assert_not(tsdl_reader_statistics(reader, &wrong[i], &table, &error));
		cr_assert(error && !table);
		g_clear_pointer(&error, tsdl_error_free);
	}
	cr_assert(tsdl_reader_statistics(reader, NULL, &table, &error));
	cr_assert_eq(cell_of_kind(0, 1, TSDL_CELL_UNSIGNED)->as.uint, SAMPLE_REQUESTS);
}

static int refuse(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const void *bytes,
		  G_GNUC_UNUSED size_t size)
{
	return ENOSPC;
}

Test(analysis, a_failing_sink_is_an_error)
{
	cr_assert(tsdl_reader_statistics(reader, NULL, &table, &error));
	cr_assert_not(tsdl_statistics_write(table, TSDL_STATISTICS_CSV,
					    &(tsdl_sink){ refuse, NULL }, &error));
	cr_assert_not_null(error);
}
