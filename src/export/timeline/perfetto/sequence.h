/* The file's one sequence of packets, which owns a running time and the interned strings. */
#ifndef EXPORT_TIMELINE_PERFETTO_SEQUENCE_H
#define EXPORT_TIMELINE_PERFETTO_SEQUENCE_H

#include <tsdl/field.h>

#include "analysis/spelling.h"
#include "base/arena.h"
#include "export/timeline/perfetto/protobuf.h"
#include "export/timeline/perfetto/schema.h"

enum string_kind {
	STRING_CATEGORY,
	STRING_TITLE,
	STRING_ARGUMENT_NAME,
	STRING_ARGUMENT_VALUE,
	STRING_KINDS
};

enum {
	RECENT_STRING_BITS = 8,
	SEQUENCE_ID = 1,
	/* Ftrace's clock, which we take the trace's to be; and one of our own for differences. */
	BOOT_CLOCK = 6,
	RUNNING_CLOCK = 64,
};

/* Open slices refer to its ids, so it is never emptied. Once it is full, strings are spelt out. */
struct string_table {
	GHashTable *strings;
	const struct interned *recent[1 << RECENT_STRING_BITS]; /* by hash */
	size_t size;
};

struct sequence {
	struct buffer out;
	struct buffer packet; /* the one that is being made */
	struct buffer entry;  /* the packet of a new string, which overtakes that */
	int64_t time;
	struct string_table tables[STRING_KINDS];
	struct arena arena;
};

void sequence_init(struct sequence *sequence, const tsdl_sink *sink);
void sequence_clear(struct sequence *sequence);

/* The string's id, or 0 if the table has no room for it. */
uint32_t sequence_intern(struct sequence *sequence, enum string_kind kind, tsdl_text text);
/* Adds the string to a message, by its id if it can have one. */
void sequence_put_string(struct sequence *sequence, struct buffer *message, enum string_kind kind,
			 tsdl_text text);

/* Returns the packet, to be filled. A time before the running one is written in full. */
static ALWAYS_INLINE struct buffer *sequence_begin_packet(struct sequence *sequence, int64_t time)
{
	struct buffer *packet = &sequence->packet;
	char *at = store_number(buffer_reserve(packet, (size_t)3 * FIELD_ROOM), PACKET_SEQUENCE_ID,
				SEQUENCE_ID);

	if (time >= sequence->time) {
		packet->next = store_number(at, PACKET_TIMESTAMP, time - sequence->time);
		sequence->time = time;
	} else {
		at = store_number(at, PACKET_TIMESTAMP, time);
		packet->next = store_number(at, PACKET_CLOCK_ID, BOOT_CLOCK);
	}
	return packet;
}

static ALWAYS_INLINE void sequence_end_packet(struct sequence *sequence)
{
	proto_take(&sequence->out, TRACE_PACKET, &sequence->packet);
}

#endif
