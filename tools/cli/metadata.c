/* tsdl metadata: the metadata as stored, converted, or as a layout. */
#include <string.h>

#include "tools/cli/cli.h"

static const char *const form_names[] = {
	[TSDL_METADATA_STORED] = "stored",
	[TSDL_METADATA_TSDL] = "tsdl",
	[TSDL_METADATA_CTF2] = "ctf2",
	[TSDL_METADATA_LAYOUT] = "layout",
};

/* The stored text is shown whatever it says, unless part of it could not be had. */
static bool report_envelope(const tsdl_metadata *metadata)
{
	const tsdl_diagnostics *list = tsdl_metadata_diagnostics(metadata);
	bool is_whole = true;

	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++) {
		const tsdl_diagnostic *diagnostic = tsdl_diagnostics_at(list, i);
		const char *check = tsdl_diagnostic_check(diagnostic);

		if (strcmp(check, "metadata-packet") == 0 ||
		    strcmp(check, "unreadable-metadata") == 0) {
			report_diagnostic(diagnostic);
			is_whole = false;
		}
	}
	return is_whole;
}

static void report_omissions(const tsdl_metadata *metadata, tsdl_metadata_form form)
{
	tsdl_diagnostics *list = tsdl_metadata_omissions(metadata, form);

	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++)
		report_diagnostic(tsdl_diagnostics_at(list, i));
	tsdl_diagnostics_free(list);
}

static enum status write_metadata(const tsdl_metadata *metadata, tsdl_metadata_form form,
				  const char *path)
{
	bool is_whole = report_envelope(metadata);
	tsdl_error *error = NULL;
	struct output output;

	if (!output_open(&output, path))
		return STATUS_FAILED;
	bool is_written = tsdl_metadata_write(metadata, form, &output.sink, &error);
	enum status status = output_close(&output, is_written && is_whole);

	if (is_written)
		report_omissions(metadata, form);
	/* output_close() has reported a failed write. */
	if (error && tsdl_error_get_code(error) != TSDL_ERROR_WRITE)
		return report_error(error);
	tsdl_error_free(error);
	return is_whole ? status : STATUS_FAILED;
}

enum status command_metadata(int argc, char **argv)
{
	g_autofree char *format = NULL;
	g_autofree char *path = NULL;
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_STRING, &format,
		  "stored (default), tsdl, ctf2 or layout", "FORMAT" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
		  "Write to FILE instead of standard output", "FILE" },
		{ 0 },
	};
	size_t form = 0;
	tsdl_error *error = NULL;

	if (!parse_options(&argc, &argv, "PATH",
			   "Shows the metadata of a trace directory, a file or - (standard input).",
			   entries, NULL))
		return STATUS_USAGE;
	while (format && form < G_N_ELEMENTS(form_names) && strcmp(format, form_names[form]) != 0)
		form++;
	if (form == G_N_ELEMENTS(form_names))
		return usage_error("'%s' is no format; there are stored, tsdl, ctf2 and layout",
				   format);
	if (argc != 2)
		return usage_error("one PATH is needed");

	tsdl_metadata_options options = {
		.size = sizeof options,
		.keep_invalid = form == TSDL_METADATA_STORED,
	};
	tsdl_metadata *metadata = tsdl_metadata_open(argv[1], &options, &error);

	if (!metadata)
		return report_error(error);
	enum status status = write_metadata(metadata, (tsdl_metadata_form)form, path);

	tsdl_metadata_unref(metadata);
	return status;
}
