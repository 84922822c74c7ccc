/*
 * The stage that finds the thread of each row: from the row's own fields, or else by following the
 * scheduler. It runs ahead of later stages by a batch, so they take whatever changes with time from
 * the row's `struct computed`. The objects below last until the reader seeks.
 */
#ifndef ANALYSIS_THREADS_H
#define ANALYSIS_THREADS_H

#include "analysis/clues.h"
#include "reader/stages.h"

/* Traces of one host share their threads and CPUs: a kernel's and those of its programs. */
struct machine {
	size_t index;
	const char *name; /* or NULL */
};

struct process {
	size_t index;
	uint64_t id;
	const char *name; /* the latest, or NULL */
};

/* Where events happen: a thread, or else a lane, which stands for a CPU or a stream. */
struct place {
	size_t index; /* places, processes and CPUs each count from 0 */
	bool is_lane;
	bool has_exited;
	uint64_t tid;            /* each CPU has a thread 0 of its own */
	struct process *process; /* NULL while it is unknown; then it never changes */
	const char *name;        /* the latest, or NULL */
	struct place *namesake;  /* with the same id in another process: a container's, say */
};

struct cpu {
	size_t index;
	uint64_t id;      /* TSDL_UNKNOWN_ID if a stream stands for it */
	const char *name; /* "CPU 2", or that of the stream */
	const struct machine *machine;
	uint64_t gap_count; /* in the streams of its events */
	const tsdl_stream
		*switch_stream; /* the one that told of its last switch; NULL after a gap */
	struct place *running, *idle;
	struct place *unclaimed; /* the lane of its events while the running thread is unknown */
};

/* A thread as a row speaks of it. */
struct mention {
	struct place *thread; /* or NULL */
	struct process *process;
	const char *name;
};

/* What an event of the scheduler says; see `enum news_kind`. It lasts as long as the batch. */
struct thread_news {
	enum news_kind kind;
	struct mention previous, subject;
	/* Of a switch: */
	bool previous_has_exited;
	bool follows_switch;     /* with no gap since */
	struct place *unclaimed; /* if this switch tells, late, whose events that lane holds */
};

static inline struct process *computed_process(const struct computed *computed)
{
	return computed->thread.pid == TSDL_UNKNOWN_ID ? NULL : computed->place->process;
}

#endif
