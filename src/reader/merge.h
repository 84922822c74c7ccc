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
	struct workspace workspace;
};

/* Makes a cursor for each plan that has none yet, and finds the head. */
void merge_open(struct merge *merge, const GArray *plans);
void merge_close(struct merge *merge);
/* After any cursors have moved. */
void merge_rebuild(struct merge *merge);
/* Moves the head on from a step that has been taken. */
void merge_advance(struct merge *merge);
/*
 * Takes the rows that come next, if the head holds events: at least one, and at most `most`. It
 * stops at any other step, and after the last row of a block, since only a later merge_advance()
 * moves a window.
 */
size_t merge_take(struct merge *merge, struct timed_row *rows, size_t most);

/* The order of two streams at equal times. */
bool stream_precedes(const tsdl_stream *one, const tsdl_stream *other);
/* Whether the cursor at `first` comes before the one at `second`, which has the same key. */
bool merge_breaks_tie(const struct merge *merge, size_t first, size_t second);

/* Lets a cursor play its way up the tree, and returns the winner. */
static ALWAYS_INLINE struct contender merge_replay(const struct merge *merge, struct contender own)
{
	struct contender *losers = merge->losers;

	for (size_t node = (merge->count + own.index) / 2; node; node /= 2) {
		struct contender rival = losers[node];
		bool loses = rival.key < own.key;

		if (G_UNLIKELY(rival.key == own.key))
			loses = merge_breaks_tie(merge, rival.index, own.index);
		/* Who wins cannot be predicted, so masks make the swap instead of a branch. */
		uint64_t keys = ((uint64_t)rival.key ^ (uint64_t)own.key) & -(uint64_t)loses;
		size_t indexes = (rival.index ^ own.index) & -(size_t)loses;

		losers[node].key = (int64_t)((uint64_t)rival.key ^ keys);
		losers[node].index = rival.index ^ indexes;
		own.key = (int64_t)((uint64_t)own.key ^ keys);
		own.index ^= indexes;
	}
	return own;
}

/* Takes the head's next row. Not for a reader that keeps the order of files. */
static ALWAYS_INLINE const struct timed_row *merge_take_one(struct merge *merge)
{
	struct cursor *cursor = merge->head;
	const struct timed_row *taken = cursor->next++;

	if (G_UNLIKELY(cursor->next == cursor->end)) {
		merge->head_is_new = false;
		return taken;
	}
	cursor->key = MAX(cursor->key, taken[1].time);
	merge->head_index =
		merge_replay(merge, (struct contender){ cursor->key, merge->head_index }).index;
	merge->head = merge->cursors[merge->head_index];
	return taken;
}

#endif
