#include "base/bignum.h"

#include <string.h>

static void trim(struct bignum *number)
{
	while (number->count && !number->limbs[number->count - 1])
		number->count--;
}

void bignum_from_words(struct bignum *number, const uint64_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		number->limbs[2 * i] = (uint32_t)words[i];
		number->limbs[2 * i + 1] = (uint32_t)(words[i] >> 32);
	}
	number->count = 2 * count;
	trim(number);
}

void bignum_copy(struct bignum *copy, const struct bignum *number)
{
	copy->count = number->count;
	memcpy(copy->limbs, number->limbs, number->count * sizeof *number->limbs);
}

size_t bignum_bit_length(const struct bignum *number)
{
	if (!number->count)
		return 0;
	return 32 * number->count - __builtin_clz(number->limbs[number->count - 1]);
}

int bignum_compare(const struct bignum *a, const struct bignum *b)
{
	if (a->count != b->count)
		return a->count < b->count ? -1 : 1;
	for (size_t i = a->count; i--;)
		if (a->limbs[i] != b->limbs[i])
			return a->limbs[i] < b->limbs[i] ? -1 : 1;
	return 0;
}

static uint64_t limb_at(const struct bignum *number, size_t index)
{
	return index < number->count ? number->limbs[index] : 0;
}

void bignum_add(struct bignum *sum, const struct bignum *other)
{
	uint64_t carry = 0;
	size_t i = 0;

	for (; i < sum->count || i < other->count || carry; i++) {
		carry += limb_at(sum, i) + limb_at(other, i);
		sum->limbs[i] = (uint32_t)carry;
		carry >>= 32;
	}
	sum->count = i;
}

void bignum_subtract(struct bignum *difference, const struct bignum *other)
{
	uint64_t borrow = 0;

	for (size_t i = 0; i < difference->count; i++) {
		uint64_t limb = difference->limbs[i] - limb_at(other, i) - borrow;

		difference->limbs[i] = (uint32_t)limb;
		borrow = limb >> 63;
	}
	trim(difference);
}

void bignum_multiply(struct bignum *product, uint32_t factor)
{
	uint64_t carry = 0;

	for (size_t i = 0; i < product->count; i++) {
		carry += (uint64_t)product->limbs[i] * factor;
		product->limbs[i] = (uint32_t)carry;
		carry >>= 32;
	}
	if (carry)
		product->limbs[product->count++] = (uint32_t)carry;
}

void bignum_scale(struct bignum *product, unsigned base, uint64_t exponent)
{
	while (exponent) {
		uint32_t factor = 1;

		for (; exponent && factor <= UINT32_MAX / base; exponent--)
			factor *= base;
		bignum_multiply(product, factor);
	}
}

uint32_t bignum_divide(struct bignum *quotient, uint32_t divisor)
{
	uint64_t remainder = 0;

	for (size_t i = quotient->count; i--;) {
		remainder = remainder << 32 | quotient->limbs[i];
		quotient->limbs[i] = (uint32_t)(remainder / divisor);
		remainder %= divisor;
	}
	trim(quotient);
	return (uint32_t)remainder;
}
