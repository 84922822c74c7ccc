/* The values of filter expressions, and the operators on them. */
#ifndef FILTER_SCALAR_H
#define FILTER_SCALAR_H

#include "decode/view.h"
#include "grammar/filter_syntax.h"

enum scalar_kind {
	SCALAR_UNKNOWN,
	SCALAR_TEXT,
	SCALAR_INTEGER,
	SCALAR_BITS, /* from a bitwise operator: unsigned, but signed beside a negative integer */
	SCALAR_WIDE_INTEGER,
	SCALAR_DOUBLE,
	SCALAR_WIDE_FLOAT,
};

/* A zeroed one is unknown. */
struct scalar {
	enum scalar_kind kind;
	bool is_negative; /* for integers but 0, and for wide floats */
	union {
		uint64_t magnitude;
		double real;
		const struct real *wide; /* its own sign does not count */
		tsdl_text text;
	};
};

#define UNKNOWN_SCALAR ((struct scalar){ .kind = SCALAR_UNKNOWN })

static inline struct scalar scalar_of_word(uint64_t word, bool is_signed)
{
	bool is_negative = is_signed && word >> 63;

	return (struct scalar){ SCALAR_INTEGER, is_negative,
				.magnitude = is_negative ? -word : word };
}

static inline struct scalar scalar_of_text(const char *bytes, size_t length)
{
	return (struct scalar){ SCALAR_TEXT, .text = { bytes, length } };
}

/* The result may point to `integer`, whose exponent is 0. */
struct scalar scalar_of_integer(const struct real *integer);
/* Unknown unless the field is a number or a string. A wide number is kept in `room`. */
struct scalar scalar_of_field(const tsdl_field *field, struct scratch *room);

/* 1, 0 or unknown. */
struct scalar scalar_truth(struct scalar value);
/*
 * For any operator but && and ||. It is unknown if an operand is, or is of a kind that it refuses.
 */
struct scalar scalar_apply(enum filter_operator op, struct scalar left, struct scalar right);

bool pattern_matches(const struct string_piece *pattern, tsdl_text text);

#endif
