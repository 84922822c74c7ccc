/* Events and batches that own their bytes. */
#include <tsdl/event.h>

#include "decode/batch.h"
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

static tsdl_packet *copy_packet(const tsdl_packet *original, struct scratch *room,
				const struct view *lender)
{
	tsdl_packet *packet = packet_keep(original, room, lender);
	struct stream_origin *origin = &packet->origin;

	origin->path = copy_text(room, origin->path);
	origin->file_name = copy_text(room, origin->file_name);
	origin->trace_name = copy_text(room, origin->trace_name);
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
	own->packet = copy_packet(event->packet, &copy->room, &own->body);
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

/* The copy is the one row of a block of its own. */
static const struct row *copy_row(const struct row *row, const tsdl_packet *packet,
				  struct scratch *room)
{
	struct block *block = scratch_new(room, struct block, 1);
	struct row *rows = scratch_new(room, struct row, 2);
	size_t slots = row[1].tape - row->tape;
	uint64_t first = row->start / 8;
	const void *bytes = scratch_copy(room, row_bytes(row), (row->end + 7) / 8 - first);

	*block = (struct block){ .base = (uintptr_t)bytes - (uintptr_t)first,
				 .packet = packet,
				 .has_times = row->block->has_times,
				 .tape = scratch_copy(room, row->tape, slots * sizeof *row->tape) };
	rows[0] = *row;
	rows[0].block = block;
	rows[0].tape = block->tape;
	rows[1] = (struct row){ .tape = block->tape + slots };
	return rows;
}

tsdl_batch *tsdl_batch_copy(const tsdl_batch *batch, const uint32_t *rows, size_t count)
{
	if (!batch || !rows || !count || count > MOST_BATCH_ROWS)
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (rows[i] >= batch->count)
			return NULL;
	g_autoptr(GHashTable) packets = g_hash_table_new(NULL, NULL);
	tsdl_batch *copy = g_new(tsdl_batch, 1);

	batch_init(copy);
	batch_reset(copy);
	copy->count = count;
	copy->rows = g_renew(struct timed_row, copy->rows, count);
	copy->computed = batch->computed ? g_new(struct computed, count) : NULL;
	for (size_t i = 0; i < count; i++) {
		const struct timed_row *timed = &batch->rows[rows[i]];
		const tsdl_packet *original = row_packet(timed->row);
		tsdl_packet *packet = g_hash_table_lookup(packets, original);

		if (!packet) {
			packet = copy_packet(original, &copy->room, &copy->lender);
			g_hash_table_insert(packets, (void *)original, packet);
		}
		copy->rows[i] = (struct timed_row){ timed->time,
						    copy_row(timed->row, packet, &copy->room) };
		if (batch->computed)
			copy->computed[i] = batch->computed[rows[i]];
	}
	return copy;
}

void tsdl_batch_free(tsdl_batch *copy)
{
	if (copy)
		batch_clear(copy);
	g_free(copy);
}
