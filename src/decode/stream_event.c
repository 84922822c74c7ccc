/* The full path of an event: any header, and refills of the window. */
#include "decode/stream.h"

void stream_attempt_event(struct stream_decoder *stream, struct attempt *attempt,
			  bool leaves_partial)
{
	uint64_t held = view_window(&stream->event.body, stream->content, stream->packet.offset);

	attempt_event(attempt, &stream->event, stream->program,
		      (struct attempt_place){
			      .position = stream->position,
			      .limit = MIN(MAX(held, stream->position), stream->content_size),
			      .clock = stream->clock,
			      .leaves_partial = leaves_partial,
		      });
}

bool stream_exceeds_limit(const struct stream_decoder *stream, const struct fault *fault)
{
	return (fault->value - stream->position) / 8 > LIMIT_EVENT_BYTES;
}

bool stream_overruns(const struct stream_decoder *stream, const struct fault *fault)
{
	return stream->content_size != NO_SIZE && fault->value > stream->content_size;
}

enum stream_progress stream_accept_event(struct stream_decoder *stream,
					 const struct attempt *attempt)
{
	tsdl_event *event = &stream->event;

	event->end = attempt->skim.position;
	if (!stream->checks.warned_of_event) {
		stream_check_event(stream, attempt);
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
	stream->position = event->end;
	stream->clock = attempt->effects.clock;
	stream->checks.is_outdated = true;
	if (stream->state == STREAM_AT_EVENT && stream->program->usual.shape.is_recognised &&
	    !stream->packet.was_left_open && stream_limit_clock(stream, &stream->frame_clock_limit))
		stream->frame_limit = attempt->skim.limit;
	return PROGRESS_EVENT;
}

/* Nothing says where the content of an unclosed packet ends: the first nonsense does. */
static bool ends_open_packet(const struct stream_decoder *stream, const struct attempt *attempt)
{
	const tsdl_event *event = &stream->event;

	return attempt->verdict != EVENT_SOUND || event_is_zeros(event, attempt->skim.position) ||
	       event->cycles < stream->clock ||
	       (attempt->wrapped_period &&
		event->cycles - stream->clock > attempt->wrapped_period / 2);
}

/* Gets the bytes that the last attempt lacked. A string can end only at a zero among new bytes. */
static enum fill await_bytes(struct stream_decoder *stream)
{
	struct byte_source *content = stream->content;
	uint64_t first = stream_offset(stream, stream->position);
	uint64_t kept = content->is_seekable ? first : stream_search_start(stream);

	for (;;) {
		enum fill fill =
			window_require(content, kept, MAX(stream->wait.end, first + 1) - kept);
		uint64_t seen = stream->wait.end - 1;

		if (fill != FILL_DONE || !stream->wait.end || !stream->wait.is_for_terminator ||
		    memchr(window_at(content, seen), 0, window_left(content, seen)) ||
		    window_end(content) >= stream_offset(stream, stream->content_size) ||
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
		       stream_offset(stream, stream->position + 7) >= stream->source->end;
	return stream->content_size - stream->position < 8 &&
	       (!(packet->effects.roles & TSDL_ROLE_CONTENT_SIZE) ||
		stream->content_size != packet->content_size);
}

static void end_content(struct stream_decoder *stream)
{
	stream_check_end(stream);
	if (stream->packet.size == NO_SIZE ||
	    (stream->content != stream->source && !stream->content->has_sequel))
		stream->state = STREAM_ENDED;
	else
		stream_leave_packet(stream);
}

static enum stream_progress settle_failure(struct stream_decoder *stream,
					   const struct attempt *attempt, enum fill fill)
{
	bool is_cut_packing = stream->content != stream->source && !stream->content->has_sequel;

	if (attempt->verdict == EVENT_UNKNOWN && stream->reload) {
		enum reload reload = stream->reload(stream);

		if (reload != RELOAD_NOTHING_NEW)
			return reload == RELOAD_LATER ? PROGRESS_WAIT : PROGRESS_GO_ON;
	}
	if (attempt_lacks_bytes(attempt) && (is_cut_packing || only_filler_remains(stream, fill)))
		end_content(stream);
	else
		stream->state = STREAM_AT_DAMAGE;
	return PROGRESS_GO_ON;
}

enum stream_progress stream_read_event(struct stream_decoder *stream)
{
	struct attempt attempt;

	stream->frame_limit = 0;
	stream_review_last_event(stream);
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
		    stream_offset(stream, stream->position) >= stream->content->end) {
			end_content(stream);
			return PROGRESS_GO_ON;
		}
		stream_attempt_event(stream, &attempt, false);

		const struct fault *fault = &attempt.skim.fault;

		stream->wait.end = 0;
		if (attempt_lacks_bytes(&attempt) && fill == FILL_DONE &&
		    !stream_overruns(stream, fault) && !stream_exceeds_limit(stream, fault)) {
			stream->wait.end = stream_offset(stream, fault->value + 7);
			stream->wait.is_for_terminator = fault->kind == FAULT_UNTERMINATED;
			continue;
		}
		if (stream->packet.was_left_open && ends_open_packet(stream, &attempt)) {
			stream_leave_packet(stream);
			return PROGRESS_GO_ON;
		}
		if (attempt.verdict == EVENT_SOUND)
			return stream_accept_event(stream, &attempt);
		return settle_failure(stream, &attempt, fill);
	}
}
