/*
 * The rival ways to read a stream without packets, up to the place that a pass has reached. They
 * form a tree of events, whose root is the last one that is certain.
 */
#ifndef DECODE_READINGS_H
#define DECODE_READINGS_H

#include "decode/evidence.h"

/* The last event of one reading. */
struct reading_end {
	GNode node; /* its parent is the event before it */
	struct sighting event;
	uint64_t next; /* the place of a following event */
	unsigned phase;
	int64_t score;
	struct pace pace;
	uint64_t step_back;
	uint64_t gaps; /* in the reading so far */
	bool follows_gap;
	bool is_cut; /* no event: the stream ends inside it */

	/* If an event decodes at `next`: where that ends, and its evidence. */
	uint64_t successor_end;
	int successor_evidence;

	GSequenceIter *open; /* until the pass reaches `next` */
};

struct readings {
	struct reading_end *root;
	GSequence *open;            /* of links, by `next` */
	GPtrArray *arrived;         /* the links whose `next` is the current place */
	struct reading_end *anchor; /* the best one that ended earlier, where a gap would start */
	struct reading_end
		*origin; /* no event at all: a second anchor, until some time is confirmed */
};

static inline struct reading_end *parent_of(const struct reading_end *link)
{
	return (struct reading_end *)link->node.parent;
}

/* The root is no event. The first one may start at `first_place`. */
void readings_init(struct readings *readings, uint64_t first_place, struct pace pace);
void readings_clear(struct readings *readings);
void readings_add(struct readings *readings, struct reading_end *parent,
		  const struct reading_end *content);
struct reading_end *readings_first_open(const struct readings *readings);
/* Fills `arrived`, and returns the first link that is still open, or NULL. */
const struct reading_end *readings_arrive(struct readings *readings, uint64_t place);
/* Moves the anchor to a better arrival, and frees the readings that end here for good. */
void readings_leave_place(struct readings *readings);
/* The best of the open and the arrived links, or NULL. */
struct reading_end *readings_best_unended(const struct readings *readings);
/* If the anchor is in the branch, it becomes NULL. */
void readings_free_branch(struct readings *readings, struct reading_end *top);
/* Frees all readings that do not hold this event. */
void readings_decide(struct readings *readings, struct reading_end *chosen);
/* The event after the root, if all readings have the same. */
struct reading_end *readings_agreed(const struct readings *readings);
void readings_move_root(struct readings *readings, struct reading_end *agreed);

#endif
