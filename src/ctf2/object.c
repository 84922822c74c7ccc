/* The properties of JSON objects. */
#include "ctf2/compiler.h"

bool object_open(struct object *object, struct ctf2 *ctf2, const json_value *json, const char *what)
{
	object->ctf2 = ctf2;
	object->json = json;
	object->what = what;
	object->asked_count = 0;
	return json && value_is(ctf2, json, what, TSDL_ATTRIBUTE_OBJECT);
}

const json_value *object_any(struct object *object, const char *name, enum presence need)
{
	size_t index = object->asked_count++;

	g_assert(index < MOST_PROPERTIES);
	object->asked[index].name = name;
	object->asked[index].need = need;
	return object->asked[index].value = attribute_find(object->json, name);
}

const json_value *object_get(struct object *object, const char *name, enum presence need,
			     tsdl_attribute_kind kind)
{
	const json_value *value = object_any(object, name, need);

	return value && value_is(object->ctf2, value, NULL, kind) ? value : NULL;
}

const char *object_string(struct object *object, const char *name, enum presence need)
{
	const json_value *value = object_get(object, name, need, TSDL_ATTRIBUTE_STRING);

	return value ? arena_strdup(object->ctf2->arena, value->text) : NULL;
}

bool object_flag(struct object *object, const char *name)
{
	const json_value *value = object_get(object, name, OPTIONAL, TSDL_ATTRIBUTE_BOOLEAN);

	return value && value->integer;
}

/* The proposal's {"base": 16, "value": "ff"}. */
static bool constant_integer(struct ctf2 *ctf2, const json_value *value, json_value *out)
{
	struct object object;

	object_open(&object, ctf2, value, "constant integer");
	const json_value *base = object_get(&object, "base", OPTIONAL, TSDL_ATTRIBUTE_UNSIGNED);
	const json_value *digits = object_get(&object, "value", REQUIRED, TSDL_ATTRIBUTE_STRING);

	object_close(&object);
	if (base && !is_display_base(base->integer)) {
		value_refuse(ctf2, base, NULL, "2, 8, 10 or 16");
		return false;
	}
	if (digits && !json_set_integer(out, digits->text, base ? (unsigned)base->integer : 10)) {
		value_refuse(ctf2, digits, NULL,
			     "digits of its base, for an integer of up to 64 bits");
		return false;
	}
	return digits != NULL;
}

bool value_exact(struct ctf2 *ctf2, const json_value *value, const char *what, json_value *out)
{
	*out = *value;
	if (json_is_integer(value))
		return true;
	if (ctf2->is_proposal && value->kind == TSDL_ATTRIBUTE_OBJECT)
		return constant_integer(ctf2, value, out);
	if (value->kind == TSDL_ATTRIBUTE_REAL && !strpbrk(value->text, ".eE"))
		report(ctf2, LIMIT, value->span,
		       "integers are limited to the range from -2^63 to 2^64 - 1");
	else
		value_refuse(ctf2, value, what, "an integer");
	return false;
}

bool object_unsigned(struct object *object, const char *name, enum presence need, uint64_t *out)
{
	const json_value *value = object_any(object, name, need);
	json_value number;

	if (!value || !value_exact(object->ctf2, value, NULL, &number))
		return false;
	if (number.kind == TSDL_ATTRIBUTE_SIGNED) {
		value_refuse(object->ctf2, value, NULL, "0 or more");
		return false;
	}
	*out = number.integer;
	return true;
}

bool object_signed(struct object *object, const char *name, int64_t *out)
{
	const json_value *value = object_any(object, name, OPTIONAL);
	json_value number;

	if (!value || !value_exact(object->ctf2, value, NULL, &number))
		return false;
	if (number.kind == TSDL_ATTRIBUTE_UNSIGNED && number.integer > INT64_MAX) {
		report(object->ctf2, LIMIT, value->span, "'%s' is limited to 2^63 - 1", name);
		return false;
	}
	*out = (int64_t)number.integer;
	return true;
}

bool object_term(struct object *object, const char *name, enum presence need,
		 const struct term *terms, unsigned *out)
{
	const json_value *value = object_any(object, name, need);

	return value && value_term(object->ctf2, value, NULL, terms, out);
}

uint64_t object_alignment(struct object *object, const char *name)
{
	uint64_t alignment = 0;

	if (!object_unsigned(object, name, OPTIONAL, &alignment) || is_power_of_two(alignment))
		return alignment;
	value_refuse(object->ctf2, attribute_find(object->json, name), NULL, "a power of two");
	return 0;
}

tsdl_span object_span(const struct object *object, const char *name)
{
	const json_value *value = attribute_find(object->json, name);

	return value ? value->span : first_character(object->json->span);
}

static void refuse_extensions(struct object *object)
{
	struct ctf2 *ctf2 = object->ctf2;
	const json_value *all = object_get(object, "extensions", OPTIONAL, TSDL_ATTRIBUTE_OBJECT);

	for (size_t i = 0; all && i < all->child_count; i++) {
		const json_value *group = &all->children[i];

		if (!value_is(ctf2, group, NULL, TSDL_ATTRIBUTE_OBJECT))
			continue;
		for (size_t j = 0; j < group->child_count; j++)
			report(ctf2, UNSUPPORTED_EXTENSION,
			       json_name_span(&ctf2->metadata->source, &group->children[j]),
			       "the extension '%s' of the namespace '%s' is not supported, and it "
			       "may change how the data is laid out",
			       group->children[j].name, group->name);
	}
}

const tsdl_attribute *object_attributes(struct object *object)
{
	const char *name = object->ctf2->is_proposal ? "user-attrs" : "attributes";

	if (!object->ctf2->is_proposal)
		refuse_extensions(object);
	return json_copy(object->ctf2->arena,
			 object_get(object, name, OPTIONAL, TSDL_ATTRIBUTE_OBJECT));
}

static void report_unknown(struct object *object, const json_value *child, tsdl_span span)
{
	struct ctf2 *ctf2 = object->ctf2;
	struct guess guess = { .written = child->name };
	enum check check = CHECK_UNKNOWN_PROPERTY;

	if (!ctf2->is_proposal && report_draft_word(ctf2, child->name, span))
		return;
	for (size_t i = 0; i < object->asked_count; i++)
		if (!object->asked[i].value)
			guess_try(ctf2, &guess, object->asked[i].name);
	for (size_t i = 0; i < object->asked_count; i++) {
		if (object->asked[i].name != guess.best)
			continue;
		/* The proposal has readers ignore what they do not know. */
		if (!ctf2->is_proposal || object->asked[i].need == REQUIRED)
			check = CHECK_MISSPELT_PROPERTY;
		object->asked[i].need = OPTIONAL;
	}
	if (ctf2->is_proposal && check == CHECK_UNKNOWN_PROPERTY)
		check = CHECK_IGNORED_PROPERTY;
	guess_offer(&guess,
		    model_report(ctf2->metadata, check, span, "'%s' is no property of this %s",
				 child->name, object->what));
}

static void check_property(struct object *object, const json_value *child)
{
	struct ctf2 *ctf2 = object->ctf2;
	const struct source_text *source = &ctf2->metadata->source;

	for (size_t i = 0; i < object->asked_count; i++)
		if (object->asked[i].value == child)
			return;
	for (size_t i = 0; i < object->asked_count; i++) {
		if (strcmp(object->asked[i].name, child->name) == 0) {
			add_note(ctf2,
				 report(ctf2, REDEFINITION, json_name_span(source, child),
					"the property '%s' is given twice", child->name),
				 json_name_span(source, object->asked[i].value),
				 "first given here");
			return;
		}
	}
	report_unknown(object, child, json_name_span(source, child));
}

void object_close(struct object *object)
{
	for (size_t i = 0; i < object->json->child_count; i++)
		check_property(object, &object->json->children[i]);
	for (size_t i = 0; i < object->asked_count; i++)
		if (object->asked[i].need == REQUIRED && !object->asked[i].value)
			report(object->ctf2, MISSING_ATTRIBUTE, first_character(object->json->span),
			       "this %s needs the property '%s'", object->what,
			       object->asked[i].name);
}

bool object_class(struct object *object, const char *name, const struct term *terms, unsigned *out)
{
	if (object_term(object, name, REQUIRED, terms, out)) {
		object->what = attribute_find(object->json, name)->text;
		return true;
	}
	if (!attribute_find(object->json, name))
		report(object->ctf2, MISSING_ATTRIBUTE, first_character(object->json->span),
		       "this %s needs the property '%s'", object->what, name);
	return false;
}
