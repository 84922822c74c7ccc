/* How the decoder gets its bytes without doing I/O itself: a window that its owner moves. */
#ifndef DECODE_BYTE_SOURCE_H
#define DECODE_BYTE_SOURCE_H

#include "base/diagnostic.h"

enum fill {
	FILL_DONE,
	FILL_ENDED,  /* the bytes end before that, at `end` */
	FILL_LATER,  /* they have not come yet */
	FILL_FAILED, /* see `failure` */
};

struct byte_source {
	/*
	 * Makes the window hold `size` bytes from `offset`, or as many as it can, and may drop all
	 * earlier ones. READ_PADDING bytes after the window can be read.
	 */
	enum fill (*fill)(struct byte_source *source, uint64_t offset, uint64_t size);
	const uint8_t *bytes;
	uint64_t offset; /* of `bytes` in the stream */
	size_t size;
	uint64_t end;
	bool is_seekable;
	bool has_sequel;          /* the file goes on after `end`, with a sound packet */
	tsdl_diagnostic *failure; /* the decoder takes it */
};

static inline uint64_t window_end(const struct byte_source *source)
{
	return source->offset + source->size;
}

/* How many bytes the window holds from `offset` on. */
static inline size_t window_left(const struct byte_source *source, uint64_t offset)
{
	return offset >= source->offset && offset < window_end(source) ? window_end(source) - offset
								       : 0;
}

static inline const uint8_t *window_at(const struct byte_source *source, uint64_t offset)
{
	return source->bytes + (offset - source->offset);
}

static inline enum fill window_require(struct byte_source *source, uint64_t offset, uint64_t size)
{
	return size && window_left(source, offset) >= size ? FILL_DONE
							   : source->fill(source, offset, size);
}

/* The same; if the bytes end before that, the window holds all up to their end. */
static inline enum fill window_require_most(struct byte_source *source, uint64_t offset,
					    uint64_t size)
{
	enum fill fill = window_require(source, offset, size);

	if (fill == FILL_ENDED && offset < source->end && window_end(source) < source->end &&
	    window_require(source, offset, source->end - offset) == FILL_FAILED)
		return FILL_FAILED;
	return fill;
}

/* The memory behind a window. */
struct window_buffer {
	uint8_t *bytes;
	size_t capacity;
};

void window_buffer_clear(struct window_buffer *buffer);
/*
 * Moves the window's start to `offset`, keeping what it holds from there on, and makes room for at
 * least one more byte if it holds less than `size`. Returns false, with `failure` set, if it
 * cannot.
 */
bool window_slide(struct byte_source *source, struct window_buffer *buffer, uint64_t offset,
		  uint64_t size, size_t usual_capacity);

#endif
