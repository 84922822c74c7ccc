/* Natural numbers large enough for the widest integer and for scaling a quadruple float. */
#ifndef BASE_BIGNUM_H
#define BASE_BIGNUM_H

#include <stddef.h>
#include <stdint.h>

/* No operation may grow a number beyond this. */
enum {
	BIGNUM_BITS = 32768
};

struct bignum {
	size_t count; /* the highest limb is not 0 */
	uint32_t limbs[BIGNUM_BITS / 32];
};

void bignum_from_words(struct bignum *number, const uint64_t *words, size_t count);
void bignum_copy(struct bignum *copy, const struct bignum *number);
size_t bignum_bit_length(const struct bignum *number);
int bignum_compare(const struct bignum *a, const struct bignum *b);
void bignum_add(struct bignum *sum, const struct bignum *other);
/* `other` is not the greater one. */
void bignum_subtract(struct bignum *difference, const struct bignum *other);
void bignum_multiply(struct bignum *product, uint32_t factor);
/* Multiplies by 2 or 10 to the power of `exponent`. */
void bignum_scale(struct bignum *product, unsigned base, uint64_t exponent);
/* Returns the remainder. */
uint32_t bignum_divide(struct bignum *quotient, uint32_t divisor);

#endif
