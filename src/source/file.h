/* The files that providers offer. */
#ifndef SOURCE_FILE_H
#define SOURCE_FILE_H

#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <tsdl/event.h>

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

#endif
