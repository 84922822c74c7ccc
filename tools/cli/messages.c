/* Options and messages. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/cli.h"

enum status usage_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	fprintf(stderr, "tsdl: error: %s\nTry '%s --help'.\n", message, g_get_prgname());
	return STATUS_USAGE;
}

/* GLib leaves "--" in place when an operand after it starts with a dash. */
static void drop_separator(int *argc, char **argv)
{
	for (int i = 1; i < *argc; i++) {
		if (strcmp(argv[i], "--") == 0) {
			memmove(&argv[i], &argv[i + 1], (*argc - i) * sizeof *argv);
			--*argc;
			return;
		}
	}
}

/* GLib does not take a value that is joined to its letter, as in -j2. */
static void spell_out_short_options(int argc, char **argv, const GOptionEntry *entries)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		for (const GOptionEntry *entry = entries; entry && entry->long_name; entry++) {
			if (argv[i][0] != '-' || !entry->short_name ||
			    argv[i][1] != entry->short_name || !argv[i][2] ||
			    entry->arg == G_OPTION_ARG_NONE)
				continue;
			g_autofree char *word =
				g_strconcat("--", entry->long_name, "=", argv[i] + 2, NULL);

			argv[i] = (char *)g_intern_string(word);
		}
	}
}

/*
 * GLib would take the next word for an optional value, so such an option has a required one, named
 * in brackets, and gets an empty one here if it stands alone.
 */
static void supply_empty_values(int argc, char **argv, const GOptionEntry *entries)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		for (const GOptionEntry *entry = entries; entry && entry->long_name; entry++) {
			if (!entry->arg_description || *entry->arg_description != '[' ||
			    !g_str_has_prefix(argv[i], "--") ||
			    strcmp(argv[i] + 2, entry->long_name) != 0)
				continue;
			g_autofree char *word = g_strconcat(argv[i], "=", NULL);

			argv[i] = (char *)g_intern_string(word);
		}
	}
}

static GOptionGroup *add_group(GOptionContext *context, const char *heading)
{
	GOptionGroup *group = g_option_group_new(heading, heading, heading, NULL, NULL);

	g_option_context_add_group(context, group);
	return group;
}

static void add_entries(GOptionContext *context, GOptionGroup *group, const GOptionEntry *entries)
{
	for (; entries && entries->long_name; entries++) {
		if (*entries->long_name)
			g_option_group_add_entries(group, (GOptionEntry[]){ *entries, { 0 } });
		else
			group = add_group(context, entries->description);
	}
}

static enum status show_help(GOptionContext *context)
{
	g_autofree char *help = g_option_context_get_help(context, false, NULL);
	g_autoptr(GString) text = g_string_new(help);

	g_string_replace(text, "=[", "[=", 0); /* see supply_empty_values() */
	return print_text(text->str);
}

bool parse_options(int *argc, char ***argv, const char *operands, const char *summary,
		   const GOptionEntry *entries, const GOptionEntry *more)
{
	g_autoptr(GOptionContext) context = g_option_context_new(operands);
	g_autoptr(GError) error = NULL;
	gboolean wants_help = false;
	const GOptionEntry help[] = {
		{ "help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL },
		{ 0 },
	};

	/* GLib's own --help exits with 0 even if it could not be written. */
	g_option_context_set_help_enabled(context, false);
	g_option_context_set_summary(context, summary);

	GOptionGroup *first = add_group(context, "Options:");

	add_entries(context, first, entries);
	add_entries(context, first, more);
	add_entries(context, first, help);
	spell_out_short_options(*argc, *argv, entries);
	spell_out_short_options(*argc, *argv, more);
	supply_empty_values(*argc, *argv, more);
	if (!g_option_context_parse(context, argc, argv, &error)) {
		usage_error("%s", error->message);
		return false;
	}
	if (wants_help)
		exit((int)show_help(context));
	drop_separator(argc, *argv);
	return true;
}

void free_options(const GOptionEntry *entries)
{
	for (; entries->long_name; entries++) {
		if (entries->arg == G_OPTION_ARG_FILENAME)
			g_free(*(char **)entries->arg_data);
		else if (entries->arg == G_OPTION_ARG_FILENAME_ARRAY)
			g_strfreev(*(char ***)entries->arg_data);
	}
}

bool wants_color(int descriptor)
{
	const char *no_color = getenv("NO_COLOR");

	return isatty(descriptor) && !(no_color && *no_color) &&
	       g_strcmp0(getenv("TERM"), "dumb") != 0;
}

void report_diagnostic(const tsdl_diagnostic *diagnostic)
{
	unsigned flags = TSDL_RENDER_SOURCE | (wants_color(STDERR_FILENO) ? TSDL_RENDER_COLOR : 0);
	size_t size = tsdl_diagnostic_render(diagnostic, flags, NULL, 0) + 1;
	g_autofree char *text = g_malloc(size);

	tsdl_diagnostic_render(diagnostic, flags, text, size);
	fputs(text, stderr);
}

enum status report_error(tsdl_error *error)
{
	const tsdl_diagnostics *list = tsdl_error_diagnostics(error);

	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++)
		report_diagnostic(tsdl_diagnostics_at(list, i));
	tsdl_error_free(error);
	return STATUS_FAILED;
}

enum status report_error_or_misuse(tsdl_error *error)
{
	const tsdl_diagnostic *first = tsdl_diagnostics_at(tsdl_error_diagnostics(error), 0);
	bool is_misuse = first && strcmp(tsdl_diagnostic_check(first), "bad-argument") == 0;

	report_error(error);
	return is_misuse ? STATUS_USAGE : STATUS_FAILED;
}
