/* Arithmetic on sizes and positions that cannot overflow. */
#ifndef BASE_ARITHMETIC_H
#define BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

/* Results stop here: beyond any file, yet two such values still add up within 64 bits. */
#define SATURATED (UINT64_C(1) << 62)

static inline uint64_t saturate(uint64_t value)
{
	return value < SATURATED ? value : SATURATED;
}

static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
	return saturate(saturate(a) + saturate(b));
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? SATURATED : saturate(product);
}

static inline bool is_power_of_two(uint64_t value)
{
	return value && !(value & (value - 1));
}

/* `position` is at most 2^63, and `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t position, uint64_t alignment)
{
	return (position + alignment - 1) & ~(alignment - 1);
}

/* The lowest `bits` bits set; all of them from 64 on. */
static inline uint64_t low_mask(uint64_t bits)
{
	return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

#endif
