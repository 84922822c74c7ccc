/*
 * Event classes, stream classes, clocks and callsites. They live as long as their metadata. What
 * the metadata does not state is NULL, 0 or false, and a pointer for a result may be NULL.
 * Namespaces and UIDs come from CTF 2.
 */
#ifndef TSDL_CLASSES_H
#define TSDL_CLASSES_H

#include <tsdl/enums.h>

TSDL_BEGIN_DECLS

TSDL_API const char *tsdl_event_class_name(const tsdl_event_class *event_class);
TSDL_API const char *tsdl_event_class_namespace(const tsdl_event_class *event_class);
TSDL_API const char *tsdl_event_class_uid(const tsdl_event_class *event_class);
TSDL_API uint64_t tsdl_event_class_id(const tsdl_event_class *event_class);
/* Dense from 0, for the caller's own tables: within its metadata, or within its reader. */
TSDL_API size_t tsdl_event_class_index(const tsdl_event_class *event_class);
TSDL_API const tsdl_stream_class *
tsdl_event_class_stream_class(const tsdl_event_class *event_class);
/* The root structure of any scope of its events, those of its stream class and trace too. */
TSDL_API const tsdl_type *tsdl_event_class_scope(const tsdl_event_class *event_class,
						 tsdl_scope scope);
TSDL_API bool tsdl_event_class_log_level(const tsdl_event_class *event_class, int64_t *level);
/* TSDL's `loglevel.identifier`. */
TSDL_API const char *tsdl_event_class_log_level_name(const tsdl_event_class *event_class);
TSDL_API const char *tsdl_event_class_emf_uri(const tsdl_event_class *event_class);
TSDL_API tsdl_span tsdl_event_class_span(const tsdl_event_class *event_class);
/* See tsdl_member_comment(). */
TSDL_API const char *tsdl_event_class_comment(const tsdl_event_class *event_class);
TSDL_API const tsdl_attribute *tsdl_event_class_attributes(const tsdl_event_class *event_class);

TSDL_API const char *tsdl_stream_class_name(const tsdl_stream_class *stream_class);
TSDL_API const char *tsdl_stream_class_namespace(const tsdl_stream_class *stream_class);
TSDL_API const char *tsdl_stream_class_uid(const tsdl_stream_class *stream_class);
TSDL_API uint64_t tsdl_stream_class_id(const tsdl_stream_class *stream_class);
TSDL_API const tsdl_metadata *tsdl_stream_class_metadata(const tsdl_stream_class *stream_class);
/* The root structure of a scope up to the common context. */
TSDL_API const tsdl_type *tsdl_stream_class_scope(const tsdl_stream_class *stream_class,
						  tsdl_scope scope);
/* The clock that times its events. */
TSDL_API const tsdl_clock *tsdl_stream_class_clock(const tsdl_stream_class *stream_class);
/* Whether that clock keeps its value from packet to packet (TSDL) or restarts at 0 (CTF 2). */
TSDL_API bool tsdl_stream_class_clock_carries(const tsdl_stream_class *stream_class);
/* Whether no text declares it, as TSDL allows for a trace's only stream class. */
TSDL_API bool tsdl_stream_class_is_implicit(const tsdl_stream_class *stream_class);
TSDL_API tsdl_span tsdl_stream_class_span(const tsdl_stream_class *stream_class);
TSDL_API const tsdl_attribute *tsdl_stream_class_attributes(const tsdl_stream_class *stream_class);

/* What the metadata refers to it by. In TSDL that is its name, and its `uuid` is its UID. */
TSDL_API const char *tsdl_clock_id(const tsdl_clock *clock);
TSDL_API const char *tsdl_clock_name(const tsdl_clock *clock);
TSDL_API const char *tsdl_clock_namespace(const tsdl_clock *clock);
TSDL_API const char *tsdl_clock_uid(const tsdl_clock *clock);
TSDL_API const char *tsdl_clock_description(const tsdl_clock *clock);
/* In hertz; never 0. */
TSDL_API uint64_t tsdl_clock_frequency(const tsdl_clock *clock);
/* The offset from the origin is these seconds plus these cycles, or minus them if `*negative`. */
TSDL_API int64_t tsdl_clock_offset_seconds(const tsdl_clock *clock);
TSDL_API uint64_t tsdl_clock_offset_cycles(const tsdl_clock *clock, bool *negative);
TSDL_API bool tsdl_clock_precision(const tsdl_clock *clock, uint64_t *cycles);
TSDL_API bool tsdl_clock_accuracy(const tsdl_clock *clock, uint64_t *cycles);
/* Whether its origin is the Unix epoch. CTF 2 can name another origin instead. */
TSDL_API bool tsdl_clock_is_absolute(const tsdl_clock *clock);
TSDL_API const char *tsdl_clock_origin_name(const tsdl_clock *clock);
TSDL_API const char *tsdl_clock_origin_namespace(const tsdl_clock *clock);
TSDL_API const char *tsdl_clock_origin_uid(const tsdl_clock *clock);
/* Whether no text declares it: TSDL's `timestamp` fields then count nanoseconds. */
TSDL_API bool tsdl_clock_is_implicit(const tsdl_clock *clock);
TSDL_API tsdl_span tsdl_clock_span(const tsdl_clock *clock);
TSDL_API const tsdl_attribute *tsdl_clock_attributes(const tsdl_clock *clock);

/* A place in the traced program that emits the events of this name. */
TSDL_API const char *tsdl_callsite_event_name(const tsdl_callsite *callsite);
TSDL_API const char *tsdl_callsite_function(const tsdl_callsite *callsite);
TSDL_API const char *tsdl_callsite_file(const tsdl_callsite *callsite);
TSDL_API uint64_t tsdl_callsite_line(const tsdl_callsite *callsite);
TSDL_API uint64_t tsdl_callsite_address(const tsdl_callsite *callsite);
TSDL_API tsdl_span tsdl_callsite_span(const tsdl_callsite *callsite);

TSDL_END_DECLS

#endif
