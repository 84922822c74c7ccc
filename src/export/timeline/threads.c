#include "export/timeline/threads.h"

#include <inttypes.h>
#include <tsdl/reader.h>

#include "base/digits.h"
#include "export/escape.h"
#include "export/tables/cells.h"

#define UNKNOWN UINT64_MAX

/* Traces of one host share their threads and CPUs: a kernel's and those of its programs. */
struct machine {
	const char *name;
	struct process *cpus, *idle;
};

struct trace {
	struct machine *machine;
	const char *name;
	uint64_t process_id; /* if the whole trace is of one process */
	const char *process_name;
	struct process *process; /* for tracks that have no other */
};

struct thread {
	struct track *track;
	uint64_t id, process_id;
	bool has_exited;
	struct thread *namesake; /* with the same id in another process: a container's, say */
};

struct cpu {
	uint64_t id; /* UNKNOWN if a stream stands for it */
	struct thread *running, *idle;
	struct track *track;     /* shows what runs */
	struct track *unclaimed; /* holds the events before the first switch */
};

enum entry_kind {
	ENTRY_THREAD,
	ENTRY_PROCESS,
	ENTRY_CPU,
	ENTRY_LANE,
};

struct entry {
	enum entry_kind kind;
	const void *owner;
	uint64_t number;
	void *value;
};

/* An event, and where it comes from. */
struct sighting {
	struct threads *threads;
	const struct clues *clues;
	const tsdl_event *event;
	int64_t time;
	const tsdl_stream *stream;
	struct trace *trace;
	struct cpu *cpu;
};

static guint hash_entry(const void *data)
{
	const struct entry *entry = data;

	return (guint)(((uintptr_t)entry->owner + entry->number * 4 + entry->kind) *
			       UINT64_C(0x9E3779B97F4A7C15) >>
		       32);
}

static gboolean entries_are_equal(const void *a, const void *b)
{
	const struct entry *first = a, *second = b;

	return first->kind == second->kind && first->owner == second->owner &&
	       first->number == second->number;
}

/* The place of a value, which is NULL at first. */
static void **entry_slot(struct threads *threads, enum entry_kind kind, const void *owner,
			 uint64_t number)
{
	struct entry key = { kind, owner, number, NULL };
	struct entry *entry = g_hash_table_lookup(threads->entries, &key);

	if (!entry) {
		entry = arena_copy(&threads->arena, &key, sizeof key);
		g_hash_table_add(threads->entries, entry);
	}
	return &entry->value;
}

void threads_init(struct threads *threads, struct timeline *timeline)
{
	*threads = (struct threads){
		.timeline = timeline,
		.entries = g_hash_table_new(hash_entry, entries_are_equal),
		.machines = g_hash_table_new(g_str_hash, g_str_equal),
		.traces = g_ptr_array_new(),
	};
	buffer_init(&threads->scratch, NULL, 0);
}

void threads_clear(struct threads *threads)
{
	g_hash_table_unref(threads->entries);
	g_hash_table_unref(threads->machines);
	g_ptr_array_unref(threads->traces);
	arena_clear(&threads->arena);
	buffer_clear(&threads->scratch);
}

static const char *environment_text(const tsdl_metadata *metadata, const char *name)
{
	const tsdl_attribute *entry = attribute_find(metadata->environment, name);

	return entry && entry->kind == TSDL_ATTRIBUTE_STRING && *entry->text ? entry->text : NULL;
}

static struct machine *obtain_machine(struct threads *threads, const char *host)
{
	struct machine *machine = host ? g_hash_table_lookup(threads->machines, host) : NULL;

	if (machine)
		return machine;
	machine = arena_new(&threads->arena, struct machine, 1);
	machine->name = host;
	if (host)
		g_hash_table_insert(threads->machines, (char *)host, machine);
	return machine;
}

static struct trace *obtain_trace(struct threads *threads, const tsdl_trace *source)
{
	struct trace **slot = (struct trace **)slot_at(threads->traces, tsdl_trace_index(source));

	if (*slot)
		return *slot;
	const tsdl_metadata *metadata = tsdl_trace_metadata(source);
	const tsdl_attribute *process_id = attribute_find(metadata->environment, "vpid");
	g_autofree char *folder = g_path_get_basename(tsdl_trace_path(source));
	const char *name = tsdl_trace_name(source);

	*slot = arena_new(&threads->arena, struct trace, 1);
	**slot = (struct trace){
		.machine = obtain_machine(threads, environment_text(metadata, "hostname")),
		.name = arena_strdup(&threads->arena, strcmp(name, ".") == 0 ? folder : name),
		.process_id = process_id && process_id->kind == TSDL_ATTRIBUTE_UNSIGNED
				      ? process_id->integer
				      : UNKNOWN,
		.process_name = environment_text(metadata, "procname"),
	};
	return *slot;
}

static struct cpu *obtain_cpu(const struct sighting *sighting)
{
	uint64_t id = UNKNOWN;
	const void *owner = clue_number(&sighting->clues->cpu, sighting->event, &id)
				    ? (const void *)sighting->trace->machine
				    : sighting->stream;
	struct cpu **slot = (struct cpu **)entry_slot(sighting->threads, ENTRY_CPU, owner, id);

	if (!*slot) {
		*slot = arena_new(&sighting->threads->arena, struct cpu, 1);
		(*slot)->id = id;
	}
	return *slot;
}

static char *cpu_name(const struct sighting *sighting)
{
	if (sighting->cpu->id == UNKNOWN)
		return g_strdup(tsdl_stream_name(sighting->stream));
	return g_strdup_printf("CPU %" PRIu64, sighting->cpu->id);
}

static void update_name(char **name, const struct clue *clue, const tsdl_event *event)
{
	size_t length;
	const char *text = clue_text(clue, event, &length);

	if (length && (!*name || strncmp(*name, text, length) != 0 || (*name)[length])) {
		g_free(*name);
		*name = g_strndup(text, length);
	}
}

/* A process that only groups tracks. `place` may be NULL. */
static struct process *obtain_group(const struct sighting *sighting, struct process **group,
				    const char *name, const char *place)
{
	if (!*group) {
		*group = timeline_add_process(sighting->threads->timeline, 0);
		(*group)->name = place ? g_strdup_printf("%s (%s)", name, place) : g_strdup(name);
	}
	return *group;
}

static struct process *obtain_process(const struct sighting *sighting, uint64_t id)
{
	struct trace *trace = sighting->trace;

	if (id == UNKNOWN)
		return obtain_group(sighting, &trace->process, trace->name, NULL);
	struct process **slot =
		(struct process **)entry_slot(sighting->threads, ENTRY_PROCESS, trace->machine, id);

	if (!*slot)
		*slot = timeline_add_process(sighting->threads->timeline, id);
	if (!(*slot)->name && id == trace->process_id)
		(*slot)->name = g_strdup(trace->process_name);
	return *slot;
}

static struct thread *new_thread(const struct sighting *sighting, uint64_t id)
{
	struct thread *thread = arena_new(&sighting->threads->arena, struct thread, 1);

	thread->track = timeline_add_track(sighting->threads->timeline, id);
	thread->id = id;
	thread->process_id = UNKNOWN;
	return thread;
}

/* Each CPU has a thread 0 of its own. */
static struct thread *obtain_idle_thread(const struct sighting *sighting)
{
	struct machine *machine = sighting->trace->machine;
	struct cpu *cpu = sighting->cpu;

	if (!cpu->idle) {
		cpu->idle = new_thread(sighting, 0);
		cpu->idle->track->name = cpu_name(sighting);
		cpu->idle->track->process =
			obtain_group(sighting, &machine->idle, "Thread 0", machine->name);
	}
	return cpu->idle;
}

static struct thread *obtain_thread(const struct sighting *sighting, uint64_t id,
				    uint64_t process_id)
{
	if (!id)
		return obtain_idle_thread(sighting);
	struct thread **newest = (struct thread **)entry_slot(sighting->threads, ENTRY_THREAD,
							      sighting->trace->machine, id);
	struct thread *thread = *newest;

	while (thread && process_id != UNKNOWN && thread->process_id != UNKNOWN &&
	       thread->process_id != process_id)
		thread = thread->namesake;
	if (!thread) {
		thread = new_thread(sighting, id);
		thread->namesake = *newest;
		*newest = thread;
	}
	if (process_id != UNKNOWN)
		thread->process_id = process_id;
	return thread;
}

/* perf says -1, in 32 bits, of a thread that is being torn down. */
static uint64_t read_id(const struct clue *clue, const tsdl_event *event, uint64_t otherwise)
{
	uint64_t id;

	return clue_number(clue, event, &id) && id != UINT32_MAX ? id : otherwise;
}

/* NULL if the clues name none. */
static struct thread *read_thread(const struct sighting *sighting, const struct thread_clues *clues)
{
	uint64_t id = read_id(&clues->id, sighting->event, UNKNOWN);

	if (id == UNKNOWN)
		return NULL;
	struct thread *thread = obtain_thread(
		sighting, id,
		read_id(&clues->process_id, sighting->event, sighting->trace->process_id));

	update_name(&thread->track->name, &clues->name, sighting->event);
	if (thread->process_id == id && clues->name.type)
		update_name(&obtain_process(sighting, id)->name, &clues->name, sighting->event);
	return thread;
}

static struct track *thread_track(const struct sighting *sighting, struct thread *thread)
{
	if (!thread->track->process)
		thread->track->process = obtain_process(sighting, thread->process_id);
	return thread->track;
}

static struct track *lane_track(const struct sighting *sighting)
{
	const struct clues *clues = sighting->clues;
	uint64_t process_id =
		read_id(&clues->thread.process_id, sighting->event, sighting->trace->process_id);
	struct process *process = obtain_process(sighting, process_id);
	bool is_by_cpu = sighting->cpu->id != UNKNOWN && !clues->lane_name.type;
	uint64_t number = is_by_cpu ? sighting->cpu->id : process_id;
	const void *owner = is_by_cpu ? (const void *)process : sighting->stream;

	/* A numbered lane is the same in all streams of its trace. */
	if (clue_number(&clues->lane, sighting->event, &number))
		owner = sighting->trace;

	struct track **slot =
		(struct track **)entry_slot(sighting->threads, ENTRY_LANE, owner, number);

	if (!*slot) {
		*slot = timeline_add_track(sighting->threads->timeline, 0);
		(*slot)->process = process;
		(*slot)->name = cpu_name(sighting);
	}
	update_name(&(*slot)->name, &clues->lane_name, sighting->event);
	if (process_id != UNKNOWN)
		update_name(&process->name, &clues->thread.name, sighting->event);
	else
		sighting->cpu->unclaimed = *slot;
	return *slot;
}

/* A CPU's first switch tells, late, whose system call began there. */
static void hand_over_open_slices(struct track *unclaimed, struct track *track)
{
	if (!unclaimed || !open_count(unclaimed) || track->is_used)
		return;
	track->open = g_steal_pointer(&unclaimed->open);
	track->is_used = true;
	track->last_time = unclaimed->last_time;
}

static void describe_running(struct buffer *out, const struct thread *thread)
{
	g_autofree char *numbered =
		thread->track->name ? NULL : g_strdup_printf("thread %" PRIu64, thread->id);

	buffer_puts(out, "\"name\":");
	put_json_name(out, numbered ? numbered : thread->track->name);
	buffer_puts(out, ",\"cat\":\"sched\",\"args\":{\"tid\":");
	out->next = put_unsigned(buffer_reserve(out, DIGITS_ROOM), thread->id);
}

/* The CPU's track has a gap where it idles. */
static void switch_to(const struct sighting *sighting, struct thread *next)
{
	struct threads *threads = sighting->threads;
	struct machine *machine = sighting->trace->machine;
	struct cpu *cpu = sighting->cpu;

	if (!cpu->track) {
		cpu->track = timeline_add_track(threads->timeline, 0);
		cpu->track->name = cpu_name(sighting);
		cpu->track->process = obtain_group(sighting, &machine->cpus, "CPUs", machine->name);
	}
	if (open_count(cpu->track)) {
		open_at(cpu->track, 0)->may_touch = next && next->id;
		timeline_close(threads->timeline, cpu->track, 0, sighting->time,
			       (struct description){ 0 });
	}
	cpu->running = next;
	if (!next || !next->id)
		return;
	describe_running(buffer_reuse(&threads->scratch), next);
	timeline_open(threads->timeline, cpu->track,
		      (struct open_slice){ .begin = sighting->time,
					   .description = description_in(&threads->scratch) });
}

static void leave_thread(const struct sighting *sighting, struct thread *previous)
{
	struct track *track = thread_track(sighting, previous);

	if (!sighting->cpu->running)
		hand_over_open_slices(sighting->cpu->unclaimed, track);
	/* Its last system call does not return. */
	if (previous->has_exited)
		timeline_abandon(sighting->threads->timeline, track, sighting->time);
}

struct track *threads_place(struct threads *threads, const struct clues *clues,
			    const tsdl_event *event, int64_t time)
{
	struct sighting sighting = {
		.threads = threads, .clues = clues, .event = event, .time = time
	};

	sighting.stream = tsdl_packet_stream(tsdl_event_packet(event));
	sighting.trace = obtain_trace(threads, tsdl_stream_trace(sighting.stream));
	sighting.cpu = obtain_cpu(&sighting);

	struct thread *thread = read_thread(&sighting, &clues->thread);
	struct thread *previous = read_thread(&sighting, &clues->previous);
	struct thread *subject = clues->news ? read_thread(&sighting, &clues->subject) : NULL;

	if (!thread)
		thread = previous ? previous : sighting.cpu->running;
	if (clues->news == NEWS_SWITCH) {
		if (previous)
			leave_thread(&sighting, previous);
		switch_to(&sighting, subject);
	} else if (subject && clues->news != NEWS_DESCRIPTION) {
		subject->has_exited = clues->news == NEWS_DEATH;
	}
	return thread ? thread_track(&sighting, thread) : lane_track(&sighting);
}
