/* A time for every row, since a duration needs one even where events have no clock. */
#ifndef ANALYSIS_STOPWATCH_H
#define ANALYSIS_STOPWATCH_H

#include "analysis/clues.h"

enum time_source {
	TIME_OF_CLOCK, /* as tsdl_event_time() */
	TIME_OF_FIELD, /* a field `timestamp` or `ts`, taken for nanoseconds */
	TIME_OF_ORDER, /* a microsecond for each selected row of the stream */
};

struct stopwatches {
	GPtrArray *by_stream;
	GPtrArray *clues; /* by class index */
};

void stopwatches_init(struct stopwatches *watches);
void stopwatches_clear(struct stopwatches *watches);
/* For rows without a time of their own, in order. */
enum time_source stopwatches_read(struct stopwatches *watches, tsdl_batch *batch, size_t index,
				  int64_t *time);

#endif
