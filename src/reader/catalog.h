/* What a reader found under its paths: traces, streams and classes. Threads only read it. */
#ifndef READER_CATALOG_H
#define READER_CATALOG_H

#include <tsdl/reader.h>

#include "source/segment.h"

struct tsdl_trace {
	size_t index;
	char *name;
	char *path;
	tsdl_metadata *metadata; /* the last of the generations */

	char *metadata_path; /* or NULL if it cannot be read again */
	struct stat metadata_status;
	struct engine *engine; /* of the caller's thread */
	GPtrArray *streams;
	GPtrArray *new_files; /* found, but in no stream yet */
};

struct tsdl_stream {
	size_t index;
	tsdl_trace *trace;
	GArray *segments; /* in the order of reading */
	GPtrArray *files;
	uint64_t size;
	tsdl_diagnostic *last_word; /* damage that is known to follow its last event, or NULL */
	bool is_indexed;
	bool has_class_id; /* its packets cannot say */
	bool is_timed;
	const tsdl_clock *clock; /* if its class is known */
};

struct catalog {
	char **paths;
	char *metadata_path;
	tsdl_decryptor decryptor;
	int64_t shift_ns;
	int64_t origin_ns;
	bool keeps_file_order;
	bool is_growing; /* what is incomplete is tried again later */
	bool has_pipe;

	GPtrArray *traces;
	GPtrArray *streams;
	GPtrArray *event_classes;
	GPtrArray *files;
	GHashTable *folders; /* by identity on disk: their trace, or NULL if it cannot be read */
	GHashTable *known_files;
	tsdl_metadata *override;
	tsdl_trace *bare_trace;
	size_t waiting_files; /* while growing: those without a first packet yet */
	GQueue diagnostics;   /* for the reader to deliver */
};

void catalog_init(struct catalog *catalog, const char *const *paths, size_t count,
		  const tsdl_reader_options *options);
void catalog_clear(struct catalog *catalog);
/* Adds the traces and files that are new since the last call. */
void catalog_discover(struct catalog *catalog);
void catalog_report(struct catalog *catalog, tsdl_diagnostic *diagnostic);
/* Passes on what concerns the reader of what lint would say. */
void catalog_report_findings(struct catalog *catalog, const tsdl_diagnostics *list);

/* traces.c */

/* Takes `metadata`. Returns the trace of which it describes another chunk, or else a new one. */
tsdl_trace *catalog_add_trace(struct catalog *catalog, tsdl_metadata *metadata, const char *name,
			      const char *path);
void trace_set_metadata_path(tsdl_trace *trace, const char *path);
/* Takes `path` if it leads to the same file: a rotation moves a chunk's folder. */
void trace_note_metadata_path(tsdl_trace *trace, const char *path);
/* Compiles the metadata again if its file has changed. Returns whether that added classes. */
bool catalog_reload(struct catalog *catalog, tsdl_trace *trace);
/* Returns invalid metadata too; NULL, with `error` set, if the file cannot be read. */
tsdl_metadata *catalog_compile(const struct catalog *catalog, const char *path, tsdl_error **error);
void trace_free(tsdl_trace *trace);

/* streams.c */

/* Scans the new files of all traces and groups their packets into streams. */
void catalog_group_files(struct catalog *catalog);
tsdl_stream *catalog_add_stream(struct catalog *catalog, tsdl_trace *trace,
				const struct segment *segments, size_t count);
void stream_free(tsdl_stream *stream);

static inline const struct segment *stream_segment(const tsdl_stream *stream, size_t index)
{
	return &g_array_index(stream->segments, struct segment, index);
}

/* times.c */

/* A time of the stream's clock, before the origin is subtracted; saturated on overflow. */
int64_t stream_time(const tsdl_stream *stream, uint64_t cycles);
/* False unless its packets tell. An unclosed last packet makes the end INT64_MAX. */
bool stream_time_range(const tsdl_stream *stream, int64_t *begin, int64_t *end);
bool catalog_time_range(const struct catalog *catalog, int64_t *begin, int64_t *end);
/* The first stream without a clock, or NULL. */
const tsdl_stream *catalog_untimed_stream(const struct catalog *catalog);
void catalog_check_clocks(struct catalog *catalog);

#endif
