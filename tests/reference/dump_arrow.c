/*
 * Prints each Arrow batch of a trace as a line of JSON, with its buffers in hexadecimal, for
 * arrow_dump.py to read. It uses the public API alone.
 *
 * Usage: dump_arrow TRACE JOBS BATCH_ROWS BATCH_BYTES [EVENT]. With EVENT, it reads a stream.
 */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tsdl/arrow.h>
#include <tsdl/tsdl.h>

static void print_bytes(const uint8_t *bytes, size_t size)
{
	g_autofree char *digits = g_malloc0(2 * size + 1);

	for (size_t i = 0; i < size; i++) {
		digits[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
		digits[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
	}
	printf("\"%s\"", digits);
}

static void print_name(const char *name)
{
	printf("\"name\":");
	print_bytes((const uint8_t *)name, strlen(name));
}

/* The sizes that "Arrow Columnar Format" gives for the buffers of each type. */
static size_t buffer_size(const char *format, const struct ArrowArray *array, int64_t buffer)
{
	size_t length = (size_t)array->length;

	if (buffer == 0 || *format == 'b')
		return array->buffers[buffer] ? (length + 7) / 8 : 0;
	if (buffer == 2)
		return (size_t)((const int32_t *)array->buffers[1])[length];
	if (strchr("uz+", *format))
		return 4 * (length + 1);
	if (strchr("cC", *format))
		return length;
	if (strchr("sS", *format))
		return 2 * length;
	if (strchr("iIf", *format))
		return 4 * length;
	return (*format == 'd' ? 16 : 8) * length;
}

static void print_array(const struct ArrowSchema *schema, const struct ArrowArray *array)
{
	g_assert_true(schema->n_children == array->n_children && !array->offset);
	putchar('{');
	print_name(schema->name);
	printf(",\"format\":\"%s\",\"length\":%" PRId64 ",\"nulls\":%" PRId64 ",\"buffers\":[",
	       schema->format, array->length, array->null_count);
	for (int64_t i = 0; i < array->n_buffers; i++) {
		g_assert_true((uintptr_t)array->buffers[i] % 64 == 0);
		printf("%s", i ? "," : "");
		print_bytes(array->buffers[i], buffer_size(schema->format, array, i));
	}
	printf("],\"children\":[");
	for (int64_t i = 0; i < array->n_children; i++) {
		printf("%s", i ? "," : "");
		print_array(schema->children[i], array->children[i]);
	}
	putchar(']');
	if (schema->dictionary) {
		printf(",\"dictionary\":");
		print_array(schema->dictionary, array->dictionary);
	}
	putchar('}');
}

/* Releases both. */
static void print_batch(const char *name, struct ArrowSchema *schema, struct ArrowArray *batch)
{
	putchar('{');
	print_name(name);
	printf(",\"order\":\"%s\",\"batch\":", G_BYTE_ORDER == G_BIG_ENDIAN ? "big" : "little");
	print_array(schema, batch);
	puts("}");
	batch->release(batch);
	schema->release(schema);
}

static void print_tables(tsdl_arrow *arrow, tsdl_error **error)
{
	struct ArrowSchema schema;
	struct ArrowArray batch;

	for (size_t table; arrow && tsdl_arrow_next(arrow, &table, &batch, error);) {
		tsdl_arrow_schema(arrow, table, &schema);
		print_batch(tsdl_arrow_table_name(arrow, table), &schema, &batch);
	}
	tsdl_arrow_free(arrow);
}

static bool print_stream(const char *name, struct ArrowArrayStream *stream)
{
	struct ArrowSchema schema;
	struct ArrowArray batch;
	int failure;

	while (!(failure = stream->get_next(stream, &batch)) && batch.release) {
		stream->get_schema(stream, &schema);
		print_batch(name, &schema, &batch);
	}
	if (failure)
		fprintf(stderr, "%s\n", stream->get_last_error(stream));
	stream->release(stream);
	return !failure;
}

int main(int argc, char **argv)
{
	g_assert_true(argc == 5 || argc == 6);
	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(argv[1], NULL, &error);
	tsdl_arrow_options options = { .size = sizeof options,
				       .batch_rows = strtoul(argv[3], NULL, 10),
				       .batch_bytes = strtoul(argv[4], NULL, 10) };
	struct ArrowArrayStream stream;

	if (reader)
		tsdl_reader_set_jobs(reader, (unsigned)strtoul(argv[2], NULL, 10));

	tsdl_arrow *arrow = tsdl_arrow_new(reader, &options, &error);

	if (argc == 5)
		print_tables(arrow, &error);
	else if (tsdl_arrow_into_stream(arrow, argv[5], &stream, &error))
		return !print_stream(argv[5], &stream);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", tsdl_error_message(error));
	tsdl_error_free(error);
	return 1;
}
