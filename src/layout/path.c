#include "layout/path.h"

#include <tsdl/field.h>

#include "base/error.h"
#include "strings/guess.h"

enum {
	MOST_SUGGESTED = 10000 /* fields that are compared with a misspelt path */
};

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

/* Where a name without a scope is looked for. */
static const tsdl_scope bare_scopes[] = { TSDL_SCOPE_PAYLOAD, TSDL_SCOPE_EVENT_CONTEXT,
					  TSDL_SCOPE_COMMON_CONTEXT, TSDL_SCOPE_PACKET_CONTEXT };

struct suggestion {
	const char *written, *written_name; /* the second is the part after the last dot */
	GString *path;
	char *best;
	size_t distance;
	unsigned fields_left;
};

/* A right name in a wrong place counts as one edit. */
static void weigh_members(struct suggestion *suggestion, const tsdl_type *type)
{
	size_t length = suggestion->path->len;

	for (size_t i = 0; type && i < type->member_count && suggestion->fields_left; i++) {
		const char *name = type->members[i].name;

		suggestion->fields_left--;
		if (!name)
			continue;
		path_append_name(suggestion->path, name, true);

		size_t distance =
			strcmp(name, suggestion->written_name) == 0
				? 1
				: MIN(slip_distance(suggestion->written, suggestion->path->str),
				      slip_distance(suggestion->written_name, name));

		if (distance < suggestion->distance) {
			g_free(suggestion->best);
			suggestion->best = g_strdup(suggestion->path->str);
			suggestion->distance = distance;
		}
		weigh_members(suggestion, type->members[i].type);
		g_string_truncate(suggestion->path, length);
	}
}

char *path_suggest(const tsdl_event_class *event_class, const char *text, size_t *distance)
{
	const char *dot = strrchr(text, '.');
	g_autoptr(GString) path = g_string_new(NULL);
	struct suggestion suggestion = { text,     dot ? dot + 1 : text, path, NULL,
					 SIZE_MAX, MOST_SUGGESTED };

	for (int scope = TSDL_SCOPE_PAYLOAD; scope >= 0; scope--) {
		g_string_assign(path, scope_names[scope]);
		weigh_members(&suggestion, class_root(event_class, scope));
	}
	*distance = suggestion.distance;
	return suggestion.best;
}

static void explain_absence(const tsdl_event_class *event_class, const char *text, bool may_be_bare,
			    tsdl_error **error)
{
	size_t distance;
	g_autofree char *near = path_suggest(event_class, text, &distance);
	g_autofree char *advice =
		near ? g_strdup_printf("; did you mean '%s'?", near) : g_strdup("");

	error_set(error, CHECK_BAD_ARGUMENT, NULL, "event '%s' has no field '%s'%s%s",
		  class_name(event_class), text,
		  may_be_bare || strchr(text, '.')
			  ? ""
			  : "; a path starts with its scope, as in 'payload.name'",
		  advice);
}

static tsdl_path *find_in_class(const tsdl_event_class *event_class, const char *text,
				bool may_be_bare, tsdl_error **error)
{
	if (!event_class || !text) {
		error_set(error, CHECK_BAD_ARGUMENT, NULL,
			  "a path needs an event class and a text");
		return NULL;
	}
	tsdl_scope scope;
	const char *rest = path_split_scope(text, &scope);
	tsdl_path *path = rest ? path_resolve(class_root(event_class, scope), scope, rest) : NULL;
	g_autofree char *dotted = may_be_bare ? g_strconcat(".", text, NULL) : NULL;

	for (size_t i = 0; may_be_bare && !path && i < G_N_ELEMENTS(bare_scopes); i++)
		if ((path = path_resolve(class_root(event_class, bare_scopes[i]), bare_scopes[i],
					 dotted)))
			path->is_bare = true;
	if (path)
		path->event_class = event_class;
	else if (error)
		explain_absence(event_class, text, may_be_bare, error);
	return path;
}

tsdl_path *tsdl_path_new(const tsdl_event_class *event_class, const char *path, tsdl_error **error)
{
	return find_in_class(event_class, path, false, error);
}

tsdl_path *tsdl_path_find(const tsdl_event_class *event_class, const char *name, tsdl_error **error)
{
	return find_in_class(event_class, name, true, error);
}

const tsdl_type *tsdl_path_type(const tsdl_path *path)
{
	return path ? path->type : NULL;
}

void tsdl_path_free(tsdl_path *path)
{
	g_free(path);
}
