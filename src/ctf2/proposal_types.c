/* The field types and field paths of the 2016 proposal. */
#include "ctf2/compiler.h"

#define FIXED(kind) CLASS_OF(TSDL_KIND_##kind, TSDL_EXTENT_FIXED)
#define REFERENCED(kind) CLASS_OF(TSDL_KIND_##kind, TSDL_EXTENT_REFERENCED)
#define TERMINATED(kind) CLASS_OF(TSDL_KIND_##kind, TSDL_EXTENT_TERMINATED)

enum {
	DEFAULT_BYTE_ORDER = TSDL_BIG_ENDIAN + 1
};

static const struct term field_types[] = {
	{ "int", FIXED(UNSIGNED) },
	{ "enum", FIXED(UNSIGNED) },
	{ "null", FIXED(NULL) },
	{ "bitarray", FIXED(BIT_ARRAY) },
	{ "bool", FIXED(BOOLEAN) },
	{ "float", FIXED(FLOAT) },
	{ "varbitarray", TERMINATED(BIT_ARRAY) },
	{ "varbool", TERMINATED(BOOLEAN) },
	{ "varint", TERMINATED(UNSIGNED) },
	{ "varenum", TERMINATED(UNSIGNED) },
	{ "string", TERMINATED(STRING) },
	{ "struct", FIXED(STRUCT) },
	{ "array", FIXED(ARRAY) },
	{ "textarray", FIXED(STRING) },
	{ "sequence", REFERENCED(ARRAY) },
	{ "textsequence", REFERENCED(STRING) },
	{ "variant", FIXED(VARIANT) },
	{ "union", FIXED(UNION) },
	{ NULL, 0 },
};

const struct term proposal_scopes[] = {
	{ "trace-packet-header", TSDL_SCOPE_PACKET_HEADER },
	{ "data-stream-packet-context", TSDL_SCOPE_PACKET_CONTEXT },
	{ "data-stream-event-record-header", TSDL_SCOPE_EVENT_HEADER },
	{ "data-stream-event-record-context", TSDL_SCOPE_COMMON_CONTEXT },
	{ "event-record-context", TSDL_SCOPE_EVENT_CONTEXT },
	{ "event-record-payload", TSDL_SCOPE_PAYLOAD },
	{ NULL, 0 },
};

static const struct term byte_orders[] = {
	{ "le", TSDL_LITTLE_ENDIAN },
	{ "be", TSDL_BIG_ENDIAN },
	{ "default", DEFAULT_BYTE_ORDER },
	{ NULL, 0 },
};

const tsdl_reference *compile_proposal_path(struct ctf2 *ctf2, const json_value *json)
{
	const json_value *path = json;
	struct object object;
	unsigned scope = 0;

	if (json && json->kind == TSDL_ATTRIBUTE_OBJECT) {
		object_open(&object, ctf2, json, "field path");
		path = object_any(&object, "path", REQUIRED);
		if (!object_term(&object, "scope", REQUIRED, proposal_scopes, &scope))
			path = NULL;
		object_close(&object);
	}
	if (!path)
		return NULL;
	if (path->kind != TSDL_ATTRIBUTE_ARRAY || (path == json && !path->child_count)) {
		value_refuse(ctf2, path, NULL, "an array of field names");
		return NULL;
	}
	const char **names = arena_new(&ctf2->scratch, const char *, path->child_count + 1);
	tsdl_reference reference = {
		.is_absolute = path != json,
		.origin = (tsdl_scope)scope,
		.path = names,
		.path_length = path->child_count,
		.span = path->span,
	};

	for (size_t i = 0; i < path->child_count; i++) {
		if (!value_is(ctf2, &path->children[i], "field name", TSDL_ATTRIBUTE_STRING))
			return NULL;
		names[i] = arena_strdup(ctf2->arena, path->children[i].text);
	}
	return &new_location(ctf2, &reference, proposal_scopes)->reference;
}

static void compile_byte_order(struct object *object, tsdl_type *type)
{
	struct ctf2 *ctf2 = object->ctf2;
	unsigned order = DEFAULT_BYTE_ORDER;
	bool is_given = object_term(object, "byte-order", OPTIONAL, byte_orders, &order);

	type->byte_order =
		order == DEFAULT_BYTE_ORDER ? ctf2->metadata->byte_order : (tsdl_byte_order)order;
	if (order != DEFAULT_BYTE_ORDER || ctf2->has_byte_order ||
	    (!is_given && attribute_find(object->json, "byte-order")))
		return;
	report(ctf2, MISSING_ATTRIBUTE, object_span(object, "byte-order"),
	       "this field type has the default byte order, but the trace class has no "
	       "'default-byte-order'");
	ctf2->has_byte_order = true;
}

static void compile_number(struct object *object, tsdl_type *type)
{
	bool is_enumeration = g_str_has_suffix(object->what, "enum");
	uint64_t base;

	if (type->extent == TSDL_EXTENT_FIXED) {
		compile_bits(object, "size", type);
		compile_byte_order(object, type);
	}
	if (type->kind != TSDL_KIND_UNSIGNED)
		return;
	if (object_flag(object, "signed"))
		type->kind = TSDL_KIND_SIGNED;
	if (tsdl_attribute_uint(
		    attribute_find(attribute_find(type->attributes, STANDARD_NAMESPACE), "base"),
		    &base) &&
	    is_display_base(base))
		type->base = (uint8_t)base;
	/* The proposal's own table calls a variable-length enumeration "varint". */
	if (is_enumeration || type->extent == TSDL_EXTENT_TERMINATED)
		compile_mappings(object->ctf2,
				 object_get(object, "members", is_enumeration ? REQUIRED : OPTIONAL,
					    TSDL_ATTRIBUTE_OBJECT),
				 type);
	type->is_enumeration |= is_enumeration;
}

static void compile_repetition(struct object *object, tsdl_type *type)
{
	if (type->extent == TSDL_EXTENT_FIXED)
		object_unsigned(object, "length", REQUIRED, &type->length);
	else if (type->extent == TSDL_EXTENT_REFERENCED)
		type->reference =
			compile_proposal_path(object->ctf2, object_any(object, "length", REQUIRED));
	if (type->kind == TSDL_KIND_STRING)
		type->encoding = TSDL_ENCODING_UTF8;
	else
		type->element = compile_field_class(
			object->ctf2, object_any(object, "element-field-type", REQUIRED));
}

static void compile_properties(struct object *object, tsdl_type *type)
{
	struct ctf2 *ctf2 = object->ctf2;

	/* Likewise, its table calls a variant "textsequence". */
	if (strcmp(object->what, "textsequence") == 0 && attribute_find(object->json, "choices"))
		*type = (tsdl_type){ .kind = TSDL_KIND_VARIANT, .span = type->span };
	type->attributes = object_attributes(object);
	type->declared_alignment = object_alignment(object, "alignment");
	if (type->extent == TSDL_EXTENT_TERMINATED && type->declared_alignment % 8)
		value_refuse(ctf2, attribute_find(object->json, "alignment"), NULL, "8 or more");
	if (kind_is_number(type->kind)) {
		compile_number(object, type);
	} else if (type->kind == TSDL_KIND_VARIANT) {
		type->reference = compile_proposal_path(ctf2, object_any(object, "tag", REQUIRED));
		compile_members(ctf2, object_get(object, "choices", REQUIRED, TSDL_ATTRIBUTE_ARRAY),
				type);
	} else if (kind_has_fields(type->kind)) {
		compile_members(ctf2,
				object_get(object, "fields",
					   type->kind == TSDL_KIND_UNION ? REQUIRED : OPTIONAL,
					   TSDL_ATTRIBUTE_ARRAY),
				type);
	} else if (type->kind != TSDL_KIND_NULL) {
		compile_repetition(object, type);
	}
	object_close(object);
}

const struct dialect proposal_dialect = {
	.class_property = "field-type",
	.member_property = "field-type",
	.classes = field_types,
	.compile_properties = compile_properties,
};
