/*
 * Perfetto takes a thread to run until the CPU's next switch, and counts it as an error if another
 * thread leaves then. So where switches are lost or not selected, ours bridge the hole.
 */
#include "export/timeline/perfetto/scheduling.h"

enum {
	MOST_SWITCHES = 512,
	MOST_NAMES = 64,
	/* One for each CPU, beyond the ids that tracks are given. */
	FIRST_UNKNOWN_TID = 2000000000,
	USUAL_PRIORITY = 120,
	RUNNABLE = 0,
	SLEEPING = 1,
};

static const unsigned array_fields[SWITCH_ARRAYS] = { COMPACT_TIME, COMPACT_PREVIOUS_STATE,
						      COMPACT_NEXT_TID, COMPACT_NEXT_PRIORITY,
						      COMPACT_NEXT_NAME };

void schedule_init(struct schedule *schedule, struct sequence *sequence, uint32_t cpu)
{
	*schedule =
		(struct schedule){ .sequence = sequence, .cpu = cpu, .names = g_ptr_array_new() };
	for (size_t i = 0; i < SWITCH_ARRAYS; i++)
		buffer_init(&schedule->arrays[i], NULL, 0);
}

static void put_bundle(struct schedule *schedule)
{
	struct buffer *packet = &schedule->sequence->packet;
	size_t bundle = proto_open(packet, PACKET_FTRACE_EVENTS);

	proto_number(packet, BUNDLE_CPU, schedule->cpu);

	size_t compact = proto_open(packet, BUNDLE_COMPACT_SCHED);

	for (guint i = 0; i < schedule->names->len; i++)
		proto_string(packet, COMPACT_NAMES, schedule->names->pdata[i]);
	for (size_t i = 0; i < SWITCH_ARRAYS; i++)
		proto_take(packet, array_fields[i], &schedule->arrays[i]);
	proto_close(packet, compact);
	proto_close(packet, bundle);
	sequence_end_packet(schedule->sequence);
	g_ptr_array_set_size(schedule->names, 0);
	schedule->count = 0;
}

void schedule_end(struct schedule *schedule)
{
	if (schedule->count)
		put_bundle(schedule);
	for (size_t i = 0; i < SWITCH_ARRAYS; i++)
		buffer_clear(&schedule->arrays[i]);
	g_ptr_array_unref(schedule->names);
}

static const char *name_of(struct task task)
{
	return task.name ? task.name : "";
}

/* The compact form infers the thread that leaves, so a CPU's first switch cannot have it. */
static void put_in_full(struct schedule *schedule, int64_t time, struct task previous,
			uint64_t state, struct task next)
{
	struct buffer *packet = &schedule->sequence->packet;
	size_t bundle = proto_open(packet, PACKET_FTRACE_EVENTS);

	proto_number(packet, BUNDLE_CPU, schedule->cpu);

	size_t event = proto_open(packet, BUNDLE_EVENT);

	proto_number(packet, FTRACE_TIMESTAMP, time);
	proto_number(packet, FTRACE_TID, previous.tid);

	size_t payload = proto_open(packet, FTRACE_SCHED_SWITCH);

	proto_string(packet, SWITCH_PREVIOUS_NAME, name_of(previous));
	proto_number(packet, SWITCH_PREVIOUS_TID, previous.tid);
	proto_number(packet, SWITCH_PREVIOUS_PRIORITY, (int64_t)previous.priority);
	proto_number(packet, SWITCH_PREVIOUS_STATE, state);
	proto_string(packet, SWITCH_NEXT_NAME, name_of(next));
	proto_number(packet, SWITCH_NEXT_TID, next.tid);
	proto_number(packet, SWITCH_NEXT_PRIORITY, (int64_t)next.priority);
	proto_close(packet, payload);
	proto_close(packet, event);
	proto_close(packet, bundle);
	sequence_end_packet(schedule->sequence);
}

static void put_compactly(struct schedule *schedule, int64_t time, uint64_t state, struct task next)
{
	guint name;

	if (!g_ptr_array_find(schedule->names, name_of(next), &name)) {
		name = schedule->names->len;
		g_ptr_array_add(schedule->names, (char *)name_of(next));
	}
	const uint64_t values[SWITCH_ARRAYS] = { schedule->count ? time - schedule->last_time
								 : time,
						 state, next.tid, (int64_t)next.priority, name };

	for (size_t i = 0; i < SWITCH_ARRAYS; i++)
		proto_varint(&schedule->arrays[i], values[i]);
	if (++schedule->count == MOST_SWITCHES || schedule->names->len == MOST_NAMES)
		put_bundle(schedule);
}

static void put_switch(struct schedule *schedule, int64_t time, struct task previous,
		       uint64_t state, struct task next)
{
	if (schedule->has_written_any)
		put_compactly(schedule, time, state, next);
	else
		put_in_full(schedule, time, previous, state, next);
	schedule->has_written_any = true;
	schedule->last_time = time;
}

/* A run is shown if either of its switches is selected, as a slice is. */
void schedule_add(struct schedule *schedule, struct task_switch change)
{
	const struct task idle = { 0, USUAL_PRIORITY, "swapper" };
	const struct task unknown = { FIRST_UNKNOWN_TID + schedule->cpu, USUAL_PRIORITY,
				      "(unknown)" };
	bool is_whole = schedule->has_run && change.follows_switch &&
			schedule->running.tid == change.previous.tid;
	/* Perfetto sorts by time, which must not change the order of a CPU's switches. */
	int64_t time = MAX(change.time, schedule->begin);

	if (!is_whole && schedule->is_run_shown)
		put_switch(schedule, schedule->begin, schedule->running, RUNNABLE, unknown);
	if (change.is_selected) {
		if (is_whole && !schedule->is_run_shown)
			put_switch(schedule, schedule->begin, idle, RUNNABLE, schedule->running);
		else if (!is_whole && schedule->has_written_any)
			put_switch(schedule, time, unknown, SLEEPING, change.previous);
		put_switch(schedule, time, change.previous, change.previous_state, change.next);
	} else if (schedule->is_run_shown) {
		put_switch(schedule, time, change.previous,
			   is_whole ? change.previous_state : SLEEPING, idle);
	}
	schedule->has_run = true;
	schedule->is_run_shown = change.is_selected;
	schedule->running = change.next;
	schedule->begin = time;
}
