#include "export/timeline/perfetto/descriptors.h"

#include <inttypes.h>

#include "base/slots.h"

enum {
	/* Beyond those that the timeline invents. */
	FIRST_FOREIGN_ID = 1500000000,
	MOST_SIDE_TRACKS = 64,
};

struct side_track {
	uint64_t uuid;
	int64_t end; /* of its last slice */
};

struct track_state {
	uint64_t uuid;
	uint32_t pid, tid; /* of a thread, once it is described */
	GArray *side_tracks;
};

struct group_state {
	uint64_t uuid;
	uint32_t pid;
};

static void free_track_state(void *data)
{
	struct track_state *state = data;

	if (state && state->side_tracks)
		g_array_unref(state->side_tracks);
	g_free(state);
}

void descriptors_init(struct descriptors *descriptors, struct sequence *sequence,
		      const struct kernel *kernel)
{
	*descriptors = (struct descriptors){
		.sequence = sequence,
		.kernel = kernel,
		.tracks = g_ptr_array_new_with_free_func(free_track_state),
		.groups = g_ptr_array_new_with_free_func(g_free),
	};
}

void descriptors_clear(struct descriptors *descriptors)
{
	g_ptr_array_unref(descriptors->tracks);
	g_ptr_array_unref(descriptors->groups);
}

static size_t open_descriptor(struct descriptors *descriptors, uint64_t uuid, int64_t time)
{
	struct buffer *packet = sequence_begin_packet(descriptors->sequence, time);
	size_t start = proto_open(packet, PACKET_TRACK_DESCRIPTOR);

	proto_number(packet, DESCRIPTOR_UUID, uuid);
	return start;
}

static void close_descriptor(struct descriptors *descriptors, size_t start)
{
	proto_close(&descriptors->sequence->packet, start);
	sequence_end_packet(descriptors->sequence);
}

static bool is_on_kernel_machine(const struct descriptors *descriptors, const struct track *track)
{
	return descriptors->kernel->machine && descriptors->kernel->machine == track->machine;
}

/* A kernel's events speak of threads by their ids, so all those ids are its machine's. */
static uint32_t foreign_id(const struct descriptors *descriptors, uint32_t id, uint64_t uuid)
{
	return descriptors->kernel->trace ? FIRST_FOREIGN_ID + (uint32_t)uuid : id;
}

static void put_group(struct descriptors *descriptors, const struct group_state *state,
		      const char *name, int64_t time)
{
	struct buffer *packet = &descriptors->sequence->packet;
	size_t start = open_descriptor(descriptors, state->uuid, time);
	size_t process = proto_open(packet, DESCRIPTOR_PROCESS);

	proto_number(packet, TASK_PID, state->pid);
	if (name)
		proto_string(packet, TASK_PROCESS_NAME, name);
	proto_close(packet, process);
	close_descriptor(descriptors, start);
}

/* Perfetto keeps the first name of a process, so none is given before the end. */
static const struct group_state *obtain_group(struct descriptors *descriptors,
					      const struct track *track, int64_t time)
{
	const struct track_group *group = track->group;
	struct group_state **slot =
		(struct group_state **)slot_at(descriptors->groups, group->index);

	if (*slot)
		return *slot;
	uint64_t uuid = ++descriptors->last_uuid, pid = group->process ? group->process->id : 0;

	*slot = g_new(struct group_state, 1);
	**slot = (struct group_state){ uuid, is_on_kernel_machine(descriptors, track) && pid &&
							     pid <= INT32_MAX
						     ? (uint32_t)pid
						     : foreign_id(descriptors, group->id, uuid) };
	put_group(descriptors, *slot, NULL, time);
	return *slot;
}

/* Thread 0 is none to Perfetto. */
static bool is_thread(const struct track *track)
{
	return track->place && !track->place->is_lane && track->place->tid;
}

static bool is_kernel_thread(const struct descriptors *descriptors, const struct track *track)
{
	return is_on_kernel_machine(descriptors, track) && thread_has_own_ids(track->place);
}

static void put_thread(struct descriptors *descriptors, const struct track *track,
		       struct track_state *state, const char *name, int64_t time)
{
	struct buffer *packet = &descriptors->sequence->packet;
	const struct place *thread = track->place;

	if (!state->tid) {
		bool is_own = is_kernel_thread(descriptors, track);

		state->tid = is_own ? (uint32_t)thread->tid
				    : foreign_id(descriptors, track->id, state->uuid);
		state->pid = is_own && thread->process
				     ? (uint32_t)thread->process->id
				     : obtain_group(descriptors, track, time)->pid;
	}
	size_t start = open_descriptor(descriptors, state->uuid, time);
	size_t task = proto_open(packet, DESCRIPTOR_THREAD);
	g_autofree char *numbered =
		state->tid == thread->tid
			? NULL
			: g_strdup_printf("%s [%" PRIu64 "]", name ? name : "thread", thread->tid);

	proto_number(packet, TASK_PID, state->pid);
	proto_number(packet, TASK_TID, state->tid);
	if (numbered || name)
		proto_string(packet, TASK_THREAD_NAME, numbered ? numbered : name);
	proto_close(packet, task);
	close_descriptor(descriptors, start);
}

static void put_plain_track(struct descriptors *descriptors, const struct track *track,
			    uint64_t uuid, const char *name, int64_t time)
{
	struct buffer *packet = &descriptors->sequence->packet;
	uint64_t parent = obtain_group(descriptors, track, time)->uuid;
	size_t start = open_descriptor(descriptors, uuid, time);

	proto_number(packet, DESCRIPTOR_PARENT_UUID, parent);
	if (name)
		proto_string(packet, DESCRIPTOR_NAME, name);
	if (track->is_counter)
		proto_close(packet, proto_open(packet, DESCRIPTOR_COUNTER));
	close_descriptor(descriptors, start);
}

/*
 * A thread cannot change its process, and a kernel's state dump may tell that late. So such a
 * thread is described at the end, which Perfetto accepts since it sorts the whole file first.
 */
static NEVER_INLINE struct track_state *add_track(struct descriptors *descriptors,
						  const struct track *track, int64_t time)
{
	struct track_state *state = g_new0(struct track_state, 1);

	state->uuid = ++descriptors->last_uuid;
	if (!is_thread(track))
		put_plain_track(descriptors, track, state->uuid, track_name(track), time);
	else if (track->place->process || !is_kernel_thread(descriptors, track))
		put_thread(descriptors, track, state, track_name(track), time);
	return state;
}

static ALWAYS_INLINE struct track_state *obtain_track(struct descriptors *descriptors,
						      const struct track *track, int64_t time)
{
	void **slot = slot_at(descriptors->tracks, track->index);

	return *slot ? *slot : (*slot = add_track(descriptors, track, time));
}

uint64_t uuid_of_track(struct descriptors *descriptors, const struct track *track, int64_t time)
{
	return obtain_track(descriptors, track, time)->uuid;
}

uint64_t uuid_beside_track(struct descriptors *descriptors, const struct span *span)
{
	struct track_state *state = obtain_track(descriptors, span->track, span->begin);

	if (!state->side_tracks)
		state->side_tracks = g_array_new(FALSE, FALSE, sizeof(struct side_track));
	for (guint i = 0; i < state->side_tracks->len; i++) {
		struct side_track *side = &g_array_index(state->side_tracks, struct side_track, i);

		if (side->end <= span->begin) {
			side->end = span->end;
			return side->uuid;
		}
	}
	struct side_track side = { ++descriptors->last_uuid, span->end };
	const char *own = track_name(span->track);
	g_autofree char *name = g_strconcat(own ? own : "thread", " (overlapping)", NULL);

	put_plain_track(descriptors, span->track, side.uuid, name, span->begin);
	if (state->side_tracks->len == MOST_SIDE_TRACKS)
		g_array_remove_index(state->side_tracks, 0);
	g_array_append_val(state->side_tracks, side);
	return side.uuid;
}

void name_track(struct descriptors *descriptors, const struct track *track, const char *name)
{
	struct track_state *state = *slot_at(descriptors->tracks, track->index);

	if (state && is_thread(track))
		put_thread(descriptors, track, state, name, descriptors->sequence->time);
}

void name_group(struct descriptors *descriptors, const struct track *track, const char *name)
{
	int64_t time = descriptors->sequence->time;

	if (name)
		put_group(descriptors, obtain_group(descriptors, track, time), name, time);
}
