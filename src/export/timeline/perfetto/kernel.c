#include "export/timeline/perfetto/kernel.h"

#include "base/slots.h"
#include "export/timeline/perfetto/kernel_classes.h"
#include "export/timeline/perfetto/scheduling.h"
#include "reader/reader.h"

enum {
	BUNDLE_SIZE = 1 << 12,
	/* Beyond this, exits are missing. */
	MOST_NESTED_INTERRUPTS = 8,
	USUAL_PRIORITY = 120,
};

/* The open hard or soft interrupts of a CPU. */
struct interrupts {
	unsigned depth;
	uint64_t gap_count; /* the CPU's, at the last entry */
	int64_t last_time;
};

struct kernel_cpu {
	struct schedule schedule;
	struct buffer events; /* that wait for their bundle */
	struct interrupts hard, soft;
};

struct kernel_process {
	const struct process *process;
	uint64_t parent_pid;
};

void kernel_init(struct kernel *kernel, const tsdl_reader *reader, struct sequence *sequence)
{
	*kernel = (struct kernel){
		.reader = reader,
		.sequence = sequence,
		.classes = g_ptr_array_new_with_free_func(g_free),
		.cpus = g_ptr_array_new_with_free_func(g_free),
		.introduced = g_ptr_array_new(),
		.processes = g_ptr_array_new_with_free_func(g_free),
	};
}

/* Perfetto needs the release to decode the states of threads. */
static void put_system_info(struct kernel *kernel)
{
	const tsdl_metadata *metadata = tsdl_trace_metadata(kernel->trace);
	const char *release = kernel_release(metadata);
	const char *machine = environment_text(metadata, "machine");

	if (!release)
		return;
	struct buffer *packet = sequence_begin_packet(kernel->sequence, 0);
	size_t info = proto_open(packet, PACKET_SYSTEM_INFO);
	size_t names = proto_open(packet, SYSTEM_UTSNAME);

	proto_string(packet, UTSNAME_SYSNAME, "Linux");
	proto_string(packet, UTSNAME_RELEASE, release);
	if (machine)
		proto_string(packet, UTSNAME_MACHINE, machine);
	proto_close(packet, names);
	proto_close(packet, info);
	sequence_end_packet(kernel->sequence);
}

static NEVER_INLINE void find_kernel_trace(struct kernel *kernel)
{
	const tsdl_reader *reader = kernel->reader;

	kernel->surveyed_classes = tsdl_reader_event_class_count(reader);
	for (size_t i = 0; i < tsdl_reader_trace_count(reader) && !kernel->trace; i++) {
		const tsdl_trace *trace = tsdl_reader_trace(reader, i);

		if (trace_may_be_kernel(trace) &&
		    metadata_has_kernel_classes(reader, tsdl_trace_metadata(trace)))
			kernel->trace = trace;
	}
	if (kernel->trace)
		put_system_info(kernel);
}

/* A program's trace may have the machine's first row. */
static void find_machine(struct kernel *kernel, const struct moment *moment)
{
	const struct machine *machine = moment->computed->cpu->machine;
	const char *host = environment_text(tsdl_trace_metadata(kernel->trace), "hostname");

	if (row_stream(moment_row(moment))->trace == kernel->trace ||
	    (host && g_strcmp0(host, machine->name) == 0))
		kernel->machine = machine;
}

static struct kernel_process *obtain_process(struct kernel *kernel, const struct process *process)
{
	struct kernel_process **slot =
		(struct kernel_process **)slot_at(kernel->processes, process->index);

	if (!*slot) {
		*slot = g_new0(struct kernel_process, 1);
		(*slot)->process = process;
	}
	return *slot;
}

static NEVER_INLINE void put_thread(struct kernel *kernel, const struct place *thread)
{
	struct buffer *packet = sequence_begin_packet(kernel->sequence, kernel->last_time);
	size_t tree = proto_open(packet, PACKET_PROCESS_TREE);
	size_t entry = proto_open(packet, TREE_THREAD);

	proto_number(packet, TREE_THREAD_TID, thread->tid);
	if (thread->name)
		proto_string(packet, TREE_THREAD_NAME, thread->name);
	proto_number(packet, TREE_THREAD_PID, thread->process->id);
	proto_close(packet, entry);
	proto_close(packet, tree);
	sequence_end_packet(kernel->sequence);
	obtain_process(kernel, thread->process);
}

/* Tells to which process a thread belongs, as soon as that is known. */
static ALWAYS_INLINE void introduce(struct kernel *kernel, const struct place *thread)
{
	if (!thread || !thread->process)
		return;
	void **slot = slot_at(kernel->introduced, thread->index);

	if (!*slot && thread_has_own_ids(thread))
		put_thread(kernel, thread);
	*slot = (void *)thread;
}

/* A process gets its name last, since it may run another program after its birth. */
static void put_process(struct kernel *kernel, const struct kernel_process *known)
{
	struct buffer *packet = sequence_begin_packet(kernel->sequence, kernel->last_time);
	size_t tree = proto_open(packet, PACKET_PROCESS_TREE);
	size_t entry = proto_open(packet, TREE_PROCESS);

	proto_number(packet, TREE_PROCESS_PID, known->process->id);
	proto_number(packet, TREE_PROCESS_PARENT, known->parent_pid);
	proto_string(packet, TREE_PROCESS_COMMAND, known->process->name);
	proto_close(packet, entry);
	proto_close(packet, tree);
	sequence_end_packet(kernel->sequence);
}

static void follow_family(struct kernel *kernel, const struct kernel_class *class,
			  const struct moment *moment)
{
	const struct mention *subject = &moment->computed->news->subject;

	introduce(kernel, moment->computed->news->previous.thread);
	introduce(kernel, subject->thread);
	if (class->parent_pid.type && subject->process &&
	    subject->process->id == subject->thread->tid && thread_has_own_ids(subject->thread))
		obtain_process(kernel, subject->process)->parent_pid =
			clue_number(&class->parent_pid, moment->batch, moment->index, 0) &
			INT32_MAX;
}

static struct kernel_cpu *obtain_cpu(struct kernel *kernel, const struct cpu *cpu)
{
	struct kernel_cpu **slot = (struct kernel_cpu **)slot_at(kernel->cpus, cpu->index);

	if (G_UNLIKELY(!*slot)) {
		*slot = g_new0(struct kernel_cpu, 1);
		schedule_init(&(*slot)->schedule, kernel->sequence, (uint32_t)cpu->id);
		buffer_init(&(*slot)->events, NULL, 0);
		proto_number(&(*slot)->events, BUNDLE_CPU, cpu->id);
	}
	return *slot;
}

static void put_bundle(struct kernel *kernel, struct kernel_cpu *cpu)
{
	proto_take(&kernel->sequence->packet, PACKET_FTRACE_EVENTS, &cpu->events);
	sequence_end_packet(kernel->sequence);
	proto_number(&cpu->events, BUNDLE_CPU, cpu->schedule.cpu);
}

static size_t open_event(struct kernel_cpu *cpu, int64_t time, uint64_t tid)
{
	size_t event = proto_open(&cpu->events, BUNDLE_EVENT);

	proto_number(&cpu->events, FTRACE_TIMESTAMP, time);
	proto_number(&cpu->events, FTRACE_TID, tid <= INT32_MAX ? tid : 0);
	return event;
}

static void put_event(struct kernel *kernel, struct kernel_cpu *cpu,
		      const struct kernel_class *class, const struct moment *moment, int64_t time)
{
	struct buffer *out = &cpu->events;
	size_t event = open_event(cpu, time, moment->computed->thread.tid);
	size_t payload = proto_open(out, class->payload);

	for (size_t i = 0; i < MOST_FTRACE_FIELDS; i++) {
		const struct ftrace_field *field = &class->fields[i];

		if (!field->clue.type)
			continue;
		if (field->kind == VALUE_TEXT) {
			tsdl_text text = clue_text(&field->clue, moment->batch, moment->index);

			proto_text(out, field->number, text.bytes, text.length);
			continue;
		}
		uint64_t value = clue_number(&field->clue, moment->batch, moment->index, 0);

		if (field->kind == VALUE_PRIORITY)
			value = (int64_t)kernel_priority(class, value);
		proto_number(out, field->number, value);
	}
	proto_close(out, payload);
	proto_close(out, event);
	if (buffer_size(out) >= BUNDLE_SIZE)
		put_bundle(kernel, cpu);
}

/* Without their exits, they would hold all later ones. */
static void end_interrupts(struct kernel_cpu *cpu, struct interrupts *open, unsigned exit)
{
	for (; open->depth; open->depth--) {
		size_t event = open_event(cpu, open->last_time, 0);

		proto_close(&cpu->events, proto_open(&cpu->events, exit));
		proto_close(&cpu->events, event);
	}
}

/* An exit is written if its entry was. */
static bool take_interrupt(struct kernel *kernel, struct kernel_cpu *cpu,
			   const struct kernel_class *class, const struct moment *moment,
			   int64_t time)
{
	bool is_hard = class->payload == FTRACE_IRQ_ENTRY || class->payload == FTRACE_IRQ_EXIT;
	struct interrupts *open = is_hard ? &cpu->hard : &cpu->soft;
	unsigned exit = is_hard ? FTRACE_IRQ_EXIT : FTRACE_SOFTIRQ_EXIT;
	bool is_exit = class->payload == exit;
	uint64_t gap_count = moment->computed->cpu->gap_count;

	if (open->gap_count != gap_count ||
	    (!is_exit && open->depth == (is_hard ? MOST_NESTED_INTERRUPTS : 1)))
		end_interrupts(cpu, open, exit);
	if (is_exit ? !open->depth : moment->computed->omissions)
		return false;
	*open = (struct interrupts){ is_exit ? open->depth - 1 : open->depth + 1, gap_count,
				     open->depth ? MAX(time, open->last_time) : time };
	put_event(kernel, cpu, class, moment, open->last_time);
	return true;
}

static struct task task_of(const struct mention *mention, const struct kernel_class *class,
			   const struct clue *priority, const struct moment *moment)
{
	uint64_t recorded = clue_number(priority, moment->batch, moment->index, USUAL_PRIORITY);

	return (struct task){ (uint32_t)mention->thread->tid, kernel_priority(class, recorded),
			      mention->name };
}

static bool has_linux_id(const struct mention *mention)
{
	return mention->thread && mention->thread->tid <= INT32_MAX;
}

static bool take_switch(struct kernel_cpu *cpu, const struct kernel_class *class,
			const struct moment *moment, int64_t time)
{
	const struct thread_news *news = moment->computed->news;
	const struct ftrace_field *fields = class->fields;

	if (!news || !has_linux_id(&news->previous) || !has_linux_id(&news->subject))
		return false;
	uint64_t state = clue_number(&fields[PREVIOUS_STATE].clue, moment->batch, moment->index, 0);
	struct task_switch change = {
		.time = time,
		.previous =
			task_of(&news->previous, class, &fields[PREVIOUS_PRIORITY].clue, moment),
		.next = task_of(&news->subject, class, &fields[NEXT_PRIORITY].clue, moment),
		.previous_state = kernel_task_state(class, state),
		.is_selected = !moment->computed->omissions,
		.follows_switch = news->follows_switch,
	};

	schedule_add(&cpu->schedule, change);
	return true;
}

static bool names_unknown_cpu(const struct kernel_class *class, const struct moment *moment)
{
	for (size_t i = 0; i < MOST_FTRACE_FIELDS; i++)
		if (class->fields[i].kind == VALUE_CPU &&
		    clue_number(&class->fields[i].clue, moment->batch, moment->index, 0) >=
			    MOST_CPUS)
			return true;
	return false;
}

static NEVER_INLINE bool take_own_row(struct kernel *kernel, const struct moment *moment,
				      int64_t time)
{
	const struct computed *computed = moment->computed;
	const struct row *row = moment_row(moment);
	struct kernel_class **slot =
		(struct kernel_class **)slot_at(kernel->classes, row->program->class_index);

	if (G_UNLIKELY(!*slot)) {
		*slot = g_new(struct kernel_class, 1);
		**slot = find_kernel_class(kernel->reader, row);
	}
	const struct kernel_class *class = *slot;

	kernel->last_time = MAX(kernel->last_time, time);
	introduce(kernel, computed->place);
	if (computed->news)
		follow_family(kernel, class, moment);
	if (!class->payload || computed->cpu->id >= MOST_CPUS)
		return false;
	struct kernel_cpu *cpu = obtain_cpu(kernel, computed->cpu);

	switch (class->payload) {
	case FTRACE_SCHED_SWITCH:
		return take_switch(cpu, class, moment, time);
	case FTRACE_IRQ_ENTRY:
	case FTRACE_IRQ_EXIT:
	case FTRACE_SOFTIRQ_ENTRY:
	case FTRACE_SOFTIRQ_EXIT:
		return take_interrupt(kernel, cpu, class, moment, time);
	default:
		if (computed->omissions || names_unknown_cpu(class, moment))
			return false;
		put_event(kernel, cpu, class, moment, time);
		return true;
	}
}

static NEVER_INLINE bool take_row(struct kernel *kernel, const struct moment *moment, int64_t time)
{
	if (!kernel->trace)
		find_kernel_trace(kernel);
	if (!kernel->trace)
		return false;
	if (!kernel->machine)
		find_machine(kernel, moment);
	return kernel->machine == moment->computed->cpu->machine &&
	       take_own_row(kernel, moment, time);
}

bool kernel_take_row(struct kernel *kernel, const struct moment *moment, int64_t time)
{
	return (kernel->trace ||
		kernel->surveyed_classes != kernel->reader->catalog.event_classes->len) &&
	       take_row(kernel, moment, time);
}

void kernel_finish(struct kernel *kernel)
{
	for (guint i = 0; i < kernel->cpus->len; i++) {
		struct kernel_cpu *cpu = kernel->cpus->pdata[i];

		if (!cpu)
			continue;
		put_bundle(kernel, cpu);
		schedule_end(&cpu->schedule);
		buffer_clear(&cpu->events);
	}
	for (guint i = 0; i < kernel->processes->len; i++) {
		const struct kernel_process *known = kernel->processes->pdata[i];

		if (known && known->process->name)
			put_process(kernel, known);
	}
}

void kernel_clear(struct kernel *kernel)
{
	g_ptr_array_unref(kernel->classes);
	g_ptr_array_unref(kernel->cpus);
	g_ptr_array_unref(kernel->introduced);
	g_ptr_array_unref(kernel->processes);
}
