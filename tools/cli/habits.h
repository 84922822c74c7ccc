/* babeltrace2's commands and options. Each works, or says what to type instead. */
#ifndef CLI_HABITS_H
#define CLI_HABITS_H

#include "tools/cli/cli.h"

struct habits {
	char *input_format, *output_format, *output;
	char **components;
	char *parameters, *log_level, *retry_duration, *plugin_path;
	gboolean is_verbose, shows_graph, omits_plugins;
};

/* Returns `own` with the options of babeltrace2 added, which --help does not list. */
GOptionEntry *habits_add_options(struct habits *habits, const GOptionEntry *own);
/* After parsing. It may set `*output`. Returns false after a usage message. */
bool habits_apply(struct habits *habits, int argc, char **argv, char **output);
/* What to do for a command of babeltrace2, or NULL if it is none. */
const char *advice_on_command(const char *name);

#endif
