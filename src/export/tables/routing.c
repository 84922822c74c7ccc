#include "export/tables/routing.h"

#include "export/tables/cells.h"

void router_init(struct router *router, route_maker *make, void *data)
{
	*router = (struct router){ .make = make,
				   .data = data,
				   .routes = g_ptr_array_new_with_free_func(g_free) };
	pthread_mutex_init(&router->lock, NULL);
}

void router_clear(struct router *router)
{
	g_ptr_array_unref(router->routes);
	pthread_mutex_destroy(&router->lock);
}

void routing_init(struct routing *routing)
{
	*routing =
		(struct routing){ .groups = g_array_new(FALSE, FALSE, sizeof(struct routed_group)),
				  .tables = g_ptr_array_new(),
				  .numbers = g_hash_table_new(NULL, NULL) };
}

void routing_clear(struct routing *routing)
{
	g_array_unref(routing->groups);
	g_ptr_array_unref(routing->tables);
	g_hash_table_unref(routing->numbers);
}

size_t count_indexes_below(const uint32_t *indexes, size_t count, size_t end)
{
	if (!count || indexes[0] >= end)
		return 0;
	if (indexes[count - 1] < end)
		return count;
	size_t low = 1, high = count - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (indexes[middle] < end)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct table_route *find_route(struct router *router, tsdl_batch *batch,
					    const struct group *group)
{
	void **known = slot_at(router->routes, group->event_class->index);

	if (*known)
		return *known;
	const tsdl_event *event = batch_event(batch, group->indexes[0]);
	const struct layout_field *roots[SCOPE_COUNT] = { 0 };

	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		if (class_root(group->event_class, scope))
			roots[scope] = layout_root(view_layout(event_view(event, scope)), scope);

	struct table_route route = router->make(router->data, group->event_class, roots);

	return *known = g_memdup2(&route, sizeof route);
}

static void add_group(struct routing *routing, struct group group, const struct table_route *route)
{
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(routing->numbers, route->table));

	if (!number) {
		g_ptr_array_add(routing->tables, route->table);
		number = routing->tables->len;
		g_hash_table_insert(routing->numbers, route->table, GUINT_TO_POINTER(number));
	}
	struct routed_group routed = { group, route->form, number - 1 };

	g_array_append_val(routing->groups, routed);
}

size_t route_rows(struct routing *routing, struct router *router, tsdl_batch *batch, size_t begin,
		  size_t end)
{
	size_t count;
	const struct group *groups = batch_groups(batch, &count);

	g_array_set_size(routing->groups, 0);
	g_ptr_array_set_size(routing->tables, 0);
	g_hash_table_remove_all(routing->numbers);
	routing->refuser = NULL;
	pthread_mutex_lock(&router->lock);
	/* Groups come in the order of their first rows, so none after a refused one is needed. */
	for (size_t i = 0; i < count && groups[i].indexes[0] < end; i++) {
		const struct table_route *route = find_route(router, batch, &groups[i]);

		if (route->table && !route->form) {
			routing->refuser = route->table;
			routing->refused = groups[i].event_class;
			end = groups[i].indexes[0];
		}
	}
	for (const struct group *group = groups; group < groups + count; group++) {
		size_t first = count_indexes_below(group->indexes, group->count, begin);
		size_t last = count_indexes_below(group->indexes, group->count, end);
		const struct table_route *route =
			first < last ? find_route(router, batch, group) : NULL;

		if (route && route->table)
			add_group(routing, group_range(*group, first, last), route);
	}
	pthread_mutex_unlock(&router->lock);
	return end;
}
