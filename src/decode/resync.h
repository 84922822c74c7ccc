/*
 * Divides a stream without packets into events and gaps, in the way that has the most evidence.
 *
 * One pass tries every place. The ways to read the bytes so far form a tree, whose root is the
 * last event handed out. An event that is found continues the best reading that ends there, or,
 * at a cost, the best one that ended earlier. Once all readings agree on an event it is handed out.
 */
#ifndef DECODE_RESYNC_H
#define DECODE_RESYNC_H

#include "decode/packet.h"

struct resync;

enum resync_result {
	RESYNC_EVENT,
	RESYNC_GAP,
	RESYNC_LAST_GAP, /* it reaches the end of the stream */
	RESYNC_ENDED,    /* all that may remain after the last event is the start of another */
	RESYNC_LATER,
	RESYNC_FAILED, /* the source has */
};

struct resync_event {
	uint64_t packet_offset; /* from which its fields are aligned */
	uint64_t position;
	uint64_t
		step_back; /* the cycles by which the clock goes back for it, instead of wrapping */
};

struct resync_gap {
	uint64_t offset, size;
	const tsdl_event_class *after; /* NULL at the start */
	const uint8_t *sample;         /* its first bytes */
	size_t sample_size;
	bool is_zeros; /* only known of the last gap */
};

/* Starts after the packet's header and context. */
struct resync *resync_new(const tsdl_packet *packet, struct byte_source *source);
void resync_free(struct resync *resync);
/* Sets `event` or `gap`, as the result says. The window holds the event until the next call. */
enum resync_result resync_next(struct resync *resync, struct resync_event *event,
			       struct resync_gap *gap);

#endif
