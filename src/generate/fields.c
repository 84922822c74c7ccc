/* The statements that write a field. */
#include "generate/fields.h"

#include "base/arithmetic.h"
#include "generate/c_types.h"
#include "model/trail.h"

enum {
	LONGEST_UNROLLED_ARRAY = 8,
	MOST_NESTED_BLOCKS = 60, /* C99 promises 127 levels, and each of ours is two */
};

static uint64_t lowest(unsigned bits, bool is_signed)
{
	return is_signed ? ~low_mask(bits - 1) : 0;
}

static uint64_t highest(unsigned bits, bool is_signed)
{
	return low_mask(bits - is_signed);
}

const char *range_condition(struct generator *generator, const char *value, unsigned bits,
			    bool is_signed, const tsdl_range *ranges, size_t count)
{
	g_autoptr(GString) text = g_string_new(NULL);
	uint64_t least = range_key(lowest(bits, is_signed), is_signed);
	uint64_t most = range_key(highest(bits, is_signed), is_signed);

	/* A bound that every value meets is left out, since compilers warn of it. */
	for (size_t i = 0; i < count; i++) {
		uint64_t lower = range_key(ranges[i].lower, is_signed);
		uint64_t upper = range_key(ranges[i].upper, is_signed);
		const char *from = c_integer(generator, ranges[i].lower, is_signed);
		const char *to = c_integer(generator, ranges[i].upper, is_signed);

		if (upper < least || lower > most)
			continue;
		if (lower <= least && upper >= most)
			return "true";
		if (text->len)
			g_string_append(text, " || ");
		if (lower == upper)
			g_string_append_printf(text, "%s == %s", value, from);
		else if (lower <= least)
			g_string_append_printf(text, "%s <= %s", value, to);
		else if (upper >= most)
			g_string_append_printf(text, "%s >= %s", value, from);
		else
			g_string_append_printf(
				text, count > 1 ? "(%s >= %s && %s <= %s)" : "%s >= %s && %s <= %s",
				value, from, value, to);
	}
	return text->len ? generator_text(generator, "%s", text->str) : "false";
}

static struct field *find_target(const struct field_context *context, const struct field *field)
{
	const tsdl_reference *reference = field->type->reference;
	struct field *at =
		reference->is_absolute ? context->roots[reference->origin] : field->parent;

	for (uint32_t up = reference->up; at && !reference->is_absolute; at = at->parent)
		if (kind_has_fields(at->type->kind) && up-- == 0)
			break;
	for (size_t i = 0; at && i < reference->path_length; i++) {
		const tsdl_member *member =
			kind_has_fields(at->type->kind) && at->members
				? type_find_declared(at->type, reference->path[i])
				: NULL;

		at = member ? &at->members[member - at->type->members] : NULL;
		while (at && at->inner)
			at = at->inner;
	}
	return at && at->type && kind_is_number(at->type->kind) ? at : NULL;
}

/* The value of `target` in the function that writes `field`, or NULL. */
static const char *value_for(struct body *body, struct field_context *context,
			     const struct field *field, struct field *target)
{
	if (target->type->roles & (TSDL_ROLE_TIME | TSDL_ROLE_END_TIME))
		return NULL;
	if (target->is_automatic && target->scope == TSDL_SCOPE_EVENT_HEADER &&
	    field->scope > target->scope)
		return context->event_id;
	if (!target->value || target->is_automatic || target->scope > TSDL_SCOPE_PACKET_CONTEXT ||
	    field->scope <= TSDL_SCOPE_PACKET_CONTEXT)
		return target->value;
	if (!target->kept_as) {
		target->kept_as = generator_text(body->generator, "kept%u", context->kept->len);
		g_ptr_array_add(context->kept, target);
	}
	return generator_text(body->generator, "stream->%s", target->kept_as);
}

/*
 * The length or selector of `field`; NULL after a refusal. The event is dropped if that value does
 * not fit in its own field, since a reader would go by the part that does.
 */
static const char *follow_reference(struct body *body, struct field_context *context,
				    const struct field *field, const tsdl_type **type)
{
	struct generator *generator = body->generator;
	struct field *target = find_target(context, field);
	const char *value = target ? value_for(body, context, field, target) : NULL;

	if (!value) {
		generator_refuse(generator, field->type->reference->span,
				 "a field that depends on '%s', whose value it does not have there",
				 field->type->reference->text);
		return NULL;
	}
	*type = target->type;

	unsigned bits = target->type->bits;
	bool is_signed = target->type->kind == TSDL_KIND_SIGNED;
	tsdl_range all = { lowest(bits, is_signed), highest(bits, is_signed) };

	if (!target->is_automatic && bits && bits < c_width(bits) &&
	    target->type->kind != TSDL_KIND_BOOLEAN)
		body_fail_if(body, generator_text(generator, "!(%s)",
						  range_condition(generator, value, c_width(bits),
								  is_signed, &all, 1)));
	return value;
}

/* An unsigned expression; NULL after a refusal. */
static const char *find_length(struct body *body, struct field_context *context,
			       const struct field *field)
{
	const tsdl_type *type;

	if (field->type->extent != TSDL_EXTENT_FIXED) {
		const char *value = follow_reference(body, context, field, &type);

		return value && type->kind == TSDL_KIND_SIGNED
			       ? generator_text(body->generator, "(uint64_t)%s", value)
			       : value;
	}
	if (field->type->length <= MOST_BUFFER_BITS)
		return c_integer(body->generator, field->type->length, false);
	generator_refuse(body->generator, field->span, "more than %" PRIu64 " elements",
			 MOST_BUFFER_BITS);
	return NULL;
}

static void note_patch(struct body *body, struct field_context *context, struct field *field)
{
	field->is_on_byte = position_is_on_byte(body->position);
	if (field->where)
		return;
	field->where =
		generator_text(body->generator, "stream->places[%u]", context->place_count++);
	body_line(body, "%s = at + %" PRIu64 ";", field->where, body->run_bits);
}

static void follow_clock(struct body *body, struct field_context *context,
			 const struct field *field)
{
	if (field->scope < TSDL_SCOPE_EVENT_HEADER)
		generator_refuse(body->generator, field->span,
				 "short timestamps after this field, which also sets their clock");
	context->moves_clock = true;
	body_line(body, "stream->moved += %s_BITS_((uint64_t)%s - stream->moved, 0, %u);",
		  body->generator->macro_prefix, field->value, field->type->bits);
}

static void write_number(struct body *body, struct field_context *context, struct field *field)
{
	const tsdl_type *type = field->type;
	const char *value = field->value, *real = c_real_name(type);

	if (!type->is_plain) {
		generator_refuse(body->generator, field->span, "a number %s",
				 !type->bits       ? "of variable length"
				 : type->bits > 64 ? "of more than 64 bits"
						   : "whose bits are in this order");
		return;
	}
	if (field->is_automatic && !value)
		note_patch(body, context, field);
	if (value && !field->is_automatic && type->clock && type->clock == context->tracked_clock)
		follow_clock(body, context, field);
	if (value && real)
		value = generator_text(
			body->generator, "%s(%s)",
			body_helper(body, generator_text(body->generator, "%s_bits", real)), value);
	body_put_number(body, type, value, !field->is_automatic && type->kind != TSDL_KIND_SIGNED,
			field->span);
}

/* Calls a helper that checks for room itself. `length` is NULL for a terminated string. */
static void copy_bytes(struct body *body, const struct field *field, const char *helper,
		       const char *value, const char *length)
{
	struct position end = {
		phase_after(body->generator->phases, field->type, body->position.phase), 0
	};

	body_update_at(body);
	body_line(body, "at = %s(stream->buffer, at, stream->end, %s%s%s);",
		  body_helper(body, helper), value, length ? ", " : "", length ? length : "");
	body_move(body, end);
	body->is_unchecked = true;
}

static void write_bytes(struct body *body, struct field_context *context, const struct field *field)
{
	const tsdl_type *type = field->type;

	if (type->encoding > TSDL_ENCODING_UTF8) {
		generator_refuse(body->generator, field->span, "text in UTF-16 or UTF-32");
	} else if (type->extent == TSDL_EXTENT_TERMINATED) {
		copy_bytes(body, field, "put_string", field->value, NULL);
	} else if (field->value) {
		const char *length = find_length(body, context, field);

		if (length)
			copy_bytes(body, field,
				   type->kind == TSDL_KIND_STRING ? "put_text" : "put_bytes",
				   field->value, length);
	}
}

/* A UUID, or a checksum that no scheme uses. */
static void write_automatic_bytes(struct body *body, const struct field *field)
{
	if (!field->type->is_static || field->type->size % 8 ||
	    !position_is_on_byte(body->position))
		generator_refuse(body->generator, field->span, "a special field of this type");
	else
		copy_bytes(body, field, field->value ? "put_bytes" : "put_text",
			   field->value ? field->value : "\"\"",
			   c_integer(body->generator, field->type->size / 8, false));
}

static struct field child_of(struct field *parent, const tsdl_type *type, tsdl_span span)
{
	return (struct field){
		.type = type, .span = span, .scope = parent->scope, .parent = parent
	};
}

static struct field member_of(struct generator *generator, struct field *parent, size_t index)
{
	const tsdl_member *member = &parent->type->members[index];
	const struct c_compound *compound = c_compound(generator, parent->type);
	struct field field = child_of(parent, member->type, member->span);

	if (parent->value && compound && compound->member_names[index])
		field.value = generator_text(generator, "%s%s%s", parent->value,
					     parent->is_pointer ? "->" : ".",
					     compound->member_names[index]);
	return field;
}

static void write_members(struct body *body, struct field_context *context, struct field *field)
{
	struct generator *generator = body->generator;
	const tsdl_type *type = field->type;
	size_t count = type->member_count;

	if (!generator_spend(generator, count * sizeof *field, field->span))
		return;
	if (type->kind == TSDL_KIND_UNION) {
		count = MIN(count, 1);
		if (count && !(type->is_static && type->members[0].type->size == type->size))
			generator_refuse(generator, field->span,
					 "a union whose members have no fixed, equal size");
	}
	if (!field->is_spread)
		field->members = arena_new(&generator->arena, struct field, type->member_count + 1);
	for (size_t i = 0; i < count; i++) {
		if (!field->is_spread)
			field->members[i] = member_of(generator, field, i);
		body_skip(body, type->members[i].gap, type->members[i].span);
		write_field(body, context, &field->members[i]);
	}
	body_skip(body, type->tail_gap, field->span);
}

static void write_inner(struct body *body, struct field_context *context, struct field *parent,
			struct field inner)
{
	parent->inner = &inner;
	write_field(body, context, &inner);
	parent->inner = NULL;
}

static void write_block(struct body *body, struct field_context *context, struct field *parent,
			struct field inner)
{
	if (body->depth++ < MOST_NESTED_BLOCKS)
		write_inner(body, context, parent, inner);
	else
		generator_refuse(body->generator, inner.span,
				 "arrays and variants that nest more than %d deep",
				 MOST_NESTED_BLOCKS);
	body_end_run(body);
	body->depth--;
}

static struct field element_of(struct generator *generator, struct field *array, const char *length,
			       const char *counter)
{
	struct field element = child_of(array, array->type->element, array->span);

	element.value = array->value;
	element.index = array->index ? generator_text(generator, "((size_t)%s * %s + %s)",
						      array->index, length, counter)
				     : counter;
	return element;
}

static void write_loop(struct body *body, struct field_context *context, struct field *field,
		       const char *length)
{
	struct generator *generator = body->generator;
	const char *counter = generator_text(generator, "i%u", body->depth);
	struct phase before = body->position.phase;
	unsigned orders = body->position.byte_orders | odd_byte_orders(field->type);

	body_end_run(body);
	body_line(body, "for (size_t %s = 0; %s < %s; %s++) {", counter, counter, length, counter);
	body_move(body, position_at(phase_among(generator->phases, field->type->element, before),
				    orders));
	write_block(body, context, field, element_of(generator, field, length, counter));
	body_line(body, "}");
	body_move(body, position_at(phase_after(generator->phases, field->type, before), orders));
}

static void write_array(struct body *body, struct field_context *context, struct field *field)
{
	const tsdl_type *type = field->type, *element = type->element;
	bool is_fixed = type->extent == TSDL_EXTENT_FIXED;

	if ((is_fixed && !type->length) || (element->is_static && !element->size))
		return;
	const char *length = find_length(body, context, field);

	if (!length)
		return;
	if (kind_is_integer(element->kind) && element->is_plain && element->bits == 8 &&
	    type->stride == 8 && !element->clock && position_is_on_byte(body->position) &&
	    field->value) {
		copy_bytes(body, field, "put_bytes",
			   field->index ? generator_text(body->generator, "%s + (size_t)%s * %s",
							 field->value, field->index, length)
					: field->value,
			   length);
	} else if (is_fixed && kind_is_number(element->kind) &&
		   type->length <= LONGEST_UNROLLED_ARRAY) {
		for (uint64_t i = 0; i < type->length; i++)
			write_inner(body, context, field,
				    element_of(body->generator, field, length,
					       c_integer(body->generator, i, false)));
	} else {
		write_loop(body, context, field, length);
	}
}

static const char *selects(struct body *body, const char *value, const tsdl_type *selector,
			   const tsdl_range *ranges, size_t count)
{
	if (selector->kind == TSDL_KIND_BOOLEAN)
		return value;
	return range_condition(body->generator, value, CLAMP(selector->bits, 1, 64),
			       selector->kind == TSDL_KIND_SIGNED, ranges, count);
}

static void write_choice(struct body *body, struct field_context *context, struct field *field)
{
	const tsdl_type *type = field->type, *selector;
	const char *value = follow_reference(body, context, field, &selector);

	if (!value)
		return;
	body_end_run(body);

	struct position start = body->position, end = start;

	if (type->kind == TSDL_KIND_OPTIONAL) {
		struct field content = child_of(field, type->element, field->span);

		content.value = field->value;
		content.is_pointer = field->is_pointer;
		content.index = field->index;
		body_line(body, "if (%s) {",
			  selects(body, value, selector, type->ranges, type->range_count));
		write_block(body, context, field, content);
		body_line(body, "}");
		body_move(body, position_join(start, body->position));
		return;
	}
	for (size_t i = 0; i < type->member_count && body->generator->work_left; i++) {
		const tsdl_member *option = &type->members[i];

		body_line(body, "%sif (%s) {", i ? "} else " : "",
			  selects(body, value, selector, option->ranges, option->range_count));
		body_move(body, start);
		write_block(body, context, field, member_of(body->generator, field, i));
		end = i ? position_join(end, body->position) : body->position;
	}
	body_line(body, "%s{", type->member_count ? "} else " : "");
	body_line(body, "\t%s", body->failure);
	body_line(body, "}");
	body_move(body, end);
}

void write_field(struct body *body, struct field_context *context, struct field *field)
{
	if (!field || !generator_spend(body->generator, 0, field->span))
		return;
	const tsdl_type *type = field->type;

	if (field->index && field->value && !c_is_array(type) && type->kind != TSDL_KIND_OPTIONAL)
		field->value =
			generator_text(body->generator, "%s[%s]", field->value, field->index);
	body_align(body, type->alignment, field->span);
	if (kind_is_number(type->kind))
		write_number(body, context, field);
	else if (field->is_automatic)
		write_automatic_bytes(body, field);
	else if (c_is_array(type))
		write_array(body, context, field);
	else if (type->kind == TSDL_KIND_STRING || type->kind == TSDL_KIND_BLOB)
		write_bytes(body, context, field);
	else if (kind_has_fields(type->kind))
		write_members(body, context, field);
	else if (field->is_spread)
		write_field(body, context, &field->members[field->chosen]);
	else if (kind_is_choice(type->kind))
		write_choice(body, context, field);
}
