/* Output on its way to a sink. Without a sink it collects in memory. */
#ifndef EXPORT_BUFFER_H
#define EXPORT_BUFFER_H

#include <string.h>

#include "base/error.h"

/* Callers write at `next`, after buffer_reserve(), and move it on. */
struct buffer {
	char *next;
	char *end;
	char *begin;
	const tsdl_sink *sink;
	int errno_value; /* once set, output is dropped */
};

/* `sink` may be NULL, and must outlive the buffer. */
void buffer_init(struct buffer *buffer, const tsdl_sink *sink, size_t capacity);
void buffer_clear(struct buffer *buffer);
void buffer_flush(struct buffer *buffer);
/* Flushes, and turns a failed write into an error. */
bool buffer_finish(struct buffer *buffer, tsdl_error **error);
void buffer_make_room(struct buffer *buffer, size_t size);
void buffer_put_long(struct buffer *buffer, const char *text, size_t length);
/* For a buffer with a sink: as buffer_put(), but a long text goes to the sink without a copy. */
void buffer_put_whole(struct buffer *buffer, const char *text, size_t length);

static inline size_t buffer_size(const struct buffer *buffer)
{
	return buffer->next - buffer->begin;
}

/* Returns `next`, with room for `size` bytes. The size must not come from input. */
static inline char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (G_UNLIKELY((size_t)(buffer->end - buffer->next) < size))
		buffer_make_room(buffer, size);
	return buffer->next;
}

/* The same for a loop that keeps `next` to itself. */
static inline char *buffer_reserve_at(struct buffer *buffer, char *next, size_t size)
{
	if (G_LIKELY((size_t)(buffer->end - next) >= size))
		return next;
	buffer->next = next;
	buffer_make_room(buffer, size);
	return buffer->next;
}

static inline void buffer_put(struct buffer *buffer, const char *text, size_t length)
{
	if (G_UNLIKELY((size_t)(buffer->end - buffer->next) < length)) {
		buffer_put_long(buffer, text, length);
		return;
	}
	memcpy(buffer->next, text, length);
	buffer->next += length;
}

static inline void buffer_puts(struct buffer *buffer, const char *text)
{
	buffer_put(buffer, text, strlen(text));
}

static inline void buffer_putc(struct buffer *buffer, char byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer->next++;
}

#endif
