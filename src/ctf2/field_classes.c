/* CTF 2's field classes. */
#include "ctf2/compiler.h"
#include "model/mending.h"

static const tsdl_type *use_alias(struct ctf2 *ctf2, const json_value *name)
{
	const struct declaration *alias = g_hash_table_lookup(ctf2->aliases, name->text);

	if (alias)
		return alias->type;
	if (!ctf2->has_lost_fragment)
		guess_among_keys(ctf2, ctf2->aliases, name->text,
				 report(ctf2, UNKNOWN_TYPE, name->span,
					"no earlier fragment declares the alias '%s'", name->text));
	return ctf2->broken;
}

void compile_bits(struct object *object, const char *name, tsdl_type *type)
{
	const json_value *json = attribute_find(object->json, name);
	uint64_t bits;

	if (!object_unsigned(object, name, REQUIRED, &bits))
		return;
	if (bits > LIMIT_NUMBER_BITS) {
		report(object->ctf2, LIMIT, json->span, "a number is limited to %d bits",
		       LIMIT_NUMBER_BITS);
		return;
	}
	type->bits = (uint32_t)bits;
	if (type->kind == TSDL_KIND_FLOAT) {
		type->exponent_bits = ieee_exponent_bits(type->bits);
		if (!type->exponent_bits)
			value_refuse(object->ctf2, json, NULL,
				     "16, 32, 64, 128 or a greater multiple of 32");
	} else if (!bits) {
		value_refuse(object->ctf2, json, NULL, "1 or more");
	}
}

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

/* The proposal has readers skip the views of a union whose field type they do not know. */
static bool is_skipped_view(struct ctf2 *ctf2, const tsdl_type *parent, const json_value *json)
{
	const json_value *word = attribute_find(json, "field-type");

	if (parent->kind != TSDL_KIND_UNION || !word || word->kind != TSDL_ATTRIBUTE_STRING ||
	    term_find(proposal_field_types, word->text))
		return false;
	report(ctf2, IGNORED_PROPERTY, word->span,
	       "the field type '%s' is unknown, so this field of the union is left out",
	       word->text);
	return true;
}

static bool compile_member(struct ctf2 *ctf2, const json_value *json, tsdl_type *parent,
			   tsdl_member *member)
{
	bool is_option = parent->kind == TSDL_KIND_VARIANT && !ctf2->is_proposal;
	struct object object;

	if (!object_open(&object, ctf2, json, is_option ? "option" : "member"))
		return false;
	const json_value *type =
		object_any(&object, ctf2->is_proposal ? "field-type" : "field-class", REQUIRED);

	if (is_skipped_view(ctf2, parent, type))
		return false;
	*member = (tsdl_member){ .span = object_span(&object, "name"),
				 .declaration_span = json->span };
	if (type && type->kind == TSDL_ATTRIBUTE_STRING)
		member->named_type = g_hash_table_lookup(ctf2->aliases, type->text);
	member->name = member->declared_name =
		object_string(&object, "name", is_option ? OPTIONAL : REQUIRED);
	member->type = compile_field_class(ctf2, type);
	member->attributes = object_attributes(&object);
	if (is_option)
		member->ranges = compile_selector_ranges(
			ctf2, object_any(&object, "selector-field-ranges", REQUIRED), parent,
			&member->range_count);
	object_close(&object);
	return is_option || member->name;
}

void compile_members(struct ctf2 *ctf2, const json_value *list, tsdl_type *type)
{
	if (list && !list->child_count && type->kind != TSDL_KIND_STRUCT)
		value_refuse(ctf2, list, NULL, "an array of one item or more");
	if (!list || !list->child_count)
		return;
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	/* The proposal chooses the options of a variant by their names. */
	bool renames = ctf2->metadata->is_salvaging &&
		       !(ctf2->is_proposal && type->kind == TSDL_KIND_VARIANT);
	size_t mistakes = ctf2->metadata->diagnostics->fatal_count;

	type->members = arena_new(ctf2->arena, tsdl_member, list->child_count);
	for (size_t i = 0; i < list->child_count; i++) {
		tsdl_member *member = &type->members[type->member_count];

		if (compile_member(ctf2, &list->children[i], type, member) &&
		    (!member->name || renames ||
		     is_new_name(ctf2, names, member->name, &member->span,
				 type->kind == TSDL_KIND_VARIANT ? "variant option" : "member")))
			type->member_count++;
	}
	if (renames)
		rename_repeated_members(ctf2->metadata, type);
	if (!type->member_count && mistakes == ctf2->metadata->diagnostics->fatal_count)
		value_refuse(ctf2, list, NULL, "an array with a field of a known type");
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

const tsdl_type *compile_field_class(struct ctf2 *ctf2, const json_value *json)
{
	struct object object;
	unsigned class;

	if (!json)
		return ctf2->broken;
	if (json->kind == TSDL_ATTRIBUTE_STRING)
		return use_alias(ctf2, json);
	if (json->kind != TSDL_ATTRIBUTE_OBJECT) {
		value_refuse(ctf2, json, NULL, "an object, or the name of an alias");
		return ctf2->broken;
	}
	if (!object_open(&object, ctf2, json, "field class") ||
	    !object_class(&object, ctf2->is_proposal ? "field-type" : "type",
			  ctf2->is_proposal ? proposal_field_types : ctf2_field_classes, &class))
		return ctf2->broken;
	tsdl_type *type = arena_new(ctf2->arena, tsdl_type, 1);

	type->kind = CLASS_KIND(class);
	type->extent = CLASS_EXTENT(class);
	type->span = json->span;
	if (ctf2->is_proposal)
		compile_proposal_type(&object, type);
	else
		compile_properties(&object, type);

	const tsdl_type *sealed = seal_field_class(ctf2, type);

	if (sealed->kind == TSDL_KIND_VARIANT)
		check_options_apart(ctf2, sealed);
	return sealed;
}
