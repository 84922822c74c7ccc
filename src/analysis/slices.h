/*
 * The stage that pairs beginnings with ends on each thread or lane, and tells a listener. It pairs
 * all events, selected or not, so that a selection can drop a slice but never change one.
 */
#ifndef ANALYSIS_SLICES_H
#define ANALYSIS_SLICES_H

#include "analysis/pairing.h"
#include "analysis/stopwatch.h"
#include "analysis/threads.h"

/* A row, as the stage passes it. */
struct moment {
	tsdl_batch *batch;
	size_t index;
	const struct computed *computed;
	int64_t time;
	enum time_source time_source;
};

struct slice {
	const struct slice_role *role;
	uint64_t key; /* a hash, if it is text */
	int64_t begin;
	unsigned omissions; /* of its beginning */
	uint32_t depth;     /* of the stack, when it began */
	bool is_abandoned;
	const tsdl_trace *trace;
	void *data; /* the listener's */
};

/* The open slices of a place, the outermost first. */
struct stack {
	const struct place *place;
	struct slice *slices;
	size_t count;
};

enum abandonment {
	ABANDONED_AT_END,     /* of its thread, or of the reading */
	ABANDONED_AT_GAP,     /* its end may be lost */
	ABANDONED_AS_TOO_OLD, /* too many later ones are open */
};

#define END_OF_READING INT64_MAX

/* For each row the stage calls, in this order, those that apply. Any may be NULL. */
struct slice_listener {
	void *data;
	/* Those marked `is_abandoned` get no end. Nothing is known of them after `time`. */
	void (*abandon)(void *data, const struct stack *stack, enum abandonment why, int64_t time);
	void (*enter_row)(void *data, const struct moment *moment);
	/* The row ends the slice at `depth`. Without this function, nothing is paired. */
	void (*close)(void *data, const struct moment *moment, const struct stack *stack,
		      size_t depth);
	void (*open)(void *data, const struct moment *moment, struct slice *slice);
	void (*leave_row)(void *data, const struct moment *moment);
	/* Between rows: a loss in the selected time. */
	void (*lose)(void *data, const tsdl_stream *stream, const tsdl_loss *loss);
	bool needs_future; /* as a stage's */
};

/* A name that is stored once. Their indexes count from 0. */
struct slice_name {
	size_t index;
	size_t length;
	char text[];
};

struct slices *slices_new(tsdl_reader *reader, const struct slice_listener *listener,
			  const tsdl_slice_pair *pairs, size_t pair_count);
/* Adds this stage and that of threads. From now on, reading calls the listener. */
void slices_start(struct slices *slices);
/* At the end of the reading: abandons what is open on one place, or with NULL on all. */
void slices_abandon(struct slices *slices, const struct place *place);
/* Abandons all, takes the stages that it added off the reader, and frees itself. */
void slices_end(struct slices *slices);

/* Within open(). The result lasts until slices_end(). */
const struct slice_name *slices_name(struct slices *slices, const struct moment *moment,
				     const struct slice *slice);
/* The same without keeping it. */
void slices_append_name(struct slices *slices, const struct moment *moment,
			const struct slice *slice, GString *name);
/* Warns of the caller's pairs that match no class; or no selected class. */
void slices_check_pairs(const struct slices *slices, bool must_be_selected);
/* For those who measure: warns of all that makes slices fewer or less exact than expected. */
void slices_report(const struct slices *slices);
/* Those that have ended so far. */
uint64_t slices_selected_count(const struct slices *slices);

static inline const struct row *moment_row(const struct moment *moment)
{
	return moment->batch->rows[moment->index].row;
}

/* A slice is selected if it lies in the selected time, and either of its events is selected. */
static inline bool slice_is_selected(const struct slice *slice, const struct moment *end)
{
	unsigned omissions = end->computed->omissions;

	return !((slice->omissions | omissions) & OMITTED_BY_TIME) &&
	       (!slice->omissions || !omissions);
}

/* Where time steps back, 0. */
static inline uint64_t duration_between(int64_t begin, int64_t end)
{
	return end > begin ? (uint64_t)end - (uint64_t)begin : 0;
}

#endif
