/* Files and pipes as byte sources, read through a bounded pool of descriptors. */
#ifndef SOURCE_FILE_H
#define SOURCE_FILE_H

#include <stdatomic.h>
#include <sys/stat.h>

#include "decode/byte_source.h"

enum {
	FINGERPRINT_SIZE = 64
};

struct source_file {
	char *path;
	GSList *former_paths; /* packets may still point to them */
	char *name;
	char *trace_name;
	uint64_t size; /* when it was found */
	dev_t device;
	ino_t inode;
	bool is_pipe; /* anything that can be read only once */
	bool is_standard_input;
	struct timespec modified; /* when it was last looked at */
	uint8_t *fingerprint;     /* its first bytes, once the tracer has gone on to another file */
};

/* `path` is "-" for standard input. */
struct source_file *source_file_new(const char *path, const char *trace_name,
				    const struct stat *status);
void source_file_free(struct source_file *file);
/* Says that the tracer is done with the file, so that new bytes at its start make it another. */
void source_file_retire(struct source_file *file);
/* Whether its path now leads elsewhere or nowhere. */
bool source_file_has_moved(const struct source_file *file);
/*
 * Takes note of seeing the file's inode again, perhaps in a folder that was moved. Returns false if
 * that holds a new file by now, as in a ring of files.
 */
bool source_file_recognise(struct source_file *file, const char *path, const struct stat *status);

struct progress {
	_Atomic uint64_t done;
	uint64_t total;
	uint64_t reported;
	void (*observe)(void *data, uint64_t done, uint64_t total);
	void *data;
};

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
	uint64_t farthest; /* that has been read */
	int descriptor;
	struct descriptor_pool *pool;
	GList link;
};

void file_window_init(struct file_window *window, struct descriptor_pool *pool, size_t capacity);
/* Shows the bytes of `file` up to `stop`. */
void file_window_aim(struct file_window *window, const struct source_file *file, uint64_t stop);
/* Gives up the descriptor and the memory. The window can be aimed again. */
void file_window_release(struct file_window *window);

/* Reads up to `size` bytes from the start of a regular file. Returns -1 with errno set on failure.
 */
ssize_t read_file_start(const char *path, void *bytes, size_t size);

#endif
