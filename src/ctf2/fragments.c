/* The fragments of a CTF 2 metadata stream. */
#include "ctf2/compiler.h"
#include "model/mending.h"

enum fragment {
	FRAGMENT_EVENT_CLASS,
	FRAGMENT_ALIAS,
	FRAGMENT_STREAM_CLASS,
	FRAGMENT_CLOCK_CLASS,
	FRAGMENT_TRACE_CLASS,
	FRAGMENT_PREAMBLE,
};

static const struct term fragment_types[] = {
	{ "event-record-class", FRAGMENT_EVENT_CLASS },
	{ "field-class-alias", FRAGMENT_ALIAS },
	{ "data-stream-class", FRAGMENT_STREAM_CLASS },
	{ "clock-class", FRAGMENT_CLOCK_CLASS },
	{ "trace-class", FRAGMENT_TRACE_CLASS },
	{ "preamble", FRAGMENT_PREAMBLE },
	{ NULL, 0 },
};

/* Stands for a clock class that is named but missing, so that its roles raise no more errors. */
static const tsdl_clock missing_clock = { .id = "", .frequency = 1, .is_faulty = true };

static struct identity read_identity(struct object *object, enum presence need)
{
	struct identity identity = { .namespace = object_string(object, "namespace", OPTIONAL) };

	identity.name = object_string(object, "name", need);
	identity.uid = object_string(object, "uid", need);
	return identity;
}

static const tsdl_type *compile_root(struct object *object, tsdl_scope scope)
{
	const json_value *json = object_any(object, term_word(ctf2_roots, scope), OPTIONAL);
	const tsdl_type *root = json ? compile_field_class(object->ctf2, json) : NULL;

	if (!root || root->kind == TSDL_KIND_STRUCT)
		return root;
	report(object->ctf2, INVALID_VALUE, json->span, "'%s' must be a structure", json->name);
	return object->ctf2->broken;
}

static void compile_uuid(struct ctf2 *ctf2, const json_value *bytes)
{
	ctf2->metadata->has_uuid = true;
	if (bytes->kind != TSDL_ATTRIBUTE_ARRAY || bytes->child_count != UUID_SIZE) {
		value_refuse(ctf2, bytes, NULL, "an array of 16 bytes");
		return;
	}
	for (size_t i = 0; i < UUID_SIZE; i++) {
		const json_value *byte = &bytes->children[i];

		if (byte->kind != TSDL_ATTRIBUTE_UNSIGNED || byte->integer > UINT8_MAX)
			value_refuse(ctf2, byte, "byte", "an integer from 0 to 255");
		ctf2->metadata->uuid[i] = (uint8_t)byte->integer;
	}
}

static void compile_preamble(struct object *object)
{
	struct ctf2 *ctf2 = object->ctf2;
	const json_value *uuid = object_any(object, "uuid", OPTIONAL);
	uint64_t version;

	if (ctf2->fragment_count > 1)
		report(ctf2, FRAGMENT_ORDER, object_span(object, "type"),
		       "only the first fragment can be a preamble");
	if (object_unsigned(object, "version", REQUIRED, &version) && version != 2)
		value_refuse(ctf2, attribute_find(object->json, "version"), NULL, "2");
	if (uuid)
		compile_uuid(ctf2, uuid);
	ctf2->metadata->preamble_attributes = object_attributes(object);
}

void compile_alias(struct object *object, const char *property)
{
	struct ctf2 *ctf2 = object->ctf2;
	struct declaration *alias = arena_new(ctf2->arena, struct declaration, 1);

	alias->name = object_string(object, "name", REQUIRED);
	alias->span = object_span(object, "name");
	alias->type = compile_field_class(ctf2, object_any(object, property, REQUIRED));
	object_attributes(object);
	if (!alias->name) {
		ctf2->has_lost_fragment = true;
		return;
	}
	struct declaration *rival = g_hash_table_lookup(ctf2->aliases, alias->name);

	if (rival) {
		if (ctf2->metadata->is_salvaging &&
		    !model_is_same_text(ctf2->metadata, rival->type->span, alias->type->span))
			rival->type = ctf2->broken;
		add_note(ctf2,
			 report(ctf2, REDEFINITION, alias->span,
				"there is already an alias named '%s'", alias->name),
			 rival->span, "first declared here");
		return;
	}
	if (!alias->type->name && alias->type != ctf2->broken)
		((tsdl_type *)alias->type)->name = alias->name;
	g_hash_table_insert(ctf2->aliases, (void *)alias->name, alias);
	g_ptr_array_add(ctf2->metadata->declarations, alias);
}

static bool is_environment_value(const json_value *entry)
{
	bool is_huge = entry->kind == TSDL_ATTRIBUTE_REAL && !strpbrk(entry->text, ".eE");

	return json_is_integer(entry) || is_huge || entry->kind == TSDL_ATTRIBUTE_STRING;
}

static void compile_trace_environment(struct ctf2 *ctf2, const json_value *entries)
{
	if (!entries)
		return;
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	json_value *sound = arena_new(&ctf2->scratch, json_value, entries->child_count);
	json_value kept = *entries;

	kept.children = sound;
	kept.child_count = 0;
	for (size_t i = 0; i < entries->child_count; i++) {
		const json_value *entry = &entries->children[i];
		bool is_repeated = g_hash_table_contains(names, entry->name);

		if (ctf2->metadata->is_salvaging && (is_repeated || !is_environment_value(entry))) {
			report(ctf2, CLASS_SET_ASIDE, entry->span,
			       "the environment's entry '%s' is set aside, as it is %s",
			       entry->name,
			       is_repeated ? "repeated" : "neither an integer nor a string");
			continue;
		}
		if (!is_environment_value(entry))
			value_refuse(ctf2, entry, NULL, "an integer or a string");
		is_new_name(ctf2, names, entry->name, &entry->span, "value");
		sound[kept.child_count++] = *entry;
	}
	ctf2->metadata->environment = json_copy(ctf2->arena, &kept);
}

bool begin_trace_class(struct object *object)
{
	struct ctf2 *ctf2 = object->ctf2;
	tsdl_span start = first_character(object->json->span);

	if (ctf2->has_trace_class) {
		add_note(ctf2, report(ctf2, REDEFINITION, start, "there is already a trace class"),
			 first_character(ctf2->metadata->span), "first declared here");
		return false;
	}
	if (ctf2->metadata->stream_classes->len && !ctf2->is_proposal)
		report(ctf2, FRAGMENT_ORDER, start,
		       "the trace class must precede every data stream class");
	ctf2->has_trace_class = true;
	ctf2->metadata->span = object->json->span;
	ctf2->metadata->attributes = object_attributes(object);
	return true;
}

static void compile_trace_class(struct object *object)
{
	struct ctf2 *ctf2 = object->ctf2;

	ctf2->metadata->identity = read_identity(object, OPTIONAL);
	compile_trace_environment(
		ctf2, object_get(object, "environment", OPTIONAL, TSDL_ATTRIBUTE_OBJECT));
	ctf2->metadata->packet_header = compile_root(object, TSDL_SCOPE_PACKET_HEADER);
	check_root(ctf2, NULL, NULL, TSDL_SCOPE_PACKET_HEADER);
	read_callsites(ctf2->metadata);
}

static void compile_clock_origin(struct object *class, tsdl_clock *clock)
{
	static const struct term epochs[] = { { "unix-epoch", 0 }, { NULL, 0 } };
	const json_value *json = object_any(class, "origin", OPTIONAL);
	struct object object;
	unsigned epoch;

	if (json && json->kind == TSDL_ATTRIBUTE_STRING) {
		clock->is_absolute = value_term(class->ctf2, json, NULL, epochs, &epoch);
	} else if (object_open(&object, class->ctf2, json, "origin")) {
		clock->origin = read_identity(&object, REQUIRED);
		object_close(&object);
	}
}

static void compile_clock_offset(struct object *class, tsdl_clock *clock)
{
	struct object object;

	if (!object_open(&object, class->ctf2, object_any(class, "offset-from-origin", OPTIONAL),
			 "offset"))
		return;
	tsdl_metadata *metadata = class->ctf2->metadata;
	const json_value *seconds = attribute_find(object.json, "seconds");

	if (metadata->is_salvaging && seconds && seconds->kind == TSDL_ATTRIBUTE_UNSIGNED &&
	    seconds->integer > INT64_MAX)
		unwrap_offset_seconds(metadata, clock,
				      object_any(&object, "seconds", OPTIONAL)->integer,
				      seconds->span);
	else
		object_signed(&object, "seconds", &clock->offset_seconds);
	object_unsigned(&object, "cycles", OPTIONAL, &clock->offset_cycles);
	if (clock->frequency && clock->offset_cycles >= clock->frequency)
		report(class->ctf2, OFFSET_CYCLES, object_span(&object, "cycles"),
		       "'cycles' must be less than the frequency; whole seconds belong in "
		       "'seconds'");
	unwrap_offset_cycles(metadata, clock, object_span(&object, "cycles"));
	object_close(&object);
}

void compile_frequency(struct object *object, const char *property, tsdl_clock *clock)
{
	if (object_unsigned(object, property, REQUIRED, &clock->frequency) && !clock->frequency)
		value_refuse(object->ctf2, attribute_find(object->json, property), NULL,
			     "1 or more");
}

void add_clock_class(struct object *object, tsdl_clock *clock)
{
	struct ctf2 *ctf2 = object->ctf2;
	tsdl_clock *rival = clock->id ? g_hash_table_lookup(ctf2->clocks, clock->id) : NULL;

	clock->frequency = MAX(clock->frequency, 1);
	clock->span = object->json->span;
	clock->attributes = object_attributes(object);
	if (rival) {
		rival->is_faulty |= !model_is_same_text(ctf2->metadata, rival->span, clock->span);
		add_note(ctf2,
			 report(ctf2, REDEFINITION, first_character(clock->span),
				"there is already a clock class '%s'", clock->id),
			 first_character(rival->span), "first declared here");
	} else if (clock->id) {
		g_hash_table_insert(ctf2->clocks, (void *)clock->id, clock);
		g_ptr_array_add(ctf2->metadata->clocks, clock);
	} else {
		ctf2->has_lost_fragment = true;
	}
}

static void compile_clock_class(struct object *object)
{
	tsdl_clock *clock = arena_new(object->ctf2->arena, tsdl_clock, 1);

	clock->identity = read_identity(object, OPTIONAL);
	clock->id = object_string(object, "id", clock->identity.name ? OPTIONAL : REQUIRED);
	if (clock->identity.name && !attribute_find(object->json, "id"))
		report(object->ctf2, CTF2_DRAFT, object_span(object, "name"),
		       "this clock class needs the property 'id'; a name alone was enough in the "
		       "release candidates of CTF 2");
	clock->description = object_string(object, "description", OPTIONAL);
	compile_frequency(object, "frequency", clock);
	clock->has_precision = object_unsigned(object, "precision", OPTIONAL, &clock->precision);
	clock->has_accuracy = object_unsigned(object, "accuracy", OPTIONAL, &clock->accuracy);
	compile_clock_origin(object, clock);
	compile_clock_offset(object, clock);
	add_clock_class(object, clock);
}

const tsdl_clock *find_clock_class(struct object *object, const char *property, enum presence need)
{
	struct ctf2 *ctf2 = object->ctf2;
	const json_value *id = object_get(object, property, need, TSDL_ATTRIBUTE_STRING);
	const tsdl_clock *clock = id ? g_hash_table_lookup(ctf2->clocks, id->text) : NULL;

	if (id && !clock && !ctf2->has_lost_fragment)
		guess_among_keys(ctf2, ctf2->clocks, id->text,
				 report(ctf2, UNKNOWN_CLOCK, id->span,
					"no earlier fragment declares the clock class '%s'",
					id->text));
	ctf2->unreported_faults += id && (!clock || clock->is_faulty);
	if (clock)
		return clock;
	return attribute_find(object->json, property) ||
			       attribute_find(object->json, "default-clock-class-name")
		       ? &missing_clock
		       : NULL;
}

/* False if the id is wrong, so that it is not also reported as a repeated 0. */
static bool read_id(struct object *object, const char *property, uint64_t *id)
{
	return object_unsigned(object, property, OPTIONAL, id) ||
	       !attribute_find(object->json, property);
}

void add_stream_class(struct object *object, tsdl_stream_class *stream_class)
{
	struct ctf2 *ctf2 = object->ctf2;

	stream_class->span = object->json->span;
	stream_class->attributes = object_attributes(object);
	if (!read_id(object, "id", &stream_class->id)) {
		ctf2->has_lost_fragment = true;
		return;
	}
	const tsdl_stream_class *rival = model_add_stream_class(ctf2->metadata, stream_class);

	if (rival)
		add_note(ctf2,
			 report(ctf2, REDEFINITION, object_span(object, "id"),
				"there is already a data stream class with the id %" PRIu64,
				rival->id),
			 first_character(rival->span), "first declared here");
}

static void compile_stream_class(struct object *object)
{
	tsdl_stream_class *stream_class = arena_new(object->ctf2->arena, tsdl_stream_class, 1);

	stream_class->identity = read_identity(object, OPTIONAL);
	stream_class->clock = find_clock_class(object, "default-clock-class-id", OPTIONAL);
	stream_class->packet_context = compile_root(object, TSDL_SCOPE_PACKET_CONTEXT);
	stream_class->event_header = compile_root(object, TSDL_SCOPE_EVENT_HEADER);
	stream_class->common_context = compile_root(object, TSDL_SCOPE_COMMON_CONTEXT);
	add_stream_class(object, stream_class);
	for (int scope = TSDL_SCOPE_PACKET_CONTEXT; scope <= TSDL_SCOPE_COMMON_CONTEXT; scope++)
		check_root(object->ctf2, stream_class, NULL, (tsdl_scope)scope);
}

const tsdl_stream_class *find_parent_class(struct object *object, const char *property)
{
	struct ctf2 *ctf2 = object->ctf2;
	uint64_t id = 0;

	if (!read_id(object, property, &id))
		return NULL;
	const tsdl_stream_class *stream_class = model_find_stream_class(ctf2->metadata, id);

	if (!stream_class && !ctf2->has_lost_fragment)
		report(ctf2, UNKNOWN_STREAM, object_span(object, property),
		       "no earlier fragment declares the data stream class %" PRIu64, id);
	return stream_class;
}

void add_event_class(struct object *object, tsdl_event_class *event_class)
{
	struct ctf2 *ctf2 = object->ctf2;

	event_class->span = object->json->span;
	event_class->attributes = object_attributes(object);
	g_ptr_array_add(ctf2->metadata->written_events, event_class);
	if (!read_id(object, "id", &event_class->id) || !event_class->stream_class)
		return;
	const tsdl_event_class *rival = model_add_event_class(ctf2->metadata, event_class);

	if (rival)
		add_note(ctf2,
			 report(ctf2, REDEFINITION, object_span(object, "id"),
				"its data stream class already has an event record class with the "
				"id %" PRIu64,
				rival->id),
			 first_character(rival->span), "first declared here");
}

static void compile_event_class(struct object *object)
{
	tsdl_event_class *event_class = arena_new(object->ctf2->arena, tsdl_event_class, 1);

	event_class->identity = read_identity(object, OPTIONAL);
	event_class->stream_class = find_parent_class(object, "data-stream-class-id");
	event_class->context = compile_root(object, TSDL_SCOPE_EVENT_CONTEXT);
	event_class->payload = compile_root(object, TSDL_SCOPE_PAYLOAD);
	add_event_class(object, event_class);
	read_event_attributes(event_class);
	if (!event_class->stream_class)
		return;
	check_root(object->ctf2, event_class->stream_class, event_class, TSDL_SCOPE_EVENT_CONTEXT);
	check_root(object->ctf2, event_class->stream_class, event_class, TSDL_SCOPE_PAYLOAD);
}

void compile_fragment(struct ctf2 *ctf2, const json_value *json)
{
	struct object object;
	unsigned type;

	if (!object_open(&object, ctf2, json, "fragment") ||
	    !object_class(&object, "type", fragment_types, &type)) {
		ctf2->has_lost_fragment = true;
		return;
	}
	if (ctf2->fragment_count == 1 && type != FRAGMENT_PREAMBLE)
		report(ctf2, FRAGMENT_ORDER, object_span(&object, "type"),
		       "the first fragment must be {\"type\": \"preamble\", \"version\": 2}");
	if (type == FRAGMENT_EVENT_CLASS)
		compile_event_class(&object);
	else if (type == FRAGMENT_ALIAS)
		compile_alias(&object, "field-class");
	else if (type == FRAGMENT_STREAM_CLASS)
		compile_stream_class(&object);
	else if (type == FRAGMENT_CLOCK_CLASS)
		compile_clock_class(&object);
	else if (type == FRAGMENT_PREAMBLE)
		compile_preamble(&object);
	else if (begin_trace_class(&object))
		compile_trace_class(&object);
	else
		return;
	object_close(&object);
}
