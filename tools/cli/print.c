/* tsdl print */
#include <stdio.h>
#include <string.h>
#include <tsdl/export.h>
#include <unistd.h>

#include "strings/glob.h"
#include "tools/cli/habits.h"
#include "tools/cli/print_tables.h"
#include "tools/cli/reading.h"
#include "tools/cli/sessions.h"

struct print_options {
	char *format, *output, *color;
	char **names, **fields, **columns;
	struct timeline_arguments timeline;
	gboolean in_cycles, with_date, in_seconds, no_delta;
};

struct flag_name {
	const char *name;
	unsigned flags;
};

static const struct flag_name name_flags[] = {
	{ "none", TSDL_TEXT_NAMES_NONE },
	{ "all", TSDL_TEXT_NAMES_PAYLOAD | TSDL_TEXT_NAMES_CONTEXT | TSDL_TEXT_NAMES_SCOPE |
			 TSDL_TEXT_NAMES_HEADER },
	{ "payload", TSDL_TEXT_NAMES_PAYLOAD },
	{ "args", TSDL_TEXT_NAMES_PAYLOAD },
	{ "arg", TSDL_TEXT_NAMES_PAYLOAD },
	{ "context", TSDL_TEXT_NAMES_CONTEXT },
	{ "ctx", TSDL_TEXT_NAMES_CONTEXT },
	{ "scope", TSDL_TEXT_NAMES_SCOPE },
	{ "header", TSDL_TEXT_NAMES_HEADER },
	{ 0 },
};

static const struct flag_name field_flags[] = {
	{ "all", TSDL_TEXT_FIELDS_TRACE | TSDL_TEXT_FIELDS_HOSTNAME | TSDL_TEXT_FIELDS_DOMAIN |
			 TSDL_TEXT_FIELDS_PROCNAME | TSDL_TEXT_FIELDS_VPID |
			 TSDL_TEXT_FIELDS_LOG_LEVEL | TSDL_TEXT_FIELDS_EMF_URI },
	{ "trace", TSDL_TEXT_FIELDS_TRACE },
	{ "trace:hostname", TSDL_TEXT_FIELDS_HOSTNAME },
	{ "trace:domain", TSDL_TEXT_FIELDS_DOMAIN },
	{ "trace:procname", TSDL_TEXT_FIELDS_PROCNAME },
	{ "trace:vpid", TSDL_TEXT_FIELDS_VPID },
	{ "loglevel", TSDL_TEXT_FIELDS_LOG_LEVEL },
	{ "emf", TSDL_TEXT_FIELDS_EMF_URI },
	{ "callsite", TSDL_TEXT_FIELDS_NONE }, /* babeltrace2 accepts it and shows nothing */
	{ 0 },
};

static bool parse_flags(const char *option, char **lists, const struct flag_name *table,
			unsigned *flags)
{
	g_autofree char *joined = lists ? g_strjoinv(",", lists) : g_strdup("");
	g_auto(GStrv) words = g_strsplit(joined, ",", -1);

	for (char **word = words; *word; word++) {
		const struct flag_name *entry = table;

		while (entry->name && strcmp(entry->name, g_strstrip(*word)) != 0)
			entry++;
		if (!entry->name) {
			g_autoptr(GString) known = g_string_new(table->name);

			while ((++table)->name)
				g_string_append_printf(known, ", %s", table->name);
			usage_error("%s does not know '%s'; it takes %s", option, *word,
				    known->str);
			return false;
		}
		*flags |= entry->flags;
	}
	return true;
}

static bool is_one_of(const char *word, const char *const *words)
{
	return word && g_strv_contains(words, word);
}

static bool is_timeline(const char *format)
{
	return is_one_of(format, (const char *const[]){ "perfetto", "chrome", NULL });
}

/* One that was given, or NULL. */
static const char *timeline_option(const struct timeline_arguments *given)
{
	return given->pairs      ? "--slice"
	       : given->names    ? "--slice-name"
	       : given->counters ? "--counter"
				 : NULL;
}

static bool check_output(const struct print_options *options)
{
	static const char *const formats[] = { "text", "jsonl", "csv", "perfetto", "chrome", NULL };

	if (options->format && !is_one_of(options->format, formats))
		usage_error("-f takes text, jsonl, csv, perfetto or chrome, not '%s' "
			    "(babeltrace2's -f is "
			    "--fields here)",
			    options->format);
	else if (timeline_option(&options->timeline) && !is_timeline(options->format))
		usage_error("%s needs -f chrome or -f perfetto",
			    timeline_option(&options->timeline));
	else if (options->columns && g_strcmp0(options->format, "csv") != 0)
		usage_error("--columns needs -f csv");
	else if (options->color &&
		 !is_one_of(options->color,
			    (const char *const[]){ "auto", "always", "never", NULL }))
		usage_error("--color takes auto, always or never, not '%s'", options->color);
	else
		return true;
	return false;
}

static void warn_of_file_name(const struct print_options *options)
{
	static const struct {
		const char *glob, *format;
	} usual[] = {
		{ "*.csv", "csv" },
		{ "*.jsonl", "jsonl" },
		{ "*.json", "jsonl or -f chrome" },
		{ "*.pftrace", "perfetto" },
	};

	if (!options->output || options->format)
		return;
	g_autofree char *name =
		g_strndup(options->output,
			  strlen(options->output) -
				  (g_str_has_suffix(options->output, ".gz") ? strlen(".gz") : 0));

	for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
		if (glob_matches(usual[i].glob, name))
			fprintf(stderr,
				"tsdl: warning: the output is text, whatever its name; did you "
				"mean -f %s?\n",
				usual[i].format);
}

static bool make_text_options(const struct print_options *options, const struct reading *reading,
			      tsdl_text_options *text)
{
	*text = (tsdl_text_options){
		.size = sizeof *text,
		.time_style = options->in_cycles    ? TSDL_TIME_CYCLES
			      : options->in_seconds ? TSDL_TIME_SECONDS
			      : options->with_date  ? TSDL_TIME_DATE
						    : TSDL_TIME_OF_DAY,
		/* A relative time has no zone. */
		.utc = reading->is_utc || reading->time_origin,
		.no_delta = options->no_delta,
	};
	return parse_flags("--names", options->names, name_flags, &text->names) &&
	       parse_flags("--fields", options->fields, field_flags, &text->fields);
}

static enum status print_lines(struct reading *reading, const struct print_options *options,
			       tsdl_text_options *text)
{
	tsdl_error *error = NULL;
	struct output output;

	if (!(reading->follows ? output_open_in_place : output_open)(&output, options->output))
		return STATUS_FAILED;
	tsdl_reader_forget_ended_traces(reading->reader);
	text->for_terminal = isatty(output.descriptor);
	text->color = g_strcmp0(options->color, "always") == 0 ||
		      (g_strcmp0(options->color, "never") != 0 && wants_color(output.descriptor));
	if (g_strcmp0(options->format, "jsonl") == 0) {
		tsdl_export_jsonl(reading->reader, &output.sink, &error);
	} else {
		output.escapes_controls = false;
		tsdl_export_text(reading->reader, text, &output.sink, &error);
	}
	reading_hide_progress(reading);

	/* The observer has told of damage, and the output tells of its own failure. */
	bool is_untold =
		error && tsdl_error_get_code(error) == TSDL_ERROR_WRITE && !output.errno_value;

	if (is_untold)
		report_error(g_steal_pointer(&error));
	tsdl_error_free(error);
	enum status status = output_close(&output, !is_untold);

	return is_untold ? STATUS_FAILED : status;
}

static enum status list_sessions(const struct reading *reading, const struct print_options *options,
				 const char *url)
{
	bool as_json = g_strcmp0(options->format, "jsonl") == 0;
	uint32_t timeout_ms;

	if (options->format && !as_json && strcmp(options->format, "text") != 0)
		return usage_error("a relay's sessions are listed as text or jsonl");
	return reading_relay_timeout(reading, &timeout_ms)
		       ? print_sessions(url, timeout_ms, as_json, options->output)
		       : STATUS_USAGE;
}

static enum status print_events(struct reading *reading, const struct print_options *options,
				int argc, char **argv)
{
	tsdl_text_options text;

	if (!check_output(options) || !make_text_options(options, reading, &text))
		return STATUS_USAGE;
	if (argc == 2 && tsdl_url_get_kind(argv[1]) == TSDL_URL_RELAY)
		return list_sessions(reading, options, argv[1]);
	enum status status = reading_open(reading, argc, argv, options->output);

	if (status != STATUS_OK)
		return status;
	if (g_strcmp0(options->format, "csv") == 0)
		return print_csv(reading->reader, options->output, options->columns);
	if (is_timeline(options->format))
		return print_timeline(reading->reader, options->output, options->format,
				      &options->timeline);
	warn_of_file_name(options);
	return print_lines(reading, options, &text);
}

enum status command_print(int argc, char **argv)
{
	struct print_options options = { 0 };
	const GOptionEntry own_entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_FILENAME, &options.format,
		  "text (default), jsonl, csv, perfetto or chrome", "FORMAT" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
		  "Write to FILE, compressed if it ends in .gz; with csv, a folder gets a file for "
		  "each event name",
		  "FILE" },
		{ "columns", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.columns,
		  "With csv: keep these, as in 'ts,name,$tid,payload.*'", "LIST" },
		OPTION_HEADING("Timelines:"),
		{ "slice", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.timeline.pairs,
		  "Pair two event names; repeatable", "BEGIN=END" },
		{ "slice-name", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.timeline.names,
		  "Name the slices that EVENT begins by a field; repeatable", "EVENT=PATH" },
		{ "counter", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.timeline.counters,
		  "Draw a numeric field as a graph; repeatable", "EVENT=PATH" },
		OPTION_HEADING("Text:"),
		{ "clock-cycles", 0, 0, G_OPTION_ARG_NONE, &options.in_cycles,
		  "Show clock values instead of times", NULL },
		{ "clock-date", 0, 0, G_OPTION_ARG_NONE, &options.with_date, "Show dates too",
		  NULL },
		{ "clock-seconds", 0, 0, G_OPTION_ARG_NONE, &options.in_seconds,
		  "Show times as seconds", NULL },
		{ "no-delta", 0, 0, G_OPTION_ARG_NONE, &options.no_delta,
		  "Leave out the time since the last event", NULL },
		{ "names", 'n', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.names,
		  "Show names of payload, context, scope, header, all or none", "LIST" },
		{ "fields", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.fields,
		  "Show trace, trace:hostname, trace:domain, trace:procname, trace:vpid, "
		  "loglevel, emf or all",
		  "LIST" },
		{ "color", 0, 0, G_OPTION_ARG_FILENAME, &options.color,
		  "auto (default), always or never", "WHEN" },
		{ 0 },
	};
	struct habits habits = { 0 };
	g_autofree GOptionEntry *entries = habits_add_options(&habits, own_entries);
	struct reading reading;
	enum status status = STATUS_USAGE;

	reading_init(&reading);
	if (parse_options(
		    &argc, &argv, "PATH...",
		    "Prints the events of traces in time order. A path may also be an LTTng live\n"
		    "session, net://RELAY[:PORT]/host/HOST/SESSION; net://RELAY lists the "
		    "sessions.",
		    entries, reading.entries) &&
	    habits_apply(&habits, argc, argv, &options.output))
		status = print_events(&reading, &options, argc, argv);
	free_options(entries);
	return reading_close(&reading, status);
}
