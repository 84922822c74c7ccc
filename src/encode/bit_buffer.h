/* The bits of a packet as it is written. What is passed over stays zero. */
#ifndef ENCODE_BIT_BUFFER_H
#define ENCODE_BIT_BUFFER_H

#include "base/arithmetic.h"
#include "base/bits.h"

/*
 * A store may touch this many bytes from its field's first one, and leaves the others as they are.
 */
enum {
	STORE_PADDING = 16
};

struct bit_buffer {
	uint8_t *bytes;
	size_t size, capacity;
	uint64_t passed;   /* bytes of the packet before `bytes`, which have been handed on */
	uint64_t position; /* in bits from the start of the packet */
};

/* The reverse of load_bits(). Higher bits of `value` are ignored. */
static inline void store_bits(uint8_t *bytes, unsigned skip, unsigned bits, bool is_big_endian,
			      uint64_t value)
{
	unsigned excess = skip + bits > 64 ? skip + bits - 64 : 0;

	if (G_UNLIKELY(excess)) {
		bits -= excess;
		store_bits(bytes + 8, 0, excess, is_big_endian,
			   is_big_endian ? value : value >> bits);
		value >>= is_big_endian ? excess : 0;
	}
	unsigned shift = is_big_endian ? 64 - skip - bits : skip;
	uint64_t mask = low_mask(bits) << shift, word = value << shift & mask;

	if (is_big_endian) {
		mask = __builtin_bswap64(mask);
		word = __builtin_bswap64(word);
	}
	store_le64(bytes, (load_le64(bytes) & ~mask) | word);
}

static inline uint8_t *bit_buffer_at(const struct bit_buffer *buffer, uint64_t position)
{
	return buffer->bytes + (position / 8 - buffer->passed);
}

/* Makes room for `size` bytes in all, and the padding. Returns false if memory is short. */
static inline bool bit_buffer_reserve(struct bit_buffer *buffer, uint64_t size)
{
	if (G_LIKELY(size + STORE_PADDING <= buffer->capacity))
		return true;
	uint64_t capacity = MAX(size + size / 2, 256) + STORE_PADDING;
	uint8_t *bytes = capacity < SIZE_MAX / 2 ? g_try_realloc(buffer->bytes, capacity) : NULL;

	if (!bytes)
		return false;
	buffer->bytes = bytes;
	buffer->capacity = capacity;
	return true;
}

/* Moves to `position`. Bytes that were there before are kept, and new ones are zero. */
static inline bool bit_buffer_move(struct bit_buffer *buffer, uint64_t position)
{
	uint64_t size = (position + 7) / 8 - buffer->passed;

	if (!bit_buffer_reserve(buffer, size))
		return false;
	if (size > buffer->size) {
		memset(buffer->bytes + buffer->size, 0, size - buffer->size);
		buffer->size = size;
	}
	buffer->position = position;
	return true;
}

#endif
