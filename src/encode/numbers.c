/* Numbers of any width as the bits of a field: exact where they can be, else the nearest float. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/bignum.h"
#include "base/real.h"
#include "encode/value.h"

/* These keep every intermediate result within a bignum. */
enum {
	MOST_DIGITS = 2000,
	MOST_POWER_OF_TEN = 7700,
	SHOWN_CHARACTERS = 40
};

/* `digits` * 10^`exponent` */
struct decimal {
	bool is_negative;
	int64_t exponent;
	struct bignum digits;
};

static unsigned width_of(const tsdl_type *type)
{
	return type->bits ? type->bits : LIMIT_NUMBER_BITS / 7 * 7;
}

/* Takes `number`. */
static char *explain_range(const tsdl_type *type, char *number)
{
	g_autofree char *shown = number;
	bool is_signed = type->kind == TSDL_KIND_SIGNED;
	uint64_t most = low_mask(width_of(type) - is_signed);

	if (type->kind == TSDL_KIND_FLOAT || width_of(type) > 64)
		return g_strdup_printf("%s does not fit in %s of %u bits", shown,
				       type_description(type), width_of(type));
	return g_strdup_printf("%s does not fit in %u bit%s, which hold %" PRId64 " to %" PRIu64,
			       shown, type->bits, type->bits == 1 ? "" : "s",
			       is_signed ? -(int64_t)most - 1 : 0, most);
}

static char *shorten(const char *text)
{
	return g_strdup_printf("%.*s%s", SHOWN_CHARACTERS, text,
			       strlen(text) > SHOWN_CHARACTERS ? "..." : "");
}

static bool words_fit(const tsdl_type *type, const uint64_t *words, size_t count)
{
	bool is_signed = type->kind == TSDL_KIND_SIGNED;
	unsigned value_bits = width_of(type) - is_signed;
	uint64_t sign = words[count];

	for (size_t i = value_bits / 64; i < count; i++)
		if ((words[i] ^ sign) >> (i == value_bits / 64 ? value_bits % 64 : 0))
			return false;
	return is_signed || !sign;
}

static bool take_words(struct value *value, const tsdl_type *type, struct arena *arena,
		       const uint64_t *words, size_t count)
{
	if (!words_fit(type, words, count))
		return false;
	while (count > 1 && words[count - 1] == words[count])
		count--;
	if (count == 1 && (type->kind != TSDL_KIND_SIGNED || !((words[0] ^ words[1]) >> 63))) {
		value_set_word(value, words[0]);
		return true;
	}
	value->kind = VALUE_WIDE;
	value->count = count;
	value->words = arena_copy(arena, words, (count + 1) * sizeof *words);
	return true;
}

char *value_set_words(struct value *value, const tsdl_type *type, struct arena *arena,
		      const uint64_t *words, size_t count)
{
	if (take_words(value, type, arena, words, count))
		return NULL;
	return explain_range(type, g_strdup("the value"));
}

static bool take_real(struct value *value, const tsdl_type *type, struct arena *arena,
		      const struct real *real)
{
	uint64_t words[NUMBER_WORDS];

	return real_pack(real, words, type->bits, type->exponent_bits) &&
	       take_words(value, type, arena, words, (type->bits + 63) / 64);
}

char *value_set_integer(struct value *value, const tsdl_type *type, struct arena *arena,
			uint64_t magnitude, bool is_negative)
{
	uint64_t words[] = { is_negative ? -magnitude : magnitude,
			     is_negative && magnitude ? UINT64_MAX : 0 };

	if (type->kind != TSDL_KIND_FLOAT
		    ? take_words(value, type, arena, words, 1)
		    : take_real(value, type, arena,
				&(struct real){ .is_negative = is_negative,
						.word_count = 1,
						.significand = { magnitude } }))
		return NULL;
	return explain_range(type,
			     g_strdup_printf("%s%" PRIu64, is_negative ? "-" : "", magnitude));
}

char *value_set_double(struct value *value, const tsdl_type *type, struct arena *arena,
		       double number)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];
	uint64_t words[2] = { 0 };
	struct real real;

	if (type->kind != TSDL_KIND_FLOAT) {
		if (number == trunc(number) && fabs(number) < 0x1p64)
			return value_set_integer(value, type, arena, (uint64_t)fabs(number),
						 number < 0);
		return value_mismatch(type, g_ascii_dtostr(text, sizeof text, number));
	}
	memcpy(words, &number, sizeof number);
	if (type->bits == 64 && type->exponent_bits == 11) {
		value_set_word(value, words[0]);
		return NULL;
	}
	real_unpack(&real, words, 64, 11);
	if (take_real(value, type, arena, &real))
		return NULL;
	return explain_range(type, g_strdup(g_ascii_dtostr(text, sizeof text, number)));
}

static void append_digit(struct bignum *number, unsigned base, uint64_t digit)
{
	struct bignum addend;

	bignum_from_words(&addend, &digit, 1);
	bignum_multiply(number, base);
	bignum_add(number, &addend);
}

static bool parse_decimal(struct decimal *decimal, const char *text)
{
	bool is_fraction = false;
	size_t count = 0;
	gint64 exponent = 0;

	decimal->is_negative = *text == '-';
	decimal->exponent = 0;
	decimal->digits.count = 0;
	for (text += decimal->is_negative; count <= MOST_DIGITS; text++) {
		if (*text == '.' && !is_fraction) {
			is_fraction = true;
		} else if (g_ascii_isdigit(*text)) {
			append_digit(&decimal->digits, 10, *text - '0');
			decimal->exponent -= is_fraction;
			count++;
		} else {
			break;
		}
	}
	if (!count || count > MOST_DIGITS ||
	    (*text &&
	     (g_ascii_tolower(*text) != 'e' ||
	      !g_ascii_string_to_signed(text + 1, 10, INT32_MIN, INT32_MAX, &exponent, NULL))))
		return false;
	decimal->exponent = decimal->digits.count ? decimal->exponent + exponent : 0;
	return true;
}

static bool take_bignum(struct value *value, const tsdl_type *type, struct arena *arena,
			const struct bignum *magnitude, bool is_negative)
{
	uint64_t words[NUMBER_WORDS + 1] = { 0 };

	if (bignum_bit_length(magnitude) > LIMIT_NUMBER_BITS)
		return false;
	for (size_t i = 0; i < magnitude->count; i++)
		words[i / 2] |= (uint64_t)magnitude->limbs[i] << 32 * (i % 2);
	for (size_t i = 0, carry = 1; is_negative && i <= NUMBER_WORDS; i++) {
		words[i] = ~words[i] + carry;
		carry &= !words[i];
	}
	return take_words(value, type, arena, words, NUMBER_WORDS);
}

/* Long division, to `bits` bits or one less. The lowest bit also tells of any remainder. */
static void divide_into(struct real *real, struct bignum *dividend, struct bignum *divisor,
			unsigned bits)
{
	int64_t excess = (int64_t)bignum_bit_length(dividend) - (int64_t)bignum_bit_length(divisor);

	bignum_scale(excess < 0 ? dividend : divisor, 2, ABS(excess));
	real->exponent = excess - (bits - 1);
	real->word_count = (bits + 63) / 64;
	for (unsigned i = bits; i--; bignum_multiply(dividend, 2)) {
		if (bignum_compare(dividend, divisor) >= 0) {
			bignum_subtract(dividend, divisor);
			real->significand[i / 64] |= UINT64_C(1) << i % 64;
		}
	}
	real->significand[0] |= dividend->count != 0;
}

static bool take_decimal_float(struct value *value, const tsdl_type *type, struct arena *arena,
			       struct decimal *decimal)
{
	struct real real = { .is_negative = decimal->is_negative };
	struct bignum divisor;

	/* So small a number is 0 in every format but the widest, whose digits are not read. */
	if (ABS(decimal->exponent) > MOST_POWER_OF_TEN)
		return decimal->exponent < 0 && type->exponent_bits <= 15 &&
		       take_real(value, type, arena, &real);
	bignum_from_words(&divisor, &(uint64_t){ 1 }, 1);
	bignum_scale(decimal->exponent < 0 ? &divisor : &decimal->digits, 10,
		     ABS(decimal->exponent));
	if (decimal->digits.count)
		divide_into(&real, &decimal->digits, &divisor,
			    type->bits - type->exponent_bits + 3);
	return take_real(value, type, arena, &real);
}

static bool drop_fraction(struct decimal *decimal)
{
	for (; decimal->exponent < 0; decimal->exponent++)
		if (bignum_divide(&decimal->digits, 10))
			return false;
	return true;
}

static bool parse_bits(struct bignum *bits, const char *text)
{
	size_t length = strlen(text);

	if (!g_str_has_prefix(text, "0x") || length == 2 || length > MOST_DIGITS)
		return false;
	bits->count = 0;
	for (text += 2; g_ascii_isxdigit(*text); text++)
		append_digit(bits, 16, g_ascii_xdigit_value(*text));
	return !*text;
}

static bool parse_special(double *number, const char *text)
{
	*number = strcmp(text, "NaN") == 0 ? NAN : *text == '-' ? -INFINITY : INFINITY;
	return isnan(*number) || strcmp(text + (*text == '-'), "Infinity") == 0;
}

char *value_set_decimal(struct value *value, const tsdl_type *type, struct arena *arena,
			const char *text)
{
	struct decimal decimal;
	double special;
	bool fits;

	if (parse_special(&special, text))
		return value_set_double(value, type, arena, special);
	if (parse_bits(&decimal.digits, text)) {
		fits = take_bignum(value, type, arena, &decimal.digits, false);
	} else if (!parse_decimal(&decimal, text) ||
		   (type->kind != TSDL_KIND_FLOAT && !drop_fraction(&decimal))) {
		g_autofree char *shown = shorten(text), *quoted = g_strdup_printf("'%s'", shown);

		return value_mismatch(type, quoted);
	} else if (type->kind == TSDL_KIND_FLOAT) {
		fits = take_decimal_float(value, type, arena, &decimal);
	} else {
		bignum_scale(&decimal.digits, 10, MIN(decimal.exponent, MOST_DIGITS));
		fits = take_bignum(value, type, arena, &decimal.digits, decimal.is_negative);
	}
	return fits ? NULL : explain_range(type, shorten(text));
}

char *value_set_spelled(struct value *value, const tsdl_type *type, struct arena *arena,
			const char *label)
{
	for (size_t i = 0; i < type->mapping_count; i++) {
		const tsdl_mapping *mapping = &type->mappings[i];

		if (!mapping->range_count || strcmp(mapping->label, label) != 0)
			continue;
		uint64_t lowest = mapping->ranges[0].lower, words[NUMBER_WORDS + 1] = { 0 };
		bool is_negative = type->kind == TSDL_KIND_SIGNED && lowest >> 63;

		if (type->kind != TSDL_KIND_BIT_MAP)
			return value_set_integer(value, type, arena, is_negative ? -lowest : lowest,
						 is_negative);
		words[MIN(lowest / 64, NUMBER_WORDS - 1)] = UINT64_C(1) << lowest % 64;
		return value_set_words(value, type, arena, words, NUMBER_WORDS);
	}
	if (!type->is_enumeration || g_ascii_isdigit(label[*label == '-']))
		return value_set_decimal(value, type, arena, label);
	return g_strdup_printf("this field has no label '%.200s'", label);
}
