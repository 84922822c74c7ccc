/* Reading numbers out of bytes. Every buffer of ours is padded, so a load may pass the field. */
#ifndef BASE_BITS_H
#define BASE_BITS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* This many bytes after the data of any buffer can be read. */
enum {
	READ_PADDING = 64
};

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))

static inline uint64_t load_le64(const void *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof word);
	return GUINT64_FROM_LE(word);
}

static inline void store_le64(void *bytes, uint64_t word)
{
	word = GUINT64_TO_LE(word);
	memcpy(bytes, &word, sizeof word);
}

/* The `bits` (1 to 64) bits that start `skip` (0 to 7) bits into `bytes`, by CTF's rules. */
static inline uint64_t load_bits(const uint8_t *bytes, unsigned skip, unsigned bits,
				 bool is_big_endian)
{
	uint64_t word = load_le64(bytes);

	if (is_big_endian) {
		word = __builtin_bswap64(word) << skip;
		if (G_UNLIKELY(skip + bits > 64))
			word |= bytes[8] >> (8 - skip);
		return word >> (64 - bits);
	}
	word >>= skip;
	if (G_UNLIKELY(skip + bits > 64))
		word |= (uint64_t)bytes[8] << (64 - skip);
	return word & (UINT64_MAX >> (64 - bits));
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline uint64_t rotate_right(uint64_t word, unsigned count)
{
	return word >> (count & 63) | word << (-count & 63);
}

/* A bit for each of 16 bytes that is `wanted`. */
static inline uint64_t matches_in_block(const uint8_t *bytes, uint8_t wanted)
{
#ifdef __SSE2__
	return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes),
							  _mm_set1_epi8((char)wanted)));
#else
	uint64_t matches = 0;

	for (unsigned i = 0; i < 16; i++)
		matches |= (uint64_t)(bytes[i] == wanted) << i;
	return matches;
#endif
}

static inline uint64_t zeros_in_block(const uint8_t *bytes)
{
	return matches_in_block(bytes, 0);
}

/* As strnlen(), for padded text, and without a branch on the length of a short one. */
static inline size_t text_length(const uint8_t *bytes, size_t size)
{
#ifdef __SSE2__
	uint64_t zeros = zeros_in_block(bytes) | zeros_in_block(bytes + 16) << 16 |
			 zeros_in_block(bytes + 32) << 32;

	if (G_LIKELY(zeros || size <= 48))
		return MIN((size_t)__builtin_ctzll(zeros | UINT64_C(1) << 48), size);
#endif
	return strnlen((const char *)bytes, size);
}

static inline bool bytes_are_zero(const uint8_t *bytes, size_t size)
{
	return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

#endif
