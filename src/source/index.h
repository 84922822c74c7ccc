/* LTTng's index files. They only suggest where packets start: the stream file decides. */
#ifndef SOURCE_INDEX_H
#define SOURCE_INDEX_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct index_entry {
	uint64_t offset; /* in bytes, both */
	uint64_t size;
	uint64_t begin;
	uint64_t class_id;
};

struct packet_index {
	FILE *file; /* NULL if there is no usable index */
	uint32_t entry_size;
};

/* Opens index/NAME.idx beside a stream file. */
void packet_index_open(struct packet_index *index, const char *stream_path);
/* False at the end, and at an entry that is cut short or makes no sense. */
bool packet_index_next(struct packet_index *index, struct index_entry *entry);
void packet_index_close(struct packet_index *index);
/* Where the index of a stream lies, if it has one. */
char *packet_index_path(const char *stream_path);

#endif
