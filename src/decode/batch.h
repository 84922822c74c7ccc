/*
 * A batch is rows from the blocks of any streams, in the order in which they are delivered. It
 * belongs to one thread at a time, and all that it hands out lasts until it is reset.
 */
#ifndef DECODE_BATCH_H
#define DECODE_BATCH_H

#include <tsdl/batch.h>

#include "decode/block.h"
#include "decode/leaf.h"

enum {
	MOST_BATCH_ROWS = 4096
};

struct group_row {
	const uint8_t *first_run; /* where most leaves are */
	const struct row *row;
};

/* The rows of one class. Bulk work goes group by group, so that its branches repeat. */
struct group {
	const tsdl_event_class *event_class;
	const struct layout *layout; /* of the common context, the context and the payload */
	size_t count;
	struct group_row *rows;
	uint32_t *indexes; /* of those rows in the batch, rising */
};

struct tsdl_batch {
	struct timed_row *rows;    /* room for MOST_BATCH_ROWS */
	struct computed *computed; /* for each row; NULL unless its reader has stages */
	size_t count;
	size_t kept_bytes; /* that batch_keep() has copied */

	struct scratch room;
	struct row_event viewer;
	GArray *groups; /* in the order of their first rows; empty until batch_groups() */
	GArray *piles;  /* by class index: where rows go while they are grouped */
	const int64_t *times;
	uint64_t serial;
	struct view
		lender; /* of room for converted strings, to the views of its rows and packets */
};

void batch_init(tsdl_batch *batch);
void batch_clear(tsdl_batch *batch);
void batch_reset(tsdl_batch *batch);

/*
 * Copies what the rows from `first` on point to, so that their streams can go on. Each block's rows
 * must be in its own order. It declines, and returns false, where the copy would cost more than
 * another thread could save: if the last row's block is large, or most rows have been left out.
 */
bool batch_keep(tsdl_batch *batch, size_t first);

/* Call it once the rows are final. */
const struct group *batch_groups(tsdl_batch *batch, size_t *count);
/* A view of a row's body from which cursors can be made. */
const struct view *batch_view(tsdl_batch *batch, const struct row *row);

/* It lasts until the next call. */
static ALWAYS_INLINE const tsdl_event *batch_event(tsdl_batch *batch, size_t index)
{
	return row_event_show(&batch->viewer, &batch->rows[index]);
}

/* As tsdl_event_time(). */
static ALWAYS_INLINE bool batch_time(const tsdl_batch *batch, size_t index, int64_t *ns)
{
	return timed_row_time(&batch->rows[index], ns);
}

static ALWAYS_INLINE const tsdl_packet *row_packet(const struct row *row)
{
	return row->block->packet;
}

#endif
