/*
 * Packets and events as the decoder holds them, and the reading of a packet's header and context.
 */
#ifndef DECODE_PACKET_H
#define DECODE_PACKET_H

#include <tsdl/event.h>

#include "base/arithmetic.h"
#include "decode/byte_source.h"
#include "decode/engine.h"
#include "decode/skim.h"
#include "layout/path_cache.h"

#define NO_SIZE SATURATED

enum packet_verdict {
	PACKET_SOUND,
	PACKET_LATER,
	PACKET_UNREADABLE, /* the source failed */
	PACKET_CUT,
	PACKET_WRONG_MAGIC,
	PACKET_UNKNOWN_CLASS,
	PACKET_BAD_FIELD,
	PACKET_BAD_SIZE,
};

/* Where a stream's bytes come from, as the public API names it. */
struct stream_origin {
	const tsdl_stream *stream;
	const char *path;
	const char *file_name;
	const char *trace_name;
	bool has_class_id; /* for formats whose streams have no packet header */
	uint64_t class_id;
};

/* What one packet tells the next: the counters from which losses follow. Times are in cycles. */
struct packet_tally {
	bool is_known;
	bool has_begin, has_end;
	bool has_sequence;
	bool has_stream_id, is_packed;
	uint64_t class_id, stream_id;
	uint64_t begin, end;
	uint64_t discarded, sequence;
	uint64_t size;
};

static inline bool tallies_share_stream(const struct packet_tally *a, const struct packet_tally *b)
{
	return a->class_id == b->class_id && a->stream_id == b->stream_id;
}

struct tsdl_packet {
	struct engine *engine;
	struct stream_origin origin;
	uint64_t serial; /* differs for each packet that this object has held */
	uint64_t number;
	uint64_t offset;

	struct stream_program *program;
	struct effects effects;
	struct packet_tally tally;
	uint64_t header_end;   /* all three in bits */
	uint64_t content_size; /* or NO_SIZE */
	uint64_t size;         /* or NO_SIZE */
	bool has_full_begin;   /* its times do not depend on earlier packets */
	bool was_left_open;    /* its content size was never written */

	struct fault fault;
	struct view header, context;
	GByteArray *copy; /* of its header and context, which outlive the window */
};

struct tsdl_event {
	const tsdl_event_class *event_class;
	uint64_t start, end;
	uint64_t cycles;
	int64_t time; /* INT64_MIN without a clock; saturated on overflow */
	bool has_time;
	struct view body;
	const tsdl_packet *packet;
	struct view header;    /* skimmed on demand */
	uint64_t header_start; /* of the event that `header` was skimmed for */
	GPtrArray *values;     /* room for tsdl_event_values(), by class index; or NULL */
	struct path_cache paths;
	const struct computed *computed; /* NULL unless its reader has stages */
};

/* `stamp` changes whenever the object holds another event. */
void event_init(tsdl_event *event, const uint64_t *stamp);
void event_clear(tsdl_event *event);

void packet_init(tsdl_packet *packet, struct engine *engine);
void packet_clear(tsdl_packet *packet);
/*
 * A copy of a sound packet in `room`. Its converted strings go to `lender`. It needs no clearing.
 */
tsdl_packet *packet_keep(const tsdl_packet *packet, struct scratch *room,
			 const struct view *lender);
/* Reads the header and context at `offset`. `clock` is the value at the end of the last packet. */
enum packet_verdict packet_read(tsdl_packet *packet, struct byte_source *source, uint64_t offset,
				uint64_t clock);
/* For any verdict but SOUND, LATER and UNREADABLE, while the window has not moved. */
tsdl_diagnostic *packet_explain(const tsdl_packet *packet, enum packet_verdict verdict,
				const struct byte_source *source);
bool packet_has_foreign_uuid(const tsdl_packet *packet);
/* After PACKET_WRONG_MAGIC: whether the UUID or most of that number shows that it is a packet. */
bool packet_magic_is_damaged(const tsdl_packet *packet);
/* Sets the file, the packet and the offset of a diagnostic. `position` is in bits. */
tsdl_diagnostic *packet_locate(const tsdl_packet *packet, uint64_t position,
			       tsdl_diagnostic *diagnostic);
/* The time of the packet's clock at `cycles`, as it leaves the library. */
bool packet_time(const tsdl_packet *packet, uint64_t cycles, int64_t *ns);

/* Points a view at the window, and returns the position at which that ends. */
static inline uint64_t view_window(struct view *view, const struct byte_source *source,
				   uint64_t packet_offset)
{
	view->base = (uintptr_t)source->bytes + (uintptr_t)(packet_offset - source->offset);
	return window_end(source) > packet_offset ? 8 * (window_end(source) - packet_offset) : 0;
}

static inline bool event_time(const tsdl_event *event, int64_t *ns)
{
	return event->has_time &&
	       !__builtin_sub_overflow(event->time, *event->packet->engine->origin_ns, ns);
}

#endif
