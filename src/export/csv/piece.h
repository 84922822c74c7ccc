/*
 * A piece is the text of some consecutive rows of a batch, table by table. Any thread can make one.
 */
#ifndef EXPORT_CSV_PIECE_H
#define EXPORT_CSV_PIECE_H

#include "export/csv/rows.h"
#include "export/tables/routing.h"

struct csv_piece {
	size_t begin, end; /* in the batch */
	size_t size;       /* of all its text */
	struct routing routing;
	GArray *texts; /* a tsdl_text for each table of the routing */
	int errno_value;

	struct row_writer *writer;
	struct buffer by_class, in_order;
	size_t *row_ends;      /* in `by_class` */
	struct row_text *rows; /* by index in the batch */
};

struct csv_piece *csv_piece_new(bool is_verbatim);
void csv_piece_free(struct csv_piece *piece);
/* Writes the rows from `begin` on, as far as they are not refused and fit in a few megabytes. */
void csv_piece_fill(struct csv_piece *piece, struct router *router, tsdl_batch *batch,
		    size_t begin);

#endif
