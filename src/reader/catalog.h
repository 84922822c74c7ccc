/* What the providers have offered, as traces, streams and classes. Threads only read it. */
#ifndef READER_CATALOG_H
#define READER_CATALOG_H

#include "source/provider.h"
#include "source/segment.h"

struct tsdl_trace {
	size_t index;
	char *name;
	char *path;
	tsdl_metadata *metadata; /* the latest generation */
	unsigned generation;
	atomic_bool was_lent; /* the caller may point to `metadata` */
	GSList *lent;         /* the earlier generations of which that was true */

	struct engine *engine; /* of the caller's thread */
	GPtrArray *streams;
	unsigned holders; /* see the intake's `hold_trace` */
};

struct tsdl_stream {
	size_t index;
	tsdl_trace *trace;
	GArray *segments; /* in the order of reading */
	GPtrArray *files;
	uint64_t size;
	tsdl_diagnostic *last_word; /* damage that is known to follow its last event, or NULL */
	bool is_indexed;   /* its segments are in time order, and each is a place to start */
	bool has_class_id; /* its packets cannot say */
	bool is_timed;
	bool has_news;           /* for a cursor that waits at its end */
	const tsdl_clock *clock; /* if its class is known */
};

struct trace_offset {
	char *given, *real_path; /* the second is NULL until it exists */
	int64_t ns;
	bool is_used;
};

struct catalog {
	struct intake intake;
	GPtrArray *providers;
	char *first_path; /* names the input in messages about all of it */
	int64_t origin_ns;
	GArray *trace_offsets;
	bool keeps_file_order;

	bool is_live;      /* some stream has, or had, no known end */
	bool has_feed;     /* some stream can be read only once */
	bool is_following; /* idle streams are passed over, and providers are asked for more */
	bool is_stopped;   /* all streams end where they are */
	bool has_polled;
	int64_t opened_at;

	GPtrArray *traces;
	GHashTable *traces_by_identity; /* lists of those that may be one */
	GPtrArray *ended_traces;        /* to forget; NULL unless the caller allows that */
	tsdl_metadata *blank;           /* takes the place of their metadata and classes */
	size_t forgotten_traces;
	GPtrArray *streams;
	GPtrArray *event_classes;
	GPtrArray *files;
	GArray *waiting;        /* the files that are in no stream yet */
	GPtrArray *passed_over; /* paths */
	GQueue diagnostics;     /* for the reader to deliver */
};

struct waiting_file {
	struct source_file *file;
	int64_t since;
	unsigned generation; /* of its trace, when it was last tried */
	bool is_overdue, was_told;
};

/* Clear it even if this fails. */
bool catalog_open(struct catalog *catalog, const char *const *paths, size_t count,
		  const tsdl_reader_options *options, tsdl_error **error);
void catalog_clear(struct catalog *catalog);
/* Adds what the providers have gained. Once it has stopped following, they do so a last time. */
void catalog_poll(struct catalog *catalog);
static inline void catalog_report(struct catalog *catalog, tsdl_diagnostic *diagnostic)
{
	g_queue_push_tail(&catalog->diagnostics, diagnostic);
}

/* traces.c */

/* The intake's `add_trace`. */
tsdl_trace *catalog_add_trace(struct intake *intake, tsdl_metadata *metadata, tsdl_trace *earlier,
			      const char *name, const char *path);
/* Its `hold_trace`. */
void catalog_hold_trace(struct intake *intake, tsdl_trace *trace, bool holds);
/* Frees its metadata, programs, streams and files, and numbers the other streams anew. */
void catalog_forget_trace(struct catalog *catalog, tsdl_trace *trace);
void trace_free(tsdl_trace *trace);

/* scanning.c */

/* Scans the waiting files, and groups the packets of those that are ready into streams. */
void catalog_scan_files(struct catalog *catalog);

struct scanned_file {
	struct source_file *file;
	enum file_nature nature;
	GArray *segments;    /* as stored */
	bool is_split;       /* into a segment for each packet */
	bool shares_packets; /* with another file */
};

/* repeats.c */

/* Of each packet that several of a trace's files hold, leaves only the fullest copy. */
void drop_repeats(struct catalog *catalog, struct segment_scan *scan, GArray *scanned);

/* streams.c */

void catalog_group_files(struct catalog *catalog, tsdl_trace *trace, GArray *scanned);
/* Adds the streams of an event log. */
void catalog_add_log(struct catalog *catalog, struct source_file *file);
void stream_free(tsdl_stream *stream);

static inline struct segment *segment_at(const GArray *segments, size_t index)
{
	return &g_array_index(segments, struct segment, index);
}

static inline const struct segment *stream_segment(const tsdl_stream *stream, size_t index)
{
	return segment_at(stream->segments, index);
}

static inline const struct segment *stream_last_segment(const tsdl_stream *stream)
{
	return stream_segment(stream, stream->segments->len - 1);
}

/* offsets.c */

bool catalog_take_offsets(struct catalog *catalog, const tsdl_reader_options *options,
			  tsdl_error **error);
/* All that is added to the times of a trace. */
int64_t catalog_offset_of(struct catalog *catalog, const char *name, const char *path);
/* Fails if one has shifted no trace. */
bool catalog_check_offsets(struct catalog *catalog, tsdl_error **error);

/* times.c */

/* A time of the stream's clock, before the origin is subtracted; saturated on overflow. */
int64_t stream_time(const tsdl_stream *stream, uint64_t cycles);
/* The intake's `trace_time`. */
int64_t trace_time(const tsdl_trace *trace, uint64_t cycles);
/* False unless its packets tell. An unclosed last packet makes the end INT64_MAX. */
bool stream_time_range(const tsdl_stream *stream, int64_t *begin, int64_t *end);
bool catalog_time_range(const struct catalog *catalog, int64_t *begin, int64_t *end);
/* The first stream without a clock, or NULL. */
const tsdl_stream *catalog_untimed_stream(const struct catalog *catalog);
void catalog_check_clocks(struct catalog *catalog);

#endif
