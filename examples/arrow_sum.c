/* Usage: arrow_sum TRACE EVENT COLUMN. Adds up a uint64 column through the Arrow C stream. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <tsdl/arrow.h>
#include <tsdl/tsdl.h>

static bool is_one_uint64_column(struct ArrowArrayStream *stream)
{
	struct ArrowSchema schema;

	if (stream->get_schema(stream, &schema) != 0)
		return false;
	bool fits = schema.n_children == 1 && strcmp(schema.children[0]->format, "L") == 0;

	schema.release(&schema);
	return fits;
}

/* Returns a message, or NULL. */
static const char *print_sum(struct ArrowArrayStream *stream)
{
	struct ArrowArray batch;
	uint64_t sum = 0;
	int failure;

	if (!is_one_uint64_column(stream))
		return "that is not one uint64 column";
	while ((failure = stream->get_next(stream, &batch)) == 0 && batch.release) {
		const uint64_t *values = batch.children[0]->buffers[1];

		/* libtsdl stores 0 for a null. */
		for (int64_t row = 0; row < batch.length; row++)
			sum += values[row];
		batch.release(&batch);
	}
	printf("%" PRIu64 "\n", sum);
	return failure ? stream->get_last_error(stream) : NULL;
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: arrow_sum TRACE EVENT COLUMN\n", stderr);
		return 2;
	}
	const char *columns[] = { argv[3], NULL };
	tsdl_arrow_options options = { .size = sizeof options, .columns = columns };
	tsdl_error *error = NULL;
	tsdl_arrow *arrow =
		tsdl_arrow_new(tsdl_reader_open(argv[1], NULL, &error), &options, &error);
	struct ArrowArrayStream stream;

	if (!tsdl_arrow_into_stream(arrow, argv[2], &stream, &error)) {
		fprintf(stderr, "%s\n", tsdl_error_message(error));
		tsdl_error_free(error);
		return 1;
	}
	const char *failure = print_sum(&stream);

	if (failure)
		fprintf(stderr, "%s\n", failure);
	stream.release(&stream);
	return failure != NULL;
}
