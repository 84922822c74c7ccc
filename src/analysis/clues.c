#include "analysis/clues.h"

#include "analysis/spelling.h"

enum {
	IN_PACKET = 1 << TSDL_SCOPE_PACKET_CONTEXT,
	IN_CONTEXTS = IN_PACKET | 1 << TSDL_SCOPE_EVENT_HEADER | 1 << TSDL_SCOPE_COMMON_CONTEXT |
		      1 << TSDL_SCOPE_EVENT_CONTEXT,
	IN_PAYLOAD = 1 << TSDL_SCOPE_PAYLOAD
};

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static struct clue find_in(const tsdl_event_class *event_class, tsdl_scope scope, const char *name)
{
	const tsdl_type *root = class_root(event_class, scope);
	const tsdl_member *member = root ? type_find_displayed(root, name) : NULL;

	if (!member ||
	    (!kind_is_integer(member->type->kind) && member->type->kind != TSDL_KIND_STRING))
		return (struct clue){ 0 };
	return (struct clue){ member->type, scope, (uint32_t)(member - root->members), NULL };
}

struct clue clue_in_payload(const tsdl_event_class *event_class, const char *name)
{
	return find_in(event_class, TSDL_SCOPE_PAYLOAD, name);
}

/* The first of the names that is there, in its innermost scope. */
static struct clue find(const tsdl_event_class *event_class, unsigned scopes, bool is_text,
			const char *const *names)
{
	for (; *names; names++) {
		for (int scope = TSDL_SCOPE_PAYLOAD; scope >= TSDL_SCOPE_PACKET_CONTEXT; scope--) {
			struct clue clue = find_in(event_class, scope, *names);

			if ((scopes >> scope & 1) && clue.type &&
			    (clue.type->kind == TSDL_KIND_STRING) == is_text)
				return clue;
		}
	}
	return (struct clue){ 0 };
}

static struct thread_clues find_thread(const tsdl_event_class *event_class, unsigned scopes,
				       const char *const *ids, const char *const *process_ids,
				       const char *const *names)
{
	return (struct thread_clues){
		.id = find(event_class, scopes, false, ids),
		.process_id = find(event_class, scopes, false, process_ids),
		.name = find(event_class, scopes, true, names),
	};
}

static const char *const none[] = { NULL };

/* The name without its provider: perf has "sched:sched_switch". */
static const char *short_name(const tsdl_event_class *event_class)
{
	const char *name = class_name(event_class);
	const char *colon = strrchr(name, ':');

	return colon ? colon + 1 : name;
}

static struct thread_clues find_zephyr_thread(const tsdl_event_class *event_class)
{
	bool is_about_thread = g_str_has_prefix(short_name(event_class), "thread_");

	return find_thread(event_class, IN_PAYLOAD, NAMES("thread_id"), none,
			   NAMES("thread_name", is_about_thread ? "name" : NULL));
}

/* A payload's `tid` is never used: it names some other thread, such as the one being woken. */
static struct thread_clues find_own_thread(const tsdl_event_class *event_class)
{
	struct thread_clues thread = find_thread(
		event_class, IN_CONTEXTS, NAMES("tid", "vtid", "thread_id", "pthread_id"),
		NAMES("pid", "vpid", "process_id"), NAMES("procname", "thread_name"));

	if (thread.id.type)
		return thread;
	if (clue_in_payload(event_class, "perf_tid").type)
		return find_thread(event_class, IN_PAYLOAD, NAMES("perf_tid"), NAMES("perf_pid"),
				   none);
	return clue_in_payload(event_class, "thread_id").type ? find_zephyr_thread(event_class)
							      : thread;
}

static void find_news(const tsdl_event_class *event_class, struct clues *clues)
{
	const char *name = short_name(event_class);

	/* Where LTTng says tid, the kernel's own tracepoints say pid. */
	if (strcmp(name, "sched_switch") == 0) {
		clues->news = NEWS_SWITCH;
		clues->previous =
			find_thread(event_class, IN_PAYLOAD, NAMES("prev_tid", "prev_pid"), none,
				    NAMES("prev_comm"));
		clues->subject = find_thread(event_class, IN_PAYLOAD, NAMES("next_tid", "next_pid"),
					     none, NAMES("next_comm"));
	} else if (g_str_has_suffix(name, "_switched_in")) {
		clues->news = NEWS_SWITCH;
		clues->subject = find_zephyr_thread(event_class);
	} else if (strcmp(name, "sched_process_fork") == 0) {
		clues->news = NEWS_BIRTH;
		clues->subject = find_thread(event_class, IN_PAYLOAD, NAMES("child_tid"),
					     NAMES("child_pid"), NAMES("child_comm"));
	} else if (strcmp(name, "lttng_statedump_process_state") == 0) {
		clues->news = NEWS_DESCRIPTION;
		clues->subject = find_thread(event_class, IN_PAYLOAD, NAMES("tid"), NAMES("pid"),
					     NAMES("name"));
	} else if (strcmp(name, "sched_process_exit") == 0) {
		clues->news = NEWS_DEATH;
		clues->subject = find_thread(event_class, IN_PAYLOAD, NAMES("tid", "pid"), none,
					     NAMES("comm"));
	}
	if (!clues->subject.id.type)
		clues->news = NEWS_NONE;
}

struct clues find_clues(const tsdl_event_class *event_class)
{
	struct clues clues = {
		.thread = find_own_thread(event_class),
		.cpu = find(event_class, IN_CONTEXTS, false, NAMES("cpu_id", "cpu")),
		.lane_name = find(event_class, IN_PACKET, true, NAMES("name")),
	};

	/* Elsewhere a payload's `cpu`, like its `tid`, is some other one. */
	if (!clues.cpu.type && clues.thread.id.scope == TSDL_SCOPE_PAYLOAD)
		clues.cpu = find(event_class, IN_PAYLOAD, false, NAMES("perf_cpu", "cpu"));
	if (event_class->stream_class->metadata->format == TSDL_FORMAT_CPEL) {
		clues.lane = find(event_class, IN_PAYLOAD, false, NAMES("track"));
		clues.lane_name = find(event_class, IN_PAYLOAD, true, NAMES("track_name"));
	}
	find_news(event_class, &clues);
	return clues;
}

struct clue find_process_clue(const tsdl_event_class *event_class)
{
	return find(event_class, IN_CONTEXTS, false, NAMES("vpid", "pid"));
}

struct clue find_time_clue(const tsdl_event_class *event_class)
{
	return find(event_class, IN_CONTEXTS | IN_PAYLOAD, false, NAMES("timestamp", "ts"));
}

void clue_bind(struct clue *clue, const struct row *row)
{
	const struct layout_field *root =
		clue->type ? layout_root(program_layout(row->program), clue->scope) : NULL;
	const struct layout_field *leaf =
		root && root->members ? &root->members[clue->index] : NULL;

	clue->leaf = leaf && (leaf_is_number(leaf) || leaf_is_text(leaf)) ? leaf : NULL;
}

static void bind_thread(struct thread_clues *clues, const struct row *row)
{
	clue_bind(&clues->id, row);
	clue_bind(&clues->process_id, row);
	clue_bind(&clues->name, row);
}

void clues_bind(struct clues *clues, const struct row *row)
{
	bind_thread(&clues->thread, row);
	bind_thread(&clues->subject, row);
	bind_thread(&clues->previous, row);
	clue_bind(&clues->cpu, row);
	clue_bind(&clues->lane, row);
	clue_bind(&clues->lane_name, row);
}

tsdl_field clue_field(const struct clue *clue, tsdl_batch *batch, size_t index)
{
	tsdl_field root = tsdl_event_scope(batch_event(batch, index), clue->scope);

	return tsdl_field_child(&root, clue->index);
}

uint64_t clue_number_by_cursor(const struct clue *clue, tsdl_batch *batch, size_t index)
{
	tsdl_field field = clue_field(clue, batch, index);

	return field.kind == TSDL_KIND_SIGNED ? (uint64_t)tsdl_field_int(&field)
					      : tsdl_field_uint(&field);
}

tsdl_text clue_text_by_cursor(const struct clue *clue, tsdl_batch *batch, size_t index)
{
	tsdl_field field = clue_field(clue, batch, index);
	tsdl_text text = { 0 };

	text.bytes = tsdl_field_string(&field, &text.length);
	return text;
}
