/* Merges runs of rows, each of one stream and in time order, two at a time. */
#ifndef READER_RUNS_H
#define READER_RUNS_H

#include "decode/block.h"

struct run {
	const struct timed_row *begin, *end;
};

/* A zeroed one is empty. */
struct runs {
	struct run *items;
	size_t count, capacity;
	struct timed_row *room; /* two halves, between which the passes alternate */
	size_t room_rows;
};

void runs_add(struct runs *runs, struct run run);
/* Empties `runs`, which must hold at least one. The result lasts until the next call. */
struct run runs_merge(struct runs *runs);
void runs_clear(struct runs *runs);

/* The order of two streams at equal times. */
bool stream_precedes(const tsdl_stream *one, const tsdl_stream *other);

static inline const tsdl_stream *row_stream(const struct row *row)
{
	return row->block->packet->origin.stream;
}

#endif
