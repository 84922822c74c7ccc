/* An event that cannot be read: saying why, and leaving it. */
#include <inttypes.h>

#include "decode/drift.h"
#include "decode/stream.h"
#include "model/salvage.h"

/* Looking for drift takes milliseconds, and later errors are only counted anyway. */
enum {
	MOST_DRIFT_SEARCHES = 64
};

static tsdl_diagnostic *explain_cut(const struct stream_decoder *stream, const struct fault *fault)
{
	const tsdl_packet *packet = &stream->packet;
	uint64_t held = stream->content->end -
			MIN(stream_offset(stream, stream->event.start), stream->content->end);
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
	return diagnostic_new(CHECK_TRUNCATED, NULL, "%s", text->str);
}

static tsdl_diagnostic *explain_overrun(const struct stream_decoder *stream,
					const struct fault *fault)
{
	uint64_t excess = fault->value - stream->content_size;

	if (fault->kind == FAULT_UNTERMINATED)
		return diagnostic_new(CHECK_EVENT_OVERRUN, NULL,
				      "the string has no terminator within the packet's content");
	if (fault->length)
		return diagnostic_new(CHECK_EVENT_OVERRUN, NULL,
				      "a length of %" PRIu64 " goes beyond the packet's content",
				      fault->length);
	return diagnostic_new(CHECK_EVENT_OVERRUN, NULL,
			      "the event goes at least %" PRIu64
			      " bit%s beyond the packet's content",
			      excess, excess == 1 ? "" : "s");
}

static tsdl_diagnostic *explain(const struct stream_decoder *stream, const struct attempt *attempt)
{
	const struct fault *fault = &attempt->skim.fault;

	if (attempt->verdict == EVENT_UNKNOWN && stream->packet.origin.has_class_id)
		return diagnostic_new(CHECK_UNKNOWN_EVENT_CLASS, NULL,
				      "an entry has the unknown id %" PRIu64
				      ", so the rest cannot be read",
				      role_value(&attempt->effects, TSDL_ROLE_EVENT_CLASS_ID));
	if (attempt->verdict == EVENT_UNKNOWN)
		return diagnostic_new(CHECK_UNKNOWN_EVENT_CLASS, NULL,
				      "the metadata declares no event with id %" PRIu64
				      " in stream %" PRIu64,
				      role_value(&attempt->effects, TSDL_ROLE_EVENT_CLASS_ID),
				      stream->program->stream_class->id);
	if (attempt->verdict == EVENT_EMPTY)
		return diagnostic_new(CHECK_BAD_FIELD, NULL,
				      "the event occupies no bits, so it cannot account for the "
				      "bytes that remain");
	if (!fault_needs_bytes(fault))
		return fault_explain(fault, NULL);
	if (stream_overruns(stream, fault))
		return explain_overrun(stream, fault);
	if (stream_exceeds_limit(stream, fault))
		return diagnostic_new(CHECK_DATA_LIMIT, NULL,
				      "the event would take %" PRIu64
				      " bytes or more, and the limit is 2 GiB",
				      (fault->value - stream->position) / 8);
	return explain_cut(stream, fault);
}

static bool is_start_of_capture(const struct stream_decoder *stream)
{
	return stream->packet.size == NO_SIZE && !stream->has_last_event;
}

/* The cause to name when no change to the metadata lets decoding go on, or NULL. */
static const char *usual_cause(const struct stream_decoder *stream, const struct attempt *attempt,
			       enum check check)
{
	if (check == CHECK_UNKNOWN_EVENT_CLASS && !stream->packet.origin.has_class_id)
		return is_start_of_capture(stream) ? "it may be older than the data, or the "
						     "capture may not start with an event"
						   : "it may be older than the data, or wrong "
						     "about the event before this one";
	if (check == CHECK_EVENT_OVERRUN)
		return "the packet is damaged, or the metadata does not match it";
	if (check == CHECK_DATA_LIMIT && attempt_lacks_bytes(attempt))
		return "a length is probably damaged";
	return check == CHECK_TRUNCATED ? "it was probably cut short" : NULL;
}

/* A live capture that is wrong from its first byte may have no more to send. */
static bool is_judged_at_once(const struct stream_decoder *stream)
{
	return is_start_of_capture(stream) && !stream->content->is_seekable;
}

static char *describe_drift(const struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;
	const struct byte_source *content = stream->content;
	uint64_t near = 8 * (uint64_t)NEAR_DAMAGE_BYTES, here = stream->position / 8 * 8;
	uint64_t held = 8 * (MAX(window_end(content), packet->offset) - packet->offset);
	struct drift_scene scene = {
		.first = MAX(packet->header_end, here - MIN(here, near)),
		.error = stream->position,
		.end = MIN(MIN(here + near, stream->content_size), held),
	};

	if (stream->recovery.rejected_events >= MOST_DRIFT_SEARCHES || is_judged_at_once(stream) ||
	    packet->origin.has_class_id || scene.end <= scene.error ||
	    (stream->recovery.resyncs && stream_is_capture(stream)))
		return NULL;
	scene.ends_content = scene.end == stream->content_size ||
			     (packet->size == NO_SIZE && held < here + near);

	struct drift drift = drift_find(packet, content, scene);

	return drift_describe(&drift, packet->engine->metadata);
}

static tsdl_diagnostic *explain_with_advice(const struct stream_decoder *stream,
					    const struct attempt *attempt)
{
	tsdl_diagnostic *set_aside =
		attempt->verdict == EVENT_UNKNOWN
			? explain_set_aside_event(
				  stream->program->stream_class,
				  role_value(&attempt->effects, TSDL_ROLE_EVENT_CLASS_ID))
			: NULL;

	if (set_aside)
		return set_aside;
	g_autoptr(tsdl_diagnostic) fact = explain(stream, attempt);
	g_autofree char *drift = describe_drift(stream);
	const char *cause = drift ? drift : usual_cause(stream, attempt, fact->check);
	const char *offer = "";

	if (stream_is_capture(stream) && !stream->recovery.resyncs)
		offer = fact->check == CHECK_TRUNCATED && !drift
				? "; if it also starts late or has lost bytes, try --resync"
				: "; --resync skips to where events decode again";
	return diagnostic_new(fact->check, NULL, "%s%s%s%s", fact->message, cause ? "; " : "",
			      cause ? cause : "", offer);
}

/* Zeros that start a known event are that event, cut, unless the last one was zeros too. */
static bool may_be_padding(const struct stream_decoder *stream, const struct attempt *attempt)
{
	if (stream->packet.effects.roles & TSDL_ROLE_CONTENT_SIZE ||
	    stream->content != stream->source)
		return false;
	return stream->checks.zero_event_offset != NO_PLACE || attempt->verdict == EVENT_UNKNOWN ||
	       !engine_event_class(stream->packet.engine, stream->program,
				   stream->program->stream_class->event_header, 0);
}

/* A fixed stretch, so that what is made of the damage does not depend on how the bytes arrive. */
static enum fill await_surroundings(struct stream_decoder *stream)
{
	struct byte_source *content = stream->content;
	uint64_t here = stream_offset(stream, stream->position), first = stream_look_back(stream);
	uint64_t end =
		MIN(here + NEAR_DAMAGE_BYTES, stream_offset(stream, stream->content_size + 7));

	if (is_judged_at_once(stream))
		return FILL_DONE;
	if (content->is_seekable)
		first = MAX(first, here - MIN(here, NEAR_DAMAGE_BYTES));
	return window_require_most(content, first, MAX(end, first + 1) - first);
}

enum stream_progress stream_reject_event(struct stream_decoder *stream)
{
	tsdl_event *event = &stream->event;
	enum fill fill = await_surroundings(stream);
	struct attempt attempt;

	if (fill == FILL_LATER)
		return PROGRESS_WAIT;
	if (fill == FILL_FAILED) {
		stream_fail_source(stream);
		return PROGRESS_GO_ON;
	}
	stream_attempt_event(stream, &attempt, true);

	tsdl_diagnostic *diagnostic =
		stream_locate_event(stream, explain_with_advice(stream, &attempt));

	event->end = MAX(attempt.skim.position, event->start);
	if (attempt.verdict == EVENT_FAULTY && diagnostic->offset < stream->source->end)
		diagnostic->field = view_unreadable_path(attempt.skim.view);
	stream->recovery.rejected_events++;
	stream_end_zero_run(stream);
	stream_recover(stream, diagnostic, stream_offset(stream, stream->position + 7),
		       may_be_padding(stream, &attempt));
	return PROGRESS_GO_ON;
}
