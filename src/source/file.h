/* Files and pipes as byte sources, read through a bounded pool of descriptors. */
#ifndef SOURCE_FILE_H
#define SOURCE_FILE_H

#include <stdatomic.h>
#include <sys/stat.h>
#include <tsdl/event.h>

#include "decode/byte_source.h"

/* Bytes that can be read only once: from a pipe, or from a connection. Its provider owns it. */
struct feed {
	/* As read(2) without blocking: 0 at the end, and -1 with EAGAIN if nothing came in time. */
	ssize_t (*read)(struct feed *feed, void *bytes, size_t size, int wait_ms);
	int descriptor;  /* readable when it has more, or -1 if its provider's tells */
	int64_t read_at; /* when the last bytes came, by the monotonic clock */
	/*
	 * A feed that gives promises says "nothing before this value of the clock", and holds up
	 * later events for as long as it takes. Any other holds them up for the idle time.
	 */
	bool gives_promises, has_promise;
	uint64_t promise;
};

/* What a provider offers: a regular file, or a feed under the name of one. */
struct source_file {
	char *path;
	GSList *former_paths; /* packets may still point to them */
	char *name;
	char *trace_name;
	uint64_t size; /* at the last look; 0 for a feed */
	dev_t device;
	ino_t inode;

	tsdl_trace *trace;
	struct provider *provider;
	void *home;                      /* the provider's own */
	struct feed *feed;               /* or NULL */
	struct growth *growth;           /* NULL unless it is a regular file that is followed */
	struct event_log *log;           /* NULL for a CTF stream */
	struct source_file *predecessor; /* that had its name before, or NULL */

	/* Set by the reader. */
	bool is_waiting, has_news, was_gone;
	bool is_taken; /* it has been scanned, so its trace is final */
	bool is_stray;
	tsdl_stream *stream; /* that reads on where it grows */
};

/* `path` is "-" for standard input. */
struct source_file *source_file_new(const char *path, const char *trace_name,
				    const struct stat *status);
void source_file_free(struct source_file *file);
void source_file_move(struct source_file *file, const char *path);

static inline bool source_file_is(const struct source_file *file, const struct stat *status)
{
	return status->st_dev == file->device && status->st_ino == file->inode;
}

static inline bool same_moment(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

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
/* Gives up the descriptor until the next read. */
void file_window_close(struct file_window *window);
/* Gives up the descriptor and the memory. The window can be aimed again. */
void file_window_release(struct file_window *window);

/* Returns a descriptor, or -1 with errno set. It never waits for the writer of a FIFO. */
int open_for_reading(const char *path);
/* Reads up to `size` bytes from the start of a regular file. Returns -1 with errno set on failure.
 */
ssize_t read_file_start(const char *path, void *bytes, size_t size);

#endif
