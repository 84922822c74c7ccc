/*
 * Events as CSV and as timelines; docs/tables.md and docs/timeline.md describe them. Each function
 * writes the remaining events that the reader selects. After damage it returns false, but the
 * output is complete and holds every readable event. `options` may be NULL. CSV uses the threads
 * that tsdl_reader_set_jobs() allows.
 */
#ifndef TSDL_TABLES_H
#define TSDL_TABLES_H

#include <tsdl/base.h>

TSDL_BEGIN_DECLS

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_csv_options {
	size_t size;
	/* Writes no apostrophe before text that a spreadsheet would take for a formula. */
	bool verbatim;
	/*
	 * The columns to keep, in order, up to a NULL: "ts", "payload.fd", "fd", a scope or
	 * structure, a glob, "$tid", "$pid", "$comm" or "$cpu". Each must be in some table. NULL
	 * keeps all.
	 */
	const char *const *columns;
} tsdl_csv_options;

/* One table, with the columns of all selected event classes. */
TSDL_API bool tsdl_export_csv(tsdl_reader *reader, const tsdl_csv_options *options,
			      const tsdl_sink *sink, tsdl_error **error);

/*
 * Makes sinks. `open` gets a name that comes from the trace, so it may hold any character but
 * NUL. It fills in `sink` and returns 0, or returns an errno value. The caller closes the sinks
 * once the export has returned.
 */
typedef struct tsdl_sink_factory {
	int (*open)(void *data, const char *name, tsdl_sink *sink);
	void *data;
} tsdl_sink_factory;

/* A table for each event name that occurs, in one pass. Writes to the sinks alternate. */
TSDL_API bool tsdl_export_csv_by_name(tsdl_reader *reader, const tsdl_csv_options *options,
				      const tsdl_sink_factory *sinks, tsdl_error **error);

/* Event names, or globs with * and ?. */
typedef struct tsdl_slice_pair {
	const char *begin;
	const char *end;
} tsdl_slice_pair;

/* An event name or a glob, and a field of those events as tsdl_path_find() takes it. */
typedef struct tsdl_field_rule {
	const char *event;
	const char *path;
} tsdl_field_rule;

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_chrome_options {
	size_t size;
	/* Events that begin and end slices, besides those whose names say so. */
	const tsdl_slice_pair *pairs;
	size_t pair_count;
	/* Fields that name the slices which their events begin, or else their instants. */
	const tsdl_field_rule *slice_names;
	size_t slice_name_count;
	/* Numbers to draw as graphs. */
	const tsdl_field_rule *counters;
	size_t counter_count;
} tsdl_chrome_options;

/* Both timelines take the same options. */
typedef tsdl_chrome_options tsdl_timeline_options;

/* Perfetto's own format. Both functions write nothing if they fail with TSDL_ERROR_ARGUMENT. */
TSDL_API bool tsdl_export_perfetto(tsdl_reader *reader, const tsdl_timeline_options *options,
				   const tsdl_sink *sink, tsdl_error **error);
/* Chrome's Trace Event JSON. */
TSDL_API bool tsdl_export_chrome(tsdl_reader *reader, const tsdl_chrome_options *options,
				 const tsdl_sink *sink, tsdl_error **error);

TSDL_END_DECLS

#endif
