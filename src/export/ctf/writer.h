/* The public writer, for the files of this folder. */
#ifndef EXPORT_CTF_WRITER_H
#define EXPORT_CTF_WRITER_H

#include <tsdl/writer.h>

#include "base/error.h"
#include "decode/time_base.h"
#include "export/ctf/folder.h"
#include "export/ctf/json_input.h"

struct tsdl_trace_writer {
	tsdl_metadata *metadata;
	GString *metadata_text;
	GHashTable *classes; /* by name, "" for none: an array of those that have it */
	struct trace_folder *folder;
	uint64_t packet_bytes;
	GHashTable *traces; /* the name that was asked for -> the subfolder */
	GPtrArray *streams;
	GHashTable *stream_counts; /* by stream class */
	struct json_input *json;   /* NULL until the first line */
};

struct tsdl_stream_writer {
	tsdl_trace_writer *writer;
	char *name;
	struct stream_encoder encoder;
	struct time_base time;

	/* What has been set by path. */
	const tsdl_event_class *event_class; /* NULL between events */
	tsdl_diagnostic *fault;              /* of a value of the event, or NULL */
	struct value roots[SCOPE_COUNT];
	struct arena packet_arena, event_arena;
	bool is_described; /* the encoder has the packet's values */
	GHashTable *paths; /* by text: as it was last resolved */
};

/* `trace` is a subfolder's relative path. */
tsdl_stream_writer *writer_add_stream(tsdl_trace_writer *writer, const char *trace,
				      const char *name, const tsdl_stream_class *stream_class);
/* NULL, or why the clock never has that time, which the caller frees. */
char *stream_writer_cycles(const tsdl_stream_writer *stream, int64_t ns, uint64_t *cycles);
/* `event_class` and `path` may be NULL. */
tsdl_diagnostic *value_diagnostic(const char *file, const tsdl_event_class *event_class,
				  const char *path, const char *reason);

#endif
