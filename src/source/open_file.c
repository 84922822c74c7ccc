#include "source/open_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int open_for_reading(const char *path)
{
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

ssize_t read_file_start(const char *path, void *bytes, size_t size)
{
	int descriptor = open_for_reading(path);

	if (descriptor < 0)
		return -1;
	ssize_t count = pread(descriptor, bytes, size, 0);
	int reason = errno;

	close(descriptor);
	errno = reason;
	return count;
}
