/* Reading the value under a field cursor. */
#include "base/digits.h"
#include "base/real_digits.h"
#include "decode/view.h"

enum {
	REPLACEMENT_CHARACTER = 0xFFFD
};

void field_number(struct number *number, const tsdl_field *field)
{
	number_read(number, field->private_view, field->type, field->position);
}

static NEVER_INLINE uint64_t unusual_value(const tsdl_field *field)
{
	struct number number;

	if (!kind_is_number(field->kind))
		return 0;
	field_number(&number, field);
	return number.words[0];
}

static ALWAYS_INLINE uint64_t low_word(const tsdl_field *field)
{
	if (G_LIKELY(field->type && field->type->is_plain))
		return plain_value(field->private_view, field->type, field->position);
	return unusual_value(field);
}

uint64_t tsdl_field_uint(const tsdl_field *field)
{
	return low_word(field);
}

int64_t tsdl_field_int(const tsdl_field *field)
{
	return (int64_t)low_word(field);
}

bool tsdl_field_bool(const tsdl_field *field)
{
	struct number number;

	if (!kind_is_number(field->kind))
		return false;
	field_number(&number, field);
	return number.words[0] || !number_fits_word(&number, field->type);
}

size_t tsdl_field_words(const tsdl_field *field, uint64_t *words, size_t count)
{
	struct number number = { 0 };

	if (kind_is_number(field->kind))
		field_number(&number, field);
	for (size_t i = 0; i < count; i++)
		words[i] = number.words[MIN(i, number.count)];
	return number.count;
}

void field_real(struct real *real, const tsdl_field *field)
{
	struct number number;

	field_number(&number, field);
	if (field->kind == TSDL_KIND_FLOAT) {
		real_unpack(real, number.words, number.bits, field->type->exponent_bits);
		return;
	}
	*real = (struct real){ .is_negative = number.words[number.count],
			       .word_count = number.count };
	for (size_t i = 0, carry = 1; i < number.count; i++) {
		real->significand[i] =
			real->is_negative ? ~number.words[i] + carry : number.words[i];
		carry &= !real->significand[i];
	}
}

static NEVER_INLINE double unusual_double(const tsdl_field *field)
{
	struct real real;

	if (!kind_is_number(field->kind))
		return 0;
	if (field->type->is_plain)
		return field->kind == TSDL_KIND_SIGNED ? (double)(int64_t)low_word(field)
						       : (double)low_word(field);
	field_real(&real, field);
	return real_to_double(&real);
}

double float_to_double(const tsdl_type *type, uint64_t bits)
{
	union {
		uint64_t double_bits;
		double as_double;
		uint32_t float_bits;
		float as_float;
	} native = { bits };
	uint64_t words[] = { bits, 0 };
	struct real real;

	if (type->bits == 64 && type->exponent_bits == 11)
		return native.as_double;
	if (type->bits == 32 && type->exponent_bits == 8) {
		native.float_bits = (uint32_t)bits;
		return native.as_float;
	}
	real_unpack(&real, words, type->bits, type->exponent_bits);
	return real_to_double(&real);
}

double tsdl_field_double(const tsdl_field *field)
{
	if (field->kind == TSDL_KIND_FLOAT && field->type->is_plain)
		return float_to_double(field->type, low_word(field));
	return unusual_double(field);
}

static bool fits_format(const tsdl_type *type, unsigned bits, unsigned exponent_bits)
{
	return type->exponent_bits <= exponent_bits &&
	       type->bits - type->exponent_bits <= bits - exponent_bits;
}

bool float_fits_double(const tsdl_type *type)
{
	return fits_format(type, 64, 11);
}

char *put_field_decimal(char *out, const tsdl_field *field)
{
	struct number number;
	struct real real;

	if (field->kind == TSDL_KIND_FLOAT) {
		/*
		 * A narrow float gets the digits of the C type that holds it, which readers have.
		 */
		if (fits_format(field->type, 32, 8))
			return put_shortest_float(out, (float)tsdl_field_double(field));
		if (float_fits_double(field->type))
			return put_shortest_double(out, tsdl_field_double(field));
		field_real(&real, field);

		char *end = put_shortest_real(out, &real);

		if (end)
			return end;
	}
	field_number(&number, field);
	if (field->kind == TSDL_KIND_FLOAT)
		return put_wide_digits(g_stpcpy(out, "0x"), number.words, (number.bits + 3) / 4, 4,
				       true);
	if (number.count > 1)
		return put_wide_decimal(out, number.words, number.count,
					field->kind == TSDL_KIND_SIGNED);
	return field->kind == TSDL_KIND_SIGNED ? put_signed(out, (int64_t)number.words[0])
					       : put_unsigned(out, number.words[0]);
}

size_t tsdl_field_decimal(const tsdl_field *field, char *buffer, size_t size)
{
	char text[WIDE_DIGITS_ROOM];

	*(kind_is_number(field->kind) ? put_field_decimal(text, field) : text) = '\0';
	return size ? g_strlcpy(buffer, text, size) : strlen(text);
}

static bool has_flag(const struct number *number, const tsdl_mapping *flag)
{
	for (size_t i = 0; i < flag->range_count; i++)
		for (uint64_t bit = flag->ranges[i].lower;
		     bit <= flag->ranges[i].upper && bit < number->bits; bit++)
			if (number->words[bit / 64] >> bit % 64 & 1)
				return true;
	return false;
}

uint32_t field_next_mapping(const tsdl_field *field, uint32_t from)
{
	const tsdl_type *type = field->type;
	struct number number;

	if (!type || from >= type->mapping_count)
		return NO_OWNER;
	field_number(&number, field);
	if (field->kind == TSDL_KIND_BIT_MAP) {
		for (; from < type->mapping_count; from++)
			if (has_flag(&number, &type->mappings[from]))
				return from;
		return NO_OWNER;
	}
	if (!number_fits_word(&number, type))
		return NO_OWNER;
	return range_index_find(&type->by_value,
				range_key(number.words[0], field->kind == TSDL_KIND_SIGNED), from);
}

size_t tsdl_field_labels(const tsdl_field *field, const char **labels, size_t count)
{
	size_t found = 0;

	for (uint32_t i = field_next_mapping(field, 0); i != NO_OWNER;
	     i = field_next_mapping(field, i + 1), found++)
		if (found < count)
			labels[found] = field->type->mappings[i].label;
	return found;
}

static gunichar code_unit_at(const uint8_t *bytes, tsdl_encoding encoding)
{
	return (gunichar)load_bits(bytes, 0, 8 * code_unit_bytes(encoding),
				   encoding == TSDL_ENCODING_UTF16_BE ||
					   encoding == TSDL_ENCODING_UTF32_BE);
}

static size_t convert_to_utf8(char *out, const uint8_t *bytes, size_t size, tsdl_encoding encoding)
{
	size_t unit = code_unit_bytes(encoding), length = 0;

	for (size_t i = 0; i + unit <= size; i += unit) {
		gunichar character = code_unit_at(bytes + i, encoding);
		gunichar next =
			unit == 2 && i + 4 <= size ? code_unit_at(bytes + i + 2, encoding) : 0;

		if (!character)
			break;
		if (character >> 10 == 0xD800 >> 10 && next >> 10 == 0xDC00 >> 10) {
			character = 0x10000 + ((character & 0x3FF) << 10 | (next & 0x3FF));
			i += unit;
		}
		length += g_unichar_to_utf8(g_unichar_validate(character) ? character
									  : REPLACEMENT_CHARACTER,
					    out + length);
	}
	return length;
}

static const char *derive_string(const tsdl_field *field, const uint8_t *bytes, size_t *length)
{
	const struct derivation *derivation = field->type->derivation;
	char usual[256];
	size_t size = derivation->format(derivation, bytes, usual, sizeof usual);
	char *text = view_scratch(field->private_view, size + 1);

	if (!text)
		return "";
	if (size < sizeof usual)
		memcpy(text, usual, size);
	else
		derivation->format(derivation, bytes, text, size + 1);
	*length = strnlen(text, size);
	return text;
}

static NEVER_INLINE const char *unusual_string(const tsdl_field *field, const uint8_t *bytes,
					       size_t size, size_t *length)
{
	const tsdl_type *type = field->type;

	*length = 0;
	if (type->derivation)
		return derive_string(field, bytes, length);
	char *text = view_scratch(field->private_view, size + size / 2);

	if (!text)
		return "";
	if (code_unit_bytes(type->encoding) > 1)
		*length = convert_to_utf8(text, bytes, size, type->encoding);
	else
		for (; *length < size && *bytes; bytes += type->stride / 8)
			text[(*length)++] = (char)*bytes;
	return text;
}

const char *tsdl_field_string(const tsdl_field *field, size_t *length)
{
	const tsdl_type *type = field->type;

	if (G_UNLIKELY(field->kind != TSDL_KIND_STRING)) {
		*length = 0;
		return "";
	}
	const uint8_t *bytes = view_bytes(field->private_view, field->position);
	size_t size = type->is_static ? type->length : field_detail(field, 0);

	if (G_UNLIKELY(!string_is_plain(type)))
		return unusual_string(field, bytes, size, length);
	*length = type->extent == TSDL_EXTENT_TERMINATED ? size : text_length(bytes, size);
	return (const char *)bytes;
}

const char *tsdl_field_c_string(const tsdl_field *field)
{
	size_t length;
	const char *text = tsdl_field_string(field, &length);
	char *copy = length ? view_scratch(field->private_view, length + 1) : NULL;

	if (!copy)
		return "";
	copy[length] = '\0';
	return memcpy(copy, text, length);
}

const uint8_t *tsdl_field_bytes(const tsdl_field *field, size_t *size)
{
	uint64_t bits = tsdl_field_size(field);

	*size = bits ? (field->position % 8 + bits + 7) / 8 : 0;
	return field->type ? view_bytes(field->private_view, field->position) : (const uint8_t *)"";
}
