/*
 * Writing CTF: a trace from values, or a cut of the traces that a reader has open. docs/writing.md
 * describes both.
 *
 *     tsdl_trace_writer *trace = tsdl_trace_writer_open("out", metadata, NULL, &error);
 *     tsdl_stream_writer *stream = tsdl_trace_writer_add_stream(trace, "cpu0", NULL, &error);
 *     tsdl_stream_writer_begin(stream, "tick", &error);
 *     tsdl_stream_writer_set_uint(stream, "payload.count", 7, &error);
 *     tsdl_stream_writer_append(stream, ns, &error);
 *     tsdl_trace_writer_close(trace, &error);
 *
 * Every function accepts the NULL that a failed one has returned, and then fails too, so one check
 * at the end is enough. A trace writer and its streams belong to one thread at a time.
 */
#ifndef TSDL_WRITER_H
#define TSDL_WRITER_H

#include <tsdl/enums.h>
#include <tsdl/tables.h>

TSDL_BEGIN_DECLS

typedef struct tsdl_trace_writer tsdl_trace_writer;
typedef struct tsdl_stream_writer tsdl_stream_writer;

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_trace_writer_options {
	size_t size;
	/* The largest packet, unless one event needs more. 0 means 256 KiB. */
	uint64_t packet_bytes;
} tsdl_trace_writer_options;

/*
 * Starts a trace that `metadata` describes, and takes a reference to that. `folder` must be missing
 * or empty, and gets its files only when the trace is closed. `options` may be NULL.
 */
TSDL_API tsdl_trace_writer *tsdl_trace_writer_open(const char *folder,
						   const tsdl_metadata *metadata,
						   const tsdl_trace_writer_options *options,
						   tsdl_error **error);
/*
 * The same, but each file goes to a sink as it is written: "metadata", and one for each stream.
 * There are no index files.
 */
TSDL_API tsdl_trace_writer *tsdl_trace_writer_open_sinks(const tsdl_sink_factory *sinks,
							 const tsdl_metadata *metadata,
							 const tsdl_trace_writer_options *options,
							 tsdl_error **error);
/* Closes the last packets, publishes the folder, and frees the writer and its streams. */
TSDL_API bool tsdl_trace_writer_close(tsdl_trace_writer *writer, tsdl_error **error);
/* Frees them instead of that, and leaves nothing in the folder. */
TSDL_API void tsdl_trace_writer_discard(tsdl_trace_writer *writer);

/*
 * Appends the event of one line of JSON Lines to the stream that the line names. Errors are placed
 * at `line_number` of `file`. A blank line is no event, and no error.
 */
TSDL_API bool tsdl_trace_writer_append_json(tsdl_trace_writer *writer, const char *line,
					    size_t length, const char *file, uint64_t line_number,
					    tsdl_error **error);

/* `name` is that of its file. `stream_class` may be NULL if the metadata has only one. */
TSDL_API tsdl_stream_writer *tsdl_trace_writer_add_stream(tsdl_trace_writer *writer,
							  const char *name,
							  const tsdl_stream_class *stream_class,
							  tsdl_error **error);

/* Starts an event, all of whose fields are unset. One that was not appended is dropped. */
TSDL_API bool tsdl_stream_writer_begin(tsdl_stream_writer *stream, const char *name,
				       tsdl_error **error);
/* The same, where names are missing or repeat. */
TSDL_API bool tsdl_stream_writer_begin_class(tsdl_stream_writer *stream,
					     const tsdl_event_class *event_class,
					     tsdl_error **error);

/*
 * Each of these sets the field at a path, such as "payload.items[2].name", and copies the value. A
 * path into an option chooses that, and one to an element makes its array that long. If the value
 * does not fit, the event cannot be appended any more.
 *
 * The scopes packet_header and packet need no event. Their values last, and a change starts a new
 * packet. The writer fills in the fields that have a role, and lengths and selectors that are
 * unset.
 */

/* Any number, also a boolean or a float. */
TSDL_API bool tsdl_stream_writer_set_uint(tsdl_stream_writer *stream, const char *path,
					  uint64_t value, tsdl_error **error);
TSDL_API bool tsdl_stream_writer_set_int(tsdl_stream_writer *stream, const char *path,
					 int64_t value, tsdl_error **error);
/* It is rounded to the nearest value of a narrower float. */
TSDL_API bool tsdl_stream_writer_set_double(tsdl_stream_writer *stream, const char *path,
					    double value, tsdl_error **error);
/* A string, in UTF-8; a label; or a number of any width, as tsdl_field_decimal() writes it. */
TSDL_API bool tsdl_stream_writer_set_string(tsdl_stream_writer *stream, const char *path,
					    const char *text, tsdl_error **error);
/* A BLOB, a string without its terminator, or an array with an element for each byte. */
TSDL_API bool tsdl_stream_writer_set_bytes(tsdl_stream_writer *stream, const char *path,
					   const void *bytes, size_t size, tsdl_error **error);
/* A whole array of numbers, each as tsdl_field_elements() gives it. */
TSDL_API bool tsdl_stream_writer_set_elements(tsdl_stream_writer *stream, const char *path,
					      const uint64_t *values, size_t count,
					      tsdl_error **error);
/* An array without elements, an optional without a value, or an option that holds nothing. */
TSDL_API bool tsdl_stream_writer_set_empty(tsdl_stream_writer *stream, const char *path,
					   tsdl_error **error);

/*
 * Ends the event, at `ns` from its clock's origin or the last tick before that. A stream without a
 * clock ignores the time. After an error the event is dropped, and the stream is as it was.
 */
TSDL_API bool tsdl_stream_writer_append(tsdl_stream_writer *stream, int64_t ns, tsdl_error **error);
/* The same, at a value of the clock. */
TSDL_API bool tsdl_stream_writer_append_cycles(tsdl_stream_writer *stream, uint64_t cycles,
					       tsdl_error **error);
/* Records that `count` events were lost since the last one. Fails if packets cannot say so. */
TSDL_API bool tsdl_stream_writer_add_discarded(tsdl_stream_writer *stream, uint64_t count,
					       tsdl_error **error);
/* Closes the current packet, and writes it. */
TSDL_API bool tsdl_stream_writer_flush(tsdl_stream_writer *stream, tsdl_error **error);

typedef enum tsdl_cut_format {
	TSDL_CUT_SAME_FORMAT, /* that of each trace; CTF 1.8 for CPEL and CSEL */
	TSDL_CUT_CTF1,
	TSDL_CUT_CTF2,
} tsdl_cut_format;

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_cut_options {
	size_t size;
	tsdl_cut_format format;
	/* Adds state dumps, library loads and ROS 2's registrations from outside the selection. */
	bool keep_state;
	/* Globs of the names of other events to add, up to a NULL. */
	const char *const *kept;
	/*
	 * Likewise of the paths of fields to blank, and of "env.NAME". Each must match something.
	 */
	const char *const *redacted;
	/* Asked now and then. If it says yes, the cut fails with ECANCELED. */
	bool (*is_cancelled)(void *data);
	void *cancel_data;
} tsdl_cut_options;

/*
 * Writes the events that the reader selects as traces under `folder`, which must be missing or
 * empty. The reader's observer is told of what has to change its form. `options` may be NULL.
 *
 * After a TSDL_ERROR_WRITE or a TSDL_ERROR_ARGUMENT nothing is left behind. False with any other
 * error tells of damage: the output is sound, and holds every readable event.
 */
TSDL_API bool tsdl_reader_cut(tsdl_reader *reader, const char *folder,
			      const tsdl_cut_options *options, tsdl_error **error);

TSDL_END_DECLS

#endif
