/* tsdl metadata: the metadata as stored, converted, as a layout or a hash; or its changes. */
#include <inttypes.h>
#include <string.h>
#include <tsdl/lint.h>

#include "tools/cli/findings.h"
#include "tools/cli/open_metadata.h"
#include "tools/cli/reading.h"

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

static enum status write_hash(const tsdl_metadata *metadata, const char *path)
{
	g_autofree char *line = g_strdup_printf("0x%016" PRIx64 "\n", tsdl_metadata_hash(metadata));
	bool is_whole = report_envelope(metadata);
	struct output output;

	if (!is_whole || !output_open(&output, path))
		return STATUS_FAILED;
	output_write(&output, line, strlen(line));
	return output_close(&output, true);
}

static enum status write_changes(tsdl_diagnostics *changes, enum findings_format format,
				 const char *path)
{
	g_autoptr(GPtrArray) lists =
		g_ptr_array_new_with_free_func((GDestroyNotify)tsdl_diagnostics_free);
	struct output output;

	g_ptr_array_add(lists, changes);
	if (!output_open(&output, path))
		return STATUS_FAILED;
	write_findings(&output, lists, format);

	enum status status = output_close(&output, true);

	return count_findings(lists, TSDL_SEVERITY_ERROR) ? STATUS_FAILED : status;
}

static enum status compare(char **operands, int count, const char *format_name, const char *path)
{
	enum findings_format format;
	tsdl_error *error = NULL;

	if (!parse_findings_format(format_name, &format))
		return STATUS_USAGE;
	if (count != 2)
		return usage_error("--compare needs two paths, OLD and NEW");
	if (strcmp(operands[0], "-") == 0 && strcmp(operands[1], "-") == 0)
		return usage_error("only one of OLD and NEW can be standard input");

	tsdl_metadata *old = open_metadata(operands[0], NULL);
	tsdl_metadata *new = old ? open_metadata(operands[1], NULL) : NULL;
	tsdl_diagnostics *changes = new ? tsdl_metadata_compare(old, new, &error) : NULL;

	tsdl_metadata_unref(old);
	tsdl_metadata_unref(new);
	/* Without `new` there is no error either: it has been reported. */
	return changes ? write_changes(changes, format, path) : report_error(error);
}

enum status command_metadata(int argc, char **argv)
{
	g_autofree char *format = NULL;
	g_autofree char *path = NULL;
	gboolean compares = false;
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_STRING, &format,
		  "stored (default), tsdl, ctf2, layout or hash; with --compare, text, json, "
		  "sarif or github",
		  "FORMAT" },
		{ "compare", 0, 0, G_OPTION_ARG_NONE, &compares,
		  "List the changes from OLD to NEW, and fail if old data would decode differently",
		  NULL },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
		  "Write to FILE instead of standard output", "FILE" },
		{ 0 },
	};
	size_t form = 0;

	if (!parse_options(&argc, &argv, "PATH | --compare OLD NEW",
			   "Shows the metadata of a trace directory, a file or - (standard input).",
			   entries, NULL))
		return STATUS_USAGE;
	for (int i = 1; i < argc; i++)
		if (output_replaces_trace(argv[i], path))
			return STATUS_USAGE;
	if (compares)
		return compare(argv + 1, argc - 1, format, path);
	bool wants_hash = g_strcmp0(format, "hash") == 0;

	while (format && form < G_N_ELEMENTS(form_names) && strcmp(format, form_names[form]) != 0)
		form++;
	if (form == G_N_ELEMENTS(form_names) && !wants_hash)
		return usage_error("-f takes stored, tsdl, ctf2, layout or hash, not '%s'", format);
	if (argc != 2)
		return usage_error("one PATH is needed, or two with --compare");

	tsdl_metadata_options options = {
		.size = sizeof options,
		.keep_invalid = form == TSDL_METADATA_STORED,
	};
	tsdl_metadata *metadata = open_metadata(argv[1], &options);

	if (!metadata)
		return STATUS_FAILED;
	enum status status = wants_hash ? write_hash(metadata, path)
					: write_metadata(metadata, (tsdl_metadata_form)form, path);

	tsdl_metadata_unref(metadata);
	return status;
}
