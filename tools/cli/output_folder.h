/* A folder of files, named after text from a trace, that get their names once all are complete. */
#ifndef CLI_OUTPUT_FOLDER_H
#define CLI_OUTPUT_FOLDER_H

#include <tsdl/tables.h>

#include "tools/cli/cli.h"

struct output_folder {
	tsdl_sink_factory sinks;
	int errno_value; /* of the first failure */
	char *failed_path;
	const char *path;
	bool was_there;
	const char *extension;
	char *temporary_path;
	GPtrArray *files;
};

/* Makes the folder if it is missing. Returns false after a message. */
bool output_folder_open(struct output_folder *folder, const char *path, const char *extension);
/* Publishes the files if `keep` is set and all writes succeeded. Reports a failure. */
enum status output_folder_close(struct output_folder *folder, bool keep);

#endif
