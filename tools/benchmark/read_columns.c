/* Reads every time and field of a trace through batches. Usage: read_columns TRACE */
#include "sums.h"

static uint64_t sum_numbers(const uint64_t *numbers, size_t count)
{
	uint64_t sum = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		sum += numbers[i];
	return sum;
}

static uint64_t sum_column(const tsdl_column *column)
{
	uint64_t sum = 0;

	if (column->kind == TSDL_KIND_FLOAT)
		for (size_t i = 0; i < column->count; i++)
			sum += column->as.real[i] > 1;
	else if (column->kind == TSDL_KIND_STRING || column->kind == TSDL_KIND_BLOB)
		for (size_t i = 0; i < column->count; i++)
			sum += column->as.text[i].length;
	else if (column->kind >= TSDL_KIND_STRUCT)
		for (size_t i = 0; i < column->count; i++)
			sum += sum_children(&column->as.field[i]);
	else if (column->kind != TSDL_KIND_NULL)
		sum = sum_numbers(column->as.uint, column->count);
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;

	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(argv[1], NULL, &error);
	uint64_t events = 0, sum = 0;

	for (tsdl_batch *batch; (batch = tsdl_reader_next_batch(reader, &error));) {
		events += tsdl_batch_row_count(batch);
		sum += sum_numbers((const uint64_t *)tsdl_batch_times(batch),
				   tsdl_batch_row_count(batch));
		for (size_t group = 0, groups = tsdl_batch_group_count(batch); group < groups;
		     group++) {
			size_t count;
			const tsdl_column *columns = tsdl_batch_columns(batch, group, &count);

			for (size_t i = 0; i < count; i++)
				sum += sum_column(&columns[i]);
		}
	}
	tsdl_reader_free(reader);
	return finish(events, sum, error);
}
