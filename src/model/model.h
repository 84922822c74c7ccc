/* The schema of a trace, whatever format it came from. All of it lives in its metadata's arena. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <glib.h>
#include <tsdl/metadata.h>

#include "base/diagnostic.h"
#include "model/type.h"

enum {
	SCOPE_COUNT = TSDL_SCOPE_PAYLOAD + 1,
	UUID_SIZE = 16
};

/* Each part may be NULL. */
struct identity {
	const char *namespace;
	const char *name;
	const char *uid;
};

struct tsdl_clock {
	const char *id;           /* what the metadata refers to it by: in TSDL, its name */
	struct identity identity; /* a TSDL uuid is the uid, in lower case */
	const char *description;
	tsdl_span span;
	uint64_t frequency; /* not 0 */
	int64_t offset_seconds;
	uint64_t offset_cycles; /* a magnitude, which may exceed the frequency */
	bool offset_cycles_is_negative;
	bool has_precision, has_accuracy;
	uint64_t precision, accuracy;
	bool is_absolute;       /* it counts from the Unix epoch */
	struct identity origin; /* another origin, if `origin.name` is set */
	bool is_implicit;       /* no text declares it */
	bool is_faulty;         /* see salvage.h */
	const tsdl_attribute *attributes;
};

struct tsdl_stream_class {
	uint64_t id;
	struct identity identity;
	tsdl_span span;
	const tsdl_type *packet_context; /* each root is a structure, or NULL */
	const tsdl_type *event_header;
	const tsdl_type *common_context;
	const tsdl_clock *clock; /* the one that times its events, or NULL */
	bool clock_carries;      /* from packet to packet; otherwise it restarts at 0 */
	/* the last bits of the event header that the next root reads again */
	uint64_t header_overlap;
	bool is_implicit;
	bool is_faulty;
	const tsdl_attribute *attributes;
	const tsdl_metadata *metadata; /* set by model_add_stream_class() */
};

struct tsdl_event_class {
	uint64_t id;
	struct identity identity;
	tsdl_span span;
	const tsdl_stream_class *stream_class;
	const tsdl_type *context;
	const tsdl_type *payload;
	bool has_log_level;
	int64_t log_level;
	const char *log_level_name; /* only TSDL's `loglevel.identifier` */
	const char *emf_uri;
	const char *comment;
	bool is_faulty;
	const tsdl_attribute *attributes;
	size_t index; /* dense in its metadata; a reader renumbers it to be dense over all traces */
};

struct tsdl_callsite {
	const char *event_name, *function, *file;
	uint64_t line, address;
	tsdl_span span;
};

struct tsdl_metadata {
	gatomicrefcount references;
	struct arena arena;
	struct source_text source;
	tsdl_diagnostics *diagnostics;

	tsdl_format format;
	bool is_packetized;
	uint64_t major, minor;
	tsdl_byte_order byte_order; /* TSDL's native order */
	bool has_uuid;
	uint8_t uuid[UUID_SIZE];
	struct identity identity;
	tsdl_span span; /* of the trace block or class */
	const tsdl_type *packet_header;
	const tsdl_attribute *environment; /* an object of integers and strings, or NULL */
	const tsdl_attribute *attributes;
	const tsdl_attribute *preamble_attributes;
	/* TSDL: where no header field holds an id, the only class is meant, whatever its id. */
	bool picks_only_class;

	/* In the order of declaration. Add classes with the functions below. */
	GPtrArray *clocks;
	GPtrArray *stream_classes;
	GPtrArray *event_classes;
	GPtrArray *callsites;
	GPtrArray *declarations;
	GArray *comments; /* the span of each comment in TSDL, with its marks */

	GPtrArray *written_events; /* all in the text, also those that could not be added */

	/* See salvage.h. */
	bool is_salvaging;
	bool has_lost_text; /* which may have declared an event */
	bool is_beyond_salvage;
	GHashTable *set_aside_streams, *set_aside_events; /* by id */

	/* See generation.h. */
	tsdl_metadata *previous; /* which holds classes that it shares, or NULL */
	bool has_keeper;         /* that one holds all that later generations need of this */

	GHashTable *stream_classes_by_id;
	GHashTable *event_classes_by_id;
};

/* An empty model over a copy of `text`, for a front end to fill. */
tsdl_metadata *model_new(const char *name, const char *text, uint32_t length);

/*
 * Each returns NULL, or adds nothing and returns the class that already has the id. That one
 * becomes faulty, unless both have the same text.
 */
const tsdl_stream_class *model_add_stream_class(tsdl_metadata *metadata,
						tsdl_stream_class *stream_class);
const tsdl_event_class *model_add_event_class(tsdl_metadata *metadata,
					      tsdl_event_class *event_class);

const tsdl_stream_class *model_find_stream_class(const tsdl_metadata *metadata, uint64_t id);
const tsdl_event_class *model_find_event_class(const tsdl_metadata *metadata,
					       uint64_t stream_class_id, uint64_t id);
bool model_is_same_text(const tsdl_metadata *metadata, tsdl_span a, tsdl_span b);

/* The root of a scope, or NULL. Classes that the scope does not need may be NULL. */
const tsdl_type *model_root(const tsdl_metadata *metadata, const tsdl_stream_class *stream_class,
			    const tsdl_event_class *event_class, tsdl_scope scope);

static inline const tsdl_type *class_root(const tsdl_event_class *event_class, tsdl_scope scope)
{
	const tsdl_stream_class *stream_class = event_class->stream_class;

	return model_root(stream_class->metadata, stream_class, event_class, scope);
}

/* "" if it has none. */
static inline const char *class_name(const tsdl_event_class *event_class)
{
	return event_class->identity.name ? event_class->identity.name : "";
}

/* A child of an object by name, or NULL. `object` may be NULL. */
const tsdl_attribute *attribute_find(const tsdl_attribute *object, const char *name);

/* Reports on the metadata's own text; see diagnostics_report(). */
#define model_report(metadata, check, span, ...)                                                   \
	diagnostics_report((metadata)->diagnostics, check, &(metadata)->source, span, __VA_ARGS__)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tsdl_metadata, tsdl_metadata_unref)

#endif
