/* The provider of one stream from standard input, a named pipe or a device. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "source/inventory.h"
#include "source/metadata_file.h"
#include "source/open_file.h"

struct pipe_provider {
	struct provider provider;
	struct feed feed;
	struct metadata_file metadata;
	struct source_file *file;
	char *path, *name;
	int descriptor;
};

static bool is_standard_input(const struct pipe_provider *pipe)
{
	return strcmp(pipe->path, "-") == 0;
}

static ssize_t read_pipe(struct feed *feed, void *bytes, size_t size, int wait_ms)
{
	struct pipe_provider *pipe =
		(struct pipe_provider *)((char *)feed - offsetof(struct pipe_provider, feed));

	if (pipe->descriptor < 0)
		pipe->descriptor =
			is_standard_input(pipe) ? STDIN_FILENO : open_for_reading(pipe->path);
	if (pipe->descriptor < 0)
		return -1;
	feed->descriptor = pipe->descriptor;
	if (poll(&(struct pollfd){ .fd = pipe->descriptor, .events = POLLIN }, 1, wait_ms) <= 0) {
		errno = EAGAIN;
		return -1;
	}
	feed->read_at = g_get_monotonic_time();
	return read(pipe->descriptor, bytes, size);
}

static void refresh_pipe(struct provider *provider, G_GNUC_UNUSED const struct source_file *file)
{
	struct pipe_provider *pipe = (struct pipe_provider *)provider;

	metadata_file_offer_bare(&pipe->metadata, provider->intake, pipe->name, pipe->path);
}

static void poll_pipe(struct provider *provider, G_GNUC_UNUSED bool is_last)
{
	struct pipe_provider *pipe = (struct pipe_provider *)provider;
	struct intake *intake = provider->intake;
	struct stat status = { 0 };

	if (pipe->metadata.was_compiled)
		return;
	refresh_pipe(provider, NULL);
	if (is_standard_input(pipe) ? fstat(STDIN_FILENO, &status) : stat(pipe->path, &status)) {
		intake_report_once(intake, diagnostic_from_errno(CHECK_READ_FAILED, pipe->path,
								 "open the trace", errno));
		return;
	}
	if (!pipe->metadata.trace || inventory_find(intake->inventory, pipe->path, &status))
		return;
	pipe->file = source_file_new(pipe->path, pipe->name, &status);
	pipe->file->size = 0;
	pipe->file->feed = &pipe->feed;
	pipe->file->provider = provider;
	pipe->file->trace = pipe->metadata.trace;
	inventory_add(intake->inventory, pipe->file);
	intake->add_file(intake, pipe->file);
}

static void free_pipe(struct provider *provider)
{
	struct pipe_provider *pipe = (struct pipe_provider *)provider;

	if (pipe->descriptor >= 0 && !is_standard_input(pipe))
		close(pipe->descriptor);
	g_free(pipe->path);
	g_free(pipe->name);
	g_free(pipe);
}

struct provider *pipe_provider_new(struct intake *intake, const char *path, const char *name)
{
	struct pipe_provider *pipe = g_new(struct pipe_provider, 1);

	*pipe = (struct pipe_provider){
		.provider = { poll_pipe, refresh_pipe, free_pipe, intake, .descriptor = -1,
			      .due = NEVER },
		.feed = { .read = read_pipe, .descriptor = -1 },
		.path = g_strdup(path),
		.name = g_strdup(name ? name : "."),
		.descriptor = -1,
	};
	return &pipe->provider;
}
