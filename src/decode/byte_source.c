#include "decode/byte_source.h"

#include "base/bits.h"

bool window_slide(struct byte_source *source, struct window_buffer *buffer, uint64_t offset,
		  uint64_t size, size_t usual_capacity)
{
	size_t kept = window_left(source, offset);

	if (kept && offset != source->offset)
		memmove(buffer->bytes, window_at(source, offset), kept);
	source->offset = offset;
	source->size = kept;
	if (buffer->bytes && (kept < buffer->capacity || kept >= size))
		return true;

	/* It grows only as bytes arrive, so a wild length in the data allocates nothing. */
	size_t capacity = MAX(usual_capacity, buffer->capacity + buffer->capacity / 2);
	uint8_t *grown = capacity < SIZE_MAX / 2
				 ? g_try_realloc(buffer->bytes, capacity + READ_PADDING)
				 : NULL;

	if (!grown) {
		source->failure = diagnostic_new(
			CHECK_DATA_LIMIT, NULL,
			"there is no memory for an event or packet of more than %zu bytes", kept);
		return false;
	}
	memset(grown + capacity, 0, READ_PADDING);
	source->bytes = buffer->bytes = grown;
	buffer->capacity = capacity;
	return true;
}
