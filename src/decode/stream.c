/* The states of a stream, and its way from each to the next. */
#include "decode/stream.h"

#include "decode/resync.h"

/* What the framer sees before the first packet. */
static const struct stream_program no_program;

void stream_init(struct stream_decoder *stream, struct engine *engine, struct byte_source *source)
{
	*stream = (struct stream_decoder){ .source = source, .notices = G_QUEUE_INIT };
	packet_init(&stream->packet, engine);
	event_init(&stream->event, &stream->event.start);
	stream->event.packet = &stream->packet;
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
	g_clear_pointer(&stream->recovery.held_error, diagnostic_free);
	g_clear_pointer(&stream->recovery.resync, resync_free);
	g_clear_pointer(&stream->other_tallies, g_array_unref);
	drop_unpacked(stream);
	stream->program = (struct stream_program *)&no_program;
	stream->tally = previous ? *previous : (struct packet_tally){ 0 };
	stream->clock = stream->frame_limit = stream->packets.last_size = 0;
	stream->has_last_event = stream->packets.warned_of_uuid = false;
	stream->checks = (struct event_checks){ 0 };
	stream->recovery.rejected_events = stream->recovery.repeated_end = 0;
	stream->state = STREAM_ENDED;
}

void stream_clear(struct stream_decoder *stream)
{
	stream_reset(stream, NULL);
	packet_clear(&stream->packet);
	event_clear(&stream->event);
}

void stream_abandon(struct stream_decoder *stream)
{
	g_clear_pointer(&stream->recovery.held_error, diagnostic_free);
	g_clear_pointer(&stream->recovery.resync, resync_free);
	stream->frame_limit = 0;
	stream->checks.warned_of_event = false;
	stream->state = STREAM_ENDED;
}

static void skip_packet(struct stream_decoder *stream, struct packet_mark mark)
{
	const tsdl_packet *packet = &stream->packet;

	/* Losses are counted from the latest packet, whichever file that was read from. */
	if (tallies_share_stream(&stream->tally, &packet->tally) &&
	    packet->tally.begin >= stream->tally.begin &&
	    packet->tally.sequence >= stream->tally.sequence)
		stream->tally = packet->tally;
	stream->clock = mark.clock;
	stream->packets.next_offset = packet->offset + packet->size / 8;
	if (packet->size == NO_SIZE)
		stream->state = STREAM_ENDED;
}

static enum stream_progress enter_packet(struct stream_decoder *stream)
{
	struct packet_mark mark = { 0 };
	enum screening screening = stream->screen ? stream->screen(stream, &mark) : SCREEN_READ;

	if (screening == SCREEN_LATER)
		return PROGRESS_WAIT;
	stream->packets.next_number++;
	if (screening == SCREEN_SKIP) {
		skip_packet(stream, mark);
		return PROGRESS_GO_ON;
	}
	/* A screen that has something to say of the packet knows more. */
	if (screening == SCREEN_READ && g_queue_is_empty(&stream->notices))
		stream_check_repetition(stream);
	stream_announce_packet(stream);
	stream->state = STREAM_AT_CONTENT;
	if (screening == SCREEN_RESUME) {
		stream->position = mark.position;
		stream->clock = mark.clock;
		return PROGRESS_GO_ON;
	}
	stream->notice = (struct notice){ .kind = TSDL_STEP_PACKET, .shows_packet = true };
	return PROGRESS_PACKET;
}

static enum stream_progress read_packet(struct stream_decoder *stream)
{
	tsdl_packet *packet = &stream->packet;

	drop_unpacked(stream);
	packet->number = stream->packets.next_number;

	enum packet_verdict verdict =
		packet_read(packet, stream->source, stream->packets.next_offset, stream->clock);

	if (verdict == PACKET_UNKNOWN_CLASS && stream->reload) {
		enum reload reload = stream->reload(stream);

		if (reload != RELOAD_NOTHING_NEW)
			return reload == RELOAD_LATER ? PROGRESS_WAIT : PROGRESS_GO_ON;
	}
	if (verdict == PACKET_LATER)
		return PROGRESS_WAIT;
	if (verdict == PACKET_SOUND)
		return enter_packet(stream);
	stream->packets.next_number++;
	if (verdict == PACKET_UNREADABLE) {
		stream_fail_source(stream);
	} else if (!window_left(stream->source, packet->offset)) {
		stream->state = STREAM_ENDED;
	} else {
		stream_recover(stream, packet_explain(packet, verdict, stream->source),
			       packet->offset, true);
	}
	return PROGRESS_GO_ON;
}

static tsdl_step_kind take_notice(struct stream_decoder *stream)
{
	g_autofree struct notice *notice = g_queue_pop_head(&stream->notices);

	stream->notice = *notice;
	return notice->kind;
}

static enum stream_progress advance(struct stream_decoder *stream)
{
	switch (stream->state) {
	case STREAM_AT_PACKET:
		return read_packet(stream);
	case STREAM_AT_CONTENT:
		return stream_open_content(stream);
	case STREAM_AT_EVENT:
		return stream_read_event(stream);
	case STREAM_AT_DAMAGE:
		return stream_reject_event(stream);
	case STREAM_RESYNCHRONISING:
		return stream_resynchronise(stream);
	case STREAM_SEARCHING:
		return stream_search_packet(stream);
	default:
		return PROGRESS_END;
	}
}

tsdl_step_kind stream_step(struct stream_decoder *stream)
{
	g_clear_pointer(&stream->notice.diagnostic, diagnostic_free);
	while (g_queue_is_empty(&stream->notices)) {
		switch (advance(stream)) {
		case PROGRESS_GO_ON:
			break;
		case PROGRESS_WAIT:
			return TSDL_STEP_AGAIN;
		case PROGRESS_PACKET:
			return TSDL_STEP_PACKET;
		case PROGRESS_EVENT:
			return TSDL_STEP_EVENT;
		case PROGRESS_END:
			return TSDL_STEP_END;
		}
	}
	return take_notice(stream);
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
