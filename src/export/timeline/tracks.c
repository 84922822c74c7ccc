#include "export/timeline/tracks.h"

#include "base/slots.h"

enum {
	/* Above every id that Linux gives out. */
	FIRST_INVENTED_ID = 1000000000
};

static void free_group(void *data)
{
	g_free(((struct track_group *)data)->name);
	g_free(data);
}

void tracks_init(struct tracks *tracks)
{
	*tracks = (struct tracks){
		.all = g_ptr_array_new_with_free_func(g_free),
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

	group->id = claim_id(tracks, tracks->group_ids, process ? process->id : 0);
	group->process = process;
	group->name = name;
	g_ptr_array_add(tracks->groups, group);
	return group;
}

static struct track *add_track(struct tracks *tracks, const struct place *place)
{
	struct track *track = g_new0(struct track, 1);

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

static struct track_group *group_of_trace(struct tracks *tracks, const tsdl_trace *trace)
{
	void **slot = slot_at(tracks->trace_groups, tsdl_trace_index(trace));
	const char *name = tsdl_trace_name(trace);

	if (!*slot)
		*slot = add_group(tracks, NULL,
				  strcmp(name, ".") == 0
					  ? g_path_get_basename(tsdl_trace_path(trace))
					  : g_strdup(name));
	return *slot;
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
	if (!place->tid) {
		(*slot)->cpu = cpu;
		(*slot)->group =
			group_of_machine(tracks, tracks->idle_groups, cpu->machine, "Thread 0");
	}
	return *slot;
}

void tracks_mention(struct tracks *tracks, const struct place *thread,
		    const struct process *process, const struct cpu *cpu)
{
	if (!thread || thread->is_lane)
		return;
	obtain_track(tracks, thread, cpu);
	if (thread->tid && process && process->id == thread->tid && process->name)
		group_of_process(tracks, process);
}

struct track *tracks_of_place(struct tracks *tracks, const struct place *place,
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

void track_describe(struct track *track, struct encoder *encoder)
{
	if (!track->is_used || track->is_described)
		return;
	struct track_group *group = track->group;
	const char *name = track->place && track->place->name ? track->place->name
			   : track->cpu                       ? track->cpu->name
							      : NULL;
	const char *group_name = group->process ? group->process->name : group->name;

	if (!group->is_described)
		encoder->describe_group(encoder, track, group_name ? group_name : name);
	encoder->describe_track(encoder, track, name);
	track->is_described = group->is_described = true;
}
