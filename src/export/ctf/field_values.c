#include "export/ctf/field_values.h"

#include "base/real.h"
#include "model/trail.h"

static bool is_blanked(const struct field_source *source)
{
	return source->blanking && source->blanking->is_whole;
}

static char *take_number(struct value *value, const tsdl_type *type, struct arena *arena,
			 const struct field_source *source)
{
	const tsdl_type *own = source->field.type;
	uint64_t words[NUMBER_WORDS];

	if (is_blanked(source) || (own->is_plain && own->bits == type->bits)) {
		value_set_word(value, is_blanked(source) ? 0 : tsdl_field_uint(&source->field));
		return NULL;
	}
	size_t count = tsdl_field_words(&source->field, words, NUMBER_WORDS);

	if (own->exponent_bits != type->exponent_bits ||
	    (own->exponent_bits && own->bits != type->bits)) {
		struct real real;

		real_unpack(&real, words, own->bits, own->exponent_bits);
		real_pack(&real, words, type->bits, type->exponent_bits);
		count = (type->bits + 63) / 64;
	}
	return value_set_words(value, type, arena, words, count);
}

static void take_blob(struct value *value, const tsdl_type *type, struct arena *arena,
		      const struct field_source *source)
{
	const uint8_t *bytes = tsdl_field_bytes(&source->field, &value->count);

	if (type->kind == TSDL_KIND_BLOB) {
		value->kind = VALUE_BYTES;
		value->bytes = is_blanked(source) ? NULL : bytes;
		return;
	}
	uint64_t *words = arena_new(arena, uint64_t, value->count);

	for (size_t i = 0; !is_blanked(source) && i < value->count; i++)
		words[i] = bytes[i];
	value->kind = VALUE_ELEMENTS;
	value->words = words;
}

static struct value pending_child(struct field_source *child, const struct field_source *parent,
				  tsdl_field field)
{
	*child = (struct field_source){
		field,
		blanking_child(parent->blanking, parent->field.kind == TSDL_KIND_ARRAY,
			       field.index),
		parent->conversion,
	};
	return pending_field(child);
}

static void take_members(struct value *value, const tsdl_type *type, struct arena *arena,
			 const struct field_source *source, const uint32_t *origins)
{
	struct field_source *sources = arena_new(arena, struct field_source, type->member_count);
	struct value *members = value_set_children(value, arena, type->member_count);

	for (size_t i = 0; i < type->member_count; i++) {
		uint64_t origin = origins ? origins[i] : i;

		if (origin == ORIGIN_WRAPPED)
			members[i] = pending_field(source);
		else if (origin != ORIGIN_HELPER)
			members[i] = pending_child(&sources[i], source,
						   tsdl_field_child(&source->field, origin));
	}
}

static void take_elements(struct value *value, const tsdl_type *type, struct arena *arena,
			  const struct field_source *source)
{
	const tsdl_field *array = &source->field;
	const tsdl_type *own = array->type->element;
	size_t count = (size_t)tsdl_field_length(array);

	if (own->is_plain && own->bits == type->element->bits &&
	    (!source->blanking || is_blanked(source))) {
		uint64_t *words = arena_new(arena, uint64_t, count);

		if (!source->blanking)
			tsdl_field_elements(array, 0, words, count);
		value->kind = VALUE_ELEMENTS;
		value->words = words;
		value->count = count;
		return;
	}
	struct field_source *sources = arena_new(arena, struct field_source, count);
	struct value *elements = value_set_children(value, arena, count);
	tsdl_field element = tsdl_field_child(array, 0);

	for (size_t i = 0; i < count; i++, tsdl_field_next(array, &element))
		elements[i] = pending_child(&sources[i], source, element);
}

static void take_choice(struct value *value, const tsdl_type *type, struct arena *arena,
			const struct field_source *source)
{
	tsdl_field content = tsdl_field_child(&source->field, 0);
	uint32_t option = (uint32_t)content.index;

	if (type->kind == TSDL_KIND_OPTIONAL)
		option = content.type ? 0 : OPTION_NONE;
	else if (source->field.kind == TSDL_KIND_OPTIONAL)
		option = content.type != NULL;
	*value_set_choice(value, arena, option) =
		pending_child(arena_new(arena, struct field_source, 1), source, content);
}

char *expand_field(struct value *value, const tsdl_type *type, struct arena *arena)
{
	const struct field_source *source = value->source;
	const tsdl_field *field = &source->field;
	size_t length = 0;

	if (kind_is_number(type->kind))
		return take_number(value, type, arena, source);
	if (type->kind == TSDL_KIND_STRING) {
		const char *text = is_blanked(source) ? "" : tsdl_field_string(field, &length);

		return value_set_text(value, type, arena, text, length);
	}
	if (type->kind == TSDL_KIND_STRUCT)
		take_members(value, type, arena, source,
			     g_hash_table_lookup(source->conversion->origins, type));
	else if (field->kind == TSDL_KIND_BLOB)
		take_blob(value, type, arena, source);
	else if (type->kind == TSDL_KIND_ARRAY)
		take_elements(value, type, arena, source);
	else
		take_choice(value, type, arena, source);
	return NULL;
}
