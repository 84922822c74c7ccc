#include "encode/stream_encoder.h"

#include <inttypes.h>
#include <tsdl/field.h>

enum {
	PACKET_SCOPES = TSDL_SCOPE_EVENT_HEADER
};

void stream_encoder_init(struct stream_encoder *stream, const tsdl_stream_class *stream_class,
			 uint64_t stream_id, struct packet_output *output, uint64_t packet_bytes)
{
	*stream = (struct stream_encoder){
		.encoder.stream_class = stream_class,
		.framing = framing_of(stream_class),
		.usual_packet = saturating_multiply(packet_bytes, 8),
		.roles.stream_id = stream_id,
		.smallest_event = UINT64_MAX,
		.plan = { .output = output, .begin = NO_TIME, .end = NO_TIME },
	};
	if (stream->framing.largest_packet)
		stream->usual_packet = MIN(stream->usual_packet, stream->framing.largest_packet);
	bit_buffer_reserve(&stream->encoder.buffer, 0);
}

void stream_encoder_clear(struct stream_encoder *stream)
{
	encoder_clear(&stream->encoder);
	arena_clear(&stream->arena);
	arena_clear(&stream->plan.arena);
	g_clear_pointer(&stream->start, g_byte_array_unref);
	g_clear_pointer(&stream->plan.signature, g_byte_array_unref);
}

static bool is_framed(const struct stream_encoder *stream)
{
	return stream->framing.largest_packet;
}

static enum encode_result fail_packet(struct stream_encoder *stream, char *reason)
{
	return encoder_fail(&stream->encoder, g_strdup(tsdl_scope_name(TSDL_SCOPE_PACKET_CONTEXT)),
			    reason);
}

static void move_roots(struct value *to, const struct value *from, struct arena *arena)
{
	arena_reset(arena);
	for (int scope = 0; scope < PACKET_SCOPES; scope++) {
		to[scope] = from[scope];
		value_move(&to[scope], arena);
	}
}

static void want_new_packet(struct stream_encoder *stream)
{
	if (is_framed(stream))
		stream->copy_limit = 0;
}

static enum encode_result take_description(struct stream_encoder *stream,
					   const struct scope_values *values,
					   const struct bit_buffer *encoded)
{
	struct packet_plan *plan = &stream->plan;

	if (plan->signature && plan->signature->len == encoded->size &&
	    (!encoded->size || memcmp(plan->signature->data, encoded->bytes, encoded->size) == 0))
		return ENCODED;
	if (stream->has_events && !is_framed(stream))
		return fail_packet(stream, g_strdup("these values cannot change: the stream's "
						    "packets have no size, so it has only one"));
	if (!plan->signature)
		plan->signature = g_byte_array_new();
	g_byte_array_append(g_byte_array_set_size(plan->signature, 0), encoded->bytes,
			    (guint)encoded->size);
	move_roots(plan->roots, values->roots, &plan->arena);
	want_new_packet(stream);
	return ENCODED;
}

enum encode_result stream_encoder_describe(struct stream_encoder *stream,
					   struct scope_values *values)
{
	struct encoder trial = { .stream_class = stream->encoder.stream_class,
				 .roles.stream_id = stream->roles.stream_id };

	bit_buffer_reserve(&trial.buffer, 0);

	enum encode_result result = encode_packet_start(&trial, values);

	if (result == ENCODED) {
		result = take_description(stream, values, &trial.buffer);
	} else {
		encoder_fail(&stream->encoder, g_steal_pointer(&trial.failure.path),
			     g_steal_pointer(&trial.failure.reason));
		stream->encoder.failure.source = trial.failure.source;
	}
	encoder_clear(&trial);
	return result;
}

void stream_encoder_break(struct stream_encoder *stream, struct packet_output *output,
			  uint64_t begin, uint64_t end)
{
	stream->plan.output = output;
	stream->plan.begin = begin;
	stream->plan.end = end;
	want_new_packet(stream);
}

static bool has_untold_loss(const struct stream_encoder *stream)
{
	return stream->plan.discarded || stream->plan.lost;
}

void stream_encoder_lose(struct stream_encoder *stream, uint64_t discarded, uint64_t lost,
			 uint64_t begin)
{
	struct packet_plan *plan = &stream->plan;

	if (!has_untold_loss(stream))
		plan->loss_begin = begin;
	if (stream->framing.most_discarded)
		plan->discarded = saturating_add(plan->discarded, discarded);
	if (stream->framing.most_lost)
		plan->lost = saturating_add(plan->lost, lost);
	want_new_packet(stream);
}

/* Writes the header and context of the packet in the buffer, for the first time or again. */
static enum encode_result write_start(struct stream_encoder *stream)
{
	struct encoder *encoder = &stream->encoder;
	struct scope_values values = { .arena = &stream->arena };

	memcpy(values.roots, encoder->packet, sizeof encoder->packet);
	encoder->roles = stream->roles;
	encoder->clock = stream->clock_before;
	encoder->buffer.position = 0;
	return encode_packet_start(encoder, &values);
}

/* What a narrow counter cannot tell at once is left for the packets that follow. */
static void take_losses(struct stream_encoder *stream)
{
	struct packet_plan *plan = &stream->plan;
	uint64_t discarded = MIN(plan->discarded, stream->framing.most_discarded);
	uint64_t lost = MIN(plan->lost, stream->framing.most_lost);

	stream->roles.discarded += discarded;
	stream->roles.sequence += lost;
	plan->discarded -= discarded;
	plan->lost -= lost;
}

static enum encode_result open_packet(struct stream_encoder *stream, uint64_t begin)
{
	struct encoder *encoder = &stream->encoder;

	encoder->buffer.size = encoder->buffer.passed = 0;
	move_roots(encoder->packet, stream->plan.roots, &stream->arena);
	stream->output = stream->plan.output;
	stream->wished_end = stream->plan.end;
	stream->roles.time = stream->roles.end_time = begin;
	stream->roles.content_size = stream->roles.packet_size = 0;

	enum encode_result result = write_start(stream);

	stream->is_open = result == ENCODED;
	stream->has_events = false;
	stream->header_end = encoder->buffer.position;
	return result;
}

/* Without a content size, the zeros that fill the last byte must be too few for an event. */
static enum encode_result check_filler(struct stream_encoder *stream)
{
	const struct framing *framing = &stream->framing;
	uint64_t filler = -stream->encoder.buffer.position % 8;

	if (filler && framing->states_content_size && !framing->states_packet_size)
		return fail_packet(stream,
				   g_strdup("the packet ends within a byte, which it cannot "
					    "say without a packet size"));
	if (!framing->states_content_size && filler >= stream->smallest_event)
		return fail_packet(stream,
				   g_strdup_printf("the packet ends %" PRIu64
						   " bits before a whole byte, and without a "
						   "content size those would be read as an event",
						   filler));
	return ENCODED;
}

/* Gives the header and context their final values, in the buffer or where they have gone. */
static enum encode_result rewrite_start(struct stream_encoder *stream)
{
	struct encoder *encoder = &stream->encoder;
	struct encoder_mark end = encoder_mark(encoder);
	struct bit_buffer events = encoder->buffer;

	if (events.passed)
		encoder->buffer = (struct bit_buffer){
			.bytes = g_memdup2(stream->start->data, stream->start->len),
			.size = stream->start->len - STORE_PADDING,
			.capacity = stream->start->len,
		};
	enum encode_result result = write_start(stream);

	if (result == ENCODED && encoder->buffer.position != stream->header_end)
		result = fail_packet(stream, g_strdup("the size of the packet's context depends on "
						      "a field that is filled in at its end"));
	if (events.passed) {
		stream->output->rewrite(stream->output, encoder->buffer.bytes,
					encoder->buffer.size);
		g_free(encoder->buffer.bytes);
		encoder->buffer = events;
	}
	encoder->buffer.position = end.position;
	encoder->clock = end.clock;
	return result;
}

/* `latest` is the time of the next event. */
static enum encode_result close_packet(struct stream_encoder *stream, uint64_t latest)
{
	const struct framing *framing = &stream->framing;
	const struct bit_buffer *buffer = &stream->encoder.buffer;
	struct role_values *roles = &stream->roles;
	enum encode_result result = check_filler(stream);

	stream->last_time = MAX(stream->last_time, roles->time);
	if (stream->wished_end != NO_TIME)
		stream->last_time = MAX(stream->last_time, MIN(stream->wished_end, latest));
	roles->end_time = stream->last_time;
	roles->packet_size = align_up(buffer->position, 8);
	roles->content_size = framing->states_content_size ? buffer->position : roles->packet_size;
	if (result == ENCODED && (is_framed(stream) || framing->has_late_fields))
		result = rewrite_start(stream);
	if (result != ENCODED)
		return result;
	stream->output->write(stream->output, buffer->bytes, buffer->size);
	if (is_framed(stream) && framing->has_full_times) {
		struct role_values stated = *roles;

		stated.discarded &= framing->discarded_mask;
		stream->output->index(stream->output, stream->encoder.stream_class->id, &stated);
	}
	roles->sequence++;
	stream->clock_before = stream->encoder.clock;
	stream->is_open = stream->has_events = false;
	stream->has_written = true;
	stream->copy_limit = 0;
	return ENCODED;
}

/* Readers take the counters of the first packet for a base, so a loss needs a packet before it. */
static enum encode_result write_packet_before_loss(struct stream_encoder *stream, uint64_t begin)
{
	enum encode_result result = open_packet(stream, MIN(stream->plan.loss_begin, begin));

	stream->wished_end = NO_TIME;
	return result == ENCODED ? close_packet(stream, begin) : result;
}

/* Closes the packet that is held, unless it is empty, and opens one for an event at `time`. */
static enum encode_result start_packet(struct stream_encoder *stream, uint64_t begin, uint64_t time)
{
	enum encode_result result = stream->has_events ? close_packet(stream, time) : ENCODED;

	begin = CLAMP(begin, stream->last_time, time);
	if (result == ENCODED && has_untold_loss(stream) && !stream->has_written &&
	    is_framed(stream))
		result = write_packet_before_loss(stream, begin);
	if (result != ENCODED)
		return result;
	/* An empty packet that is opened anew has its share of the losses already. */
	if (!stream->is_open)
		take_losses(stream);
	return open_packet(stream, begin);
}

/* Of a stream without packets. Its start is kept if that has fields to fill in later. */
static void hand_on_whole_bytes(struct stream_encoder *stream)
{
	struct bit_buffer *buffer = &stream->encoder.buffer;
	size_t count = buffer->position / 8 - buffer->passed;

	if (stream->framing.has_late_fields && !buffer->passed) {
		guint size = (guint)((stream->header_end + 7) / 8);

		if (!stream->output->rewrite || count < size)
			return;
		stream->start = g_byte_array_append(g_byte_array_new(), buffer->bytes,
						    size + STORE_PADDING);
	}
	stream->output->write(stream->output, buffer->bytes, count);
	buffer->bytes[0] = buffer->bytes[count];
	buffer->passed += count;
	buffer->size -= count;
}

static enum encode_result fail_order(struct stream_encoder *stream, uint64_t time)
{
	return encoder_fail(&stream->encoder, g_strdup("ts"),
			    g_strdup_printf("time goes back by %" PRIu64
					    " cycles, and within a stream it never may",
					    stream->last_time - time));
}

/* Returns false if the event belongs in a new packet; otherwise `*result` is final. */
static bool try_event(struct stream_encoder *stream, const tsdl_event_class *event_class,
		      uint64_t time, struct scope_values *values, enum encode_result *result)
{
	struct encoder *encoder = &stream->encoder;
	struct encoder_mark start = encoder_mark(encoder);

	encoder->roles.time = time;
	*result = encode_event(encoder, event_class, values);
	if (*result == ENCODE_BAD_TIME)
		return stream->has_events ? !is_framed(stream) : stream->roles.time == time;
	uint64_t end = encoder->buffer.position;

	if (*result != ENCODED)
		return true;
	if (!is_framed(stream) ||
	    end <= (stream->has_events ? stream->usual_packet : stream->framing.largest_packet)) {
		stream->smallest_event = MIN(stream->smallest_event, end - start.position);
		return true;
	}
	encoder_return(encoder, start);
	*result = fail_packet(stream, g_strdup_printf("the event needs a packet of %" PRIu64
						      " bits, and the largest has %" PRIu64,
						      end, stream->framing.largest_packet));
	return !stream->has_events;
}

enum encode_result stream_encoder_append(struct stream_encoder *stream,
					 const tsdl_event_class *event_class, uint64_t time,
					 struct scope_values *values)
{
	const struct bit_buffer *buffer = &stream->encoder.buffer;
	enum encode_result result = ENCODED;

	if (time < stream->last_time)
		return fail_order(stream, time);
	if (!stream->copy_limit)
		result = start_packet(stream, stream->plan.begin, time);
	while (result == ENCODED && !try_event(stream, event_class, time, values, &result)) {
		/* The rest of the time that was wished for goes to the new packet. */
		stream->wished_end = NO_TIME;
		result = start_packet(stream, time, time);
	}
	if (result != ENCODED)
		return result;
	stream->has_events = true;
	stream->last_time = time;
	stream->plan.begin = NO_TIME;
	if (!is_framed(stream) && 8 * (uint64_t)buffer->size >= stream->usual_packet / 2)
		hand_on_whole_bytes(stream);
	stream->copy_limit = stream->usual_packet + 8 * buffer->passed;
	return ENCODED;
}

enum encode_result stream_encoder_flush(struct stream_encoder *stream)
{
	if (stream->has_events && is_framed(stream))
		return close_packet(stream, NO_TIME);
	if (stream->has_events)
		hand_on_whole_bytes(stream);
	return ENCODED;
}

enum encode_result stream_encoder_finish(struct stream_encoder *stream)
{
	enum encode_result result = ENCODED;
	uint64_t begin = stream->plan.begin == NO_TIME ? stream->last_time : stream->plan.begin;

	if (!is_framed(stream) && stream->is_open)
		take_losses(stream);
	if (stream->is_open)
		result = close_packet(stream, NO_TIME);
	while (result == ENCODED && stream->plan.signature &&
	       (!stream->has_written || (has_untold_loss(stream) && is_framed(stream)))) {
		result = start_packet(stream, begin, MAX(begin, stream->last_time));
		if (result == ENCODED)
			result = close_packet(stream, NO_TIME);
	}
	return result;
}
