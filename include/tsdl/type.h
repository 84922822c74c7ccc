/*
 * The types of fields. A type is shared by all its uses, and lives as long as its metadata. What a
 * type does not have, and whatever lies beyond a count, is NULL, 0 or false. Sizes, offsets and
 * alignments are in bits, and stop at 2^62.
 */
#ifndef TSDL_TYPE_H
#define TSDL_TYPE_H

#include <tsdl/enums.h>

TSDL_BEGIN_DECLS

/* TSDL_KIND_NONE for NULL, the type of what is absent. The other functions need a type. */
TSDL_API tsdl_kind tsdl_type_kind(const tsdl_type *type);
/* "unsigned", "signed", "float", "boolean", "bit array", "string", "structure" and so on. */
TSDL_API const char *tsdl_kind_name(tsdl_kind kind);
/* The name that declared it first, such as "uint32_t" or "struct packet_context". */
TSDL_API const char *tsdl_type_name(const tsdl_type *type);
TSDL_API tsdl_span tsdl_type_span(const tsdl_type *type);
/* An object: CTF 2's attributes, or those that TSDL does not define. */
TSDL_API const tsdl_attribute *tsdl_type_attributes(const tsdl_type *type);
/* A set of tsdl_role bits. */
TSDL_API unsigned tsdl_type_roles(const tsdl_type *type);
/* Whether it has a role, or holds only fields that have one. The exporters leave these out. */
TSDL_API bool tsdl_type_has_only_roles(const tsdl_type *type);
TSDL_API tsdl_extent tsdl_type_extent(const tsdl_type *type);
/* The alignment in effect, and the one that the type asks for apart from its children. */
TSDL_API uint64_t tsdl_type_alignment(const tsdl_type *type);
TSDL_API uint64_t tsdl_type_declared_alignment(const tsdl_type *type);
/* False if the size depends on the data. `bits` may be NULL. */
TSDL_API bool tsdl_type_size(const tsdl_type *type, uint64_t *bits);

/* Numbers: integers, floats, booleans, bit arrays and bit maps. A LEB128 integer has 0 bits. */
TSDL_API uint32_t tsdl_type_bits(const tsdl_type *type);
/* TSDL's exp_dig and mant_dig, which add up to the float's bits. */
TSDL_API uint32_t tsdl_type_exponent_bits(const tsdl_type *type);
TSDL_API uint32_t tsdl_type_mantissa_bits(const tsdl_type *type);
TSDL_API tsdl_byte_order tsdl_type_byte_order(const tsdl_type *type);
/* Whether CTF 2's bit order is the opposite of the byte order's own. */
TSDL_API bool tsdl_type_reverses_bits(const tsdl_type *type);
/* The base in which to show it: 2, 8, 10 or 16. */
TSDL_API unsigned tsdl_type_base(const tsdl_type *type);
/* The clock that it is mapped to. Without one, a time role means its stream class's clock. */
TSDL_API const tsdl_clock *tsdl_type_clock(const tsdl_type *type);
/* Whether its values are shown with labels: an enumeration or a bit map. */
TSDL_API bool tsdl_type_is_enumeration(const tsdl_type *type);
TSDL_API size_t tsdl_type_mapping_count(const tsdl_type *type);
TSDL_API const tsdl_mapping *tsdl_type_mapping(const tsdl_type *type, size_t index);

/* Of a string, or of a TSDL integer that holds a character. */
TSDL_API tsdl_encoding tsdl_type_encoding(const tsdl_type *type);
/* If the extent is fixed: the bytes of a string or BLOB, or the elements of an array. */
TSDL_API uint64_t tsdl_type_length(const tsdl_type *type);
/* The entry of the environment that gives that length, as in TSDL's `a[env.NAME]`. */
TSDL_API const tsdl_attribute *tsdl_type_length_entry(const tsdl_type *type);
/* From one element of an array to the next; 0 if the elements vary in size. */
TSDL_API uint64_t tsdl_type_stride(const tsdl_type *type);
TSDL_API const char *tsdl_type_media_type(const tsdl_type *type);
/* Of an array or optional. Of a string that TSDL declared as an array, the 8-bit integer. */
TSDL_API const tsdl_type *tsdl_type_element(const tsdl_type *type);
/* What gives the length of a string, BLOB or array, or selects in a variant or optional. */
TSDL_API const tsdl_reference *tsdl_type_reference(const tsdl_type *type);
/* The selector values that enable an optional; none if the selector is a boolean. */
TSDL_API const tsdl_range *tsdl_type_ranges(const tsdl_type *type, size_t *count);
/* Whether the ranges of its mappings, of its options or of the optional itself are signed. */
TSDL_API bool tsdl_type_has_signed_ranges(const tsdl_type *type);

/* The members of a structure or union, or the options of a variant. */
TSDL_API size_t tsdl_type_member_count(const tsdl_type *type);
TSDL_API const tsdl_member *tsdl_type_member(const tsdl_type *type, size_t index);
/* By displayed name, and by declared name. */
TSDL_API const tsdl_member *tsdl_type_find_member(const tsdl_type *type, const char *name);
TSDL_API const tsdl_member *tsdl_type_find_declared_member(const tsdl_type *type, const char *name);
/* The bits that unnamed C bitfields take after the last member. */
TSDL_API uint64_t tsdl_type_tail_gap(const tsdl_type *type);

/* As displayed (TSDL drops one leading underscore), and as declared. An option may have none. */
TSDL_API const char *tsdl_member_name(const tsdl_member *member);
TSDL_API const char *tsdl_member_declared_name(const tsdl_member *member);
TSDL_API const tsdl_type *tsdl_member_type(const tsdl_member *member);
/*
 * The name of the type that it was declared with: "count_t" for `count_t n[4];`, even if that is
 * another name for uint32_t. NULL if the type is spelt out in place and gets no name there.
 */
TSDL_API const char *tsdl_member_type_name(const tsdl_member *member);
/* Of its name; and of its whole declaration, which is a JSON object or all before TSDL's ';'. */
TSDL_API tsdl_span tsdl_member_span(const tsdl_member *member);
TSDL_API tsdl_span tsdl_member_declaration_span(const tsdl_member *member);
/* The TSDL comments right above it and after it on its line, as lines without their marks. */
TSDL_API const char *tsdl_member_comment(const tsdl_member *member);
TSDL_API const tsdl_attribute *tsdl_member_attributes(const tsdl_member *member);
/* From the start of its structure. False if that depends on the data. `bits` may be NULL. */
TSDL_API bool tsdl_member_offset(const tsdl_member *member, uint64_t *bits);
/* The declared type of a C bitfield, and the bits that C's rules skip before a member. */
TSDL_API const tsdl_type *tsdl_member_bitfield_unit(const tsdl_member *member);
TSDL_API uint64_t tsdl_member_gap(const tsdl_member *member);
/* The selector values that choose an option. */
TSDL_API const tsdl_range *tsdl_member_ranges(const tsdl_member *member, size_t *count);

/* A label, with all the ranges declared for it: of values, or in a bit map of bit indexes. */
TSDL_API const char *tsdl_mapping_label(const tsdl_mapping *mapping);
/* See tsdl_member_comment(). */
TSDL_API const char *tsdl_mapping_comment(const tsdl_mapping *mapping);
TSDL_API tsdl_span tsdl_mapping_span(const tsdl_mapping *mapping);
TSDL_API const tsdl_range *tsdl_mapping_ranges(const tsdl_mapping *mapping, size_t *count);

/*
 * A reference starts at the root of a scope, or some structures up from the innermost one around
 * its field. From there it follows declared member names, and passes unseen through variants,
 * optionals and the current element of the arrays that hold the field.
 */
TSDL_API const char *tsdl_reference_text(const tsdl_reference *reference);
TSDL_API tsdl_span tsdl_reference_span(const tsdl_reference *reference);
/* False if it is relative. `scope` may be NULL. */
TSDL_API bool tsdl_reference_origin(const tsdl_reference *reference, tsdl_scope *scope);
TSDL_API uint32_t tsdl_reference_levels_up(const tsdl_reference *reference);
TSDL_API size_t tsdl_reference_path_length(const tsdl_reference *reference);
TSDL_API const char *tsdl_reference_path_element(const tsdl_reference *reference, size_t index);
/* The type of the (first) field that it leads to; NULL if that differs between its uses. */
TSDL_API const tsdl_type *tsdl_reference_target(const tsdl_reference *reference);
/* Likewise the member. Uses of a structure may have copies of it, which all have its span. */
TSDL_API const tsdl_member *tsdl_reference_member(const tsdl_reference *reference);

TSDL_END_DECLS

#endif
