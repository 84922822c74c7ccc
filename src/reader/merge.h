/*
 * Merges the steps of all streams by time. A heap orders the cursors, one step or block at a time;
 * the rows of blocks that overlap in time are then merged in bulk.
 */
#ifndef READER_MERGE_H
#define READER_MERGE_H

#include "reader/cursor.h"
#include "reader/runs.h"

struct contender {
	int64_t key;
	size_t index;
};

struct merge {
	/* Rows that have been merged and not taken yet. They come before the head's step. */
	const struct timed_row *next, *end;
	int64_t first_key; /* of those rows, when they were merged */
	struct runs runs;
	unsigned short_merges; /* to come, because rows were given back and may well be again */

	struct cursor *head; /* holds the next step; one that has ended if all have */
	bool head_is_new;    /* its step has not been taken yet */
	size_t count;
	struct cursor **cursors; /* by the index of their stream */
	struct contender *heap;
	const struct event_mark *marks; /* by stream: where new cursors go on; or NULL */
	struct workspace workspace;
};

/* Makes a cursor for each plan that has none yet, and finds the head. */
void merge_open(struct merge *merge, const GArray *plans);
void merge_close(struct merge *merge);
/* Drops its cursors, which have ended, and moves the later ones down. Rebuild it afterwards. */
void merge_forget_trace(struct merge *merge, const tsdl_trace *trace);
/* After any cursors have moved. */
void merge_rebuild(struct merge *merge);
/* Moves the head on from a step that has been taken. The rows merged before it are then gone. */
void merge_advance(struct merge *merge);
/*
 * If the head holds events: merges those that come next into `next`, at least one. It stops at any
 * other step, after the time `until`, and after the last row of a block, since a window must then
 * move.
 */
void merge_rows(struct merge *merge, int64_t until);
/* Takes at most `most` of the merged rows, and merges first if there are none. */
size_t merge_take(struct merge *merge, struct timed_row *rows, size_t most);
/* Gives the rows that have not been taken back to their cursors. */
void merge_unread(struct merge *merge);

#endif
