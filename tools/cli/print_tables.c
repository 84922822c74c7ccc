#include "tools/cli/print_tables.h"

#include <stdio.h>
#include <string.h>
#include <tsdl/tables.h>

#include "tools/cli/output_folder.h"

/* Whether the output is whole. The reader's observer has told of damage already. */
static bool is_complete(const tsdl_error *error)
{
	return !error || (tsdl_error_get_code(error) != TSDL_ERROR_WRITE &&
			  tsdl_error_get_code(error) != TSDL_ERROR_ARGUMENT);
}

/* `closing` is what closing the output gave, which has told of a failed write, if it knew. */
static enum status conclude(tsdl_error *error, bool has_write_failed, enum status closing)
{
	if (!error)
		return closing;
	if (!is_complete(error) && !has_write_failed)
		return report_error(error);
	enum status status = is_complete(error) ? STATUS_FAILED : closing;

	tsdl_error_free(error);
	return status;
}

static enum status close_file(struct output *output, tsdl_error *error)
{
	bool has_write_failed = output->errno_value != 0;

	return conclude(error, has_write_failed, output_close(output, is_complete(error)));
}

static enum status print_csv_files(tsdl_reader *reader, const char *path)
{
	struct output_folder folder;
	tsdl_error *error = NULL;

	if (!output_folder_open(&folder, path, ".csv"))
		return STATUS_FAILED;
	tsdl_export_csv_by_name(reader, NULL, &folder.sinks, &error);

	bool has_write_failed = folder.errno_value != 0;

	return conclude(error, has_write_failed, output_folder_close(&folder, is_complete(error)));
}

enum status print_csv(tsdl_reader *reader, const char *output_path)
{
	struct output output;
	tsdl_error *error = NULL;

	if (output_path && strcmp(output_path, "-") != 0 &&
	    (g_str_has_suffix(output_path, "/") || g_file_test(output_path, G_FILE_TEST_IS_DIR)))
		return print_csv_files(reader, output_path);
	if (!output_open(&output, output_path))
		return STATUS_FAILED;
	tsdl_export_csv(reader, NULL, &output.sink, &error);
	return close_file(&output, error);
}

enum status print_chrome(tsdl_reader *reader, const char *output_path, char **slices)
{
	size_t count = slices ? g_strv_length(slices) : 0;
	g_auto(GStrv) texts = g_strdupv(slices);
	g_autofree tsdl_slice_pair *pairs = g_new(tsdl_slice_pair, count);

	for (size_t i = 0; i < count; i++) {
		char *sign = strchr(texts[i], '=');

		if (!sign || sign == texts[i] || !sign[1])
			return usage_error("--slice takes two event names, BEGIN=END, not '%s'",
					   slices[i]);
		*sign = '\0';
		pairs[i] = (tsdl_slice_pair){ texts[i], sign + 1 };
	}

	tsdl_chrome_options options = { .size = sizeof options,
					.pairs = pairs,
					.pair_count = count };
	struct output output;
	tsdl_error *error = NULL;

	if (!output_open(&output, output_path))
		return STATUS_FAILED;
	tsdl_export_chrome(reader, &options, &output.sink, &error);
	return close_file(&output, error);
}
