#include "filter/scalar.h"

#include <math.h>

#define LARGEST_EXACT_DOUBLE (UINT64_C(1) << 53)

enum order {
	ORDER_NONE = 1 << 0, /* a NaN, or texts that differ */
	ORDER_LESS = 1 << 1,
	ORDER_EQUAL = 1 << 2,
	ORDER_GREATER = 1 << 3,
};

#define ORDER_OF(a, b) ((a) < (b) ? ORDER_LESS : (a) > (b) ? ORDER_GREATER : ORDER_EQUAL)

static int64_t significand_bits(const struct real *real)
{
	size_t count = real->word_count;

	while (count && !real->significand[count - 1])
		count--;
	return count ? 64 * (int64_t)count - __builtin_clzll(real->significand[count - 1]) : 0;
}

struct scalar scalar_of_integer(const struct real *integer)
{
	if (significand_bits(integer) > 64)
		return (struct scalar){ SCALAR_WIDE_INTEGER, integer->is_negative,
					.wide = integer };
	return (struct scalar){ SCALAR_INTEGER, integer->is_negative,
				.magnitude = integer->significand[0] };
}

struct scalar scalar_of_field(const tsdl_field *field, struct scratch *room)
{
	struct scalar text = { .kind = SCALAR_TEXT };

	if (field->kind == TSDL_KIND_STRING) {
		text.text.bytes = tsdl_field_string(field, &text.text.length);
		return text;
	}
	if (!kind_is_number(field->kind))
		return UNKNOWN_SCALAR;
	if (field->kind == TSDL_KIND_BOOLEAN)
		return scalar_of_word(tsdl_field_bool(field), false);
	if (field->kind == TSDL_KIND_FLOAT && float_fits_double(field->type))
		return (struct scalar){ SCALAR_DOUBLE, .real = tsdl_field_double(field) };
	if (field->kind != TSDL_KIND_FLOAT && field->type->is_plain)
		return scalar_of_word(tsdl_field_uint(field), field->kind == TSDL_KIND_SIGNED);

	struct real *wide = scratch_new(room, struct real, 1);

	field_real(wide, field);
	return field->kind == TSDL_KIND_FLOAT
		       ? (struct scalar){ SCALAR_WIDE_FLOAT, wide->is_negative, .wide = wide }
		       : scalar_of_integer(wide);
}

static bool fits_word(struct scalar value)
{
	return value.kind == SCALAR_INTEGER || value.kind == SCALAR_BITS;
}

/* Points to `room` unless the value is wide. */
static const struct real *to_real(struct scalar *value, struct real *room)
{
	uint64_t words[2] = { 0 };

	if (value->kind == SCALAR_DOUBLE) {
		memcpy(words, &value->real, sizeof value->real);
		real_unpack(room, words, 64, 11);
		value->is_negative = room->is_negative;
	} else if (fits_word(*value)) {
		*room = (struct real){ .word_count = 1, .significand = { value->magnitude } };
	} else {
		return value->wide;
	}
	return room;
}

static bool has_bit(const struct real *real, int64_t index)
{
	return index >= 0 && real->significand[index / 64] >> index % 64 & 1;
}

/* Neither is 0 or a NaN. */
static enum order order_magnitudes(const struct real *a, const struct real *b)
{
	int64_t a_bits = significand_bits(a), b_bits = significand_bits(b);

	if (a->class == REAL_INFINITE || b->class == REAL_INFINITE)
		return ORDER_OF(a->class == REAL_INFINITE, b->class == REAL_INFINITE);
	if (a_bits + a->exponent != b_bits + b->exponent)
		return ORDER_OF(a_bits + a->exponent, b_bits + b->exponent);
	for (int64_t i = 1; i <= MAX(a_bits, b_bits); i++)
		if (has_bit(a, a_bits - i) != has_bit(b, b_bits - i))
			return has_bit(a, a_bits - i) ? ORDER_GREATER : ORDER_LESS;
	return ORDER_EQUAL;
}

static int sign_of(const struct real *real, bool is_negative)
{
	return real->class == REAL_FINITE && !significand_bits(real) ? 0 : is_negative ? -1 : 1;
}

static NEVER_INLINE enum order order_any_numbers(struct scalar left, struct scalar right)
{
	struct real rooms[2];
	const struct real *a = to_real(&left, &rooms[0]), *b = to_real(&right, &rooms[1]);
	int a_sign = sign_of(a, left.is_negative), b_sign = sign_of(b, right.is_negative);

	if (a->class == REAL_NAN || b->class == REAL_NAN)
		return ORDER_NONE;
	if (a_sign != b_sign || !a_sign)
		return ORDER_OF(a_sign, b_sign);
	return a_sign > 0 ? order_magnitudes(a, b) : order_magnitudes(b, a);
}

static enum order order_words(struct scalar left, struct scalar right)
{
	if (left.kind == SCALAR_BITS)
		left = scalar_of_word(left.magnitude, right.is_negative);
	else if (right.kind == SCALAR_BITS)
		right = scalar_of_word(right.magnitude, left.is_negative);
	if (left.is_negative != right.is_negative)
		return left.is_negative ? ORDER_LESS : ORDER_GREATER;
	return left.is_negative ? ORDER_OF(right.magnitude, left.magnitude)
				: ORDER_OF(left.magnitude, right.magnitude);
}

static bool is_exact_double(struct scalar value, double *real)
{
	if (value.kind == SCALAR_DOUBLE)
		*real = value.real;
	else if (fits_word(value) && value.magnitude <= LARGEST_EXACT_DOUBLE)
		*real = value.is_negative ? -(double)value.magnitude : (double)value.magnitude;
	else
		return false;
	return true;
}

static enum order order_numbers(struct scalar left, struct scalar right)
{
	double a, b;

	if (fits_word(left) && fits_word(right))
		return order_words(left, right);
	if (is_exact_double(left, &a) && is_exact_double(right, &b))
		return isunordered(a, b) ? ORDER_NONE : ORDER_OF(a, b);
	return order_any_numbers(left, right);
}

static struct scalar compare(enum filter_operator op, struct scalar left, struct scalar right)
{
	static const unsigned accepted[] = {
		[FILTER_LESS] = ORDER_LESS,
		[FILTER_AT_MOST] = ORDER_LESS | ORDER_EQUAL,
		[FILTER_GREATER] = ORDER_GREATER,
		[FILTER_AT_LEAST] = ORDER_GREATER | ORDER_EQUAL,
		[FILTER_EQUAL] = ORDER_EQUAL,
		[FILTER_UNEQUAL] = ORDER_NONE | ORDER_LESS | ORDER_GREATER,
	};

	if (left.kind > SCALAR_TEXT && right.kind > SCALAR_TEXT)
		return scalar_of_word((order_numbers(left, right) & accepted[op]) != 0, false);
	if (left.kind != SCALAR_TEXT || right.kind != SCALAR_TEXT || op < FILTER_EQUAL)
		return UNKNOWN_SCALAR;

	bool is_equal = left.text.length == right.text.length &&
			memcmp(left.text.bytes, right.text.bytes, left.text.length) == 0;

	return scalar_of_word(is_equal == (op == FILTER_EQUAL), false);
}

struct scalar scalar_truth(struct scalar value)
{
	if (fits_word(value))
		return scalar_of_word(value.magnitude != 0, false);
	return compare(FILTER_UNEQUAL, value, scalar_of_word(0, false));
}

static struct scalar negate(struct scalar value)
{
	if (value.kind == SCALAR_DOUBLE)
		value.real = -value.real;
	else if (!fits_word(value))
		value.is_negative = !value.is_negative;
	else
		value = (struct scalar){ SCALAR_INTEGER, !value.is_negative && value.magnitude,
					 .magnitude = value.magnitude };
	return value;
}

/* The low 64 bits of an integer. False if it has more, unless `mask` hides those. */
static bool take_bits(struct scalar value, const struct scalar *mask, uint64_t *bits)
{
	if (value.kind == SCALAR_WIDE_INTEGER && mask && fits_word(*mask) && !mask->is_negative)
		*bits = value.wide->significand[0];
	else if (fits_word(value))
		*bits = value.magnitude;
	else
		return false;
	*bits = value.is_negative ? -*bits : *bits;
	return true;
}

static struct scalar apply_bitwise(enum filter_operator op, struct scalar left, struct scalar right)
{
	bool masks = op == FILTER_BIT_AND;
	uint64_t a, b;

	if (!take_bits(left, masks ? &right : NULL, &a) ||
	    !take_bits(right, masks ? &left : NULL, &b) ||
	    (op <= FILTER_SHIFT_RIGHT && (right.is_negative || b > 63)))
		return UNKNOWN_SCALAR;
	return (struct scalar){ SCALAR_BITS, .magnitude = op == FILTER_SHIFT_LEFT    ? a << b
							  : op == FILTER_SHIFT_RIGHT ? a >> b
							  : op == FILTER_BIT_AND     ? a & b
							  : op == FILTER_BIT_XOR     ? a ^ b
										     : a | b };
}

struct scalar scalar_apply(enum filter_operator op, struct scalar left, struct scalar right)
{
	switch (op) {
	case FILTER_PLUS:
	case FILTER_MINUS:
		if (left.kind <= SCALAR_TEXT)
			return UNKNOWN_SCALAR;
		return op == FILTER_MINUS ? negate(left) : left;
	case FILTER_COMPLEMENT:
		return apply_bitwise(FILTER_BIT_XOR, left, scalar_of_word(UINT64_MAX, false));
	case FILTER_NOT:
		return compare(FILTER_EQUAL, left, scalar_of_word(0, false));
	default:
		return op < FILTER_LESS ? apply_bitwise(op, left, right) : compare(op, left, right);
	}
}

/*
 * The earliest place of each inner piece leaves the most room for the rest, so nothing is retried.
 */
bool pattern_matches(const struct string_piece *pattern, tsdl_text text)
{
	const char *at = text.bytes, *end = at + text.length;

	if (text.length < pattern->length || memcmp(at, pattern->bytes, pattern->length) != 0)
		return false;
	at += pattern->length;
	if (!pattern->next)
		return at == end;
	for (pattern = pattern->next; pattern->next; pattern = pattern->next) {
		at = memmem(at, end - at, pattern->bytes, pattern->length);
		if (!at)
			return false;
		at += pattern->length;
	}
	return (size_t)(end - at) >= pattern->length &&
	       memcmp(end - pattern->length, pattern->bytes, pattern->length) == 0;
}
