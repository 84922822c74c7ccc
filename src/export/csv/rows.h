/* Writes events as rows of CSV. */
#ifndef EXPORT_CSV_ROWS_H
#define EXPORT_CSV_ROWS_H

#include "decode/batch.h"
#include "export/csv/columns.h"

/* What one thread writes with. */
struct row_writer;

struct row_writer *row_writer_new(bool is_verbatim);
void row_writer_free(struct row_writer *writer);

/*
 * Writes the rows of one class, and sets `ends[i]` to the size of `out` after the i-th. It gives up
 * and returns false rather than begin a row beyond `limit` bytes.
 */
bool put_csv_rows(struct row_writer *writer, const struct row_form *form, tsdl_batch *batch,
		  const struct group *group, struct buffer *out, size_t limit, size_t *ends);

#endif
