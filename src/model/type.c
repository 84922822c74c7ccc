#include "model/type.h"

#include <glib.h>
#include <string.h>

#include "base/arithmetic.h"

enum {
	FEW_MEMBERS = 16
};

static struct indexed_range *add_ranges(struct indexed_range *out, const tsdl_range *ranges,
					size_t count, bool is_signed, size_t owner)
{
	for (size_t i = 0; i < count; i++)
		*out++ = (struct indexed_range){
			.lower = range_key(ranges[i].lower, is_signed),
			.upper = range_key(ranges[i].upper, is_signed),
			.owner = (uint32_t)owner,
		};
	return out;
}

static void index_values(struct arena *arena, tsdl_type *type)
{
	size_t count = type->range_count;

	for (size_t i = 0; i < type->mapping_count; i++)
		count += type->mappings[i].range_count;
	for (size_t i = 0; i < type->member_count; i++)
		count += type->members[i].range_count;
	type->by_value = (struct range_index){ 0 };
	if (!count)
		return;

	struct indexed_range *ranges = arena_new(arena, struct indexed_range, count);
	struct indexed_range *next =
		add_ranges(ranges, type->ranges, type->range_count, type->has_signed_ranges, 0);

	for (size_t i = 0; i < type->mapping_count; i++)
		next = add_ranges(next, type->mappings[i].ranges, type->mappings[i].range_count,
				  type->kind == TSDL_KIND_SIGNED, i);
	for (size_t i = 0; i < type->member_count; i++)
		next = add_ranges(next, type->members[i].ranges, type->members[i].range_count,
				  type->has_signed_ranges, i);
	type->by_value = range_index_build(ranges, count);
}

static const char *name_of(const tsdl_member *member, bool is_displayed)
{
	return is_displayed ? member->name : member->declared_name;
}

struct name_order {
	const tsdl_member *members;
	bool is_displayed;
};

static int compare_names(const void *a, const void *b, void *data)
{
	const struct name_order *order = data;

	return g_strcmp0(name_of(&order->members[*(const uint32_t *)a], order->is_displayed),
			 name_of(&order->members[*(const uint32_t *)b], order->is_displayed));
}

static const uint32_t *sort_members(struct arena *arena, const tsdl_type *type, bool is_displayed)
{
	uint32_t *indexes = arena_new(arena, uint32_t, type->member_count);

	for (size_t i = 0; i < type->member_count; i++)
		indexes[i] = (uint32_t)i;
	g_qsort_with_data(indexes, (gint)type->member_count, sizeof *indexes, compare_names,
			  &(struct name_order){ type->members, is_displayed });
	return indexes;
}

static void index_names(struct arena *arena, tsdl_type *type)
{
	type->members_by_name = type->members_by_displayed_name = NULL;
	if (type->member_count <= FEW_MEMBERS)
		return;
	bool names_differ = false;

	for (size_t i = 0; i < type->member_count; i++)
		names_differ |= type->members[i].name != type->members[i].declared_name;
	type->members_by_name = sort_members(arena, type, false);
	type->members_by_displayed_name =
		names_differ ? sort_members(arena, type, true) : type->members_by_name;
}

static void inherit(tsdl_type *type, const tsdl_type *child)
{
	bool is_structure = type->kind == TSDL_KIND_STRUCT || type->kind == TSDL_KIND_UNION;
	bool is_choice = type->kind == TSDL_KIND_VARIANT || type->kind == TSDL_KIND_OPTIONAL;
	uint32_t reach = child->reach - (is_structure && child->reach);

	type->content |= child->content;
	type->depth = MAX(type->depth, child->depth + 1);
	type->reach = MAX(type->reach, reach);
	if (!is_choice)
		type->alignment = MAX(type->alignment, child->alignment);
}

static void seal_number(tsdl_type *type)
{
	type->is_static = type->extent == TSDL_EXTENT_FIXED;
	type->size = type->bits;
	type->is_plain = type->is_static && type->bits && type->bits <= 64 &&
			 !type->reverses_bits && !type->swaps_halves;
	if (!type->is_static)
		type->alignment = MAX(type->alignment, 8);
	if (type->bits % 8)
		type->content |= type->byte_order == TSDL_BIG_ENDIAN ? HOLDS_ODD_SIZE_BIG
								     : HOLDS_ODD_SIZE_LITTLE;
	if (type->alignment < 8)
		type->content |= type->byte_order == TSDL_BIG_ENDIAN ? HOLDS_ODD_START_BIG
								     : HOLDS_ODD_START_LITTLE;
}

static void seal_repetition(tsdl_type *type, uint64_t element_size, uint64_t element_alignment)
{
	type->stride = saturate(align_up(element_size, element_alignment));
	type->is_static = type->extent == TSDL_EXTENT_FIXED;
	if (type->is_static && type->length)
		type->size = saturating_add(saturating_multiply(type->length - 1, type->stride),
					    element_size);
}

static void seal_bytes(tsdl_type *type)
{
	uint64_t byte_alignment = type->element ? MAX(type->element->alignment, 8) : 8;

	type->alignment = MAX(type->alignment, byte_alignment);
	seal_repetition(type, 8, byte_alignment);
	if (type->is_static && type->length % code_unit_bytes(type->encoding))
		type->content |= HOLDS_PARTIAL_UNIT;
}

static void seal_array(tsdl_type *type)
{
	const tsdl_type *element = type->element;

	inherit(type, element);
	if (!element->is_static)
		return;
	seal_repetition(type, element->size, element->alignment);
	type->empty_count =
		saturating_multiply(type->length, element->empty_count + !element->size);
}

static void seal_members(tsdl_type *type)
{
	type->is_static = type->kind == TSDL_KIND_STRUCT;
	for (size_t i = 0; i < type->member_count; i++) {
		tsdl_member *member = &type->members[i];

		inherit(type, member->type);
		member->has_offset = type->is_static;
		member->offset = 0;
		if (!type->is_static)
			continue;
		member->offset = saturate(
			align_up(saturating_add(type->size, member->gap), member->type->alignment));
		type->is_static = member->type->is_static;
		type->size = saturating_add(member->offset, member->type->size);
		type->empty_count = saturating_add(
			type->empty_count,
			member->type->empty_count +
				(member->type->kind != TSDL_KIND_ARRAY && !member->type->size));
	}
	type->size = saturating_add(type->size, type->tail_gap);
}

void type_seal(struct arena *arena, tsdl_type *type)
{
	type->alignment = saturate(MAX(type->declared_alignment, 1));
	type->size = type->stride = type->empty_count = 0;
	type->is_static = type->is_plain = false;
	type->depth = 1;
	type->reach =
		type->reference && !type->reference->is_absolute ? type->reference->up + 1 : 0;
	type->content = type->clock ? HOLDS_CLOCK : 0;
	if (type->reference && type->reference->is_absolute)
		type->content |= HOLDS_ABSOLUTE_REFERENCE;
	if (!kind_is_compound(type->kind))
		type->content |= HOLDS_PLAIN_VALUE;

	if (kind_is_number(type->kind))
		seal_number(type);
	else if (type->kind == TSDL_KIND_STRING || type->kind == TSDL_KIND_BLOB)
		seal_bytes(type);
	else if (type->kind == TSDL_KIND_ARRAY)
		seal_array(type);
	else if (type->kind == TSDL_KIND_OPTIONAL)
		inherit(type, type->element);
	else if (type->kind == TSDL_KIND_NULL)
		type->is_static = true;
	else
		seal_members(type);

	if (!type->clock && !type->member_count &&
	    (!type->element || type->kind == TSDL_KIND_STRING))
		type->content |= HOLDS_UNCLOCKED_VALUE;
	if (type->roles)
		type->content =
			(type->content | HOLDS_ROLE) & ~(HOLDS_PLAIN_VALUE | HOLDS_UNCLOCKED_VALUE);
	if (!type->is_static)
		type->size = type->empty_count = 0;
	index_values(arena, type);
	index_names(arena, type);
}

const tsdl_type *type_new_broken(struct arena *arena, tsdl_kind kind)
{
	tsdl_type *type = arena_new(arena, tsdl_type, 1);

	type->kind = kind;
	type_seal(arena, type);
	type->content |= HOLDS_MISTAKE;
	return type;
}

tsdl_type *type_copy(struct arena *arena, const tsdl_type *type)
{
	tsdl_type *copy = arena_copy(arena, type, sizeof *type);

	if (type->member_count)
		copy->members =
			arena_copy(arena, type->members, type->member_count * sizeof(tsdl_member));
	return copy;
}

static const tsdl_member *find_member(const tsdl_type *type, const char *name, bool is_displayed)
{
	const uint32_t *sorted =
		is_displayed ? type->members_by_displayed_name : type->members_by_name;

	if (!sorted) {
		for (size_t i = 0; i < type->member_count; i++)
			if (g_strcmp0(name_of(&type->members[i], is_displayed), name) == 0)
				return &type->members[i];
		return NULL;
	}
	for (size_t low = 0, high = type->member_count; low < high;) {
		size_t middle = low + (high - low) / 2;
		const tsdl_member *member = &type->members[sorted[middle]];
		int order = g_strcmp0(name, name_of(member, is_displayed));

		if (order == 0)
			return member;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

const tsdl_member *type_find_declared(const tsdl_type *type, const char *declared_name)
{
	return find_member(type, declared_name, false);
}

const tsdl_member *type_find_displayed(const tsdl_type *type, const char *name)
{
	return find_member(type, name, true);
}
