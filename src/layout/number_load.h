/* How a number of at most 64 bits is taken from its bytes: load, swap, rotate, mask and extend. */
#ifndef LAYOUT_NUMBER_LOAD_H
#define LAYOUT_NUMBER_LOAD_H

#include "base/arithmetic.h"
#include "base/bits.h"
#include "model/type.h"

/* A zeroed one reads as 0. */
struct number_load {
	uint64_t mask; /* of its bits, once they are the lowest of a word */
	uint64_t sign; /* the highest of those if it is signed, otherwise 0 */
	uint8_t rotation;
	bool is_big_endian;
};

/* Whether a number that starts `skip` bits into a byte lies within one load of eight bytes. */
static inline bool number_fits_load(const tsdl_type *type, unsigned skip)
{
	return skip + type->bits <= 64;
}

/* For a number that fits a load. */
static ALWAYS_INLINE struct number_load number_load_of(const tsdl_type *type, unsigned skip)
{
	bool is_big_endian = type->byte_order == TSDL_BIG_ENDIAN;

	return (struct number_load){
		.mask = UINT64_MAX >> (64 - type->bits),
		.sign = (uint64_t)(type->kind == TSDL_KIND_SIGNED) << (type->bits - 1),
		.rotation = (uint8_t)(is_big_endian ? 64 - skip - type->bits : skip),
		.is_big_endian = is_big_endian,
	};
}

/* Its bits, without the sign. `bytes` is where it starts. */
static ALWAYS_INLINE uint64_t load_unsigned(const struct number_load *load, const uint8_t *bytes)
{
	uint64_t word = load_le64(bytes);

	if (load->is_big_endian)
		word = __builtin_bswap64(word);
	return rotate_right(word, load->rotation) & load->mask;
}

static ALWAYS_INLINE uint64_t load_number(const struct number_load *load, const uint8_t *bytes)
{
	return (load_unsigned(load, bytes) ^ load->sign) - load->sign;
}

/* For a number whose place within its byte is not known beforehand, or that takes nine bytes. */
static ALWAYS_INLINE uint64_t load_shifted_number(const tsdl_type *type, const uint8_t *bytes,
						  unsigned skip)
{
	struct number_load load = number_load_of(type, skip);

	if (G_LIKELY(number_fits_load(type, skip)))
		return load_number(&load, bytes);
	return (load_bits(bytes, skip, type->bits, load.is_big_endian) ^ load.sign) - load.sign;
}

#endif
