/* Opening a caller's path without blocking. */
#ifndef SOURCE_OPEN_FILE_H
#define SOURCE_OPEN_FILE_H

#include <sys/types.h>

/* Returns a descriptor, or -1 with errno set. It never waits for the writer of a FIFO. */
int open_for_reading(const char *path);
/* Reads up to `size` bytes from the start of a regular file. Fails as read(2) does. */
ssize_t read_file_start(const char *path, void *bytes, size_t size);

#endif
