/* Traces: which folders are chunks of one, and the generations of their metadata. */
#include "base/error.h"
#include "metadata/open.h"
#include "reader/catalog.h"

static bool types_agree(GHashTable *proven, const tsdl_type *a, const tsdl_type *b);

static bool ranges_agree(const tsdl_range *a, size_t a_count, const tsdl_range *b, size_t b_count)
{
	return a_count == b_count && (!a_count || memcmp(a, b, a_count * sizeof *a) == 0);
}

static bool parts_agree(GHashTable *proven, const tsdl_type *a, const tsdl_type *b)
{
	for (size_t i = 0; i < a->mapping_count; i++) {
		const tsdl_mapping *first = &a->mappings[i], *second = &b->mappings[i];

		if (strcmp(first->label, second->label) != 0 ||
		    !ranges_agree(first->ranges, first->range_count, second->ranges,
				  second->range_count))
			return false;
	}
	for (size_t i = 0; i < a->member_count; i++) {
		const tsdl_member *first = &a->members[i], *second = &b->members[i];

		if (g_strcmp0(first->declared_name, second->declared_name) != 0 ||
		    first->gap != second->gap ||
		    !ranges_agree(first->ranges, first->range_count, second->ranges,
				  second->range_count) ||
		    !types_agree(proven, first->type, second->type))
			return false;
	}
	return types_agree(proven, a->element, b->element);
}

/* `proven` remembers the pairs found equal, since shared types would be compared without end. */
static bool types_agree(GHashTable *proven, const tsdl_type *a, const tsdl_type *b)
{
	if (!a || !b || g_hash_table_lookup(proven, a) == b)
		return !a == !b;
	bool agree = a->kind == b->kind && a->extent == b->extent && a->alignment == b->alignment &&
		     a->bits == b->bits && a->exponent_bits == b->exponent_bits &&
		     a->byte_order == b->byte_order && a->reverses_bits == b->reverses_bits &&
		     a->base == b->base && a->roles == b->roles && a->encoding == b->encoding &&
		     a->length == b->length && a->mapping_count == b->mapping_count &&
		     a->member_count == b->member_count && clocks_are_same(a->clock, b->clock) &&
		     g_strcmp0(a->reference ? a->reference->text : NULL,
			       b->reference ? b->reference->text : NULL) == 0 &&
		     ranges_agree(a->ranges, a->range_count, b->ranges, b->range_count) &&
		     parts_agree(proven, a, b);

	if (agree)
		g_hash_table_insert(proven, (void *)a, (void *)b);
	return agree;
}

static bool clocks_agree(const tsdl_clock *a, const tsdl_clock *b)
{
	if (!a || !b)
		return a == b;
	return a->frequency == b->frequency && a->offset_seconds == b->offset_seconds &&
	       a->offset_cycles == b->offset_cycles &&
	       a->offset_cycles_is_negative == b->offset_cycles_is_negative;
}

/* The text format shows these with each event. */
static bool environments_agree(const tsdl_metadata *a, const tsdl_metadata *b)
{
	static const char *const names[] = { "hostname", "domain", "procname", "vpid" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		const tsdl_attribute *first = attribute_find(a->environment, names[i]);
		const tsdl_attribute *second = attribute_find(b->environment, names[i]);

		if (!first != !second || (first && (first->integer != second->integer ||
						    g_strcmp0(first->text, second->text) != 0)))
			return false;
	}
	return true;
}

/* Whether `whole` declares all that `part` does, and in the same way. */
static bool describes(const tsdl_metadata *whole, const tsdl_metadata *part)
{
	g_autoptr(GHashTable) proven = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < part->stream_classes->len; i++) {
		const tsdl_stream_class *a = part->stream_classes->pdata[i];
		const tsdl_stream_class *b = model_find_stream_class(whole, a->id);

		if (!a->is_implicit &&
		    (!b || !clocks_agree(a->clock, b->clock) ||
		     !types_agree(proven, a->packet_context, b->packet_context) ||
		     !types_agree(proven, a->event_header, b->event_header) ||
		     !types_agree(proven, a->common_context, b->common_context)))
			return false;
	}
	for (guint i = 0; i < part->event_classes->len; i++) {
		const tsdl_event_class *a = part->event_classes->pdata[i];
		const tsdl_event_class *b =
			model_find_event_class(whole, a->stream_class->id, a->id);

		if (!b || a->stream_class->is_implicit != b->stream_class->is_implicit ||
		    g_strcmp0(a->identity.name, b->identity.name) != 0 ||
		    !types_agree(proven, a->context, b->context) ||
		    !types_agree(proven, a->payload, b->payload))
			return false;
	}
	return types_agree(proven, part->packet_header, whole->packet_header) &&
	       environments_agree(whole, part);
}

static bool share_identity(const tsdl_metadata *a, const tsdl_metadata *b)
{
	if (a->format != b->format || a->format == TSDL_FORMAT_CSEL)
		return false;
	if (a->identity.uid && b->identity.uid)
		return strcmp(a->identity.uid, b->identity.uid) == 0 &&
		       g_strcmp0(a->identity.name, b->identity.name) == 0 &&
		       g_strcmp0(a->identity.namespace, b->identity.namespace) == 0;
	return a->has_uuid && b->has_uuid && memcmp(a->uuid, b->uuid, UUID_SIZE) == 0;
}

static size_t class_count(const tsdl_metadata *metadata)
{
	return metadata->stream_classes->len + metadata->event_classes->len;
}

/* Makes a fresh generation use the classes of the last one, so that pointers to them stay valid. */
static void share_classes(tsdl_metadata *fresh, const tsdl_metadata *last)
{
	for (guint i = 0; i < fresh->stream_classes->len; i++) {
		const tsdl_stream_class *own = fresh->stream_classes->pdata[i];
		tsdl_stream_class *old =
			(tsdl_stream_class *)model_find_stream_class(last, own->id);

		if (old && (!old->is_implicit || own->is_implicit)) {
			fresh->stream_classes->pdata[i] = old;
			g_hash_table_replace(fresh->stream_classes_by_id, &old->id, old);
		}
	}
	for (guint i = 0; i < fresh->event_classes->len; i++) {
		tsdl_event_class *own = fresh->event_classes->pdata[i];
		tsdl_event_class *old = (tsdl_event_class *)model_find_event_class(
			last, own->stream_class->id, own->id);

		own->stream_class = model_find_stream_class(fresh, own->stream_class->id);
		if (old) {
			fresh->event_classes->pdata[i] = old;
			g_hash_table_add(fresh->event_classes_by_id, old);
		}
	}
}

static void add_generation(struct catalog *catalog, tsdl_trace *trace, tsdl_metadata *fresh)
{
	if (trace->metadata)
		share_classes(fresh, trace->metadata);
	for (guint i = 0; i < fresh->event_classes->len; i++) {
		tsdl_event_class *event_class = fresh->event_classes->pdata[i];

		if (trace->metadata &&
		    model_find_event_class(trace->metadata, event_class->stream_class->id,
					   event_class->id))
			continue;
		event_class->index = catalog->event_classes->len;
		g_ptr_array_add(catalog->event_classes, event_class);
	}
	fresh->previous = trace->metadata;
	trace->metadata = fresh;
	if (trace->engine)
		engine_update(trace->engine, fresh);
}

tsdl_trace *catalog_add_trace(struct catalog *catalog, tsdl_metadata *metadata, const char *name,
			      const char *path)
{
	tsdl_trace *trace;

	for (guint i = 0; i < catalog->traces->len; i++) {
		trace = catalog->traces->pdata[i];
		if (!share_identity(trace->metadata, metadata))
			continue;
		if (describes(trace->metadata, metadata)) {
			tsdl_metadata_unref(metadata);
			return trace;
		}
		if (describes(metadata, trace->metadata)) {
			add_generation(catalog, trace, metadata);
			return trace;
		}
	}
	trace = g_new0(tsdl_trace, 1);
	trace->index = catalog->traces->len;
	trace->name = g_strdup(name);
	trace->path = g_strdup(path);

	trace->streams = g_ptr_array_new();
	trace->new_files = g_ptr_array_new();
	add_generation(catalog, trace, metadata);
	trace->engine =
		engine_new(metadata, catalog->shift_ns, &catalog->origin_ns, &catalog->decryptor);
	g_ptr_array_add(catalog->traces, trace);
	return trace;
}

void trace_free(tsdl_trace *trace)
{
	engine_free(trace->engine);
	g_ptr_array_unref(trace->new_files);
	g_ptr_array_unref(trace->streams);
	tsdl_metadata_unref(trace->metadata);
	g_free(trace->metadata_path);
	g_free(trace->path);
	g_free(trace->name);
	g_free(trace);
}

void trace_set_metadata_path(tsdl_trace *trace, const char *path)
{
	g_clear_pointer(&trace->metadata_path, g_free);
	if (strcmp(path, "-") != 0 && stat(path, &trace->metadata_status) == 0 &&
	    S_ISREG(trace->metadata_status.st_mode))
		trace->metadata_path = g_strdup(path);
	/* It may have grown since it was compiled, so the first reload does not trust the size. */
	trace->metadata_status.st_size = -1;
}

void trace_note_metadata_path(tsdl_trace *trace, const char *path)
{
	struct stat status;

	if (trace->metadata_path && strcmp(path, trace->metadata_path) != 0 &&
	    stat(path, &status) == 0 && status.st_dev == trace->metadata_status.st_dev &&
	    status.st_ino == trace->metadata_status.st_ino)
		trace_set_metadata_path(trace, path);
}

tsdl_metadata *catalog_compile(const struct catalog *catalog, const char *path, tsdl_error **error)
{
	tsdl_metadata_options options = {
		.size = sizeof options,
		.decryptor = catalog->decryptor.decrypt ? &catalog->decryptor : NULL,
		.keep_invalid = true,
	};

	return metadata_salvaged(tsdl_metadata_open(path, &options, error));
}

bool catalog_reload(struct catalog *catalog, tsdl_trace *trace)
{
	const struct stat *last = &trace->metadata_status;
	struct stat status;

	if (!trace->metadata_path || stat(trace->metadata_path, &status) != 0 ||
	    !S_ISREG(status.st_mode) ||
	    (status.st_size == last->st_size && status.st_mtim.tv_sec == last->st_mtim.tv_sec &&
	     status.st_mtim.tv_nsec == last->st_mtim.tv_nsec))
		return false;
	trace->metadata_status = status;

	g_autoptr(tsdl_metadata) fresh = catalog_compile(catalog, trace->metadata_path, NULL);

	if (!fresh || !tsdl_metadata_is_usable(fresh) ||
	    class_count(fresh) <= class_count(trace->metadata))
		return false;
	add_generation(catalog, trace, g_steal_pointer(&fresh));
	return true;
}
