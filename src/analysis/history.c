#include "analysis/history.h"

#include "analysis/spelling.h"

struct history_entry *history_obtain_entry(struct history *history, const struct history_entry *key)
{
	struct history_entry *entry = g_hash_table_lookup(history->entries, key);

	if (!entry) {
		entry = arena_copy(&history->arena, key, sizeof *key);
		g_hash_table_add(history->entries, entry);
	}
	return entry;
}

void history_init(struct history *history)
{
	*history = (struct history){
		.entries = g_hash_table_new(hash_entry, entries_are_equal),
		.machines = g_hash_table_new(g_str_hash, g_str_equal),
		.traces = g_ptr_array_new(),
		.streams = g_ptr_array_new(),
	};
}

void history_clear(struct history *history)
{
	g_hash_table_unref(history->entries);
	g_hash_table_unref(history->machines);
	g_ptr_array_unref(history->traces);
	g_ptr_array_unref(history->streams);
	arena_clear(&history->arena);
}

static struct machine *obtain_machine(struct history *history, const char *host)
{
	struct machine *machine = host ? g_hash_table_lookup(history->machines, host) : NULL;

	if (machine)
		return machine;
	machine = arena_new(&history->arena, struct machine, 1);
	*machine = (struct machine){ history->machine_count++, host };
	if (host)
		g_hash_table_insert(history->machines, (char *)host, machine);
	return machine;
}

static struct trace *obtain_trace(struct history *history, const tsdl_trace *source)
{
	struct trace **slot = (struct trace **)slot_at(history->traces, tsdl_trace_index(source));

	if (*slot)
		return *slot;
	const tsdl_metadata *metadata = tsdl_trace_metadata(source);
	const tsdl_attribute *process_id = attribute_find(metadata->environment, "vpid");

	*slot = arena_new(&history->arena, struct trace, 1);
	**slot = (struct trace){
		.machine = obtain_machine(history, environment_text(metadata, "hostname")),
		.process_id = process_id && process_id->kind == TSDL_ATTRIBUTE_UNSIGNED
				      ? process_id->integer
				      : TSDL_UNKNOWN_ID,
		.process_name = environment_text(metadata, "procname"),
	};
	return *slot;
}

struct stream_history *history_new_stream(struct history *history, const tsdl_stream *source)
{
	struct stream_history *stream = arena_new(&history->arena, struct stream_history, 1);

	stream->source = source;
	stream->trace = obtain_trace(history, source->trace);
	return stream;
}
