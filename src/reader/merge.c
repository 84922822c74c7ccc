#include "reader/merge.h"

/* All windows together stay in the cache if they can, and always in a budget. */
enum {
	CACHE_BUDGET = 512 << 10,
	MEMORY_BUDGET = 4 << 20, /* blocks take half as much again */
	EFFICIENT_WINDOW = 32 << 10,
	SMALLEST_WINDOW = 512,
	SHORT_MERGES = 16,
	NEAR_ROWS = 16,
};

static bool is_parked(const struct merge *merge, const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_END ||
	       (cursor->kind == TSDL_STEP_AGAIN && merge->workspace.catalog->is_following);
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

/* Whether the cursor at `first` comes before the one at `second`, which has the same key. */
static bool wins_tie(const struct merge *merge, size_t first, size_t second)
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

static bool precedes(const struct merge *merge, struct contender one, struct contender other)
{
	return one.key != other.key ? one.key < other.key : wins_tie(merge, one.index, other.index);
}

static struct contender contender_at(const struct merge *merge, size_t index)
{
	return (struct contender){ merge_key(merge, merge->cursors[index]), index };
}

/* In a heap of `size`, node i comes before its children, 2i + 1 and 2i + 2. */
static void sift_down(const struct merge *merge, size_t size, size_t node, struct contender own)
{
	struct contender *heap = merge->heap;

	for (size_t child; (child = 2 * node + 1) < size; node = child) {
		child += child + 1 < size && precedes(merge, heap[child + 1], heap[child]);
		if (!precedes(merge, heap[child], own))
			break;
		heap[node] = heap[child];
	}
	heap[node] = own;
}

static void sift_up(const struct merge *merge, size_t node, struct contender own)
{
	struct contender *heap = merge->heap;

	for (; node && precedes(merge, own, heap[(node - 1) / 2]); node = (node - 1) / 2)
		heap[node] = heap[(node - 1) / 2];
	heap[node] = own;
}

void merge_rebuild(struct merge *merge)
{
	for (size_t i = merge->count; i--;)
		sift_down(merge, merge->count, i, contender_at(merge, i));
	if (merge->count)
		merge->head = merge->cursors[merge->heap->index];
}

static void sift_head(struct merge *merge)
{
	sift_down(merge, merge->count, 0, contender_at(merge, merge->heap->index));
	merge->head = merge->cursors[merge->heap->index];
}

void merge_advance(struct merge *merge)
{
	if (merge->head) {
		cursor_advance(merge->head);
		sift_head(merge);
	}
	merge->head_is_new = true;
}

/* Whether its rows take their places by their own times, unlike those that have stepped back. */
static bool is_in_time_order(const struct merge *merge, const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_EVENT && cursor->block.has_times &&
	       cursor->next->time == cursor->key && !merge->workspace.catalog->keeps_file_order;
}

/* The cursor's first row that is not before `time`. With many streams that is a near one. */
static const struct timed_row *first_from(const struct cursor *cursor, int64_t time)
{
	const struct timed_row *begin = cursor->next;
	size_t count = cursor->end - begin;

	if (count > NEAR_ROWS && begin[NEAR_ROWS].time >= time)
		count = NEAR_ROWS;
	for (; count > 1; count -= count / 2)
		begin += begin[count / 2].time < time ? count / 2 : 0;
	return begin + (begin->time < time);
}

static const struct timed_row *first_after(const struct cursor *cursor, int64_t time)
{
	return time == INT64_MAX ? cursor->end : first_from(cursor, time + 1);
}

/* Takes the cursor's rows before `end`. */
static struct run take_run(struct cursor *cursor, const struct timed_row *end)
{
	struct run run = { cursor->next, end };

	cursor->next = end;
	cursor->key = MAX(cursor->key, MIN(cursor->next, cursor->end - 1)->time);
	return run;
}

/* Its rows up to its key all have that key, so no other stream comes between them. */
static struct run take_from_head(struct merge *merge)
{
	struct cursor *head = merge->head;
	struct run run = take_run(head, merge->workspace.catalog->keeps_file_order
						? head->end
						: first_after(head, head->key));

	merge->head_is_new = head->next < head->end;
	if (merge->head_is_new)
		sift_head(merge);
	return run;
}

/*
 * The bound is the first place at which a block ends or another step comes. The cursors that have
 * rows up to it leave the heap, to the room that this frees at its end, and come back afterwards.
 */
static struct run take_from_all(struct merge *merge, int64_t until)
{
	struct contender *heap = merge->heap, bound = { until, SIZE_MAX };
	size_t size = merge->count;

	while (size && heap->key <= bound.key) {
		struct contender top = *heap, last = top;
		const struct cursor *cursor = merge->cursors[top.index];
		bool joins = is_in_time_order(merge, cursor);

		if (joins)
			last.key = cursor->end[-1].time;
		if (bound.index == SIZE_MAX ? last.key <= until : precedes(merge, last, bound))
			bound = last;
		if (!joins || (bound.index != SIZE_MAX && bound.index != top.index &&
			       precedes(merge, bound, top)))
			break;
		size--;
		sift_down(merge, size, 0, heap[size]);
		heap[size] = top;
	}
	for (; size < merge->count; size++) {
		size_t index = heap[size].index;
		struct cursor *cursor = merge->cursors[index];
		const struct timed_row *end = first_from(cursor, bound.key);

		if (end < cursor->end && end->time == bound.key &&
		    (bound.index == SIZE_MAX || index == bound.index ||
		     wins_tie(merge, index, bound.index)))
			end = first_after(cursor, bound.key);
		runs_add(&merge->runs, take_run(cursor, end));
		sift_up(merge, size, contender_at(merge, index));
	}
	merge->head = merge->cursors[heap->index];
	merge->head_is_new =
		merge->head->kind != TSDL_STEP_EVENT || merge->head->next < merge->head->end;
	return runs_merge(&merge->runs);
}

void merge_rows(struct merge *merge, int64_t until)
{
	merge->first_key = merge->head->key;
	if (merge->short_merges) {
		merge->short_merges--;
		until = merge->first_key;
	}

	struct run run = is_in_time_order(merge, merge->head)
				 ? take_from_all(merge, MAX(until, merge->first_key))
				 : take_from_head(merge);

	merge->next = run.begin;
	merge->end = run.end;
}

size_t merge_take(struct merge *merge, struct timed_row *rows, size_t most)
{
	if (merge->next == merge->end)
		merge_rows(merge, merge->workspace.catalog->is_following
					  ? merge->workspace.horizon.safe
					  : INT64_MAX);

	size_t count = MIN(most, (size_t)(merge->end - merge->next));

	memcpy(rows, merge->next, count * sizeof *rows);
	merge->next += count;
	return count;
}

void merge_unread(struct merge *merge)
{
	merge->short_merges = SHORT_MERGES;
	if (merge->next == merge->end)
		return;
	while (merge->next < merge->end) {
		const struct timed_row *timed = --merge->end;
		struct cursor *cursor = merge->cursors[row_stream(timed->row)->index];

		cursor->next--;
		cursor->key = MAX(merge->first_key, timed->time);
	}
	merge->head_is_new = true;
	merge_rebuild(merge);
}

void merge_open(struct merge *merge, const GArray *plans)
{
	size_t count = MAX(plans->len, 1);
	size_t window_bytes = CLAMP(CACHE_BUDGET / count, EFFICIENT_WINDOW, LARGEST_WINDOW);

	window_bytes = CLAMP(MEMORY_BUDGET / count, SMALLEST_WINDOW, window_bytes);
	merge->head_is_new = true;
	merge->cursors = g_renew(struct cursor *, merge->cursors, count);
	merge->heap = g_renew(struct contender, merge->heap, count);
	for (; merge->count < plans->len; merge->count++) {
		struct cursor *cursor = cursor_new(
			&merge->workspace, &g_array_index(plans, struct stream_plan, merge->count),
			window_bytes);

		merge->cursors[merge->count] = cursor;
		if (merge->marks)
			cursor_advance_past(cursor, &merge->marks[merge->count]);
		else
			cursor_advance(cursor);
	}
	merge_rebuild(merge);
}

void merge_forget_trace(struct merge *merge, const tsdl_trace *trace)
{
	size_t kept = 0;

	for (size_t i = 0; i < merge->count; i++)
		if (merge->cursors[i]->plan.stream->trace == trace)
			cursor_free(merge->cursors[i]);
		else
			merge->cursors[kept++] = merge->cursors[i];
	merge->count = kept;
	merge->head = NULL;
	/* It has kept something for each class, and learns again what it still needs. */
	g_clear_pointer(&merge->workspace.sieve, sieve_free);
}

void merge_close(struct merge *merge)
{
	if (!merge->cursors)
		return;
	while (merge->count)
		cursor_free(merge->cursors[--merge->count]);
	g_clear_pointer(&merge->cursors, g_free);
	g_clear_pointer(&merge->heap, g_free);
	runs_clear(&merge->runs);
	merge->next = merge->end = NULL;
	merge->head = NULL;
}
