/* The public view of classes, clocks and callsites. */
#include <tsdl/classes.h>

#include "model/model.h"

const char *tsdl_event_class_name(const tsdl_event_class *event_class)
{
	return event_class ? event_class->identity.name : NULL;
}

const char *tsdl_event_class_namespace(const tsdl_event_class *event_class)
{
	return event_class ? event_class->identity.namespace : NULL;
}

const char *tsdl_event_class_uid(const tsdl_event_class *event_class)
{
	return event_class ? event_class->identity.uid : NULL;
}

uint64_t tsdl_event_class_id(const tsdl_event_class *event_class)
{
	return event_class ? event_class->id : 0;
}

size_t tsdl_event_class_index(const tsdl_event_class *event_class)
{
	return event_class ? event_class->index : 0;
}

const tsdl_stream_class *tsdl_event_class_stream_class(const tsdl_event_class *event_class)
{
	return event_class ? event_class->stream_class : NULL;
}

const tsdl_type *tsdl_event_class_scope(const tsdl_event_class *event_class, tsdl_scope scope)
{
	return event_class ? model_root(event_class->stream_class->metadata,
					event_class->stream_class, event_class, scope)
			   : NULL;
}

bool tsdl_event_class_log_level(const tsdl_event_class *event_class, int64_t *level)
{
	if (!event_class)
		return false;
	if (level && event_class->has_log_level)
		*level = event_class->log_level;
	return event_class->has_log_level;
}

const char *tsdl_event_class_log_level_name(const tsdl_event_class *event_class)
{
	return event_class ? event_class->log_level_name : NULL;
}

const char *tsdl_event_class_emf_uri(const tsdl_event_class *event_class)
{
	return event_class ? event_class->emf_uri : NULL;
}

const char *tsdl_event_class_comment(const tsdl_event_class *event_class)
{
	return event_class ? event_class->comment : NULL;
}

tsdl_span tsdl_event_class_span(const tsdl_event_class *event_class)
{
	return event_class ? event_class->span : (tsdl_span){ 0 };
}

const tsdl_attribute *tsdl_event_class_attributes(const tsdl_event_class *event_class)
{
	return event_class ? event_class->attributes : NULL;
}

const char *tsdl_stream_class_name(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->identity.name : NULL;
}

const char *tsdl_stream_class_namespace(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->identity.namespace : NULL;
}

const char *tsdl_stream_class_uid(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->identity.uid : NULL;
}

uint64_t tsdl_stream_class_id(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->id : 0;
}

const tsdl_metadata *tsdl_stream_class_metadata(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->metadata : NULL;
}

const tsdl_type *tsdl_stream_class_scope(const tsdl_stream_class *stream_class, tsdl_scope scope)
{
	return stream_class ? model_root(stream_class->metadata, stream_class, NULL, scope) : NULL;
}

const tsdl_clock *tsdl_stream_class_clock(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->clock : NULL;
}

bool tsdl_stream_class_clock_carries(const tsdl_stream_class *stream_class)
{
	return stream_class && stream_class->clock_carries;
}

bool tsdl_stream_class_is_implicit(const tsdl_stream_class *stream_class)
{
	return stream_class && stream_class->is_implicit;
}

tsdl_span tsdl_stream_class_span(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->span : (tsdl_span){ 0 };
}

const tsdl_attribute *tsdl_stream_class_attributes(const tsdl_stream_class *stream_class)
{
	return stream_class ? stream_class->attributes : NULL;
}

const char *tsdl_clock_id(const tsdl_clock *clock)
{
	return clock ? clock->id : NULL;
}

const char *tsdl_clock_name(const tsdl_clock *clock)
{
	return clock ? clock->identity.name : NULL;
}

const char *tsdl_clock_namespace(const tsdl_clock *clock)
{
	return clock ? clock->identity.namespace : NULL;
}

const char *tsdl_clock_uid(const tsdl_clock *clock)
{
	return clock ? clock->identity.uid : NULL;
}

const char *tsdl_clock_description(const tsdl_clock *clock)
{
	return clock ? clock->description : NULL;
}

uint64_t tsdl_clock_frequency(const tsdl_clock *clock)
{
	return clock ? clock->frequency : 0;
}

int64_t tsdl_clock_offset_seconds(const tsdl_clock *clock)
{
	return clock ? clock->offset_seconds : 0;
}

uint64_t tsdl_clock_offset_cycles(const tsdl_clock *clock, bool *negative)
{
	if (!clock)
		return 0;
	if (negative)
		*negative = clock->offset_cycles_is_negative;
	return clock->offset_cycles;
}

bool tsdl_clock_precision(const tsdl_clock *clock, uint64_t *cycles)
{
	if (!clock)
		return false;
	if (cycles && clock->has_precision)
		*cycles = clock->precision;
	return clock->has_precision;
}

bool tsdl_clock_accuracy(const tsdl_clock *clock, uint64_t *cycles)
{
	if (!clock)
		return false;
	if (cycles && clock->has_accuracy)
		*cycles = clock->accuracy;
	return clock->has_accuracy;
}

bool tsdl_clock_is_absolute(const tsdl_clock *clock)
{
	return clock && clock->is_absolute;
}

const char *tsdl_clock_origin_name(const tsdl_clock *clock)
{
	return clock ? clock->origin.name : NULL;
}

const char *tsdl_clock_origin_namespace(const tsdl_clock *clock)
{
	return clock ? clock->origin.namespace : NULL;
}

const char *tsdl_clock_origin_uid(const tsdl_clock *clock)
{
	return clock ? clock->origin.uid : NULL;
}

bool tsdl_clock_is_implicit(const tsdl_clock *clock)
{
	return clock && clock->is_implicit;
}

tsdl_span tsdl_clock_span(const tsdl_clock *clock)
{
	return clock ? clock->span : (tsdl_span){ 0 };
}

const tsdl_attribute *tsdl_clock_attributes(const tsdl_clock *clock)
{
	return clock ? clock->attributes : NULL;
}

const char *tsdl_callsite_event_name(const tsdl_callsite *callsite)
{
	return callsite ? callsite->event_name : NULL;
}

const char *tsdl_callsite_function(const tsdl_callsite *callsite)
{
	return callsite ? callsite->function : NULL;
}

const char *tsdl_callsite_file(const tsdl_callsite *callsite)
{
	return callsite ? callsite->file : NULL;
}

uint64_t tsdl_callsite_line(const tsdl_callsite *callsite)
{
	return callsite ? callsite->line : 0;
}

uint64_t tsdl_callsite_address(const tsdl_callsite *callsite)
{
	return callsite ? callsite->address : 0;
}

tsdl_span tsdl_callsite_span(const tsdl_callsite *callsite)
{
	return callsite ? callsite->span : (tsdl_span){ 0 };
}
