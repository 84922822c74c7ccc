/* Reading the field that a path names. */
#include "decode/leaf.h"
#include "decode/packet.h"

static tsdl_field field_follow(tsdl_field field, const struct path_step *steps, size_t count)
{
	for (const struct path_step *step = steps; count--; step++) {
		field = tsdl_field_child(&field,
					 step->parent == TSDL_KIND_VARIANT ? 0 : step->index);
		if (field.index != step->index)
			return (tsdl_field){ 0 };
	}
	return field;
}

tsdl_field view_follow(const struct view *view, const tsdl_path *path)
{
	size_t taken;

	if (!view->program)
		return (tsdl_field){ 0 };
	const struct layout_field *field = layout_find(view_layout(view), path, &taken);

	if (G_LIKELY(taken == path->step_count))
		return leaf_cursor(field, view);
	return field_follow(leaf_cursor(field, view), path->steps + taken,
			    path->step_count - taken);
}

tsdl_field tsdl_path_read(const tsdl_path *path, const tsdl_event *event)
{
	if (!path || !event || event->event_class != path->event_class)
		return (tsdl_field){ 0 };
	return view_follow(event_view(event, path->scope), path);
}

tsdl_field tsdl_event_find(const tsdl_event *event, const char *name)
{
	if (!event || !event->event_class || !name)
		return (tsdl_field){ 0 };
	return tsdl_path_read(
		path_cache_find(&((tsdl_event *)event)->paths, event->event_class, name), event);
}

tsdl_field tsdl_event_field(const tsdl_event *event, const char *path)
{
	if (!event || !event->event_class || !path)
		return (tsdl_field){ 0 };
	const tsdl_path *found =
		path_cache_find(&((tsdl_event *)event)->paths, event->event_class, path);

	return tsdl_path_read(found && !found->is_bare ? found : NULL, event);
}
