/* `tsdl print -f csv` and `-f chrome`. `output_path` is NULL for standard output. */
#ifndef CLI_PRINT_TABLES_H
#define CLI_PRINT_TABLES_H

#include "tools/cli/cli.h"

/*
 * One table, or a file for each event name if `output_path` is a directory or ends in a slash.
 * `lists` holds the values of --columns, or is NULL.
 */
enum status print_csv(tsdl_reader *reader, const char *output_path, char **lists);
/* `slices` holds the values of --slice, BEGIN=END, up to a NULL; it may be NULL itself. */
enum status print_chrome(tsdl_reader *reader, const char *output_path, char **slices);
/* The tsdl_slice_pair of each --slice, which points into `texts`. NULL after a message. */
GArray *parse_slice_pairs(char **texts);

#endif
