#include "export/timeline/tracks.h"

enum {
	/* Above every id that Linux gives out. */
	FIRST_INVENTED_ID = 1000000000
};

static void free_group(void *data)
{
	g_free(((struct track_group *)data)->name);
	g_free(data);
}

static void free_track(void *data)
{
	g_free(((struct track *)data)->name);
	g_free(data);
}

void tracks_init(struct tracks *tracks)
{
	*tracks = (struct tracks){
		.all = g_ptr_array_new_with_free_func(free_track),
		.groups = g_ptr_array_new_with_free_func(free_group),
		.track_ids = g_hash_table_new(NULL, NULL),
		.group_ids = g_hash_table_new(NULL, NULL),
		.last_invented_id = FIRST_INVENTED_ID,
		.of_places = g_ptr_array_new(),
		.of_cpus = g_ptr_array_new(),
		.process_groups = g_ptr_array_new(),
		.trace_groups = g_ptr_array_new(),
		.cpu_groups = g_ptr_array_new(),
		.idle_groups = g_ptr_array_new(),
		.named_tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
}

void tracks_clear(struct tracks *tracks)
{
	g_ptr_array_unref(tracks->all);
	g_ptr_array_unref(tracks->groups);
	g_hash_table_unref(tracks->track_ids);
	g_hash_table_unref(tracks->group_ids);
	g_ptr_array_unref(tracks->of_places);
	g_ptr_array_unref(tracks->of_cpus);
	g_ptr_array_unref(tracks->process_groups);
	g_ptr_array_unref(tracks->trace_groups);
	g_ptr_array_unref(tracks->cpu_groups);
	g_ptr_array_unref(tracks->idle_groups);
	g_hash_table_unref(tracks->named_tracks);
}

/* An id that is 0, taken, or too large for the viewers is replaced by an invented one. */
static uint32_t claim_id(struct tracks *tracks, GHashTable *taken, uint64_t id)
{
	while (!id || id > INT32_MAX || !g_hash_table_add(taken, GUINT_TO_POINTER(id)))
		id = ++tracks->last_invented_id;
	return (uint32_t)id;
}

/* Takes `name`. */
static struct track_group *add_group(struct tracks *tracks, const struct process *process,
				     char *name)
{
	struct track_group *group = g_new0(struct track_group, 1);

	group->index = tracks->groups->len;
	group->id = claim_id(tracks, tracks->group_ids, process ? process->id : 0);
	group->process = process;
	group->name = name;
	g_ptr_array_add(tracks->groups, group);
	return group;
}

static struct track *add_track(struct tracks *tracks, const struct place *place)
{
	struct track *track = g_new0(struct track, 1);

	track->index = tracks->all->len;
	track->id = claim_id(tracks, tracks->track_ids, place ? place->tid : 0);
	track->place = place;
	g_ptr_array_add(tracks->all, track);
	return track;
}

static struct track_group *group_of_process(struct tracks *tracks, const struct process *process)
{
	void **slot = slot_at(tracks->process_groups, process->index);

	return *slot ? *slot : (*slot = add_group(tracks, process, NULL));
}

static char *name_of_trace(const tsdl_trace *trace)
{
	const char *name = tsdl_trace_name(trace);

	return strcmp(name, ".") == 0 ? g_path_get_basename(tsdl_trace_path(trace))
				      : g_strdup(name);
}

static struct track_group *group_of_trace(struct tracks *tracks, const tsdl_trace *trace)
{
	void **slot = slot_at(tracks->trace_groups, tsdl_trace_index(trace));

	return *slot ? *slot : (*slot = add_group(tracks, NULL, name_of_trace(trace)));
}

static struct track_group *group_of_machine(struct tracks *tracks, GPtrArray *groups,
					    const struct machine *machine, const char *name)
{
	void **slot = slot_at(groups, machine->index);

	if (!*slot)
		*slot = add_group(tracks, NULL,
				  machine->name ? g_strdup_printf("%s (%s)", name, machine->name)
						: g_strdup(name));
	return *slot;
}

static struct track *obtain_track(struct tracks *tracks, const struct place *place,
				  const struct cpu *cpu)
{
	struct track **slot = (struct track **)slot_at(tracks->of_places, place->index);

	if (*slot)
		return *slot;
	*slot = add_track(tracks, place);
	(*slot)->machine = cpu->machine;
	while (tracks->reserved_count < tracks->of_places->len &&
	       tracks->of_places->pdata[tracks->reserved_count])
		tracks->reserved_count++;
	if (!place->tid) {
		(*slot)->cpu = cpu;
		(*slot)->group =
			group_of_machine(tracks, tracks->idle_groups, cpu->machine, "Thread 0");
	}
	return *slot;
}

void tracks_reserve(struct tracks *tracks, const struct place *thread,
		    const struct process *process, const struct cpu *cpu)
{
	obtain_track(tracks, thread, cpu);
	if (thread->tid && process && process->id == thread->tid && process->name)
		group_of_process(tracks, process);
}

struct track *tracks_start_using(struct tracks *tracks, const struct place *place,
				 const struct process *process, const struct cpu *cpu,
				 const tsdl_trace *trace)
{
	struct track *track = place->is_lane ? *slot_at(tracks->of_places, place->index)
					     : obtain_track(tracks, place, cpu);

	if (!track || !track->group) {
		struct track_group *group =
			process ? group_of_process(tracks, process) : group_of_trace(tracks, trace);

		track = obtain_track(tracks, place, cpu);
		track->group = group;
	}
	track->is_used = true;
	return track;
}

struct track *tracks_of_cpu(struct tracks *tracks, const struct cpu *cpu)
{
	struct track **slot = (struct track **)slot_at(tracks->of_cpus, cpu->index);

	if (!*slot) {
		*slot = add_track(tracks, NULL);
		(*slot)->cpu = cpu;
		(*slot)->group = group_of_machine(tracks, tracks->cpu_groups, cpu->machine, "CPUs");
	}
	return *slot;
}

/* Takes `key`. A new track has no name yet. */
static struct track *obtain_named(struct tracks *tracks, char *key, struct track_group *group,
				  const struct machine *machine)
{
	struct track *track = g_hash_table_lookup(tracks->named_tracks, key);

	if (track) {
		g_free(key);
		return track;
	}
	track = add_track(tracks, NULL);
	track->group = group;
	track->machine = machine;
	track->is_used = true;
	g_hash_table_insert(tracks->named_tracks, key, track);
	return track;
}

struct track *tracks_of_level(struct tracks *tracks, const struct track *base, unsigned level)
{
	struct track *track =
		obtain_named(tracks, g_strdup_printf("level %zu %u", base->index, level),
			     base->group, base->machine);
	const char *name = track_name(base);

	if (!track->name)
		track->name = g_strdup_printf("%s (deeper %u)", name ? name : "thread", level);
	return track;
}

struct track *tracks_of_counter(struct tracks *tracks, const char *name,
				const struct process *process, const struct cpu *cpu,
				const tsdl_trace *trace)
{
	struct track_group *group =
		process ? group_of_process(tracks, process) : group_of_trace(tracks, trace);
	struct track *track = obtain_named(
		tracks, g_strdup_printf("counter %zu %s", group->index, name), group, cpu->machine);

	if (!track->name)
		track->name = g_strdup(name);
	track->is_counter = true;
	return track;
}

struct track *tracks_of_losses(struct tracks *tracks, const tsdl_trace *trace)
{
	if (!tracks->loss_group)
		tracks->loss_group = add_group(tracks, NULL, g_strdup("Losses"));

	struct track *track =
		obtain_named(tracks, g_strdup_printf("losses %zu", tsdl_trace_index(trace)),
			     tracks->loss_group, NULL);

	if (!track->name)
		track->name = name_of_trace(trace);
	return track;
}

void track_describe(struct track *track, struct timeline_encoder *encoder)
{
	if (!track->is_used || track->is_described)
		return;
	struct track_group *group = track->group;
	const char *name = track_name(track);
	const char *group_name = group->process ? group->process->name : group->name;

	if (!group->is_described)
		encoder->describe_group(encoder, track, group_name ? group_name : name);
	encoder->describe_track(encoder, track, name);
	track->is_described = group->is_described = true;
}
