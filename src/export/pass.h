/* One pass of an export over a reader's events. */
#ifndef EXPORT_PASS_H
#define EXPORT_PASS_H

#include <tsdl/reader.h>

#include "export/buffer.h"

struct pass {
	tsdl_reader *reader;
	struct buffer *out;
};

/* Between these two, `out` is flushed before the reader reports or waits. */
void pass_start_flushing(struct pass *pass);
void pass_stop_flushing(tsdl_reader *reader);

/*
 * Reads to the end on the caller's thread, for an export that a stage writes to `out`. It flushes
 * that before messages and waits, and stops once a write fails. Returns the first damage, or NULL.
 */
tsdl_error *read_through(tsdl_reader *reader, struct buffer *out);
/* Hands on the export's own failure, or else the damage, and frees both. */
bool end_pass(tsdl_error *failure, tsdl_error *damage, tsdl_error **error);

#endif
