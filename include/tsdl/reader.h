/*
 * The reader level: files, directories and sets of traces, merged in time order.
 *
 *     tsdl_error *error = NULL;
 *     tsdl_reader *reader = tsdl_reader_open(path, NULL, &error);
 *     const tsdl_event *event;
 *     while (reader && (event = tsdl_reader_next(reader, &error)))
 *             puts(tsdl_event_name(event));
 *     tsdl_reader_free(reader);
 *
 * `error` is then set if the open failed or any part of the trace was unreadable. A reader belongs
 * to one thread at a time. Its traces, streams and classes live until it is freed.
 */
#ifndef TSDL_READER_H
#define TSDL_READER_H

#include <tsdl/diagnostic.h>
#include <tsdl/event.h>
#include <tsdl/field.h>

TSDL_BEGIN_DECLS

/* Shifts the traces at or below `path`, or the one of that tsdl_trace_name(). */
typedef struct tsdl_trace_offset {
	const char *path;
	int64_t ns;
} tsdl_trace_offset;

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_reader_options {
	size_t size;
	/* Describes bare stream files or "-" (standard input), or overrides a directory's own. */
	const char *metadata_path;
	/* Needed only for encrypted packets. */
	const tsdl_decryptor *decryptor;
	/* Added to every time. */
	int64_t clock_offset_ns;
	/* When following: how long an idle stream holds up the others. 0 means 1,000. */
	uint32_t idle_ms;
	/* The first warning or error about the data is an error, and ends the reading. */
	bool strict;
	/* The trace is still being written: wait for new packets, files and metadata. */
	bool follow;
	/* Take all clocks for comparable, so that merging them gives no warning. */
	bool force_correlate;
	/* Deliver each file whole and as stored, in path order, instead of merging by time. */
	bool file_order;
	/* From tsdl_reader_extent(): read only those files, and only as far as they went then. */
	const char *extent;
	/* A path may be the URL of a live session (see tsdl/live.h). Else no socket is opened. */
	bool allow_network;
	/* Of a live session, also take what the relay has already. */
	bool from_start;
	/* Wait for a live session that does not exist yet. */
	bool wait_for_session;
	/* How long a relay may be silent. 0 means 10,000. */
	uint32_t relay_timeout_ms;
	/* Added to the times of some traces. Each must name one, unless more may come. */
	const tsdl_trace_offset *trace_offsets;
	size_t trace_offset_count;
} tsdl_reader_options;

/*
 * A path is a trace directory, a folder to search for traces, a metadata file, or a CPEL or CSEL
 * file. `options` may be NULL, and are copied. Opening fails only if there is nothing that can be
 * read.
 */
TSDL_API tsdl_reader *tsdl_reader_open(const char *path, const tsdl_reader_options *options,
				       tsdl_error **error);
TSDL_API tsdl_reader *tsdl_reader_open_many(const char *const *paths, size_t count,
					    const tsdl_reader_options *options, tsdl_error **error);
TSDL_API void tsdl_reader_free(tsdl_reader *reader);

/*
 * The next event, or NULL at the end. It waits for bytes that have yet to come, reads on past
 * damage, and reports the first error at the end.
 */
TSDL_API const tsdl_event *tsdl_reader_next(tsdl_reader *reader, tsdl_error **error);
/* The primitive beneath it: every event, packet, loss and diagnostic in order. It never waits. */
TSDL_API const tsdl_step *tsdl_reader_step(tsdl_reader *reader);
/* After TSDL_STEP_AGAIN: sleeps until another step is worth trying, `timeout_ms` at most. */
TSDL_API void tsdl_reader_wait(tsdl_reader *reader, unsigned timeout_ms);
/*
 * For the caller's own event loop, instead of that: after TSDL_STEP_AGAIN, this descriptor becomes
 * readable when another step is worth trying. It stays the same, and is the reader's to read and
 * close. Returns -1 on failure.
 */
TSDL_API int tsdl_reader_descriptor(tsdl_reader *reader, tsdl_error **error);
/* Ends following: what has been written is still delivered. Safe in a signal handler. */
TSDL_API void tsdl_reader_stop_following(tsdl_reader *reader);
/* Reads and checks the remaining events and counts the selected ones. False if any was damaged. */
TSDL_API bool tsdl_reader_count(tsdl_reader *reader, uint64_t *count, tsdl_error **error);

/*
 * Whichever function reads, `observe` gets each diagnostic, those of losses too. Of many alike it
 * gets the first few and, at the end, their number. Calls come in order, on the caller's thread.
 */
TSDL_API void tsdl_reader_on_diagnostic(tsdl_reader *reader,
					void (*observe)(void *data, const tsdl_diagnostic *),
					void *data);
/* Now and then, `observe` gets the bytes read so far and their total, which is 0 for a pipe. It is
 * called on the caller's thread. */
TSDL_API void tsdl_reader_on_progress(tsdl_reader *reader,
				      void (*observe)(void *data, uint64_t done, uint64_t total),
				      void *data);
/* Threads for counting, summaries and exports: 1 by default, 0 for all processors. */
TSDL_API void tsdl_reader_set_jobs(tsdl_reader *reader, unsigned jobs);
/*
 * Before any reading: finds the events of streams without packets among other bytes, which are
 * reported as errors and skipped. From a pipe, an event then comes once the next one confirms it.
 */
TSDL_API void tsdl_reader_set_resync(tsdl_reader *reader, bool resyncs);

/* Selection. Set it before the first step, or seek afterwards. */

/*
 * Adds the events whose name matches `glob` (with * and ?). With none, all are selected. A glob
 * that matches no full name may leave out the provider, as "callback_start" does "ros2:".
 */
TSDL_API void tsdl_reader_select_events(tsdl_reader *reader, const char *glob);
/* Leaves out the events whose name matches, whatever else selects them. */
TSDL_API void tsdl_reader_exclude_events(tsdl_reader *reader, const char *glob);
/*
 * Keeps the events for which an expression is true, such as `ret < 0 && $name == "syscall_exit*"`;
 * see docs/selection.md. Each call adds a condition. It fails, and changes nothing, on a mistake or
 * a field that no class has; the error's diagnostic points into the expression.
 */
TSDL_API bool tsdl_reader_select_where(tsdl_reader *reader, const char *expression,
				       tsdl_error **error);
/* Whether these three let any event of the class pass. */
TSDL_API bool tsdl_reader_selects(const tsdl_reader *reader, const tsdl_event_class *event_class);
/* Keeps times from `begin` to `end`, both included. Fails if a stream has no clock. */
TSDL_API bool tsdl_reader_select_times(tsdl_reader *reader, int64_t begin, int64_t end,
				       tsdl_error **error);
/* Keeps, of each trace, the time in which all its streams are active. */
TSDL_API bool tsdl_reader_select_intersection(tsdl_reader *reader, tsdl_error **error);
/* Ends after `count` selected events. */
TSDL_API void tsdl_reader_set_limit(tsdl_reader *reader, uint64_t count);
/*
 * Keeps part `index` of `count`. The parts consist of whole packets and hold each event once
 * between them. They depend only on the files, so each process can open its own reader; if the
 * files may grow, give all the same `extent`. One may be empty.
 */
TSDL_API bool tsdl_reader_select_partition(tsdl_reader *reader, size_t index, size_t count,
					   tsdl_error **error);
/*
 * The files that the reader found and their sizes, as ASCII text that lives as long as it does. A
 * reader of the same paths with this as its `extent` sees the same bytes, however the trace has
 * grown, and reports a file that has gone. Fails for a pipe, and when following.
 */
TSDL_API const char *tsdl_reader_extent(tsdl_reader *reader, tsdl_error **error);
/* Makes times count from `ns`, in events and in later calls alike. */
TSDL_API void tsdl_reader_set_time_origin(tsdl_reader *reader, int64_t ns);

/*
 * Goes, forwards or backwards, to the first selected event at `ns` or later. INT64_MIN is the very
 * start. Fails on a pipe and, but for the start, if a stream has no clock.
 */
TSDL_API bool tsdl_reader_seek(tsdl_reader *reader, int64_t ns, tsdl_error **error);
/*
 * A position lies between two events, and needs no clock. After tsdl_reader_seek_position(), the
 * same events follow as after tsdl_reader_tell(); packets and messages near it may come again.
 * Going there reads one packet header of each stream, or all events before it if the reader
 * resynchronises or computes threads or symbols. It belongs to one reader. Pipes and live sources
 * have none.
 */
typedef struct tsdl_position tsdl_position;
TSDL_API tsdl_position *tsdl_reader_tell(tsdl_reader *reader, tsdl_error **error);
TSDL_API bool tsdl_reader_seek_position(tsdl_reader *reader, const tsdl_position *position,
					tsdl_error **error);
TSDL_API void tsdl_position_free(tsdl_position *position);
/* The time of the first event, whatever is selected; false if none has one. Waits on a pipe. */
TSDL_API bool tsdl_reader_first_time(tsdl_reader *reader, int64_t *ns);
/* The time that the packets say they cover; false if a stream does not say. */
TSDL_API bool tsdl_reader_time_range(const tsdl_reader *reader, int64_t *begin, int64_t *end);

/* The classes of all traces, by tsdl_event_class_index(). While following, more may be added. */
TSDL_API size_t tsdl_reader_event_class_count(const tsdl_reader *reader);
TSDL_API const tsdl_event_class *tsdl_reader_event_class(const tsdl_reader *reader, size_t index);

/* Whether `path` leads to a metadata or data file of the reader, even an unused one. */
TSDL_API bool tsdl_reader_has_input(const tsdl_reader *reader, const char *path);

TSDL_API size_t tsdl_reader_trace_count(const tsdl_reader *reader);
TSDL_API const tsdl_trace *tsdl_reader_trace(const tsdl_reader *reader, size_t index);
TSDL_API size_t tsdl_reader_stream_count(const tsdl_reader *reader);
TSDL_API const tsdl_stream *tsdl_reader_stream(const tsdl_reader *reader, size_t index);

/* The folder relative to the opened path, as in JSON Lines; of several chunks, the first. */
TSDL_API const char *tsdl_trace_name(const tsdl_trace *trace);
TSDL_API const char *tsdl_trace_path(const tsdl_trace *trace);
TSDL_API size_t tsdl_trace_index(const tsdl_trace *trace);
TSDL_API const tsdl_metadata *tsdl_trace_metadata(const tsdl_trace *trace);
TSDL_API size_t tsdl_trace_stream_count(const tsdl_trace *trace);
TSDL_API const tsdl_stream *tsdl_trace_stream(const tsdl_trace *trace, size_t index);

/* The name of the stream's first file. */
TSDL_API const char *tsdl_stream_name(const tsdl_stream *stream);
TSDL_API size_t tsdl_stream_index(const tsdl_stream *stream);
TSDL_API const tsdl_trace *tsdl_stream_trace(const tsdl_stream *stream);
/* The instance id that its packets state, if any. */
TSDL_API bool tsdl_stream_id(const tsdl_stream *stream, uint64_t *id);
/* The paths of its files, and the bytes that they hold. */
TSDL_API size_t tsdl_stream_file_count(const tsdl_stream *stream);
TSDL_API const char *tsdl_stream_file(const tsdl_stream *stream, size_t index);
TSDL_API uint64_t tsdl_stream_size(const tsdl_stream *stream);

/* The `trace` and `stream` keys that JSON Lines gives the events of a packet. */
TSDL_API const char *tsdl_packet_trace_name(const tsdl_packet *packet);
TSDL_API const char *tsdl_packet_file_name(const tsdl_packet *packet);

TSDL_END_DECLS

#endif
