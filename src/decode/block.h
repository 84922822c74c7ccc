/*
 * A block holds events of one packet that have been framed: found, timed and proved sound. Its rows
 * point into the stream's window, so they last until the stream takes another step.
 */
#ifndef DECODE_BLOCK_H
#define DECODE_BLOCK_H

#include "decode/stream.h"

enum {
	MOST_BLOCK_ROWS = 1024
};

struct row {
	const struct program *program; /* of its class's body */
	uint64_t *tape;
	const struct block *block;
	uint64_t cycles;
	uint64_t start, end; /* in bits from the start of the packet */
};

/* Times are those of the clock, before the reader's origin is subtracted; INT64_MIN without one. */
struct timed_row {
	int64_t time;
	const struct row *row;
};

/* Its rows never step back in time. */
struct block {
	uintptr_t base; /* as in a view */
	const tsdl_packet *packet;
	bool has_times; /* false without a clock, and for one row whose time overflows */
	bool is_large;  /* its one row takes too much memory to be worth a copy */
	size_t count, capacity;
	struct row *rows; /* after the last, one more tells where its tape ends */
	uint64_t *tape;

	/* For batch_keep(). */
	const struct row *last_kept;
	struct kept_rows *kept;
};

void block_init(struct block *block, size_t capacity);
void block_clear(struct block *block);
/* Starts anew with the event that stream_step() has just yielded, and frames those after it. */
void block_start(struct block *block, struct stream_decoder *stream);
/* Starts anew where the last block ended. False if the next step is one for stream_step(). */
bool block_resume(struct block *block, struct stream_decoder *stream);

/* As tsdl_event_time(). */
static ALWAYS_INLINE bool timed_row_time(const struct timed_row *timed, int64_t *ns)
{
	const struct block *block = timed->row->block;

	return block->has_times &&
	       !__builtin_sub_overflow(timed->time, *block->packet->engine->origin_ns, ns);
}

/* The times of `count` rows of one block. */
void rows_time(const struct row *rows, size_t count, struct timed_row *timed);

/* Enough of a view for loading numbers and texts; cursors need an event or batch_view(). */
static ALWAYS_INLINE struct view row_view(const struct row *row)
{
	return (struct view){ .base = row->block->base,
			      .tape = row->tape,
			      .program = row->program };
}

/* The stored byte that holds the row's first bit. Those of the block's later rows follow it. */
static ALWAYS_INLINE const uint8_t *row_bytes(const struct row *row)
{
	struct view view = row_view(row);

	return view_bytes(&view, row->start);
}

/* An event that shows one row after another. */
struct row_event {
	tsdl_event event;
	uint64_t shown;
};

void row_event_init(struct row_event *viewer);

static ALWAYS_INLINE const tsdl_event *row_event_show(struct row_event *viewer,
						      const struct timed_row *timed)
{
	const struct row *row = timed->row;
	tsdl_event *event = &viewer->event;

	/*
	 * The hardware loses track of many merged streams, so this fetches ahead in the row's own.
	 */
	__builtin_prefetch((const char *)row + 2 * sizeof *row);
	__builtin_prefetch((const char *)row->tape + 64);
	__builtin_prefetch((const char *)(row->block->base + (uintptr_t)(row->end / 8) +
					  64)); /* NOLINT(*-int-to-ptr) */
	viewer->shown++;
	event->event_class = row->program->event_class;
	event->start = row->start;
	event->end = row->end;
	event->cycles = row->cycles;
	event->time = timed->time;
	event->has_time = row->block->has_times;
	event->packet = row->block->packet;
	event->header_start = UNSET;
	event->body.base = row->block->base;
	event->body.tape = row->tape;
	event->body.program = row->program;
	return event;
}

#endif
