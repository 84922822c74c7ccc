#include "export/json_value.h"

#include "base/digits.h"
#include "export/lines.h"

static void put_number(struct buffer *out, const tsdl_field *field)
{
	const tsdl_type *type = field->type;

	if (type->is_plain && field->kind != TSDL_KIND_FLOAT) {
		uint64_t value = plain_value(field->private_view, type, field->position);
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

static void put_members(struct buffer *out, const tsdl_field *field,
			struct template_builder *builder)
{
	char separator = '{';

	for (tsdl_field member = tsdl_field_child(field, 0); member.type;
	     tsdl_field_next(field, &member)) {
		if (type_is_only_roles(member.type))
			continue;
		buffer_putc(out, separator);
		put_json_name(out, member.name);
		buffer_putc(out, ':');
		build_json_value(out, &member, builder);
		separator = ',';
	}
	buffer_puts(out, separator == '{' ? "{}" : "}");
}

static void put_plain_integers(struct buffer *out, const tsdl_field *array)
{
	const tsdl_type element = *array->type->element;
	const struct view view = *(const struct view *)array->private_view;
	uint64_t position = array->position, stride = array->type->stride;
	char *next = out->next;

	for (uint64_t left = tsdl_field_length(array); left; left--, position += stride) {
		uint64_t value = plain_value(&view, &element, position);

		next = buffer_reserve_at(out, next, DIGITS_ROOM + 2);
		next = element.kind == TSDL_KIND_SIGNED ? put_signed(next, (int64_t)value)
							: put_unsigned(next, value);
		*next = ',';
		next += left > 1;
	}
	out->next = next;
}

static void put_elements(struct buffer *out, const tsdl_field *array)
{
	const tsdl_type *type = array->type->element;

	buffer_putc(out, '[');
	if (kind_is_integer(type->kind) && type->is_plain && !type->is_enumeration) {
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

static void put_quoted(struct buffer *out, const tsdl_field *field,
		       struct template_builder *builder)
{
	size_t size;

	buffer_putc(out, '"');
	if (builder) {
		template_add_value(builder, PUT_STRING, field);
	} else if (field->kind == TSDL_KIND_BLOB) {
		const uint8_t *bytes = tsdl_field_bytes(field, &size);

		put_hex_bytes(out, bytes, size);
	} else {
		const char *text = tsdl_field_string(field, &size);

		put_escaped(out, text, size, ESCAPE_JSON);
	}
	buffer_putc(out, '"');
}

void build_json_value(struct buffer *out, const tsdl_field *field, struct template_builder *builder)
{
	if (builder && template_takes_whole(builder, field, TSDL_SCOPE_PAYLOAD, false))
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
		put_quoted(out, field, builder);
		break;
	case TSDL_KIND_STRUCT:
	case TSDL_KIND_UNION:
		put_members(out, field, builder);
		break;
	case TSDL_KIND_ARRAY:
		put_elements(out, field);
		break;
	case TSDL_KIND_VARIANT:
	case TSDL_KIND_OPTIONAL:
		put_choice(out, field);
		break;
	default:
		if (builder)
			template_add_value(
				builder,
				field->kind == TSDL_KIND_SIGNED ? PUT_SIGNED : PUT_UNSIGNED, field);
		else if (field->type->is_enumeration)
			put_labelled(out, field);
		else
			put_number(out, field);
	}
}

void put_json_value(struct buffer *out, const tsdl_field *field)
{
	build_json_value(out, field, NULL);
}
