#include "base/digits.h"

#include "base/bignum.h"

#define TEN(head)                                                                                  \
	head "0", head "1", head "2", head "3", head "4", head "5", head "6", head "7", head "8",  \
		head "9"
#define HUNDRED(head)                                                                              \
	TEN(head "0"), TEN(head "1"), TEN(head "2"), TEN(head "3"), TEN(head "4"), TEN(head "5"),  \
		TEN(head "6"), TEN(head "7"), TEN(head "8"), TEN(head "9")
#define THOUSAND(head)                                                                             \
	HUNDRED(head "0"), HUNDRED(head "1"), HUNDRED(head "2"), HUNDRED(head "3"),                \
		HUNDRED(head "4"), HUNDRED(head "5"), HUNDRED(head "6"), HUNDRED(head "7"),        \
		HUNDRED(head "8"), HUNDRED(head "9")

const char four_digits[10000][4] = { THOUSAND("0"), THOUSAND("1"), THOUSAND("2"), THOUSAND("3"),
				     THOUSAND("4"), THOUSAND("5"), THOUSAND("6"), THOUSAND("7"),
				     THOUSAND("8"), THOUSAND("9") };

char *put_long_unsigned(char *out, uint64_t value)
{
	uint64_t high = value / 100000000;

	if (high < 100000000) {
		out = put_short_unsigned(out, (uint32_t)high);
	} else {
		out = put_short_unsigned(out, (uint32_t)(high / 100000000));
		out = put_eight_digits(out, high % 100000000);
	}
	return put_eight_digits(out, value % 100000000);
}

char *put_wide_decimal(char *out, const uint64_t *words, size_t count, bool is_signed)
{
	uint32_t groups[LIMIT_NUMBER_BITS / 26 + 8];
	size_t group_count = 0;
	struct bignum number;

	bignum_from_words(&number, words, count);
	if (is_signed && words[count - 1] >> 63) {
		struct bignum modulus;

		bignum_from_words(&modulus, &(uint64_t){ 1 }, 1);
		bignum_scale(&modulus, 2, 64 * count);
		bignum_subtract(&modulus, &number);
		bignum_copy(&number, &modulus);
		*out++ = '-';
	}
	do
		groups[group_count++] = bignum_divide(&number, 100000000);
	while (number.count);
	out = put_short_unsigned(out, groups[--group_count]);
	while (group_count)
		out = put_eight_digits(out, groups[--group_count]);
	return out;
}

char *put_wide_digits(char *out, const uint64_t *words, size_t digit_count, unsigned digit_bits,
		      bool pads)
{
	while (digit_count--) {
		unsigned digit = 0;

		for (size_t bit = (digit_count + 1) * digit_bits; bit-- > digit_count * digit_bits;)
			digit = digit << 1 | (words[bit / 64] >> bit % 64 & 1);
		pads |= digit || !digit_count;
		if (pads)
			*out++ = "0123456789ABCDEF"[digit];
	}
	return out;
}
