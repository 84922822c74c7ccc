/* What a timeline is made of, and the functions with which a file format receives it. */
#ifndef EXPORT_TIMELINE_ENCODER_H
#define EXPORT_TIMELINE_ENCODER_H

#include "analysis/slices.h"
#include "analysis/statistics/table.h"
#include "export/buffer.h"

/* Viewers hold microseconds in a double, which keeps the nanoseconds of times below this. */
#define LONGEST_EXACT_TIME INT64_C(100000000000000)

/* A process, or something that only groups tracks. Ids are unique, and have at most 31 bits. */
struct track_group {
	size_t index; /* groups and tracks each count from 0 */
	uint32_t id;
	const struct process *process; /* or NULL */
	char *name;                    /* if it is no process */
	bool is_described;
};

/* That of a thread, of a lane, of what runs on a CPU, or one that only has a name. */
struct track {
	size_t index;
	uint32_t id;
	struct track_group *group;     /* set, for good, once anything is on the track */
	const struct place *place;     /* of a thread or a lane; otherwise NULL */
	const struct cpu *cpu;         /* of a CPU's track, or of a thread 0; otherwise NULL */
	const struct machine *machine; /* or NULL */
	char *name;                    /* if it has neither a place nor a CPU */
	bool is_counter;
	bool is_used, is_described;
};

/* The latest, or NULL. */
static inline const char *track_name(const struct track *track)
{
	return track->place && track->place->name ? track->place->name
	       : track->cpu                       ? track->cpu->name
						  : track->name;
}

/* An argument that is no field. */
struct note {
	const char *name;
	const char *text; /* NULL if it is a number */
	int64_t number;
};

/* An instant, or the beginning of a slice. */
struct mark {
	tsdl_text title;
	tsdl_text category;
	const tsdl_event *event; /* whose fields are its arguments; NULL if it is not selected */
	const struct computed *computed; /* NULL if it stands for no row */
	const struct note *notes;
	size_t note_count;
	bool is_titled_by_class; /* as all such marks of its event's class are */
};

enum span_shape {
	SPAN_WHOLE,
	SPAN_UNFINISHED, /* it lasts at least until `end` */
	SPAN_INSTANT,    /* only its beginning is left */
};

/* Times are nanoseconds from the timeline's origin, and 0 <= `begin` <= `end`. */
struct span {
	const struct track *track;
	int64_t begin, end;
	enum span_shape shape;
	bool is_aside;  /* it does not nest with the others of its track, so it cannot be there */
	bool may_touch; /* another span is likely to begin or end just where it ends */
};

/* The first member of an encoder's state. A slice arrives whole, when it ends. */
struct timeline_encoder {
	void (*put_instant)(struct timeline_encoder *encoder, const struct track *track,
			    int64_t time, const struct mark *mark);
	/* Returns what put_slice() needs of a beginning, in memory for g_free(). */
	void *(*keep_mark)(struct timeline_encoder *encoder, const struct mark *mark);
	/* `end` is the event that ends it, or NULL. */
	void (*put_slice)(struct timeline_encoder *encoder, const struct span *span,
			  const void *kept_mark, const tsdl_event *end);
	/*
	 * NULL, unless the format nests slices that begin at one time by their order in the file.
	 * Then put_slice() gets no mark for an inner one, which comes here after the outer one.
	 */
	void (*put_beginning)(struct timeline_encoder *encoder, const struct span *span,
			      const void *kept_mark);
	/* A finite number, on a counter's track. */
	void (*put_sample)(struct timeline_encoder *encoder, const struct track *track,
			   int64_t time, const tsdl_cell *value);
	/*
	 * May be NULL. It is offered each row in the selected time. True if the format has a form
	 * of its own for that, which replaces the instant and the run.
	 */
	bool (*take_row)(struct timeline_encoder *encoder, const struct moment *moment,
			 int64_t time);
	/* A thread other than 0 has run on a CPU. Its name may be NULL. */
	void (*put_run)(struct timeline_encoder *encoder, const struct span *span,
			const struct mention *thread);
	/* At the end, for what was used. `track` is the group's first. A name may be NULL. */
	void (*describe_group)(struct timeline_encoder *encoder, const struct track *track,
			       const char *name);
	void (*describe_track)(struct timeline_encoder *encoder, const struct track *track,
			       const char *name);
	/* Comes last. Adding `origin` to a time gives that of tsdl_event_time(). */
	void (*finish)(struct timeline_encoder *encoder, int64_t origin);
	/* Where it writes. The reading stops once this has an errno value. */
	struct buffer *out;
	bool holds_dates; /* its times stay exact beyond LONGEST_EXACT_TIME */
	/* It gets no run that another thread's switch ends; statistics count none of those. */
	bool omits_doubtful_runs;
};

#endif
