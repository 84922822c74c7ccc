#include "export/timeline/times.h"

#include "reader/reader.h"

enum {
	SECOND = 1000000000
};

/* If the first time is negative, or too large to stay exact, all count from a second before it. */
int64_t times_since_origin(const struct times *times, struct origin *origin, int64_t time)
{
	int64_t relative;

	if (!origin->is_set && (time < 0 || (time >= LONGEST_EXACT_TIME && !times->holds_dates)))
		origin->time = (MAX(time / SECOND, INT64_MIN / SECOND + 1) - (time % SECOND <= 0)) *
			       SECOND;
	origin->is_set = true;
	if (__builtin_sub_overflow(time, origin->time, &relative))
		return time < 0 ? INT64_MIN : INT64_MAX;
	return relative;
}

static void warn_once(struct times *times, bool *has_warned, const struct moment *moment,
		      const char *text)
{
	if (!*has_warned)
		reader_warn(times->reader,
			    diagnostic_new(CHECK_EXPORT_CHANGED,
					   tsdl_packet_file(row_packet(moment_row(moment))), "%s",
					   text));
	*has_warned = true;
}

int64_t times_of_unusual_row(struct times *times, const struct moment *moment)
{
	int64_t time = moment->time;

	if (moment->time_source == TIME_OF_CLOCK) {
		time = times_since_origin(times, &times->clock_origin, time);
	} else if (moment->time_source == TIME_OF_FIELD) {
		warn_once(times, &times->has_warned_of_source, moment,
			  "events have no time, so the timeline takes their timestamp field for "
			  "nanoseconds");
		time = times_since_origin(times, &times->field_origin, time);
	} else {
		warn_once(times, &times->has_warned_of_source, moment,
			  "events have no time, so the timeline shows their order, one to a "
			  "microsecond");
	}
	if (time < 0)
		warn_once(times, &times->has_warned_of_step, moment,
			  "time steps back to before the start of the timeline; such events are "
			  "drawn at the start, with their time as the argument true_time_ns");
	return MAX(time, 0);
}

bool times_have_moved(const struct times *times, const struct moment *moment)
{
	return moment->time < (moment->time_source == TIME_OF_CLOCK   ? times->clock_origin.time
			       : moment->time_source == TIME_OF_FIELD ? times->field_origin.time
								      : 0);
}
