#include "decode/byte_source.h"

#include "base/bits.h"

/*
 * malloc() puts a large block 16 bytes into a page. On AMD Zen 3 the kernel copies four times as
 * slowly to a place that is less than 32 bytes further into its page than the source is.
 */
enum {
	LEAD_BYTES = 48
};

static uint8_t *block_of(const struct window_buffer *buffer)
{
	return buffer->bytes ? buffer->bytes - LEAD_BYTES : NULL;
}

void window_buffer_clear(struct window_buffer *buffer)
{
	g_free(block_of(buffer));
	*buffer = (struct window_buffer){ 0 };
}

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
	uint8_t *grown =
		capacity < SIZE_MAX / 2
			? g_try_realloc(block_of(buffer), LEAD_BYTES + capacity + READ_PADDING)
			: NULL;

	if (!grown) {
		source->failure = diagnostic_new(
			CHECK_DATA_LIMIT, NULL,
			"there is no memory for an event or packet of more than %zu bytes", kept);
		return false;
	}
	grown += LEAD_BYTES;
	memset(grown + capacity, 0, READ_PADDING);
	source->bytes = buffer->bytes = grown;
	buffer->capacity = capacity;
	return true;
}
