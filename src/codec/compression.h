/* One interface over zlib, libbz2 and liblzma. */
#ifndef CODEC_COMPRESSION_H
#define CODEC_COMPRESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A step uses up some of both buffers and lowers their sizes, which must fit an unsigned int. */
struct transfer {
	const uint8_t *input;
	size_t input_size;
	uint8_t *output;
	size_t output_size;
};

enum progress {
	PROGRESS_MORE,
	PROGRESS_END,
	PROGRESS_CORRUPT,
	PROGRESS_NO_MEMORY,
};

struct compression {
	const char *name;
	const char *library;
	/* NULL in a build without the library. Returns NULL if memory is short. */
	void *(*open)(void);
	enum progress (*step)(void *state, struct transfer *transfer);
	void (*close)(void *state);
};

/* NULL for a number that CTF does not define. */
const struct compression *compression_find(uint64_t scheme);

#endif
