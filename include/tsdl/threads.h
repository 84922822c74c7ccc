/* On which thread an event happened, even where only earlier events tell; see docs/analysis.md. */
#ifndef TSDL_THREADS_H
#define TSDL_THREADS_H

#include <tsdl/reader.h>

TSDL_BEGIN_DECLS

#define TSDL_UNKNOWN_ID UINT64_MAX

/* What the trace does not tell is TSDL_UNKNOWN_ID or NULL. */
typedef struct tsdl_thread {
	uint64_t tid;
	uint64_t pid;
	uint64_t cpu;
	const char *name; /* lives as long as the reader */
} tsdl_thread;

/*
 * Makes the reader follow the scheduler, whatever is selected. Call it before the first step. If
 * the events do not name their own threads, a seek or a begin time then reads from the start.
 */
TSDL_API void tsdl_reader_track_threads(tsdl_reader *reader);
/* For an event of such a reader or of its batches; otherwise nothing is known. */
TSDL_API tsdl_thread tsdl_event_thread(const tsdl_event *event);

TSDL_END_DECLS

#endif
