/* The public view of a whole metadata. */
#include <tsdl/metadata.h>

#include "model/model.h"

static const char *const format_names[] = {
	[TSDL_FORMAT_CTF1] = "CTF 1.8",
	[TSDL_FORMAT_CTF2] = "CTF 2",
	[TSDL_FORMAT_CTF2_PROPOSAL] = "CTF 2 proposal",
	[TSDL_FORMAT_CPEL] = "CPEL",
	[TSDL_FORMAT_CSEL] = "CSEL",
};

static const void *item_at(const GPtrArray *items, size_t index)
{
	return index < items->len ? items->pdata[index] : NULL;
}

static struct declaration declaration_at(const tsdl_metadata *metadata, size_t index)
{
	const struct declaration *declaration = item_at(metadata->declarations, index);

	return declaration ? *declaration : (struct declaration){ 0 };
}

tsdl_format tsdl_metadata_format(const tsdl_metadata *metadata)
{
	return metadata ? metadata->format : 0;
}

const char *tsdl_format_name(tsdl_format format)
{
	return (size_t)format < G_N_ELEMENTS(format_names) ? format_names[format] : "unknown";
}

bool tsdl_metadata_is_packetized(const tsdl_metadata *metadata)
{
	return metadata && metadata->is_packetized;
}

const char *tsdl_metadata_file(const tsdl_metadata *metadata)
{
	return metadata ? metadata->source.name : NULL;
}

const char *tsdl_metadata_text(const tsdl_metadata *metadata, size_t *length)
{
	if (!metadata) {
		if (length)
			*length = 0;
		return NULL;
	}
	if (length)
		*length = metadata->source.length;
	return metadata->source.text;
}

void tsdl_metadata_locate(const tsdl_metadata *metadata, uint32_t offset, uint32_t *line,
			  uint32_t *column)
{
	if (!metadata) {
		*line = 0;
		*column = 0;
		return;
	}
	struct text_place place =
		source_text_locate((struct source_text *)&metadata->source, offset);

	*line = place.line;
	*column = place.column;
}

uint64_t tsdl_metadata_major(const tsdl_metadata *metadata)
{
	return metadata ? metadata->major : 0;
}

uint64_t tsdl_metadata_minor(const tsdl_metadata *metadata)
{
	return metadata ? metadata->minor : 0;
}

tsdl_byte_order tsdl_metadata_byte_order(const tsdl_metadata *metadata)
{
	return metadata ? metadata->byte_order : 0;
}

const uint8_t *tsdl_metadata_uuid(const tsdl_metadata *metadata)
{
	return metadata && metadata->has_uuid ? metadata->uuid : NULL;
}

const char *tsdl_metadata_trace_name(const tsdl_metadata *metadata)
{
	return metadata ? metadata->identity.name : NULL;
}

const char *tsdl_metadata_trace_namespace(const tsdl_metadata *metadata)
{
	return metadata ? metadata->identity.namespace : NULL;
}

const char *tsdl_metadata_trace_uid(const tsdl_metadata *metadata)
{
	return metadata ? metadata->identity.uid : NULL;
}

tsdl_span tsdl_metadata_trace_span(const tsdl_metadata *metadata)
{
	return metadata ? metadata->span : (tsdl_span){ 0 };
}

const tsdl_attribute *tsdl_metadata_trace_attributes(const tsdl_metadata *metadata)
{
	return metadata ? metadata->attributes : NULL;
}

const tsdl_attribute *tsdl_metadata_preamble_attributes(const tsdl_metadata *metadata)
{
	return metadata ? metadata->preamble_attributes : NULL;
}

const tsdl_type *tsdl_metadata_packet_header(const tsdl_metadata *metadata)
{
	return metadata ? metadata->packet_header : NULL;
}

const tsdl_attribute *tsdl_metadata_environment(const tsdl_metadata *metadata)
{
	return metadata ? metadata->environment : NULL;
}

size_t tsdl_metadata_clock_count(const tsdl_metadata *metadata)
{
	return metadata ? metadata->clocks->len : 0;
}

const tsdl_clock *tsdl_metadata_clock(const tsdl_metadata *metadata, size_t index)
{
	return metadata ? item_at(metadata->clocks, index) : NULL;
}

size_t tsdl_metadata_stream_class_count(const tsdl_metadata *metadata)
{
	return metadata ? metadata->stream_classes->len : 0;
}

const tsdl_stream_class *tsdl_metadata_stream_class(const tsdl_metadata *metadata, size_t index)
{
	return metadata ? item_at(metadata->stream_classes, index) : NULL;
}

size_t tsdl_metadata_event_class_count(const tsdl_metadata *metadata)
{
	return metadata ? metadata->event_classes->len : 0;
}

const tsdl_event_class *tsdl_metadata_event_class(const tsdl_metadata *metadata, size_t index)
{
	return metadata ? item_at(metadata->event_classes, index) : NULL;
}

size_t tsdl_metadata_callsite_count(const tsdl_metadata *metadata)
{
	return metadata ? metadata->callsites->len : 0;
}

const tsdl_callsite *tsdl_metadata_callsite(const tsdl_metadata *metadata, size_t index)
{
	return metadata ? item_at(metadata->callsites, index) : NULL;
}

const tsdl_clock *tsdl_metadata_find_clock(const tsdl_metadata *metadata, const char *id)
{
	if (!metadata)
		return NULL;
	for (guint i = 0; i < metadata->clocks->len; i++) {
		const tsdl_clock *clock = metadata->clocks->pdata[i];

		if (g_strcmp0(clock->id, id) == 0)
			return clock;
	}
	return NULL;
}

const tsdl_event_class *tsdl_metadata_find_event_class_by_name(const tsdl_metadata *metadata,
							       const char *name)
{
	if (!metadata)
		return NULL;
	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];

		if (g_strcmp0(event_class->identity.name, name) == 0)
			return event_class;
	}
	return NULL;
}

const tsdl_stream_class *tsdl_metadata_find_stream_class(const tsdl_metadata *metadata, uint64_t id)
{
	return metadata ? model_find_stream_class(metadata, id) : NULL;
}

const tsdl_event_class *tsdl_metadata_find_event_class(const tsdl_metadata *metadata,
						       uint64_t stream_class_id, uint64_t id)
{
	return metadata ? model_find_event_class(metadata, stream_class_id, id) : NULL;
}

size_t tsdl_metadata_declaration_count(const tsdl_metadata *metadata)
{
	return metadata ? metadata->declarations->len : 0;
}

const char *tsdl_metadata_declaration_name(const tsdl_metadata *metadata, size_t index)
{
	return metadata ? declaration_at(metadata, index).name : NULL;
}

const tsdl_type *tsdl_metadata_declaration_type(const tsdl_metadata *metadata, size_t index)
{
	return metadata ? declaration_at(metadata, index).type : NULL;
}

tsdl_span tsdl_metadata_declaration_span(const tsdl_metadata *metadata, size_t index)
{
	return metadata ? declaration_at(metadata, index).span : (tsdl_span){ 0 };
}
