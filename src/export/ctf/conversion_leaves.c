/* The nearest form of a number, a string or a BLOB that the target format has. */
#include "base/arithmetic.h"
#include "base/bounds.h"
#include "ctf2/vocabulary.h"
#include "export/ctf/converter.h"

static void make_boolean_an_enumeration(struct converter *converter, tsdl_type *type)
{
	tsdl_range *ranges = arena_new(converter->arena, tsdl_range, 2);
	tsdl_mapping *mappings = arena_new(converter->arena, tsdl_mapping, 2);

	ranges[1] = (tsdl_range){ 1, low_mask(type->bits) };
	mappings[0] = (tsdl_mapping){ .label = "false", .ranges = ranges, .range_count = 1 };
	mappings[1] = (tsdl_mapping){ .label = "true", .ranges = ranges + 1, .range_count = 1 };
	type->is_enumeration = type->bits <= 64;
	type->mappings = mappings;
	type->mapping_count = type->is_enumeration ? 2 : 0;
}

/* These return whether the stored bits change. */

static bool convert_number_to_tsdl(struct converter *converter, tsdl_type *type)
{
	bool is_moved = !type->bits || type->reverses_bits || type->swaps_halves;

	if (!type->bits) {
		converter_note(converter, CHANGED_LEB128, type->span);
		type->extent = TSDL_EXTENT_FIXED;
		type->bits = 64;
		type->declared_alignment = 8;
		type->byte_order = converter->source->byte_order;
	}
	if (type->reverses_bits)
		converter_note(converter, CHANGED_BIT_ORDER, type->span);
	type->reverses_bits = type->swaps_halves = false;
	if (type->kind == TSDL_KIND_BOOLEAN) {
		converter_note(converter, CHANGED_BOOLEAN, type->span);
		make_boolean_an_enumeration(converter, type);
	} else if (type->kind == TSDL_KIND_BIT_MAP) {
		converter_note(converter, CHANGED_BIT_MAP, type->span);
		type->is_enumeration = false;
		type->mapping_count = 0;
		type->base = 16;
	}
	if (type->kind != TSDL_KIND_SIGNED && type->kind != TSDL_KIND_FLOAT)
		type->kind = TSDL_KIND_UNSIGNED;
	return is_moved;
}

static bool widen_float(struct converter *converter, tsdl_type *type)
{
	if (type->exponent_bits == ieee_exponent_bits(type->bits))
		return false;
	for (uint32_t bits = 16; bits <= LIMIT_NUMBER_BITS; bits += 16) {
		uint32_t exponent_bits = ieee_exponent_bits(bits);

		if (exponent_bits >= type->exponent_bits &&
		    bits - exponent_bits >= type->bits - type->exponent_bits) {
			converter_note(converter, CHANGED_FLOAT, type->span);
			type->bits = bits;
			type->exponent_bits = exponent_bits;
			return true;
		}
	}
	return false;
}

static bool convert_number(struct converter *converter, tsdl_type *type, bool simplifies)
{
	bool is_moved = false;

	if (type->roles && type->kind == TSDL_KIND_SIGNED)
		type->kind = TSDL_KIND_UNSIGNED;
	if (type->clock && !type->roles && simplifies) {
		converter_note(converter, CHANGED_CLOCK_FIELD, type->span);
		type->clock = NULL;
		is_moved = true;
	}
	if (type->clock)
		type->clock = g_hash_table_lookup(converter->clocks, type->clock->id);
	if (converter->request.format == TSDL_FORMAT_CTF1)
		return convert_number_to_tsdl(converter, type) || is_moved;
	if (type->kind == TSDL_KIND_FLOAT)
		return widen_float(converter, type);
	is_moved |= type->swaps_halves;
	type->swaps_halves = false;
	if (!type->bits && !kind_is_integer(type->kind))
		type->kind = TSDL_KIND_UNSIGNED;
	return is_moved;
}

static bool convert_string(struct converter *converter, tsdl_type *type)
{
	bool is_to_tsdl = converter->request.format == TSDL_FORMAT_CTF1;

	if (type->derivation || (is_to_tsdl && code_unit_bytes(type->encoding) > 1)) {
		converter_note(converter, type->derivation ? CHANGED_DERIVED_TEXT : CHANGED_TEXT,
			       type->span);
		*type = (tsdl_type){ .kind = TSDL_KIND_STRING,
				     .extent = TSDL_EXTENT_TERMINATED,
				     .encoding = TSDL_ENCODING_UTF8,
				     .span = type->span };
		return true;
	}
	if (is_to_tsdl || type->alignment <= 8)
		return false;
	converter_note(converter, CHANGED_PADDING, type->span);
	type->element = NULL;
	type->declared_alignment = 0;
	return true;
}

static bool make_blob_an_array(struct converter *converter, tsdl_type *type)
{
	tsdl_type byte = converter_integer(converter, 8);

	converter_note(converter, CHANGED_BLOB, type->span);
	byte.base = 16;
	byte.span = type->span;
	type->kind = TSDL_KIND_ARRAY;
	type->element = converter_seal(converter, &byte);
	return false;
}

bool convert_leaf(struct converter *converter, tsdl_type *type, bool simplifies)
{
	if (kind_is_number(type->kind))
		return convert_number(converter, type, simplifies);
	if (type->kind == TSDL_KIND_STRING)
		return convert_string(converter, type);
	if (type->kind == TSDL_KIND_NULL) {
		converter_note(converter, CHANGED_NULL, type->span);
		type->kind = TSDL_KIND_STRUCT;
		return false;
	}
	return converter->request.format == TSDL_FORMAT_CTF1 && !type->roles &&
	       make_blob_an_array(converter, type);
}
