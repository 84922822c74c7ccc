/* Compares the ways to read each trace, and prints its number of events. Usage: ways TRACE... */
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "tests/reference/ways.h"

static bool compare_trace(const char *path)
{
	tsdl_reader *readers[6];
	g_autofree char *difference = NULL;
	uint64_t events = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
		readers[i] = tsdl_reader_open(path, NULL, NULL);
	difference = readers[0] ? compare_batches(readers[0], readers[1], &events)
				: g_strdup("it cannot be opened");
	if (!difference) {
		tsdl_reader_set_jobs(readers[3], 3);
		difference = compare_summary(readers[2], readers[3]);
	}
	for (size_t i = 4; i < (events < 100 ? 6 : 5) && !difference; i++) {
		/* The second goes back by reading all again. */
		tsdl_reader_set_resync(readers[i], i == 5);
		difference = compare_positions(readers[i]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
		tsdl_reader_free(readers[i]);
	if (difference)
		fprintf(stderr, "%s: %s\n", path, difference);
	printf("%" PRIu64 "\n", events);
	return !difference;
}

int main(int argc, char **argv)
{
	bool agreed = true;

	for (int i = 1; i < argc; i++)
		agreed &= compare_trace(argv[i]);
	return !agreed;
}
