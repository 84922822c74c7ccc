/* The switches of one CPU, as Perfetto's scheduling tracks need them. */
#ifndef EXPORT_TIMELINE_PERFETTO_SCHEDULING_H
#define EXPORT_TIMELINE_PERFETTO_SCHEDULING_H

#include "export/timeline/perfetto/sequence.h"

/* As Linux's own tracepoints give it. */
struct task {
	uint32_t tid;
	int32_t priority;
	const char *name; /* the threads stage's only copy, or NULL */
};

struct task_switch {
	int64_t time;
	struct task previous, next;
	uint64_t previous_state;
	bool is_selected;
	bool follows_switch; /* with no gap since */
};

enum {
	SWITCH_ARRAYS = 5
};

struct schedule {
	struct sequence *sequence;
	uint32_t cpu;

	/* The run that the last switch began. */
	bool has_run, is_run_shown;
	struct task running;
	int64_t begin;

	/* The switches that wait for their bundle. */
	bool has_written_any;
	struct buffer arrays[SWITCH_ARRAYS];
	GPtrArray *names;
	size_t count;
	int64_t last_time;
};

void schedule_init(struct schedule *schedule, struct sequence *sequence, uint32_t cpu);
/* Writes what waits. */
void schedule_end(struct schedule *schedule);
void schedule_add(struct schedule *schedule, struct task_switch change);

#endif
