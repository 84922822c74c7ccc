/* Merges the cursors of all streams by time, in a tree of losers. */
#ifndef READER_MERGE_H
#define READER_MERGE_H

#include "reader/cursor.h"

struct contender {
	int64_t key;
	size_t index;
};

struct merge {
	struct cursor *head; /* holds the next step; one that has ended if all have */
	bool head_is_new;    /* its step has not been taken yet */
	size_t head_index;
	size_t count;
	struct cursor **cursors; /* by the index of their stream */
	struct contender
		*losers; /* node i has the children 2i and 2i + 1; cursor i is leaf count + i */
	tsdl_event taken;
	uint64_t taken_count;
	tsdl_diagnostic *skipped_error; /* a failed read if there was one; the owner frees it */
	struct workspace workspace;
};

/* The last event that a skip has passed, in merged order. */
struct passed_event {
	bool exists;
	int64_t key;
	int64_t time;
	uint64_t cycles;
};

/* Makes a cursor for each plan that has none yet, and finds the head. `threads` share the memory.
 */
void merge_open(struct merge *merge, const GArray *plans, unsigned threads);
void merge_close(struct merge *merge);
/* After any cursors have moved. */
void merge_rebuild(struct merge *merge);
/* Passes every step whose key is less than `key`, without merging them. */
struct passed_event merge_skip_to(struct merge *merge, int64_t key);

bool merge_breaks_tie(const struct merge *merge, size_t first, size_t second);
/* Where the cursor stands in the merge, whatever it holds. */
int64_t merge_key(const struct merge *merge, const struct cursor *cursor);

/* Lets the head, which now has `key`, play its way up the tree. */
static ALWAYS_INLINE void merge_replay(struct merge *merge, int64_t key)
{
	size_t index = merge->head_index;

	for (size_t node = (merge->count + index) / 2; node; node /= 2) {
		struct contender *rival = &merge->losers[node];
		bool loses = rival->key < key;

		if (G_UNLIKELY(rival->key == key))
			loses = merge_breaks_tie(merge, rival->index, index);
		/* Who wins cannot be predicted, so the swap is made with masks instead of a branch.
		 */
		uint64_t keys = ((uint64_t)rival->key ^ (uint64_t)key) & -(uint64_t)loses;
		size_t indexes = (rival->index ^ index) & -(size_t)loses;

		rival->key = (int64_t)((uint64_t)rival->key ^ keys);
		rival->index ^= indexes;
		key = (int64_t)((uint64_t)key ^ keys);
		index ^= indexes;
	}
	merge->head_index = index;
	merge->head = merge->cursors[index];
}

/* Moves the head on from a step that has been taken. */
void merge_advance(struct merge *merge);

/*
 * Takes the head's event, and moves the head on at once if that leaves the event's bytes alone.
 * Finding the next event is a long chain of loads, which then overlaps the caller's work on this
 * one. Not for a reader that keeps the order of files.
 */
static ALWAYS_INLINE const tsdl_event *merge_take_event(struct merge *merge)
{
	struct cursor *cursor = merge->head;
	tsdl_event *own = &cursor->decoder.event, *taken = &merge->taken;

	merge->taken_count++;
	event_move(taken, own);
	if (G_LIKELY(!cursor->filters && stream_step_quickly(&cursor->decoder)))
		merge_replay(merge, cursor->key = MAX(cursor->key, own->time));
	else
		merge->head_is_new = false;
	return taken;
}

#endif
