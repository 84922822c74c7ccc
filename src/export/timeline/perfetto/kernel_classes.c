#include "export/timeline/perfetto/kernel_classes.h"

#include <tsdl/reader.h>

#include "analysis/spelling.h"
#include "export/timeline/perfetto/schema.h"
#include "reader/runs.h"

struct known_field {
	unsigned number;
	enum kernel_value_kind kind;
	const char *name, *other_name;
	bool is_optional;
};

struct known_event {
	const char *name, *other_name;
	unsigned payload;
	struct known_field fields[MOST_FTRACE_FIELDS];
};

#define NUMBER(field, text)                                                                        \
	{                                                                                          \
		.number = (field), .kind = VALUE_NUMBER, .name = (text)                            \
	}
#define OPTIONAL(field, value_kind, text)                                                          \
	{                                                                                          \
		.number = (field), .kind = (value_kind), .name = (text), .is_optional = true       \
	}
#define WAKING_FIELDS                                                                              \
	{                                                                                          \
		OPTIONAL(1, VALUE_TEXT, "comm"),                                                   \
			{ .number = 2, .kind = VALUE_NUMBER, .name = "tid", .other_name = "pid" }, \
			OPTIONAL(3, VALUE_PRIORITY, "prio"), OPTIONAL(4, VALUE_NUMBER, "success"), \
			OPTIONAL(5, VALUE_NUMBER, "target_cpu")                                    \
	}
#define POWER_FIELDS                                                                               \
	{                                                                                          \
		NUMBER(1, "state"),                                                                \
		{                                                                                  \
			.number = 2, .kind = VALUE_CPU, .name = "cpu_id"                           \
		}                                                                                  \
	}

/* Only sched_waking makes a thread runnable in Perfetto, so a new thread gets that too. */
static const struct known_event known_events[] = {
	{ "sched_switch",
	  NULL,
	  FTRACE_SCHED_SWITCH,
	  { [PREVIOUS_PRIORITY] = OPTIONAL(SWITCH_PREVIOUS_PRIORITY, VALUE_PRIORITY, "prev_prio"),
	    [PREVIOUS_STATE] = OPTIONAL(SWITCH_PREVIOUS_STATE, VALUE_NUMBER, "prev_state"),
	    [NEXT_PRIORITY] = OPTIONAL(SWITCH_NEXT_PRIORITY, VALUE_PRIORITY, "next_prio") } },
	{ "sched_waking", "sched_wakeup_new", FTRACE_SCHED_WAKING, WAKING_FIELDS },
	{ "sched_wakeup", NULL, FTRACE_SCHED_WAKEUP, WAKING_FIELDS },
	{ "irq_handler_entry",
	  NULL,
	  FTRACE_IRQ_ENTRY,
	  { NUMBER(1, "irq"), OPTIONAL(2, VALUE_TEXT, "name") } },
	{ "irq_handler_exit",
	  NULL,
	  FTRACE_IRQ_EXIT,
	  { NUMBER(1, "irq"), OPTIONAL(2, VALUE_NUMBER, "ret") } },
	{ "softirq_entry", "irq_softirq_entry", FTRACE_SOFTIRQ_ENTRY, { NUMBER(1, "vec") } },
	{ "softirq_exit", "irq_softirq_exit", FTRACE_SOFTIRQ_EXIT, { NUMBER(1, "vec") } },
	{ "softirq_raise", "irq_softirq_raise", FTRACE_SOFTIRQ_RAISE, { NUMBER(1, "vec") } },
	{ "cpu_frequency", "power_cpu_frequency", FTRACE_CPU_FREQUENCY, POWER_FIELDS },
	{ "cpu_idle", "power_cpu_idle", FTRACE_CPU_IDLE, POWER_FIELDS },
};

bool trace_may_be_kernel(const tsdl_trace *trace)
{
	const char *domain = environment_text(tsdl_trace_metadata(trace), "domain");

	return !domain || strcmp(domain, "kernel") == 0;
}

const char *kernel_release(const tsdl_metadata *metadata)
{
	const char *release = environment_text(metadata, "kernel_release");

	return release ? release : environment_text(metadata, "release");
}

static unsigned kernel_version(const tsdl_metadata *metadata)
{
	const char *release = kernel_release(metadata);
	char *rest = NULL;
	guint64 major = release ? g_ascii_strtoull(release, &rest, 10) : 0;

	return major && *rest == '.'
		       ? (unsigned)(major * 1000 + g_ascii_strtoull(rest + 1, NULL, 10))
		       : 0;
}

/* perf puts the subsystem before a colon. */
static const char *tracepoint_name(const tsdl_event_class *event_class)
{
	const char *name = class_name(event_class), *colon = strrchr(name, ':');

	return colon ? colon + 1 : name;
}

static const struct known_event *find_known(const tsdl_event_class *event_class)
{
	const char *name = tracepoint_name(event_class);

	for (size_t i = 0; i < G_N_ELEMENTS(known_events); i++)
		if (strcmp(name, known_events[i].name) == 0 ||
		    g_strcmp0(name, known_events[i].other_name) == 0)
			return &known_events[i];
	return NULL;
}

bool metadata_has_kernel_classes(const tsdl_reader *reader, const tsdl_metadata *metadata)
{
	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++) {
		const tsdl_event_class *event_class = tsdl_reader_event_class(reader, i);

		if (event_class->stream_class->metadata == metadata && find_known(event_class))
			return true;
	}
	return false;
}

static bool selects_wakings(const tsdl_reader *reader, const tsdl_metadata *metadata)
{
	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++) {
		const tsdl_event_class *event_class = tsdl_reader_event_class(reader, i);

		if (event_class->stream_class->metadata == metadata &&
		    strcmp(tracepoint_name(event_class), "sched_waking") == 0 &&
		    tsdl_reader_selects(reader, event_class))
			return true;
	}
	return false;
}

/* Missing if it is text and should not be, or the reverse. */
static struct clue find_field(const struct row *row, const char *name, bool is_text)
{
	struct clue clue = clue_in_payload(row->program->event_class, name);

	if (!clue.type || (clue.type->kind == TSDL_KIND_STRING) != is_text)
		return (struct clue){ 0 };
	clue_bind(&clue, row);
	return clue;
}

static bool find_fields(struct kernel_class *class, const struct known_event *known,
			const struct row *row)
{
	for (size_t i = 0; i < MOST_FTRACE_FIELDS && known->fields[i].name; i++) {
		const struct known_field *field = &known->fields[i];
		struct clue clue = find_field(row, field->name, field->kind == VALUE_TEXT);

		if (!clue.type && field->other_name)
			clue = find_field(row, field->other_name, false);
		if (!clue.type && !field->is_optional)
			return false;
		class->fields[i] = (struct ftrace_field){ field->number, field->kind, clue };
	}
	return true;
}

struct kernel_class find_kernel_class(const tsdl_reader *reader, const struct row *row)
{
	const tsdl_event_class *event_class = row->program->event_class;
	const tsdl_metadata *metadata = event_class->stream_class->metadata;
	const struct known_event *known = find_known(event_class);
	struct kernel_class class = {
		.parent_pid = find_field(row, "parent_pid", false),
		.is_lttng = !strchr(class_name(event_class), ':'),
		.version = kernel_version(metadata),
	};

	if (!class.parent_pid.type)
		class.parent_pid = find_field(row, "ppid", false);
	if (known && trace_may_be_kernel(tsdl_stream_trace(row_stream(row))) &&
	    find_fields(&class, known, row))
		class.payload = known->payload;
	if (class.payload == FTRACE_SCHED_WAKEUP && !selects_wakings(reader, metadata))
		class.payload = FTRACE_SCHED_WAKING;
	return class;
}

/* LTTng subtracts 100, but its older wake-ups do not. */
int32_t kernel_priority(const struct kernel_class *class, uint64_t recorded)
{
	int32_t priority = (int32_t)recorded;

	return class->is_lttng && priority < 40 ? priority + 100 : priority;
}

/*
 * The bit that means "preempted" lies above the states, so it has moved as they grew. Perfetto
 * knows its place from Linux 4.2 on, and assumes that place for older or unknown kernels. From 4.14
 * on the tracepoint reports states in a code of its own, but some releases of LTTng do not.
 */
uint64_t kernel_task_state(const struct kernel_class *class, uint64_t recorded)
{
	enum {
		BASIC_STATES = 0x3F,
		REPORTED_IDLE = 0x80,
		REPORTED_PREEMPTED = 0x100,
		RAW_IDLE = 0x402,
		PREEMPTED_IN_4_2 = 0x800,
		PREEMPTED_IN_4_8 = 0x1000,
	};
	unsigned version = class->version;

	if (version >= 4014)
		return recorded <= REPORTED_PREEMPTED ? recorded
		       : recorded == RAW_IDLE         ? REPORTED_IDLE
		       : recorded & BASIC_STATES      ? recorded & BASIC_STATES
						      : REPORTED_PREEMPTED;
	uint64_t expected = version >= 4008 ? PREEMPTED_IN_4_8 : PREEMPTED_IN_4_2;
	uint64_t own = !version || version >= 4002 ? expected : version >= 3009 ? 0x400 : 0x200;

	return recorded >= own ? expected : recorded;
}
