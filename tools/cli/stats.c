/* tsdl stats */
#include <string.h>

#include "tools/cli/print_tables.h"
#include "tools/cli/reading.h"

struct stats_options {
	char *format, *output, *top, *slowest, *of;
	char **by, **pairs;
	gboolean of_slices, of_cpu, draws_histogram;
};

static bool parse_format(const char *text, tsdl_statistics_format *format)
{
	static const char *const names[] = { [TSDL_STATISTICS_TEXT] = "text",
					     [TSDL_STATISTICS_CSV] = "csv",
					     [TSDL_STATISTICS_JSON] = "json" };

	for (*format = 0; *format < G_N_ELEMENTS(names); ++*format)
		if (!text || strcmp(text, names[*format]) == 0)
			return true;
	usage_error("-f takes text, csv or json, not '%s'", text);
	return false;
}

/* An absent option keeps `*count`. */
static bool parse_count(const char *option, const char *text, guint64 *count)
{
	if (!text || g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT32, count, NULL))
		return true;
	usage_error("%s takes a whole number from 1 to %d, not '%s'", option, G_MAXINT32, text);
	return false;
}

/* NULL if the options go together. */
static const char *find_mistake(const struct stats_options *options)
{
	bool of_slices = options->of_slices || options->slowest || options->pairs;

	if (options->of_cpu && of_slices)
		return "--cpu excludes --slices, --slice and --slowest";
	if (options->of_cpu && (options->of || options->draws_histogram))
		return "--cpu excludes --of and --histogram";
	if (options->slowest && (options->by || options->of || options->draws_histogram))
		return "--slowest lists single slices, so it excludes --by, --of and --histogram";
	if (options->draws_histogram && !of_slices && !options->of)
		return "--histogram needs --slices or --of PATH";
	return NULL;
}

/* NULL after a message. */
static char **split_terms(char **lists)
{
	g_autofree char *joined = lists ? g_strjoinv(",", lists) : g_strdup("");
	g_auto(GStrv) terms = g_strsplit(joined, ",", -1);
	bool is_missing = lists && !*terms;

	for (char **term = terms; *term; term++)
		is_missing |= !*g_strstrip(*term);
	if (!is_missing)
		return g_steal_pointer(&terms);
	usage_error("--by takes names between commas, not '%s'; a shell needs quotes around '$tid'",
		    joined);
	return NULL;
}

static enum status answer(struct reading *reading, const tsdl_statistics_options *query,
			  tsdl_statistics_format format, const char *output_path)
{
	tsdl_statistics *table;
	tsdl_error *error = NULL;
	struct output output;

	if (!output_open(&output, output_path))
		return STATUS_FAILED;
	/* The observer tells of damage. */
	tsdl_reader_statistics(reading->reader, query, &table, &error);
	reading_hide_progress(reading);
	if (table)
		tsdl_statistics_write(table, format, &output.sink, NULL);

	enum status status = output_close(&output, table);

	if (!table) {
		report_error(g_steal_pointer(&error));
		status = STATUS_USAGE;
	}
	tsdl_statistics_free(table);
	tsdl_error_free(error);
	return status;
}

static enum status run_stats(struct reading *reading, const struct stats_options *options, int argc,
			     char **argv)
{
	guint64 top = G_MAXINT32, slowest = G_MAXINT32;
	tsdl_statistics_format format;

	if (find_mistake(options))
		return usage_error("%s", find_mistake(options));
	if (!parse_format(options->format, &format) || !parse_count("--top", options->top, &top) ||
	    !parse_count("--slowest", options->slowest, &slowest))
		return STATUS_USAGE;
	g_auto(GStrv) by = split_terms(options->by);
	g_autoptr(GArray) pairs = by ? parse_slice_pairs(options->pairs) : NULL;

	if (!pairs)
		return STATUS_USAGE;
	tsdl_statistics_options query = {
		.size = sizeof query,
		.by = (const char *const *)by,
		.of = options->of,
		.top = (size_t)MIN(top, slowest),
		.pairs = (const tsdl_slice_pair *)(void *)pairs->data,
		.pair_count = pairs->len,
		.subject = options->of_cpu                    ? TSDL_SUBJECT_CPU
			   : options->slowest                 ? TSDL_SUBJECT_SLOWEST
			   : options->of_slices || pairs->len ? TSDL_SUBJECT_SLICES
							      : TSDL_SUBJECT_EVENTS,
		.histogram = options->draws_histogram,
	};
	enum status status = reading_open(reading, argc, argv, options->output);

	return status == STATUS_OK ? answer(reading, &query, format, options->output) : status;
}

enum status command_stats(int argc, char **argv)
{
	struct stats_options options = { 0 };
	const GOptionEntry entries[] = {
		{ "slices", 0, 0, G_OPTION_ARG_NONE, &options.of_slices,
		  "Time slices, such as system calls, instead of counting events", NULL },
		{ "slowest", 0, 0, G_OPTION_ARG_FILENAME, &options.slowest,
		  "List the N longest slices, with their times and threads", "N" },
		{ "slice", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.pairs,
		  "Pair two more event names; repeatable", "BEGIN=END" },
		{ "cpu", 0, 0, G_OPTION_ARG_NONE, &options.of_cpu,
		  "Sum each thread's CPU time, from scheduler switches", NULL },
		{ "by", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.by,
		  "Group by fields, $name, $ts, $tid, $pid, $comm or $cpu (default: by name)",
		  "PATH,..." },
		{ "of", 0, 0, G_OPTION_ARG_FILENAME, &options.of, "Summarise a numeric field",
		  "PATH" },
		{ "histogram", 0, 0, G_OPTION_ARG_NONE, &options.draws_histogram,
		  "Show how the durations or the field's values are spread", NULL },
		{ "top", 0, 0, G_OPTION_ARG_FILENAME, &options.top,
		  "Show only the N largest groups", "N" },
		{ "format", 'f', 0, G_OPTION_ARG_FILENAME, &options.format,
		  "text (default), csv or json", "FORMAT" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output, "Write to FILE",
		  "FILE" },
		{ 0 },
	};
	struct reading reading;
	enum status status = STATUS_USAGE;

	reading_init(&reading);
	if (parse_options(&argc, &argv, "PATH...",
			  "Counts events, times slices, or sums the CPU time of threads.", entries,
			  reading.entries))
		status = run_stats(&reading, &options, argc, argv);
	free_options(entries);
	return reading_close(&reading, status);
}
