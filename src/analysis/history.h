/* What the stage of threads has met so far, and how it finds each thing again. */
#ifndef ANALYSIS_HISTORY_H
#define ANALYSIS_HISTORY_H

#include "analysis/threads.h"
#include "base/slots.h"

enum {
	RECENT_ENTRIES = 1 << 10,
	LARGEST_REMEMBERED_CONTEXT = 64,
};

enum entry_kind {
	ENTRY_THREAD,
	ENTRY_PROCESS,
	ENTRY_CPU,
	ENTRY_LANE,
	ENTRY_VISIT,
};

struct history_entry {
	enum entry_kind kind;
	const void *owner;
	uint64_t number;
	void *value;
};

struct trace {
	const struct machine *machine;
	uint64_t process_id; /* if the whole trace is of one process */
	const char *process_name;
};

struct visit {
	struct cpu *cpu;
	struct visit *next;
};

struct stream_history {
	const tsdl_stream *source;
	const struct trace *trace;
	struct visit *visits;   /* the CPUs of its rows: one, unless the events say theirs */
	struct cpu *cpu;        /* of its last row */
	uint64_t packet_serial; /* of that row, if the packet's context says the CPU */
	bool has_cpu_of_packet;
	/* The last common context that told a thread, while the packet lasts, and what it told. */
	uint8_t context[LARGEST_REMEMBERED_CONTEXT];
	struct place *context_thread; /* or NULL */
	const char *context_name;     /* or NULL */
};

/* All that a seek forgets. */
struct history {
	struct arena arena;
	GHashTable *entries; /* threads, processes, CPUs and lanes */
	struct history_entry *recent_entries[RECENT_ENTRIES]; /* by hash */
	GHashTable *machines;                                 /* by host name */
	GPtrArray *traces, *streams;                          /* by index */
	size_t machine_count, process_count, place_count, cpu_count;
};

void history_init(struct history *history);
void history_clear(struct history *history);
struct history_entry *history_obtain_entry(struct history *history,
					   const struct history_entry *key);
struct stream_history *history_new_stream(struct history *history, const tsdl_stream *source);

static inline guint hash_entry(const void *data)
{
	const struct history_entry *entry = data;

	return (guint)(((uintptr_t)entry->owner + entry->number * 8 + entry->kind) *
			       UINT64_C(0x9E3779B97F4A7C15) >>
		       32);
}

static inline gboolean entries_are_equal(const void *a, const void *b)
{
	const struct history_entry *first = a, *second = b;

	return first->kind == second->kind && first->owner == second->owner &&
	       first->number == second->number;
}

/* The place of a value, which is NULL at first. */
static ALWAYS_INLINE void **entry_slot(struct history *history, enum entry_kind kind,
				       const void *owner, uint64_t number)
{
	struct history_entry key = { kind, owner, number, NULL };
	struct history_entry **recent = &history->recent_entries[hash_entry(&key) % RECENT_ENTRIES];

	if (!*recent || !entries_are_equal(*recent, &key))
		*recent = history_obtain_entry(history, &key);
	return &(*recent)->value;
}

static inline struct stream_history *obtain_stream(struct history *history,
						   const tsdl_stream *source)
{
	void **slot = slot_at(history->streams, source->index);

	return G_LIKELY(*slot) ? *slot : (*slot = history_new_stream(history, source));
}

#endif
