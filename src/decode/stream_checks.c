/*
 * Warnings about events that decode, but look like damage. The framer knows of none of them:
 * stream_limit_clock() stops it before any event that could get one.
 */
#include <inttypes.h>

#include "decode/stream.h"

enum {
	NARROWEST_WATCHED_TIME = 16, /* bits; a narrower timestamp wraps too often to look at */
	SHORTEST_ZERO_RUN = 4,       /* events */
	FEWEST_TELLING_STEPS = 3,    /* of the clock, to know its pace */
	SWAP_TRIAL_STEPS = 8,
};

static void warn(struct stream_decoder *stream, tsdl_diagnostic *diagnostic)
{
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, stream_locate_event(stream, diagnostic));
}

/* The distance from one clock value to a later one, as in "20 ns". */
static char *duration_text(const struct stream_decoder *stream, uint64_t from, uint64_t to)
{
	int64_t begin, end;

	if (time_base_convert(&stream->program->time, from, &begin) &&
	    time_base_convert(&stream->program->time, to, &end))
		return g_strdup_printf("%" PRIu64 " ns", (uint64_t)end - (uint64_t)begin);
	return g_strdup_printf("%" PRIu64 " cycles", to - from);
}

/* Runs of zeros */

void stream_end_zero_run(struct stream_decoder *stream)
{
	struct zero_run run = stream->checks.zero_run;

	stream->checks.zero_run = (struct zero_run){ 0 };
	if (run.count < SHORTEST_ZERO_RUN)
		return;
	tsdl_diagnostic *warning = diagnostic_new(
		CHECK_ZERO_EVENTS, NULL,
		"%" PRIu64 " events in a row are all zeros, in %" PRIu64
		" bytes; they are probably a hole in the data, and the times after it may be wrong",
		run.count, (run.end - run.start) / 8);

	packet_locate(&stream->packet, tsdl_packet_is_packed(&stream->packet) ? 0 : run.start,
		      warning);
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, warning);
}

/*
 * A hole shows by a timestamp of 0, which wraps the clock or sets it back. It may start mid-event.
 */
static void check_zeros(struct stream_decoder *stream, const struct attempt *attempt)
{
	const tsdl_event *event = &stream->event;
	struct zero_run *run = &stream->checks.zero_run;
	bool may_start = attempt->time_bits >= NARROWEST_WATCHED_TIME &&
			 !(event->cycles & low_mask(attempt->time_bits)) &&
			 (event->cycles != stream->clock || stream->checks.is_first_in_packet);

	if (!may_start && !run->is_watched)
		return;
	if (!event_is_zeros(event, event->end)) {
		stream_end_zero_run(stream);
		run->is_watched = may_start;
		return;
	}
	if (!run->count++)
		run->start = event->start;
	run->end = event->end;
	run->is_watched = true;
}

void stream_review_last_event(struct stream_decoder *stream)
{
	struct event_checks *checks = &stream->checks;

	if (!checks->is_outdated)
		return;
	checks->is_outdated = false;
	checks->zero_event_offset =
		stream->packet.size == NO_SIZE && event_is_zeros(&stream->event, stream->position)
			? stream_offset(stream, stream->event.start)
			: NO_PLACE;
}

void stream_check_end(struct stream_decoder *stream)
{
	if (stream->checks.zero_event_offset == NO_PLACE || !stream->program->time.clock) {
		stream_end_zero_run(stream);
		return;
	}
	tsdl_diagnostic *warning =
		diagnostic_new(CHECK_ZERO_TAIL, stream->packet.origin.path,
			       "the stream ends in events that are all zeros; they may be padding");

	warning->offset = stream->checks.zero_event_offset;
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, warning);
}

/* Times that the packet contradicts */

/*
 * Tracers read the clock for a packet and for its outermost events at different moments. So an
 * event may lie outside by the packet's own duration or by a millisecond, but not by a false wrap.
 */
static uint64_t range_margin(const struct stream_decoder *stream)
{
	const struct packet_tally *tally = &stream->packet.tally;
	uint64_t margin =
		MAX(tally->end - tally->begin, stream->program->time.clock->frequency / 1000);
	uint64_t mask = stream->program->usual.shape.time.load.mask;

	return MAX(mask ? MIN(margin, mask / 2) : margin, 1);
}

static bool watches_range(const struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;

	/* A narrow end time cannot say how often the clock has wrapped in the packet. */
	return !stream->checks.warned_of_range && packet->has_full_begin && packet->tally.has_end &&
	       packet->tally.end && role_bits(&packet->effects, TSDL_ROLE_END_TIME) >= 64;
}

static uint64_t latest_in_range(const struct stream_decoder *stream)
{
	uint64_t end = stream->packet.tally.end;

	return end + MIN(range_margin(stream), UINT64_MAX - end);
}

static void check_range(struct stream_decoder *stream, bool steps_back)
{
	const struct packet_tally *tally = &stream->packet.tally;
	uint64_t cycles = stream->event.cycles;

	if (!watches_range(stream))
		return;
	/* Only a step back, which has its own warning, takes a later event before the beginning. */
	bool is_early = stream->checks.is_first_in_packet && !steps_back && cycles < tally->begin &&
			tally->begin - cycles > range_margin(stream);

	if (!is_early && cycles <= latest_in_range(stream))
		return;
	g_autofree char *distance = is_early ? duration_text(stream, cycles, tally->begin)
					     : duration_text(stream, tally->end, cycles);

	stream->checks.warned_of_range = true;
	warn(stream,
	     diagnostic_new(CHECK_TIME_OUTSIDE_PACKET, NULL,
			    "the event lies %s %s; a timestamp in this packet is probably "
			    "damaged",
			    distance,
			    is_early ? "before its packet begins" : "after its packet ends"));
}

/* Times that nothing vouches for */

static bool watches_pace(const struct stream_decoder *stream)
{
	return !stream->packet.has_full_begin && !stream->program->usual.shape.has_long_form;
}

static uint64_t swap_bytes(uint64_t value, unsigned bits)
{
	return __builtin_bswap64(value) >> (64 - bits);
}

/* Swapped bytes make steps of a random size, which read the other way round become small. */
static void check_byte_order(struct stream_decoder *stream, unsigned bits)
{
	struct swap_trial *trial = &stream->checks.swap_trial;
	uint64_t now = stream->event.cycles, last = stream->last_cycles, mask = low_mask(bits);

	if (trial->steps >= SWAP_TRIAL_STEPS)
		return;
	trial->steps++;
	if (bits < NARROWEST_WATCHED_TIME || bits % 8 || !((now - last) & mask))
		return;
	trial->stated += (double)((now - last) & mask);
	trial->swapped += (double)((swap_bytes(now, bits) - swap_bytes(last, bits)) & mask);
	/*
	 * Steps that leave the highest byte alone are plausible. Few steps must be more striking.
	 */
	if (trial->steps < FEWEST_TELLING_STEPS ||
	    trial->stated < trial->steps * (double)(mask >> 10) ||
	    trial->stated <= trial->swapped * (trial->steps < SWAP_TRIAL_STEPS ? 200 : 16))
		return;
	warn(stream,
	     diagnostic_new(CHECK_IMPLAUSIBLE_TIME, NULL,
			    "the first %u events span %.0f cycles, but only %.0f with the "
			    "bytes of each timestamp swapped; its byte order is probably wrong",
			    trial->steps + 1, trial->stated, trial->swapped));
	trial->steps = SWAP_TRIAL_STEPS;
	trial->has_failed = true;
}

static void restart_uptime(struct stream_decoder *stream)
{
	stream->checks.uptime = (struct uptime){
		.first_offset = stream_offset(stream, stream->event.start),
		.first_cycles = stream->event.cycles,
	};
}

/*
 * After a reboot the timestamp is near 0, or near where it first was, and the pause that a wrap
 * would imply is out of all proportion. After a real pause it could be anywhere.
 */
static bool looks_like_reboot(const struct stream_decoder *stream, uint64_t mask)
{
	const struct uptime *uptime = &stream->checks.uptime;
	const tsdl_event *event = &stream->event;
	uint64_t pause = event->cycles - stream->last_cycles, stamp = event->cycles & mask;
	uint64_t first = uptime->first_cycles & mask, here = stream_offset(stream, event->start);

	if (stream->checks.swap_trial.steps < FEWEST_TELLING_STEPS ||
	    here <= uptime->first_offset || stamp >= (stream->last_cycles & mask) ||
	    pause / 4 <= uptime->longest_wrap_pause)
		return false;
	double usual_pause = (double)(stream->last_cycles - uptime->first_cycles) *
			     (double)(event->end - event->start) / 8 /
			     (double)(here - uptime->first_offset);

	return MIN(stamp, MAX(stamp, first) - MIN(stamp, first)) <= pause / 256 &&
	       (double)pause > 16 * usual_pause;
}

/* How far a narrow timestamp would have stepped back if it did not really wrap; 0 if it did. */
static uint64_t suspected_step_back(const struct stream_decoder *stream,
				    const struct attempt *attempt)
{
	const struct packet_tally *tally = &stream->packet.tally;
	uint64_t delta = stream->event.cycles - stream->clock, period = attempt->wrapped_period;

	if (period < UINT64_C(1) << NARROWEST_WATCHED_TIME ||
	    stream->program->usual.shape.has_long_form ||
	    (tally->has_end && stream->event.cycles <= tally->end))
		return 0;
	return delta < period && period - delta <= period >> 10 ? period - delta : 0;
}

/* Returns whether it has warned of a reboot. */
static bool check_wrap(struct stream_decoder *stream, unsigned bits, uint64_t step_back)
{
	struct uptime *uptime = &stream->checks.uptime;
	uint64_t now = stream->event.cycles, last = stream->last_cycles, mask = low_mask(bits);

	if (bits < NARROWEST_WATCHED_TIME || now <= (last | mask) ||
	    stream->checks.swap_trial.has_failed)
		return false;
	/* A step back that keeps most of the time since the start is one of order. */
	if (step_back && step_back <= ((last - uptime->first_cycles) & mask) / 2)
		return false;
	if (!looks_like_reboot(stream, mask)) {
		uptime->longest_wrap_pause = MAX(uptime->longest_wrap_pause, now - last);
		return false;
	}
	g_autofree char *pause = duration_text(stream, last, now);

	warn(stream, diagnostic_new(CHECK_IMPLAUSIBLE_TIME, NULL,
				    "the timestamp falls from %" PRIu64 " to %" PRIu64
				    ", which counts as a wrap and a pause of %s; more likely the "
				    "device has rebooted",
				    last & mask, now & mask, pause));
	restart_uptime(stream);
	return true;
}

static void check_pace(struct stream_decoder *stream, const struct attempt *attempt)
{
	uint64_t step_back = suspected_step_back(stream, attempt);

	if (!stream->has_last_event) {
		restart_uptime(stream);
	} else if (watches_pace(stream)) {
		check_byte_order(stream, attempt->time_bits);
		if (check_wrap(stream, attempt->time_bits, step_back))
			return;
	}
	if (step_back)
		warn(stream, diagnostic_new(CHECK_TIME_STEPS_BACK, NULL,
					    "the timestamp is %" PRIu64
					    " cycles below the last one, which counts as a wrap; "
					    "more likely the events are out of order",
					    step_back));
}

static void warn_of_step_back(struct stream_decoder *stream)
{
	const tsdl_event *event = &stream->event;

	/* All zeros at the end of a dump get their own warning. */
	if (stream->checks.zero_event_offset != NO_PLACE && event_is_zeros(event, event->end))
		return;
	g_autofree char *distance = duration_text(stream, event->cycles, stream->last_cycles);

	warn(stream,
	     diagnostic_new(CHECK_TIME_STEPS_BACK, NULL,
			    "time steps back by %s; the stream keeps its own order", distance));
}

void stream_check_event(struct stream_decoder *stream, const struct attempt *attempt)
{
	const tsdl_event *event = &stream->event;
	struct event_checks *checks = &stream->checks;
	bool steps_back = stream->has_last_event && event->cycles < stream->last_cycles;

	if (!stream->program->time.clock)
		return;
	check_zeros(stream, attempt);
	if (!event->has_time && !checks->warned_of_overflow) {
		checks->warned_of_overflow = true;
		warn(stream, diagnostic_new(CHECK_TIME_OVERFLOW, NULL,
					    "the clock value %" PRIu64
					    " is beyond 64 signed bits of nanoseconds, so such "
					    "events show no time",
					    event->cycles));
	}
	check_pace(stream, attempt);
	check_range(stream, steps_back);
	if (steps_back)
		warn_of_step_back(stream);
	checks->is_first_in_packet = false;
}

void stream_check_from_packet(struct stream_decoder *stream)
{
	struct event_checks *checks = &stream->checks;

	/* The last packet has been blamed for its late events; this one does not step back. */
	if (checks->warned_of_range)
		stream->last_cycles = MIN(stream->last_cycles, stream->tally.end);
	checks->warned_of_range = checks->is_outdated = false;
	checks->is_first_in_packet = true;
	checks->zero_event_offset = NO_PLACE;
	checks->zero_run = (struct zero_run){ 0 };
}

bool stream_limit_clock(const struct stream_decoder *stream, uint64_t *limit)
{
	const struct stream_program *program = stream->program;
	const struct event_checks *checks = &stream->checks;
	uint64_t mask = program->usual.shape.time.load.mask;

	*limit = program->time.safe_cycles - 1;
	if (stream->clock >= program->time.safe_cycles || checks->zero_run.is_watched)
		return false;
	if (!program->time.clock)
		return true;
	if (watches_pace(stream) && checks->swap_trial.steps < SWAP_TRIAL_STEPS)
		return false;
	if (watches_range(stream))
		*limit = MIN(*limit, latest_in_range(stream));
	/* Both a reboot and a hole, whose zeros need an event class 0 to decode, make a wrap. */
	if (mask >= low_mask(NARROWEST_WATCHED_TIME) &&
	    (watches_pace(stream) || engine_event_class(stream->packet.engine, program, false, 0)))
		*limit = MIN(*limit, stream->last_cycles | mask);
	return stream->clock <= *limit;
}
