/* Binary floating-point numbers of any width: their parts, and the nearest double. */
#ifndef BASE_REAL_H
#define BASE_REAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/bounds.h"

/* One more than the widest number needs, for the digits that octal adds. */
enum {
	NUMBER_WORDS = LIMIT_NUMBER_BITS / 64 + 1
};

enum real_class {
	REAL_FINITE,
	REAL_INFINITE,
	REAL_NAN
};

/* A finite one is `significand` * 2^`exponent`. */
struct real {
	enum real_class class;
	bool is_negative;
	bool is_binade_start; /* the next smaller value is half as far away as the next greater */
	int64_t exponent;     /* clamped to +-2^40 */
	size_t word_count;
	uint64_t significand[NUMBER_WORDS];
};

/* Splits the `bits` bits in `words`, laid out as in IEEE 754. */
void real_unpack(struct real *real, const uint64_t *words, unsigned bits, unsigned exponent_bits);
/*
 * The reverse, into NUMBER_WORDS words: rounds to the nearest value of that format, ties to even.
 * Returns false if the format has no room for the number.
 */
bool real_pack(const struct real *real, uint64_t *words, unsigned bits, unsigned exponent_bits);
double real_to_double(const struct real *real);

#endif
