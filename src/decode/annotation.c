#include "decode/annotation.h"

#include <pthread.h>

#include "decode/packet.h"
#include "strings/glob.h"

enum {
	/* Types are shared, so a few lines of metadata can nest billions of fields. */
	MOST_SEARCHED_FIELDS = 1 << 15,
	LEAST_ADDRESS_BITS = 16
};

#define DEBUG_INFO "debug_info"
#define SUFFIX "_symbol"

const char *const symbol_part_names[SYMBOL_PARTS] = { "bin", "func", "src" };

struct annotator {
	bool names_payloads;
	char **globs;

	pthread_mutex_t lock; /* covers the rest */
	bool *has_matched;    /* by glob */
	GHashTable *by_class;
	struct arena arena;
};

/* For the addresses in one class. */
struct search {
	struct annotator *annotator;
	const tsdl_event_class *event_class;
	tsdl_scope scope;
	const tsdl_type *root;
	GString *path;
	size_t budget;
	GArray *found;
};

struct annotator *annotator_new(bool names_payloads, const char *const *globs)
{
	struct annotator *annotator = g_new0(struct annotator, 1);

	annotator->names_payloads = names_payloads;
	annotator->globs = globs ? g_strdupv((char **)globs) : g_new0(char *, 1);
	annotator->has_matched = g_new0(bool, g_strv_length(annotator->globs));
	annotator->by_class = g_hash_table_new(NULL, NULL);
	pthread_mutex_init(&annotator->lock, NULL);
	return annotator;
}

void annotator_free(struct annotator *annotator)
{
	g_strfreev(annotator->globs);
	g_free(annotator->has_matched);
	g_hash_table_unref(annotator->by_class);
	arena_clear(&annotator->arena);
	pthread_mutex_destroy(&annotator->lock);
	g_free(annotator);
}

static bool is_address(const tsdl_type *type)
{
	return kind_is_integer(type->kind) && type->bits <= 64;
}

/* Whether a tracer's convention says that the member holds addresses of code. */
static bool is_known_address(const struct search *search, const tsdl_member *member)
{
	static const char *const anywhere[] = {
		"call_site", "callsite",       "caller",           "perf_ip",        "backtrace",
		"callstack", "callstack_user", "callstack_kernel", "perf_callchain", "call_stack",
		NULL,
	};
	static const char *const of_functions[] = { "addr", "callee", NULL };
	const char *event = search->event_class->identity.name;
	const tsdl_type *type = member->type;

	if ((type->kind == TSDL_KIND_ARRAY ? type->element : type)->bits < LEAST_ADDRESS_BITS)
		return false;
	return g_strv_contains(anywhere, member->name) ||
	       (event && strstr(event, "func") && g_strv_contains(of_functions, member->name));
}

static const char *path_within_scope(const struct search *search)
{
	return search->path->str + strlen(tsdl_scope_name(search->scope)) + 1;
}

static bool is_asked_for(const struct search *search)
{
	struct annotator *annotator = search->annotator;
	bool is_match = false;

	for (size_t i = 0; annotator->globs[i]; i++)
		if (glob_matches(annotator->globs[i], search->path->str) ||
		    glob_matches(annotator->globs[i], path_within_scope(search)))
			is_match = annotator->has_matched[i] = true;
	return is_match;
}

static bool is_taken(const struct search *search, const char *name)
{
	for (guint i = 0; i < search->found->len; i++) {
		const struct annotation *other =
			&g_array_index(search->found, struct annotation, i);

		if (other->scope == search->scope && strcmp(other->name, name) == 0)
			return true;
	}
	return type_find_displayed(search->root, name) != NULL;
}

static void annotate(struct search *search, const char *name, bool is_debug_info)
{
	struct arena *arena = &search->annotator->arena;
	g_autoptr(tsdl_path) path = tsdl_path_new(search->event_class, search->path->str, NULL);

	if (!path || search->found->len == MOST_ANNOTATIONS)
		return;
	g_autofree char *full_name = g_strconcat(tsdl_scope_name(search->scope), ".", name, NULL);
	struct annotation annotation = {
		search->scope, arena_strdup(arena, name), arena_strdup(arena, full_name),
		arena_copy(arena, path, sizeof *path + path->step_count * sizeof *path->steps),
		is_debug_info
	};

	g_array_append_val(search->found, annotation);
}

/* "payload.regs.pc" gets "regs_pc_symbol". */
static void annotate_field(struct search *search)
{
	g_autoptr(GString) name = g_string_new(path_within_scope(search));

	g_strdelimit(name->str, ".\\", '_');
	g_string_append(name, SUFFIX);
	while (is_taken(search, name->str))
		g_string_append_c(name, '_');
	annotate(search, name->str, false);
}

static void search_members(struct search *search, const tsdl_type *parent)
{
	size_t length = search->path->len;

	for (size_t i = 0; i < parent->member_count && search->budget; i++) {
		const tsdl_member *member = &parent->members[i];
		const tsdl_type *type = member->type;

		search->budget--;
		if (!member->name || type_is_only_roles(type))
			continue;
		path_append_name(g_string_truncate(search->path, length), member->name, true);
		while (type->kind == TSDL_KIND_OPTIONAL)
			type = type->element;
		if (!is_address(type->kind == TSDL_KIND_ARRAY ? type->element : type))
			search_members(search, type);
		else if (is_asked_for(search) ||
			 (parent == search->root && is_known_address(search, member)))
			annotate_field(search);
	}
}

/* babeltrace2's conditions. */
static bool gains_debug_info(const tsdl_type *context)
{
	const tsdl_member *ip = type_find_displayed(context, "ip");
	const tsdl_member *vpid = type_find_displayed(context, "vpid");

	return ip && ip->type->kind == TSDL_KIND_UNSIGNED && is_address(ip->type) && vpid &&
	       vpid->type->kind == TSDL_KIND_SIGNED && vpid->type->bits == 32 &&
	       !type_find_displayed(context, DEBUG_INFO);
}

static struct annotations *find_annotations(struct annotator *annotator,
					    const tsdl_event_class *event_class)
{
	const tsdl_stream_class *stream_class = event_class->stream_class;
	struct annotations *annotations = arena_new(&annotator->arena, struct annotations, 1);
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct annotation));
	g_autoptr(GString) path = g_string_new(NULL);
	struct search search = { annotator, event_class, .path = path, .found = found };

	for (int scope = TSDL_SCOPE_COMMON_CONTEXT; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		search.scope = scope;
		search.root = model_root(stream_class->metadata, stream_class, event_class, scope);
		search.budget = MOST_SEARCHED_FIELDS;
		if (!search.root)
			continue;
		if (scope == TSDL_SCOPE_COMMON_CONTEXT && gains_debug_info(search.root)) {
			path_append_name(g_string_assign(path, tsdl_scope_name(scope)), "ip", true);
			annotate(&search, DEBUG_INFO, true);
		}
		g_string_assign(path, tsdl_scope_name(scope));
		if (annotator->names_payloads)
			search_members(&search, search.root);
	}
	annotations->count = found->len;
	if (found->len)
		annotations->items = arena_copy(&annotator->arena, found->data,
						found->len * sizeof(struct annotation));
	return annotations;
}

const struct annotations *annotations_of(struct annotator *annotator,
					 const tsdl_event_class *event_class)
{
	static const struct annotations none;

	if (!annotator || !event_class)
		return &none;
	pthread_mutex_lock(&annotator->lock);

	struct annotations *annotations = g_hash_table_lookup(annotator->by_class, event_class);

	if (!annotations) {
		annotations = find_annotations(annotator, event_class);
		g_hash_table_insert(annotator->by_class, (void *)event_class, annotations);
	}
	pthread_mutex_unlock(&annotator->lock);
	return annotations;
}

bool annotator_has_matched(struct annotator *annotator, size_t glob)
{
	pthread_mutex_lock(&annotator->lock);

	bool has_matched = annotator->has_matched[glob];

	pthread_mutex_unlock(&annotator->lock);
	return has_matched;
}

/* As with fields, a bare name is the payload's before it is a context's. */
/* By a name such as "debug_info", with or without its scope. False if there is none. */
static bool annotations_find(const struct annotations *annotations, const char *name,
			     uint32_t *index)
{
	tsdl_scope scope;
	const char *rest = path_split_scope(name, &scope);
	bool has_scope = rest && *rest == '.';

	for (*index = (uint32_t)annotations->count; (*index)-- > 0;) {
		const struct annotation *annotation = &annotations->items[*index];

		if ((!has_scope || annotation->scope == scope) &&
		    strcmp(annotation->name, has_scope ? rest + 1 : name) == 0)
			return true;
	}
	return false;
}

bool annotations_find_part(const struct annotations *annotations, const char *path,
			   struct symbol_place *place)
{
	const char *dot = annotations->count ? strrchr(path, '.') : NULL;
	g_autofree char *name = dot ? g_strndup(path, dot - path) : NULL;

	for (place->part = 0; dot && place->part < SYMBOL_PARTS; place->part++)
		if (strcmp(dot + 1, symbol_part_names[place->part]) == 0)
			return annotations_find(annotations, name, &place->index);
	return false;
}

const char *annotation_hint(const char *path)
{
	if (strstr(path, DEBUG_INFO))
		return "; --debug-info adds debug_info.bin, .func and .src";
	return g_str_has_suffix(path, SUFFIX) || strstr(path, SUFFIX ".")
		       ? "; --symbols adds NAME_symbol.bin, .func and .src for an address NAME"
		       : NULL;
}

const char *computed_function_name(const struct computed *computed, tsdl_scope scope,
				   uint32_t member)
{
	const struct row_symbols *symbols = computed->symbols;

	for (size_t i = 0; symbols && i < symbols->annotations->count; i++) {
		const tsdl_path *source = symbols->annotations->items[i].source;

		if (source->scope == scope && source->step_count == 1 &&
		    source->steps[0].index == member)
			return symbols->values[i]->function;
	}
	return NULL;
}

static const struct row_symbols *symbols_of(const tsdl_event *event)
{
	return event && event->computed ? event->computed->symbols : NULL;
}

const char *tsdl_event_symbol_name(const tsdl_event *event, size_t index)
{
	const struct row_symbols *symbols = symbols_of(event);

	return symbols && index < symbols->annotations->count
		       ? symbols->annotations->items[index].full_name
		       : NULL;
}

const tsdl_symbol *tsdl_event_symbol(const tsdl_event *event, const char *name)
{
	const struct row_symbols *symbols = symbols_of(event);
	uint32_t index;

	return symbols && name && annotations_find(symbols->annotations, name, &index)
		       ? &symbols->values[index]->texts
		       : NULL;
}
