/* Hands diagnostics to the caller's observer, counts their repeats, and keeps the first error. */
#ifndef READER_REPORTER_H
#define READER_REPORTER_H

#include <tsdl/event.h>

#include "base/error.h"

struct repeats {
	unsigned shown;
	uint64_t hidden;
	uint64_t hidden_losses; /* the events or packets that the hidden ones tell of */
	tsdl_diagnostic *first_hidden;
	bool spans_files;
};

struct reporter {
	void (*observe)(void *data, const tsdl_diagnostic *diagnostic);
	void *data;
	/* An exporter's chance to write what it holds, before a message or a wait. */
	void (*flush)(void *data);
	void *flush_data;
	tsdl_diagnostic *first_error;
	uint64_t error_count, warning_count; /* notes count as warnings */
	GHashTable *shown_by_file;           /* by check and file */
	struct repeats *repeats;             /* by check */
};

void reporter_init(struct reporter *reporter);
void reporter_clear(struct reporter *reporter);
void reporter_flush_output(const struct reporter *reporter);
/* `lost` is the count of a loss, or 0. */
void reporter_add(struct reporter *reporter, const tsdl_diagnostic *diagnostic, uint64_t lost);
/* Tells of the repeats. Returns false, and sets `error`, if there has been one. */
bool reporter_finish(struct reporter *reporter, tsdl_error **error);

/* A step's diagnostic, kept until it is its turn to be reported. */
struct held_message {
	tsdl_diagnostic *diagnostic;
	tsdl_loss loss;            /* zeroed unless it tells of one */
	const tsdl_stream *stream; /* of that loss */
	int64_t key;               /* its place in the merge, if the holder needs that */
};

/* An array of those. */
GArray *held_messages_new(void);
struct held_message *held_messages_add(GArray *messages, const tsdl_step *step);
/* Reports them in order, and empties the array. */
void held_messages_report(GArray *messages, struct reporter *reporter);

#endif
