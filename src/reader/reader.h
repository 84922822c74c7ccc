/* The reader's state, for the files of this folder and for the exporters. */
#ifndef READER_READER_H
#define READER_READER_H

#include "reader/merge.h"
#include "reader/reporter.h"

enum {
	MOST_JOBS = 64
};

#define NO_LIMIT UINT64_MAX

struct tsdl_reader {
	bool is_cruising; /* the last step was an event, and nothing but the merge decides the next
			   */
	struct merge merge;
	bool is_open; /* the merge is */
	bool has_ended;
	bool has_checked_selection;

	struct catalog catalog;
	struct selection selection;
	struct reporter reporter;
	struct progress progress;
	bool is_strict;
	unsigned jobs;
	uint64_t limit, delivered;

	atomic_bool stop_is_requested;
	int64_t next_poll, next_discovery;

	tsdl_step step;
	tsdl_diagnostic *diagnostic; /* of the step, if it is the catalog's */
};

static inline bool reader_is_live(const tsdl_reader *reader)
{
	return reader->merge.workspace.patience_us || reader->catalog.has_pipe;
}

const tsdl_event *reader_next_fully(tsdl_reader *reader, tsdl_error **error);

/* The next event if it is simply the merge's; otherwise NULL, and the full path takes over. */
static ALWAYS_INLINE const tsdl_event *reader_cruise(tsdl_reader *reader)
{
	if (G_UNLIKELY(!reader->is_cruising))
		return NULL;
	if (G_UNLIKELY(!reader->merge.head_is_new))
		merge_advance(&reader->merge);
	if (G_LIKELY(reader->merge.head->kind == TSDL_STEP_EVENT))
		return merge_take_event(&reader->merge);
	reader->is_cruising = false;
	return NULL;
}

/* tsdl_reader_next(), inline. */
static ALWAYS_INLINE const tsdl_event *reader_next(tsdl_reader *reader, tsdl_error **error)
{
	const tsdl_event *event = reader_cruise(reader);

	return G_LIKELY(event) ? event : reader_next_fully(reader, error);
}

/* Drops the cursors, so that the next step starts anew from the selection. */
void reader_rewind(tsdl_reader *reader);
void reader_open_merge(tsdl_reader *reader);

/*
 * For jobs that read the streams by other means than the merge. If the reader's settings allow
 * that, reader_hand_over() reports what was found on opening and returns the plans; otherwise NULL.
 */
GArray *reader_hand_over(tsdl_reader *reader);
/* Ends the reading, as the merge's end does. */
bool reader_take_back(tsdl_reader *reader, bool has_selected, tsdl_error **error);
/* How many files all threads together may keep open: it leaves most descriptors to the caller. */
unsigned descriptor_budget(void);
/* How many threads are worth starting. */
unsigned reader_job_count(const tsdl_reader *reader);
/* Runs `work` on each of `count` items of `size` bytes, the first in the caller's thread. */
void run_in_threads(GThreadFunc work, void *items, size_t size, unsigned count);

/* follow.c: looks for new bytes and files if it is time, and says whether the head may be
 * delivered. */
bool follow_head_is_ready(tsdl_reader *reader);

#endif
