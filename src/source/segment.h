/*
 * The table of a file's packets. Neighbours in time order share an entry, which keeps it compact.
 */
#ifndef SOURCE_SEGMENT_H
#define SOURCE_SEGMENT_H

#include "decode/packet.h"
#include "source/file_window.h"

/* Packets that lie end to end, with any damage that follows them. */
struct segment {
	const struct source_file *file;
	uint64_t offset, end;
	uint64_t number;                       /* of its first packet in the file */
	uint64_t begin;                        /* of its first packet, in cycles */
	uint64_t packet_offset, packet_number; /* of its first sound packet */
	struct packet_tally last;
	bool is_open; /* the last of a followed file: it goes on to wherever that ends */
};

/* For a segment of one packet: where that ends, and any damage begins. */
static inline uint64_t segment_packet_end(const struct segment *segment)
{
	uint64_t size = segment->last.size / 8;

	return size && size < segment->end - segment->packet_offset ? segment->packet_offset + size
								    : segment->end;
}

enum file_nature {
	FILE_INDEXED, /* each packet states a full begin time, so a segment is a place to start */
	FILE_DISORDERED, /* so does each, but the clock steps back, and the stored order counts */
	FILE_SEQUENTIAL, /* one segment, to be read from its start */
	/* the same, but it has no sound packet and starts with a wrong magic number */
	FILE_FOREIGN,
	FILE_UNCLEAR, /* the same, for any other reason */
};

struct segment_scan {
	struct engine *engine;
	struct descriptor_pool *pool;
	/* a segment ends once it has this many; 0 gives each packet its own */
	uint64_t segment_bytes;
	bool has_foreign_uuid; /* a result: the file's first packet has */
};

/* Whether a packet has the next number, but an earlier time, unlike the oldest of a ring. */
bool packet_steps_back(const struct packet_tally *packet, const struct packet_tally *last);
/* Appends the segments of a regular file, in the order in which they are stored. */
enum file_nature segments_scan(struct segment_scan *scan, const struct source_file *file,
			       GArray *segments);

#endif
