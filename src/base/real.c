#include "base/real.h"

#include <glib.h>
#include <math.h>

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

static double magnitude(const struct real *real)
{
	int64_t length = 64 * (int64_t)real->word_count;

	while (length && !bit_at(real->significand, length - 1))
		length--;
	if (!length || length + real->exponent < -1080)
		return 0;
	if (length + real->exponent > 1024)
		return INFINITY;

	/* Rounds once, to the bits that a normal or subnormal double has room for. */
	int64_t dropped = MAX(MAX(length - 53, -1074 - real->exponent), 0);
	uint64_t kept = 0;
	bool is_half = false, is_more = false;

	for (int64_t i = length; i--;) {
		if (i >= dropped)
			kept = kept << 1 | bit_at(real->significand, i);
		else if (i == dropped - 1)
			is_half = bit_at(real->significand, i);
		else
			is_more |= bit_at(real->significand, i);
	}
	kept += is_half && (is_more || kept % 2);
	return ldexp((double)kept, (int)(real->exponent + dropped));
}

double real_to_double(const struct real *real)
{
	if (real->class == REAL_NAN)
		return real->is_negative ? -NAN : NAN;
	double value = real->class == REAL_INFINITE ? INFINITY : magnitude(real);

	return real->is_negative ? -value : value;
}
