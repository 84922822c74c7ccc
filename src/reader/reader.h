/* The reader's state, for the files of this folder and for the exporters. */
#ifndef READER_READER_H
#define READER_READER_H

#include "decode/batch.h"
#include "reader/merge.h"
#include "reader/reporter.h"

enum {
	MOST_JOBS = 1024
};

#define NO_LIMIT UINT64_MAX

struct tsdl_reader {
	bool follows_merge; /* the last step was an event, and only the merge decides the next */
	struct merge merge;
	bool is_open; /* the merge is */
	bool has_ended;
	bool has_checked_selection;
	bool selection_has_changed; /* since the cursors took their steps */

	struct catalog catalog;
	struct selection selection;
	struct stages *stages; /* or NULL */
	struct reporter reporter;
	struct progress progress;
	bool is_strict;
	unsigned jobs;
	uint64_t limit, delivered;
	uint64_t taken; /* since the last seek; exact only with stages or resynchronising */

	atomic_bool stop_is_requested;
	int64_t next_poll;
	struct alarm *_Atomic alarm; /* NULL until the caller asks for a descriptor */
	char *extent;                /* once the caller has asked */

	struct row_event shown;
	tsdl_batch *batch; /* NULL until the caller asks for one */
	tsdl_step step;
	tsdl_diagnostic *diagnostic; /* of the step, if it is the catalog's */
};

static inline bool reader_is_live(const tsdl_reader *reader)
{
	return reader->catalog.is_live;
}

/* Takes `diagnostic` to the observer at once. */
static inline void reader_warn(tsdl_reader *reader, tsdl_diagnostic *diagnostic)
{
	reporter_add(&reader->reporter, diagnostic, 0);
	diagnostic_free(diagnostic);
}

/*
 * The next step, without reporting its diagnostic. For events, the step has only its kind, and
 * comes again until reader_take_rows() has taken them.
 */
const tsdl_step *reader_find_step(tsdl_reader *reader);
/* The same, but it reports diagnostics, and waits instead of TSDL_STEP_AGAIN. */
const tsdl_step *reader_await_step(tsdl_reader *reader);
/* Goes on so until events are at hand. False at the end, with the first damage if there was any. */
bool reader_await_events(tsdl_reader *reader, tsdl_error **error);
/* After TSDL_STEP_EVENT. The rows last until the next step. */
size_t reader_take_rows(tsdl_reader *reader, struct timed_row *rows, size_t most);
/* The same, to the end of a batch, with their computed values. */
void reader_add_rows(tsdl_reader *reader, tsdl_batch *batch, size_t most);
/* Flushes the exporter's output, and sleeps until another step is worth trying. */
void reader_wait(tsdl_reader *reader);

/* where.c: for a reader with stages, adds its filter to them, if it has one. */
void reader_stage_filter(tsdl_reader *reader);
/* At the end: warns if it has a filter that no event has passed. */
void reader_explain_no_match(tsdl_reader *reader);
/* At the end: warns that a result is empty, unless the reader has said why no event is selected. */
void reader_warn_nothing_selected(tsdl_reader *reader, const char *reason);

/* plans.c: what to read of each stream. */
GArray *reader_plan_cursors(tsdl_reader *reader);
/* The same for a reading that starts, whose progress it resets. */
GArray *reader_plan_anew(tsdl_reader *reader);
/* Open cursors go on from where they are, under the new selection. */
void reader_change_selection(tsdl_reader *reader);
/* Drops the cursors, so that the next step starts anew from the selection. */
void reader_rewind(tsdl_reader *reader);
void reader_open_merge(tsdl_reader *reader);

/*
 * For jobs that read the streams by other means than the merge. If the reader's settings allow
 * that, reader_hand_over() reports what was found on opening and returns the plans; otherwise NULL.
 */
GArray *reader_hand_over(tsdl_reader *reader);
/* Ends the reading, as the merge's end does. */
bool reader_take_back(tsdl_reader *reader, tsdl_error **error);
/* How many files all threads together may keep open: it leaves most descriptors to the caller. */
unsigned descriptor_budget(void);
/* How many threads the caller allows. */
unsigned reader_job_count(const tsdl_reader *reader);

/* follow.c: looks for new bytes and files if it is time. True if the head may be delivered. */
bool follow_head_is_ready(tsdl_reader *reader);
/* After TSDL_STEP_AGAIN: makes the caller's descriptor readable once a step is worth trying. */
void follow_set_alarm(tsdl_reader *reader);

#endif
