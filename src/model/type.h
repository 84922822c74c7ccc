/*
 * Types, as every front end builds them. A type is filled in, sealed, and from then on shared and
 * immutable. Where one use needs other roles or another binding, the front end seals a copy.
 */
#ifndef MODEL_TYPE_H
#define MODEL_TYPE_H

#include <tsdl/enums.h>

#include "base/arena.h"
#include "model/range_index.h"

/* A JSON-like value: CTF 2's attributes, TSDL's unknown attributes, environment entries. */
struct tsdl_attribute {
	tsdl_attribute_kind kind;
	const char *name; /* in an object */
	tsdl_span span;
	uint64_t integer; /* also a boolean; cast if SIGNED */
	double real;
	const char *text; /* a string, or any number as it was written */
	const tsdl_attribute *children;
	size_t child_count;
};

/* A name given to a type: an alias, or a named structure, variant or enumeration. */
struct declaration {
	const char *name;
	const tsdl_type *type; /* references that leave it may be unbound */
	tsdl_span span;
};

/* A label and all its ranges: of values, or in a bit map of bit indexes. */
struct tsdl_mapping {
	const char *label;
	const char *comment;
	tsdl_span span;
	const tsdl_range *ranges;
	size_t range_count;
};

/*
 * The way from a field to its length or selector, with the meaning that CTF 2 gives to a location:
 * the path holds declared member names only, and passes unseen through variants, optionals and
 * the current element of enclosing arrays. Under a root, each reference resolves without a search.
 */
struct tsdl_reference {
	bool is_absolute;
	tsdl_scope origin; /* if absolute */
	uint32_t up; /* otherwise: structures to climb from the innermost one around the field */
	const char *const *path;
	size_t path_length;
	const char *text; /* as it was written */
	tsdl_span span;
	/* The (first) field that it leads to. Each is NULL if it varies by use. */
	const tsdl_type *target;
	const tsdl_member *member;
};

/* A member of a structure or union, or an option of a variant. */
struct tsdl_member {
	const char *declared_name; /* NULL for an unnamed option */
	const char *name;          /* as displayed */
	const tsdl_type *type;
	tsdl_span span; /* of the name */
	uint64_t gap;   /* bits skipped before aligning the member: the padding of C bitfields */
	const tsdl_type *bitfield_unit; /* the declared type, if it is a C bitfield */
	const tsdl_range *ranges;       /* the selector values that choose an option */
	size_t range_count;
	const tsdl_attribute *attributes;

	/* What the author wrote. */
	const struct declaration
		*named_type; /* before the member's own lengths and width, or NULL */
	tsdl_span declaration_span;
	const char *comment;
	bool is_repeated; /* another member was written with its name, which is thus ambiguous */

	uint64_t offset; /* sealed: bits from the start of the structure, if `has_offset` */
	bool has_offset; /* sealed: all members before it are static */
};

/* Computes a string that occupies no bits, from the bytes at its position. */
struct derivation {
	/* Returns the length of the text, as snprintf does. */
	size_t (*format)(const struct derivation *self, const uint8_t *position, char *text,
			 size_t size);
};

#define TIME_ROLES (TSDL_ROLE_TIME | TSDL_ROLE_END_TIME)

/* What a type holds, itself or at any depth. */
enum type_content {
	HOLDS_ROLE = 1 << 0,
	HOLDS_CLOCK = 1 << 1,
	HOLDS_PLAIN_VALUE = 1 << 2, /* a number, string or BLOB without a role */
	HOLDS_ABSOLUTE_REFERENCE = 1 << 3,
	/* A fixed-length number of that byte order that can end, or start, inside a byte. */
	HOLDS_ODD_SIZE_LITTLE = 1 << 4,
	HOLDS_ODD_SIZE_BIG = 1 << 5,
	HOLDS_ODD_SIZE = HOLDS_ODD_SIZE_LITTLE | HOLDS_ODD_SIZE_BIG,
	HOLDS_ODD_START_LITTLE = 1 << 6,
	HOLDS_ODD_START_BIG = 1 << 7,
	HOLDS_ODD_START = HOLDS_ODD_START_LITTLE | HOLDS_ODD_START_BIG,
	HOLDS_PARTIAL_UNIT = 1 << 8,    /* a string whose length is no multiple of its code unit */
	HOLDS_UNCLOCKED_VALUE = 1 << 9, /* a plain value without a clock, or an empty structure */
	HOLDS_MISTAKE = 1 << 10,        /* a type that could not be compiled */
};

struct tsdl_type {
	tsdl_kind kind;
	tsdl_extent extent;
	tsdl_span span;
	const char *name; /* what declared it first: "uint32_t", "struct packet_context", or NULL */
	const tsdl_attribute *attributes;
	uint64_t declared_alignment; /* in bits; for a compound type the minimum. 0 means 1 */
	unsigned roles;

	/* Numbers: integers, floats, booleans, bit arrays and bit maps. */
	uint32_t bits; /* 0 if the extent is TERMINATED: LEB128 */
	uint32_t exponent_bits;
	tsdl_byte_order byte_order;
	bool reverses_bits;  /* the bit order is not the byte order's own */
	bool swaps_halves;   /* 64 bits stored as two 32-bit numbers, the high one first */
	bool is_enumeration; /* shown with labels; true for every bit map */
	uint8_t base;        /* 2, 8, 10 or 16; 0 means 10 */
	/*
	 * The clock that the field updates, in any scope, unless its role is END_TIME. Without one,
	 * the roles TIME and END_TIME refer to the clock of the stream class.
	 */
	const tsdl_clock *clock;
	const tsdl_mapping *mappings; /* each label once; signed if the type is */
	size_t mapping_count;
	const struct declaration *named_container; /* of a TSDL enumeration, or NULL */

	/* Strings, BLOBs and arrays. Integers keep a TSDL `encoding` here too. */
	tsdl_encoding encoding;
	uint64_t length; /* if FIXED: bytes of a string or BLOB, elements of an array */
	const tsdl_attribute *length_entry; /* the entry of the environment that gave `length` */
	const char *media_type;
	const struct derivation *derivation;
	/* Of an array or optional; of a string, the 8-bit integer if TSDL declared it an array. */
	const tsdl_type *element;

	/* Structures, unions and variants. Where options overlap, the first one is chosen. */
	tsdl_member *members;
	size_t member_count;
	uint64_t tail_gap; /* bits skipped after the last member: unnamed C bitfields */

	/*
	 * The length if REFERENCED, or the selector. NULL in a variant that is tagged at its use.
	 */
	const tsdl_reference *reference;
	const tsdl_range *ranges; /* that enable an optional; none if the selector is a boolean */
	size_t range_count;
	bool has_signed_ranges; /* of the optional, or of the variant's options */

	/* Set by type_seal(). */
	uint64_t alignment;
	bool is_plain;   /* a number of at most 64 bits that load_shifted_number() reads */
	bool is_static;  /* every field in it has a size and an offset that the metadata fixes */
	uint64_t size;   /* in bits, if static; at most SATURATED */
	uint64_t stride; /* bits between the static elements of an array, or a string's bytes */
	uint64_t empty_count; /* if static: the elements and structures in it that occupy no bits */
	uint32_t depth;       /* 1 for a type without children */
	uint32_t reach; /* how many structures around it its relative references need: 0 if none */
	unsigned content;            /* enum type_content */
	struct range_index by_value; /* mappings or options */
	/* The members' indexes, sorted by declared and by displayed name; NULL if there are few. */
	const uint32_t *members_by_name, *members_by_displayed_name;
};

/*
 * Computes the derived members from the others, in time linear in the type's own. Its children
 * must be sealed. Sealing writes to `members`, so a copy of a type needs a copy of those.
 */
void type_seal(struct arena *arena, tsdl_type *type);
/* A sealed, empty type that stands for one with a mistake. */
const tsdl_type *type_new_broken(struct arena *arena, tsdl_kind kind);
/* An unsealed copy with its own `members`. */
tsdl_type *type_copy(struct arena *arena, const tsdl_type *type);

const tsdl_member *type_find_declared(const tsdl_type *type, const char *declared_name);
const tsdl_member *type_find_displayed(const tsdl_type *type, const char *name);

/* The option, or 0 for the element of an optional, that a selector's value chooses; or NO_OWNER. */
static inline uint32_t type_choose(const tsdl_type *type, uint64_t value)
{
	return range_index_find(&type->by_value, range_key(value, type->has_signed_ranges), 0);
}

static inline bool kind_is_number(tsdl_kind kind)
{
	return kind >= TSDL_KIND_UNSIGNED && kind <= TSDL_KIND_BIT_MAP;
}

static inline bool kind_is_integer(tsdl_kind kind)
{
	return kind == TSDL_KIND_UNSIGNED || kind == TSDL_KIND_SIGNED;
}

static inline bool kind_is_compound(tsdl_kind kind)
{
	return kind >= TSDL_KIND_STRUCT;
}

static inline unsigned code_unit_bytes(tsdl_encoding encoding)
{
	return encoding >= TSDL_ENCODING_UTF32_LE ? 4 : encoding >= TSDL_ENCODING_UTF16_LE ? 2 : 1;
}

/* Outputs leave out the fields that have a role, and what only holds such fields. */
static inline bool type_is_only_roles(const tsdl_type *type)
{
	return (type->content & (HOLDS_ROLE | HOLDS_PLAIN_VALUE)) == HOLDS_ROLE;
}

#endif
