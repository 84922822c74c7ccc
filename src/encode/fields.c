/* The walk into structures, arrays, variants and optionals. */
#include "encode/walk.h"
#include "model/trail.h"

static struct walk_step *enter(struct walk *walk, const tsdl_type *type, struct value *value)
{
	walk->steps[walk->depth] = (struct walk_step){ type, value, 0 };
	return &walk->steps[walk->depth++];
}

static bool leave(struct walk *walk)
{
	walk->depth--;
	return true;
}

/* An unset compound field is entered all the same: what it holds may need no value. */
static bool set_default_children(struct walk *walk, const tsdl_type *type, struct value *value,
				 uint64_t count)
{
	if (count > walk->defaults_left)
		return walk_fail_missing(walk, type);
	walk->defaults_left -= count;
	value_set_children(value, walk->values->arena, count);
	return true;
}

static bool walk_structure(struct walk *walk, const tsdl_type *type, struct value *value)
{
	struct walk_step *step = enter(walk, type, value);

	for (; step->index < type->member_count; step->index++) {
		const tsdl_member *member = &type->members[step->index];

		if ((member->gap && !walk_skip(walk, member->gap)) ||
		    !walk_field(walk, member->type, &value->children[step->index]))
			return false;
	}
	return leave(walk) && (!type->tail_gap || walk_skip(walk, type->tail_gap));
}

/* The members that are set are written over each other. */
static bool walk_union(struct walk *walk, const tsdl_type *type, struct value *value)
{
	struct bit_buffer *buffer = &walk->encoder->buffer;
	struct walk_step *step = enter(walk, type, value);
	uint64_t start = buffer->position, end = start;
	bool is_written = false;

	for (; step->index < type->member_count; step->index++) {
		struct value *member = &value->children[step->index];

		if (member->kind == VALUE_UNSET &&
		    (is_written || step->index + 1 < type->member_count))
			continue;
		buffer->position = start;
		if (!walk_field(walk, type->members[step->index].type, member))
			return false;
		if (is_written && buffer->position != end)
			return walk_fail(walk, g_strdup("this member of the union does not end "
							"where the others do"));
		end = buffer->position;
		is_written = true;
	}
	return leave(walk);
}

static bool walk_array(struct walk *walk, const tsdl_type *type, struct value *value)
{
	bool is_unset = value->kind == VALUE_UNSET;
	uint64_t count = is_unset ? 0 : value->count;

	if (!walk_settle_length(walk, type, &count, is_unset))
		return false;
	if (is_unset && count && walk->scope != TSDL_SCOPE_PACKET_HEADER)
		return walk_fail_missing(walk, type);
	if (is_unset && !set_default_children(walk, type, value, count))
		return false;

	struct walk_step *step = enter(walk, type, value);

	for (; step->index < count; step->index++) {
		struct value element = { .kind = VALUE_NUMBER };

		if (value->kind == VALUE_ELEMENTS)
			element.word = value->words[step->index];
		if (!walk_field(walk, type->element,
				value->kind == VALUE_ELEMENTS ? &element
							      : &value->children[step->index]))
			return false;
	}
	return leave(walk);
}

static bool walk_choice(struct walk *walk, const tsdl_type *type, struct value *value)
{
	if (value->kind == VALUE_UNSET)
		value_set_choice(value, walk->values->arena, OPTION_AS_SELECTED);
	if (!walk_settle_option(walk, type, &value->option))
		return false;
	if (value->option == OPTION_NONE)
		return true;
	enter(walk, type, value)->index = value->option;
	return walk_field(walk, type_child(type, value->option), value->children) && leave(walk);
}

static bool expand(struct walk *walk, const tsdl_type *type, struct value *value)
{
	char *reason = walk->values->expand(value, type, walk->values->arena);

	return !reason || walk_fail(walk, reason);
}

bool walk_field(struct walk *walk, const tsdl_type *type, struct value *value)
{
	uint64_t padding = -walk->encoder->buffer.position & (type->alignment - 1);

	if ((value->kind == VALUE_PENDING && !expand(walk, type, value)) ||
	    (padding && !walk_skip(walk, padding)))
		return false;
	if (kind_is_number(type->kind))
		return walk_number(walk, type, value);
	if (type->roles & TSDL_ROLE_UUID)
		return walk_uuid(walk, type);
	if (value->kind == VALUE_UNSET && type->is_static && !type->size)
		return true;
	if (!kind_is_compound(type->kind))
		return type->kind == TSDL_KIND_NULL || walk_bytes(walk, type, value);
	if (type->kind == TSDL_KIND_ARRAY)
		return walk_array(walk, type, value);
	if (kind_is_choice(type->kind))
		return walk_choice(walk, type, value);
	if (value->kind == VALUE_UNSET &&
	    !set_default_children(walk, type, value, type->member_count))
		return false;
	return (type->kind == TSDL_KIND_UNION ? walk_union : walk_structure)(walk, type, value);
}
