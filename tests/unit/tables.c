/* Ownership in the Arrow export, where sanitizers can see it. test_python.py checks the values. */
#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>
#include <tsdl/arrow.h>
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
