#include "decode/view.h"

#include "base/arithmetic.h"

void view_init(struct view *view, const uint64_t *stamp)
{
	*view = (struct view){ .stamp = stamp };
}

void view_clear(struct view *view)
{
	if (view->tape_capacity)
		g_free(view->tape);
	scratch_clear(&view->scratch.pieces);
}

bool view_reserve_tape(struct view *view, uint64_t slots)
{
	const uint64_t most = MIN(LIMIT_EVENT_BYTES, SIZE_MAX / 2) / sizeof(uint64_t);

	if (slots <= view->tape_capacity)
		return true;
	uint64_t capacity = MIN(MAX(slots, 2 * (uint64_t)view->tape_capacity), most);
	uint64_t *tape = slots <= most ? g_try_renew(uint64_t, view->tape, capacity) : NULL;

	if (!tape)
		return false;
	view->tape = tape;
	view->tape_capacity = (uint32_t)capacity;
	return true;
}

char *view_scratch(const struct view *view, size_t size)
{
	struct view *owner = (struct view *)(view->lender ? view->lender : view);

	if (owner->scratch.stamp != *owner->stamp)
		scratch_reset(&owner->scratch.pieces);
	owner->scratch.stamp = *owner->stamp;
	return scratch_take(&owner->scratch.pieces, size, true);
}

static void read_leb128(struct number *number, const uint8_t *bytes)
{
	uint8_t byte;

	number->bits = 0;
	number->words[0] = 0;
	do {
		unsigned shift = number->bits % 64;
		uint64_t *word = &number->words[number->bits / 64];

		byte = *bytes++;
		word[0] |= (uint64_t)(byte & 0x7F) << shift;
		if (shift >= 57)
			word[1] = (uint64_t)(byte & 0x7F) >> (64 - shift);
		number->bits += 7;
	} while (byte & 0x80);
}

static void read_fixed(struct number *number, const struct view *view, const tsdl_type *type,
		       uint64_t position)
{
	bool is_big_endian = type->byte_order == TSDL_BIG_ENDIAN;

	number->bits = type->bits;
	number->words[0] = 0;
	for (unsigned done = 0; done < type->bits; done += 64) {
		unsigned bits = MIN(type->bits - done, 64);
		uint64_t start = position + (is_big_endian ? type->bits - done - bits : done);

		number->words[done / 64] =
			load_bits(view_bytes(view, start), start % 8, bits, is_big_endian);
	}
	if (type->swaps_halves)
		number->words[0] = rotate_right(number->words[0], 32);
	for (unsigned low = 0; type->reverses_bits && low < type->bits / 2; low++) {
		unsigned high = type->bits - 1 - low;
		uint64_t differ = (number->words[low / 64] >> low % 64 ^
				   number->words[high / 64] >> high % 64) &
				  1;

		number->words[low / 64] ^= differ << low % 64;
		number->words[high / 64] ^= differ << high % 64;
	}
}

void number_read(struct number *number, const struct view *view, const tsdl_type *type,
		 uint64_t position)
{
	if (type->extent == TSDL_EXTENT_TERMINATED)
		read_leb128(number, view_bytes(view, position));
	else
		read_fixed(number, view, type, position);
	number->count = MAX((number->bits + 63) / 64, 1);

	uint64_t *top = &number->words[number->count - 1];
	bool is_signed = type->kind == TSDL_KIND_SIGNED;

	if (is_signed && number->bits % 64)
		*top = sign_extend(*top, number->bits % 64);
	top[1] = is_signed && *top >> 63 ? UINT64_MAX : 0;
}

bool number_fits_word(const struct number *number, const tsdl_type *type)
{
	uint64_t extension =
		type->kind == TSDL_KIND_SIGNED && number->words[0] >> 63 ? UINT64_MAX : 0;

	for (size_t i = 1; i < number->count; i++)
		if (number->words[i] != extension)
			return false;
	return true;
}
