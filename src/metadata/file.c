#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/error.h"
#include "metadata/envelope.h"

enum {
	FIRST_CAPACITY = 1 << 16
};

static GByteArray *fail(tsdl_error **error, const char *name, const char *action)
{
	error_take(error, diagnostic_from_errno(CHECK_READ_FAILED, name, action, errno));
	return NULL;
}

bool metadata_size_is_allowed(uint64_t size, const char *name, tsdl_error **error)
{
	return size <= LIMIT_METADATA_BYTES ||
	       error_set(error, CHECK_LIMIT, name,
			 "the metadata exceeds the limit of %" PRIu64 " MiB",
			 LIMIT_METADATA_BYTES >> 20);
}

static GByteArray *read_all(int descriptor, const char *name, tsdl_error **error)
{
	g_autofree uint8_t *bytes = NULL;
	size_t capacity = 0, size = 0;
	struct stat status;
	uint64_t expected = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)
				    ? (uint64_t)status.st_size
				    : FIRST_CAPACITY;

	while (metadata_size_is_allowed(MAX(size, expected), name, error)) {
		if (size == capacity) {
			/* One byte more than is allowed shows that there is too much. */
			capacity = MIN(MAX(capacity * 2, (size_t)expected + TEXT_PADDING),
				       LIMIT_METADATA_BYTES + 1);

			uint8_t *larger = g_try_realloc(bytes, capacity);

			if (!larger)
				return fail(error, name, "read");
			bytes = larger;
		}

		ssize_t count = read(descriptor, bytes + size, capacity - size);

		if (count == 0)
			return g_byte_array_new_take(g_steal_pointer(&bytes), size);
		if (count > 0)
			size += (size_t)count;
		else if (errno != EINTR)
			return fail(error, name, "read");
	}
	return NULL;
}

GByteArray *metadata_read_file(const char *path, char **name, tsdl_error **error)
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
	GByteArray *bytes = NULL;

	if (descriptor < 0)
		return fail(error, *name, "open");
	if (is_trace && fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode))
		error_set(error, CHECK_READ_FAILED, *name, "not a regular file");
	else
		bytes = read_all(descriptor, *name, error);
	close(descriptor);
	return bytes;
}
