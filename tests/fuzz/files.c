/* Targets that go through the reader, on files in a temporary folder. */
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "tests/reference/ways.h"

enum {
	MOST_STREAMS = 4,
	MOST_EVENTS = 2000,
	MOST_COMPARED = 40,
};

static const char *const files[] = { "s0",       "s1",  "s2",           "s3",
				     "metadata", "log", "index/s0.idx", "index" };
static char *folder;

static void remove_file(const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	g_remove(path);
}

static void remove_folder(void)
{
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		remove_file(files[i]);
	g_rmdir(folder);
}

static void write_file(const char *name, const void *bytes, size_t size)
{
	if (!folder) {
		folder = g_dir_make_tmp("tsdl-fuzz-XXXXXX", NULL);
		g_assert_nonnull(folder);
		atexit(remove_folder);
	}

	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);

	g_mkdir(parent, 0700);
	g_remove(path);
	g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE,
					       0600, NULL));
}

static void observe(void *data, const tsdl_diagnostic *diagnostic)
{
	(void)data;
	check_diagnostic(diagnostic);
}

static tsdl_reader *open_reader(const char *path, bool file_order)
{
	tsdl_reader_options options = { .size = sizeof options, .file_order = file_order };
	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(path, &options, &error);

	g_assert_true(reader || error);
	consume_error(&error);
	if (reader)
		tsdl_reader_on_diagnostic(reader, observe, NULL);
	return reader;
}

static uint64_t count_and_free(tsdl_reader *reader)
{
	tsdl_error *error = NULL;
	uint64_t count = 0;

	tsdl_reader_count(reader, &count, &error);
	consume_error(&error);
	tsdl_reader_free(reader);
	return count;
}

static void touch_field(const tsdl_field *field, unsigned *budget)
{
	const char *labels[2];
	char digits[32];
	size_t size;
	const char *text = tsdl_field_string(field, &size);

	g_free(g_memdup2(text, size));
	text = (const char *)tsdl_field_bytes(field, &size);
	g_free(g_memdup2(text, size));
	tsdl_field_double(field);
	tsdl_field_decimal(field, digits, sizeof digits);
	tsdl_field_labels(field, labels, G_N_ELEMENTS(labels));
	for (tsdl_field child = tsdl_field_child(field, 0); child.type && *budget;
	     tsdl_field_next(field, &child)) {
		--*budget;
		touch_field(&child, budget);
	}
}

/* Reads fields, those of rejected events too. Returns the events, and the time of a late one. */
static uint64_t step_through(tsdl_reader *reader, int64_t *time)
{
	uint64_t events = 0;
	unsigned budget = 1000;

	for (const tsdl_step *step; (step = tsdl_reader_step(reader))->kind != TSDL_STEP_END;) {
		bool is_event = step->kind == TSDL_STEP_EVENT;

		g_assert_cmpint(step->kind, !=, TSDL_STEP_AGAIN);
		events += is_event;
		if (is_event && (events & (events - 1)) == 0)
			tsdl_event_time(step->event, time);
		for (tsdl_scope scope = 0; scope <= TSDL_SCOPE_PAYLOAD && (budget || !is_event);
		     scope++) {
			unsigned own_budget = 100;
			tsdl_field root = step->event    ? tsdl_event_scope(step->event, scope)
					  : step->packet ? tsdl_packet_scope(step->packet, scope)
							 : (tsdl_field){ 0 };

			touch_field(&root, is_event ? &budget : &own_budget);
		}
	}
	return events;
}

static void export_arrow(tsdl_reader *reader)
{
	tsdl_arrow_options options = { .size = sizeof options, .batch_rows = 7 };
	tsdl_error *error = NULL;
	tsdl_arrow *arrow = tsdl_arrow_new(reader, &options, &error);
	struct ArrowSchema schema;
	struct ArrowArray batch;
	size_t table;

	while (arrow && tsdl_arrow_next(arrow, &table, &batch, &error)) {
		g_assert_true(tsdl_arrow_schema(arrow, table, &schema));
		g_assert_cmpint(schema.n_children, ==, batch.n_children);
		schema.release(&schema);
		batch.release(&batch);
	}
	tsdl_arrow_free(arrow);
	consume_error(&error);
}

enum job {
	JOB_TEXT,
	JOB_JSON_LINES,
	JOB_CSV,
	JOB_CHROME,
	JOB_PERFETTO,
	JOB_ARROW,
	JOB_THREADS,
	JOB_BATCHES,
	JOB_PARTITIONS,
	JOB_COUNT
};

static GString *export(const char *path, enum job job, unsigned threads)
{
	GString *text = g_string_new(NULL);
	tsdl_reader *reader = open_reader(path, false);
	tsdl_sink sink = sink_into(text);
	tsdl_error *error = NULL;

	tsdl_reader_set_limit(reader, MOST_EVENTS);
	tsdl_reader_set_jobs(reader, threads);
	if (job == JOB_TEXT)
		tsdl_export_text(reader, NULL, &sink, &error);
	else if (job == JOB_JSON_LINES)
		tsdl_export_jsonl(reader, &sink, &error);
	else if (job == JOB_CSV)
		tsdl_export_csv(reader, NULL, &sink, &error);
	else if (job == JOB_CHROME)
		tsdl_export_chrome(reader, NULL, &sink, &error);
	else if (job == JOB_PERFETTO)
		tsdl_export_perfetto(reader, NULL, &sink, &error);
	else
		export_arrow(g_steal_pointer(&reader));
	if (job != JOB_TEXT && job != JOB_PERFETTO &&
	    !(error && tsdl_error_get_code(error) == TSDL_ERROR_WRITE))
		g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
	/* The sink stops taking bytes at a place that depends on the size of the writes. */
	if (error && tsdl_error_get_code(error) == TSDL_ERROR_WRITE)
		g_string_free(g_steal_pointer(&text), TRUE);
	consume_error(&error);
	tsdl_reader_free(reader);
	return text;
}

/* A second thread starts with the first batch, however small the trace is. */
static void export_twice(const char *path, enum job job)
{
	g_autoptr(GString) alone = export(path, job, 1), threaded = export(path, job, 3);

	g_assert_true(!alone || !threaded || g_string_equal(alone, threaded));
}

static void compare_ways(const char *path, enum job job)
{
	tsdl_reader *plain = open_reader(path, false), *other = open_reader(path, false);
	uint64_t events;

	tsdl_reader_set_jobs(other, 3);
	if (job == JOB_BATCHES) {
		tsdl_reader_set_limit(plain, MOST_COMPARED);
		tsdl_reader_set_limit(other, MOST_COMPARED);
	}
	g_autofree char *difference = job == JOB_BATCHES ? compare_batches(plain, other, &events)
							 : compare_summary(plain, other);

	g_assert_cmpstr(difference, ==, NULL);
	tsdl_reader_free(plain);
	tsdl_reader_free(other);
}

static uint64_t count_with_threads(const char *path)
{
	tsdl_reader *reader = open_reader(path, false);

	tsdl_reader_set_jobs(reader, 2);
	return count_and_free(reader);
}

static uint64_t count_in_partitions(const char *path)
{
	uint64_t events = 0;

	for (size_t part = 0; part < 3; part++) {
		tsdl_reader *reader = open_reader(path, false);

		g_assert_true(tsdl_reader_select_partition(reader, part, 3, NULL));
		events += count_and_free(reader);
	}
	return events;
}

/* Every way to read must find the same events. Each input tries one, chosen by its size. */
static void exercise(const char *path, size_t size)
{
	tsdl_reader *reader = open_reader(path, false);
	enum job job = size % JOB_COUNT;
	int64_t time = 0;

	if (!reader)
		return;

	uint64_t events = step_through(reader, &time);

	if (tsdl_reader_seek(reader, time, NULL))
		g_assert_cmpuint(step_through(reader, &time), <=, events);
	g_assert_true(tsdl_reader_seek(reader, INT64_MIN, NULL));
	g_assert_cmpuint(count_and_free(reader), ==, events);
	if (job == JOB_THREADS)
		g_assert_cmpuint(count_with_threads(path), ==, events);
	if (job == JOB_THREADS || job == JOB_BATCHES)
		compare_ways(path, job);
	else if (job == JOB_PARTITIONS)
		g_assert_cmpuint(count_in_partitions(path), ==, events);
	else
		export_twice(path, job);
	if (size % 4 == 0 && (reader = open_reader(path, true))) {
		step_through(reader, &time);
		tsdl_reader_free(reader);
	}
}

void fuzz_reader(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = bytes + size, *at = size ? memchr(bytes, 0, size) : NULL;

	if (!at)
		return;
	write_file("metadata", bytes, (size_t)(at++ - bytes));
	for (int i = 0; i < MOST_STREAMS; i++) {
		const uint8_t *next =
			memmem(at, (size_t)(end - at), STREAM_SEPARATOR, strlen(STREAM_SEPARATOR));

		if (at < end)
			write_file(files[i], at, (size_t)((next ? next : end) - at));
		else
			remove_file(files[i]);
		at = next ? next + strlen(STREAM_SEPARATOR) : end;
	}
	exercise(folder, size);
}

void fuzz_event_log(const uint8_t *bytes, size_t size)
{
	write_file("log", bytes, size);

	g_autofree char *path = g_build_filename(folder, "log", NULL);
	tsdl_diagnostics *findings = tsdl_lint_path(path, NULL, NULL);

	check_diagnostics(findings);
	tsdl_diagnostics_free(findings);
	exercise(path, size);
}

static void copy_sample(const char *from, const char *to)
{
	g_autofree char *path = g_build_filename(SOURCE_DIR, "testdata/lttng", from, NULL);
	g_autofree char *bytes = NULL;
	gsize size;

	g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
	write_file(to, bytes, size);
}

/* The stream file decides, so no index may change what is read. */
void fuzz_index(const uint8_t *bytes, size_t size)
{
	static GArray *times;
	tsdl_reader *reader;
	int64_t time;

	if (!times) {
		copy_sample("metadata", "metadata");
		copy_sample("chan_0", "s0");
		times = g_array_new(false, false, sizeof time);
		reader = open_reader(folder, false);
		for (const tsdl_event *event; (event = tsdl_reader_next(reader, NULL));)
			if (tsdl_event_time(event, &time))
				g_array_append_val(times, time);
		tsdl_reader_free(reader);
	}
	write_file("index/s0.idx", bytes, size);
	reader = open_reader(folder, false);
	for (unsigned skipped = 0; skipped < times->len; skipped += 45) {
		uint64_t count;

		g_assert_true(
			tsdl_reader_seek(reader, g_array_index(times, int64_t, skipped), NULL));
		g_assert_true(tsdl_reader_count(reader, &count, NULL));
		g_assert_cmpuint(count, ==, times->len - skipped);
	}
	tsdl_reader_free(reader);
	if (size % 4 == 0)
		g_assert_cmpuint(count_in_partitions(folder), ==, times->len);
}
