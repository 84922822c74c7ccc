/* The start of a sound packet: what it says of losses and of itself, and its packed content. */
#include <inttypes.h>

#include "codec/codec.h"
#include "decode/stream.h"

enum {
	MOST_OTHER_STREAMS = 1023
};

static void warn(struct stream_decoder *stream, tsdl_diagnostic *diagnostic)
{
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, packet_locate(&stream->packet, 0, diagnostic));
}

static void report_loss(struct stream_decoder *stream, tsdl_loss loss, bool has_times,
			uint64_t begin, uint64_t end)
{
	const tsdl_packet *packet = &stream->packet;
	bool of_events = loss.kind == TSDL_LOSS_EVENTS;
	g_autofree char *when = NULL;

	loss.has_times = has_times && packet_time(packet, begin, &loss.begin) &&
			 packet_time(packet, end, &loss.end);
	if (loss.has_times)
		when = g_strdup_printf(" between %" PRId64 " ns and %" PRId64 " ns", loss.begin,
				       loss.end);
	else
		loss.begin = loss.end = 0;

	tsdl_diagnostic *diagnostic =
		of_events ? diagnostic_new(CHECK_DISCARDED_EVENTS, NULL,
					   "the tracer discarded %" PRIu64 " event%s%s", loss.count,
					   loss.count == 1 ? "" : "s", when ? when : "")
			  : diagnostic_new(CHECK_LOST_PACKETS, NULL, "%" PRIu64 " packet%s lost%s",
					   loss.count, loss.count == 1 ? " was" : "s were",
					   when ? when : "");
	struct notice *notice =
		stream_notify(stream, TSDL_STEP_LOSS, packet_locate(packet, 0, diagnostic));

	notice->loss = loss;
	notice->shows_packet = true;
}

static void report_lost_packets(struct stream_decoder *stream)
{
	const struct effects *effects = &stream->packet.effects;
	const struct packet_tally *last = &stream->tally, *now = &stream->packet.tally;
	uint64_t stated_bits = role_value(effects, TSDL_ROLE_SEQUENCE_NUMBER_BITS);
	uint64_t mask = low_mask(role_bits(effects, TSDL_ROLE_SEQUENCE_NUMBER)) &
			low_mask(stated_bits ? stated_bits : 64);
	uint64_t rise = (now->sequence - last->sequence) & mask;

	/* A rise by most of the range is a packet that came late, unless time says otherwise. */
	bool is_later = mask < UINT32_MAX && last->has_begin && now->has_begin &&
			stream->packet.has_full_begin && now->begin > last->begin;

	if (last->has_sequence && now->has_sequence && rise > 1 &&
	    (rise - 1 <= mask / 2 || is_later))
		report_loss(stream, (tsdl_loss){ .kind = TSDL_LOSS_PACKETS, .count = rise - 1 },
			    last->has_begin && now->has_begin,
			    last->has_end ? last->end : last->begin, now->begin);
}

static void report_discarded_events(struct stream_decoder *stream)
{
	const struct packet_tally *last = &stream->tally, *now = &stream->packet.tally;
	unsigned bits = role_bits(&stream->packet.effects, TSDL_ROLE_DISCARDED_EVENTS);
	tsdl_loss loss = { .kind = TSDL_LOSS_EVENTS,
			   .count = (now->discarded - last->discarded) & low_mask(bits) };

	/* A stream that starts in mid-count includes losses from before the trace. */
	if (!loss.count || loss.count > INT64_MAX || (!last->is_known && now->sequence) ||
	    stream->packet.was_left_open)
		return;
	/* The lower count of a packet that came late is no wrap of the counter. */
	if (last->has_begin && stream->packet.has_full_begin && now->begin < last->begin &&
	    now->discarded < last->discarded)
		return;
	uint64_t begin = last->has_end ? last->end : last->has_begin ? last->begin : now->begin;

	report_loss(stream, loss, now->has_end && (now->has_begin || last->has_end), begin,
		    now->end);
}

static void check_packet(struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;

	if (!stream->packets.warned_of_uuid && packet_has_foreign_uuid(packet)) {
		stream->packets.warned_of_uuid = true;
		warn(stream, diagnostic_new(CHECK_FOREIGN_UUID, NULL,
					    "the packet's UUID is not that of the metadata; it may "
					    "belong to another trace"));
	}
	if (packet->was_left_open)
		warn(stream, diagnostic_new(CHECK_UNCLOSED_PACKET, NULL,
					    "the packet was never closed: it has no content size, "
					    "so its events are read while they make sense"));
	else if (packet->effects.roles & TSDL_ROLE_END_TIME && !packet->tally.has_end)
		warn(stream, diagnostic_new(CHECK_UNCLOSED_PACKET, NULL,
					    "the packet %s; it was probably never closed",
					    packet->tally.end ? "ends before it begins"
							      : "has no end time"));
}

/* As when a link sends a packet again. Its events need not show that by a step back in time. */
void stream_check_repetition(struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;
	const struct packet_tally *last = &stream->tally, *now = &packet->tally;
	bool is_alike = last->is_known && tallies_share_stream(last, now) &&
			last->sequence == now->sequence &&
			(!now->has_begin || last->begin == now->begin) && last->end == now->end &&
			last->size == now->size;
	/* A tracer may leave its numbers at 0, and a slow clock may stand still. */
	bool should_differ = now->has_sequence ? now->sequence || now->end
					       : packet->has_full_begin && now->has_end &&
							 now->begin + 1 < now->end;

	if (is_alike && should_differ && packet->offset &&
	    packet->content_size > packet->header_end)
		warn(stream, diagnostic_new(CHECK_DOUBTFUL_COPY, NULL,
					    "the packet's header repeats that of the one before "
					    "it; both are read, so events may come twice"));
}

/*
 * One pipe may carry several streams, each with counters of its own. False if there are too many.
 */
static bool switch_tally(struct stream_decoder *stream)
{
	struct packet_tally last = stream->tally;

	if (!stream->other_tallies)
		stream->other_tallies = g_array_new(FALSE, FALSE, sizeof last);
	stream->has_last_event = false;
	stream->tally = (struct packet_tally){ 0 };
	for (guint i = 0; i < stream->other_tallies->len; i++) {
		struct packet_tally *other =
			&g_array_index(stream->other_tallies, struct packet_tally, i);

		if (tallies_share_stream(other, &stream->packet.tally)) {
			stream->tally = *other;
			*other = last;
			return true;
		}
	}
	if (stream->other_tallies->len == MOST_OTHER_STREAMS)
		return false;
	g_array_append_val(stream->other_tallies, last);
	return true;
}

void stream_announce_packet(struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;

	stream_check_from_packet(stream);
	stream->packets.earlier_size = stream->tally.size / 8;
	if (!stream->tally.is_known || tallies_share_stream(&stream->tally, &packet->tally) ||
	    switch_tally(stream)) {
		report_lost_packets(stream);
		report_discarded_events(stream);
	}
	check_packet(stream);
	stream->tally = packet->tally;
	stream->packets.last_size = packet->size == NO_SIZE ? 0 : packet->size / 8;
	stream->program = packet->program;
	stream->clock = packet->effects.clock;
	stream->position = packet->header_end;
	stream->content_size = packet->content_size;
	stream->wait.end = 0;
	stream->event.header_start = stream->event.start = UNSET;
	stream->event.header.scratch.stamp = stream->event.body.scratch.stamp = UNSET;
}

static void read_checksum(const tsdl_packet *packet, struct packet_schemes *schemes)
{
	const tsdl_type *type = packet->effects.checksum_type;
	uint64_t position = role_value(&packet->effects, TSDL_ROLE_CHECKSUM);
	struct number number;

	if (!(packet->effects.roles & TSDL_ROLE_CHECKSUM))
		return;
	schemes->checksum_bits = (unsigned)MIN(type->size, 8 * CODEC_LONGEST_DIGEST);
	if (!kind_is_number(type->kind)) {
		memcpy(schemes->expected, view_bytes(&packet->context, position),
		       schemes->checksum_bits / 8);
		return;
	}
	number_read(&number, &packet->context, type, position);
	for (unsigned i = 0; i < schemes->checksum_bits; i++) {
		unsigned bit = number.bits - 1 - i;

		schemes->expected[i / 8] |= (number.words[bit / 64] >> bit % 64 & 1) << (7 - i % 8);
	}
}

static enum fill no_more_bytes(G_GNUC_UNUSED struct byte_source *source,
			       G_GNUC_UNUSED uint64_t offset, G_GNUC_UNUSED uint64_t size)
{
	return FILL_ENDED;
}

static void unpack(struct stream_decoder *stream, struct packet_schemes *schemes,
		   size_t stored_size, bool is_cut)
{
	const tsdl_packet *packet = &stream->packet;
	const struct engine *engine = packet->engine;
	size_t header_size = (packet->header_end + 7) / 8;
	struct unpacked plain = { 0 };

	if (is_cut) {
		warn(stream,
		     diagnostic_new(CHECK_TRUNCATED, NULL,
				    "the file ends inside the packet's packed content, %" PRIu64
				    " bytes early; it was probably cut short",
				    packet->size / 8 - stored_size));
		schemes->checksum = 0;
	}
	read_checksum(packet, schemes);
	g_autofree char *reason =
		codec_unpack(schemes, engine->decryptor.decrypt ? &engine->decryptor : NULL,
			     window_at(stream->source, packet->offset), header_size, stored_size,
			     LIMIT_UNPACKED_BYTES, &plain);

	/* What a damaged packet unpacks to may be wrong, but the start of a cut one is not. */
	if (reason && (!is_cut || !plain.bytes)) {
		g_free(plain.bytes);
		if (is_cut)
			stream->state = STREAM_ENDED;
		else
			stream_recover(stream,
				       packet_locate(packet, 0,
						     diagnostic_new(CHECK_BAD_PACKING, NULL, "%s",
								    reason)),
				       packet->offset + header_size, false);
		return;
	}
	stream->unpacked = (struct byte_source){
		.fill = no_more_bytes,
		.bytes = plain.bytes,
		.offset = packet->offset,
		.size = plain.size,
		.end = packet->offset + plain.size,
		.has_sequel = !is_cut,
	};
	stream->content = &stream->unpacked;
	if (schemes->compression || schemes->encryption || is_cut)
		stream->content_size = 8 * (uint64_t)plain.size;
	stream->state = STREAM_AT_EVENT;
}

bool stream_is_capture(const struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;

	return packet->size == NO_SIZE && !packet->was_left_open && !packet->origin.has_class_id &&
	       stream->content == stream->source;
}

enum stream_progress stream_open_content(struct stream_decoder *stream)
{
	const tsdl_packet *packet = &stream->packet;
	struct packet_schemes schemes = {
		.compression = role_value(&packet->effects, TSDL_ROLE_COMPRESSION_SCHEME),
		.encryption = role_value(&packet->effects, TSDL_ROLE_ENCRYPTION_SCHEME),
		.checksum = role_value(&packet->effects, TSDL_ROLE_CHECKSUM_SCHEME),
	};

	if (!schemes.compression && !schemes.encryption && !schemes.checksum) {
		stream->state = stream->recovery.resyncs && stream_is_capture(stream)
					? STREAM_RESYNCHRONISING
					: STREAM_AT_EVENT;
		return PROGRESS_GO_ON;
	}
	/* Without a size, the content is the rest of the stream. */
	uint64_t stored_size = (packet->content_size + 7) / 8,
		 wanted = MIN(stored_size, LIMIT_UNPACKED_BYTES + 1);
	enum fill fill;
	size_t held = 0;

	do
		fill = window_require_most(stream->source, packet->offset,
					   MIN(wanted, 2 * (uint64_t)held + 1));
	while ((held = window_left(stream->source, packet->offset)) < wanted && fill == FILL_DONE);
	held = MIN(window_left(stream->source, packet->offset), stored_size);

	if (fill == FILL_LATER)
		return PROGRESS_WAIT;
	if (fill == FILL_FAILED)
		stream_fail_source(stream);
	else if (held > LIMIT_UNPACKED_BYTES)
		stream_recover(
			stream,
			packet_locate(
				packet, 0,
				diagnostic_new(CHECK_DATA_LIMIT, NULL,
					       "the packed content exceeds the limit of 2 GiB")),
			packet->offset, false);
	else
		unpack(stream, &schemes, held, held < stored_size && packet->size != NO_SIZE);
	return PROGRESS_GO_ON;
}
