/* Where results go. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli/cli.h"

bool output_write(struct output *output, const void *bytes, size_t size)
{
	for (const char *next = bytes; size && !output->errno_value;) {
		ssize_t written = write(output->descriptor, next, size);

		if (written >= 0) {
			next += written;
			size -= written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = output->descriptor, .events = POLLOUT }, 1,
			     -1);
		} else if (errno != EINTR) {
			output->errno_value = errno;
		}
	}
	return !output->errno_value;
}

static int write_to_output(void *data, const void *bytes, size_t size)
{
	struct output *output = data;

	output_write(output, bytes, size);
	return output->errno_value;
}

static void open_file(struct output *output, const char *path)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	/* A device or a pipe cannot be replaced, and a link is followed to the file that can. */
	if (exists && !S_ISREG(status.st_mode)) {
		output->path = g_strdup(path);
		output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
		return;
	}
	char *target = realpath(path, NULL);
	output->path = g_strdup(target ? target : path);
	free(target);

	g_autofree char *folder = g_path_get_dirname(output->path);
	output->temporary_path = g_build_filename(folder, ".tsdl-XXXXXX", NULL);
	output->descriptor = g_mkstemp_full(output->temporary_path, O_WRONLY | O_CLOEXEC,
					    exists ? (int)(status.st_mode & 0777) : 0666);
}

bool output_open(struct output *output, const char *path)
{
	*output =
		(struct output){ .sink = { write_to_output, output }, .descriptor = STDOUT_FILENO };
	if (!path || strcmp(path, "-") == 0)
		return true;
	open_file(output, path);
	if (output->descriptor >= 0)
		return true;
	output->errno_value = errno;
	g_clear_pointer(&output->temporary_path, g_free);
	output_close(output, false);
	return false;
}

enum status output_close(struct output *output, bool keep)
{
	if (output->path && output->descriptor >= 0 && close(output->descriptor) != 0 &&
	    !output->errno_value)
		output->errno_value = errno;
	if (output->temporary_path) {
		if (keep && !output->errno_value &&
		    rename(output->temporary_path, output->path) != 0)
			output->errno_value = errno;
		if (!keep || output->errno_value)
			unlink(output->temporary_path);
	}
	/* A reader that closes its pipe has had all that it wanted. */
	bool failed = output->errno_value && output->errno_value != EPIPE;

	if (failed)
		fprintf(stderr, "%s: error: cannot write: %s [write-failed]\n",
			output->path ? output->path : "standard output",
			g_strerror(output->errno_value));
	g_clear_pointer(&output->path, g_free);
	g_clear_pointer(&output->temporary_path, g_free);
	return failed ? STATUS_FAILED : STATUS_OK;
}
