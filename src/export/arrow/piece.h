/*
 * A piece is some consecutive rows of a decoded batch, stored in columns of its own. Any thread can
 * make one, since it does not depend on where the Arrow batches begin. It is then appended to the
 * tables, in as many steps as those batches need.
 */
#ifndef EXPORT_ARROW_PIECE_H
#define EXPORT_ARROW_PIECE_H

#include "export/arrow/append.h"
#include "export/arrow/store.h"
#include "export/tables/routing.h"

/* With a batch of up to the same size before it, every offset fits Arrow's 32 bits. */
#define LARGEST_BATCH ((size_t)INT32_MAX / 2)

struct piece {
	size_t next, end; /* in the batch: the first row that is not yet appended, and the end */
	size_t row_count, size; /* as it was filled; the size in bytes */
	struct routing routing;
	struct filling filling;
	GArray *parts;     /* one for each table of the routing */
	GArray *vectors;   /* of all parts, and spare ones */
	uint32_t *indexes; /* for the parts that have several classes */
};

struct piece *piece_new(void);
void piece_free(struct piece *piece);

/*
 * Stores the rows from `begin` on, or as many as fit in a few megabytes. It stores none if the
 * first is refused, by `routing` or by `filling`.
 */
void piece_fill(struct piece *piece, struct router *router, tsdl_batch *batch, size_t begin);

struct append_limits {
	size_t table_rows;
	size_t bytes; /* that all tables together may still take */
};

/*
 * Appends one row or more, but none beyond the row that reaches a limit. Returns the bytes, and
 * sets
 * `*full` if a table has reached its rows.
 */
size_t piece_append(struct piece *piece, struct append_limits limits,
		    struct renumbering *renumbering, struct table **full);

#endif
