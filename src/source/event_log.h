/* CPEL and CSEL files, which carry their own schema, as a model and ranges of bytes to decode. */
#ifndef SOURCE_EVENT_LOG_H
#define SOURCE_EVENT_LOG_H

#include "source/log_input.h"

/* By content. `path` names a regular file. */
enum event_log_kind event_log_sniff(const char *path);
/* For a file that was not named but met in a folder, where a weak resemblance is not enough. */
enum event_log_kind event_log_sniff_in_folder(const char *path);
/* Adds the faults of the file's structure to `list`, an empty one. The caller owns the result. */
struct event_log event_log_open(const struct source_file *file, enum event_log_kind kind,
				tsdl_diagnostics *list);
/* Checks a whole file, into an empty list. False, with nothing added, if it is no event log. */
bool event_log_lint(const char *path, tsdl_diagnostics *list);

#endif
