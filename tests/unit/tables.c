/* Ownership in the Arrow export, where sanitizers can see it. test_tables.py checks the values. */
#include <criterion/criterion.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <tsdl/arrow.h>
#include <tsdl/field.h>
#include <tsdl/reader.h>
#include <tsdl/tables.h>

#include "base/error.h"

enum {
	SAMPLE_EVENTS = 280
};

static tsdl_reader *open_sample(void)
{
	tsdl_reader *reader = tsdl_reader_open(SOURCE_DIR "/testdata/lttng", NULL, NULL);

	cr_assert_not_null(reader);
	return reader;
}

static tsdl_arrow *open_columns(const char *const *columns, size_t rows, tsdl_error **error)
{
	tsdl_arrow_options options = { .size = sizeof options,
				       .columns = columns,
				       .batch_rows = rows };

	return tsdl_arrow_new(open_sample(), &options, error);
}

Test(arrow, one_pass_fills_all_tables)
{
	tsdl_error *error = NULL;
	tsdl_arrow *arrow = open_columns(NULL, 7, &error);
	struct ArrowSchema schema;
	struct ArrowArray batch;
	int64_t rows = 0;

	for (size_t table; tsdl_arrow_next(arrow, &table, &batch, &error);) {
		cr_assert(tsdl_arrow_schema(arrow, table, &schema));
		cr_assert_eq(batch.n_children, schema.n_children);
		cr_assert(batch.length >= 1 && batch.length <= 7 && !batch.null_count);
		rows += batch.length;
		batch.release(&batch);
		schema.release(&schema);
		cr_assert(!batch.release && !schema.release);
	}
	cr_assert_null(error);
	cr_assert_eq(rows, SAMPLE_EVENTS);
	cr_assert_null(tsdl_arrow_table_name(arrow, tsdl_arrow_table_count(arrow)));
	cr_assert_not(tsdl_arrow_schema(arrow, tsdl_arrow_table_count(arrow), &schema));
	tsdl_arrow_free(arrow);
}

Test(arrow, a_moved_column_outlives_everything)
{
	static const char *const columns[] = { "ts", "trace", NULL };
	struct ArrowArrayStream stream;
	struct ArrowSchema schema;
	struct ArrowArray batch;

	cr_assert(tsdl_arrow_into_stream(open_columns(columns, 3, NULL), "demo:alloc", &stream,
					 NULL));
	cr_assert_eq(stream.get_schema(&stream, &schema), 0);
	cr_assert_eq(stream.get_next(&stream, &batch), 0);
	stream.release(&stream);

	struct ArrowSchema field = *schema.children[1];
	struct ArrowArray column = *batch.children[1];

	schema.children[1]->release = NULL;
	batch.children[1]->release = NULL;
	schema.release(&schema);
	batch.release(&batch);
	cr_assert_str_eq(field.name, "trace");
	cr_assert_str_eq(field.dictionary->format, "u");
	cr_assert_eq(column.length, 3);
	cr_assert_eq(*(const char *)column.dictionary->buffers[2], '.');
	field.release(&field);
	column.release(&column);
}

Test(arrow, a_stream_needs_one_name)
{
	static const char *const names[] = { NULL, "absent" };
	struct ArrowArrayStream stream;

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autoptr(tsdl_error) error = NULL;

		cr_assert_not(tsdl_arrow_into_stream(open_columns(NULL, 0, NULL), names[i], &stream,
						     &error));
		cr_assert_eq(tsdl_error_get_code(error), TSDL_ERROR_ARGUMENT);
		cr_assert_null(stream.release);
	}
}

Test(arrow, cancelling_fails_the_stream)
{
	tsdl_arrow *arrow = open_columns(NULL, 1, NULL);
	struct ArrowArrayStream stream;
	struct ArrowArray batch;

	cr_assert(tsdl_arrow_into_stream(arrow, "demo:log", &stream, NULL));
	tsdl_arrow_cancel(arrow, "enough");
	cr_assert_eq(stream.get_next(&stream, &batch), EINVAL);
	cr_assert_not_null(strstr(stream.get_last_error(&stream), "enough"));
	stream.release(&stream);
}

/* A trace that is followed. An event is a byte for its class, then one for its field. */
struct growing {
	char *folder;
	tsdl_reader *reader;
	unsigned class_count;
};

static void append(const struct growing *trace, const char *file, const void *bytes, size_t size)
{
	g_autofree char *path = g_build_filename(trace->folder, file, NULL);
	FILE *stream = fopen(path, "ab");

	cr_assert(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0);
}

static void add_event(const struct growing *trace, uint8_t id)
{
	append(trace, "stream", (uint8_t[]){ id, 7 }, 2);
}

static void add_class_and_event(struct growing *trace, const char *name, const char *field)
{
	g_autofree char *text =
		g_strdup_printf("event { name = %s; id = %u; fields := struct { u8 %s; }; };\n",
				name, trace->class_count, field);

	append(trace, "metadata", text, strlen(text));
	add_event(trace, trace->class_count++);
}

static struct growing start_growing(const char *name)
{
	static const char prelude[] = "/* CTF 1.8 */ typealias integer { size = 8; } := u8;\n"
				      "trace { major = 1; minor = 8; byte_order = le; };\n"
				      "stream { event.header := struct { u8 id; }; };\n";
	struct growing trace = { .folder = g_dir_make_tmp(NULL, NULL) };
	tsdl_reader_options options = { .size = sizeof options, .follow = true };

	append(&trace, "metadata", prelude, strlen(prelude));
	add_class_and_event(&trace, name, "n");
	trace.reader = tsdl_reader_open(trace.folder, &options, NULL);
	cr_assert_not_null(trace.reader);
	return trace;
}

static void remove_growing(struct growing *trace)
{
	g_autofree char *metadata = g_build_filename(trace->folder, "metadata", NULL);
	g_autofree char *stream = g_build_filename(trace->folder, "stream", NULL);

	cr_assert(!g_remove(metadata) && !g_remove(stream) && !g_rmdir(trace->folder));
	g_free(trace->folder);
}

static void expect_batch(tsdl_arrow *arrow, const char *name)
{
	struct ArrowArray batch;
	size_t table;

	cr_assert(tsdl_arrow_next(arrow, &table, &batch, NULL));
	cr_assert_str_eq(tsdl_arrow_table_name(arrow, table), name);
	cr_assert_eq(*(const uint8_t *)batch.children[batch.n_children - 1]->buffers[1], 7);
	batch.release(&batch);
}

Test(arrow, late_metadata_adds_tables_but_no_columns, .timeout = 60)
{
	struct growing trace = start_growing("old");
	tsdl_arrow_options options = { .size = sizeof options, .batch_rows = 1 };
	tsdl_arrow *arrow = tsdl_arrow_new(trace.reader, &options, NULL);
	g_autoptr(tsdl_error) error = NULL;
	struct ArrowArray batch;
	size_t table;

	expect_batch(arrow, "old");
	add_class_and_event(&trace, "fresh", "other");
	expect_batch(arrow, "fresh");
	add_class_and_event(&trace, "old", "n");
	expect_batch(arrow, "old");
	add_class_and_event(&trace, "old", "other");
	cr_assert_not(tsdl_arrow_next(arrow, &table, &batch, &error));
	cr_assert_not_null(strstr(tsdl_error_message(error), "gives 'old' other fields"));
	tsdl_arrow_free(arrow);
	remove_growing(&trace);
}

struct watched_timeline {
	struct growing trace;
	GString *text;
};

/* Declares the end only once a beginning has been written. */
static int watch_timeline(void *data, const void *bytes, size_t size)
{
	struct watched_timeline *watched = data;

	g_string_append_len(watched->text, bytes, (gssize)size);
	if (watched->trace.class_count == 1 && strstr(watched->text->str, "job_begin")) {
		add_class_and_event(&watched->trace, "job_end", "n");
		add_event(&watched->trace, 0);
		add_event(&watched->trace, 1);
		tsdl_reader_stop_following(watched->trace.reader);
	}
	return 0;
}

Test(chrome, late_metadata_completes_a_pair, .timeout = 60)
{
	g_autoptr(GString) text = g_string_new("");
	struct watched_timeline watched = { start_growing("job_begin"), text };

	cr_assert(tsdl_export_chrome(watched.trace.reader, NULL,
				     &(tsdl_sink){ watch_timeline, &watched }, NULL));
	cr_assert_not_null(strstr(text->str, "\"ts\":3.000,\"dur\":1.000,\"name\":\"job\""), "%s",
			   text->str);
	tsdl_reader_free(watched.trace.reader);
	remove_growing(&watched.trace);
}

static int refuse_sink(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *name,
		       G_GNUC_UNUSED tsdl_sink *sink)
{
	return EACCES;
}

Test(csv, a_refused_sink_is_a_write_error)
{
	g_autoptr(tsdl_error) error = NULL;
	tsdl_reader *reader = open_sample();

	cr_assert_not(tsdl_export_csv_by_name(reader, NULL,
					      &(tsdl_sink_factory){ refuse_sink, NULL }, &error));
	cr_assert_eq(tsdl_error_get_code(error), TSDL_ERROR_WRITE);
	cr_assert_eq(tsdl_error_errno(error), EACCES);
	tsdl_reader_free(reader);
}

/* 0 where the system does not tell. */
static unsigned count_threads(void)
{
	g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
	unsigned count = 0;

	while (tasks && g_dir_read_name(tasks))
		count++;
	return count;
}

static tsdl_reader *open_with_two_jobs(unsigned *threads_before)
{
	*threads_before = count_threads();
	if (!*threads_before)
		cr_skip_test("threads cannot be counted");

	tsdl_reader *reader = open_sample();

	tsdl_reader_set_jobs(reader, 2);
	return reader;
}

Test(arrow, a_thread_waits_between_batches_and_can_be_left_there)
{
	unsigned before;
	tsdl_arrow_options options = { .size = sizeof options, .batch_rows = 1 };
	tsdl_arrow *arrow = tsdl_arrow_new(open_with_two_jobs(&before), &options, NULL);
	struct ArrowArray batch;
	size_t table;

	cr_assert(tsdl_arrow_next(arrow, &table, &batch, NULL));
	cr_assert_gt(count_threads(), before);
	tsdl_arrow_free(arrow);
	batch.release(&batch);
}

static int note_threads(void *count, G_GNUC_UNUSED const char *name, G_GNUC_UNUSED tsdl_sink *sink)
{
	*(unsigned *)count = count_threads();
	return ECANCELED;
}

Test(csv, a_second_job_is_a_thread)
{
	unsigned before, during = 0;
	tsdl_reader *reader = open_with_two_jobs(&before);

	cr_assert_not(tsdl_export_csv_by_name(reader, NULL,
					      &(tsdl_sink_factory){ note_threads, &during }, NULL));
	cr_assert_gt(during, before);
	tsdl_reader_free(reader);
}

static int collect(void *text, const void *bytes, size_t size)
{
	g_string_append_len(text, bytes, (gssize)size);
	return 0;
}

#define BYTE_CLASS                                                                                 \
	"{\"type\":\"fixed-length-unsigned-integer\",\"length\":8,\"byte-order\":\"big-endian\"}"

Test(csv, a_column_is_named_by_the_path_of_its_value)
{
	static const char metadata[] =
		"\x1e{\"type\":\"preamble\",\"version\":2}\x1e{\"type\":\"data-stream-class\"}"
		"\x1e{\"type\":\"event-record-class\",\"payload-field-class\":"
		"{\"type\":\"structure\",\"member-classes\":["
		"{\"name\":\"a.b\",\"field-class\":" BYTE_CLASS "},"
		"{\"name\":\"a\",\"field-class\":{\"type\":\"structure\",\"member-classes\":["
		"{\"name\":\"b\",\"field-class\":" BYTE_CLASS "}]}}]}}";
	static const char *const names[] = { "payload.a\\.b", "payload.a.b" };
	struct growing trace = { .folder = g_dir_make_tmp(NULL, NULL) };
	g_autoptr(GString) text = g_string_new("");
	size_t count;

	append(&trace, "metadata", metadata, strlen(metadata));
	append(&trace, "stream", "\1\2\1\2", 4);

	tsdl_reader *reader = tsdl_reader_open(trace.folder, NULL, NULL);
	const tsdl_event *event = tsdl_reader_next(reader, NULL);
	const tsdl_value *values = tsdl_event_values(event, &count);

	cr_assert_eq(count, G_N_ELEMENTS(names));
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		tsdl_path *path = tsdl_path_new(tsdl_event_get_class(event), names[i], NULL);
		tsdl_field field = tsdl_path_read(path, event);

		cr_assert_str_eq(values[i].path, names[i]);
		cr_assert(values[i].as.uint == i + 1 && tsdl_field_uint(&field) == i + 1);
		tsdl_path_free(path);
	}
	cr_assert(tsdl_export_csv(reader, NULL, &(tsdl_sink){ collect, text }, NULL));
	cr_assert_str_eq(text->str,
			 "ts,name,trace,stream,payload.a\\.b,payload.a.b\r\n,,.,stream,1,2\r\n");
	tsdl_reader_free(reader);
	remove_growing(&trace);
}
