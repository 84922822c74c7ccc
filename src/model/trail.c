#include "model/trail.h"

void trail_start(struct trail *trail, const tsdl_metadata *metadata,
		 const tsdl_stream_class *stream_class, const tsdl_event_class *event_class,
		 tsdl_scope scope)
{
	for (int i = 0; i < SCOPE_COUNT; i++)
		trail->roots[i] = model_root(metadata, stream_class, event_class, (tsdl_scope)i);
	trail->scope = scope;
	trail->depth = 0;
}

int trail_structure(const struct trail *trail, uint32_t up)
{
	for (int step = trail->depth - 1; step >= 0; step--)
		if (kind_has_fields(trail->steps[step].type->kind) && up-- == 0)
			return step;
	return -1;
}

/* Adds `type`, or if it is a variant or an optional, all that it can stand for. */
static void add_values(struct route *route, GPtrArray *values, GHashTable *seen,
		       const tsdl_type *type)
{
	route->cost++;
	if (!g_hash_table_add(seen, (void *)type))
		return;
	if (!kind_is_choice(type->kind)) {
		g_ptr_array_add(values, (void *)type);
		return;
	}
	route->crosses_choice = true;
	for (size_t i = 0; i < type_child_count(type); i++)
		add_values(route, values, seen, type_child(type, i));
}

static const tsdl_member *find_field(const tsdl_type *type, const char *name)
{
	return kind_has_fields(type->kind) ? type_find_declared(type, name) : NULL;
}

/* Moves each of the `targets`, which are fully decoded, to its member. */
static void enter_finished(struct route *route, GPtrArray *targets, const char *name)
{
	guint count = targets->len;
	const tsdl_member *first = find_field(targets->pdata[0], name);

	route->holder = targets->pdata[0];
	route->member = first;
	route->is_ambiguous |= first && first->is_repeated;
	if (count == 1 && first && !kind_is_choice(first->type->kind)) {
		targets->pdata[0] = (void *)first->type;
		return;
	}
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < count; i++) {
		const tsdl_member *member = find_field(targets->pdata[i], name);

		if (!route->member)
			route->member = member;
		route->is_ambiguous |= member && member->is_repeated;
		if (member)
			add_values(route, targets, seen, member->type);
	}
	g_ptr_array_remove_range(targets, 0, count);
	if (!targets->len)
		route->fault = ROUTE_NO_MEMBER;
}

/* Follows the path for as long as it names the fields that enclose the current one. */
static void follow_enclosing(struct route *route, const struct trail *trail,
			     const tsdl_reference *reference)
{
	for (; route->element < reference->path_length; route->element++) {
		const struct trail_step *step = &trail->steps[route->fork];
		const tsdl_member *member = find_field(step->type, reference->path[route->element]);

		route->holder = step->type;
		if (!member || member < &step->type->members[step->index])
			return;
		do
			route->fork++;
		while (route->fork < trail->depth &&
		       !kind_has_fields(trail->steps[route->fork].type->kind));
		if (member > &step->type->members[step->index] || route->fork == trail->depth) {
			route->fault = ROUTE_NOT_DECODED;
			return;
		}
	}
}

struct route trail_follow(const struct trail *trail, const tsdl_reference *reference,
			  GPtrArray *targets)
{
	struct route route = { .start = -1, .fork = -1, .cost = reference->path_length };

	g_ptr_array_set_size(targets, 0);
	if (!reference->is_absolute) {
		route.start = route.fork = trail_structure(trail, reference->up);
		route.fault = route.start < 0 ? ROUTE_ABOVE_ROOT : ROUTE_FOUND;
	} else if (reference->origin > trail->scope || !trail->roots[reference->origin]) {
		route.fault = ROUTE_NO_ROOT;
	} else if (reference->origin == trail->scope) {
		route.fork = 0;
	}
	if (!route.fault && route.fork >= 0)
		follow_enclosing(&route, trail, reference);
	if (route.fault)
		return route;

	route.fork_element = route.element;
	g_ptr_array_add(targets, (void *)(route.fork < 0 ? trail->roots[reference->origin]
							 : trail->steps[route.fork].type));
	for (; route.element < reference->path_length; route.element++) {
		enter_finished(&route, targets, reference->path[route.element]);
		if (route.fault)
			break;
	}
	return route;
}

void type_replace_child(struct arena *arena, const tsdl_type *type, tsdl_type **copy, size_t index,
			const tsdl_type *child)
{
	if (child == type_child(type, index))
		return;
	if (!*copy)
		*copy = type_copy(arena, type);
	if (type->element)
		(*copy)->element = child;
	else
		(*copy)->members[index].type = child;
}
