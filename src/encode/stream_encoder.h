/*
 * One data stream: puts events into packets, and closes those. The last packet is held until the
 * next one has its first event, so that their times can be made to agree:
 *
 *     begin <= first event <= last event <= end <= next begin
 *
 * No packet is empty, except the first, and a last one that has a loss to tell of.
 */
#ifndef ENCODE_STREAM_ENCODER_H
#define ENCODE_STREAM_ENCODER_H

#include "encode/encoder.h"

#define NO_TIME UINT64_MAX

/* Where the bytes of packets go. A failure is for its owner to remember. */
struct packet_output {
	void (*write)(struct packet_output *self, const uint8_t *bytes, size_t size);
	/* Replaces the first bytes of the output; NULL if it cannot. */
	void (*rewrite)(struct packet_output *self, const uint8_t *bytes, size_t size);
	/* After the bytes of a packet that states its size and all of its times. */
	void (*index)(struct packet_output *self, uint64_t class_id,
		      const struct role_values *packet);
};

/* What the fields with a role let the packets and events of a stream class say. */
struct framing {
	uint64_t largest_packet; /* in bits; 0 if a packet has no size, and so is the only one */
	uint64_t most_discarded, most_lost; /* by one packet */
	uint64_t largest_stream_id;         /* 0 if there is no such field */
	uint64_t discarded_mask;
	uint64_t safe_step; /* every form of the event header can move the clock this far */
	bool states_content_size, states_packet_size;
	bool has_full_times;  /* packets state 64 bits of their begin and end */
	bool has_late_fields; /* whose values are known only at the end of the packet */
	bool states_any_time; /* for one event or another, without regard to the one before it */
};

struct framing framing_of(const tsdl_stream_class *stream_class);

/* What the next packet is to be like. */
struct packet_plan {
	struct packet_output *output;
	uint64_t begin, end; /* wishes, in cycles: or NO_TIME */
	uint64_t discarded, lost;
	uint64_t loss_begin; /* when the first of those losses may have begun */
	struct arena arena;
	struct value roots[TSDL_SCOPE_EVENT_HEADER];
	GByteArray *signature; /* the encoded roots, without roles; NULL until they are known */
};

struct stream_encoder {
	struct encoder encoder;
	struct framing framing;
	uint64_t usual_packet;   /* in bits; an event that would end beyond it starts a new one */
	uint64_t last_time;      /* of an event, or the end of a packet that has been written */
	uint64_t smallest_event; /* in bits */

	/* The packet in the buffer. */
	bool is_open, has_events;
	uint64_t copy_limit; /* copies may fill it up to here; 0 while a new packet is wanted */
	struct packet_output *output;
	struct role_values roles;
	uint64_t wished_end;
	uint64_t clock_before, header_end;
	struct arena arena;
	GByteArray *start; /* its first bytes, once they have left the buffer */
	bool has_written;

	struct packet_plan plan;
};

void stream_encoder_init(struct stream_encoder *stream, const tsdl_stream_class *stream_class,
			 uint64_t stream_id, struct packet_output *output, uint64_t packet_bytes);
void stream_encoder_clear(struct stream_encoder *stream);

/* After a failure of any of these, the stream is sound, and `encoder.failure` says why. */

/*
 * Sets the values of the packet's two scopes, which must be done before the first event. If they
 * are not those of the last event, the next one starts a packet.
 */
enum encode_result stream_encoder_describe(struct stream_encoder *stream,
					   struct scope_values *values);
/* Has the next event start a packet, if the stream can have another. */
void stream_encoder_break(struct stream_encoder *stream, struct packet_output *output,
			  uint64_t begin, uint64_t end);
/* Has the next packet tell of discarded events and lost packets, from `begin` on. */
void stream_encoder_lose(struct stream_encoder *stream, uint64_t discarded, uint64_t lost,
			 uint64_t begin);
/* `time` is in cycles, and 0 in a stream without a clock. */
enum encode_result stream_encoder_append(struct stream_encoder *stream,
					 const tsdl_event_class *event_class, uint64_t time,
					 struct scope_values *values);
/* Hands on the packet that is held, or of a stream without packets, its whole bytes. */
enum encode_result stream_encoder_flush(struct stream_encoder *stream);
enum encode_result stream_encoder_finish(struct stream_encoder *stream);

/* Whole events as they are stored in another stream of the same layout. */
struct stored_events {
	const uint8_t *bytes;
	uint64_t start, end; /* in bits from the start of their packet */
	uint64_t first_time, last_time;
	uint64_t header_alignment, largest_alignment;
};

/*
 * Appends them as they are, if they mean the same here: their padding must stay right, and the
 * first must be within a short timestamp's reach. Otherwise returns false, and changes nothing.
 */
static ALWAYS_INLINE bool stream_encoder_copy(struct stream_encoder *stream,
					      const struct stored_events *events)
{
	struct encoder *encoder = &stream->encoder;
	struct bit_buffer *buffer = &encoder->buffer;
	uint64_t start = align_up(buffer->position, events->header_alignment);
	uint64_t end = start + (events->end - events->start);

	if (end > stream->copy_limit || (events->start | events->end) % 8 ||
	    (start ^ events->start) & ((events->largest_alignment - 1) | 7) ||
	    events->first_time < stream->last_time ||
	    events->first_time - encoder->clock > stream->framing.safe_step ||
	    !bit_buffer_reserve(buffer, end / 8 - buffer->passed))
		return false;
	bit_buffer_move(buffer, start);
	memcpy(bit_buffer_at(buffer, start), events->bytes, (end - start) / 8);
	buffer->position = end;
	buffer->size = end / 8 - buffer->passed;
	encoder->clock = stream->last_time = events->last_time;
	return true;
}

#endif
