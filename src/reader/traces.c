/* Traces: which metadata describe chunks of one, and its generations. */
#include <inttypes.h>

#include "model/generation.h"
#include "reader/catalog.h"

enum {
	MOST_NAMESAKES = 16,         /* traces that new metadata is compared with in full */
	MEASURING_ERROR_NS = 1000000 /* of a clock's offset */
};

/* One session has one UUID, but `lttng regenerate metadata` measures its clock's offset again. */
static bool measures_offset(const tsdl_metadata *metadata)
{
	const tsdl_attribute *tracer = attribute_find(metadata->environment, "tracer_name");

	return tracer && tracer->text && g_str_has_prefix(tracer->text, "lttng");
}

static const tsdl_clock *first_clock(const tsdl_metadata *metadata)
{
	return metadata->clocks->len ? metadata->clocks->pdata[0] : NULL;
}

static void append_text(GString *key, const char *text)
{
	g_string_append_printf(key, "%zu:%s", text ? strlen(text) + 1 : 0, text ? text : "");
}

/*
 * What all chunks of a trace have in common; NULL if nothing can show that there are several.
 * Devices that share the UUID of their firmware differ in their offsets or their environments.
 */
static char *identity_of(const tsdl_metadata *metadata)
{
	const tsdl_clock *clock = first_clock(metadata);

	if (metadata->format == TSDL_FORMAT_CSEL ||
	    (!metadata->identity.uid && !metadata->has_uuid))
		return NULL;
	GString *key = g_string_new(NULL);

	g_string_printf(key, "%d ", metadata->format);
	append_text(key, metadata->identity.uid);
	append_text(key, metadata->identity.uid ? metadata->identity.name : NULL);
	append_text(key, metadata->identity.uid ? metadata->identity.namespace : NULL);
	for (size_t i = 0; !metadata->identity.uid && i < UUID_SIZE; i++)
		g_string_append_printf(key, "%02x", metadata->uuid[i]);
	for (const char *const *name = model_naming_entries; *name; name++) {
		const tsdl_attribute *entry = attribute_find(metadata->environment, *name);

		append_text(key, entry ? entry->text : NULL);
	}
	if (clock && measures_offset(metadata))
		append_text(key, clock->identity.uid);
	else if (clock)
		g_string_append_printf(key, " %" PRId64 " %" PRIu64, clock->offset_seconds,
				       clock->offset_cycles);
	return g_string_free(key, FALSE);
}

static void check_offset(struct catalog *catalog, const tsdl_trace *trace,
			 const tsdl_metadata *metadata)
{
	const tsdl_metadata *first = trace->metadata;
	struct time_base old, new;
	int64_t change;

	while (first->previous)
		first = first->previous;
	if (!first_clock(first) || !first_clock(metadata))
		return;
	time_base_init(&old, first_clock(first), 0);
	time_base_init(&new, first_clock(metadata), 0);
	if (__builtin_sub_overflow(new.zero_ns, old.zero_ns, &change) ||
	    (change <= MEASURING_ERROR_NS && change >= -MEASURING_ERROR_NS))
		return;
	char *said = g_strdup_printf("offset %zu %" PRId64, trace->index, change);

	if (g_hash_table_add(catalog->intake.said, said))
		catalog_report(
			catalog,
			diagnostic_new(CHECK_CLOCK_CHANGED, metadata->source.name,
				       "the clock's offset was measured again, and differs "
				       "from the trace's first, by which all its times are "
				       "given; for the new one, add --clock-offset-ns %" PRId64,
				       change));
}

/* Takes `fresh`, which no one else has seen yet. */
static void add_generation(struct catalog *catalog, tsdl_trace *trace, tsdl_metadata *fresh)
{
	tsdl_metadata *last = trace->metadata;

	model_continue(fresh, last, catalog->event_classes);
	trace->metadata = fresh;
	trace->generation++;
	if (trace->engine)
		engine_update(trace->engine, fresh);
	if (atomic_exchange(&trace->was_lent, false))
		trace->lent = g_slist_prepend(trace->lent, last);
	else
		tsdl_metadata_unref(last);
	for (guint i = 0; i < trace->streams->len; i++)
		((tsdl_stream *)trace->streams->pdata[i])->has_news = true;
}

/* Takes `metadata` if it describes the trace, with fewer classes or with more. */
static bool join_trace(struct catalog *catalog, tsdl_trace *trace, tsdl_metadata *metadata)
{
	bool any_offset = measures_offset(metadata);
	bool is_known = model_describes(trace->metadata, metadata, any_offset);

	if (!is_known && !model_describes(metadata, trace->metadata, any_offset))
		return false;
	if (any_offset)
		check_offset(catalog, trace, metadata);
	if (is_known)
		tsdl_metadata_unref(metadata);
	else
		add_generation(catalog, trace, metadata);
	return true;
}

static tsdl_trace *new_trace(struct catalog *catalog, tsdl_metadata *metadata, const char *name,
			     const char *path)
{
	const tsdl_reader_options *options = &catalog->intake.options;
	tsdl_trace *trace = g_new0(tsdl_trace, 1);

	trace->index = catalog->traces->len;
	trace->name = g_strdup(name);
	trace->path = g_strdup(path);
	trace->streams = g_ptr_array_new();
	add_generation(catalog, trace, metadata);
	trace->engine = engine_new(metadata, catalog_offset_of(catalog, name, path),
				   &catalog->origin_ns, options->decryptor);
	g_ptr_array_add(catalog->traces, trace);
	return trace;
}

tsdl_trace *catalog_add_trace(struct intake *intake, tsdl_metadata *metadata, tsdl_trace *earlier,
			      const char *name, const char *path)
{
	struct catalog *catalog = (struct catalog *)intake;
	g_autofree char *identity = identity_of(metadata);
	g_autofree char *earlier_identity = earlier ? identity_of(earlier->metadata) : NULL;

	/* The clock is part of the identity, and may be declared in a later piece. */
	if (earlier &&
	    (identity && earlier_identity ? g_str_has_prefix(identity, earlier_identity) ||
						    g_str_has_prefix(earlier_identity, identity)
					  : identity == earlier_identity) &&
	    join_trace(catalog, earlier, metadata))
		return earlier;
	if (!identity)
		return new_trace(catalog, metadata, name, path);
	GPtrArray *namesakes = g_hash_table_lookup(catalog->traces_by_identity, identity);

	if (!namesakes)
		g_hash_table_insert(catalog->traces_by_identity, g_steal_pointer(&identity),
				    namesakes = g_ptr_array_new());
	/* Traces that are shifted apart are not chunks of one. */
	int64_t shift = catalog_offset_of(catalog, name, path);

	for (guint i = 0; i < namesakes->len; i++)
		if (((tsdl_trace *)namesakes->pdata[i])->engine->shift_ns == shift &&
		    join_trace(catalog, namesakes->pdata[i], metadata))
			return namesakes->pdata[i];
	if (namesakes->len == MOST_NAMESAKES)
		g_ptr_array_remove_index(namesakes, 0);
	g_ptr_array_add(namesakes, new_trace(catalog, metadata, name, path));
	return namesakes->pdata[namesakes->len - 1];
}

void catalog_hold_trace(struct intake *intake, tsdl_trace *trace, bool holds)
{
	GPtrArray *ended = ((struct catalog *)intake)->ended_traces;

	trace->holders += holds ? 1 : -1;
	if (ended && holds)
		g_ptr_array_remove(ended, trace);
	else if (ended && !trace->holders)
		g_ptr_array_add(ended, trace);
}

static gboolean drop_namesake(G_GNUC_UNUSED void *identity, void *namesakes, void *trace)
{
	return g_ptr_array_remove(namesakes, trace) && !((GPtrArray *)namesakes)->len;
}

static void forget_streams(struct catalog *catalog, tsdl_trace *trace)
{
	for (guint i = catalog->streams->len; i--;)
		if (((tsdl_stream *)catalog->streams->pdata[i])->trace == trace)
			g_ptr_array_remove_index(catalog->streams, i);
	for (guint i = 0; i < catalog->streams->len; i++)
		((tsdl_stream *)catalog->streams->pdata[i])->index = i;
	for (guint i = catalog->files->len; i--;)
		if (((struct source_file *)catalog->files->pdata[i])->trace == trace)
			g_ptr_array_remove_index(catalog->files, i);
	g_ptr_array_set_size(trace->streams, 0);
}

void catalog_forget_trace(struct catalog *catalog, tsdl_trace *trace)
{
	static const char blank[] =
		"/* CTF 1.8 */ trace { major = 1; minor = 8; byte_order = le; };"
		"event { name = forgotten; };";
	const GPtrArray *classes = trace->metadata->event_classes;

	if (!catalog->blank)
		catalog->blank = tsdl_metadata_parse(blank, sizeof blank - 1, "", NULL, NULL);
	for (guint i = 0; i < classes->len; i++)
		catalog->event_classes->pdata[((tsdl_event_class *)classes->pdata[i])->index] =
			catalog->blank->event_classes->pdata[0];
	forget_streams(catalog, trace);
	g_hash_table_foreach_remove(catalog->traces_by_identity, drop_namesake, trace);
	g_clear_pointer(&trace->engine, engine_free);
	g_clear_slist(&trace->lent, (GDestroyNotify)tsdl_metadata_unref);
	tsdl_metadata_unref(trace->metadata);
	trace->metadata = tsdl_metadata_ref(catalog->blank);
	catalog->forgotten_traces++;
}

void trace_free(tsdl_trace *trace)
{
	engine_free(trace->engine);
	g_ptr_array_unref(trace->streams);
	g_slist_free_full(trace->lent, (GDestroyNotify)tsdl_metadata_unref);
	tsdl_metadata_unref(trace->metadata);
	g_free(trace->path);
	g_free(trace->name);
	g_free(trace);
}
