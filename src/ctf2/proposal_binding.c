/*
 * In the proposal a relative path is searched for outwards, and a variant chooses by label. Both
 * depend on where a field type is used, so such uses get a copy.
 */
#include "ctf2/compiler.h"

enum {
	COPY_COST = 4
};

static uint32_t search_outwards(const struct trail *trail, const tsdl_reference *reference,
				GPtrArray *targets)
{
	tsdl_reference attempt = *reference;
	uint32_t nearest = UINT32_MAX;

	for (; trail_structure(trail, attempt.up) >= 0; attempt.up++) {
		struct route route = trail_follow(trail, &attempt, targets);

		if (!route.fault)
			return attempt.up;
		if (route.element || route.fault == ROUTE_NOT_DECODED)
			nearest = MIN(nearest, attempt.up);
	}
	return nearest == UINT32_MAX ? 0 : nearest;
}

static struct location *bind_path(struct ctf2 *ctf2, const struct trail *trail,
				  const tsdl_reference *written)
{
	struct location *location = arena_copy(ctf2->arena, location_of(written), sizeof *location);
	tsdl_reference *reference = &location->reference;
	const tsdl_type *root = trail->roots[reference->origin];

	if (!reference->is_absolute) {
		reference->up = search_outwards(trail, written, ctf2->targets);
	} else if (root && root->name == wrapper_name) {
		const char **path = arena_new(ctf2->arena, const char *, ++reference->path_length);

		path[0] = WRAPPED_MEMBER;
		for (size_t i = 0; i < written->path_length; i++)
			path[i + 1] = written->path[i];
		reference->path = path;
	}
	return location;
}

static bool have_same_mappings(const tsdl_type *a, const tsdl_type *b)
{
	if (a->kind != b->kind || a->mapping_count != b->mapping_count)
		return false;
	for (size_t i = 0; i < a->mapping_count; i++) {
		const tsdl_mapping *first = &a->mappings[i], *second = &b->mappings[i];

		if (strcmp(first->label, second->label) != 0 ||
		    first->range_count != second->range_count ||
		    (first->range_count && memcmp(first->ranges, second->ranges,
						  first->range_count * sizeof(tsdl_range)) != 0))
			return false;
	}
	return true;
}

static const tsdl_type *find_tag(struct ctf2 *ctf2, struct location *location)
{
	const tsdl_type *tag = NULL;
	const char *fault = "must lead to an enumeration";

	for (guint i = 0; i < ctf2->targets->len; i++) {
		const tsdl_type *target = ctf2->targets->pdata[i];

		if (target == ctf2->broken ||
		    !ctf2_spend(ctf2, target->by_value.count, location->reference.span))
			return NULL;
		if (target->is_enumeration && tag && !have_same_mappings(tag, target)) {
			fault = "must lead to the same members in every choice";
			tag = NULL;
			break;
		}
		tag = target->is_enumeration ? target : tag;
	}
	if (!tag && !location->is_reported)
		report(ctf2, REFERENCE_TYPE, location->reference.span, "'%s' %s",
		       location->reference.text, fault);
	location->is_reported |= !tag;
	return tag;
}

static void choose_by_label(struct ctf2 *ctf2, tsdl_type *variant, struct location *location)
{
	const tsdl_type *tag = find_tag(ctf2, location);
	bool is_quiet = location->is_reported;

	if (!tag)
		return;
	variant->has_signed_ranges = tag->kind == TSDL_KIND_SIGNED;
	for (size_t i = 0; i < tag->mapping_count; i++) {
		tsdl_member *choice =
			(tsdl_member *)type_find_declared(variant, tag->mappings[i].label);

		if (choice) {
			choice->ranges = tag->mappings[i].ranges;
			choice->range_count = tag->mappings[i].range_count;
		}
	}
	for (size_t i = 0; i < variant->member_count && !is_quiet; i++) {
		if (variant->members[i].ranges)
			continue;
		report(ctf2, INVALID_VARIANT, variant->members[i].span,
		       "the choice '%s' is no label of the tag '%s'", variant->members[i].name,
		       location->reference.text);
		location->is_reported = true;
	}
}

/* Lowers `*outermost` to the outermost step that the result depends on: -1 for the scope. */
static const tsdl_type *bind(struct ctf2 *ctf2, struct trail *trail, const tsdl_type *type,
			     int *outermost)
{
	const tsdl_type *known = type_child_count(type) || type->reference
					 ? g_hash_table_lookup(ctf2->bound, type)
					 : type;
	int step = trail->depth, needed = step;
	tsdl_type *copy = NULL;

	if (known || !ctf2_spend(ctf2, (type_is_closed(type) ? 1 : COPY_COST) + type->member_count,
				 type->span))
		return known ? known : ctf2->broken;
	if (type->reference) {
		struct location *location = bind_path(ctf2, trail, type->reference);
		struct route route = follow_location(ctf2, trail, location);

		copy = type_copy(ctf2->arena, type);
		copy->reference = &location->reference;
		needed = route.fault ? -1 : route.start;
		if (!route.fault && type->kind == TSDL_KIND_VARIANT)
			choose_by_label(ctf2, copy, location);
		location_of(type->reference)->is_reported = location->is_reported;
	}
	trail->depth++;
	for (size_t i = 0; i < type_child_count(type); i++) {
		trail->steps[step] = (struct trail_step){ type, i };
		type_replace_child(ctf2->arena, type, &copy, i,
				   bind(ctf2, trail, type_child(type, i), &needed));
	}
	trail->depth--;
	known = copy ? seal_field_class(ctf2, copy) : type;
	if (needed >= step)
		g_hash_table_insert(ctf2->bound, (void *)type, (void *)known);
	*outermost = MIN(*outermost, needed);
	return known;
}

const tsdl_type *bind_proposal_root(struct ctf2 *ctf2, struct trail *trail)
{
	int outermost = 0;

	return trail->roots[trail->scope]
		       ? bind(ctf2, trail, trail->roots[trail->scope], &outermost)
		       : NULL;
}
