/*
 * Integers as text. Each function writes at `out`, without a terminator, and returns the end.
 * It may scribble on all of DIGITS_ROOM bytes: whole words are faster than counting digits.
 */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include "base/bits.h"
#include "base/bounds.h"

enum {
	DIGITS_ROOM = 32,
	WIDE_DIGITS_ROOM = LIMIT_NUMBER_BITS + 64
};

#define ASCII_ZEROS UINT64_C(0x3030303030303030)

/* "0000" to "9999", end to end. */
extern const char four_digits[10000][4] __attribute__((visibility("hidden")));

static inline char *put_eight_digits(char *out, uint32_t value)
{
	memcpy(out, four_digits[value / 10000], 4);
	memcpy(out + 4, four_digits[value % 10000], 4);
	return out + 8;
}

static inline char *put_nine_digits(char *out, uint32_t value)
{
	*out = (char)('0' + value / 100000000);
	return put_eight_digits(out + 1, value % 100000000);
}

static inline char *put_short_unsigned(char *out, uint32_t value)
{
	uint32_t high, low;

	memcpy(&high, four_digits[value / 10000], 4);
	memcpy(&low, four_digits[value % 10000], 4);

	uint64_t digits = GUINT32_FROM_LE(high) | (uint64_t)GUINT32_FROM_LE(low) << 32;
	/* The last digit stays even if it is 0. */
	unsigned zero_bits = __builtin_ctzll((digits ^ ASCII_ZEROS) | UINT64_C(1) << 56) & 56;

	store_le64(out, digits >> zero_bits);
	return out + 8 - zero_bits / 8;
}

char *put_long_unsigned(char *out, uint64_t value);

static inline char *put_unsigned(char *out, uint64_t value)
{
	if (value < 100000000)
		return put_short_unsigned(out, (uint32_t)value);
	return put_long_unsigned(out, value);
}

static inline char *put_signed(char *out, int64_t value)
{
	uint64_t sign = (uint64_t)(value >> 63);

	*out = '-';
	return put_unsigned(out + (sign & 1), ((uint64_t)value ^ sign) - sign);
}

/* In upper case, without a prefix. */
static inline char *put_hexadecimal(char *out, uint64_t value)
{
	unsigned zeros = __builtin_clzll(value | 1) / 4;

	value <<= 4 * zeros;
#ifdef __SSE2__
	__m128i bytes = _mm_set_epi64x(0, (int64_t)__builtin_bswap64(value));
	__m128i nibbles = _mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi64(bytes, 4), bytes),
					_mm_set1_epi8(15));
	__m128i letters = _mm_and_si128(_mm_cmpgt_epi8(nibbles, _mm_set1_epi8(9)),
					_mm_set1_epi8('A' - '9' - 1));

	_mm_storeu_si128((__m128i *)out,
			 _mm_add_epi8(_mm_add_epi8(nibbles, _mm_set1_epi8('0')), letters));
#else
	for (unsigned i = 0; i < 16 - zeros; i++, value <<= 4)
		out[i] = "0123456789ABCDEF"[value >> 60];
#endif
	return out + 16 - zeros;
}

/* A number in words, the least significant first. These two need WIDE_DIGITS_ROOM. */
char *put_wide_decimal(char *out, const uint64_t *words, size_t count, bool is_signed);
/* Its lowest `digit_count` digits, of `digit_bits` bits each; leading zeros only if `pads`. */
char *put_wide_digits(char *out, const uint64_t *words, size_t digit_count, unsigned digit_bits,
		      bool pads);

#endif
