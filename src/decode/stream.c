/* From packet to packet, past padding and damage. */
#include "decode/stream.h"

#include <inttypes.h>

/* What the quick path sees before the first packet. */
static const struct stream_program no_program;

void stream_init(struct stream_decoder *stream, struct engine *engine, struct byte_source *source)
{
	*stream = (struct stream_decoder){ .source = source, .notices = G_QUEUE_INIT };
	packet_init(&stream->packet, engine);
	stream->event.packet = &stream->packet;
	view_init(&stream->event.header, &stream->event.start);
	view_init(&stream->event.body, &stream->event.start);
	stream_reset(stream, NULL);
}

static void free_notice(void *data)
{
	struct notice *notice = data;

	diagnostic_free(notice->diagnostic);
	g_free(notice);
}

static void drop_unpacked(struct stream_decoder *stream)
{
	g_free((void *)stream->unpacked.bytes);
	stream->unpacked = (struct byte_source){ 0 };
	stream->content = stream->source;
}

void stream_reset(struct stream_decoder *stream, const struct packet_tally *previous)
{
	g_queue_clear_full(&stream->notices, free_notice);
	g_clear_pointer(&stream->notice.diagnostic, diagnostic_free);
	g_clear_pointer(&stream->suspicion, diagnostic_free);
	g_clear_pointer(&stream->other_tallies, g_array_unref);
	drop_unpacked(stream);
	stream->program = (struct stream_program *)&no_program;
	stream->tally = previous ? *previous : (struct packet_tally){ 0 };
	stream->clock = stream->quick_limit = stream->usual_size = 0;
	stream->has_last_event = stream->told_of_overflow = stream->told_of_uuid = false;
	stream->told_of_event = false;
	stream->state = STREAM_ENDED;
}

void stream_clear(struct stream_decoder *stream)
{
	stream_reset(stream, NULL);
	packet_clear(&stream->packet);
	view_clear(&stream->event.header);
	view_clear(&stream->event.body);
}

void stream_resume(struct stream_decoder *stream, uint64_t offset, uint64_t number)
{
	stream->next_offset = offset;
	stream->next_number = number;
	stream->state = STREAM_AT_PACKET;
}

struct notice *stream_notify(struct stream_decoder *stream, tsdl_step_kind kind,
			     tsdl_diagnostic *diagnostic)
{
	struct notice *notice = g_new0(struct notice, 1);

	notice->kind = kind;
	notice->diagnostic = diagnostic;
	g_queue_push_tail(&stream->notices, notice);
	return notice;
}

static void report(struct stream_decoder *stream, tsdl_diagnostic *diagnostic)
{
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, diagnostic);
}

void stream_fail_source(struct stream_decoder *stream)
{
	tsdl_diagnostic *failure = g_steal_pointer(&stream->source->failure);

	if (stream->suspicion)
		report(stream, g_steal_pointer(&stream->suspicion));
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

	stream->search = (struct packet_search){
		.start = packet->offset,
		.offset = offset,
		.end = has_size ? packet->offset + packet->size / 8 : UINT64_MAX,
		.usual_size = is_inside ? 0 : stream->usual_size,
		.earliest_begin = packet->has_full_begin ? packet->tally.begin : 0,
		.guesses_size = !is_inside,
		.has_suspect = is_inside
				       ? has_size
				       : stream->usual_size && stream->usual_size <= packet->offset,
		.suspect = packet->offset - (is_inside ? 0 : stream->usual_size),
		.suspect_size = stream->earlier_size,
	};
	stream->search_follows_damage = follows_damage;
	stream->quick_limit = 0;
	stream->state = STREAM_SEARCHING;
}

/* Where the stored content ends; for an unpacked packet `position` does not tell. */
static uint64_t stored_offset(const struct stream_decoder *stream, uint64_t position)
{
	const tsdl_packet *packet = &stream->packet;

	return packet->offset +
	       ((stream->content == stream->source ? position : packet->content_size) + 7) / 8;
}

uint64_t stream_look_back(const struct stream_decoder *stream)
{
	uint64_t first = stream->packet.header_end / 8, now = stream->position / 8;

	if (!stream->source->is_seekable && now > first + LOOK_BACK_BYTES)
		first = now - LOOK_BACK_BYTES;
	return stream->packet.offset + first;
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
	bool is_in_events = stream->state == STREAM_AT_EVENT;
	size_t left = window_left(source, offset);

	if (is_in_events && packet->size != NO_SIZE)
		left = MIN(left, packet->offset + packet->size / 8 - offset);
	if (may_be_padding && left && bytes_are_zero(window_at(source, offset), left)) {
		start_search(stream, offset + !is_in_events, true);
		stream->search.is_all_zeros = true;
		stream->suspicion = diagnostic;
		return;
	}
	struct notice *notice = stream_notify(stream, TSDL_STEP_DIAGNOSTIC, diagnostic);

	notice->shows_event = is_in_events;
	notice->shows_packet = true;
	if (stream->content != source)
		offset = stored_offset(stream, 0);
	/* If the size is wrong, events may have run over the header of the next packet. */
	else if (is_in_events && packet->size != NO_SIZE)
		offset = stream_look_back(stream);
	start_search(stream, MAX(offset, packet->offset + 1), true);
}

/* A later copy of the last packet may have more events. */
static bool extends_last_packet(const struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;

	return stream->has_last_event && packet->tally.begin == stream->tally.begin &&
	       packet->tally.sequence == stream->tally.sequence && !tsdl_packet_is_packed(packet) &&
	       stream->position >= packet->header_end && stream->position < packet->content_size;
}

/* Returns false, and stops looking for copies, at the first packet that is none. */
static bool pass_repeat(struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;
	uint64_t position = stream->position, clock = stream->clock;

	stream->skips_repeats = packet->size != NO_SIZE &&
				packet->tally.begin <= stream->tally.begin &&
				packet->tally.sequence <= stream->tally.sequence;
	if (!stream->skips_repeats)
		return false;
	if (!extends_last_packet(stream)) {
		stream_resume(stream, packet->offset + packet->size / 8, stream->next_number);
		return true;
	}
	stream_announce_packet(stream);
	stream->position = position;
	stream->clock = clock;
	stream->state = STREAM_AT_CONTENT;
	return true;
}

static tsdl_step_kind read_packet(struct stream_decoder *stream)
{
	tsdl_packet *packet = &stream->packet;

	drop_unpacked(stream);
	packet->number = stream->next_number;

	enum packet_verdict verdict =
		packet_read(packet, stream->source, stream->next_offset, stream->clock);

	if (verdict == PACKET_UNKNOWN_CLASS && stream->reload) {
		enum reload reload = stream->reload(stream);

		if (reload != RELOAD_NOTHING_NEW)
			return reload == RELOAD_LATER ? TSDL_STEP_AGAIN : TSDL_STEP_END;
	}
	if (verdict == PACKET_LATER)
		return TSDL_STEP_AGAIN;
	stream->next_number++;
	if (verdict == PACKET_UNREADABLE) {
		stream_fail_source(stream);
	} else if (!window_left(stream->source, packet->offset)) {
		stream->state = STREAM_ENDED;
	} else if (verdict != PACKET_SOUND) {
		stream_recover(stream, packet_explain(packet, verdict, stream->source),
			       packet->offset, true);
	} else if (!stream->skips_repeats || !pass_repeat(stream)) {
		stream_announce_packet(stream);
		stream->state = STREAM_AT_CONTENT;
		stream->notice = (struct notice){ .kind = TSDL_STEP_PACKET, .shows_packet = true };
		return TSDL_STEP_PACKET;
	}
	return TSDL_STEP_END;
}

/* The probes of the search have overwritten the packet, so this cannot use packet_locate(). */
static void report_at_packet(struct stream_decoder *stream, uint64_t offset,
			     tsdl_diagnostic *diagnostic)
{
	diagnostic->file = g_strdup(stream->packet.origin.path);
	diagnostic->packet = stream->next_number - 1;
	diagnostic->offset = offset;
	report(stream, diagnostic);
}

static void settle_suspicion(struct stream_decoder *stream, enum search_result result)
{
	g_autoptr(tsdl_diagnostic) suspicion = g_steal_pointer(&stream->suspicion);

	if (!stream->search.is_all_zeros || result == SEARCH_FOUND ||
	    (result == SEARCH_ENDED && stream->source->has_sequel)) {
		report(stream, g_steal_pointer(&suspicion));
		return;
	}
	uint64_t size = stream->search.offset - suspicion->offset;
	tsdl_diagnostic *warning =
		diagnostic_new(CHECK_ZERO_TAIL, suspicion->file,
			       "the remaining %" PRIu64 " %s taken for unused space", size,
			       size == 1 ? "byte is zero, and is" : "bytes are all zeros, and are");

	warning->offset = suspicion->offset;
	warning->packet = result == SEARCH_REACHED ? suspicion->packet : NO_PLACE;
	report(stream, warning);
}

static tsdl_step_kind search_packet(struct stream_decoder *stream)
{
	struct packet_search *search = &stream->search;
	enum search_result result = packet_search_run(search, &stream->packet, stream->source);

	if (stream->suspicion && (!search->is_all_zeros || result < SEARCH_LATER))
		settle_suspicion(stream, result);
	if (result == SEARCH_LATER)
		return g_queue_is_empty(&stream->notices) ? TSDL_STEP_AGAIN : TSDL_STEP_END;
	if (result == SEARCH_FAILED) {
		stream_fail_source(stream);
		return TSDL_STEP_END;
	}
	bool is_news = !stream->search_follows_damage && search->end != UINT64_MAX;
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
		stream_resume(stream, search->offset, stream->next_number);
	return TSDL_STEP_END;
}

static tsdl_step_kind take_notice(struct stream_decoder *stream)
{
	g_autofree struct notice *notice = g_queue_pop_head(&stream->notices);

	stream->notice = *notice;
	return notice->kind;
}

tsdl_step_kind stream_step(struct stream_decoder *stream)
{
	tsdl_step_kind kind = TSDL_STEP_END;

	g_clear_pointer(&stream->notice.diagnostic, diagnostic_free);
	while (kind == TSDL_STEP_END) {
		if (!g_queue_is_empty(&stream->notices))
			return take_notice(stream);
		switch (stream->state) {
		case STREAM_AT_PACKET:
			kind = read_packet(stream);
			break;
		case STREAM_AT_CONTENT:
			kind = stream_open_content(stream);
			break;
		case STREAM_AT_EVENT:
			kind = stream_read_event(stream);
			break;
		case STREAM_SEARCHING:
			kind = search_packet(stream);
			break;
		case STREAM_ENDED:
			return TSDL_STEP_END;
		}
	}
	return kind;
}

void stream_describe(const struct stream_decoder *stream, tsdl_step_kind kind, tsdl_step *step)
{
	const struct notice *notice = &stream->notice;

	*step = (tsdl_step){ .kind = kind };
	if (kind == TSDL_STEP_EVENT) {
		step->event = &stream->event;
	} else if (kind != TSDL_STEP_END && kind != TSDL_STEP_AGAIN) {
		step->event = notice->shows_event ? &stream->event : NULL;
		step->packet = notice->shows_packet ? &stream->packet : NULL;
		step->loss = kind == TSDL_STEP_LOSS ? &notice->loss : NULL;
		step->diagnostic = notice->diagnostic;
	}
}
