/* Batches: the fastest way to sum an integer field. Usage: batch_sum TRACE EVENT FIELD */
#include <inttypes.h>
#include <stdio.h>
#include <tsdl/tsdl.h>

static uint64_t sum_field(tsdl_reader *reader, const char *path, tsdl_error **error)
{
	uint64_t sum = 0;

	for (tsdl_batch *batch; (batch = tsdl_reader_next_batch(reader, error));) {
		for (size_t group = 0; group < tsdl_batch_group_count(batch); group++) {
			const tsdl_column *column = tsdl_batch_column(batch, group, path);
			bool has_integers = column && (column->kind == TSDL_KIND_UNSIGNED ||
						       column->kind == TSDL_KIND_SIGNED);

			for (size_t i = 0; has_integers && i < column->count; i++)
				sum += column->as.uint[i];
		}
	}
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: batch_sum TRACE EVENT FIELD\n", stderr);
		return 2;
	}
	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(argv[1], NULL, &error);

	if (reader) {
		tsdl_reader_select_events(reader, argv[2]);
		printf("%" PRId64 "\n", (int64_t)sum_field(reader, argv[3], &error));
	}
	tsdl_reader_free(reader);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", tsdl_error_message(error));
	tsdl_error_free(error);
	return 1;
}
