#include "filter/names.h"

#include "strings/guess.h"

static struct scalar text_or_unknown(const char *text)
{
	return text ? scalar_of_text(text, strlen(text)) : UNKNOWN_SCALAR;
}

static struct scalar id_or_unknown(uint64_t id)
{
	return id == TSDL_UNKNOWN_ID ? UNKNOWN_SCALAR : scalar_of_word(id, false);
}

static struct scalar read_name(const tsdl_event_class *event_class)
{
	return text_or_unknown(class_name(event_class));
}

static struct scalar read_time(const struct row *row, G_GNUC_UNUSED const struct computed *computed)
{
	struct timed_row timed;
	int64_t ns;

	rows_time(row, 1, &timed);
	return timed_row_time(&timed, &ns) ? scalar_of_word(ns, true) : UNKNOWN_SCALAR;
}

static struct scalar read_cpu(G_GNUC_UNUSED const struct row *row, const struct computed *computed)
{
	return id_or_unknown(computed->thread.cpu);
}

static struct scalar read_tid(G_GNUC_UNUSED const struct row *row, const struct computed *computed)
{
	return id_or_unknown(computed->thread.tid);
}

static struct scalar read_pid(G_GNUC_UNUSED const struct row *row, const struct computed *computed)
{
	return id_or_unknown(computed->thread.pid);
}

static struct scalar read_comm(G_GNUC_UNUSED const struct row *row, const struct computed *computed)
{
	return text_or_unknown(computed->thread.name);
}

const struct computed_name computed_names[] = {
	{ "$name", YIELDS_TEXT, .of_class = read_name },
	{ "$ts", YIELDS_INTEGER, .is_signed = true, .of_row = read_time },
	{ "$cpu", YIELDS_INTEGER, NEEDS_THREADS, .of_row = read_cpu },
	{ "$tid", YIELDS_INTEGER, NEEDS_THREADS, .of_row = read_tid },
	{ "$pid", YIELDS_INTEGER, NEEDS_THREADS, .of_row = read_pid },
	{ "$comm", YIELDS_TEXT, NEEDS_THREADS, .of_row = read_comm },
	{ 0 },
};

const struct computed_name *computed_name_find(const char *name)
{
	for (const struct computed_name *computed = computed_names; computed->name; computed++)
		if (strcmp(computed->name, name) == 0)
			return computed;
	return NULL;
}

static tsdl_path *find_in_contexts(const tsdl_event_class *event_class, const char *name)
{
	static const tsdl_scope contexts[] = { TSDL_SCOPE_EVENT_CONTEXT, TSDL_SCOPE_COMMON_CONTEXT,
					       TSDL_SCOPE_PACKET_CONTEXT };
	tsdl_path *path = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(contexts) && !path; i++) {
		g_autofree char *text = g_strconcat(tsdl_scope_name(contexts[i]), ".", name, NULL);

		path = tsdl_path_new(event_class, text, NULL);
	}
	return path;
}

/* In TSDL, LTTng turns the punctuation of "$app.provider:name" into underscores. */
static tsdl_path *find_application_context(const tsdl_event_class *event_class, const char *name)
{
	g_autofree char *identifier = g_strdelimit(g_strdup(name), "$.:", '_');
	tsdl_path *path = find_in_contexts(event_class, name);

	return path ? path : find_in_contexts(event_class, identifier);
}

tsdl_path *name_resolve(const tsdl_event_class *event_class, const char *name)
{
	tsdl_scope scope;
	const char *rest = path_split_scope(name, &scope);

	if (g_str_has_prefix(name, "$ctx."))
		return find_in_contexts(event_class, name + strlen("$ctx."));
	if (g_str_has_prefix(name, "$app."))
		return find_application_context(event_class, name);
	if (!rest || *rest)
		return tsdl_path_find(event_class, name, NULL);

	/* A whole scope is no value, so `context` can only mean a field of that name. */
	g_autofree char *in_payload = g_strconcat("payload.", name, NULL);
	tsdl_path *path = tsdl_path_new(event_class, in_payload, NULL);

	return path ? path : find_in_contexts(event_class, name);
}

/* Without its scope, if the name was written so and that leads to the same field. */
static char *spell_like(const char *name, const tsdl_event_class *event_class, const char *text)
{
	tsdl_scope scope, written_scope;
	const char *bare = path_split_scope(text, &scope) + 1;
	g_autoptr(tsdl_path) path = name_resolve(event_class, bare);

	return g_strdup(!path_split_scope(name, &written_scope) && path && path->scope == scope
				? bare
				: text);
}

char *name_suggest(const GPtrArray *event_classes, const char *name)
{
	size_t least = SIZE_MAX, distance;
	char *best = NULL;

	for (const struct computed_name *computed = computed_names; computed->name; computed++) {
		distance = strcmp(computed->name + 1, name) == 0 ? 0
			   : *name == '$' ? slip_distance(name, computed->name)
					  : SIZE_MAX;
		if (distance < least) {
			g_free(best);
			best = g_strdup(computed->name);
			least = distance;
		}
	}
	for (guint i = 0; i < event_classes->len; i++) {
		g_autofree char *text =
			path_suggest(event_classes->pdata[i], name + (*name == '$'), &distance);

		if (text && distance < least) {
			g_free(best);
			best = spell_like(name, event_classes->pdata[i], text);
			least = distance;
		}
	}
	return best;
}

const char *event_name_suggest(const GPtrArray *event_classes, const char *written)
{
	struct guess guess = { .written = written };

	for (guint i = 0; i < event_classes->len; i++) {
		const char *name = read_name(event_classes->pdata[i]).text.bytes;
		const char *colon = strrchr(name, ':'), *own = colon ? colon + 1 : name;
		size_t distance = strcmp(own, written) == 0 ? 0
							    : MIN(slip_distance(written, name),
								  slip_distance(written, own));

		guess_weigh_at(&guess, name, distance);
	}
	return guess.best;
}

enum yield type_yields(const tsdl_type *type)
{
	enum yield yields = 0;

	while (type->kind == TSDL_KIND_OPTIONAL)
		type = type->element;
	if (type->kind == TSDL_KIND_STRING)
		return YIELDS_TEXT;
	if (type->kind == TSDL_KIND_FLOAT)
		return YIELDS_FLOAT;
	if (kind_is_number(type->kind))
		return YIELDS_INTEGER | (type->mapping_count ? YIELDS_LABELS : 0);
	/* Variants within variants may share their types, so those are not searched. */
	for (size_t i = 0; type->kind == TSDL_KIND_VARIANT && i < type->member_count; i++) {
		const tsdl_type *option = type->members[i].type;

		yields |= option->kind == TSDL_KIND_VARIANT || option->kind == TSDL_KIND_OPTIONAL
				  ? YIELDS_NUMBER | YIELDS_TEXT | YIELDS_LABELS
				  : type_yields(option);
	}
	return yields;
}
