#include "source/file_window.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "source/growth.h"
#include "source/open_file.h"

enum {
	PROGRESS_STEP = 4 << 20,
	LONG_WAIT_BYTES = 1 << 20,
	LONG_WAIT_MS = 5
};

/* Gives up the descriptor until the next read. */
static void file_window_close(struct file_window *window)
{
	if (window->descriptor < 0)
		return;
	g_queue_unlink(&window->pool->windows, &window->link);
	close(window->descriptor);
	window->descriptor = -1;
}

/* That a followed file has gone is no failure: its provider will tell what became of it. */
static enum fill go_astray(struct file_window *window)
{
	file_window_close(window);
	window->is_astray = true;
	return FILL_LATER;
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
	if (file->growth && file->growth->is_gone)
		return go_astray(window);
	if (open_windows->length >= window->pool->capacity)
		file_window_close(open_windows->head->data);
	while ((window->descriptor = open_for_reading(file->path)) < 0) {
		if (file->growth && (errno == ENOENT || errno == ENOTDIR))
			return go_astray(window);
		if ((errno != EMFILE && errno != ENFILE) || !open_windows->length)
			return fail_with_errno(window, "open the file");
		file_window_close(open_windows->head->data);
		window->pool->capacity = MAX(open_windows->length, 1);
	}
	g_queue_push_tail_link(open_windows, &window->link);
	if (fstat(window->descriptor, &status) == 0 && source_file_is(file, &status))
		return FILL_DONE;
	if (file->growth)
		return go_astray(window);
	file_window_close(window);
	return fail(window, diagnostic_new(CHECK_READ_FAILED, file->path,
					   "the file was replaced while it was being read"));
}

void progress_report(struct progress *progress)
{
	uint64_t done = progress->done;

	if (!progress->observe || done - progress->reported < PROGRESS_STEP)
		return;
	progress->reported = done;
	progress->observe(progress->data, progress->total ? MIN(done, progress->total) : done,
			  progress->total);
}

static void add_bytes(struct file_window *window, size_t count)
{
	struct progress *progress = window->pool->progress;

	window->source.size += count;
	if (!progress || !progress->observe)
		return;
	progress->done += count;
	if (window->pool->reports_progress)
		progress_report(progress);
}

static enum fill meet_end_of_file(struct file_window *window)
{
	struct byte_source *source = &window->source;
	struct stat status;

	if (fstat(window->descriptor, &status) != 0)
		return fail_with_errno(window, "read the file");
	bool has_shrunk = window->stop != OPEN_END ||
			  (uint64_t)status.st_size < MAX(window->file->size, window->farthest);

	if (has_shrunk && window->file->growth)
		return go_astray(window);
	if (has_shrunk)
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

	if (window->before_fill)
		window->before_fill(window->fill_data);
	if (offset >= window->stop)
		return FILL_ENDED;
	if (passes_stop)
		size = MIN(window->stop - offset,
			   MAX(window->buffer.capacity, window->usual_capacity));
	while (window_left(source, offset) < size) {
		if (!window_slide(source, &window->buffer, offset, size, window->usual_capacity))
			return FILL_FAILED;
		enum fill opening = open_descriptor(window);

		if (opening != FILL_DONE)
			return opening;
		uint64_t from = window_end(source);
		uint64_t wanted =
			MIN(MAX(size - source->size, MAX(window->read_size, source->size)),
			    window->stop - from);
		ssize_t count =
			pread(window->descriptor, window->buffer.bytes + source->size,
			      MIN(wanted, window->buffer.capacity - source->size), (off_t)from);

		/* Checked afterwards, so that bytes of a file that was written anew never count. */
		if (count >= 0 && window->file->growth &&
		    !growth_is_intact(window->file, window->descriptor))
			return go_astray(window);
		window->is_astray = false;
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
static bool is_worth_waiting(const struct file_window *window)
{
	return window->source.size >= LONG_WAIT_BYTES &&
	       window->source.size != window->buffer.capacity;
}

static enum fill fill_from_feed(struct byte_source *source, uint64_t offset, uint64_t size)
{
	struct file_window *window = (struct file_window *)source;
	struct feed *feed = window->file->feed;

	while (source->end == OPEN_END) {
		bool has_enough = window_left(source, offset) >= size;

		if (has_enough && !is_worth_waiting(window))
			break;
		if (!window_slide(source, &window->buffer, MIN(offset, window_end(source)), size,
				  window->usual_capacity))
			return FILL_FAILED;
		if (source->size == window->buffer.capacity)
			break;
		ssize_t count = feed->read(feed, window->buffer.bytes + source->size,
					   window->buffer.capacity - source->size,
					   has_enough ? LONG_WAIT_MS : 0);

		if (count == 0)
			source->end = window_end(source);
		else if (count > 0)
			add_bytes(window, count);
		else if (errno == EAGAIN)
			break;
		else if (errno != EINTR)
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
		file_window_close(window);
	window->file = file;
	window->stop = stop;
	window->farthest = 0;
	window->is_astray = false;
	*source = (struct byte_source){
		.fill = file->feed ? fill_from_feed : fill_from_file,
		.bytes = window->buffer.bytes,
		.end = stop,
		.is_seekable = !file->feed,
		.has_sequel = stop < file->size,
	};
}

void file_window_release(struct file_window *window)
{
	file_window_close(window);
	g_clear_pointer(&window->source.failure, diagnostic_free);
	window_buffer_clear(&window->buffer);
	window->source.bytes = NULL;
	window->source.size = 0;
}
