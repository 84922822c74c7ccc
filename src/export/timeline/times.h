/* From the times of rows to those of a timeline, which are never negative: Perfetto drops those. */
#ifndef EXPORT_TIMELINE_TIMES_H
#define EXPORT_TIMELINE_TIMES_H

#include "export/timeline/encoder.h"

struct origin {
	bool is_set;
	int64_t time;
};

struct times {
	tsdl_reader *reader;
	bool holds_dates;
	struct origin clock_origin, field_origin;
	bool has_warned_of_source, has_warned_of_step;
};

/* Negative if it lies before the origin. The first time decides where that is. */
int64_t times_since_origin(const struct times *times, struct origin *origin, int64_t time);
int64_t times_of_unusual_row(struct times *times, const struct moment *moment);
/* Whether a row that has been given a time lies before the origin, and so was moved there. */
bool times_have_moved(const struct times *times, const struct moment *moment);

static inline int64_t times_of_row(struct times *times, const struct moment *moment)
{
	const struct origin *origin = &times->clock_origin;

	if (G_LIKELY(moment->time_source == TIME_OF_CLOCK && origin->is_set && origin->time >= 0 &&
		     moment->time >= origin->time))
		return moment->time - origin->time;
	return times_of_unusual_row(times, moment);
}

static inline int64_t times_origin(const struct times *times)
{
	return times->clock_origin.is_set ? times->clock_origin.time : times->field_origin.time;
}

#endif
