/* A field in the text format. */
#include <math.h>

#include "base/digits.h"
#include "base/real_digits.h"
#include "export/lines/text.h"

struct text_out {
	const struct line_writer *writer;
	struct buffer *out;
	bool shows_names;
};

static void put_value(const struct text_out *text, const struct subject *subject);

bool text_hides(const tsdl_type *type)
{
	return !(type->content & HOLDS_UNCLOCKED_VALUE);
}

static char *put_in_base(char *next, const tsdl_field *field, unsigned digit_bits)
{
	struct number number;

	field_number(&number, field);
	if (number.bits == 64)
		number.words[1] = 0;
	return put_wide_digits(next, number.words, (number.bits + digit_bits - 1) / digit_bits,
			       digit_bits, digit_bits == 1);
}

static void put_integer(const struct text_out *text, const struct subject *subject)
{
	const tsdl_field *field = &subject->field;
	struct buffer *out = text->out;
	const tsdl_type *type = field->type;
	unsigned base = kind_is_integer(field->kind) ? type->base : 16;

	put_color(text->writer, out, COLOR_BOLD);
	buffer_puts(out, base == 16 ? "0x" : base == 8 ? "0" : base == 2 ? "0b" : "");

	char *next = buffer_reserve(out, WIDE_DIGITS_ROOM);

	if (subject->builder)
		template_add_value(subject, base == 16                        ? PUT_HEXADECIMAL
					    : field->kind == TSDL_KIND_SIGNED ? PUT_SIGNED
									      : PUT_UNSIGNED);
	else if (base == 16 && type->is_plain)
		out->next = put_hexadecimal(next, tsdl_field_uint(field) & shown_bits(type, 4));
	else if (base == 16 || base == 8 || base == 2)
		out->next = put_in_base(next, field, __builtin_ctz(base));
	else
		out->next = put_field_decimal(next, field);
	put_color(text->writer, out, COLOR_RESET);
}

static void put_quoted(const struct text_out *text, const struct subject *subject,
		       const char *bytes, size_t length)
{
	put_color(text->writer, text->out, COLOR_BOLD);
	buffer_putc(text->out, '"');
	if (subject->builder)
		template_add_value(subject, PUT_STRING);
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

static void put_labelled(const struct text_out *text, const struct subject *subject)
{
	const tsdl_field *field = &subject->field;
	uint32_t first = field_next_mapping(field, 0);

	buffer_puts(text->out, "( ");
	if (first == NO_OWNER)
		put_word(text, "<unknown>", COLOR_UNKNOWN);
	for (uint32_t i = first; i != NO_OWNER; i = field_next_mapping(field, i + 1)) {
		const char *label = field->type->mappings[i].label;

		buffer_puts(text->out, i == first ? "" : ", ");
		put_quoted(text, subject, label, strlen(label));
	}
	buffer_puts(text->out, " : container = ");
	put_integer(text, subject);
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

static void put_annotation(const struct text_out *text, struct template_builder *builder,
			   const char *name, uint32_t index)
{
	buffer_puts(text->out, ", ");
	if (text->shows_names)
		put_text_label(text->writer, text->out, name, COLOR_MEMBER);
	for (enum symbol_part part = 0; part < SYMBOL_PARTS; part++) {
		buffer_puts(text->out, part ? ", " : "{ ");
		if (text->shows_names)
			put_text_label(text->writer, text->out, symbol_part_names[part],
				       COLOR_MEMBER);
		put_color(text->writer, text->out, COLOR_BOLD);
		buffer_putc(text->out, '"');
		template_add_symbol(builder, (struct symbol_place){ index, part });
		buffer_putc(text->out, '"');
		put_color(text->writer, text->out, COLOR_RESET);
	}
	buffer_puts(text->out, " }");
}

static void put_members(const struct text_out *text, const struct subject *subject)
{
	const tsdl_type *type = subject->field.type;
	const char *separator = " ", *name;

	buffer_putc(text->out, '{');
	for (size_t i = 0; i < type->member_count; i++) {
		if (text_hides(type->members[i].type))
			continue;
		struct subject member = subject_member(subject, i);

		buffer_puts(text->out, separator);
		if (text->shows_names)
			put_text_label(text->writer, text->out, member.field.name, COLOR_MEMBER);
		put_value(text, &member);
		separator = ", ";
	}
	for (uint32_t i = 0; (name = template_next_annotation(subject, &i)); i++)
		put_annotation(text, subject->builder, name, i);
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
	const tsdl_type *type = array->type->element;
	bool is_hexadecimal = type->base == 16, is_signed = type->kind == TSDL_KIND_SIGNED;
	uint64_t values[ELEMENTS_AT_ONCE], length = tsdl_field_length(array),
					   mask = shown_bits(type, 4);
	char *next = text->out->next;

	for (uint64_t done = 0; done < length;) {
		size_t count = tsdl_field_elements(array, done, values, ELEMENTS_AT_ONCE);

		for (size_t i = 0; i < count; i++) {
			next = buffer_reserve_at(text->out, next, (size_t)3 * DIGITS_ROOM);
			next = put_element_start(next, done++, text->shows_names);
			if (is_hexadecimal) {
				memcpy(next, "0x0", 4);
				next = put_hexadecimal(next + 2, values[i] & mask);
			} else {
				next = is_signed ? put_signed(next, (int64_t)values[i])
						 : put_unsigned(next, values[i]);
			}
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
	struct buffer *out = text->out;

	buffer_putc(out, '[');
	if (holds_plain_integers(array) && !has_rare_base(array->type->element) &&
	    !text->writer->options.color) {
		put_plain_integers(text, array);
	} else {
		for (struct subject element = { .field = tsdl_field_child(array, 0) };
		     element.field.type && !out->errno_value;
		     tsdl_field_next(array, &element.field)) {
			out->next = put_element_start(buffer_reserve(out, (size_t)2 * DIGITS_ROOM),
						      element.field.index, text->shows_names);
			put_value(text, &element);
		}
	}
	buffer_puts(out, " ]");
}

static void put_choice(const struct text_out *text, const tsdl_field *field)
{
	struct subject content = { .field = tsdl_field_child(field, 0) };

	if (!content.field.type) {
		put_word(text, "<none>", COLOR_UNKNOWN);
		return;
	}
	buffer_puts(text->out, "{ ");
	put_value(text, &content);
	buffer_puts(text->out, " }");
}

static void put_value(const struct text_out *text, const struct subject *subject)
{
	const tsdl_field *field = &subject->field;
	size_t length = 0;
	const char *bytes;

	if (subject->builder && template_takes_whole(subject, has_rare_base(field->type)))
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
		bytes = subject->builder ? NULL : tsdl_field_string(field, &length);
		put_quoted(text, subject, bytes, length);
		break;
	case TSDL_KIND_BLOB:
		put_blob(text, field);
		break;
	case TSDL_KIND_STRUCT:
	case TSDL_KIND_UNION:
		put_members(text, subject);
		break;
	case TSDL_KIND_ARRAY:
		put_elements(text, field);
		break;
	case TSDL_KIND_VARIANT:
	case TSDL_KIND_OPTIONAL:
		put_choice(text, field);
		break;
	default:
		(field->type->is_enumeration ? put_labelled : put_integer)(text, subject);
	}
}

void put_text_value(const struct line_writer *writer, struct buffer *out,
		    const struct subject *subject, tsdl_scope scope)
{
	unsigned names =
		scope == TSDL_SCOPE_PAYLOAD ? TSDL_TEXT_NAMES_PAYLOAD : TSDL_TEXT_NAMES_CONTEXT;
	struct text_out text = { writer, out, writer->options.names & names };

	put_value(&text, subject);
}
