/* What is known of a file that is still being written. Times are those of the monotonic clock. */
#ifndef SOURCE_GROWTH_H
#define SOURCE_GROWTH_H

#include "source/file.h"

enum {
	SAMPLE_SIZE = 128
};

struct growth {
	int64_t found_at, changed_at;
	bool was_there;      /* before the reader */
	bool came_late;      /* well after its metadata, so it may be ahead of other metadata */
	bool is_gone;        /* removed, replaced or overwritten; one that was moved comes back */
	bool is_replaced;    /* another file has its name, or its place on the disk */
	bool is_continued;   /* and that one starts as this did, and is no shorter */
	bool is_disowned;    /* what it holds now is another recording's, however it starts */
	bool was_missed;     /* it went between its folder's listing and the first read */
	bool was_long_empty; /* so its first packet is the first that the tracer wrote there */

	GArray *arrivals; /* when it reached which size, for the last idle time */
	uint64_t settled_size;
	struct timespec modified;
	bool was_touched; /* at the last look it was modified, but no larger */
	/*
	 * Its first and last bytes. They only show quickly that it was written anew: which packets
	 * have been read is decided by all their bytes.
	 */
	uint8_t head[SAMPLE_SIZE], tail[SAMPLE_SIZE];
};

enum file_change {
	FILE_UNCHANGED,
	FILE_TOUCHED, /* look again: a write may be under way */
	FILE_GREW,
	FILE_REWRITTEN,
};

/* `was_there` says that the file is older than the reader, so that its own times count. */
void growth_start(struct source_file *file, const struct stat *status, bool was_there);
void growth_replace(struct source_file *file, struct source_file *successor);
void growth_free(struct growth *growth);
/* Compares the file with what `path` holds now, and takes note if it grew. */
enum file_change growth_check(struct source_file *file, const char *path, const struct stat *status,
			      int64_t idle_us);
/* Whether the open file still has the bytes that it had at the last check. */
bool growth_is_intact(const struct source_file *file, int descriptor);
/*
 * When the bytes before `offset` were first seen; INT64_MIN if that is more than the idle time ago.
 */
int64_t growth_arrival(const struct source_file *file, uint64_t offset);

#endif
