/* Whether two clocks give the same times. */
#include <string.h>

#include "lint/compare.h"

struct clock_offset offset_of(const tsdl_clock *clock)
{
	uint64_t seconds = clock->offset_cycles / clock->frequency;
	uint64_t cycles = clock->offset_cycles % clock->frequency;

	if (!clock->offset_cycles_is_negative)
		return (struct clock_offset){ (uint64_t)clock->offset_seconds + seconds, cycles };
	return (struct clock_offset){ (uint64_t)clock->offset_seconds - seconds - (cycles != 0),
				      cycles ? clock->frequency - cycles : 0 };
}

void compare_clocks(struct comparison *comparison, const tsdl_clock *old, const tsdl_clock *new)
{
	if (!old && !new)
		return;

	struct places places = heads_of(
		comparison, old && old->span.end ? old->span : comparison->old.stream_class->span,
		new &&new->span.end ? new->span : comparison->new.stream_class->span);

	if (!old || !new) {
		report_change(comparison, CHECK_CHANGED_CLOCK, places, "stream %" PRIu64 " %s",
			      comparison->old.stream_class->id,
			      new ? "had no clock, and now has one" : "no longer has a clock");
		return;
	}

	struct clock_offset before = offset_of(old), after = offset_of(new);

	if (old->frequency != new->frequency)
		report_change(comparison, CHECK_CHANGED_CLOCK, places,
			      "clock '%s' runs at %" PRIu64 " Hz instead of %" PRIu64, new->id,
			      new->frequency, old->frequency);
	else if (before.seconds != after.seconds || before.cycles != after.cycles)
		report_change(comparison, CHECK_CHANGED_CLOCK, places,
			      "clock '%s' has the offset %" PRId64 " s + %" PRIu64
			      " cycles instead of %" PRId64 " s + %" PRIu64,
			      new->id, (int64_t)after.seconds, after.cycles,
			      (int64_t)before.seconds, before.cycles);
	else if (old->is_absolute != new->is_absolute)
		report_change(comparison, CHECK_COMPATIBLE_CHANGE, places,
			      "clock '%s' %s counts from the Unix epoch", new->id,
			      new->is_absolute ? "now" : "no longer");
	else if (strcmp(old->id, new->id) != 0)
		report_change(comparison, CHECK_COMPATIBLE_CHANGE, places,
			      "clock '%.200s' is now named '%s'", old->id, new->id);
}
