#include "export/buffer.h"

#include <errno.h>

#include "base/bits.h"

enum {
	SMALLEST_CAPACITY = 64,
	PIECE = 1 << 16
};

void buffer_init(struct buffer *buffer, const tsdl_sink *sink, size_t capacity)
{
	capacity = MAX(capacity, SMALLEST_CAPACITY);
	*buffer = (struct buffer){ .sink = sink, .begin = g_malloc(capacity + READ_PADDING) };
	buffer->next = buffer->begin;
	buffer->end = buffer->begin + capacity;
}

void buffer_clear(struct buffer *buffer)
{
	g_free(buffer->begin);
	*buffer = (struct buffer){ 0 };
}

void buffer_flush(struct buffer *buffer)
{
	if (!buffer->sink)
		return;
	if (!buffer->errno_value && buffer_size(buffer))
		buffer->errno_value =
			buffer->sink->write(buffer->sink->data, buffer->begin, buffer_size(buffer));
	buffer->next = buffer->begin;
}

bool buffer_finish(struct buffer *buffer, tsdl_error **error)
{
	buffer_flush(buffer);
	if (!buffer->errno_value)
		return true;
	return error_take(error, diagnostic_from_errno(CHECK_WRITE_FAILED, NULL, "write the output",
						       buffer->errno_value));
}

void buffer_make_room(struct buffer *buffer, size_t size)
{
	buffer_flush(buffer);
	if ((size_t)(buffer->end - buffer->next) >= size)
		return;
	size_t used = buffer_size(buffer);
	size_t capacity = 2 * MAX(used, size);
	char *grown =
		used < SIZE_MAX / 4 ? g_try_realloc(buffer->begin, capacity + READ_PADDING) : NULL;

	if (!grown) {
		buffer->errno_value = ENOMEM;
		used = 0;
		capacity = MAX(size, SMALLEST_CAPACITY);
		grown = g_realloc(buffer->begin, capacity + READ_PADDING);
	}
	buffer->begin = grown;
	buffer->next = grown + used;
	buffer->end = grown + capacity;
}

void buffer_put_long(struct buffer *buffer, const char *text, size_t length)
{
	while (length) {
		size_t piece = MIN(length, PIECE);

		memcpy(buffer_reserve(buffer, piece), text, piece);
		buffer->next += piece;
		text += piece;
		length -= piece;
	}
}

void buffer_put_whole(struct buffer *buffer, const char *text, size_t length)
{
	if (length < PIECE / 2) {
		buffer_put(buffer, text, length);
		return;
	}
	buffer_flush(buffer);
	if (!buffer->errno_value)
		buffer->errno_value = buffer->sink->write(buffer->sink->data, text, length);
}
