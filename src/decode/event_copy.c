/* Events that own their bytes. */
#include <tsdl/event.h>

#include "decode/computed.h"
#include "decode/packet.h"

struct event_copy {
	tsdl_event event;
	struct scratch room;
	struct computed computed;
	uint64_t stamp; /* never changes, so converted strings last as long as the copy */
};

static const char *copy_text(struct scratch *room, const char *text)
{
	return text ? scratch_copy(room, text, strlen(text) + 1) : NULL;
}

static const tsdl_packet *copy_packet(struct event_copy *copy, const tsdl_packet *original)
{
	tsdl_packet *packet = packet_keep(original, &copy->room, &copy->event.body);
	struct stream_origin *origin = &packet->origin;

	origin->path = copy_text(&copy->room, origin->path);
	origin->file_name = copy_text(&copy->room, origin->file_name);
	origin->trace_name = copy_text(&copy->room, origin->trace_name);
	return packet;
}

/* The tape is not copied but made again, since a view does not know where its own ends. */
static bool copy_body(struct event_copy *copy, const tsdl_event *original)
{
	tsdl_event *event = &copy->event;
	uint64_t first = original->start / 8, size = (original->end + 7) / 8 - first;
	void *bytes = scratch_take(&copy->room, (size_t)size, true);
	const struct program *program = original->body.program;
	struct skim skim = {
		.view = &event->body,
		.packet = event->packet,
		.event = event,
		.limit = original->end,
		.position = program->routine.code->slot == FIRST_RUN_SLOT
				    ? original->body.tape[FIRST_RUN_SLOT]
				    : original->end,
	};

	if (!bytes)
		return false;
	memcpy(bytes, view_bytes(&original->body, original->start), (size_t)size);
	event->body.base = (uintptr_t)bytes - (uintptr_t)first;
	return skim_run(&skim, program);
}

tsdl_event *tsdl_event_copy(const tsdl_event *event)
{
	if (!event || !event->body.program || event->body.is_partial)
		return NULL;
	struct event_copy *copy = g_new0(struct event_copy, 1);
	tsdl_event *own = &copy->event;

	event_init(own, &copy->stamp);
	own->event_class = event->event_class;
	own->start = event->start;
	own->end = event->end;
	own->cycles = event->cycles;
	own->time = event->time;
	own->has_time = event->has_time;
	own->packet = copy_packet(copy, event->packet);
	if (event->computed) {
		copy->computed = *event->computed;
		own->computed = &copy->computed;
	}
	if (!copy_body(copy, event))
		g_clear_pointer(&own, tsdl_event_free);
	return own;
}

void tsdl_event_free(tsdl_event *event)
{
	if (!event)
		return;
	event_clear(event);
	scratch_clear(&((struct event_copy *)event)->room);
	g_free(event);
}
