#include "base/real.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"

#define FARTHEST_EXPONENT (INT64_C(1) << 40)

static unsigned bit_at(const uint64_t *words, size_t index)
{
	return words[index / 64] >> index % 64 & 1;
}

void real_unpack(struct real *real, const uint64_t *words, unsigned bits, unsigned exponent_bits)
{
	unsigned fraction_bits = bits - 1 - exponent_bits;
	/* The exponent field less 2^(exponent_bits - 1), read from its highest bit down. */
	int64_t centred = (int64_t)bit_at(words, bits - 2) - 1;
	unsigned ones = bit_at(words, bits - 2);
	bool has_fraction = false;

	for (unsigned i = bits - 2; i-- > fraction_bits;) {
		centred = CLAMP(2 * centred + bit_at(words, i), -FARTHEST_EXPONENT,
				FARTHEST_EXPONENT);
		ones += bit_at(words, i);
	}
	real->is_negative = bit_at(words, bits - 1);
	real->word_count = fraction_bits / 64 + 1;
	for (size_t i = 0; i < real->word_count; i++) {
		real->significand[i] = words[i] & low_mask(fraction_bits - 64 * i);
		has_fraction |= real->significand[i] != 0;
	}
	real->class = ones < exponent_bits ? REAL_FINITE : has_fraction ? REAL_NAN : REAL_INFINITE;
	real->is_binade_start = !has_fraction && ones > bit_at(words, fraction_bits);
	real->exponent = centred + (ones ? 1 : 2) - (int64_t)fraction_bits;
	if (ones)
		real->significand[fraction_bits / 64] |= UINT64_C(1) << fraction_bits % 64;
}

static int64_t significand_length(const struct real *real)
{
	int64_t length = 64 * (int64_t)real->word_count;

	while (length && !bit_at(real->significand, length - 1))
		length--;
	return length;
}

static void put_bit(uint64_t *words, size_t index, bool bit)
{
	words[index / 64] &= ~(UINT64_C(1) << index % 64);
	words[index / 64] |= (uint64_t)bit << index % 64;
}

/* Stores the significand without its lowest `dropped` bits, which may be fewer than none. */
static void round_significand(const struct real *real, int64_t length, int64_t dropped,
			      uint64_t *words)
{
	bool is_half = false, is_more = false;

	for (int64_t i = 0; i < length; i++) {
		if (i >= dropped)
			put_bit(words, i - dropped, bit_at(real->significand, i));
		else if (i == dropped - 1)
			is_half = bit_at(real->significand, i);
		else
			is_more |= bit_at(real->significand, i);
	}
	if (is_half && (is_more || words[0] % 2))
		while (!++*words)
			words++;
}

bool real_pack(const struct real *real, uint64_t *words, unsigned bits, unsigned exponent_bits)
{
	unsigned fraction_bits = bits - 1 - exponent_bits;
	int64_t bias = (int64_t)low_mask(MIN(exponent_bits - 1, 41));
	int64_t length = real->class == REAL_FINITE ? significand_length(real) : 0;
	int64_t exponent = MAX(real->exponent + length - 1, 1 - bias);

	memset(words, 0, NUMBER_WORDS * sizeof *words);
	round_significand(real, length, exponent - fraction_bits - real->exponent, words);

	bool has_carried = bit_at(words, fraction_bits + 1);
	bool is_normal = has_carried || bit_at(words, fraction_bits);
	/* As in real_unpack(): the exponent field less 2^(exponent_bits - 1). */
	int64_t centred = exponent + has_carried - 1;

	for (unsigned i = 0; i < exponent_bits; i++) {
		bool bit = (centred >> MIN(i, 63) & 1) != (i == exponent_bits - 1);

		put_bit(words, fraction_bits + i, real->class != REAL_FINITE || (is_normal && bit));
	}
	if (real->class == REAL_NAN && fraction_bits)
		put_bit(words, fraction_bits - 1, true);
	put_bit(words, bits - 1, real->is_negative);
	return real->class == REAL_NAN ? fraction_bits > 0 : !is_normal || centred < bias;
}

static double magnitude(const struct real *real)
{
	int64_t length = significand_length(real);

	if (!length || length + real->exponent < -1080)
		return 0;
	if (length + real->exponent > 1024)
		return INFINITY;

	/* Rounds once, to the bits that a normal or subnormal double has room for. */
	int64_t dropped = MAX(MAX(length - 53, -1074 - real->exponent), 0);
	uint64_t kept = 0;

	round_significand(real, length, dropped, &kept);
	return ldexp((double)kept, (int)(real->exponent + dropped));
}

double real_to_double(const struct real *real)
{
	if (real->class == REAL_NAN)
		return real->is_negative ? -NAN : NAN;
	double value = real->class == REAL_INFINITE ? INFINITY : magnitude(real);

	return real->is_negative ? -value : value;
}
