/* A field in the text format. */
#include <math.h>

#include "base/digits.h"
#include "base/real_digits.h"
#include "export/text.h"

struct text_out {
	const struct line_writer *writer;
	struct buffer *out;
	tsdl_scope scope;
	bool shows_names;
	struct template_builder *builder;
};

static void put_value(const struct text_out *text, const tsdl_field *field);

bool text_hides(const tsdl_type *type)
{
	return !(type->content & HOLDS_UNCLOCKED_VALUE);
}

static char *put_in_base(char *next, const tsdl_field *field, unsigned digit_bits)
{
	struct number number;

	number_read(&number, field->private_view, field->type, field->position);
	if (number.bits == 64)
		number.words[1] = 0;
	return put_wide_digits(next, number.words, (number.bits + digit_bits - 1) / digit_bits,
			       digit_bits, digit_bits == 1);
}

static void put_integer(const struct text_out *text, const tsdl_field *field)
{
	struct buffer *out = text->out;
	const tsdl_type *type = field->type;
	unsigned base = kind_is_integer(field->kind) ? type->base : 16;

	put_color(text->writer, out, COLOR_BOLD);
	buffer_puts(out, base == 16 ? "0x" : base == 8 ? "0" : base == 2 ? "0b" : "");

	char *next = buffer_reserve(out, WIDE_DIGITS_ROOM);

	if (text->builder)
		template_add_value(text->builder,
				   base == 16                        ? PUT_HEXADECIMAL
				   : field->kind == TSDL_KIND_SIGNED ? PUT_SIGNED
								     : PUT_UNSIGNED,
				   field);
	else if (base == 16 && type->is_plain)
		out->next = put_hexadecimal(next, tsdl_field_uint(field) & shown_bits(type, 4));
	else if (base == 16 || base == 8 || base == 2)
		out->next = put_in_base(next, field, __builtin_ctz(base));
	else
		out->next = put_field_decimal(next, field);
	put_color(text->writer, out, COLOR_RESET);
}

static void put_quoted(const struct text_out *text, const tsdl_field *field, const char *bytes,
		       size_t length)
{
	put_color(text->writer, text->out, COLOR_BOLD);
	buffer_putc(text->out, '"');
	if (text->builder)
		template_add_value(text->builder, PUT_STRING, field);
	else
		put_escaped(text->out, bytes, length, text->writer->escaping);
	buffer_putc(text->out, '"');
	put_color(text->writer, text->out, COLOR_RESET);
}

static void put_word(const struct text_out *text, const char *word, const char *color)
{
	put_color(text->writer, text->out, color);
	buffer_puts(text->out, word);
	put_color(text->writer, text->out, COLOR_RESET);
}

static void put_labelled(const struct text_out *text, const tsdl_field *field)
{
	uint32_t first = field_next_mapping(field, 0);

	buffer_puts(text->out, "( ");
	if (first == NO_OWNER)
		put_word(text, "<unknown>", COLOR_UNKNOWN);
	for (uint32_t i = first; i != NO_OWNER; i = field_next_mapping(field, i + 1)) {
		const char *label = field->type->mappings[i].label;

		buffer_puts(text->out, i == first ? "" : ", ");
		put_quoted(text, field, label, strlen(label));
	}
	buffer_puts(text->out, " : container = ");
	put_integer(text, field);
	buffer_puts(text->out, " )");
}

static void put_real(const struct text_out *text, const tsdl_field *field)
{
	double value = tsdl_field_double(field);
	/* What a double cannot hold must not come out as 0 or inf. */
	bool is_beyond_double =
		field->type->exponent_bits > 11 && !isnormal(value) && !isnan(value);

	put_color(text->writer, text->out, COLOR_BOLD);

	char *next = buffer_reserve(text->out, WIDE_DIGITS_ROOM);

	text->out->next =
		is_beyond_double ? put_field_decimal(next, field) : put_six_digits(next, value);
	put_color(text->writer, text->out, COLOR_RESET);
}

static void put_blob(const struct text_out *text, const tsdl_field *field)
{
	size_t size;
	const uint8_t *bytes = tsdl_field_bytes(field, &size);

	buffer_puts(text->out, "{ ");
	for (size_t i = 0; i < size; i++) {
		put_hex_bytes(text->out, bytes + i, 1);
		buffer_putc(text->out, ' ');
	}
	buffer_putc(text->out, '}');
}

static void put_members(const struct text_out *text, const tsdl_field *field)
{
	const char *separator = " ";

	buffer_putc(text->out, '{');
	for (tsdl_field member = tsdl_field_child(field, 0); member.type;
	     tsdl_field_next(field, &member)) {
		if (text_hides(member.type))
			continue;
		buffer_puts(text->out, separator);
		if (text->shows_names)
			put_text_label(text->writer, text->out, member.name, COLOR_MEMBER);
		put_value(text, &member);
		separator = ", ";
	}
	buffer_puts(text->out, " }");
}

static ALWAYS_INLINE char *put_element_start(char *next, uint64_t index, bool shows_names)
{
	*next = ',';
	next += index != 0;
	memcpy(next, " [0", 4);
	if (!shows_names)
		return next + 1;
	next = put_unsigned(next + 2, index);
	memcpy(next, "] = 000", 8);
	return next + 4;
}

static void put_plain_integers(const struct text_out *text, const tsdl_field *array)
{
	const tsdl_type element = *array->type->element;
	const struct view view = *(const struct view *)array->private_view;
	uint64_t length = tsdl_field_length(array), stride = array->type->stride,
		 mask = shown_bits(&element, 4);
	char *next = text->out->next;

	for (uint64_t i = 0, position = array->position; i < length; i++, position += stride) {
		uint64_t value = plain_value(&view, &element, position);

		next = buffer_reserve_at(text->out, next, (size_t)3 * DIGITS_ROOM);
		next = put_element_start(next, i, text->shows_names);
		if (element.base == 16) {
			memcpy(next, "0x0", 4);
			next = put_hexadecimal(next + 2, value & mask);
		} else {
			next = element.kind == TSDL_KIND_SIGNED ? put_signed(next, (int64_t)value)
								: put_unsigned(next, value);
		}
	}
	text->out->next = next;
}

static bool has_rare_base(const tsdl_type *type)
{
	return type->base == 2 || type->base == 8;
}

static void put_elements(const struct text_out *text, const tsdl_field *array)
{
	const tsdl_type *type = array->type->element;
	struct buffer *out = text->out;

	buffer_putc(out, '[');
	if (kind_is_integer(type->kind) && type->is_plain && !type->is_enumeration &&
	    !has_rare_base(type) && !text->writer->options.color) {
		put_plain_integers(text, array);
	} else {
		for (tsdl_field element = tsdl_field_child(array, 0);
		     element.type && !out->errno_value; tsdl_field_next(array, &element)) {
			out->next = put_element_start(buffer_reserve(out, (size_t)2 * DIGITS_ROOM),
						      element.index, text->shows_names);
			put_value(text, &element);
		}
	}
	buffer_puts(out, " ]");
}

static void put_choice(const struct text_out *text, const tsdl_field *field)
{
	tsdl_field content = tsdl_field_child(field, 0);

	if (!content.type) {
		put_word(text, "<none>", COLOR_UNKNOWN);
		return;
	}
	buffer_puts(text->out, "{ ");
	put_value(text, &content);
	buffer_puts(text->out, " }");
}

static void put_value(const struct text_out *text, const tsdl_field *field)
{
	size_t length;
	const char *bytes;

	if (text->builder &&
	    template_takes_whole(text->builder, field, text->scope, has_rare_base(field->type)))
		return;
	switch (field->kind) {
	case TSDL_KIND_NONE:
	case TSDL_KIND_NULL:
		put_word(text, "<none>", COLOR_UNKNOWN);
		break;
	case TSDL_KIND_BOOLEAN:
		put_word(text, tsdl_field_bool(field) ? "true" : "false", COLOR_BOLD);
		break;
	case TSDL_KIND_FLOAT:
		put_real(text, field);
		break;
	case TSDL_KIND_STRING:
		bytes = tsdl_field_string(field, &length);
		put_quoted(text, field, bytes, length);
		break;
	case TSDL_KIND_BLOB:
		put_blob(text, field);
		break;
	case TSDL_KIND_STRUCT:
	case TSDL_KIND_UNION:
		put_members(text, field);
		break;
	case TSDL_KIND_ARRAY:
		put_elements(text, field);
		break;
	case TSDL_KIND_VARIANT:
	case TSDL_KIND_OPTIONAL:
		put_choice(text, field);
		break;
	default:
		(field->type->is_enumeration ? put_labelled : put_integer)(text, field);
	}
}

void put_text_value(const struct line_writer *writer, struct buffer *out, const tsdl_field *field,
		    tsdl_scope scope, struct template_builder *builder)
{
	unsigned names =
		scope == TSDL_SCOPE_PAYLOAD ? TSDL_TEXT_NAMES_PAYLOAD : TSDL_TEXT_NAMES_CONTEXT;
	struct text_out text = { writer, out, scope, writer->options.names & names, builder };

	put_value(&text, field);
}
