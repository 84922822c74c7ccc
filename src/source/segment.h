/* The table of a file's packets. Neighbours in time order share an entry, which keeps it compact.
 */
#ifndef SOURCE_SEGMENT_H
#define SOURCE_SEGMENT_H

#include "decode/packet.h"
#include "source/file.h"

/* Packets that lie end to end, with any damage that follows them. */
struct segment {
	const struct source_file *file;
	uint64_t offset, end;
	uint64_t number; /* of its first packet in the file */
	uint64_t begin;  /* of its first packet, in cycles */
	struct packet_tally last;
	bool may_repeat; /* its first packets may be copies of those before it */
};

enum file_nature {
	FILE_INDEXED, /* each packet states a full begin time, so a segment is a place to start */
	FILE_SEQUENTIAL, /* one segment, to be read from its start */
	FILE_FOREIGN, /* the same, but it has no sound packet and starts with a wrong magic number
		       */
	FILE_UNCLEAR, /* the same, for any other reason */
};

struct segment_scan {
	struct engine *engine;
	struct descriptor_pool *pool;
	uint64_t segment_bytes; /* a segment ends once it has this many; 0 gives each packet its own
				 */
};

/* Appends the segments of a regular file, in the order in which they are stored. */
enum file_nature segments_scan(const struct segment_scan *scan, const struct source_file *file,
			       GArray *segments);

#endif
