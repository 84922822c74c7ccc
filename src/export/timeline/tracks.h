/*
 * Gives threads, lanes, CPUs and processes their tracks and groups, with ids that viewers accept.
 */
#ifndef EXPORT_TIMELINE_TRACKS_H
#define EXPORT_TIMELINE_TRACKS_H

#include "base/slots.h"
#include "export/timeline/encoder.h"

struct tracks {
	GPtrArray *all, *groups; /* in the order in which they were met */
	GHashTable *track_ids, *group_ids;
	uint32_t last_invented_id;
	/* By index: */
	GPtrArray *of_places, *of_cpus;
	GPtrArray *process_groups, *trace_groups, *cpu_groups, *idle_groups;
	size_t reserved_count; /* all places with a lower index have a track */
	GHashTable *named_tracks;
	struct track_group *loss_group;
};

void tracks_init(struct tracks *tracks);
void tracks_clear(struct tracks *tracks);

void tracks_reserve(struct tracks *tracks, const struct place *thread,
		    const struct process *process, const struct cpu *cpu);
struct track *tracks_start_using(struct tracks *tracks, const struct place *place,
				 const struct process *process, const struct cpu *cpu,
				 const tsdl_trace *trace);

/* Reserves the ids of a thread that a row on `cpu` speaks of, and of a process that it leads. */
static inline void tracks_mention(struct tracks *tracks, const struct place *thread,
				  const struct process *process, const struct cpu *cpu)
{
	if (thread && !thread->is_lane &&
	    (thread->index >= tracks->reserved_count || (process && process->id == thread->tid)))
		tracks_reserve(tracks, thread, process, cpu);
}

/* It counts as a use. Without a process, a new track is listed under the trace. */
static inline struct track *tracks_of_place(struct tracks *tracks, const struct place *place,
					    const struct process *process, const struct cpu *cpu,
					    const tsdl_trace *trace)
{
	struct track *track = *slot_at(tracks->of_places, place->index);

	return track && track->is_used ? track
				       : tracks_start_using(tracks, place, process, cpu, trace);
}

struct track *tracks_of_cpu(struct tracks *tracks, const struct cpu *cpu);
/* Where the slices of `base` go on that are nested too deeply for it. Levels count from 1. */
struct track *tracks_of_level(struct tracks *tracks, const struct track *base, unsigned level);
/* In the process, or without one under the trace. */
struct track *tracks_of_counter(struct tracks *tracks, const char *name,
				const struct process *process, const struct cpu *cpu,
				const tsdl_trace *trace);
struct track *tracks_of_losses(struct tracks *tracks, const tsdl_trace *trace);

/* Passes its name to the encoder, and that of its group, unless that is done or it is unused. */
void track_describe(struct track *track, struct timeline_encoder *encoder);

#endif
