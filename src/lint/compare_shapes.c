/* How two types differ in themselves: in kind, size, byte order, encoding or role. */
#include <string.h>

#include "encode/value.h"
#include "lint/compare.h"

/* Types with the same description decode alike, so a bit array is an unsigned integer. */
static const char *describe_kind(const tsdl_type *type)
{
	if (type->kind == TSDL_KIND_NONE)
		return "nothing";
	return type->kind == TSDL_KIND_BIT_ARRAY ? "an unsigned integer" : type_description(type);
}

static const char *describe_extent(const tsdl_type *type)
{
	if (type->extent == TSDL_EXTENT_FIXED)
		return "a fixed length";
	return type->extent == TSDL_EXTENT_REFERENCED ? "a length in another field"
						      : "an end that its own bytes mark";
}

/* ASCII is read as UTF-8. */
static const char *describe_encoding(const tsdl_type *type)
{
	switch (type->encoding) {
	case TSDL_ENCODING_UTF16_LE:
		return "UTF-16LE";
	case TSDL_ENCODING_UTF16_BE:
		return "UTF-16BE";
	case TSDL_ENCODING_UTF32_LE:
		return "UTF-32LE";
	case TSDL_ENCODING_UTF32_BE:
		return "UTF-32BE";
	default:
		return "UTF-8";
	}
}

static const char *describe_role(unsigned roles)
{
	static const char *const names[] = {
		"magic number",
		"UUID",
		"stream class id",
		"stream instance id",
		"packet size",
		"content size",
		"time",
		"end time",
		"count of discarded events",
		"sequence number",
		"width of the sequence number",
		"checksum",
		"checksum scheme",
		"compression scheme",
		"encryption scheme",
		"event id",
	};
	size_t bit = (size_t)g_bit_nth_lsf(roles, -1);

	return bit < G_N_ELEMENTS(names) ? names[bit] : "special value";
}

/* Each of these returns NULL, or the end of a sentence about the field. */

static char *kind_difference(const tsdl_type *old, const tsdl_type *new)
{
	if (strcmp(describe_kind(old), describe_kind(new)) != 0)
		return g_strdup_printf("is %s instead of %s", describe_kind(new),
				       describe_kind(old));
	if (old->extent != new->extent && !kind_is_choice(old->kind))
		return g_strdup_printf("has %s instead of %s", describe_extent(new),
				       describe_extent(old));
	return NULL;
}

static char *number_difference(const tsdl_type *old, const tsdl_type *new, struct phase start)
{
	bool is_one_byte = old->bits == 8 && start.modulus >= 8 && start.remainder % 8 == 0;

	if (old->bits != new->bits)
		return g_strdup_printf("has %u bits instead of %u", new->bits, old->bits);
	if (old->exponent_bits != new->exponent_bits)
		return g_strdup_printf("has an exponent of %u bits instead of %u",
				       new->exponent_bits, old->exponent_bits);
	if (old->byte_order != new->byte_order && old->bits && !is_one_byte)
		return g_strdup(new->byte_order == TSDL_BIG_ENDIAN
					? "is big-endian instead of little-endian"
					: "is little-endian instead of big-endian");
	if (old->reverses_bits != new->reverses_bits)
		return g_strdup("has the opposite bit order");
	if (old->is_enumeration != new->is_enumeration && !old->roles)
		return g_strdup(new->is_enumeration ? "is now an enumeration"
						    : "is no longer an enumeration");
	return NULL;
}

static char *length_difference(const tsdl_type *old, const tsdl_type *new)
{
	bool is_string = old->kind == TSDL_KIND_STRING;

	if (old->extent == TSDL_EXTENT_FIXED && old->length != new->length)
		return g_strdup_printf("has %" PRIu64 " %s instead of %" PRIu64, new->length,
				       old->kind == TSDL_KIND_ARRAY ? "elements" : "bytes",
				       old->length);
	if (is_string && g_strcmp0(describe_encoding(old), describe_encoding(new)) != 0)
		return g_strdup_printf("is %s instead of %s", describe_encoding(new),
				       describe_encoding(old));
	if (is_string && old->stride != new->stride)
		return g_strdup_printf("has a character every %" PRIu64 " bits instead of %" PRIu64,
				       new->stride, old->stride);
	if (old->tail_gap != new->tail_gap)
		return g_strdup_printf("ends in %" PRIu64
				       " bits of bitfield padding instead of %" PRIu64,
				       new->tail_gap, old->tail_gap);
	return NULL;
}

static bool moves_clock(const struct side *side, const tsdl_type *type)
{
	return type->clock && side->stream_class && type->clock == side->stream_class->clock &&
	       !(type->roles & TIME_ROLES);
}

/* A UUID is only checked, and changes no event. */
static char *role_difference(const struct comparison *comparison, const tsdl_type *old,
			     const tsdl_type *new)
{
	unsigned changed = (old->roles ^ new->roles) & ~(unsigned)TSDL_ROLE_UUID;
	bool moves = moves_clock(&comparison->new, new);

	if (changed & old->roles)
		return g_strdup_printf("no longer gives the %s",
				       describe_role(changed & old->roles));
	if (changed)
		return g_strdup_printf("now gives the %s", describe_role(changed));
	if (moves != moves_clock(&comparison->old, old) && !comparison->has_full_times)
		return g_strdup_printf("%s moves the clock for the events after it",
				       moves ? "now" : "no longer");
	return NULL;
}

static const tsdl_clock *clock_of(const struct side *side, const tsdl_type *type)
{
	return type->clock ? type->clock : side->stream_class->clock;
}

static unsigned base_of(const tsdl_type *type)
{
	return type->base ? type->base : 10;
}

bool compare_shapes(struct comparison *comparison, const tsdl_type *old, const tsdl_type *new,
		    struct places places, struct phase start)
{
	/* It is an array in TSDL, and a BLOB in CTF 2. */
	if (((old->roles | new->roles) & TSDL_ROLE_UUID) && old->size == new->size)
		return false;

	g_autofree char *difference = kind_difference(old, new);
	bool can_pair = !difference;

	if (!difference)
		difference = kind_is_number(old->kind) ? number_difference(old, new, start)
						       : length_difference(old, new);
	if (!difference)
		difference = role_difference(comparison, old, new);
	if (difference)
		report_field(comparison, CHANGED_TYPE, places, "%s", difference);
	else if (old->roles & TIME_ROLES)
		compare_clocks(comparison, clock_of(&comparison->old, old),
			       clock_of(&comparison->new, new));
	else if (old->kind == new->kind && kind_is_integer(old->kind) &&
		 base_of(old) != base_of(new))
		report_field(comparison, COMPATIBLE_CHANGE, places,
			     "is shown in base %u instead of %u", base_of(new), base_of(old));
	return can_pair && old->is_enumeration == new->is_enumeration;
}
