/* Numbers, strings and BLOBs as bits, and the values of the fields that have a role. */
#include <inttypes.h>

#include "base/real.h"
#include "decode/engine.h"
#include "encode/walk.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

enum {
	LONGEST_LEB128_WORD = 10,
	/* These count on in their low bits; the others must fit. */
	WRAPPING_ROLES = TSDL_ROLE_TIME | TSDL_ROLE_END_TIME | TSDL_ROLE_DISCARDED_EVENTS |
			 TSDL_ROLE_SEQUENCE_NUMBER | TSDL_ROLE_EVENT_CLASS_ID,
};

bool walk_skip(struct walk *walk, uint64_t bits)
{
	struct bit_buffer *buffer = &walk->encoder->buffer;

	if (G_UNLIKELY(bits > walk->limit - buffer->position))
		return walk_fail(walk, g_strdup(walk->event_class
							? "the event exceeds the limit of 2 GiB"
							: "the packet's header and context exceed "
							  "the limit of 1 GiB"));
	return G_LIKELY(bit_buffer_move(buffer, buffer->position + bits)) ||
	       walk_fail(walk, g_strdup("there is not enough memory for it"));
}

/* Passes whole bytes, and returns the first, or NULL. */
static uint8_t *take_bytes(struct walk *walk, uint64_t count)
{
	const struct bit_buffer *buffer = &walk->encoder->buffer;
	uint64_t start = buffer->position;

	return walk_skip(walk, saturating_multiply(count, 8)) ? bit_buffer_at(buffer, start) : NULL;
}

/* The content is written plain, so the schemes and the checksum are 0. */
static uint64_t value_of_role(const struct encoder *encoder, unsigned roles)
{
	const struct role_values *values = &encoder->roles;

	switch (roles & -roles) {
	case TSDL_ROLE_MAGIC:
		return PACKET_MAGIC;
	case TSDL_ROLE_STREAM_CLASS_ID:
		return encoder->stream_class->id;
	case TSDL_ROLE_STREAM_ID:
		return values->stream_id;
	case TSDL_ROLE_PACKET_SIZE:
		return values->packet_size;
	case TSDL_ROLE_CONTENT_SIZE:
		return values->content_size;
	case TSDL_ROLE_TIME:
		return values->time;
	case TSDL_ROLE_END_TIME:
		return values->end_time;
	case TSDL_ROLE_DISCARDED_EVENTS:
		return values->discarded;
	case TSDL_ROLE_SEQUENCE_NUMBER:
		return values->sequence;
	case TSDL_ROLE_EVENT_CLASS_ID:
		return values->event_id;
	default:
		return 0;
	}
}

static bool fill_role(struct walk *walk, const tsdl_type *type, struct value *value)
{
	uint64_t word = value_of_role(walk->encoder, type->roles);

	value->kind = VALUE_FILLED;
	value->word = type->bits ? word & low_mask(type->bits) : word;
	if (value->word == word || type->roles & WRAPPING_ROLES)
		return true;
	return walk_fail(walk,
			 g_strdup_printf("%" PRIu64 " does not fit in %u bits", word, type->bits));
}

static unsigned bit_of(const struct value *value, const tsdl_type *type, size_t index)
{
	return value_word(value, type, index / 64) >> index % 64 & 1;
}

/* Returns the number of bits that it holds, or 0. */
static unsigned put_leb128(struct walk *walk, const tsdl_type *type, const struct value *value)
{
	size_t length = 64 * (value->kind == VALUE_WIDE ? value->count : 1);
	unsigned sign = bit_of(value, type, length);

	while (length && bit_of(value, type, length - 1) == sign)
		length--;
	/* The start of a packet is written again when it is closed, and must keep its size. */
	size_t count = type->roles && !walk->event_class
			       ? LONGEST_LEB128_WORD
			       : MAX((length + (type->kind == TSDL_KIND_SIGNED) + 6) / 7, 1);
	uint8_t *bytes = take_bytes(walk, count);

	for (size_t i = 0; bytes && i < count; i++) {
		bytes[i] = i + 1 < count ? 0x80 : 0;
		for (unsigned bit = 0; bit < 7; bit++)
			bytes[i] |= bit_of(value, type, 7 * i + bit) << bit;
	}
	return bytes ? 7 * (unsigned)count : 0;
}

static void store_unusual(const struct bit_buffer *buffer, uint64_t position, const tsdl_type *type,
			  const struct value *value)
{
	bool is_big_endian = type->byte_order == TSDL_BIG_ENDIAN;

	for (unsigned done = 0; done < type->bits; done += 64) {
		unsigned bits = MIN(type->bits - done, 64);
		uint64_t start = position + (is_big_endian ? type->bits - done - bits : done);
		uint64_t word = type->reverses_bits ? 0 : value_word(value, type, done / 64);

		for (unsigned i = 0; type->reverses_bits && i < bits; i++)
			word |= (uint64_t)bit_of(value, type, type->bits - 1 - done - i) << i;
		store_bits(bit_buffer_at(buffer, start), start % 8, bits, is_big_endian,
			   type->swaps_halves ? rotate_right(word, 32) : word);
	}
}

static unsigned put_fixed(struct walk *walk, const tsdl_type *type, const struct value *value)
{
	struct encoder *encoder = walk->encoder;
	uint64_t position = encoder->buffer.position;

	if (position % 8 && type->byte_order != encoder->byte_order)
		return walk_fail(walk, g_strdup("it would share a byte with a field of the other "
						"byte order"));
	if (!walk_skip(walk, type->bits))
		return 0;
	encoder->byte_order = type->byte_order;
	if (G_LIKELY(type->is_plain))
		store_bits(bit_buffer_at(&encoder->buffer, position), position % 8, type->bits,
			   type->byte_order == TSDL_BIG_ENDIAN, value->word);
	else
		store_unusual(&encoder->buffer, position, type, value);
	return type->bits;
}

/* Does to the id and the clock what a reader will do. */
static void apply_effects(struct walk *walk, const tsdl_type *type, uint64_t word, unsigned bits)
{
	struct encoder *encoder = walk->encoder;
	const tsdl_clock *clock = encoder->stream_class->clock;

	if (type->roles & TSDL_ROLE_EVENT_CLASS_ID) {
		walk->event_id = word;
		walk->has_event_id = true;
	}
	if (!clock || (type->clock && !clocks_are_same(type->clock, clock)))
		return;
	if (type->roles & TSDL_ROLE_TIME || (type->clock && !(type->roles & TSDL_ROLE_END_TIME)))
		encoder->clock += (word - encoder->clock) & low_mask(bits);
}

bool walk_number(struct walk *walk, const tsdl_type *type, struct value *value)
{
	static const struct value zero = { .kind = VALUE_NUMBER };

	if (type->roles && (value->kind == VALUE_UNSET || value->kind == VALUE_FILLED) &&
	    !fill_role(walk, type, value))
		return false;
	if (G_UNLIKELY(value->kind == VALUE_UNSET)) {
		if (!walk->is_second_pass)
			walk->needs_second_pass = true;
		else if (walk->scope == TSDL_SCOPE_PACKET_HEADER)
			value_set_word(value, 0);
		else
			return walk_fail_missing(walk, type);
	}
	const struct value *number = value->kind == VALUE_UNSET ? &zero : value;
	unsigned bits = (type->bits ? put_fixed : put_leb128)(walk, type, number);

	if (type->roles || type->clock)
		apply_effects(walk, type, value_word(number, type, 0), bits);
	return bits;
}

bool walk_uuid(struct walk *walk, const tsdl_type *type)
{
	const tsdl_metadata *metadata = walk->encoder->stream_class->metadata;
	uint8_t *bytes = take_bytes(walk, type->size / 8);

	if (bytes && metadata->has_uuid)
		memcpy(bytes, metadata->uuid, MIN(type->size / 8, UUID_SIZE));
	return bytes;
}

/*
 * Outputs show an ill-formed byte as U+FFFD, which takes three. Makes each such a byte again, so
 * that text which came out of a field fits back in. Returns whether there was any.
 */
static bool shrink_replacements(struct walk *walk, const tsdl_type *type, struct value *value)
{
	const size_t length = strlen(REPLACEMENT_CHARACTER);

	if (type->kind != TSDL_KIND_STRING || code_unit_bytes(type->encoding) > 1 || !value->bytes)
		return false;
	uint8_t *bytes = arena_alloc(walk->values->arena, value->count);
	size_t count = 0, old_count = value->count;

	for (size_t i = 0; i < old_count; count++) {
		bool is_replaced = old_count - i >= length &&
				   memcmp(value->bytes + i, REPLACEMENT_CHARACTER, length) == 0;

		bytes[count] = is_replaced ? 0xFF : value->bytes[i];
		i += is_replaced ? length : 1;
	}
	value->bytes = bytes;
	value->count = count;
	return count < old_count;
}

static bool settle_room(struct walk *walk, const tsdl_type *type, struct value *value,
			uint64_t *room)
{
	bool may_exceed = type->kind == TSDL_KIND_STRING || !value->bytes;

	*room = value->count;
	if (type->extent == TSDL_EXTENT_TERMINATED) {
		*room += code_unit_bytes(type->encoding);
		return true;
	}
	return walk_settle_length(walk, type, room, may_exceed) ||
	       (shrink_replacements(walk, type, value) && settle_room(walk, type, value, room));
}

bool walk_bytes(struct walk *walk, const tsdl_type *type, struct value *value)
{
	size_t stride = type->stride / 8;
	uint64_t room;

	if (value->kind == VALUE_UNSET) {
		if (walk->scope != TSDL_SCOPE_PACKET_HEADER && !type->roles)
			return walk_fail_missing(walk, type);
		*value = (struct value){ .kind = VALUE_BYTES };
	}
	if (!settle_room(walk, type, value, &room))
		return false;
	uint8_t *bytes = take_bytes(walk, room ? saturating_multiply(room - 1, stride) + 1 : 0);

	if (!bytes || !value->bytes)
		return bytes;
	if (stride == 1)
		memcpy(bytes, value->bytes, value->count);
	for (size_t i = 0; stride > 1 && i < value->count; i++)
		bytes[i * stride] = value->bytes[i];
	return true;
}
