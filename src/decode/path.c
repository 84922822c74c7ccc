/* Fields by name. */
#include "base/error.h"
#include "decode/packet.h"

struct path_step {
	tsdl_kind parent;
	uint64_t index;
};

struct tsdl_path {
	const tsdl_event_class *event_class;
	const tsdl_type *type;
	tsdl_scope scope;
	GArray *steps;
};

static const char *const scope_names[SCOPE_COUNT] = {
	"packet_header", "packet", "header", "common", "context", "payload",
};

const char *tsdl_scope_name(tsdl_scope scope)
{
	return (unsigned)scope < SCOPE_COUNT ? scope_names[scope] : "";
}

/* The length of `name` if the text starts with all of it as one step. Names may hold dots. */
static size_t match_name(const char *text, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	return name && strncmp(text, name, length) == 0 && strchr(".[", text[length]) ? length
										      : SIZE_MAX;
}

static void add_step(tsdl_path *path, uint64_t index, const tsdl_type *type)
{
	struct path_step step = { path->type->kind, index };

	g_array_append_val(path->steps, step);
	path->type = type;
}

static const char *parse_member(tsdl_path *path, const char *text)
{
	const tsdl_member *best = NULL;
	size_t best_length = 0;

	for (size_t i = 0; i < path->type->member_count; i++) {
		size_t length = match_name(text, path->type->members[i].name);

		if (length != SIZE_MAX && (!best || length > best_length)) {
			best = &path->type->members[i];
			best_length = length;
		}
	}
	if (!best)
		return NULL;
	add_step(path, best - path->type->members, best->type);
	return text + best_length;
}

static const char *parse_step(tsdl_path *path, const char *text)
{
	char *end;

	while (path->type->kind == TSDL_KIND_OPTIONAL)
		add_step(path, 0, path->type->element);
	if (*text == '.')
		return parse_member(path, text + 1);
	if (*text != '[' || path->type->kind != TSDL_KIND_ARRAY || !g_ascii_isdigit(text[1]))
		return NULL;
	add_step(path, g_ascii_strtoull(text + 1, &end, 10), path->type->element);
	return *end == ']' ? end + 1 : NULL;
}

tsdl_path *tsdl_path_new(const tsdl_event_class *event_class, const char *path, tsdl_error **error)
{
	const tsdl_stream_class *stream_class = event_class->stream_class;
	tsdl_path *result = g_new0(tsdl_path, 1);
	const char *rest = NULL;

	result->event_class = event_class;
	result->steps = g_array_new(FALSE, FALSE, sizeof(struct path_step));
	for (int scope = 0; scope < SCOPE_COUNT; scope++) {
		if (match_name(path, scope_names[scope]) == SIZE_MAX)
			continue;
		result->scope = scope;
		result->type = model_root(stream_class->metadata, stream_class, event_class, scope);
		rest = result->type ? path + strlen(scope_names[scope]) : NULL;
	}
	while (rest && *rest)
		rest = parse_step(result, rest);
	if (rest)
		return result;
	error_set(error, CHECK_BAD_ARGUMENT, NULL, "event '%s' has no field '%s'%s",
		  event_class->identity.name ? event_class->identity.name : "", path,
		  strchr(path, '.') ? "" : "; a path starts with its scope, as in 'payload.name'");
	tsdl_path_free(result);
	return NULL;
}

const tsdl_type *tsdl_path_type(const tsdl_path *path)
{
	return path->type;
}

tsdl_field tsdl_path_read(const tsdl_path *path, const tsdl_event *event)
{
	if (!path || event->event_class != path->event_class)
		return (tsdl_field){ 0 };
	tsdl_field field = tsdl_event_scope(event, path->scope);

	for (guint i = 0; i < path->steps->len; i++) {
		const struct path_step *step = &g_array_index(path->steps, struct path_step, i);

		field = tsdl_field_child(&field,
					 step->parent == TSDL_KIND_VARIANT ? 0 : step->index);
		if (field.index != step->index)
			return (tsdl_field){ 0 };
	}
	return field;
}

void tsdl_path_free(tsdl_path *path)
{
	if (path)
		g_array_unref(path->steps);
	g_free(path);
}

tsdl_field tsdl_event_field(const tsdl_event *event, const char *path)
{
	tsdl_path *resolved =
		event->event_class ? tsdl_path_new(event->event_class, path, NULL) : NULL;
	tsdl_field field = tsdl_path_read(resolved, event);

	tsdl_path_free(resolved);
	return field;
}
