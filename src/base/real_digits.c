#include "base/real_digits.h"

#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/bignum.h"
#include "base/digits.h"

enum {
	LARGEST_BINARY_EXPONENT = 21000,
	LARGEST_POWER_OF_FIVE = 27
};

#define LOG10_OF_2 0.30102999566398120

/* A number between two integers. */
struct scaled {
	uint64_t whole;
	bool is_exact;
	int versus_half; /* how the fraction compares with 0.5 */
};

static uint64_t power_of(uint64_t base, unsigned exponent)
{
	uint64_t power = 1;

	for (; exponent; exponent /= 2, base *= base)
		if (exponent % 2)
			power *= base;
	return power;
}

/* a * b / 2^shift, for a shift from 1 to 63 and a result within 64 bits. */
static struct scaled scale(uint64_t a, uint64_t b, unsigned shift)
{
	uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
	uint64_t cross = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
	uint64_t other = (a & UINT32_MAX) * (b >> 32) + (cross & UINT32_MAX);
	uint64_t high = (a >> 32) * (b >> 32) + (cross >> 32) + (other >> 32);
	uint64_t fraction = (a * b) << (64 - shift), half = UINT64_C(1) << 63;

	return (struct scaled){
		.whole = high << (64 - shift) | (a * b) >> shift,
		.is_exact = !fraction,
		.versus_half = (fraction > half) - (fraction < half),
	};
}

static uint64_t round_to_even(struct scaled number)
{
	return number.whole + (number.versus_half > 0 || (!number.versus_half && number.whole % 2));
}

static char *put_run(char *out, const char *digits, int count)
{
	memcpy(out, digits, count);
	return out + count;
}

static char *put_zeros(char *out, int count)
{
	memset(out, '0', count);
	return out + count;
}

/* Writes 0.DIGITS * 10^point, without an exponent if `point` is from -3 to `widest`. */
static char *put_decimal(char *out, const char *digits, int count, int point, int widest,
			 const char *whole_suffix)
{
	while (count > 1 && digits[count - 1] == '0')
		count--;
	if (point < -3 || point > widest) {
		*out++ = digits[0];
		if (count > 1)
			out = put_run(g_stpcpy(out, "."), digits + 1, count - 1);
		out = g_stpcpy(out, point > 0 ? "e+" : "e-");
		return put_unsigned(put_zeros(out, abs(point - 1) < 10), abs(point - 1));
	}
	if (point <= 0)
		return put_run(put_zeros(put_run(out, "0.", 2), -point), digits, count);
	if (point >= count)
		return g_stpcpy(put_zeros(put_run(out, digits, count), point - count),
				whole_suffix);
	return put_run(put_run(put_run(out, digits, point), ".", 1), digits + point, count - point);
}

static char *put_scaled(char *out, uint64_t value, int decimals, int widest, const char *suffix)
{
	char digits[DIGITS_ROOM];
	int count = (int)(put_unsigned(digits, value) - digits);

	return put_decimal(out, digits, count, count - decimals, widest, suffix);
}

/*
 * Everyday magnitudes need no big numbers. Scaled so that the values which read back the same span
 * 1 to 10, they include at most one multiple of ten: that is the shortest, else the nearest one.
 */
static char *try_everyday(char *out, uint64_t significand, int exponent, bool is_binade_start)
{
	int decimals = exponent ? (-exponent * 78913 >> 18) + 1 : 0;
	int shift = 2 - exponent - decimals;

	if (exponent > 0 || decimals > LARGEST_POWER_OF_FIVE || shift < 1 || shift > 63)
		return NULL;
	uint64_t five = power_of(5, decimals);
	bool includes_ends = significand % 2 == 0;
	struct scaled below = scale(4 * significand - (is_binade_start ? 1 : 2), five, shift);
	struct scaled above = scale(4 * significand + 2, five, shift);
	uint64_t least = below.whole + !(below.is_exact && includes_ends);
	uint64_t most = above.whole - (above.is_exact && !includes_ends);
	uint64_t choice = most - most % 10;

	if (choice < least)
		choice = round_to_even(scale(4 * significand, five, shift));
	if (choice < least || choice > most)
		return NULL;
	return put_scaled(out, choice, decimals, 16, ".0");
}

/* Steele and White's method: the value is `rest` / `unit`, its neighbours' midpoints likewise. */
struct fraction {
	struct bignum rest, unit, below, above;
	bool includes_ends;
};

static void scale_numerators(struct fraction *fraction, unsigned base, uint64_t exponent)
{
	bignum_scale(&fraction->rest, base, exponent);
	bignum_scale(&fraction->below, base, exponent);
	bignum_scale(&fraction->above, base, exponent);
}

static void scale_fraction(struct fraction *fraction, unsigned base, int64_t exponent)
{
	if (exponent < 0)
		bignum_scale(&fraction->unit, base, -exponent);
	else
		scale_numerators(fraction, base, exponent);
}

static int compare_sum_with_unit(const struct fraction *fraction, const struct bignum *addend)
{
	struct bignum sum;

	bignum_copy(&sum, &fraction->rest);
	bignum_add(&sum, addend);
	return bignum_compare(&sum, &fraction->unit);
}

static bool may_round_up(const struct fraction *fraction)
{
	return compare_sum_with_unit(fraction, &fraction->above) >= !fraction->includes_ends;
}

static int generate_digits(struct fraction *fraction, char *digits)
{
	for (int count = 0;;) {
		int digit = 0;

		scale_numerators(fraction, 10, 1);
		for (; bignum_compare(&fraction->rest, &fraction->unit) >= 0; digit++)
			bignum_subtract(&fraction->rest, &fraction->unit);

		bool down =
			bignum_compare(&fraction->rest, &fraction->below) < fraction->includes_ends;
		bool up = may_round_up(fraction);

		if (up &&
		    (!down || compare_sum_with_unit(fraction, &fraction->rest) + digit % 2 > 0))
			digit++;
		digits[count++] = (char)('0' + digit);
		if (down || up)
			return count;
	}
}

char *put_shortest_real(char *out, const struct real *real)
{
	struct fraction fraction;
	char digits[WIDE_DIGITS_ROOM];

	if (real->class == REAL_NAN)
		return g_stpcpy(out, "NaN");
	if (real->is_negative)
		*out++ = '-';
	if (real->class == REAL_INFINITE)
		return g_stpcpy(out, "Infinity");
	bignum_from_words(&fraction.rest, real->significand, real->word_count);
	if (!fraction.rest.count)
		return g_stpcpy(out, "0.0");
	if (llabs(real->exponent) > LARGEST_BINARY_EXPONENT)
		return NULL;

	int64_t highest_bit = (int64_t)bignum_bit_length(&fraction.rest) - 1 + real->exponent;
	int point = (int)floor((double)highest_bit * LOG10_OF_2);

	fraction.includes_ends = real->significand[0] % 2 == 0;
	bignum_multiply(&fraction.rest, 4);
	bignum_from_words(&fraction.unit, &(uint64_t){ 4 }, 1);
	bignum_from_words(&fraction.above, &(uint64_t){ 2 }, 1);
	bignum_from_words(&fraction.below, &(uint64_t){ real->is_binade_start ? 1 : 2 }, 1);
	scale_fraction(&fraction, 2, real->exponent);
	scale_fraction(&fraction, 10, -point);
	for (; may_round_up(&fraction); point++)
		bignum_multiply(&fraction.unit, 10);
	return put_decimal(out, digits, generate_digits(&fraction, digits), point, 16, ".0");
}

static char *put_shortest(char *out, uint64_t word, unsigned bits, unsigned exponent_bits)
{
	unsigned fraction_bits = bits - 1 - exponent_bits;
	uint64_t fraction = word & low_mask(fraction_bits);
	int biased = (int)(word >> fraction_bits & low_mask(exponent_bits));
	int exponent = biased - (int)low_mask(exponent_bits - 1) - (int)fraction_bits;
	char *start = out + (word >> (bits - 1)), *end = NULL;
	struct real real;

	*out = '-';
	if (biased)
		end = try_everyday(start, fraction | UINT64_C(1) << fraction_bits, exponent,
				   !fraction);
	if (end)
		return end;
	real_unpack(&real, &word, bits, exponent_bits);
	return put_shortest_real(out, &real);
}

char *put_shortest_double(char *out, double value)
{
	uint64_t word;

	memcpy(&word, &value, sizeof word);
	return put_shortest(out, word, 64, 11);
}

char *put_shortest_float(char *out, float value)
{
	uint32_t word;

	memcpy(&word, &value, sizeof word);
	return put_shortest(out, word, 32, 8);
}

char *put_six_digits(char *out, double value)
{
	double size = fabs(value);
	uint64_t word;

	if (size >= 1.0 / 256 && size < 1e6) {
		memcpy(&word, &size, sizeof word);
		uint64_t significand = (word & low_mask(52)) | UINT64_C(1) << 52;
		int exponent = (int)(word >> 52) - 1075;
		int decimals = (size < 1e5) + (size < 1e4) + (size < 1e3) + (size < 100) +
			       (size < 10) + (size < 1) + (size * 10 < 1) + (size * 100 < 1);
		uint64_t digits = round_to_even(
			scale(significand, power_of(5, decimals), -exponent - decimals));

		*out = '-';
		return put_scaled(out + (value < 0), digits, decimals, 6, "");
	}
	if (size == 0)
		return g_stpcpy(out, signbit(value) ? "-0" : "0");
	return out + strlen(g_ascii_formatd(out, REAL_ROOM, "%g", value));
}
