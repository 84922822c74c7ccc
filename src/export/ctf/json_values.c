#include "export/ctf/json_values.h"

#include <math.h>

static char *mismatch(const tsdl_type *type, const json_value *json)
{
	return value_mismatch(type, json_kind_name(json->kind));
}

static char *take_number(struct value *value, const tsdl_type *type, struct arena *arena,
			 const json_value *json)
{
	switch (json->kind) {
	case TSDL_ATTRIBUTE_BOOLEAN:
		return type->kind == TSDL_KIND_FLOAT
			       ? mismatch(type, json)
			       : value_set_integer(value, type, arena, json->integer, false);
	case TSDL_ATTRIBUTE_UNSIGNED:
		return value_set_integer(value, type, arena, json->integer, *json->text == '-');
	case TSDL_ATTRIBUTE_SIGNED:
		return value_set_integer(value, type, arena, -json->integer, true);
	case TSDL_ATTRIBUTE_REAL:
		/* Any other format would be rounded twice. */
		if (type->bits == 64 && type->exponent_bits == 11 && isfinite(json->real))
			return value_set_double(value, type, arena, json->real);
		return value_set_decimal(value, type, arena, json->text);
	case TSDL_ATTRIBUTE_STRING:
		return value_set_spelled(value, type, arena, json->text);
	default:
		return mismatch(type, json);
	}
}

/* The labels follow from the value, so they count only without one. */
static char *take_labelled(struct value *value, const tsdl_type *type, struct arena *arena,
			   const json_value *json)
{
	const json_value *number = attribute_find(json, "value");
	const json_value *labels = attribute_find(json, "labels");

	if (!number && labels && labels->kind == TSDL_ATTRIBUTE_ARRAY && labels->child_count == 1)
		number = labels->children;
	if (!number)
		return g_strdup("the object has neither a 'value' nor just one of 'labels'");
	return take_number(value, type, arena, number);
}

static char *take_blob(struct value *value, struct arena *arena, const char *digits)
{
	size_t length = strlen(digits);
	uint8_t *bytes = arena_alloc(arena, length / 2);

	if (length % 2 || digits[strspn(digits, "0123456789abcdefABCDEF")])
		return g_strdup("a BLOB takes two hexadecimal digits for each byte");
	for (size_t i = 0; i < length / 2; i++)
		bytes[i] = (uint8_t)(g_ascii_xdigit_value(digits[2 * i]) << 4 |
				     g_ascii_xdigit_value(digits[2 * i + 1]));
	value->kind = VALUE_BYTES;
	value->bytes = bytes;
	value->count = length / 2;
	return NULL;
}

static char *take_members(struct value *value, const tsdl_type *type, struct arena *arena,
			  const json_value *json)
{
	struct value members = *value;

	value_set_children(&members, arena, type->member_count);
	for (size_t i = 0, next = 0; i < json->child_count; i++) {
		const json_value *child = &json->children[i];
		bool is_next = next < type->member_count &&
			       !g_strcmp0(type->members[next].name, child->name);
		const tsdl_member *member =
			is_next ? &type->members[next] : type_find_displayed(type, child->name);

		if (!member)
			return g_strdup_printf("it has no member '%.200s'", child->name);
		if (type_is_only_roles(member->type))
			return g_strdup_printf("its member '%.200s' has a role, so it is filled in "
					       "and cannot be given",
					       child->name);
		next = member - type->members;
		if (members.children[next].kind != VALUE_UNSET)
			return g_strdup_printf("its member '%.200s' is given twice", child->name);
		members.children[next++] = pending_json(child);
	}
	*value = members;
	return NULL;
}

static bool has_unnamed_option(const tsdl_type *variant)
{
	for (size_t i = 0; i < variant->member_count; i++)
		if (!variant->members[i].name)
			return true;
	return false;
}

static char *take_option(struct value *value, const tsdl_type *type, struct arena *arena,
			 const json_value *json)
{
	bool is_named = json->kind == TSDL_ATTRIBUTE_OBJECT && json->child_count == 1;
	const tsdl_member *option =
		is_named ? type_find_displayed(type, json->children->name) : NULL;

	if (option)
		*value_set_choice(value, arena, (uint32_t)(option - type->members)) =
			pending_json(json->children);
	else if (has_unnamed_option(type))
		*value_set_choice(value, arena, OPTION_AS_SELECTED) = pending_json(json);
	else if (is_named)
		return g_strdup_printf("it has no option '%.200s'", json->children->name);
	else
		return g_strdup("a variant takes an object with one member, named as its option");
	return NULL;
}

/* Null is an optional without a value, or one that holds a null; its selector knows which. */
static void take_optional(struct value *value, struct arena *arena, const json_value *json)
{
	if (json->kind == TSDL_ATTRIBUTE_NULL)
		value->kind = VALUE_UNSET;
	else
		*value_set_choice(value, arena, 0) = pending_json(json);
}

static tsdl_attribute_kind json_kind_for(const tsdl_type *type)
{
	switch (type->kind) {
	case TSDL_KIND_STRING:
	case TSDL_KIND_BLOB:
		return TSDL_ATTRIBUTE_STRING;
	case TSDL_KIND_ARRAY:
		return TSDL_ATTRIBUTE_ARRAY;
	case TSDL_KIND_NULL:
		return TSDL_ATTRIBUTE_NULL;
	default:
		return TSDL_ATTRIBUTE_OBJECT;
	}
}

char *expand_json(struct value *value, const tsdl_type *type, struct arena *arena)
{
	const json_value *json = value->source;

	if (kind_is_number(type->kind))
		return (json->kind == TSDL_ATTRIBUTE_OBJECT && type->is_enumeration
				? take_labelled
				: take_number)(value, type, arena, json);
	if (type->kind == TSDL_KIND_VARIANT)
		return take_option(value, type, arena, json);
	if (type->kind == TSDL_KIND_OPTIONAL) {
		take_optional(value, arena, json);
		return NULL;
	}
	if (json->kind != json_kind_for(type))
		return mismatch(type, json);
	if (type->kind == TSDL_KIND_STRING)
		return value_set_text(value, type, arena, json->text, strlen(json->text));
	if (type->kind == TSDL_KIND_BLOB)
		return take_blob(value, arena, json->text);
	if (json->kind == TSDL_ATTRIBUTE_OBJECT)
		return take_members(value, type, arena, json);
	value_set_children(value, arena, json->child_count);
	for (size_t i = 0; i < json->child_count; i++)
		value->children[i] = pending_json(&json->children[i]);
	return NULL;
}
