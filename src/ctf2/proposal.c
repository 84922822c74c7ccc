/* The fragments of CTF2-PROP-1.0, the 2016 proposal for CTF 2. */
#include "ctf2/compiler.h"

enum fragment {
	FRAGMENT_EVENT_CLASS,
	FRAGMENT_ALIAS,
	FRAGMENT_STREAM_CLASS,
	FRAGMENT_CLOCK_CLASS,
	FRAGMENT_TRACE_CLASS,
};

static const struct term fragment_types[] = {
	{ "event-record-class", FRAGMENT_EVENT_CLASS },
	{ "field-type-alias", FRAGMENT_ALIAS },
	{ "data-stream-class", FRAGMENT_STREAM_CLASS },
	{ "data-stream-clock-class", FRAGMENT_CLOCK_CLASS },
	{ "trace-class", FRAGMENT_TRACE_CLASS },
	{ NULL, 0 },
};

static const struct term byte_orders[] = {
	{ "le", TSDL_LITTLE_ENDIAN },
	{ "be", TSDL_BIG_ENDIAN },
	{ NULL, 0 },
};

static const char *const root_names[SCOPE_COUNT] = {
	"packet-header-field-type",
	"packet-context-field-type",
	"event-record-header-field-type",
	"event-record-context-field-type",
	"context-field-type",
	"payload-field-type",
};

static const tsdl_type *compile_root(struct object *object, tsdl_scope scope)
{
	struct ctf2 *ctf2 = object->ctf2;
	const json_value *json = object_any(object, root_names[scope], OPTIONAL);
	const tsdl_type *type = json ? compile_field_class(ctf2, json) : NULL;

	if (!type || type->kind == TSDL_KIND_STRUCT)
		return type;
	if (type->kind == TSDL_KIND_NULL && type->alignment == 1)
		return NULL;
	tsdl_type *wrapper = arena_new(ctf2->arena, tsdl_type, 1);

	*wrapper = (tsdl_type){
		.kind = TSDL_KIND_STRUCT,
		.span = json->span,
		.name = wrapper_name,
		.declared_alignment = type->alignment,
	};
	if (type->kind != TSDL_KIND_NULL) {
		tsdl_member member = {
			.declared_name = WRAPPED_MEMBER,
			.name = WRAPPED_MEMBER,
			.type = type,
			.span = json->span,
		};

		wrapper->members = arena_copy(ctf2->arena, &member, sizeof member);
		wrapper->member_count = 1;
	}
	return seal_field_class(ctf2, wrapper);
}

/* Sets the trail's roots from `first` to `last`. Returns the clock that times events. */
static const tsdl_clock *compile_roots(struct object *object, struct trail *trail,
				       const tsdl_stream_class *parent, tsdl_scope first,
				       tsdl_scope last)
{
	trail_start(trail, object->ctf2->metadata, parent, NULL, first);
	for (; trail->scope <= last; trail->scope++) {
		trail->roots[trail->scope] = compile_root(object, trail->scope);
		if (parent || first < TSDL_SCOPE_EVENT_CONTEXT)
			trail->roots[trail->scope] = bind_proposal_root(object->ctf2, trail);
	}
	return apply_proposal_tags(object, trail->roots, first, last);
}

static struct identity identity_from(const tsdl_attribute *attributes)
{
	const tsdl_attribute *standard = attribute_find(attributes, STANDARD_NAMESPACE);

	return (struct identity){
		.name = tsdl_attribute_string(attribute_find(standard, "name")),
		.namespace = tsdl_attribute_string(attribute_find(standard, "ns")),
	};
}

/* Returns its canonical text, or NULL. */
static const char *read_uuid(struct object *object, uint8_t *bytes)
{
	const json_value *json = object_get(object, "uuid", OPTIONAL, TSDL_ATTRIBUTE_STRING);

	if (json && !uuid_from_text(json->text, bytes)) {
		value_refuse(object->ctf2, json, NULL, "a UUID of 8-4-4-4-12 hexadecimal digits");
		return NULL;
	}
	return json ? uuid_to_text(bytes, arena_new(object->ctf2->arena, char, UUID_TEXT_SIZE))
		    : NULL;
}

static void compile_trace_class(struct object *object)
{
	tsdl_metadata *metadata = object->ctf2->metadata;
	const tsdl_attribute *environment =
		attribute_find(attribute_find(metadata->attributes, STANDARD_NAMESPACE), "env");
	struct trail trail;
	unsigned order;

	object_term(object, "default-byte-order", OPTIONAL, byte_orders, &order);
	metadata->identity = identity_from(metadata->attributes);
	metadata->identity.uid = read_uuid(object, metadata->uuid);
	metadata->has_uuid = attribute_find(object->json, "uuid") != NULL;
	if (tsdl_attribute_get_kind(environment) == TSDL_ATTRIBUTE_OBJECT)
		metadata->environment = environment;
	compile_roots(object, &trail, NULL, TSDL_SCOPE_PACKET_HEADER, TSDL_SCOPE_PACKET_HEADER);
	metadata->packet_header = trail.roots[TSDL_SCOPE_PACKET_HEADER];
	check_root(object->ctf2, NULL, NULL, TSDL_SCOPE_PACKET_HEADER);
}

static void compile_clock_class(struct object *object)
{
	tsdl_clock *clock = arena_new(object->ctf2->arena, tsdl_clock, 1);
	const json_value *cycles = object_any(object, "offset-cycles", OPTIONAL);
	uint8_t uuid[UUID_SIZE];
	json_value number;

	clock->id = clock->identity.name = object_string(object, "name", REQUIRED);
	clock->identity.uid = read_uuid(object, uuid);
	compile_frequency(object, "freq", clock);
	clock->has_precision = object_unsigned(object, "error-cycles", OPTIONAL, &clock->precision);
	object_signed(object, "offset-seconds", &clock->offset_seconds);
	if (cycles && value_exact(object->ctf2, cycles, NULL, &number)) {
		clock->offset_cycles_is_negative = number.kind == TSDL_ATTRIBUTE_SIGNED;
		clock->offset_cycles =
			clock->offset_cycles_is_negative ? -number.integer : number.integer;
	}
	clock->is_absolute = object_flag(object, "is-absolute");
	add_clock_class(object, clock);
}

static void compile_stream_class(struct object *object)
{
	struct ctf2 *ctf2 = object->ctf2;
	tsdl_stream_class *stream_class = arena_new(ctf2->arena, tsdl_stream_class, 1);
	struct trail trail;

	if (!ctf2->has_trace_class && !ctf2->has_lost_fragment &&
	    !ctf2->metadata->stream_classes->len)
		report(ctf2, FRAGMENT_ORDER, object_span(object, "fragment"),
		       "a trace class must precede every data stream class");
	stream_class->clock = compile_roots(object, &trail, NULL, TSDL_SCOPE_PACKET_CONTEXT,
					    TSDL_SCOPE_COMMON_CONTEXT);
	stream_class->clock_carries = true;
	stream_class->packet_context = trail.roots[TSDL_SCOPE_PACKET_CONTEXT];
	stream_class->event_header = trail.roots[TSDL_SCOPE_EVENT_HEADER];
	stream_class->common_context = trail.roots[TSDL_SCOPE_COMMON_CONTEXT];
	add_stream_class(object, stream_class);
	stream_class->identity = identity_from(stream_class->attributes);
	for (int scope = TSDL_SCOPE_PACKET_CONTEXT; scope <= TSDL_SCOPE_COMMON_CONTEXT; scope++)
		check_root(ctf2, stream_class, NULL, (tsdl_scope)scope);
}

static void compile_event_class(struct object *object)
{
	tsdl_event_class *event_class = arena_new(object->ctf2->arena, tsdl_event_class, 1);
	const tsdl_stream_class *parent = find_parent_class(object, "parent-data-stream-class-id");
	struct trail trail;

	compile_roots(object, &trail, parent, TSDL_SCOPE_EVENT_CONTEXT, TSDL_SCOPE_PAYLOAD);
	event_class->stream_class = parent;
	event_class->context = trail.roots[TSDL_SCOPE_EVENT_CONTEXT];
	event_class->payload = trail.roots[TSDL_SCOPE_PAYLOAD];
	add_event_class(object, event_class);
	event_class->identity = identity_from(event_class->attributes);
	read_event_attributes(event_class);
	for (int scope = TSDL_SCOPE_EVENT_CONTEXT; parent && scope <= TSDL_SCOPE_PAYLOAD; scope++)
		check_root(object->ctf2, parent, event_class, (tsdl_scope)scope);
}

static void compile_one(struct ctf2 *ctf2, const json_value *json)
{
	struct object object;
	unsigned type;

	if (!object_open(&object, ctf2, json, "fragment") ||
	    !object_class(&object, "fragment", fragment_types, &type)) {
		ctf2->has_lost_fragment = true;
		return;
	}
	if (type == FRAGMENT_TRACE_CLASS && !begin_trace_class(&object))
		return;
	if (type == FRAGMENT_TRACE_CLASS)
		compile_trace_class(&object);
	else if (type == FRAGMENT_ALIAS)
		compile_alias(&object, "field-type");
	else if (type == FRAGMENT_CLOCK_CLASS)
		compile_clock_class(&object);
	else if (type == FRAGMENT_STREAM_CLASS)
		compile_stream_class(&object);
	else
		compile_event_class(&object);
	object_close(&object);
}

void compile_proposal(struct ctf2 *ctf2, const json_value *fragments)
{
	/* Aliases that use the default byte order may precede the trace class that gives it. */
	for (size_t i = 1; i < fragments->child_count && !ctf2->has_byte_order; i++) {
		const json_value *fragment = &fragments->children[i];
		const json_value *order = attribute_find(fragment, "default-byte-order");

		if (g_strcmp0(tsdl_attribute_string(attribute_find(fragment, "fragment")),
			      "trace-class") != 0)
			continue;
		ctf2->has_byte_order = order != NULL;
		if (g_strcmp0(tsdl_attribute_string(order), "be") == 0)
			ctf2->metadata->byte_order = TSDL_BIG_ENDIAN;
	}
	for (size_t i = 1; i < fragments->child_count; i++) {
		struct model_counts before = take_tally(ctf2);

		compile_one(ctf2, &fragments->children[i]);
		confine_fragment(ctf2, &before, &fragments->children[i]);
	}
}
