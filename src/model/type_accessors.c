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
	return type ? type->name : NULL;
}

tsdl_span tsdl_type_span(const tsdl_type *type)
{
	return type ? type->span : (tsdl_span){ 0 };
}

const tsdl_attribute *tsdl_type_attributes(const tsdl_type *type)
{
	return type ? type->attributes : NULL;
}

unsigned tsdl_type_roles(const tsdl_type *type)
{
	return type ? type->roles : 0;
}

bool tsdl_type_has_only_roles(const tsdl_type *type)
{
	return type && type_is_only_roles(type);
}

tsdl_extent tsdl_type_extent(const tsdl_type *type)
{
	return type ? type->extent : 0;
}

uint64_t tsdl_type_alignment(const tsdl_type *type)
{
	return type ? type->alignment : 0;
}

uint64_t tsdl_type_declared_alignment(const tsdl_type *type)
{
	if (!type)
		return 0;
	return type->declared_alignment ? type->declared_alignment : 1;
}

bool tsdl_type_size(const tsdl_type *type, uint64_t *bits)
{
	if (!type)
		return false;
	if (bits && type->is_static)
		*bits = type->size;
	return type->is_static;
}

uint32_t tsdl_type_bits(const tsdl_type *type)
{
	return type ? type->bits : 0;
}

uint32_t tsdl_type_exponent_bits(const tsdl_type *type)
{
	return type ? type->exponent_bits : 0;
}

uint32_t tsdl_type_mantissa_bits(const tsdl_type *type)
{
	return type && type->kind == TSDL_KIND_FLOAT ? type->bits - type->exponent_bits : 0;
}

tsdl_byte_order tsdl_type_byte_order(const tsdl_type *type)
{
	return type ? type->byte_order : 0;
}

bool tsdl_type_reverses_bits(const tsdl_type *type)
{
	return type && type->reverses_bits;
}

unsigned tsdl_type_base(const tsdl_type *type)
{
	if (!type)
		return 0;
	return type->base ? type->base : 10;
}

const tsdl_clock *tsdl_type_clock(const tsdl_type *type)
{
	return type ? type->clock : NULL;
}

bool tsdl_type_is_enumeration(const tsdl_type *type)
{
	return type && type->is_enumeration;
}

size_t tsdl_type_mapping_count(const tsdl_type *type)
{
	return type ? type->mapping_count : 0;
}

const tsdl_mapping *tsdl_type_mapping(const tsdl_type *type, size_t index)
{
	return type && index < type->mapping_count ? &type->mappings[index] : NULL;
}

tsdl_encoding tsdl_type_encoding(const tsdl_type *type)
{
	return type ? type->encoding : 0;
}

uint64_t tsdl_type_length(const tsdl_type *type)
{
	return type && type->extent == TSDL_EXTENT_FIXED ? type->length : 0;
}

const tsdl_attribute *tsdl_type_length_entry(const tsdl_type *type)
{
	return type ? type->length_entry : NULL;
}

uint64_t tsdl_type_stride(const tsdl_type *type)
{
	return type ? type->stride : 0;
}

const char *tsdl_type_media_type(const tsdl_type *type)
{
	return type ? type->media_type : NULL;
}

const tsdl_type *tsdl_type_element(const tsdl_type *type)
{
	return type ? type->element : NULL;
}

const tsdl_reference *tsdl_type_reference(const tsdl_type *type)
{
	return type ? type->reference : NULL;
}

const tsdl_range *tsdl_type_ranges(const tsdl_type *type, size_t *count)
{
	if (!type) {
		*count = 0;
		return NULL;
	}
	*count = type->range_count;
	return type->ranges;
}

bool tsdl_type_has_signed_ranges(const tsdl_type *type)
{
	return type && (type->kind == TSDL_KIND_SIGNED || type->has_signed_ranges);
}

size_t tsdl_type_member_count(const tsdl_type *type)
{
	return type ? type->member_count : 0;
}

const tsdl_member *tsdl_type_member(const tsdl_type *type, size_t index)
{
	return type && index < type->member_count ? &type->members[index] : NULL;
}

const tsdl_member *tsdl_type_find_member(const tsdl_type *type, const char *name)
{
	return type ? type_find_displayed(type, name) : NULL;
}

const tsdl_member *tsdl_type_find_declared_member(const tsdl_type *type, const char *name)
{
	return type ? type_find_declared(type, name) : NULL;
}

uint64_t tsdl_type_tail_gap(const tsdl_type *type)
{
	return type ? type->tail_gap : 0;
}

const char *tsdl_member_name(const tsdl_member *member)
{
	return member ? member->name : NULL;
}

const char *tsdl_member_declared_name(const tsdl_member *member)
{
	return member ? member->declared_name : NULL;
}

const tsdl_type *tsdl_member_type(const tsdl_member *member)
{
	return member ? member->type : NULL;
}

tsdl_span tsdl_member_span(const tsdl_member *member)
{
	return member ? member->span : (tsdl_span){ 0 };
}

const char *tsdl_member_type_name(const tsdl_member *member)
{
	return member && member->named_type ? member->named_type->name : NULL;
}

tsdl_span tsdl_member_declaration_span(const tsdl_member *member)
{
	return member ? member->declaration_span : (tsdl_span){ 0 };
}

const char *tsdl_member_comment(const tsdl_member *member)
{
	return member ? member->comment : NULL;
}

const tsdl_attribute *tsdl_member_attributes(const tsdl_member *member)
{
	return member ? member->attributes : NULL;
}

bool tsdl_member_offset(const tsdl_member *member, uint64_t *bits)
{
	if (!member)
		return false;
	if (bits && member->has_offset)
		*bits = member->offset;
	return member->has_offset;
}

const tsdl_type *tsdl_member_bitfield_unit(const tsdl_member *member)
{
	return member ? member->bitfield_unit : NULL;
}

uint64_t tsdl_member_gap(const tsdl_member *member)
{
	return member ? member->gap : 0;
}

const tsdl_range *tsdl_member_ranges(const tsdl_member *member, size_t *count)
{
	if (!member) {
		*count = 0;
		return NULL;
	}
	*count = member->range_count;
	return member->ranges;
}

const char *tsdl_mapping_label(const tsdl_mapping *mapping)
{
	return mapping ? mapping->label : NULL;
}

const char *tsdl_mapping_comment(const tsdl_mapping *mapping)
{
	return mapping ? mapping->comment : NULL;
}

tsdl_span tsdl_mapping_span(const tsdl_mapping *mapping)
{
	return mapping ? mapping->span : (tsdl_span){ 0 };
}

const tsdl_range *tsdl_mapping_ranges(const tsdl_mapping *mapping, size_t *count)
{
	if (!mapping) {
		*count = 0;
		return NULL;
	}
	*count = mapping->range_count;
	return mapping->ranges;
}

const char *tsdl_reference_text(const tsdl_reference *reference)
{
	return reference ? reference->text : NULL;
}

tsdl_span tsdl_reference_span(const tsdl_reference *reference)
{
	return reference ? reference->span : (tsdl_span){ 0 };
}

bool tsdl_reference_origin(const tsdl_reference *reference, tsdl_scope *scope)
{
	if (!reference)
		return false;
	if (scope && reference->is_absolute)
		*scope = reference->origin;
	return reference->is_absolute;
}

uint32_t tsdl_reference_levels_up(const tsdl_reference *reference)
{
	if (!reference)
		return 0;
	return reference->is_absolute ? 0 : reference->up;
}

size_t tsdl_reference_path_length(const tsdl_reference *reference)
{
	return reference ? reference->path_length : 0;
}

const char *tsdl_reference_path_element(const tsdl_reference *reference, size_t index)
{
	return reference && index < reference->path_length ? reference->path[index] : NULL;
}

const tsdl_type *tsdl_reference_target(const tsdl_reference *reference)
{
	return reference ? reference->target : NULL;
}

const tsdl_member *tsdl_reference_member(const tsdl_reference *reference)
{
	return reference ? reference->member : NULL;
}
