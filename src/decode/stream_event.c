/* The full path of an event: any header, refills of the window, warnings and damage. */
#include <inttypes.h>

#include "decode/stream.h"

enum event_verdict {
	EVENT_SOUND,
	EVENT_FAULTY, /* see the skim's fault */
	EVENT_UNKNOWN,
	EVENT_EMPTY,
};

struct attempt {
	struct skim skim;
	struct effects effects;
	uint64_t wrapped_period; /* in the header */
};

static enum event_verdict attempt_event(struct stream_decoder *stream, struct attempt *attempt,
					bool leaves_partial)
{
	struct stream_program *program = stream->program;
	const tsdl_type *header = program->stream_class->event_header;
	struct engine *engine = stream->packet.engine;
	struct effects *effects = &attempt->effects;
	tsdl_event *event = &stream->event;
	uint64_t window_limit = view_window(&event->body, stream->content, stream->packet.offset);

	effects->clock_class = program->stream_class->clock;
	effects->clock = stream->clock;
	effects->roles = effects->wrapped_period = 0;
	attempt->skim = (struct skim){
		.view = &event->header,
		.packet = &stream->packet,
		.event = event,
		.effects = effects,
		.limit = MIN(MAX(window_limit, stream->position), stream->content_size),
		.position = stream->position,
		.leaves_partial = leaves_partial,
	};
	event->header.base = event->body.base;
	event->header_start = event->start =
		align_up(stream->position, header ? header->alignment : 1);
	event->event_class = NULL;
	event->body.program = NULL;
	event->has_time = false;
	if (!skim_run(&attempt->skim, program->event_header))
		return EVENT_FAULTY;

	uint64_t id = role_value(effects, TSDL_ROLE_EVENT_CLASS_ID);

	attempt->wrapped_period = effects->wrapped_period;
	event->cycles = effects->clock;
	event->has_time = time_base_convert(&program->time, event->cycles, &event->time);
	event->event_class =
		engine_event_class(engine, program, effects->roles & TSDL_ROLE_EVENT_CLASS_ID, id);
	if (!event->event_class)
		return EVENT_UNKNOWN;

	const struct program *body = engine_body(engine, program, event->event_class, id);
	uint64_t header_end = attempt->skim.position;

	attempt->skim.view = &event->body;
	attempt->skim.position -= program->stream_class->header_overlap;
	if (!skim_run(&attempt->skim, body))
		return EVENT_FAULTY;
	if (header_end == event->start &&
	    attempt->skim.position <= align_up(header_end, body->routine.code->align_mask + 1))
		return EVENT_EMPTY;
	return EVENT_SOUND;
}

static uint64_t offset_of(const struct stream_decoder *stream, uint64_t position)
{
	return stream->packet.offset + position / 8;
}

static tsdl_diagnostic *locate(const struct stream_decoder *stream, tsdl_diagnostic *diagnostic)
{
	const tsdl_event *event = &stream->event;
	bool is_stored = !tsdl_packet_is_packed(&stream->packet);

	packet_locate(&stream->packet, is_stored ? MIN(event->start, stream->content_size) : 0,
		      diagnostic);
	if (event->event_class)
		diagnostic->event = g_strdup(event->event_class->identity.name);
	return diagnostic;
}

static void warn(struct stream_decoder *stream, tsdl_diagnostic *diagnostic)
{
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, locate(stream, diagnostic));
}

static bool event_is_zeros(const struct stream_decoder *stream, uint64_t start, uint64_t end)
{
	return bytes_are_zero(view_bytes(&stream->event.body, start), (end + 7) / 8 - start / 8);
}

/* How far a narrow timestamp would have stepped back if it did not really wrap; 0 if it did. */
static uint64_t suspected_step_back(const struct stream_decoder *stream,
				    const struct attempt *attempt)
{
	const struct packet_tally *tally = &stream->packet.tally;
	uint64_t delta = stream->event.cycles - stream->clock, period = attempt->wrapped_period;

	if (period < UINT64_C(1) << 16 || stream->program->usual.shape.has_long_form ||
	    (tally->has_end && stream->event.cycles <= tally->end))
		return 0;
	return delta < period && period - delta <= period >> 10 ? period - delta : 0;
}

static void check_time(struct stream_decoder *stream, const struct attempt *attempt)
{
	const tsdl_event *event = &stream->event;
	uint64_t suspected = suspected_step_back(stream, attempt);
	int64_t last_time;

	if (!stream->program->time.clock)
		return;
	if (!event->has_time && !stream->checks.warned_of_overflow) {
		stream->checks.warned_of_overflow = true;
		warn(stream, diagnostic_new(CHECK_TIME_OVERFLOW, NULL,
					    "the clock value %" PRIu64
					    " is beyond 64 signed bits of nanoseconds, so such "
					    "events show no time",
					    event->cycles));
	}
	if (suspected)
		warn(stream, diagnostic_new(CHECK_TIME_STEPS_BACK, NULL,
					    "the timestamp is %" PRIu64
					    " cycles below the last one, which counts as a wrap; "
					    "more likely the events are out of order",
					    suspected));
	if (!stream->has_last_event || event->cycles >= stream->last_cycles)
		return;
	/* All zeros at the end of a dump get their own warning. */
	if (stream->packet.size == NO_SIZE &&
	    event_is_zeros(stream, event->start, attempt->skim.position) &&
	    stream->checks.zero_event_offset != NO_PLACE)
		return;
	bool in_ns = event->has_time &&
		     time_base_convert(&stream->program->time, stream->last_cycles, &last_time);

	warn(stream,
	     diagnostic_new(CHECK_TIME_STEPS_BACK, NULL,
			    "time steps back by %" PRIu64 " %s; the stream keeps its own order",
			    in_ns ? (uint64_t)last_time - (uint64_t)event->time
				  : stream->last_cycles - event->cycles,
			    in_ns ? "ns" : "cycles"));
}

static enum stream_progress accept_event(struct stream_decoder *stream,
					 const struct attempt *attempt)
{
	tsdl_event *event = &stream->event;

	if (!stream->checks.warned_of_event) {
		check_time(stream, attempt);
		/* The warnings come first, and then the event is read again. */
		stream->checks.warned_of_event = !g_queue_is_empty(&stream->notices);
		if (stream->checks.warned_of_event)
			return PROGRESS_GO_ON;
	}
	stream->checks.warned_of_event = false;
	if (!stream->has_last_event)
		stream->first_cycles = event->cycles;
	stream->has_last_event = true;
	stream->last_cycles = event->cycles;
	event->end = stream->position = attempt->skim.position;
	stream->clock = attempt->effects.clock;
	stream->checks.is_outdated = true;
	if (stream->program->usual.shape.is_recognised && !stream->packet.was_left_open &&
	    stream->clock < stream->program->time.safe_cycles) {
		stream->frame_limit = attempt->skim.limit;
		stream->frame_clock_limit = stream->program->time.safe_cycles - 1;
	}
	return PROGRESS_EVENT;
}

/* Takes over from the framer, while the last event's bytes are still in the window. */
static void review_last_event(struct stream_decoder *stream)
{
	stream->frame_limit = 0;
	if (!stream->checks.is_outdated)
		return;
	stream->checks.is_outdated = false;
	if (stream->packet.size == NO_SIZE &&
	    event_is_zeros(stream, stream->event.start, stream->position))
		stream->checks.zero_event_offset = offset_of(stream, stream->event.start);
	else
		stream->checks.zero_event_offset = NO_PLACE;
}

static void end_unframed_stream(struct stream_decoder *stream)
{
	stream->state = STREAM_ENDED;
	if (stream->checks.zero_event_offset == NO_PLACE || !stream->program->time.clock)
		return;
	tsdl_diagnostic *warning =
		diagnostic_new(CHECK_ZERO_TAIL, stream->packet.origin.path,
			       "the stream ends in events that are all zeros; they may be padding");

	warning->offset = stream->checks.zero_event_offset;
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, warning);
}

static tsdl_diagnostic *explain_cut(const struct stream_decoder *stream, const struct fault *fault)
{
	const tsdl_packet *packet = &stream->packet;
	uint64_t held = stream->content->end -
			MIN(offset_of(stream, stream->event.start), stream->content->end);
	g_autoptr(GString) text = g_string_new(NULL);

	if (held)
		g_string_printf(text, "the file ends %" PRIu64 " byte%s into an event", held,
				held == 1 ? "" : "s");
	else
		g_string_assign(text, "the file ends between two events");
	if (fault->length)
		g_string_append_printf(text, " whose sequence has a length of %" PRIu64,
				       fault->length);
	if (packet->size != NO_SIZE)
		g_string_append_printf(text, ", and %" PRIu64 " bytes of its packet are missing",
				       packet->offset + packet->size / 8 - stream->content->end);
	return diagnostic_new(CHECK_TRUNCATED, NULL, "%s; it was probably cut short", text->str);
}

static tsdl_diagnostic *explain_overrun(const struct stream_decoder *stream,
					const struct fault *fault)
{
	const char *cause = "the packet is damaged, or the metadata does not match it";
	uint64_t excess = fault->value - stream->content_size;

	if (fault->kind == FAULT_UNTERMINATED)
		return diagnostic_new(
			CHECK_EVENT_OVERRUN, NULL,
			"the string has no terminator within the packet's content; %s", cause);
	if (fault->length)
		return diagnostic_new(CHECK_EVENT_OVERRUN, NULL,
				      "a length of %" PRIu64
				      " goes beyond the packet's content; %s",
				      fault->length, cause);
	return diagnostic_new(CHECK_EVENT_OVERRUN, NULL,
			      "the event goes at least %" PRIu64
			      " bit%s beyond the packet's content; %s",
			      excess, excess == 1 ? "" : "s", cause);
}

static bool exceeds_limit(const struct stream_decoder *stream, const struct fault *fault)
{
	return (fault->value - stream->position) / 8 > LIMIT_EVENT_BYTES;
}

static bool overruns_content(const struct stream_decoder *stream, const struct fault *fault)
{
	return stream->content_size != NO_SIZE && fault->value > stream->content_size;
}

static tsdl_diagnostic *explain(const struct stream_decoder *stream, const struct attempt *attempt,
				enum event_verdict verdict)
{
	const struct fault *fault = &attempt->skim.fault;

	if (verdict == EVENT_UNKNOWN && stream->packet.origin.has_class_id)
		return diagnostic_new(CHECK_UNKNOWN_EVENT_CLASS, NULL,
				      "an entry has the unknown id %" PRIu64
				      ", so the rest cannot be read",
				      role_value(&attempt->effects, TSDL_ROLE_EVENT_CLASS_ID));
	if (verdict == EVENT_UNKNOWN)
		return diagnostic_new(
			CHECK_UNKNOWN_EVENT_CLASS, NULL,
			"the metadata declares no event with id %" PRIu64 " in stream %" PRIu64
			"; it may be older than the data, or wrong about the event before this one",
			role_value(&attempt->effects, TSDL_ROLE_EVENT_CLASS_ID),
			stream->program->stream_class->id);
	if (verdict == EVENT_EMPTY)
		return diagnostic_new(CHECK_BAD_FIELD, NULL,
				      "the event occupies no bits, so it cannot account for the "
				      "bytes that remain");
	if (!fault_needs_bytes(fault))
		return fault_explain(fault, NULL);
	if (overruns_content(stream, fault))
		return explain_overrun(stream, fault);
	if (exceeds_limit(stream, fault))
		return diagnostic_new(
			CHECK_DATA_LIMIT, NULL,
			"the event would take %" PRIu64
			" bytes or more, and the limit is 2 GiB; a length is probably damaged",
			(fault->value - stream->position) / 8);
	return explain_cut(stream, fault);
}

static void reject_event(struct stream_decoder *stream)
{
	struct attempt attempt;
	enum event_verdict verdict = attempt_event(stream, &attempt, true);
	tsdl_event *event = &stream->event;
	tsdl_diagnostic *diagnostic = locate(stream, explain(stream, &attempt, verdict));
	bool states_content = stream->packet.effects.roles & TSDL_ROLE_CONTENT_SIZE;
	/* Zeros that start a known event are that event, cut, unless the last one was zeros too. */
	bool may_be_padding =
		!states_content && stream->content == stream->source &&
		(stream->checks.zero_event_offset != NO_PLACE || verdict == EVENT_UNKNOWN ||
		 !engine_event_class(stream->packet.engine, stream->program,
				     stream->program->stream_class->event_header, 0));

	event->end = MAX(attempt.skim.position, event->start);
	if (verdict == EVENT_FAULTY && diagnostic->offset < stream->source->end)
		diagnostic->field = view_unreadable_path(attempt.skim.view);
	stream_recover(stream, diagnostic, offset_of(stream, stream->position + 7), may_be_padding);
}

/* Nothing says where the content of an unclosed packet ends: the first nonsense does. */
static bool ends_open_packet(const struct stream_decoder *stream, const struct attempt *attempt,
			     enum event_verdict verdict)
{
	const tsdl_event *event = &stream->event;

	return verdict != EVENT_SOUND ||
	       event_is_zeros(stream, event->start, attempt->skim.position) ||
	       event->cycles < stream->clock ||
	       (attempt->wrapped_period &&
		event->cycles - stream->clock > attempt->wrapped_period / 2);
}

/* Gets the bytes that the last attempt lacked. A string can end only at a zero among new bytes. */
static enum fill await_bytes(struct stream_decoder *stream)
{
	struct byte_source *content = stream->content;
	uint64_t first = offset_of(stream, stream->position);
	uint64_t kept = content->is_seekable ? first : stream_look_back(stream);

	for (;;) {
		enum fill fill =
			window_require(content, kept, MAX(stream->wait.end, first + 1) - kept);
		uint64_t seen = stream->wait.end - 1;

		if (fill != FILL_DONE || !stream->wait.end || !stream->wait.is_for_terminator ||
		    memchr(window_at(content, seen), 0, window_left(content, seen)) ||
		    window_end(content) >= offset_of(stream, stream->content_size) ||
		    window_end(content) - first > LIMIT_EVENT_BYTES)
			return fill;
		stream->wait.end = window_end(content) + 1;
	}
}

/* Whether only the bits that fill up the last byte of an unframed or byte-sized packet remain. */
static bool only_filler_remains(const struct stream_decoder *stream, enum fill fill)
{
	const tsdl_packet *packet = &stream->packet;

	if (packet->size == NO_SIZE && stream->content == stream->source)
		return fill == FILL_ENDED &&
		       offset_of(stream, stream->position + 7) >= stream->source->end;
	return stream->content_size - stream->position < 8 &&
	       (!(packet->effects.roles & TSDL_ROLE_CONTENT_SIZE) ||
		stream->content_size != packet->content_size);
}

static void end_content(struct stream_decoder *stream)
{
	if (stream->content != stream->source && !stream->content->has_sequel)
		stream->state = STREAM_ENDED;
	else if (stream->packet.size == NO_SIZE)
		end_unframed_stream(stream);
	else
		stream_leave_packet(stream);
}

static enum stream_progress settle_failure(struct stream_decoder *stream,
					   enum event_verdict verdict, bool is_short,
					   enum fill fill)
{
	bool is_cut_packing = stream->content != stream->source && !stream->content->has_sequel;

	if (verdict == EVENT_UNKNOWN && stream->reload) {
		enum reload reload = stream->reload(stream);

		if (reload != RELOAD_NOTHING_NEW)
			return reload == RELOAD_LATER ? PROGRESS_WAIT : PROGRESS_GO_ON;
	}
	if (is_short && (is_cut_packing || only_filler_remains(stream, fill)))
		end_content(stream);
	else
		reject_event(stream);
	return PROGRESS_GO_ON;
}

enum stream_progress stream_read_event(struct stream_decoder *stream)
{
	struct attempt attempt;

	review_last_event(stream);
	if (stream->position >= stream->content_size) {
		end_content(stream);
		return PROGRESS_GO_ON;
	}
	for (;;) {
		enum fill fill = await_bytes(stream);

		if (fill == FILL_LATER)
			return PROGRESS_WAIT;
		if (fill == FILL_FAILED) {
			stream_fail_source(stream);
			return PROGRESS_GO_ON;
		}
		if (fill == FILL_ENDED && stream->content_size == NO_SIZE &&
		    offset_of(stream, stream->position) >= stream->content->end) {
			end_content(stream);
			return PROGRESS_GO_ON;
		}
		enum event_verdict verdict = attempt_event(stream, &attempt, false);
		const struct fault *fault = &attempt.skim.fault;
		bool is_short = verdict == EVENT_FAULTY && fault_needs_bytes(fault);

		stream->wait.end = 0;
		if (is_short && fill == FILL_DONE && !overruns_content(stream, fault) &&
		    !exceeds_limit(stream, fault)) {
			stream->wait.end = offset_of(stream, fault->value + 7);
			stream->wait.is_for_terminator = fault->kind == FAULT_UNTERMINATED;
			continue;
		}
		if (stream->packet.was_left_open && ends_open_packet(stream, &attempt, verdict)) {
			stream_leave_packet(stream);
			return PROGRESS_GO_ON;
		}
		if (verdict == EVENT_SOUND)
			return accept_event(stream, &attempt);
		return settle_failure(stream, verdict, is_short, fill);
	}
}
