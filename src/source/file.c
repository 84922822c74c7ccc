#include "source/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum {
	PROGRESS_STEP = 4 << 20,
	LONG_WAIT_BYTES = 1 << 20,
	LONG_WAIT_MS = 5
};

/* Without O_NONBLOCK, opening a FIFO waits for a writer. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

struct source_file *source_file_new(const char *path, const char *trace_name,
				    const struct stat *status)
{
	struct source_file *file = g_new0(struct source_file, 1);

	file->is_standard_input = strcmp(path, "-") == 0;
	file->is_pipe = file->is_standard_input || !S_ISREG(status->st_mode);
	file->path = g_strdup(file->is_standard_input ? "<stdin>" : path);
	file->name = g_path_get_basename(path);
	file->trace_name = g_strdup(trace_name);
	file->size = file->is_pipe ? 0 : status->st_size;
	file->device = status->st_dev;
	file->inode = status->st_ino;
	file->modified = status->st_mtim;
	return file;
}

void source_file_free(struct source_file *file)
{
	g_slist_free_full(file->former_paths, g_free);
	g_free(file->fingerprint);
	g_free(file->path);
	g_free(file->name);
	g_free(file->trace_name);
	g_free(file);
}

ssize_t read_file_start(const char *path, void *bytes, size_t size)
{
	int descriptor = open(path, OPEN_FLAGS);

	if (descriptor < 0)
		return -1;
	ssize_t count = pread(descriptor, bytes, size, 0);
	int reason = errno;

	close(descriptor);
	errno = reason;
	return count;
}

void source_file_retire(struct source_file *file)
{
	uint8_t start[FINGERPRINT_SIZE] = { 0 };

	if (!file->fingerprint && read_file_start(file->path, start, sizeof start) > 0)
		file->fingerprint = g_memdup2(start, sizeof start);
}

static bool is_file(const struct source_file *file, const struct stat *status)
{
	return status->st_dev == file->device && status->st_ino == file->inode;
}

bool source_file_has_moved(const struct source_file *file)
{
	struct stat status;

	return !file->is_pipe && (stat(file->path, &status) != 0 || !is_file(file, &status));
}

bool source_file_recognise(struct source_file *file, const char *path, const struct stat *status)
{
	uint8_t start[FINGERPRINT_SIZE] = { 0 };

	if (file->is_pipe)
		return true;
	if (strcmp(path, file->path) != 0 && source_file_has_moved(file)) {
		file->former_paths = g_slist_prepend(file->former_paths, file->path);
		file->path = g_strdup(path);
	}
	if (!file->fingerprint || (status->st_mtim.tv_sec == file->modified.tv_sec &&
				   status->st_mtim.tv_nsec == file->modified.tv_nsec))
		return true;
	file->modified = status->st_mtim;
	return read_file_start(path, start, sizeof start) < 0 ||
	       memcmp(start, file->fingerprint, sizeof start) == 0;
}

static void close_descriptor(struct file_window *window)
{
	if (window->descriptor < 0)
		return;
	if (!window->file->is_pipe)
		g_queue_unlink(&window->pool->windows, &window->link);
	if (!window->file->is_standard_input)
		close(window->descriptor);
	window->descriptor = -1;
}

static enum fill fail(struct file_window *window, tsdl_diagnostic *failure)
{
	failure->offset = window_end(&window->source) ? window_end(&window->source) : NO_PLACE;
	window->source.failure = failure;
	return FILL_FAILED;
}

static enum fill fail_with_errno(struct file_window *window, const char *action)
{
	return fail(window,
		    diagnostic_from_errno(CHECK_READ_FAILED, window->file->path, action, errno));
}

static enum fill open_descriptor(struct file_window *window)
{
	const struct source_file *file = window->file;
	GQueue *open_windows = &window->pool->windows;
	struct stat status;

	if (window->descriptor >= 0)
		return FILL_DONE;
	if (open_windows->length >= window->pool->capacity)
		close_descriptor(open_windows->head->data);
	while ((window->descriptor = file->is_standard_input ? STDIN_FILENO
							     : open(file->path, OPEN_FLAGS)) < 0) {
		if ((errno != EMFILE && errno != ENFILE) || !open_windows->length)
			return fail_with_errno(window, "open the file");
		close_descriptor(open_windows->head->data);
		window->pool->capacity = MAX(open_windows->length, 1);
	}
	if (file->is_pipe)
		return FILL_DONE;
	g_queue_push_tail_link(open_windows, &window->link);
	if (fstat(window->descriptor, &status) == 0 && is_file(file, &status))
		return FILL_DONE;
	close_descriptor(window);
	return fail(window, diagnostic_new(CHECK_READ_FAILED, file->path,
					   "the file was replaced while it was being read"));
}

static void add_bytes(struct file_window *window, size_t count)
{
	struct progress *progress = window->pool->progress;

	window->source.size += count;
	if (!progress || !progress->observe)
		return;
	uint64_t done = atomic_fetch_add(&progress->done, count) + count;

	if (window->pool->reports_progress && done - progress->reported >= PROGRESS_STEP) {
		progress->reported = done;
		progress->observe(progress->data,
				  progress->total ? MIN(done, progress->total) : done,
				  progress->total);
	}
}

static enum fill meet_end_of_file(struct file_window *window)
{
	struct byte_source *source = &window->source;
	struct stat status;

	if (fstat(window->descriptor, &status) != 0)
		return fail_with_errno(window, "read the file");
	if (window->stop != OPEN_END ||
	    (uint64_t)status.st_size < MAX(window->file->size, window->farthest))
		return fail(window, diagnostic_new(CHECK_READ_FAILED, window->file->path,
						   "the file shrank to %" PRIu64
						   " bytes while it was being read",
						   (uint64_t)status.st_size));
	if (window->may_grow)
		return FILL_LATER;
	source->end = MIN(window_end(source), (uint64_t)status.st_size);
	return FILL_ENDED;
}

static enum fill fill_from_file(struct byte_source *source, uint64_t offset, uint64_t size)
{
	struct file_window *window = (struct file_window *)source;
	bool passes_stop = offset >= window->stop || size > window->stop - offset;

	if (offset >= window->stop)
		return FILL_ENDED;
	if (passes_stop)
		size = MIN(window->stop - offset,
			   MAX(window->buffer.capacity, window->usual_capacity));
	while (window_left(source, offset) < size) {
		if (!window_slide(source, &window->buffer, offset, size, window->usual_capacity) ||
		    open_descriptor(window) != FILL_DONE)
			return FILL_FAILED;
		uint64_t from = window_end(source);
		uint64_t wanted =
			MIN(MAX(size - source->size, MAX(window->read_size, source->size)),
			    window->stop - from);
		ssize_t count =
			pread(window->descriptor, window->buffer.bytes + source->size,
			      MIN(wanted, window->buffer.capacity - source->size), (off_t)from);

		if (count == 0)
			return meet_end_of_file(window);
		if (count < 0 && errno != EINTR)
			return fail_with_errno(window, "read the file");
		add_bytes(window, MAX(count, 0));
		window->farthest = window_end(source);
	}
	return passes_stop ? FILL_ENDED : FILL_DONE;
}

/* Each attempt at an event starts over, so a long one is given a moment to arrive in bulk. */
static bool pipe_is_ready(const struct file_window *window, bool is_optional)
{
	struct pollfd request = { .fd = window->descriptor, .events = POLLIN };

	if (is_optional && (window->source.size < LONG_WAIT_BYTES ||
			    window->source.size == window->buffer.capacity))
		return false;
	return poll(&request, 1, is_optional ? LONG_WAIT_MS : 0) > 0;
}

static enum fill fill_from_pipe(struct byte_source *source, uint64_t offset, uint64_t size)
{
	struct file_window *window = (struct file_window *)source;

	if (source->end == OPEN_END && open_descriptor(window) != FILL_DONE)
		return FILL_FAILED;
	while (source->end == OPEN_END &&
	       pipe_is_ready(window, window_left(source, offset) >= size)) {
		if (!window_slide(source, &window->buffer, MIN(offset, window_end(source)), size,
				  window->usual_capacity))
			return FILL_FAILED;
		ssize_t count = read(window->descriptor, window->buffer.bytes + source->size,
				     window->buffer.capacity - source->size);

		if (count == 0)
			source->end = window_end(source);
		else if (count > 0)
			add_bytes(window, count);
		else if (errno != EINTR && errno != EAGAIN)
			return fail_with_errno(window, "read");
	}
	if (window_left(source, offset) >= size)
		return FILL_DONE;
	if (!window->may_grow)
		source->end = window_end(source);
	return source->end == OPEN_END ? FILL_LATER : FILL_ENDED;
}

void file_window_init(struct file_window *window, struct descriptor_pool *pool, size_t capacity)
{
	*window = (struct file_window){
		.usual_capacity = capacity,
		.read_size = capacity,
		.descriptor = -1,
		.pool = pool,
		.link.data = window,
	};
}

void file_window_aim(struct file_window *window, const struct source_file *file, uint64_t stop)
{
	struct byte_source *source = &window->source;

	if (window->file != file)
		close_descriptor(window);
	window->file = file;
	window->stop = stop;
	window->farthest = 0;
	*source = (struct byte_source){
		.fill = file->is_pipe ? fill_from_pipe : fill_from_file,
		.bytes = window->buffer.bytes,
		.end = stop,
		.is_seekable = !file->is_pipe,
		.has_sequel = stop < file->size,
	};
}

void file_window_release(struct file_window *window)
{
	close_descriptor(window);
	g_clear_pointer(&window->source.failure, diagnostic_free);
	window_buffer_clear(&window->buffer);
	window->source.bytes = NULL;
	window->source.size = 0;
}
