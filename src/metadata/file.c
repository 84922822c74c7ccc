#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/error.h"
#include "metadata/envelope.h"

enum {
	FIRST_CAPACITY = 1 << 16
};

static GBytes *fail(tsdl_error **error, const char *name, const char *action)
{
	error_take(error, diagnostic_from_errno(CHECK_READ_FAILED, name, action, errno));
	return NULL;
}

/* Stops one byte beyond the limit, which is enough for the caller to refuse the file. */
static GBytes *read_all(int descriptor, const char *name, tsdl_error **error)
{
	const size_t most = LIMIT_METADATA_BYTES + 1;
	size_t capacity = FIRST_CAPACITY, size = 0;
	struct stat status;

	if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
		capacity = (size_t)MIN((uint64_t)status.st_size + 1, most);

	g_autofree char *bytes = g_malloc(capacity);

	while (size < most) {
		if (size == capacity) {
			capacity = MIN(capacity * 2, most);
			bytes = g_realloc(bytes, capacity);
		}

		ssize_t count = read(descriptor, bytes + size, capacity - size);

		if (count == 0)
			break;
		if (count > 0)
			size += (size_t)count;
		else if (errno != EINTR)
			return fail(error, name, "read");
	}
	return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

GBytes *metadata_read_file(const char *path, char **name, tsdl_error **error)
{
	if (strcmp(path, "-") == 0) {
		*name = g_strdup("<stdin>");
		return read_all(STDIN_FILENO, *name, error);
	}

	bool is_trace = g_file_test(path, G_FILE_TEST_IS_DIR);

	*name = is_trace ? g_build_filename(path, "metadata", NULL) : g_strdup(path);

	/* A pipe is waited for only if the caller named it. */
	int descriptor = open(*name, O_RDONLY | O_CLOEXEC | O_NOCTTY | (is_trace ? O_NONBLOCK : 0));
	struct stat status;
	GBytes *bytes = NULL;

	if (descriptor < 0)
		return fail(error, *name, "open");
	if (is_trace && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode))
		error_set(error, CHECK_READ_FAILED, *name, "not a regular file");
	else
		bytes = read_all(descriptor, *name, error);
	close(descriptor);
	return bytes;
}
