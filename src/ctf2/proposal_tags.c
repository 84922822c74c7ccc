/* The proposal's field tags, which give roles and clocks to the fields at their paths. */
#include "ctf2/compiler.h"

static const struct term tag_names[] = {
	{ "magic", TSDL_ROLE_MAGIC },
	{ "uuid", TSDL_ROLE_UUID },
	{ "data-stream-class-id", TSDL_ROLE_STREAM_CLASS_ID },
	{ "data-stream-id", TSDL_ROLE_STREAM_ID },
	{ "packet-total-size", TSDL_ROLE_PACKET_SIZE },
	{ "packet-content-size", TSDL_ROLE_CONTENT_SIZE },
	{ "packet-sequence-number", TSDL_ROLE_SEQUENCE_NUMBER },
	{ "discarded-event-record-count", TSDL_ROLE_DISCARDED_EVENTS },
	{ "event-record-class-id", TSDL_ROLE_EVENT_CLASS_ID },
	{ "update-data-stream-clock-now", TSDL_ROLE_TIME },
	{ "update-data-stream-clock-after-packet", TSDL_ROLE_END_TIME },
	{ NULL, 0 },
};

struct tagging {
	struct ctf2 *ctf2;
	const char *name;
	const tsdl_reference *path;
	unsigned role; /* 0 for a clock that is updated outside the packet context and the header */
	const tsdl_clock *clock;
	size_t tagged_count;
	const char *wanted; /* if a field at the path has the wrong type: what it should be */
};

static const char *wanted_type(const tsdl_type *type, unsigned role)
{
	const tsdl_type *element = type->element;

	if (role == TSDL_ROLE_UUID)
		return type->kind == TSDL_KIND_ARRAY && type->length == UUID_SIZE &&
				       kind_is_integer(element->kind) && element->bits == 8 &&
				       type->alignment >= 8 && type->stride == 8
			       ? NULL
			       : "an array of 16 bytes";
	if (role == TSDL_ROLE_MAGIC && type->bits != 32)
		return "an unsigned integer of 32 bits";
	return type->kind == TSDL_KIND_UNSIGNED ? NULL : "an unsigned integer";
}

static const tsdl_type *tag_field(struct tagging *tagging, const tsdl_type *type)
{
	const char *wanted = wanted_type(type, tagging->role);

	if (!wanted && tagging->clock && type->clock && type->clock != tagging->clock)
		wanted = "a field that updates no other clock";
	if (wanted) {
		tagging->wanted = wanted;
		return type;
	}
	tsdl_type *copy = type_copy(tagging->ctf2->arena, type);

	copy->roles |= tagging->role;
	copy->clock = tagging->clock ? tagging->clock : type->clock;
	tagging->tagged_count++;
	return seal_field_class(tagging->ctf2, copy);
}

static const tsdl_type *tag_path(struct tagging *tagging, const tsdl_type *type, size_t element)
{
	struct ctf2 *ctf2 = tagging->ctf2;
	tsdl_type *copy = NULL;

	if (type == ctf2->broken ||
	    !ctf2_spend(ctf2, 4 + type->member_count + type->by_value.count, tagging->path->span)) {
		tagging->tagged_count++;
		return type;
	}
	if (type->kind == TSDL_KIND_VARIANT || type->name == wrapper_name) {
		for (size_t i = 0; i < type->member_count; i++)
			type_replace_child(ctf2->arena, type, &copy, i,
					   tag_path(tagging, type->members[i].type, element));
	} else if (element == tagging->path->path_length) {
		return tag_field(tagging, type);
	} else {
		const tsdl_member *member = type_find_declared(type, tagging->path->path[element]);

		if (member)
			type_replace_child(ctf2->arena, type, &copy,
					   (size_t)(member - type->members),
					   tag_path(tagging, member->type, element + 1));
	}
	return copy ? seal_field_class(ctf2, copy) : type;
}

static bool read_tag(struct tagging *tagging, const json_value *json)
{
	static const struct term reasons[] = { { "legacy", 0 }, { NULL, 0 } };
	struct object object;
	unsigned reason;

	if (!object_open(&object, tagging->ctf2, json, "tag") ||
	    !object_class(&object, "tag", tag_names, &tagging->role))
		return false;
	tagging->name = object.what;
	tagging->path = compile_proposal_path(
		tagging->ctf2, object_get(&object, "path", REQUIRED, TSDL_ATTRIBUTE_OBJECT));
	if (tagging->role & (TSDL_ROLE_TIME | TSDL_ROLE_END_TIME))
		tagging->clock =
			find_clock_class(&object, "data-stream-clock-class-name", REQUIRED);
	if (tagging->role == TSDL_ROLE_DISCARDED_EVENTS)
		object_term(&object, "reason", REQUIRED, reasons, &reason);
	object_close(&object);
	return tagging->path != NULL;
}

static void apply_tag(struct tagging *tagging, const tsdl_type **root)
{
	struct ctf2 *ctf2 = tagging->ctf2;
	const tsdl_reference *path = tagging->path;

	if (*root)
		*root = tag_path(tagging, *root, 0);
	if (!tagging->tagged_count && tagging->wanted)
		report(ctf2, INVALID_ROLE, path->span, "the tag '%s' needs %s", tagging->name,
		       tagging->wanted);
	else if (!tagging->tagged_count)
		report(ctf2, UNKNOWN_FIELD, path->span, "'%s' leads to no field", path->text);
	else if (tagging->role == TSDL_ROLE_UUID && !ctf2->metadata->has_uuid)
		report(ctf2, INVALID_ROLE, path->span,
		       "the tag 'uuid' needs a 'uuid' in the trace class");
	else if (tagging->role == TSDL_ROLE_MAGIC && *root && (*root)->member_count &&
		 !((*root)->members[0].type->roles & TSDL_ROLE_MAGIC))
		report(ctf2, MAGIC_NOT_FIRST, path->span,
		       "the magic number must be the first field of the packet header");
}

const tsdl_clock *apply_proposal_tags(struct object *fragment, const tsdl_type **roots,
				      tsdl_scope first, tsdl_scope last)
{
	const json_value *tags = object_get(fragment, "tags", OPTIONAL, TSDL_ATTRIBUTE_ARRAY);
	const tsdl_clock *clocks[SCOPE_COUNT] = { 0 };

	for (size_t i = 0; tags && i < tags->child_count; i++) {
		struct tagging tagging = { .ctf2 = fragment->ctf2 };

		if (!read_tag(&tagging, &tags->children[i]))
			continue;
		tsdl_scope scope = tagging.path->origin;
		unsigned allowed =
			ctf2_roles_of_scope(scope) |
			(scope == TSDL_SCOPE_PACKET_HEADER ? TSDL_ROLE_DISCARDED_EVENTS : 0);

		if (scope < first || scope > last || !(tagging.role & (allowed | TSDL_ROLE_TIME))) {
			report(fragment->ctf2, INVALID_ROLE, tagging.path->span,
			       "the tag '%s' of this %s cannot name a field of '%s'", tagging.name,
			       fragment->what, term_word(proposal_scopes, scope));
			continue;
		}
		tagging.role &= allowed;
		apply_tag(&tagging, &roots[scope]);
		clocks[scope] = clocks[scope] ? clocks[scope] : tagging.clock;
	}
	return clocks[TSDL_SCOPE_EVENT_HEADER] ? clocks[TSDL_SCOPE_EVENT_HEADER]
					       : clocks[TSDL_SCOPE_PACKET_CONTEXT];
}
