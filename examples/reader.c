/* The reader level: sums a field over the events of one name. Usage: reader TRACE EVENT FIELD */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tsdl/tsdl.h>

static uint64_t sum_field(tsdl_reader *reader, const char *field_path, tsdl_error **error)
{
	size_t class_count = tsdl_reader_event_class_count(reader);
	tsdl_path **paths = calloc(class_count + 1, sizeof(tsdl_path *));
	const tsdl_event *event;
	uint64_t sum = 0;

	if (!paths)
		abort();
	/* A path is resolved once for each class, and then read in constant time. */
	for (size_t i = 0; i < class_count; i++) {
		const tsdl_event_class *event_class = tsdl_reader_event_class(reader, i);

		if (tsdl_reader_selects(reader, event_class))
			paths[i] = tsdl_path_new(event_class, field_path, error);
	}
	while ((event = tsdl_reader_next(reader, error))) {
		size_t index = tsdl_event_class_index(tsdl_event_get_class(event));
		tsdl_field field = tsdl_path_read(paths[index], event);

		sum += tsdl_field_uint(&field);
	}
	for (size_t i = 0; i < class_count; i++)
		tsdl_path_free(paths[i]);
	free(paths);
	return sum;
}

int main(int argc, char **argv)
{
	if (argc != 4) {
		fputs("usage: reader TRACE EVENT FIELD\n", stderr);
		return 2;
	}
	tsdl_error *error = NULL;
	tsdl_reader *reader = tsdl_reader_open(argv[1], NULL, &error);

	if (reader) {
		tsdl_reader_select_events(reader, argv[2]);
		printf("%" PRIu64 "\n", sum_field(reader, argv[3], &error));
	}
	tsdl_reader_free(reader);
	if (!error)
		return 0;
	fprintf(stderr, "%s\n", tsdl_error_message(error));
	tsdl_error_free(error);
	return 1;
}
