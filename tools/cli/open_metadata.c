#include "tools/cli/open_metadata.h"

#include <stdio.h>
#include <string.h>

#include "strings/quote.h"

/* Only a reader can describe a CPEL or CSEL file. NULL, without an error, for any other file. */
static tsdl_metadata *open_event_log(const char *path, tsdl_error **error)
{
	if (strcmp(path, "-") == 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	tsdl_error *failure = NULL;
	tsdl_reader *reader = tsdl_reader_open(path, NULL, &failure);

	if (!reader) {
		const tsdl_diagnostic *first =
			tsdl_diagnostics_at(tsdl_error_diagnostics(failure), 0);

		if (g_str_has_prefix(tsdl_diagnostic_check(first), "log-"))
			*error = failure;
		else
			tsdl_error_free(failure);
		return NULL;
	}
	const tsdl_metadata *found = tsdl_trace_metadata(tsdl_reader_trace(reader, 0));
	tsdl_format format = tsdl_metadata_format(found);
	tsdl_metadata *metadata = format == TSDL_FORMAT_CPEL || format == TSDL_FORMAT_CSEL
					  ? tsdl_metadata_ref(found)
					  : NULL;

	tsdl_reader_free(reader);
	return metadata;
}

static tsdl_metadata *open_file(const char *path, const tsdl_metadata_options *options,
				tsdl_error **error)
{
	tsdl_metadata *metadata = tsdl_metadata_open(path, options, error);

	if (metadata && tsdl_metadata_is_usable(metadata))
		return metadata;
	tsdl_error *log_error = NULL;
	tsdl_metadata *log = open_event_log(path, &log_error);

	if (!log && !log_error)
		return metadata;
	tsdl_metadata_unref(metadata);
	tsdl_error_free(*error);
	*error = log_error;
	return log;
}

static void list_traces(const tsdl_reader *reader, const char *folder)
{
	g_autoptr(GString) text = g_string_new(NULL);

	append_printable(text, folder, -1);
	g_string_append(text, ": error: there are several traces here; name one of them:\n");
	for (size_t i = 0; i < tsdl_reader_trace_count(reader); i++) {
		g_string_append(text, "  ");
		append_printable(text, tsdl_trace_path(tsdl_reader_trace(reader, i)), -1);
		g_string_append_c(text, '\n');
	}
	fputs(text->str, stderr);
}

/* An LTTng session keeps its trace some folders down, as in ust/uid/0/64-bit. */
static tsdl_metadata *open_below(const char *folder, tsdl_error **error)
{
	tsdl_reader *reader = tsdl_reader_open(folder, NULL, error);
	tsdl_metadata *metadata = NULL;

	if (tsdl_reader_trace_count(reader) == 1)
		metadata = tsdl_metadata_ref(tsdl_trace_metadata(tsdl_reader_trace(reader, 0)));
	else if (reader)
		list_traces(reader, folder);
	tsdl_reader_free(reader);
	return metadata;
}

tsdl_metadata *open_metadata(const char *path, const tsdl_metadata_options *options)
{
	g_autofree char *inside = g_build_filename(path, "metadata", NULL);
	bool is_above = strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_DIR) &&
			!g_file_test(inside, G_FILE_TEST_EXISTS);
	tsdl_error *error = NULL;
	tsdl_metadata *metadata =
		is_above ? open_below(path, &error) : open_file(path, options, &error);

	if (error)
		report_error(error);
	return metadata;
}
