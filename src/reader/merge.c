#include "reader/merge.h"

/* All windows together stay in the cache if they can, and always in a budget. */
enum {
	CACHE_BUDGET = 512 << 10,
	MEMORY_BUDGET = 8 << 20,
	EFFICIENT_WINDOW = 32 << 10,
	SMALLEST_WINDOW = 512,
};

static bool is_parked(const struct merge *merge, const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_END ||
	       (cursor->kind == TSDL_STEP_AGAIN && merge->workspace.is_following);
}

/* Where the cursor stands in the merge, whatever it holds. */
static int64_t merge_key(const struct merge *merge, const struct cursor *cursor)
{
	if (is_parked(merge, cursor))
		return INT64_MAX;
	return merge->workspace.catalog->keeps_file_order ? INT64_MIN : cursor->key;
}

static long double estimate(const struct cursor *cursor)
{
	return time_base_estimate(&cursor->decoder.program->time, cursor->next->row->cycles);
}

static bool holds_overflow(const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_EVENT && !cursor->block.has_times &&
	       cursor->decoder.program->time.clock;
}

bool stream_precedes(const tsdl_stream *one, const tsdl_stream *other)
{
	if (one->is_timed != other->is_timed)
		return other->is_timed;
	return one->trace != other->trace ? one->trace->index < other->trace->index
					  : one->index < other->index;
}

bool merge_breaks_tie(const struct merge *merge, size_t first, size_t second)
{
	const struct cursor *a = merge->cursors[first], *b = merge->cursors[second];
	const tsdl_stream *one = a->plan.stream, *other = b->plan.stream;

	if (is_parked(merge, a) != is_parked(merge, b))
		return is_parked(merge, b);
	if (merge->workspace.catalog->keeps_file_order)
		return one->trace != other->trace ? one->trace->index < other->trace->index
						  : first < second;
	if (one->is_timed == other->is_timed && (holds_overflow(a) || holds_overflow(b))) {
		if (holds_overflow(a) != holds_overflow(b))
			return holds_overflow(b);
		if (estimate(a) != estimate(b))
			return estimate(a) < estimate(b);
		if (a->next->row->cycles != b->next->row->cycles && one->clock == other->clock)
			return a->next->row->cycles < b->next->row->cycles;
	}
	return stream_precedes(one, other);
}

static struct contender play(struct merge *merge, size_t node)
{
	if (node >= merge->count)
		return (struct contender){ merge_key(merge, merge->cursors[node - merge->count]),
					   node - merge->count };

	struct contender left = play(merge, 2 * node), right = play(merge, 2 * node + 1);
	bool left_wins = left.key == right.key ? merge_breaks_tie(merge, left.index, right.index)
					       : left.key < right.key;

	merge->losers[node] = left_wins ? right : left;
	return left_wins ? left : right;
}

void merge_rebuild(struct merge *merge)
{
	if (!merge->count)
		return;
	merge->head_index = play(merge, 1).index;
	merge->head = merge->cursors[merge->head_index];
}

void merge_advance(struct merge *merge)
{
	if (merge->head) {
		cursor_advance(merge->head);

		struct contender moved = { merge_key(merge, merge->head), merge->head_index };

		merge->head_index = merge_replay(merge, moved).index;
		merge->head = merge->cursors[merge->head_index];
	}
	merge->head_is_new = true;
}

/* For a head that has no rival. */
static size_t take_in_a_row(struct merge *merge, struct timed_row *rows, size_t most)
{
	struct cursor *cursor = merge->head;
	size_t count = MIN(most, (size_t)(cursor->end - cursor->next));

	memcpy(rows, cursor->next, count * sizeof *rows);
	cursor->next += count;
	merge->head_is_new = cursor->next < cursor->end;
	if (merge->head_is_new)
		cursor->key = MAX(cursor->key, cursor->next->time);
	return count;
}

size_t merge_take(struct merge *merge, struct timed_row *rows, size_t most)
{
	if (merge->count == 1 || merge->workspace.catalog->keeps_file_order)
		return take_in_a_row(merge, rows, most);

	/* Stores to a copy that nothing else can see need not be made for each row. */
	struct merge own = *merge;
	size_t count = 0;

	do
		rows[count++] = *merge_take_one(&own);
	while (own.head_is_new && count < most && own.head->kind == TSDL_STEP_EVENT);
	*merge = own;
	return count;
}

void merge_open(struct merge *merge, const GArray *plans)
{
	size_t count = MAX(plans->len, 1);
	size_t window_bytes = CLAMP(CACHE_BUDGET / count, EFFICIENT_WINDOW, LARGEST_WINDOW);

	window_bytes = CLAMP(MEMORY_BUDGET / count, SMALLEST_WINDOW, window_bytes);
	merge->head_is_new = true;
	merge->cursors = g_renew(struct cursor *, merge->cursors, count);
	merge->losers = g_renew(struct contender, merge->losers, count);
	for (; merge->count < plans->len; merge->count++) {
		struct cursor *cursor = cursor_new(
			&merge->workspace, &g_array_index(plans, struct stream_plan, merge->count),
			window_bytes);

		merge->cursors[merge->count] = cursor;
		cursor->awake_since = g_get_monotonic_time();
		cursor_advance(cursor);
	}
	merge_rebuild(merge);
}

void merge_close(struct merge *merge)
{
	if (!merge->cursors)
		return;
	while (merge->count)
		cursor_free(merge->cursors[--merge->count]);
	g_clear_pointer(&merge->cursors, g_free);
	g_clear_pointer(&merge->losers, g_free);
	merge->head = NULL;
}
