/*
 * Locations and roles are judged where a field class is used. Aliases are shared, so the walk
 * skips a type wherever an earlier visit shows that the outcome would be the same.
 */
#include "ctf2/compiler.h"

struct visit {
	unsigned roles_seen; /* a bit for each setting in which its roles were checked */
	bool is_done;
	/* The last step that the locations which leave it depend on, and how that step stood. */
	int fork;
	uint64_t stamp;
	int structure_count;
};

struct walk {
	struct ctf2 *ctf2;
	struct trail trail;
	bool has_clock;
	uint64_t root_stamp;
	int structure_count;
	uint64_t stamps[LIMIT_NESTING];
	int forks[LIMIT_NESTING];
};

static struct visit *visit_of(struct ctf2 *ctf2, const tsdl_type *type)
{
	struct visit *visit = g_hash_table_lookup(ctf2->visits, type);

	if (!visit) {
		visit = g_new0(struct visit, 1);
		g_hash_table_insert(ctf2->visits, (void *)type, visit);
	}
	return visit;
}

static void note_dependency(struct walk *walk, int start, int fork)
{
	for (int step = start + 1; step < walk->trail.depth; step++)
		walk->forks[step] = MAX(walk->forks[step], fork);
}

/* NULL if the target suits the field, or else what it should be. */
static const char *wanted_target(const struct ctf2 *ctf2, const tsdl_type *field,
				 const tsdl_type *target)
{
	if (!kind_is_choice(field->kind))
		return target->kind == TSDL_KIND_UNSIGNED ||
				       (ctf2->is_proposal && target->kind == TSDL_KIND_SIGNED)
			       ? NULL
			       : "an unsigned integer";
	if (field->kind == TSDL_KIND_OPTIONAL && target->kind == TSDL_KIND_BOOLEAN)
		return NULL;
	if (!kind_is_integer(target->kind))
		return field->kind == TSDL_KIND_VARIANT ? "an integer" : "a boolean or an integer";
	if (field->kind == TSDL_KIND_OPTIONAL && !field->range_count)
		return "a boolean, as the optional has no 'selector-field-ranges'";
	if (target->kind == TSDL_KIND_UNSIGNED && field->has_signed_ranges)
		return "a signed integer, as a range has a negative bound";
	if (target->kind == TSDL_KIND_SIGNED && location_of(field->reference)->has_huge_bound)
		return "an unsigned integer, as a range goes beyond 2^63 - 1";
	return NULL;
}

static bool holds_number(const tsdl_type *type)
{
	return kind_is_integer(type->kind) || type->kind == TSDL_KIND_BOOLEAN;
}

static void refuse_target(struct ctf2 *ctf2, struct location *location, const tsdl_type *target,
			  const char *wanted)
{
	add_note(ctf2,
		 report(ctf2, REFERENCE_TYPE, location->reference.span, "'%s' must lead to %s",
			location->reference.text, wanted),
		 first_character(target->span), "it leads to this %s field",
		 tsdl_kind_name(target->kind));
	location->is_reported = true;
}

/* The model tells a boolean selector by the absence of ranges. */
static void drop_ranges(struct ctf2 *ctf2, tsdl_type *optional)
{
	struct location *location = location_of(optional->reference);

	if (location->is_checked) {
		refuse_target(ctf2, location, ctf2->targets->pdata[0],
			      "an integer, as it does where this alias was used before");
		return;
	}
	report(ctf2, IGNORED_PROPERTY, location->reference.span,
	       "'%s' is a boolean, so 'selector-field-ranges' has no meaning",
	       location->reference.text);
	optional->range_count = 0;
	optional->ranges = NULL;
	type_seal(ctf2->arena, optional);
}

/* An option that supplies no number is an error only in the events that select it. */
static void check_targets(struct ctf2 *ctf2, const tsdl_type *field, const tsdl_member *member)
{
	struct location *location = location_of(field->reference);
	const tsdl_type *first = ctf2->targets->pdata[0];

	if (g_ptr_array_find(ctf2->targets, ctf2->broken, NULL))
		return;
	for (guint i = 1; i < ctf2->targets->len; i++) {
		const tsdl_type *target = ctf2->targets->pdata[i];

		if (!holds_number(first)) {
			first = target;
		} else if (holds_number(target) && target->kind != first->kind) {
			refuse_target(ctf2, location, target,
				      "the same kind of field in every option");
			return;
		}
	}
	const char *wanted = wanted_target(ctf2, field, first);

	if (wanted)
		refuse_target(ctf2, location, first, wanted);
	else if (first->kind == TSDL_KIND_BOOLEAN && field->range_count)
		drop_ranges(ctf2, (tsdl_type *)field);
	location->reference.target =
		!location->is_checked || location->reference.target == first ? first : NULL;
	location->reference.member =
		!location->is_checked || location->reference.member == member ? member : NULL;
	location->is_checked = true;
}

static bool has_structure(const GPtrArray *targets)
{
	for (guint i = 0; i < targets->len; i++)
		if (((const tsdl_type *)targets->pdata[i])->kind == TSDL_KIND_STRUCT)
			return true;
	return false;
}

static void check_location(struct walk *walk, const tsdl_type *field)
{
	struct ctf2 *ctf2 = walk->ctf2;
	struct location *location = location_of(field->reference);

	/* Salvage judges each use by itself. */
	for (struct location *way = location; way && ctf2->metadata->is_salvaging;
	     way = way->detour)
		way->is_reported = false;
	for (struct location *way = location; way && !location->is_reported; way = way->detour) {
		struct route route = follow_location(ctf2, &walk->trail, way);

		if (route.fault)
			return;
		note_dependency(walk, route.start, route.fork);
		if (way == location)
			check_targets(ctf2, field, route.member);
		else if (!has_structure(ctf2->targets) && !way->is_reported)
			refuse_target(ctf2, way, ctf2->targets->pdata[0],
				      "a structure, as a null follows");
	}
}

static uint64_t stamp_at(const struct walk *walk, int step)
{
	return step < 0 ? walk->root_stamp : walk->stamps[step];
}

static bool repeats_visit(struct walk *walk, const tsdl_type *type, const struct visit *visit)
{
	if (!visit->is_done || type_is_closed(type))
		return visit->is_done;
	if (visit->fork >= walk->trail.depth || visit->stamp != stamp_at(walk, visit->fork) ||
	    (type->reach && visit->structure_count != walk->structure_count))
		return false;
	note_dependency(walk,
			type->content & HOLDS_ABSOLUTE_REFERENCE
				? -1
				: trail_structure(&walk->trail, type->reach - 1),
			visit->fork);
	return true;
}

static void check_locations(struct walk *walk, const tsdl_type *type)
{
	struct ctf2 *ctf2 = walk->ctf2;
	int step = walk->trail.depth;

	if (type->reference)
		check_location(walk, type);
	if (!type_child_count(type) || ctf2->is_exhausted)
		return;
	struct visit *visit = visit_of(ctf2, type);

	if (repeats_visit(walk, type, visit) ||
	    !ctf2_spend(ctf2, type_child_count(type), type->span))
		return;
	walk->forks[step] = -1;
	walk->trail.depth++;
	walk->structure_count += kind_has_fields(type->kind);
	for (size_t i = 0; i < type_child_count(type); i++) {
		walk->trail.steps[step] = (struct trail_step){ type, i };
		walk->stamps[step] = ++ctf2->step_count;
		check_locations(walk, type_child(type, i));
	}
	walk->structure_count -= kind_has_fields(type->kind);
	walk->trail.depth--;
	visit->is_done = true;
	visit->fork = walk->forks[step];
	/*
	 * No step has the stamp 0, so a type whose outcome depends on its own place is not skipped.
	 */
	visit->stamp = visit->fork < step ? stamp_at(walk, visit->fork) : 0;
	visit->structure_count = walk->structure_count;
}

static const char *role_fault(const struct walk *walk, unsigned role, bool is_in_array)
{
	if (!(role & ctf2_roles_of_scope(walk->trail.scope)))
		return "does not belong in this scope";
	if (is_in_array)
		return "cannot stand inside an array";
	if ((role & TIME_ROLES) && !walk->has_clock)
		return "needs a 'default-clock-class-id' in the data stream class";
	if (role == TSDL_ROLE_UUID && !walk->ctf2->metadata->has_uuid &&
	    !walk->ctf2->has_lost_fragment)
		return "needs a 'uuid' in the preamble";
	return NULL;
}

static void check_own_roles(struct walk *walk, const tsdl_type *type, tsdl_span place,
			    bool is_in_array)
{
	const tsdl_type *root = walk->trail.roots[walk->trail.scope];

	for (const struct term *role = ctf2_roles; role->word; role++) {
		const char *fault = type->roles & role->value
					    ? role_fault(walk, role->value, is_in_array)
					    : NULL;

		if (fault)
			report(walk->ctf2, INVALID_ROLE, place, "the role '%s' in '%s' %s",
			       role->word, term_word(ctf2_origins, walk->trail.scope), fault);
		else if ((type->roles & role->value) == TSDL_ROLE_MAGIC &&
			 place.begin != root->members[0].span.begin)
			report(walk->ctf2, MAGIC_NOT_FIRST, place,
			       "the magic number must be the first member of the packet header");
	}
}

static void check_roles(struct walk *walk, const tsdl_type *type, tsdl_span place, bool is_in_array)
{
	if (type->roles)
		check_own_roles(walk, type, place, is_in_array);
	if (type->roles || !(type->content & HOLDS_ROLE))
		return;
	struct visit *visit = visit_of(walk->ctf2, type);
	unsigned setting = 1U << (walk->trail.scope * 4 + walk->has_clock * 2 + is_in_array);

	if (visit->roles_seen & setting)
		return;
	visit->roles_seen |= setting;
	for (size_t i = 0; i < type_child_count(type); i++)
		check_roles(walk, type_child(type, i),
			    type->element ? place : type->members[i].span,
			    is_in_array || type->kind == TSDL_KIND_ARRAY);
}

void check_root(struct ctf2 *ctf2, const tsdl_stream_class *stream_class,
		const tsdl_event_class *event_class, tsdl_scope scope)
{
	const tsdl_type *root = model_root(ctf2->metadata, stream_class, event_class, scope);
	struct walk walk;

	if (!root)
		return;
	walk.ctf2 = ctf2;
	walk.has_clock = stream_class && stream_class->clock;
	walk.root_stamp = ++ctf2->step_count;
	walk.structure_count = 0;
	trail_start(&walk.trail, ctf2->metadata, stream_class, event_class, scope);
	check_locations(&walk, root);
	if (!ctf2->is_proposal)
		check_roles(&walk, root, root->span, false);
}
