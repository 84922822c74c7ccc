/* Reads every field of every event one at a time. Usage: read_fields TRACE */
#include "sums.h"

static uint64_t sum_values(const tsdl_event *event)
{
	uint64_t sum = 0;
	size_t count;
	const tsdl_value *values = tsdl_event_values(event, &count);

	for (size_t i = 0; i < count; i++) {
		const tsdl_value *value = &values[i];

		if (value->kind <= TSDL_KIND_SIGNED)
			sum += value->as.uint; /* NOLINT(*-branch-clone): commonest first */
		else if (value->kind == TSDL_KIND_STRING || value->kind == TSDL_KIND_BLOB)
			sum += value->length;
		else if (value->kind == TSDL_KIND_FLOAT)
			sum += value->as.real > 1;
		else if (value->kind >= TSDL_KIND_STRUCT)
			sum += sum_children(value->as.field);
		else
			sum += value->as.uint;
	}
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;

	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(argv[1], NULL, &error);
	const tsdl_event *event;
	uint64_t events = 0, sum = 0;

	while (reader && (event = tsdl_reader_next(reader, &error))) {
		int64_t time;

		events++;
		sum += (uint64_t)(tsdl_event_time(event, &time) ? time : INT64_MIN);
		sum += sum_values(event);
	}
	tsdl_reader_free(reader);
	return finish(events, sum, error);
}
