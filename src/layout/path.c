#include "layout/path.h"

#include <tsdl/field.h>

#include "base/error.h"

static const char *const scope_names[SCOPE_COUNT] = {
	"packet_header", "packet", "header", "common", "context", "payload",
};

struct resolver {
	const tsdl_type *type; /* where the steps lead */
	GArray *steps;
	bool reads_escapes;
};

const char *tsdl_scope_name(tsdl_scope scope)
{
	return (unsigned)scope < SCOPE_COUNT ? scope_names[scope] : "";
}

const char *path_split_scope(const char *text, tsdl_scope *scope)
{
	size_t length = strcspn(text, ".[");

	for (int i = 0; i < SCOPE_COUNT; i++) {
		if (strlen(scope_names[i]) == length && memcmp(text, scope_names[i], length) == 0) {
			*scope = i;
			return text + length;
		}
	}
	return NULL;
}

static void take_step(struct resolver *resolver, uint64_t index)
{
	const tsdl_type *parent = resolver->type;
	struct path_step step = { parent->kind, index };

	g_array_append_val(resolver->steps, step);
	resolver->type = parent->member_count ? parent->members[index].type : parent->element;
}

/* Copies the longest text that could be one name, and returns where that ends. */
static const char *copy_name(GString *name, const char *text, bool reads_escapes)
{
	for (; *text && (*text != '.' || !reads_escapes); text++) {
		text += reads_escapes && text[0] == '\\' && (text[1] == '.' || text[1] == '\\');
		g_string_append_c(name, *text);
	}
	return text;
}

/* The longest name that fits wins, so a member called "x[0]" hides that element of x. */
static const char *take_member(struct resolver *resolver, const char *text)
{
	g_autoptr(GString) name = g_string_new(NULL);
	const char *end = copy_name(name, text, resolver->reads_escapes);
	const tsdl_member *member;

	while (!(member = type_find_displayed(resolver->type, name->str))) {
		do {
			if (!name->len || (resolver->reads_escapes && strchr(".\\", end[-1])))
				return NULL;
			g_string_truncate(name, name->len - 1);
		} while (!strchr(".[", *--end));
	}
	take_step(resolver, member - resolver->type->members);
	return end;
}

/* Returns the rest of the text, or NULL. */
static const char *take_any(struct resolver *resolver, const char *text)
{
	char *end;

	while (resolver->type->kind == TSDL_KIND_OPTIONAL)
		take_step(resolver, 0);
	if (*text == '.')
		return take_member(resolver, text + 1);
	if (*text != '[' || resolver->type->kind != TSDL_KIND_ARRAY || !g_ascii_isdigit(text[1]))
		return NULL;
	take_step(resolver, g_ascii_strtoull(text + 1, &end, 10));
	return *end == ']' ? end + 1 : NULL;
}

static tsdl_path *resolve(const tsdl_type *root, const char *text, bool reads_escapes)
{
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct path_step));
	struct resolver resolver = { root, steps, reads_escapes };

	while (text && *text)
		text = take_any(&resolver, text);
	if (!text)
		return NULL;
	tsdl_path *path = g_malloc(sizeof *path + steps->len * sizeof *path->steps);

	*path = (tsdl_path){ .type = resolver.type, .step_count = steps->len };
	for (guint i = 0; i < steps->len; i++)
		path->steps[i] = g_array_index(steps, struct path_step, i);
	return path;
}

tsdl_path *path_resolve(const tsdl_type *root, tsdl_scope scope, const char *text)
{
	tsdl_path *path = root ? resolve(root, text, true) : NULL;

	if (root && !path)
		path = resolve(root, text, false);
	if (path)
		path->scope = scope;
	return path;
}

void path_append_name(GString *path, const char *name, bool escapes)
{
	for (g_string_append_c(path, '.'); *name; name++) {
		if (escapes && (*name == '.' || *name == '\\'))
			g_string_append_c(path, '\\');
		g_string_append_c(path, *name);
	}
}

void path_append_index(GString *path, uint64_t index)
{
	g_string_append_printf(path, "[%" G_GUINT64_FORMAT "]", (guint64)index);
}

/* Returns whether any name could be misread. */
static bool append_steps(GString *text, const tsdl_type *type, const struct path_step *steps,
			 size_t count, bool escapes)
{
	bool has_odd_name = false;

	for (const struct path_step *step = steps; count--; step++) {
		const tsdl_member *member = type->member_count ? &type->members[step->index] : NULL;

		if (type->kind == TSDL_KIND_ARRAY) {
			path_append_index(text, step->index);
		} else if (member && member->name) {
			path_append_name(text, member->name, escapes);
			has_odd_name |= strpbrk(member->name, ".\\") != NULL;
		}
		type = member ? member->type : type->element;
	}
	return has_odd_name;
}

static bool resolves_to(const tsdl_type *root, const char *text, const struct path_step *steps,
			size_t count)
{
	g_autoptr(tsdl_path) path = path_resolve(root, TSDL_SCOPE_PAYLOAD, text);

	if (!path || path->step_count != count)
		return false;
	for (size_t i = 0; i < count; i++)
		if (path->steps[i].index != steps[i].index)
			return false;
	return true;
}

char *path_spell(const tsdl_type *root, tsdl_scope scope, const struct path_step *steps,
		 size_t count)
{
	GString *text = g_string_new(scope_names[scope]);
	size_t scope_length = text->len;

	if (append_steps(text, root, steps, count, false) &&
	    !resolves_to(root, text->str + scope_length, steps, count))
		append_steps(g_string_truncate(text, scope_length), root, steps, count, true);
	return g_string_free(text, FALSE);
}

tsdl_path *tsdl_path_new(const tsdl_event_class *event_class, const char *path, tsdl_error **error)
{
	const tsdl_stream_class *stream_class = event_class->stream_class;
	tsdl_scope scope;
	const char *rest = path_split_scope(path, &scope);
	tsdl_path *result = rest ? path_resolve(model_root(stream_class->metadata, stream_class,
							   event_class, scope),
						scope, rest)
				 : NULL;

	if (result)
		result->event_class = event_class;
	else
		error_set(error, CHECK_BAD_ARGUMENT, NULL, "event '%s' has no field '%s'%s",
			  event_class->identity.name ? event_class->identity.name : "", path,
			  strchr(path, '.')
				  ? ""
				  : "; a path starts with its scope, as in 'payload.name'");
	return result;
}

const tsdl_type *tsdl_path_type(const tsdl_path *path)
{
	return path->type;
}

void tsdl_path_free(tsdl_path *path)
{
	g_free(path);
}
