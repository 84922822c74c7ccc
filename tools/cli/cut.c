/* tsdl cut */
#include <string.h>

#include "tools/cli/interruption.h"
#include "tools/cli/reading.h"

struct cut_arguments {
	char *output, *format;
	char **kept, **redacted;
	gboolean keeps_state;
};

static bool is_cancelled(G_GNUC_UNUSED void *data)
{
	return is_interrupted();
}

static enum status cut_traces(struct reading *reading, const struct cut_arguments *arguments,
			      int argc, char **argv)
{
	tsdl_cut_options options = {
		.size = sizeof options,
		.keep_state = arguments->keeps_state,
		.kept = (const char *const *)arguments->kept,
		.redacted = (const char *const *)arguments->redacted,
		.is_cancelled = is_cancelled,
	};
	tsdl_error *error = NULL;

	if (!arguments->output || strcmp(arguments->output, "-") == 0)
		return usage_error("cut needs -o DIR, the folder to write");
	if (g_strcmp0(arguments->format, "ctf1") == 0)
		options.format = TSDL_CUT_CTF1;
	else if (g_strcmp0(arguments->format, "ctf2") == 0)
		options.format = TSDL_CUT_CTF2;
	else if (arguments->format)
		return usage_error("--to takes ctf1 or ctf2, not '%s'", arguments->format);

	enum status status = reading_open(reading, argc, argv, arguments->output);

	if (status != STATUS_OK)
		return status;
	defer_interruption();
	if (tsdl_reader_cut(reading->reader, arguments->output, &options, &error))
		return STATUS_OK;
	reading_hide_progress(reading);
	/* The observer has told of damage. */
	if (!is_interrupted() && (tsdl_error_get_code(error) == TSDL_ERROR_WRITE ||
				  tsdl_error_get_code(error) == TSDL_ERROR_ARGUMENT))
		return report_error_or_misuse(error);
	tsdl_error_free(error);
	return STATUS_FAILED;
}

enum status command_cut(int argc, char **argv)
{
	struct cut_arguments arguments = { 0 };
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments.output,
		  "The folder to write, which must be missing or empty", "DIR" },
		{ "to", 0, 0, G_OPTION_ARG_FILENAME, &arguments.format,
		  "Convert to ctf1 (CTF 1.8) or ctf2", "FORMAT" },
		{ "keep-state", 0, 0, G_OPTION_ARG_NONE, &arguments.keeps_state,
		  "Add state dumps, library loads and ROS 2 registrations from outside the "
		  "selection",
		  NULL },
		{ "keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments.kept,
		  "Add events with such a name from outside the selection; repeatable", "GLOB" },
		{ "redact", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments.redacted,
		  "Blank such fields, as in payload.name, *.procname or env.hostname; repeatable",
		  "PATH-GLOB" },
		{ 0 },
	};
	struct reading reading;
	enum status status = STATUS_USAGE;

	reading_init(&reading);
	if (parse_options(&argc, &argv, "PATH... -o DIR",
			  "Writes the selected events as a trace that other readers open.", entries,
			  reading.entries))
		status = cut_traces(&reading, &arguments, argc, argv);
	free_options(entries);
	status = reading_close(&reading, status);
	resume_interruption();
	return status;
}
