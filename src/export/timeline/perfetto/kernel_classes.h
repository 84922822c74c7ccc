/* Which events of LTTng's and perf's kernel traces Perfetto knows, and how their values differ. */
#ifndef EXPORT_TIMELINE_PERFETTO_KERNEL_CLASSES_H
#define EXPORT_TIMELINE_PERFETTO_KERNEL_CLASSES_H

#include "analysis/clues.h"

enum {
	MOST_FTRACE_FIELDS = 5,
	/* Perfetto refuses more. */
	MOST_CPUS = 1024,
};

enum kernel_value_kind {
	VALUE_NUMBER,
	VALUE_TEXT,
	VALUE_PRIORITY,
	VALUE_CPU,
};

struct ftrace_field {
	unsigned number;
	enum kernel_value_kind kind;
	struct clue clue;
};

/* The fields of a switch, besides those that the threads stage reads. */
enum {
	PREVIOUS_PRIORITY,
	PREVIOUS_STATE,
	NEXT_PRIORITY,
};

struct kernel_class {
	unsigned payload; /* its field in FtraceEvent, or 0 if Perfetto does not know the event */
	struct ftrace_field fields[MOST_FTRACE_FIELDS];
	struct clue parent_pid; /* of the process that the event describes or creates */
	bool is_lttng;
	unsigned version; /* of Linux: major * 1000 + minor, or 0 */
};

/* Whether its events may be a kernel's: it does not say that they are something else. */
bool trace_may_be_kernel(const tsdl_trace *trace);
/* NULL if the trace does not say. */
const char *kernel_release(const tsdl_metadata *metadata);
bool metadata_has_kernel_classes(const tsdl_reader *reader, const tsdl_metadata *metadata);
struct kernel_class find_kernel_class(const tsdl_reader *reader, const struct row *row);

/* From what the tracer has recorded to what Perfetto expects of that kernel. */
int32_t kernel_priority(const struct kernel_class *class, uint64_t recorded);
uint64_t kernel_task_state(const struct kernel_class *class, uint64_t recorded);

#endif
