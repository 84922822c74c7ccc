#include "model/model.h"

#include <string.h>

/* Multiplying mixes the high bits in, which g_int64_hash() drops. */
static guint mix(uint64_t value)
{
	return (guint)((value * UINT64_C(0x9E3779B97F4A7C15)) >> 32);
}

static guint hash_id(const void *id)
{
	return mix(*(const uint64_t *)id);
}

static guint hash_event_class(const void *key)
{
	const tsdl_event_class *event_class = key;

	return mix(event_class->id + mix(event_class->stream_class->id));
}

static gboolean same_event_ids(const void *a, const void *b)
{
	const tsdl_event_class *first = a, *second = b;

	return first->id == second->id && first->stream_class->id == second->stream_class->id;
}

tsdl_metadata *model_new(const char *name, const char *text, uint32_t length)
{
	tsdl_metadata *metadata = g_new0(tsdl_metadata, 1);

	g_atomic_ref_count_init(&metadata->references);
	source_text_init(&metadata->source, name, text, length);
	metadata->diagnostics = diagnostics_new();
	metadata->clocks = g_ptr_array_new();
	metadata->stream_classes = g_ptr_array_new();
	metadata->event_classes = g_ptr_array_new();
	metadata->callsites = g_ptr_array_new();
	metadata->declarations = g_ptr_array_new();
	metadata->written_events = g_ptr_array_new();
	metadata->set_aside_streams = g_hash_table_new(hash_id, g_int64_equal);
	metadata->set_aside_events = g_hash_table_new(hash_event_class, same_event_ids);
	metadata->comments = g_array_new(FALSE, FALSE, sizeof(tsdl_span));
	metadata->stream_classes_by_id = g_hash_table_new(hash_id, g_int64_equal);
	metadata->event_classes_by_id = g_hash_table_new(hash_event_class, same_event_ids);
	return metadata;
}

tsdl_metadata *tsdl_metadata_ref(const tsdl_metadata *metadata)
{
	tsdl_metadata *counted = (tsdl_metadata *)metadata;

	g_atomic_ref_count_inc(&counted->references);
	return counted;
}

static void destroy(tsdl_metadata *metadata)
{
	g_hash_table_unref(metadata->stream_classes_by_id);
	g_hash_table_unref(metadata->event_classes_by_id);
	g_ptr_array_unref(metadata->clocks);
	g_ptr_array_unref(metadata->stream_classes);
	g_ptr_array_unref(metadata->event_classes);
	g_ptr_array_unref(metadata->callsites);
	g_ptr_array_unref(metadata->declarations);
	g_ptr_array_unref(metadata->written_events);
	g_hash_table_unref(metadata->set_aside_streams);
	g_hash_table_unref(metadata->set_aside_events);
	g_array_unref(metadata->comments);
	tsdl_diagnostics_free(metadata->diagnostics);
	source_text_clear(&metadata->source);
	arena_clear(&metadata->arena);
	g_free(metadata);
}

void tsdl_metadata_unref(tsdl_metadata *metadata)
{
	while (metadata && g_atomic_ref_count_dec(&metadata->references)) {
		tsdl_metadata *previous = metadata->previous;

		destroy(metadata);
		metadata = previous;
	}
}

bool tsdl_metadata_is_usable(const tsdl_metadata *metadata)
{
	return metadata && metadata->diagnostics->fatal_count == 0;
}

const tsdl_diagnostics *tsdl_metadata_diagnostics(const tsdl_metadata *metadata)
{
	return metadata ? metadata->diagnostics : NULL;
}

bool model_is_same_text(const tsdl_metadata *metadata, tsdl_span a, tsdl_span b)
{
	const char *text = metadata->source.text;

	return a.end - a.begin == b.end - b.begin &&
	       memcmp(text + a.begin, text + b.begin, a.end - a.begin) == 0;
}

const tsdl_stream_class *model_add_stream_class(tsdl_metadata *metadata,
						tsdl_stream_class *stream_class)
{
	tsdl_stream_class *rival =
		g_hash_table_lookup(metadata->stream_classes_by_id, &stream_class->id);

	if (rival) {
		rival->is_faulty |= !model_is_same_text(metadata, rival->span, stream_class->span);
		return rival;
	}
	stream_class->metadata = metadata;
	g_ptr_array_add(metadata->stream_classes, stream_class);
	g_hash_table_insert(metadata->stream_classes_by_id, &stream_class->id, stream_class);
	return NULL;
}

const tsdl_event_class *model_add_event_class(tsdl_metadata *metadata,
					      tsdl_event_class *event_class)
{
	tsdl_event_class *rival = g_hash_table_lookup(metadata->event_classes_by_id, event_class);

	if (rival) {
		rival->is_faulty |= !model_is_same_text(metadata, rival->span, event_class->span);
		return rival;
	}
	event_class->index = metadata->event_classes->len;
	g_ptr_array_add(metadata->event_classes, event_class);
	g_hash_table_add(metadata->event_classes_by_id, event_class);
	return NULL;
}

const tsdl_stream_class *model_find_stream_class(const tsdl_metadata *metadata, uint64_t id)
{
	return g_hash_table_lookup(metadata->stream_classes_by_id, &id);
}

const tsdl_event_class *model_find_event_class(const tsdl_metadata *metadata,
					       uint64_t stream_class_id, uint64_t id)
{
	tsdl_stream_class stream_class = { .id = stream_class_id };
	tsdl_event_class key = { .id = id, .stream_class = &stream_class };

	return g_hash_table_lookup(metadata->event_classes_by_id, &key);
}

const tsdl_type *model_root(const tsdl_metadata *metadata, const tsdl_stream_class *stream_class,
			    const tsdl_event_class *event_class, tsdl_scope scope)
{
	switch (scope) {
	case TSDL_SCOPE_PACKET_HEADER:
		return metadata->packet_header;
	case TSDL_SCOPE_PACKET_CONTEXT:
		return stream_class ? stream_class->packet_context : NULL;
	case TSDL_SCOPE_EVENT_HEADER:
		return stream_class ? stream_class->event_header : NULL;
	case TSDL_SCOPE_COMMON_CONTEXT:
		return stream_class ? stream_class->common_context : NULL;
	case TSDL_SCOPE_EVENT_CONTEXT:
		return event_class ? event_class->context : NULL;
	case TSDL_SCOPE_PAYLOAD:
		return event_class ? event_class->payload : NULL;
	}
	return NULL;
}

const tsdl_attribute *attribute_find(const tsdl_attribute *object, const char *name)
{
	for (size_t i = 0; object && i < object->child_count; i++)
		if (g_strcmp0(object->children[i].name, name) == 0)
			return &object->children[i];
	return NULL;
}
