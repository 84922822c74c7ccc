/* tsdl info */
#include <string.h>

#include "tools/cli/reading.h"
#include "tools/cli/summary.h"

static enum status show_summary(struct reading *reading, bool is_json)
{
	struct summary summary = { .reader = reading->reader };
	g_autoptr(GString) text = g_string_new(NULL);

	tsdl_reader_summarize(reading->reader, &summary.found, NULL);
	summary.names = count_names(reading->reader, summary.found);
	if (is_json)
		summary_as_json(text, &summary);
	else
		summary_as_text(text, &summary, reading->is_utc, reading->time_origin);
	tsdl_summary_free(summary.found);
	g_array_unref(summary.names);
	reading_hide_progress(reading);
	return print_text(text->str);
}

enum status command_info(int argc, char **argv)
{
	g_autofree char *format = NULL;
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_FILENAME, &format, "text (default) or json",
		  "FORMAT" },
		{ 0 },
	};
	struct reading reading;
	enum status status = STATUS_USAGE;

	reading_init(&reading);
	if (parse_options(&argc, &argv, "PATH...",
			  "Shows traces, streams, time range, losses, and events per name.",
			  entries, reading.entries))
		status = format && strcmp(format, "text") != 0 && strcmp(format, "json") != 0
				 ? usage_error("-f takes text or json, not '%s'", format)
				 : reading_open(&reading, argc, argv, NULL);
	return reading_close(&reading,
			     status == STATUS_OK
				     ? show_summary(&reading, g_strcmp0(format, "json") == 0)
				     : status);
}
