/* The public face of events and packets. */
#include <tsdl/reader.h>

#include "decode/leaf.h"
#include "decode/packet.h"

void event_init(tsdl_event *event, const uint64_t *stamp)
{
	*event = (tsdl_event){ .header_start = UNSET };
	view_init(&event->header, stamp);
	view_init(&event->body, stamp);
}

void event_clear(tsdl_event *event)
{
	view_clear(&event->header);
	view_clear(&event->body);
	g_clear_pointer(&event->values, g_ptr_array_unref);
	path_cache_clear(&event->paths);
}

const tsdl_event_class *tsdl_event_get_class(const tsdl_event *event)
{
	return event ? event->event_class : NULL;
}

const char *tsdl_event_name(const tsdl_event *event)
{
	const char *name = event && event->event_class ? event->event_class->identity.name : NULL;

	return name ? name : "";
}

bool tsdl_event_time(const tsdl_event *event, int64_t *ns)
{
	return event && event_time(event, ns);
}

bool tsdl_event_cycles(const tsdl_event *event, uint64_t *cycles)
{
	if (!event || !event->packet->program->time.clock)
		return false;
	*cycles = event->cycles;
	return true;
}

const tsdl_packet *tsdl_event_packet(const tsdl_event *event)
{
	return event ? event->packet : NULL;
}

uint64_t tsdl_event_position(const tsdl_event *event)
{
	if (!event)
		return 0;
	for (int scope = TSDL_SCOPE_EVENT_HEADER; scope < SCOPE_COUNT; scope++) {
		tsdl_field root = tsdl_event_scope(event, scope);

		if (root.type)
			return root.position;
	}
	return event->start;
}

uint64_t tsdl_event_size(const tsdl_event *event)
{
	return event ? event->end - MIN(tsdl_event_position(event), event->end) : 0;
}

const tsdl_stream_class *tsdl_packet_stream_class(const tsdl_packet *packet)
{
	return packet && packet->program ? packet->program->stream_class : NULL;
}

const tsdl_stream *tsdl_packet_stream(const tsdl_packet *packet)
{
	return packet ? packet->origin.stream : NULL;
}

const char *tsdl_packet_file(const tsdl_packet *packet)
{
	return packet ? packet->origin.path : NULL;
}

const char *tsdl_packet_file_name(const tsdl_packet *packet)
{
	return packet ? packet->origin.file_name : NULL;
}

const char *tsdl_packet_trace_name(const tsdl_packet *packet)
{
	return packet ? packet->origin.trace_name : NULL;
}

uint64_t tsdl_packet_number(const tsdl_packet *packet)
{
	return packet ? packet->number : 0;
}

uint64_t tsdl_packet_offset(const tsdl_packet *packet)
{
	return packet ? packet->offset : 0;
}

static bool stated(const tsdl_packet *packet, tsdl_role role, uint64_t *value)
{
	if (packet->effects.roles & role)
		*value = role_value(&packet->effects, role);
	return packet->effects.roles & role;
}

bool tsdl_packet_size(const tsdl_packet *packet, uint64_t *bits)
{
	return packet && stated(packet, TSDL_ROLE_PACKET_SIZE, bits);
}

bool tsdl_packet_content_size(const tsdl_packet *packet, uint64_t *bits)
{
	return packet && stated(packet, TSDL_ROLE_CONTENT_SIZE, bits);
}

bool tsdl_packet_sequence_number(const tsdl_packet *packet, uint64_t *number)
{
	return packet && stated(packet, TSDL_ROLE_SEQUENCE_NUMBER, number);
}

bool tsdl_packet_begin_time(const tsdl_packet *packet, int64_t *ns)
{
	return packet && packet->tally.has_begin && packet_time(packet, packet->tally.begin, ns);
}

bool tsdl_packet_end_time(const tsdl_packet *packet, int64_t *ns)
{
	return packet && packet->tally.has_end && packet_time(packet, packet->tally.end, ns);
}
