/* `tsdl print` as CSV or as a timeline. `output_path` is NULL for standard output. */
#ifndef CLI_PRINT_TABLES_H
#define CLI_PRINT_TABLES_H

#include "tools/cli/cli.h"

/*
 * One table, or a file for each event name if `output_path` is a directory or ends in a slash.
 * `lists` holds the values of --columns, or is NULL.
 */
enum status print_csv(tsdl_reader *reader, const char *output_path, char **lists);

/* The values of --slice, --slice-name and --counter, each up to a NULL; or NULL. */
struct timeline_arguments {
	char **pairs, **names, **counters;
};

/* `format` is "perfetto" or "chrome". */
enum status print_timeline(tsdl_reader *reader, const char *output_path, const char *format,
			   const struct timeline_arguments *given);
/* The tsdl_slice_pair of each --slice, which points into `texts`. NULL after a message. */
GArray *parse_slice_pairs(char **texts);

#endif
