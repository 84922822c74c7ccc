#include "export/lines/json_value.h"

#include "base/digits.h"
#include "export/lines/lines.h"

static void put_number(struct buffer *out, const tsdl_field *field)
{
	const tsdl_type *type = field->type;

	if (type->is_plain && field->kind != TSDL_KIND_FLOAT) {
		uint64_t value = tsdl_field_uint(field);
		char *next = buffer_reserve(out, DIGITS_ROOM);

		out->next = field->kind == TSDL_KIND_SIGNED ? put_signed(next, (int64_t)value)
							    : put_unsigned(next, value);
		return;
	}
	char *start = buffer_reserve(out, WIDE_DIGITS_ROOM + 2),
	     *end = put_field_decimal(start, field);

	out->next = end;
	/* NaN, the infinities and raw bits are no JSON numbers. */
	if (g_ascii_isdigit(start[*start == '-']) && (end - start < 2 || start[1] != 'x'))
		return;
	memmove(start + 1, start, end - start);
	start[0] = end[1] = '"';
	out->next = end + 2;
}

static void put_labelled(struct buffer *out, const tsdl_field *field)
{
	const char *separator = "";

	buffer_puts(out, "{\"value\":");
	put_number(out, field);
	buffer_puts(out, ",\"labels\":[");
	for (uint32_t i = field_next_mapping(field, 0); i != NO_OWNER;
	     i = field_next_mapping(field, i + 1)) {
		buffer_puts(out, separator);
		put_json_name(out, field->type->mappings[i].label);
		separator = ",";
	}
	buffer_puts(out, "]}");
}

static void put_annotation(struct buffer *out, struct template_builder *builder, const char *name,
			   uint32_t index)
{
	buffer_putc(out, ',');
	put_json_name(out, name);
	for (enum symbol_part part = 0; part < SYMBOL_PARTS; part++) {
		buffer_puts(out, part ? "\"," : ":{");
		put_json_name(out, symbol_part_names[part]);
		buffer_puts(out, ":\"");
		template_add_symbol(builder, (struct symbol_place){ index, part });
	}
	buffer_puts(out, "\"}");
}

static void put_members(struct buffer *out, const struct subject *subject)
{
	const tsdl_type *type = subject->field.type;
	char separator = '{';
	const char *name;

	for (size_t i = 0; i < type->member_count; i++) {
		if (type_is_only_roles(type->members[i].type))
			continue;
		struct subject member = subject_member(subject, i);

		buffer_putc(out, separator);
		put_json_name(out, member.field.name);
		buffer_putc(out, ':');
		put_json_subject(out, &member);
		separator = ',';
	}
	for (uint32_t i = 0; (name = template_next_annotation(subject, &i)); i++)
		put_annotation(out, subject->builder, name, i);
	buffer_puts(out, separator == '{' ? "{}" : "}");
}

static void put_plain_integers(struct buffer *out, const tsdl_field *array)
{
	bool is_signed = array->type->element->kind == TSDL_KIND_SIGNED;
	uint64_t values[ELEMENTS_AT_ONCE], length = tsdl_field_length(array);
	char *next = out->next;

	for (uint64_t done = 0; done < length;) {
		size_t count = tsdl_field_elements(array, done, values, ELEMENTS_AT_ONCE);

		for (size_t i = 0; i < count; i++) {
			next = buffer_reserve_at(out, next, DIGITS_ROOM + 2);
			next = is_signed ? put_signed(next, (int64_t)values[i])
					 : put_unsigned(next, values[i]);
			*next = ',';
			next += ++done < length;
		}
	}
	out->next = next;
}

static void put_elements(struct buffer *out, const tsdl_field *array)
{
	buffer_putc(out, '[');
	if (holds_plain_integers(array)) {
		put_plain_integers(out, array);
	} else {
		for (tsdl_field element = tsdl_field_child(array, 0);
		     element.type && !out->errno_value; tsdl_field_next(array, &element)) {
			if (element.index)
				buffer_putc(out, ',');
			put_json_value(out, &element);
		}
	}
	buffer_putc(out, ']');
}

static void put_choice(struct buffer *out, const tsdl_field *field)
{
	tsdl_field content = tsdl_field_child(field, 0);

	if (content.name) {
		buffer_putc(out, '{');
		put_json_name(out, content.name);
		buffer_putc(out, ':');
	}
	put_json_value(out, &content);
	if (content.name)
		buffer_putc(out, '}');
}

static void put_quoted(struct buffer *out, const struct subject *subject)
{
	const tsdl_field *field = &subject->field;
	size_t size;

	buffer_putc(out, '"');
	if (subject->builder) {
		template_add_value(subject, PUT_STRING);
	} else if (field->kind == TSDL_KIND_BLOB) {
		const uint8_t *bytes = tsdl_field_bytes(field, &size);

		put_hex_bytes(out, bytes, size);
	} else {
		const char *text = tsdl_field_string(field, &size);

		put_escaped(out, text, size, ESCAPE_JSON);
	}
	buffer_putc(out, '"');
}

void put_json_subject(struct buffer *out, const struct subject *subject)
{
	const tsdl_field *field = &subject->field;

	if (subject->builder && template_takes_whole(subject, false))
		return;
	switch (field->kind) {
	case TSDL_KIND_NONE:
	case TSDL_KIND_NULL:
		buffer_puts(out, "null");
		break;
	case TSDL_KIND_BOOLEAN:
		buffer_puts(out, tsdl_field_bool(field) ? "true" : "false");
		break;
	case TSDL_KIND_STRING:
	case TSDL_KIND_BLOB:
		put_quoted(out, subject);
		break;
	case TSDL_KIND_STRUCT:
	case TSDL_KIND_UNION:
		put_members(out, subject);
		break;
	case TSDL_KIND_ARRAY:
		put_elements(out, field);
		break;
	case TSDL_KIND_VARIANT:
	case TSDL_KIND_OPTIONAL:
		put_choice(out, field);
		break;
	default:
		if (subject->builder)
			template_add_value(subject, field->kind == TSDL_KIND_SIGNED ? PUT_SIGNED
										    : PUT_UNSIGNED);
		else if (field->type->is_enumeration)
			put_labelled(out, field);
		else
			put_number(out, field);
	}
}

void put_json_value(struct buffer *out, const tsdl_field *field)
{
	put_json_subject(out, &(struct subject){ .field = *field });
}
