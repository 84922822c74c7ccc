/* What the readers of CPEL and CSEL files take and give. */
#ifndef SOURCE_LOG_INPUT_H
#define SOURCE_LOG_INPUT_H

#include "model/model.h"
#include "source/file_window.h"

enum event_log_kind {
	EVENT_LOG_NONE,
	EVENT_LOG_CSEL,
	EVENT_LOG_CPEL,
	EVENT_LOG_DOUBTFUL_CPEL, /* it starts as one, but its sections do not fit the file */
	EVENT_LOG_ELOG,          /* these two are only named */
	EVENT_LOG_GIST,
};

struct event_log_stream {
	uint64_t offset, end;
	uint64_t class_id;
};

struct event_log {
	tsdl_metadata *metadata; /* NULL if nothing can be read */
	GArray *streams;
	tsdl_diagnostic *truncation; /* not among the findings: it belongs after the last event */
};

void event_log_clear(struct event_log *log);

enum {
	LOG_READ_SIZE = 128 << 10
};

/* A file that is being looked at, and what is found in it. */
struct log_input {
	const struct source_file *file;
	struct descriptor_pool pool;
	struct file_window window;
	tsdl_diagnostics *findings;
	bool is_linted; /* else advice is not wanted */
	bool has_failed;
};

/* Padded bytes that last until the next call, or NULL if the file does not have them all. */
const uint8_t *log_input_read(struct log_input *input, uint64_t offset, size_t size);
void log_report(struct log_input *input, enum check check, uint64_t offset, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

#endif
