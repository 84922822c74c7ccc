/* Overlapping snapshots hold the same packets, though one may be cut, damaged or not closed yet. */
#ifndef SOURCE_COPIES_H
#define SOURCE_COPIES_H

#include "source/segment.h"

enum likeness {
	PACKETS_UNRELATED,
	PACKETS_OVERLAP,   /* they share some events, but each has others too */
	PACKETS_SAME,      /* in all bytes of their events */
	PACKETS_ONE_CUT,   /* the fuller has all the events of the other */
	PACKETS_ONE_SOUND, /* they differ, and the other is damaged */
};

struct packet_comparison {
	enum likeness likeness;
	bool second_is_fuller;
	bool has_events, headers_differ; /* both for PACKETS_SAME */
};

/* Compares the events of two segments of one packet each, whatever their headers say. */
struct packet_comparison packets_compare(const struct segment_scan *scan,
					 const struct segment *first, const struct segment *second);

/* How many of `size` bytes two sources have in common before the first that differs or lacks. */
uint64_t common_prefix(struct byte_source *a, uint64_t a_offset, struct byte_source *b,
		       uint64_t b_offset, uint64_t size);

#endif
