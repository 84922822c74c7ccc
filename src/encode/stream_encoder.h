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
	uint64_t header_alignment;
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

/*
 * Whole events of another stream with the same layout can be copied as they are stored, if their
 * padding stays right, and if the first is within the reach of the shortest timestamp.
 */

/* Where a copy would start, and how large it may be. Both are in bits. */
struct copy_room {
	uint64_t start, size;
};

/* False if an event at `time` must be encoded. */
static ALWAYS_INLINE bool stream_encoder_find_room(const struct stream_encoder *stream,
						   uint64_t time, struct copy_room *room)
{
	room->start = align_up(stream->encoder.buffer.position, stream->framing.header_alignment);
	room->size = stream->copy_limit - room->start;
	return room->start < stream->copy_limit && time >= stream->last_time &&
	       time - stream->encoder.clock <= stream->framing.safe_step;
}

/* `start` is at a whole byte. Returns false, and changes nothing, if memory is short. */
static ALWAYS_INLINE bool stream_encoder_copy(struct stream_encoder *stream, uint64_t start,
					      const uint8_t *bytes, uint64_t size,
					      uint64_t last_time)
{
	struct bit_buffer *buffer = &stream->encoder.buffer;

	if (!bit_buffer_reserve(buffer, start / 8 - buffer->passed + size))
		return false;
	bit_buffer_move(buffer, start);
	memcpy(bit_buffer_at(buffer, start), bytes, size);
	buffer->position += 8 * size;
	buffer->size += size;
	stream->encoder.clock = stream->last_time = last_time;
	return true;
}

#endif
