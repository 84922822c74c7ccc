/* tsdl generate: a tracer in C for the metadata. */
#include <string.h>

#include "tools/cli/open_metadata.h"
#include "tools/cli/reading.h"

static enum status write_tracer(const tsdl_metadata *metadata, const char *prefix, const char *path)
{
	tsdl_generate_options options = { .size = sizeof options, .prefix = prefix };
	tsdl_error *error = NULL;
	struct output output;

	if (!output_open(&output, path))
		return STATUS_FAILED;
	bool is_written = tsdl_generate(metadata, &options, &output.sink, &error);
	enum status status = output_close(&output, is_written);

	/* Any other error is a failed write, which output_close() has reported. */
	if (error && tsdl_error_get_code(error) == TSDL_ERROR_METADATA)
		return report_error(error);
	if (error && tsdl_error_get_code(error) == TSDL_ERROR_ARGUMENT)
		status = usage_error("%s", tsdl_diagnostic_message(tsdl_diagnostics_at(
						   tsdl_error_diagnostics(error), 0)));
	tsdl_error_free(error);
	return status;
}

enum status command_generate(int argc, char **argv)
{
	g_autofree char *path = NULL;
	g_autofree char *prefix = NULL;
	const GOptionEntry entries[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
		  "Write to FILE instead of standard output", "FILE" },
		{ "prefix", 0, 0, G_OPTION_ARG_FILENAME, &prefix,
		  "Start the tracer's names with NAME (default: trace)", "NAME" },
		{ 0 },
	};

	if (!parse_options(&argc, &argv, "METADATA",
			   "Writes a tracer for the metadata, as one header of freestanding C.",
			   entries, NULL))
		return STATUS_USAGE;
	if (argc != 2)
		return usage_error("one METADATA file or trace directory is needed");

	tsdl_metadata *metadata = open_metadata(argv[1], NULL);

	if (!metadata)
		return STATUS_FAILED;
	enum status status = output_replaces_trace(argv[1], path)
				     ? STATUS_USAGE
				     : write_tracer(metadata, prefix, path);

	tsdl_metadata_unref(metadata);
	return status;
}
