/* The way to the next packet, past padding and damage. */
#include <inttypes.h>

#include "decode/stream.h"

static void report(struct stream_decoder *stream, tsdl_diagnostic *diagnostic)
{
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, diagnostic);
}

void stream_resume(struct stream_decoder *stream, uint64_t offset, uint64_t number)
{
	stream->packets.next_offset = offset;
	stream->packets.next_number = number;
	stream->state = STREAM_AT_PACKET;
}

void stream_fail_source(struct stream_decoder *stream)
{
	tsdl_diagnostic *failure = g_steal_pointer(&stream->source->failure);

	if (stream->recovery.held_error)
		report(stream, g_steal_pointer(&stream->recovery.held_error));
	if (!failure->file)
		failure->file = g_strdup(stream->packet.origin.path);
	report(stream, failure);
	stream->state = STREAM_ENDED;
}

static void start_search(struct stream_decoder *stream, uint64_t offset, bool follows_damage)
{
	const tsdl_packet *packet = &stream->packet;
	bool is_inside = stream->state != STREAM_AT_PACKET;
	bool has_size = is_inside && packet->size != NO_SIZE;

	stream->recovery.search = (struct packet_search){
		.start = packet->offset,
		.offset = offset,
		.end = has_size ? packet->offset + packet->size / 8 : UINT64_MAX,
		.usual_size = is_inside ? 0 : stream->packets.last_size,
		.earliest_begin = packet->has_full_begin ? packet->tally.begin : 0,
		.guesses_size = !is_inside,
		.has_suspect = is_inside ? has_size
					 : stream->packets.last_size &&
						   stream->packets.last_size <= packet->offset,
		.suspect = packet->offset - (is_inside ? 0 : stream->packets.last_size),
		.suspect_size = stream->packets.earlier_size,
	};
	stream->recovery.follows_damage = follows_damage;
	stream->frame_limit = 0;
	stream->state = STREAM_SEARCHING;
}

/* Where the stored content ends; for an unpacked packet `position` does not tell. */
static uint64_t stored_offset(const struct stream_decoder *stream, uint64_t position)
{
	const tsdl_packet *packet = &stream->packet;

	return packet->offset +
	       ((stream->content == stream->source ? position : packet->content_size) + 7) / 8;
}

/* It moves in whole steps, so that a pipe's window seldom has to. */
static uint64_t step_back(const struct stream_decoder *stream, uint64_t step)
{
	uint64_t steps = stream->position / 8 / step;

	return stream->packet.offset +
	       MAX(stream->packet.header_end / 8, (MAX(steps, 1) - 1) * step);
}

uint64_t stream_look_back(const struct stream_decoder *stream)
{
	return step_back(stream, LOOK_BACK_BYTES);
}

uint64_t stream_search_start(const struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;
	/* Packets that each run over all the later ones would take quadratic time. */
	bool was_swallowed = packet->offset > stream->recovery.repeated_start &&
			     packet->offset < stream->recovery.repeated_end;

	return step_back(stream, packet->size == NO_SIZE || was_swallowed ? LOOK_BACK_BYTES
									  : SEARCH_BACK_BYTES);
}

/* If the size is wrong, events may have run over the header of the next packet. */
static uint64_t go_back(struct stream_decoder *stream)
{
	uint64_t start = stream_search_start(stream);

	if (start < stream_look_back(stream)) {
		stream->recovery.repeated_start = stream->packet.offset;
		stream->recovery.repeated_end = stream_look_back(stream);
	}
	return start;
}

void stream_leave_packet(struct stream_decoder *stream)
{
	start_search(stream, stored_offset(stream, stream->position), false);
}

void stream_recover(struct stream_decoder *stream, tsdl_diagnostic *diagnostic, uint64_t offset,
		    bool may_be_padding)
{
	const struct byte_source *source = stream->source;
	const tsdl_packet *packet = &stream->packet;
	bool is_in_events = stream->state == STREAM_AT_DAMAGE;
	size_t left = window_left(source, offset);

	if (is_in_events && packet->size != NO_SIZE)
		left = MIN(MIN(left, NEAR_DAMAGE_BYTES - 1),
			   stream_offset(stream, stream->content_size) - offset);
	if (may_be_padding && left && bytes_are_zero(window_at(source, offset), left)) {
		start_search(stream, offset + !is_in_events, true);
		stream->recovery.search.is_all_zeros = true;
		stream->recovery.held_error = diagnostic;
		return;
	}
	struct notice *notice = stream_notify(stream, TSDL_STEP_DIAGNOSTIC, diagnostic);

	notice->shows_event = is_in_events;
	notice->shows_packet = true;
	if (stream->content != source)
		offset = stored_offset(stream, 0);
	else if (is_in_events && packet->size != NO_SIZE)
		offset = go_back(stream);
	start_search(stream, MAX(offset, packet->offset + 1), true);
}

/* The probes of the search have overwritten the packet, so this cannot use packet_locate(). */
static void report_at_packet(struct stream_decoder *stream, uint64_t offset,
			     tsdl_diagnostic *diagnostic)
{
	diagnostic->file = g_strdup(stream->packet.origin.path);
	diagnostic->packet = stream->packets.next_number - 1;
	diagnostic->offset = offset;
	report(stream, diagnostic);
}

tsdl_diagnostic *zero_tail_warning(uint64_t size)
{
	return diagnostic_new(CHECK_ZERO_TAIL, NULL,
			      "the remaining %" PRIu64 " %s taken for unused space", size,
			      size == 1 ? "byte is zero, and is" : "bytes are all zeros, and are");
}

static void settle_held_error(struct stream_decoder *stream, enum search_result result)
{
	g_autoptr(tsdl_diagnostic) error = g_steal_pointer(&stream->recovery.held_error);

	if (!stream->recovery.search.is_all_zeros || result == SEARCH_FOUND ||
	    (result == SEARCH_ENDED && stream->source->has_sequel)) {
		report(stream, g_steal_pointer(&error));
		return;
	}
	tsdl_diagnostic *warning =
		zero_tail_warning(stream->recovery.search.offset - error->offset);

	warning->file = g_strdup(error->file);
	warning->offset = error->offset;
	warning->packet = result == SEARCH_REACHED ? error->packet : NO_PLACE;
	report(stream, warning);
}

enum stream_progress stream_search_packet(struct stream_decoder *stream)
{
	struct packet_search *search = &stream->recovery.search;
	enum search_result result = packet_search_run(search, &stream->packet, stream->source);

	if (stream->recovery.held_error && (!search->is_all_zeros || result < SEARCH_LATER))
		settle_held_error(stream, result);
	if (result == SEARCH_LATER)
		return g_queue_is_empty(&stream->notices) ? PROGRESS_WAIT : PROGRESS_GO_ON;
	if (result == SEARCH_FAILED) {
		stream_fail_source(stream);
		return PROGRESS_GO_ON;
	}
	bool is_news = !stream->recovery.follows_damage && search->end != UINT64_MAX;
	bool meets_packet =
		result == SEARCH_FOUND || (result == SEARCH_ENDED && stream->source->has_sequel);

	if (is_news && meets_packet)
		report_at_packet(stream, search->start,
				 diagnostic_new(CHECK_BAD_PACKET_SIZE, NULL,
						"the packet claims %" PRIu64
						" bytes, but the next one starts after %" PRIu64,
						search->end - search->start,
						search->offset - search->start));
	else if (is_news && result == SEARCH_ENDED)
		report_at_packet(stream, search->offset,
				 diagnostic_new(CHECK_TRUNCATED, NULL,
						"the file ends in the packet's padding, %" PRIu64
						" bytes early; it was probably cut short",
						search->end - search->offset));
	if (result == SEARCH_ENDED)
		stream->state = STREAM_ENDED;
	else
		stream_resume(stream, search->offset, stream->packets.next_number);
	return PROGRESS_GO_ON;
}
