/* The code of one stream class: its packets, the start of its events, and each event's function. */
#ifndef GENERATE_STREAM_H
#define GENERATE_STREAM_H

#include "generate/fields.h"

struct event_plan {
	const tsdl_event_class *class;
	const char *words;    /* its name, as a part of others */
	const char *function; /* "trace_adc" */
	const char *id;       /* "TRACE_ID_ADC" */
	struct parameters parameters;
	struct field *context, *payload;
};

struct tracer_stream {
	struct generator *generator;
	const tsdl_stream_class *class;
	const char *words; /* "stream", or "stream1" if there are several */
	const char *name;  /* "trace_stream" */
	GArray *events;    /* struct event_plan */
	GPtrArray *event_classes;
	struct field_context context;

	struct parameters packet;
	unsigned packet_roles;
	unsigned begin_bits; /* of the time at which a packet begins, or 0 */

	struct parameters header; /* of the event header and the common context */
	GArray *forms;            /* of the event header; see event_header.c */
	bool has_times;           /* in the event header */
};

static inline bool stream_has_packets(const struct tracer_stream *stream)
{
	return stream->packet_roles & (TSDL_ROLE_PACKET_SIZE | TSDL_ROLE_CONTENT_SIZE);
}

/* Otherwise the content must end on a byte. */
static inline bool stream_allows_padding(const struct tracer_stream *stream)
{
	return (stream->packet_roles & TSDL_ROLE_PACKET_SIZE) &&
	       (stream->packet_roles & TSDL_ROLE_CONTENT_SIZE);
}

/* packet.c */
void plan_packet(struct tracer_stream *stream);
/* The statements that complete the header of a packet that is about to be handed over. */
void write_patches(struct tracer_stream *stream, struct body *body);
/* The most bytes that the fields of a packet can state. */
uint64_t largest_packet(const struct tracer_stream *stream);
/* Refuses a time field of a clock other than the stream's. */
void check_clock(struct tracer_stream *stream, const struct field *field);

/* event_header.c */
void plan_event_header(struct tracer_stream *stream);
void write_event_header(struct tracer_stream *stream, struct body *body);

/* stream.c. The plan has its class, names and events. */
void generate_stream(struct tracer_stream *stream, GString *out);

#endif
