/*
 * A kernel's events as ftrace events, from which Perfetto draws its tracks of CPUs, thread states,
 * interrupts and frequencies. A file holds one machine's; the first is taken.
 */
#ifndef EXPORT_TIMELINE_PERFETTO_KERNEL_H
#define EXPORT_TIMELINE_PERFETTO_KERNEL_H

#include "analysis/slices.h"
#include "export/timeline/perfetto/sequence.h"

struct kernel {
	const tsdl_reader *reader;
	struct sequence *sequence;
	size_t surveyed_classes;
	const tsdl_trace *trace;       /* the first of a kernel, or NULL */
	const struct machine *machine; /* of that, once it has had a row */
	/* By index: */
	GPtrArray *classes, *cpus;
	GPtrArray *introduced; /* threads whose process has been written */
	GPtrArray *processes;
	int64_t last_time;
};

void kernel_init(struct kernel *kernel, const tsdl_reader *reader, struct sequence *sequence);
/* Writes what is left. It must come if any row was offered. */
void kernel_finish(struct kernel *kernel);
void kernel_clear(struct kernel *kernel);
/* For each row in the selected time. True if it needs no other place in the file. */
bool kernel_take_row(struct kernel *kernel, const struct moment *moment, int64_t time);

/* Whether Perfetto can know a thread by its ids. A namesake may live at the same time. */
static inline bool thread_has_own_ids(const struct place *thread)
{
	const struct process *process = thread->process;

	return thread->tid && thread->tid <= INT32_MAX &&
	       (!process || (process->id && process->id <= INT32_MAX)) &&
	       (!thread->namesake || thread->namesake->has_exited);
}

#endif
