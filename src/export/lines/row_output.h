/* Writes the reader's rows to one sink, in order, with their text made on several threads. */
#ifndef EXPORT_LINES_ROW_OUTPUT_H
#define EXPORT_LINES_ROW_OUTPUT_H

#include "export/buffer.h"
#include "reader/batches.h"

struct row_format {
	void *data;
	/* As in a batch_job. `take` may be NULL. */
	void *(*new_state)(void *data);
	void (*free_state)(void *state);
	void (*take)(void *data, void *state, tsdl_batch *batch);
	/* On any thread, maybe twice for one batch. It may stop once `out` has an errno value. */
	void (*put_rows)(void *state, tsdl_batch *batch, struct buffer *out);
};

/* Appends to `out` and finishes it. False with the failed write, or else with the first damage. */
bool export_rows(tsdl_reader *reader, const struct row_format *format, struct buffer *out,
		 tsdl_error **error);

#endif
