/* tsdl count */
#include <inttypes.h>

#include "tools/cli/reading.h"

static enum status count_events(struct reading *reading)
{
	uint64_t count;
	char line[32];

	tsdl_reader_forget_ended_traces(reading->reader);
	tsdl_reader_count(reading->reader, &count, NULL);
	reading_hide_progress(reading);
	g_snprintf(line, sizeof line, "%" PRIu64 "\n", count);
	return print_text(line);
}

enum status command_count(int argc, char **argv)
{
	struct reading reading;
	enum status status = STATUS_USAGE;

	reading_init(&reading);
	if (parse_options(&argc, &argv, "PATH...",
			  "Reads and checks every event, and prints their number.", reading.entries,
			  NULL))
		status = reading_open(&reading, argc, argv, NULL);
	return reading_close(&reading, status == STATUS_OK ? count_events(&reading) : status);
}
