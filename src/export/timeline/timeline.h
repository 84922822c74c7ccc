/* Writes Trace Event JSON: processes and their tracks, instants, and slices that nest. */
#ifndef EXPORT_TIMELINE_TIMELINE_H
#define EXPORT_TIMELINE_TIMELINE_H

#include "export/buffer.h"

/* Viewers hold microseconds in a double, which keeps the nanoseconds of times below this. */
#define LONGEST_EXACT_TIME INT64_C(100000000000000)

struct process {
	uint32_t id;
	char *name;
};

struct track {
	struct process *process; /* fixed once anything is on the track */
	uint32_t id;
	char *name;
	bool is_used;
	int64_t last_time;
	GArray *open; /* of struct open_slice, the innermost last; NULL before the first */
};

/* The "name", "cat" and "args" of a trace event. The braces of "args" are left open. */
struct description {
	const char *text;
	size_t length;
};

struct open_slice {
	const void *opener; /* with `key`, how the caller knows it */
	uint64_t key;
	int64_t begin;
	bool may_touch;   /* another slice is likely to begin or end just where it ends */
	bool is_outlived; /* a slice around it has ended, at `cut` */
	int64_t cut;
	struct description description;
};

struct timeline {
	struct buffer out;
	bool has_events;
	uint64_t overlap_count;
	GPtrArray *processes, *tracks;
	GHashTable *process_ids, *track_ids;
	uint32_t last_invented_id;
};

void timeline_begin(struct timeline *timeline, const tsdl_sink *sink);
/* Ends what is open at `time`, names the tracks and frees them. The caller finishes `out`. */
void timeline_end(struct timeline *timeline, int64_t time, int64_t origin);

/* An id that is 0, taken, or too large for the viewers is replaced by an invented one. */
struct process *timeline_add_process(struct timeline *timeline, uint64_t id);
struct track *timeline_add_track(struct timeline *timeline, uint64_t id);

/* Times are nanoseconds. A track must have its process by now. */
void timeline_instant(struct timeline *timeline, struct track *track, int64_t time,
		      struct description description);
/* Copies the description. */
void timeline_open(struct timeline *timeline, struct track *track, struct open_slice slice);
/* Ends the open slice at `index`. `more` holds further arguments, each after a comma. */
void timeline_close(struct timeline *timeline, struct track *track, size_t index, int64_t time,
		    struct description more);
/* Ends the slices that are still open, marked as unfinished. */
void timeline_abandon(struct timeline *timeline, struct track *track, int64_t time);

static inline size_t open_count(const struct track *track)
{
	return track->open ? track->open->len : 0;
}

static inline struct open_slice *open_at(const struct track *track, size_t index)
{
	return &g_array_index(track->open, struct open_slice, index);
}

static inline struct description description_in(const struct buffer *buffer)
{
	return (struct description){ buffer->begin, buffer_size(buffer) };
}

#endif
