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
	if (!is_complete(error) && !has_write_failed) {
		const tsdl_diagnostic *cause =
			tsdl_diagnostics_at(tsdl_error_diagnostics(error), 0);
		bool is_misuse = strcmp(tsdl_diagnostic_check(cause), "bad-argument") == 0;

		report_error(error);
		return is_misuse ? STATUS_USAGE : STATUS_FAILED;
	}
	enum status status = is_complete(error) ? STATUS_FAILED : closing;

	tsdl_error_free(error);
	return status;
}

static enum status close_file(struct output *output, tsdl_error *error)
{
	bool has_write_failed = output->errno_value != 0;

	return conclude(error, has_write_failed, output_close(output, is_complete(error)));
}

static enum status print_csv_files(tsdl_reader *reader, const tsdl_csv_options *options,
				   const char *path)
{
	struct output_folder folder;
	tsdl_error *error = NULL;

	if (!output_folder_open(&folder, path, ".csv"))
		return STATUS_FAILED;
	tsdl_export_csv_by_name(reader, options, &folder.sinks, &error);

	bool has_write_failed = folder.errno_value != 0;

	return conclude(error, has_write_failed, output_folder_close(&folder, is_complete(error)));
}

enum status print_csv(tsdl_reader *reader, const char *output_path, char **lists)
{
	g_autofree char *joined = lists ? g_strjoinv(",", lists) : NULL;
	g_auto(GStrv) columns = joined ? g_strsplit(joined, ",", -1) : NULL;
	tsdl_csv_options options = { .size = sizeof options,
				     .columns = (const char *const *)columns };
	struct output output;
	tsdl_error *error = NULL;

	for (char **column = columns; column && *column; column++)
		g_strstrip(*column);
	if (output_path && strcmp(output_path, "-") != 0 &&
	    (g_str_has_suffix(output_path, "/") || g_file_test(output_path, G_FILE_TEST_IS_DIR)))
		return print_csv_files(reader, &options, output_path);
	if (!output_open(&output, output_path))
		return STATUS_FAILED;
	tsdl_export_csv(reader, &options, &output.sink, &error);
	return close_file(&output, error);
}

static void clear_pair(void *pair)
{
	g_free((char *)((tsdl_slice_pair *)pair)->begin);
}

GArray *parse_slice_pairs(char **texts)
{
	g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(tsdl_slice_pair));

	g_array_set_clear_func(pairs, clear_pair);
	for (char **text = texts; text && *text; text++) {
		const char *sign = strchr(*text, '=');

		if (!sign || sign == *text || !sign[1]) {
			usage_error("--slice takes two event names, BEGIN=END, not '%s'", *text);
			return NULL;
		}
		tsdl_slice_pair pair = { g_strndup(*text, sign - *text), sign + 1 };

		g_array_append_val(pairs, pair);
	}
	return g_steal_pointer(&pairs);
}

enum status print_chrome(tsdl_reader *reader, const char *output_path, char **slices)
{
	g_autoptr(GArray) pairs = parse_slice_pairs(slices);

	if (!pairs)
		return STATUS_USAGE;
	tsdl_chrome_options options = { .size = sizeof options,
					.pairs = (const tsdl_slice_pair *)(void *)pairs->data,
					.pair_count = pairs->len };
	struct output output;
	tsdl_error *error = NULL;

	if (!output_open(&output, output_path))
		return STATUS_FAILED;
	tsdl_export_chrome(reader, &options, &output.sink, &error);
	return close_file(&output, error);
}
