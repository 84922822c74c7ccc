#include "tools/cli/print_tables.h"

#include <stdio.h>
#include <string.h>
#include <tsdl/tables.h>
#include <unistd.h>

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

/* The part before the sign, which is a copy, and `*second` after it. NULL after a message. */
static char *split_at_sign(const char *text, const char *usage, const char **second)
{
	const char *sign = strchr(text, '=');

	if (!sign || sign == text || !sign[1]) {
		usage_error("%s, not '%s'", usage, text);
		return NULL;
	}
	*second = sign + 1;
	return g_strndup(text, sign - text);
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
		tsdl_slice_pair pair;

		pair.begin =
			split_at_sign(*text, "--slice takes two event names, BEGIN=END", &pair.end);
		if (!pair.begin)
			return NULL;
		g_array_append_val(pairs, pair);
	}
	return g_steal_pointer(&pairs);
}

static void clear_rule(void *rule)
{
	g_free((char *)((tsdl_field_rule *)rule)->event);
}

static GArray *parse_field_rules(char **texts, const char *usage)
{
	g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(tsdl_field_rule));

	g_array_set_clear_func(rules, clear_rule);
	for (char **text = texts; text && *text; text++) {
		tsdl_field_rule rule;

		rule.event = split_at_sign(*text, usage, &rule.path);
		if (!rule.event)
			return NULL;
		g_array_append_val(rules, rule);
	}
	return g_steal_pointer(&rules);
}

static enum status write_timeline(tsdl_reader *reader, const char *output_path, bool is_binary,
				  const tsdl_timeline_options *options)
{
	struct output output;
	tsdl_error *error = NULL;

	if (!output_open(&output, output_path))
		return STATUS_FAILED;
	if (is_binary && isatty(output.descriptor)) {
		output_close(&output, false);
		return usage_error("-f perfetto is binary; name a file, as with -o trace.pftrace");
	}
	(is_binary ? tsdl_export_perfetto : tsdl_export_chrome)(reader, options, &output.sink,
								&error);

	bool is_refused = error && tsdl_error_get_code(error) == TSDL_ERROR_ARGUMENT;
	enum status status = close_file(&output, error);

	return is_refused ? STATUS_USAGE : status;
}

enum status print_timeline(tsdl_reader *reader, const char *output_path, const char *format,
			   const struct timeline_arguments *given)
{
	g_autoptr(GArray) pairs = parse_slice_pairs(given->pairs);
	g_autoptr(GArray) names =
		pairs ? parse_field_rules(given->names, "--slice-name takes EVENT=PATH") : NULL;
	g_autoptr(GArray) counters =
		names ? parse_field_rules(given->counters, "--counter takes EVENT=PATH") : NULL;

	if (!counters)
		return STATUS_USAGE;
	tsdl_timeline_options options = {
		.size = sizeof options,
		.pairs = (const tsdl_slice_pair *)(void *)pairs->data,
		.pair_count = pairs->len,
		.slice_names = (const tsdl_field_rule *)(void *)names->data,
		.slice_name_count = names->len,
		.counters = (const tsdl_field_rule *)(void *)counters->data,
		.counter_count = counters->len,
	};

	return write_timeline(reader, output_path, strcmp(format, "perfetto") == 0, &options);
}
