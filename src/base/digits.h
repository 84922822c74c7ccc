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

/* The eight digits of a value below 10^8, one to a byte, the first in the lowest. */
static inline uint64_t eight_digits(uint32_t value)
{
	uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (halves * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
	uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
	uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000F000F000F000F);

	return tens | (pairs - 10 * tens) << 8;
}

static inline char *put_eight_digits(char *out, uint32_t value)
{
	store_le64(out, eight_digits(value) | ASCII_ZEROS);
	return out + 8;
}

static inline char *put_nine_digits(char *out, uint32_t value)
{
	*out = (char)('0' + value / 100000000);
	return put_eight_digits(out + 1, value % 100000000);
}

static inline char *put_short_unsigned(char *out, uint32_t value)
{
	uint64_t digits = eight_digits(value);
	unsigned zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;

	store_le64(out, (digits | ASCII_ZEROS) >> 8 * zeros);
	return out + 8 - zeros;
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

static inline uint64_t eight_hex_digits(uint32_t value)
{
	uint64_t nibbles = value;

	nibbles = (nibbles | nibbles << 16) & UINT64_C(0x0000FFFF0000FFFF);
	nibbles = (nibbles | nibbles << 8) & UINT64_C(0x00FF00FF00FF00FF);
	nibbles = (nibbles | nibbles << 4) & UINT64_C(0x0F0F0F0F0F0F0F0F);

	uint64_t letters =
		(nibbles + UINT64_C(0x0606060606060606)) >> 4 & UINT64_C(0x0101010101010101);

	return __builtin_bswap64(nibbles + ASCII_ZEROS + 7 * letters);
}

/* In upper case, without a prefix. */
static inline char *put_hexadecimal(char *out, uint64_t value)
{
	unsigned zeros = __builtin_clzll(value | 1) / 4;

	value <<= 4 * zeros;
	store_le64(out, eight_hex_digits((uint32_t)(value >> 32)));
	store_le64(out + 8, eight_hex_digits((uint32_t)value));
	return out + 16 - zeros;
}

/* A number in words, the least significant first. These two need WIDE_DIGITS_ROOM. */
char *put_wide_decimal(char *out, const uint64_t *words, size_t count, bool is_signed);
/* Its lowest `digit_count` digits, of `digit_bits` bits each; leading zeros only if `pads`. */
char *put_wide_digits(char *out, const uint64_t *words, size_t digit_count, unsigned digit_bits,
		      bool pads);

#endif
