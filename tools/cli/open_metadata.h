/* The metadata that an operand names. */
#ifndef CLI_OPEN_METADATA_H
#define CLI_OPEN_METADATA_H

#include "tools/cli/cli.h"

/*
 * Takes a file, "-", an event log, or a folder with one trace in it or below it. `options` may be
 * NULL. Returns NULL after a message.
 */
tsdl_metadata *open_metadata(const char *path, const tsdl_metadata_options *options);

#endif
