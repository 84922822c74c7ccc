/* The public view of types, members, mappings and references. */
#include <tsdl/type.h>

#include "model/type.h"

static const char *const kind_names[] = {
	[TSDL_KIND_NONE] = "none",         [TSDL_KIND_UNSIGNED] = "unsigned",
	[TSDL_KIND_SIGNED] = "signed",     [TSDL_KIND_FLOAT] = "float",
	[TSDL_KIND_BOOLEAN] = "boolean",   [TSDL_KIND_BIT_ARRAY] = "bit array",
	[TSDL_KIND_BIT_MAP] = "bit map",   [TSDL_KIND_STRING] = "string",
	[TSDL_KIND_BLOB] = "BLOB",         [TSDL_KIND_NULL] = "null",
	[TSDL_KIND_STRUCT] = "structure",  [TSDL_KIND_UNION] = "union",
	[TSDL_KIND_ARRAY] = "array",       [TSDL_KIND_VARIANT] = "variant",
	[TSDL_KIND_OPTIONAL] = "optional",
};

tsdl_kind tsdl_type_kind(const tsdl_type *type)
{
	return type ? type->kind : TSDL_KIND_NONE;
}

const char *tsdl_kind_name(tsdl_kind kind)
{
	return (size_t)kind < sizeof kind_names / sizeof *kind_names ? kind_names[kind] : "none";
}

const char *tsdl_type_name(const tsdl_type *type)
{
	return type->name;
}

tsdl_span tsdl_type_span(const tsdl_type *type)
{
	return type->span;
}

const tsdl_attribute *tsdl_type_attributes(const tsdl_type *type)
{
	return type->attributes;
}

unsigned tsdl_type_roles(const tsdl_type *type)
{
	return type->roles;
}

bool tsdl_type_has_only_roles(const tsdl_type *type)
{
	return type_is_only_roles(type);
}

tsdl_extent tsdl_type_extent(const tsdl_type *type)
{
	return type->extent;
}

uint64_t tsdl_type_alignment(const tsdl_type *type)
{
	return type->alignment;
}

uint64_t tsdl_type_declared_alignment(const tsdl_type *type)
{
	return type->declared_alignment ? type->declared_alignment : 1;
}

bool tsdl_type_size(const tsdl_type *type, uint64_t *bits)
{
	if (bits && type->is_static)
		*bits = type->size;
	return type->is_static;
}

uint32_t tsdl_type_bits(const tsdl_type *type)
{
	return type->bits;
}

uint32_t tsdl_type_exponent_bits(const tsdl_type *type)
{
	return type->exponent_bits;
}

uint32_t tsdl_type_mantissa_bits(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_FLOAT ? type->bits - type->exponent_bits : 0;
}

tsdl_byte_order tsdl_type_byte_order(const tsdl_type *type)
{
	return type->byte_order;
}

bool tsdl_type_reverses_bits(const tsdl_type *type)
{
	return type->reverses_bits;
}

unsigned tsdl_type_base(const tsdl_type *type)
{
	return type->base ? type->base : 10;
}

const tsdl_clock *tsdl_type_clock(const tsdl_type *type)
{
	return type->clock;
}

bool tsdl_type_is_enumeration(const tsdl_type *type)
{
	return type->is_enumeration;
}

size_t tsdl_type_mapping_count(const tsdl_type *type)
{
	return type->mapping_count;
}

const tsdl_mapping *tsdl_type_mapping(const tsdl_type *type, size_t index)
{
	return index < type->mapping_count ? &type->mappings[index] : NULL;
}

tsdl_encoding tsdl_type_encoding(const tsdl_type *type)
{
	return type->encoding;
}

uint64_t tsdl_type_length(const tsdl_type *type)
{
	return type->extent == TSDL_EXTENT_FIXED ? type->length : 0;
}

const tsdl_attribute *tsdl_type_length_entry(const tsdl_type *type)
{
	return type->length_entry;
}

uint64_t tsdl_type_stride(const tsdl_type *type)
{
	return type->stride;
}

const char *tsdl_type_media_type(const tsdl_type *type)
{
	return type->media_type;
}

const tsdl_type *tsdl_type_element(const tsdl_type *type)
{
	return type->element;
}

const tsdl_reference *tsdl_type_reference(const tsdl_type *type)
{
	return type->reference;
}

const tsdl_range *tsdl_type_ranges(const tsdl_type *type, size_t *count)
{
	*count = type->range_count;
	return type->ranges;
}

bool tsdl_type_has_signed_ranges(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_SIGNED || type->has_signed_ranges;
}

size_t tsdl_type_member_count(const tsdl_type *type)
{
	return type->member_count;
}

const tsdl_member *tsdl_type_member(const tsdl_type *type, size_t index)
{
	return index < type->member_count ? &type->members[index] : NULL;
}

const tsdl_member *tsdl_type_find_member(const tsdl_type *type, const char *name)
{
	return type_find_displayed(type, name);
}

const tsdl_member *tsdl_type_find_declared_member(const tsdl_type *type, const char *name)
{
	return type_find_declared(type, name);
}

uint64_t tsdl_type_tail_gap(const tsdl_type *type)
{
	return type->tail_gap;
}

const char *tsdl_member_name(const tsdl_member *member)
{
	return member->name;
}

const char *tsdl_member_declared_name(const tsdl_member *member)
{
	return member->declared_name;
}

const tsdl_type *tsdl_member_type(const tsdl_member *member)
{
	return member->type;
}

tsdl_span tsdl_member_span(const tsdl_member *member)
{
	return member->span;
}

const char *tsdl_member_type_name(const tsdl_member *member)
{
	return member->named_type ? member->named_type->name : NULL;
}

tsdl_span tsdl_member_declaration_span(const tsdl_member *member)
{
	return member->declaration_span;
}

const char *tsdl_member_comment(const tsdl_member *member)
{
	return member->comment;
}

const tsdl_attribute *tsdl_member_attributes(const tsdl_member *member)
{
	return member->attributes;
}

bool tsdl_member_offset(const tsdl_member *member, uint64_t *bits)
{
	if (bits && member->has_offset)
		*bits = member->offset;
	return member->has_offset;
}

const tsdl_type *tsdl_member_bitfield_unit(const tsdl_member *member)
{
	return member->bitfield_unit;
}

uint64_t tsdl_member_gap(const tsdl_member *member)
{
	return member->gap;
}

const tsdl_range *tsdl_member_ranges(const tsdl_member *member, size_t *count)
{
	*count = member->range_count;
	return member->ranges;
}

const char *tsdl_mapping_label(const tsdl_mapping *mapping)
{
	return mapping->label;
}

const char *tsdl_mapping_comment(const tsdl_mapping *mapping)
{
	return mapping->comment;
}

tsdl_span tsdl_mapping_span(const tsdl_mapping *mapping)
{
	return mapping->span;
}

const tsdl_range *tsdl_mapping_ranges(const tsdl_mapping *mapping, size_t *count)
{
	*count = mapping->range_count;
	return mapping->ranges;
}

const char *tsdl_reference_text(const tsdl_reference *reference)
{
	return reference->text;
}

tsdl_span tsdl_reference_span(const tsdl_reference *reference)
{
	return reference->span;
}

bool tsdl_reference_origin(const tsdl_reference *reference, tsdl_scope *scope)
{
	if (scope && reference->is_absolute)
		*scope = reference->origin;
	return reference->is_absolute;
}

uint32_t tsdl_reference_levels_up(const tsdl_reference *reference)
{
	return reference->is_absolute ? 0 : reference->up;
}

size_t tsdl_reference_path_length(const tsdl_reference *reference)
{
	return reference->path_length;
}

const char *tsdl_reference_path_element(const tsdl_reference *reference, size_t index)
{
	return index < reference->path_length ? reference->path[index] : NULL;
}

const tsdl_type *tsdl_reference_target(const tsdl_reference *reference)
{
	return reference->target;
}

const tsdl_member *tsdl_reference_member(const tsdl_reference *reference)
{
	return reference->member;
}
