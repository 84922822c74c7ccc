/* Decides where and when each slice is drawn, so that those on one track nest as viewers need. */
#ifndef EXPORT_TIMELINE_DRAWING_H
#define EXPORT_TIMELINE_DRAWING_H

#include "export/timeline/tracks.h"

/* An open slice that may be drawn: the `data` of a `struct slice`. */
struct drawing {
	void *kept_mark;
	int64_t begin;
	bool may_touch;
	bool is_moved;         /* it begins before the timeline's origin */
	const struct cpu *cpu; /* of its beginning */

	/* The rest is the canvas's own. */
	bool is_aside;
	bool is_tied;     /* it begins just when another slice of its place began or ended */
	bool is_outlived; /* a slice around it has ended, at `cut` */
	int64_t cut;
	uint32_t nesting;
	GSList *followers; /* ended slices that begin just when it does, the outermost first */
};

struct canvas {
	struct timeline_encoder *encoder;
	struct tracks *tracks;
	GArray *latest; /* by the index of a place: when a slice last began or ended on it */
};

void canvas_init(struct canvas *canvas, struct timeline_encoder *encoder, struct tracks *tracks);
void canvas_clear(struct canvas *canvas);

/* Takes the mark. `slice` is the innermost of its place. */
void canvas_open(struct canvas *canvas, const struct place *place, struct slice *slice,
		 const struct drawing *drawing);
/* Draws the slice at `depth`, up to `end`. `event` ends it, or is NULL. */
void canvas_close(struct canvas *canvas, const struct stack *stack, size_t depth, int64_t end,
		  bool is_whole, const tsdl_event *event);
/* Forgets it instead. */
void canvas_erase(struct canvas *canvas, const struct stack *stack, size_t depth);
/* As a listener's abandon(). `last_time` is the timeline's. */
void canvas_abandon(struct canvas *canvas, const struct stack *stack, enum abandonment why,
		    int64_t time, int64_t last_time);

#endif
