#include "export/ctf/redaction.h"

#include <tsdl/field.h>

#include "base/error.h"
#include "layout/path.h"
#include "model/trail.h"
#include "strings/glob.h"

struct pattern {
	char *glob;
	bool has_matched;
};

struct redaction {
	GArray *patterns;
	GArray *indexes; /* the numbers that the globs have in brackets */
	struct arena arena;
};

/* One walk over all the scopes of a class, in the order of decoding. */
struct search {
	struct redaction *redaction;
	const tsdl_stream_class *stream_class;
	const tsdl_event_class *event_class;
	GString *path;
	/* As a reference names a field: its scope, and the members of the structures on its way. */
	GString *address;
	size_t structure_ends[LIMIT_NESTING + 1]; /* in `address`, of those around the field */
	int structure_count;
	GHashTable *blanked_numbers; /* by address: the path */
	uint64_t fields_left;
	tsdl_diagnostic *refusal;
};

static void add_indexes(GArray *indexes, const char *glob)
{
	for (char *end; (glob = strchr(glob, '[')); glob++) {
		uint64_t index = g_ascii_strtoull(glob + 1, &end, 10);

		if (g_ascii_isdigit(glob[1]) && *end == ']')
			g_array_append_val(indexes, index);
	}
}

/* Paths are matched with their names as they are, so a glob needs no escapes. */
static char *plain_glob(struct arena *arena, const char *glob)
{
	g_autoptr(GString) plain = g_string_new(glob);

	g_string_replace(plain, "\\.", ".", 0);
	return arena_strdup(arena, plain->str);
}

struct redaction *redaction_new(const char *const *globs)
{
	struct redaction *redaction = g_new0(struct redaction, 1);

	redaction->patterns = g_array_new(FALSE, FALSE, sizeof(struct pattern));
	redaction->indexes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (size_t i = 0; globs && globs[i]; i++) {
		struct pattern pattern = { plain_glob(&redaction->arena, globs[i]), false };

		g_array_append_val(redaction->patterns, pattern);
		add_indexes(redaction->indexes, globs[i]);
	}
	return redaction;
}

void redaction_free(struct redaction *redaction)
{
	g_array_unref(redaction->patterns);
	g_array_unref(redaction->indexes);
	arena_clear(&redaction->arena);
	g_free(redaction);
}

static bool matches(struct redaction *redaction, const char *path)
{
	bool is_found = false;

	for (guint i = 0; i < redaction->patterns->len; i++) {
		struct pattern *pattern = &g_array_index(redaction->patterns, struct pattern, i);

		if (glob_matches(pattern->glob, path))
			is_found = pattern->has_matched = true;
	}
	return is_found;
}

static bool matches_entry(struct redaction *redaction, const tsdl_attribute *entry)
{
	g_autofree char *path = g_strconcat("env.", entry->name, NULL);

	return matches(redaction, path);
}

void redaction_add_environment(struct redaction *redaction, const tsdl_metadata *metadata,
			       GHashTable *names, struct secrets *secrets)
{
	const tsdl_attribute *environment = metadata->environment;

	for (size_t i = 0; environment && i < environment->child_count; i++) {
		const tsdl_attribute *entry = &environment->children[i];

		if (!matches_entry(redaction, entry))
			continue;
		if (names)
			g_hash_table_add(names, (void *)entry->name);
		if (entry->kind == TSDL_ATTRIBUTE_STRING)
			secrets_add(secrets, entry->name, entry->text);
	}
}

/* `user` is the path of the field that depends on it, or NULL. */
static void refuse(struct search *search, const char *path, const char *why, const char *user)
{
	if (search->refusal)
		return;
	search->refusal =
		diagnostic_new(CHECK_BAD_ARGUMENT, search->stream_class->metadata->source.name,
			       "it cannot be redacted, since %s%s", why, user ? user : "");
	search->refusal->event =
		g_strdup(search->event_class ? search->event_class->identity.name : NULL);
	search->refusal->field = g_strdup(path);
}

static void check_dependencies(struct search *search, const tsdl_type *type)
{
	const tsdl_reference *reference = type->reference;
	const char *why =
		kind_is_choice(type->kind) ? "it is the selector of " : "it is the length of ";

	if (type->length_entry && matches_entry(search->redaction, type->length_entry)) {
		g_autofree char *path = g_strconcat("env.", type->length_entry->name, NULL);

		refuse(search, path, why, search->path->str);
	}
	if (!reference ||
	    (!reference->is_absolute && reference->up >= (uint32_t)search->structure_count))
		return;
	g_autoptr(GString) address =
		reference->is_absolute
			? g_string_new(tsdl_scope_name(reference->origin))
			: g_string_new_len(search->address->str,
					   (gssize)search->structure_ends[search->structure_count -
									  1 - reference->up]);

	for (size_t i = 0; i < reference->path_length; i++)
		path_append_name(address, reference->path[i], true);

	const char *path = g_hash_table_lookup(search->blanked_numbers, address->str);

	if (path)
		refuse(search, path, why, search->path->str);
}

static void check_blanked(struct search *search, const tsdl_type *type)
{
	if (type->roles || type->clock)
		refuse(search, search->path->str,
		       type->roles ? "decoding depends on it" : "it moves the clock", NULL);
	else if (kind_is_number(type->kind))
		g_hash_table_insert(search->blanked_numbers, g_strdup(search->address->str),
				    g_strdup(search->path->str));
}

static const struct blanking *visit(struct search *search, const tsdl_type *type, bool is_blanked);

static const struct blanking *visit_child(struct search *search, const tsdl_type *type,
					  size_t index, bool is_blanked)
{
	const GArray *indexes = search->redaction->indexes;
	const tsdl_member *member = type->member_count ? &type->members[index] : NULL;
	size_t path_length = search->path->len, address_length = search->address->len;

	if (type->kind == TSDL_KIND_ARRAY && index)
		path_append_index(search->path, g_array_index(indexes, uint64_t, index - 1));
	else if (type->kind == TSDL_KIND_ARRAY)
		g_string_append(search->path, "[*]");
	else if (member && member->name)
		path_append_name(search->path, member->name, false);
	if (member && kind_has_fields(type->kind))
		path_append_name(search->address, member->declared_name, true);

	const struct blanking *child =
		visit(search, member ? member->type : type->element, is_blanked);

	g_string_truncate(search->path, path_length);
	g_string_truncate(search->address, address_length);
	return child;
}

static const struct blanking *visit_children(struct search *search, const tsdl_type *type,
					     bool is_blanked)
{
	struct redaction *redaction = search->redaction;
	size_t index_count = type->kind == TSDL_KIND_ARRAY ? redaction->indexes->len : 0;
	size_t count = type_child_count(type) + index_count;
	struct blanking *blanking = NULL;

	if (kind_has_fields(type->kind))
		search->structure_ends[search->structure_count++] = search->address->len;
	for (size_t i = 0; i < count && !search->refusal; i++) {
		const struct blanking *child = visit_child(search, type, i, is_blanked);

		if (!child || is_blanked)
			continue;
		if (!blanking) {
			blanking = arena_new(&redaction->arena, struct blanking, 1);
			blanking->children =
				arena_new(&redaction->arena, const struct blanking *, count);
			blanking->indexes = (const uint64_t *)redaction->indexes->data;
			blanking->index_count = index_count;
		}
		blanking->children[i] = child;
	}
	search->structure_count -= kind_has_fields(type->kind);
	return blanking;
}

static const struct blanking *visit(struct search *search, const tsdl_type *type, bool is_blanked)
{
	static const struct blanking whole = { .is_whole = true };

	if (!search->fields_left--)
		refuse(search, NULL, "its types expand to more than the limit of 2^20 fields",
		       NULL);
	is_blanked |= matches(search->redaction, search->path->str);
	check_dependencies(search, type);
	if (is_blanked)
		check_blanked(search, type);

	const struct blanking *within =
		kind_is_compound(type->kind) ? visit_children(search, type, is_blanked) : NULL;

	/* The other members of a union would show the same bits. */
	if (within && type->kind == TSDL_KIND_UNION)
		return visit(search, type, true);
	return is_blanked ? &whole : within;
}

bool redaction_plan(struct redaction *redaction, const tsdl_stream_class *stream_class,
		    const tsdl_event_class *event_class, const struct blanking **roots,
		    tsdl_error **error)
{
	g_autoptr(GString) path = g_string_new(NULL), address = g_string_new(NULL);
	g_autoptr(GHashTable) numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct search search = {
		.redaction = redaction,
		.stream_class = stream_class,
		.event_class = event_class,
		.path = path,
		.address = address,
		.blanked_numbers = numbers,
		.fields_left = LIMIT_EXPANSION + stream_class->metadata->source.length,
	};

	for (tsdl_scope scope = 0; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		const tsdl_type *root =
			model_root(stream_class->metadata, stream_class, event_class, scope);

		g_string_assign(path, tsdl_scope_name(scope));
		g_string_assign(address, path->str);
		roots[scope] =
			root && redaction->patterns->len ? visit(&search, root, false) : NULL;
	}
	return !search.refusal || error_take(error, search.refusal);
}

bool redaction_check_globs(const struct redaction *redaction, tsdl_error **error)
{
	for (guint i = 0; i < redaction->patterns->len; i++) {
		const struct pattern *pattern =
			&g_array_index(redaction->patterns, struct pattern, i);

		if (!pattern->has_matched)
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "'%s' matches no field to redact%s", pattern->glob,
					 strpbrk(pattern->glob, ".*")
						 ? ""
						 : "; a path starts with its scope, as in "
						   "'payload.name', '*.name' or 'env.hostname'");
	}
	return true;
}
