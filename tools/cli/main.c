/* The tsdl command: picks a subcommand. */
#include <locale.h>
#include <signal.h>
#include <string.h>

#include "strings/guess.h"
#include "tools/cli/habits.h"

static const struct command {
	const char *name;
	enum status (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "print", command_print,
	  "print events in time order: text, JSON Lines, CSV or a timeline" },
	{ "count", command_count, "read and check every event, and print their number" },
	{ "stats", command_stats, "count events, time slices, or sum the CPU time of threads" },
	{ "info", command_info, "summarise traces, streams, time range, losses and events" },
	{ "cut", command_cut, "write a part of a trace, or a converted or repaired one" },
	{ "write", command_write, "turn JSON Lines into a trace" },
	{ "lint", command_lint, "check metadata, and fix its plain mistakes" },
	{ "metadata", command_metadata, "show, convert or compare metadata" },
	{ "generate", command_generate, "turn metadata into a tracer in C" },
	{ "inspect", command_inspect, "show every packet and field with its bits" },
};

static enum status show_help(void)
{
	g_autoptr(GString) text = g_string_new(
		"Usage: tsdl COMMAND [OPTION...] PATH...\n"
		"       tsdl [OPTION...] PATH...    short for 'tsdl print'\n\n"
		"Reads Common Trace Format (1.8 and 2), CPEL and CSEL traces.\n\nCommands:\n");

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		g_string_append_printf(text, "  %-10s%s\n", commands[i].name, commands[i].summary);
	g_string_append(text, "\n'tsdl COMMAND --help' lists a command's options; 'tsdl --version' "
			      "the version.\n");
	return print_text(text->str);
}

static enum status run_command(const struct command *command, int argc, char **argv)
{
	g_autofree char *name = g_strconcat("tsdl ", command->name, NULL);

	g_set_prgname(name);
	return command->run(argc, argv);
}

static enum status refuse_word(const char *word)
{
	if (advice_on_command(word))
		return usage_error("'%s' is a command of babeltrace2; %s", word,
				   advice_on_command(word));

	struct guess guess = { .written = word };

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		guess_weigh_at(&guess, commands[i].name, edit_distance(word, commands[i].name));
	if (guess.best && guess.distance <= (strlen(word) > 4 ? 2 : 1))
		return usage_error("'%s' is no command; did you mean 'tsdl %s'?", word, guess.best);
	return usage_error("'%s' is no command, and no file or folder", word);
}

static enum status run(int argc, char **argv)
{
	const struct command *print = &commands[0];
	const char *word = argc > 1 ? argv[1] : "";

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (strcmp(word, commands[i].name) == 0)
			return run_command(&commands[i], argc - 1, argv + 1);
		if (strcmp(word, "help") == 0 && g_strcmp0(argv[2], commands[i].name) == 0)
			return run_command(&commands[i], 2, (char *[]){ argv[2], "--help", NULL });
	}
	g_set_prgname("tsdl");
	if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
		return show_help();
	if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
		g_autofree char *line = g_strdup_printf("tsdl %s\n", tsdl_version());

		return print_text(line);
	}
	if (argc < 2)
		return usage_error("no command given");
	if (*word == '-' || strchr(word, '/') || g_file_test(word, G_FILE_TEST_EXISTS))
		return run_command(print, argc, argv);
	if (strcmp(word, "convert") == 0) /* babeltrace2's name for it */
		return run_command(print, argc - 1, argv + 1);
	return refuse_word(word);
}

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "");
	/* Failed writes then reach output_close(), which removes a half-written file. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return (int)run(argc, argv);
}
