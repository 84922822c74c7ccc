/* What a timeline is made of, and the functions with which a file format receives it. */
#ifndef EXPORT_TIMELINE_ENCODER_H
#define EXPORT_TIMELINE_ENCODER_H

#include "analysis/slices.h"
#include "export/buffer.h"

/* Viewers hold microseconds in a double, which keeps the nanoseconds of times below this. */
#define LONGEST_EXACT_TIME INT64_C(100000000000000)

/* A process, or something that only groups tracks. Ids are unique, and have at most 31 bits. */
struct track_group {
	uint32_t id;
	const struct process *process; /* or NULL */
	char *name;                    /* if it is no process */
	bool is_described;
};

/* That of a thread, of a lane, or of what runs on a CPU. */
struct track {
	uint32_t id;
	struct track_group *group; /* set, for good, once anything is on the track */
	const struct place *place; /* NULL on a CPU's track */
	const struct cpu *cpu;     /* of that, or of a thread 0; otherwise NULL */
	bool is_used, is_described;
};

/* An instant, or the beginning of a slice. */
struct mark {
	tsdl_text title;
	tsdl_text category;
	const tsdl_event *event; /* whose fields are its arguments; NULL if it is not selected */
	const struct computed *computed;
};

enum span_shape {
	SPAN_NESTED,
	SPAN_OVERLAPPING, /* it ends after the slice around it, so it cannot be on its track */
	SPAN_UNFINISHED,  /* it nests, and lasts at least until `end` */
	SPAN_INSTANT,     /* only its beginning is left */
};

/* Times are nanoseconds from the timeline's origin, and `end` is never before `begin`. */
struct span {
	const struct track *track;
	int64_t begin, end;
	enum span_shape shape;
	bool may_touch; /* another span is likely to begin or end just where it ends */
};

/* The first member of an encoder's state. A slice arrives whole, when it ends. */
struct encoder {
	void (*put_instant)(struct encoder *encoder, const struct track *track, int64_t time,
			    const struct mark *mark);
	/* Returns what put_slice() needs of a beginning, in memory for g_free(). */
	void *(*keep_mark)(struct encoder *encoder, const struct mark *mark);
	/* `end` is the event that ends it, or NULL. */
	void (*put_slice)(struct encoder *encoder, const struct span *span, const void *kept_mark,
			  const tsdl_event *end);
	/* A thread other than 0 has run on a CPU. Its name may be NULL. */
	void (*put_run)(struct encoder *encoder, const struct span *span,
			const struct mention *thread);
	/* At the end, for what was used. `track` is the group's first. A name may be NULL. */
	void (*describe_group)(struct encoder *encoder, const struct track *track,
			       const char *name);
	void (*describe_track)(struct encoder *encoder, const struct track *track,
			       const char *name);
	/* Comes last. Adding `origin` to a time gives that of tsdl_event_time(). */
	void (*finish)(struct encoder *encoder, int64_t origin);
	/* Where it writes. The reading stops once this has an errno value. */
	struct buffer *out;
};

#endif
