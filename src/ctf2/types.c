/* What the field classes of CTF 2 and the field types of its proposal have in common. */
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

/* The proposal has readers skip the views of a union whose field type they do not know. */
static bool is_skipped_view(struct ctf2 *ctf2, const tsdl_type *parent, const json_value *json)
{
	const json_value *word = attribute_find(json, "field-type");

	if (parent->kind != TSDL_KIND_UNION || !word || word->kind != TSDL_ATTRIBUTE_STRING ||
	    term_find(ctf2->dialect->classes, word->text))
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
	const json_value *type = object_any(&object, ctf2->dialect->member_property, REQUIRED);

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
	    !object_class(&object, ctf2->dialect->class_property, ctf2->dialect->classes, &class))
		return ctf2->broken;
	tsdl_type *type = arena_new(ctf2->arena, tsdl_type, 1);

	type->kind = CLASS_KIND(class);
	type->extent = CLASS_EXTENT(class);
	type->span = json->span;
	ctf2->dialect->compile_properties(&object, type);

	const tsdl_type *sealed = seal_field_class(ctf2, type);

	if (sealed->kind == TSDL_KIND_VARIANT)
		check_options_apart(ctf2, sealed);
	return sealed;
}
