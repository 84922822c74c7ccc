#include "tools/cli/habits.h"

#include <stdio.h>
#include <string.h>

struct advice {
	const char *name, *text;
};

static const struct advice output_formats[] = {
	{ "text", "text is the default, and -f chooses another format" },
	{ "ctf", "'tsdl cut PATH -o DIR' writes a trace" },
	{ "dummy", "'tsdl count' reads events without printing them" },
	{ "ctf-metadata", "'tsdl metadata' prints the metadata" },
	{ 0 },
};

static const struct advice components[] = {
	{ "ctf.lttng-live", "give the session's net:// URL as the path, with --wait if need be" },
	{ "sink.ctf.fs", "'tsdl cut PATH -o DIR' writes a trace" },
	{ "ctf.fs", "give the trace's folder as the path" },
	{ "text.pretty", "'tsdl print' prints that text" },
	{ "text.details", "'tsdl print -f jsonl' and 'tsdl inspect' show every field" },
	{ "text.dmesg", "tsdl reads no kernel logs, but 'tsdl write' makes a trace of JSON Lines" },
	{ "utils.counter", "'tsdl count' and 'tsdl info' count events" },
	{ "utils.dummy", "'tsdl count' reads events without printing them" },
	{ "utils.trimmer", "--begin and --end select a time" },
	{ "utils.muxer", "several paths are always merged by time" },
	{ "lttng-utils.debug-info", "--debug-info adds functions and source lines" },
	{ 0 },
};

static const struct advice commands[] = {
	{ "run", "there are no graphs here; 'tsdl print' reads, merges, selects and prints" },
	{ "query", "'tsdl info -f json' describes a trace, 'tsdl metadata' prints its metadata and "
		   "'tsdl net://RELAY' lists live sessions" },
	{ "list-plugins", "there are no plugins here; 'tsdl print --help' lists the formats" },
	{ 0 },
};

static const char *find_advice(const struct advice *table, const char *name)
{
	while (table->name && g_strcmp0(name, table->name) != 0)
		table++;
	return table->text;
}

/* What to do for a value of babeltrace2's -o, or NULL if it is none. */
static const char *advice_on_output_format(const char *name)
{
	return find_advice(output_formats, name);
}

const char *advice_on_command(const char *name)
{
	return find_advice(commands, name);
}

GOptionEntry *habits_add_options(struct habits *habits, const GOptionEntry *own)
{
	const struct {
		const char *name;
		char letter;
		GOptionArg kind;
		void *value;
	} options[] = {
		{ "input-format", 'i', G_OPTION_ARG_FILENAME, &habits->input_format },
		{ "output-format", 0, G_OPTION_ARG_FILENAME, &habits->output_format },
		{ "write-to", 'w', G_OPTION_ARG_FILENAME, &habits->output },
		{ "component", 'c', G_OPTION_ARG_FILENAME_ARRAY, &habits->components },
		{ "params", 'p', G_OPTION_ARG_FILENAME, &habits->parameters },
		{ "run-args", 0, G_OPTION_ARG_NONE, &habits->shows_graph },
		{ "run-args-0", 0, G_OPTION_ARG_NONE, &habits->shows_graph },
		{ "verbose", 'v', G_OPTION_ARG_NONE, &habits->is_verbose },
		{ "debug", 'd', G_OPTION_ARG_NONE, &habits->is_verbose },
		/* These make no difference to what babeltrace2 prints. */
		{ "log-level", 'l', G_OPTION_ARG_FILENAME, &habits->log_level },
		{ "retry-duration", 0, G_OPTION_ARG_FILENAME, &habits->retry_duration },
		{ "plugin-path", 0, G_OPTION_ARG_FILENAME, &habits->plugin_path },
		{ "omit-home-plugin-path", 0, G_OPTION_ARG_NONE, &habits->omits_plugins },
		{ "omit-system-plugin-path", 0, G_OPTION_ARG_NONE, &habits->omits_plugins },
	};
	GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));

	for (; own->long_name; own++)
		g_array_append_vals(entries, own, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		GOptionEntry entry = { .long_name = options[i].name,
				       .short_name = options[i].letter,
				       .flags = G_OPTION_FLAG_HIDDEN,
				       .arg = options[i].kind,
				       .arg_data = options[i].value };

		g_array_append_val(entries, entry);
	}
	return (GOptionEntry *)g_array_free(entries, FALSE);
}

static void refuse_components(char **names)
{
	g_autoptr(GString) text = g_string_new("tsdl has no components or plugins");

	for (; *names; names++) {
		const struct advice *advice = components;

		while (advice->name && !g_str_has_suffix(*names, advice->name))
			advice++;
		g_string_append_printf(text, "\n  instead of %s: %s", *names,
				       advice->name ? advice->text
						    : "read 'tsdl print -f jsonl', or use the C "
						      "library or the Python package");
	}
	usage_error("%s", text->str);
}

static bool check_input_format(const char *format, int argc, char **argv)
{
	bool is_live = g_strcmp0(format, "lttng-live") == 0;

	if (format && !is_live && strcmp(format, "ctf") != 0) {
		usage_error("-i takes ctf or lttng-live, not '%s', and can be left out", format);
		return false;
	}
	for (int i = 1; is_live && i < argc; i++) {
		if (tsdl_url_get_kind(argv[i]) == TSDL_URL_NONE) {
			usage_error("-i lttng-live takes net://RELAY/host/HOST/SESSION, not '%s'",
				    argv[i]);
			return false;
		}
	}
	return true;
}

static bool check_refusals(const struct habits *habits, const char *output)
{
	const char *format = habits->output_format;

	if (habits->components)
		refuse_components(habits->components);
	else if (format && strcmp(format, "text") != 0)
		usage_error("there is no --output-format=%s here: %s", format,
			    advice_on_output_format(format) ? advice_on_output_format(format)
							    : "-f chooses a format");
	else if (habits->parameters)
		usage_error("there are no components to take --params; type their options instead, "
			    "such as --clock-offset, --begin, --names or --wait");
	else if (habits->shows_graph)
		usage_error(
			"there is no graph whose arguments could be shown; leave out --run-args");
	else if (advice_on_output_format(output))
		usage_error(
			"-o names a file here, not a format: %s (for a file of that name, write "
			"./%s)",
			advice_on_output_format(output), output);
	else if (habits->output && output)
		usage_error("-w and -o both name the output file; give only one");
	else
		return true;
	return false;
}

bool habits_apply(struct habits *habits, int argc, char **argv, char **output)
{
	if (!check_refusals(habits, *output) ||
	    !check_input_format(habits->input_format, argc, argv))
		return false;
	if (habits->output)
		*output = g_steal_pointer(&habits->output);
	if (habits->is_verbose)
		fputs("tsdl: note: there is no log to turn on; 'tsdl info' describes a trace, and "
		      "'tsdl inspect' shows how it is decoded\n",
		      stderr);
	return true;
}
