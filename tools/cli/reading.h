/*
 * What the commands that read events share: their options, the reader, its messages and progress.
 */
#ifndef CLI_READING_H
#define CLI_READING_H

#include "tools/cli/cli.h"

struct reading {
	char *metadata;
	char *begin, *end, *timerange, *time_origin;
	char **events, **excluded, **filters, **trace_offsets;
	char *limit, *jobs, *idle_ms, *offset_seconds, *offset_ns;
	gboolean intersects, is_strict, resyncs, follows, is_utc, forces_correlation;
	char *relay_timeout_ms;
	gboolean from_start, waits;
	char *debug_dir, *target_prefix, **symbols, **elf_files;
	gboolean adds_debug_info, shows_full_paths;
	bool keeps_file_order;

	GOptionEntry *entries;
	tsdl_reader *reader;
	bool has_failed;        /* an error has been reported */
	GMutex terminal;        /* messages and progress may come from different threads */
	int64_t started, drawn; /* of the monotonic clock; `drawn` is 0 while no bar is shown */
};

/* Makes `entries`. */
void reading_init(struct reading *reading);
/* Opens `reader` on the operands, and applies the options. `output_path` may be NULL. */
enum status reading_open(struct reading *reading, int argc, char **argv, const char *output_path);
/* Returns false after a usage message. */
bool reading_relay_timeout(const struct reading *reading, uint32_t *ms);
/* Reports a diagnostic, as the reader's observer does. `data` is the reading. */
void reading_observe(void *data, const tsdl_diagnostic *diagnostic);
void reading_hide_progress(struct reading *reading);
/* Frees everything, and returns the worse of `status` and what has been reported. */
enum status reading_close(struct reading *reading, enum status status);

/*
 * For a command that reads only the metadata of `input`; its streams count too. If so, it has given
 * a usage message. `path` may be NULL.
 */
bool output_replaces_trace(const char *input, const char *path);

#endif
