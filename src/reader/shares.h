/*
 * Reading that needs no merge. Each stream is cut into shares of whole segments, which the
 * scheduler hands to threads; each share is read by a cursor of its own.
 */
#ifndef READER_SHARES_H
#define READER_SHARES_H

#include <tsdl/summary.h>

#include "reader/reader.h"

/* What one stream holds. */
struct stream_tally {
	const struct stream_plan *plan;
	/*
	 * Whether reading the stream in one piece would have said the same. It would not if a share
	 * has anything to report but losses, or if the shares do not fit end to end. Then the
	 * members below mean nothing.
	 */
	bool is_valid;
	tsdl_totals totals; /* `events` alone, unless details were asked for */
	GArray *losses;     /* struct held_message */
};

/* With `class_counts`, which gets the events of each class by its index, it keeps all totals. */
struct share_run *share_run_start(tsdl_reader *reader, const GArray *plans, GArray *class_counts);
/* The next stream that has any segment in its plan, or NULL. It lasts until the next call. */
const struct stream_tally *share_run_next(struct share_run *run);
void share_run_end(struct share_run *run);

void totals_add(tsdl_totals *totals, const tsdl_totals *more);
/* Adds a step that is no event. */
void totals_add_step(tsdl_totals *totals, const tsdl_step *step);
/* Adds rows of one block, and counts them by class. */
void totals_add_rows(tsdl_totals *totals, GArray *class_counts, const struct timed_row *rows,
		     size_t count);

#endif
