/* CTF 2's field classes. */
#include "ctf2/compiler.h"

static void compile_roles(struct object *object, tsdl_type *type)
{
	struct ctf2 *ctf2 = object->ctf2;
	const json_value *roles = object_get(object, "roles", OPTIONAL, TSDL_ATTRIBUTE_ARRAY);
	bool is_blob = type->kind == TSDL_KIND_BLOB;
	unsigned role;

	for (size_t i = 0; roles && i < roles->child_count; i++) {
		const json_value *name = &roles->children[i];
		const char *wanted = NULL;

		if (!value_term(ctf2, name, "role", ctf2_roles, &role))
			continue;
		if (role == TSDL_ROLE_UUID)
			wanted = is_blob && type->length == UUID_SIZE ? NULL : "a BLOB of 16 bytes";
		else if (role == TSDL_ROLE_MAGIC && type->bits != 32)
			wanted = "an unsigned integer of 32 bits";
		else if (is_blob)
			wanted = "an unsigned integer";
		if (wanted)
			report(ctf2, INVALID_ROLE, name->span, "the role '%s' needs %s", name->text,
			       wanted);
		else
			type->roles |= role;
	}
}

/* A signed integer has no roles, but to ignore this one would give every event the id 0. */
static void compile_signed_id(struct object *object, tsdl_type *type)
{
	const json_value *roles = attribute_find(object->json, "roles");
	const struct term *role =
		term_find(ctf2_roles, tsdl_attribute_string(tsdl_attribute_at(roles, 0)));

	if (!role || role->value != TSDL_ROLE_EVENT_CLASS_ID || roles->child_count > 1)
		return;
	report(object->ctf2, UNKNOWN_PROPERTY,
	       json_name_span(&object->ctf2->metadata->source,
			      object_any(object, "roles", OPTIONAL)),
	       "a signed integer has no 'roles'; this one still selects the event class, but "
	       "babeltrace2 refuses it");
	type->roles = role->value;
}

static void compile_fixed_length(struct object *object, tsdl_type *type)
{
	unsigned byte_order = 0, bit_order;

	compile_bits(object, "length", type);
	object_term(object, "byte-order", REQUIRED, ctf2_byte_orders, &byte_order);
	type->byte_order = (tsdl_byte_order)byte_order;
	if (object_term(object, "bit-order", OPTIONAL, ctf2_bit_orders, &bit_order))
		type->reverses_bits = bit_order != byte_order;
	type->declared_alignment = object_alignment(object, "alignment");
}

static void compile_number(struct object *object, tsdl_type *type)
{
	static const char base_name[] = "preferred-display-base";
	uint64_t base = 10;

	if (type->extent == TSDL_EXTENT_FIXED)
		compile_fixed_length(object, type);
	if (type->kind == TSDL_KIND_BIT_MAP) {
		const json_value *flags =
			object_get(object, "flags", REQUIRED, TSDL_ATTRIBUTE_OBJECT);

		if (flags && !flags->child_count)
			value_refuse(object->ctf2, flags, NULL, "an object of one flag or more");
		compile_mappings(object->ctf2, flags, type);
	}
	if (!kind_is_integer(type->kind))
		return;
	object_unsigned(object, base_name, OPTIONAL, &base);
	if (is_display_base(base))
		type->base = (uint8_t)base;
	else
		value_refuse(object->ctf2, attribute_find(object->json, base_name), NULL,
			     "2, 8, 10 or 16");
	compile_mappings(object->ctf2,
			 object_get(object, "mappings", OPTIONAL, TSDL_ATTRIBUTE_OBJECT), type);
	if (type->kind == TSDL_KIND_UNSIGNED)
		compile_roles(object, type);
	else
		compile_signed_id(object, type);
}

static void compile_repetition(struct object *object, tsdl_type *type)
{
	unsigned encoding = TSDL_ENCODING_UTF8;

	if (type->extent == TSDL_EXTENT_FIXED)
		object_unsigned(object, "length", REQUIRED, &type->length);
	else if (type->extent == TSDL_EXTENT_REFERENCED)
		type->reference = compile_location(
			object->ctf2, object_any(object, "length-field-location", REQUIRED));
	if (type->kind == TSDL_KIND_STRING) {
		object_term(object, "encoding", OPTIONAL, ctf2_encodings, &encoding);
		type->encoding = (tsdl_encoding)encoding;
	} else if (type->kind == TSDL_KIND_BLOB) {
		const char *media_type = object_string(object, "media-type", OPTIONAL);

		type->media_type = media_type ? media_type : DEFAULT_MEDIA_TYPE;
		if (type->extent == TSDL_EXTENT_FIXED)
			compile_roles(object, type);
	} else {
		type->declared_alignment = object_alignment(object, "minimum-alignment");
		type->element = compile_field_class(
			object->ctf2, object_any(object, "element-field-class", REQUIRED));
	}
}

static void compile_choice(struct object *object, tsdl_type *type)
{
	struct ctf2 *ctf2 = object->ctf2;

	type->reference =
		compile_location(ctf2, object_any(object, "selector-field-location", REQUIRED));
	if (type->kind == TSDL_KIND_VARIANT) {
		compile_members(ctf2, object_get(object, "options", REQUIRED, TSDL_ATTRIBUTE_ARRAY),
				type);
		return;
	}
	const json_value *set = object_any(object, "selector-field-ranges", OPTIONAL);

	type->ranges = compile_selector_ranges(ctf2, set, type, &type->range_count);
	type->element = compile_field_class(ctf2, object_any(object, "field-class", REQUIRED));
	if (set && !type->range_count)
		type->reference = NULL;
}

static void compile_properties(struct object *object, tsdl_type *type)
{
	type->attributes = object_attributes(object);
	if (kind_is_number(type->kind)) {
		compile_number(object, type);
	} else if (kind_is_choice(type->kind)) {
		compile_choice(object, type);
	} else if (type->kind == TSDL_KIND_STRUCT) {
		type->declared_alignment = object_alignment(object, "minimum-alignment");
		compile_members(
			object->ctf2,
			object_get(object, "member-classes", OPTIONAL, TSDL_ATTRIBUTE_ARRAY), type);
	} else {
		compile_repetition(object, type);
	}
	object_close(object);
}

const struct dialect ctf2_dialect = {
	.class_property = "type",
	.member_property = "field-class",
	.classes = ctf2_field_classes,
	.compile_properties = compile_properties,
};
