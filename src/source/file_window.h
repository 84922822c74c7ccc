/* Files and feeds as byte sources, read through a bounded pool of descriptors. */
#ifndef SOURCE_FILE_WINDOW_H
#define SOURCE_FILE_WINDOW_H

#include <stdatomic.h>

#include "decode/byte_source.h"
#include "source/file.h"

struct progress {
	_Atomic uint64_t done;
	uint64_t total;
	uint64_t reported;
	void (*observe)(void *data, uint64_t done, uint64_t total);
	void *data;
};

/* Calls the observer if enough has been read since the last time. For the caller's thread. */
void progress_report(struct progress *progress);

/* The descriptors of one thread. */
struct descriptor_pool {
	GQueue windows; /* those with an open regular file, the longest open first */
	unsigned capacity;
	struct progress *progress; /* or NULL */
	bool reports_progress;     /* only the caller's own thread does */
};

/* As a `stop`: wherever the file ends by then. */
#define OPEN_END UINT64_MAX

struct file_window {
	struct byte_source source;
	struct window_buffer buffer;
	size_t usual_capacity;
	size_t read_size; /* at most this much is read ahead */
	const struct source_file *file;
	uint64_t stop;
	bool may_grow;     /* an open end is not final yet */
	bool is_astray;    /* the followed file is no longer where or what it was */
	uint64_t farthest; /* that has been read */
	/* If set, called before the window moves. */
	void (*before_fill)(void *data);
	void *fill_data;
	int descriptor;
	struct descriptor_pool *pool;
	GList link;
};

void file_window_init(struct file_window *window, struct descriptor_pool *pool, size_t capacity);
/* Shows the bytes of `file` up to `stop`. */
void file_window_aim(struct file_window *window, const struct source_file *file, uint64_t stop);
/* Gives up the descriptor and the memory. The window can be aimed again. */
void file_window_release(struct file_window *window);

#endif
