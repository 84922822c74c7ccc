#include "reader/merge.h"

/* The windows of one thread stay in the cache if they can, and those of all threads in a budget. */
enum {
	CACHE_BUDGET = 512 << 10,
	MEMORY_BUDGET = 8 << 20,
	LARGEST_WINDOW = 128 << 10,
	EFFICIENT_WINDOW = 32 << 10,
	SMALLEST_WINDOW = 512,
};

static bool is_parked(const struct merge *merge, const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_END ||
	       (cursor->kind == TSDL_STEP_AGAIN && merge->workspace.is_following);
}

int64_t merge_key(const struct merge *merge, const struct cursor *cursor)
{
	if (is_parked(merge, cursor))
		return INT64_MAX;
	return merge->workspace.catalog->keeps_file_order ? INT64_MIN : cursor->key;
}

static long double estimate(const struct cursor *cursor)
{
	return time_base_estimate(&cursor->decoder.program->time, cursor->decoder.event.cycles);
}

static bool holds_overflow(const struct cursor *cursor)
{
	return cursor->kind == TSDL_STEP_EVENT && !cursor->decoder.event.has_time &&
	       cursor->decoder.program->time.clock;
}

/* Whether `first` comes before `second`, which has the same key. */
bool merge_breaks_tie(const struct merge *merge, size_t first, size_t second)
{
	const struct cursor *a = merge->cursors[first], *b = merge->cursors[second];
	const tsdl_stream *one = a->plan.stream, *other = b->plan.stream;

	if (is_parked(merge, a) != is_parked(merge, b))
		return is_parked(merge, b);
	if (!merge->workspace.catalog->keeps_file_order) {
		if (one->is_timed != other->is_timed)
			return other->is_timed;
		if (holds_overflow(a) != holds_overflow(b))
			return holds_overflow(b);
		if (holds_overflow(a) && estimate(a) != estimate(b))
			return estimate(a) < estimate(b);
		if (holds_overflow(a) && a->decoder.event.cycles != b->decoder.event.cycles &&
		    one->clock == other->clock)
			return a->decoder.event.cycles < b->decoder.event.cycles;
	}
	return one->trace != other->trace ? one->trace->index < other->trace->index
					  : first < second;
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
		cursor_step(merge->head);
		merge_replay(merge, merge_key(merge, merge->head));
	}
	merge->head_is_new = true;
}

void merge_open(struct merge *merge, const GArray *plans, unsigned threads)
{
	size_t count = MAX(plans->len, 1);
	size_t window_bytes = CLAMP(CACHE_BUDGET / count, EFFICIENT_WINDOW, LARGEST_WINDOW);

	window_bytes = CLAMP(MEMORY_BUDGET / threads / count, SMALLEST_WINDOW, window_bytes);
	if (!merge->cursors)
		event_init(&merge->taken, &merge->taken_count);
	merge->head_is_new = true;
	merge->cursors = g_renew(struct cursor *, merge->cursors, count);
	merge->losers = g_renew(struct contender, merge->losers, count);
	for (; merge->count < plans->len; merge->count++) {
		struct cursor *cursor = cursor_new(
			&merge->workspace, &g_array_index(plans, struct stream_plan, merge->count),
			window_bytes);

		merge->cursors[merge->count] = cursor;
		cursor->awake_since = g_get_monotonic_time();
		cursor_step_fully(cursor);
	}
	merge_rebuild(merge);
}

void merge_close(struct merge *merge)
{
	if (!merge->cursors)
		return;
	event_clear(&merge->taken);
	while (merge->count)
		cursor_free(merge->cursors[--merge->count]);
	g_clear_pointer(&merge->cursors, g_free);
	g_clear_pointer(&merge->losers, g_free);
	merge->head = NULL;
}

static void keep_error(struct merge *merge, tsdl_diagnostic **diagnostic)
{
	const tsdl_diagnostic *kept = merge->skipped_error;

	if (!*diagnostic || (*diagnostic)->severity != TSDL_SEVERITY_ERROR ||
	    (kept &&
	     (kept->check == CHECK_READ_FAILED || (*diagnostic)->check != CHECK_READ_FAILED)))
		return;
	diagnostic_free(merge->skipped_error);
	merge->skipped_error = g_steal_pointer(diagnostic);
}

static struct passed_event skip_cursor(struct merge *merge, struct cursor *cursor, int64_t key)
{
	struct stream_decoder *decoder = &cursor->decoder;
	const struct time_base *time = NULL;
	struct passed_event last = { 0 };
	uint64_t cycles = 0;

	for (; cursor->kind != TSDL_STEP_END && cursor->key < key; cursor_step(cursor)) {
		if (cursor->kind != TSDL_STEP_EVENT) {
			keep_error(merge, &decoder->notice.diagnostic);
			continue;
		}
		if (decoder->event.has_time)
			last = (struct passed_event){ true, cursor->key, decoder->event.time,
						      decoder->event.cycles };
		if (time != &decoder->program->time) {
			time = &decoder->program->time;
			cycles = time_base_cycles_before(time, key);
		}
		if (!cursor->filters && stream_skip_quickly(decoder, cycles) && time->clock) {
			int64_t ns = time_base_safe(time, decoder->clock);

			cursor->key = MAX(cursor->key, ns);
			last = (struct passed_event){ true, cursor->key, ns, decoder->clock };
		}
	}
	return last;
}

struct passed_event merge_skip_to(struct merge *merge, int64_t key)
{
	struct passed_event last = { 0 };
	size_t last_index = 0;

	for (size_t i = 0; i < merge->count; i++) {
		struct passed_event own = skip_cursor(merge, merge->cursors[i], key);
		size_t trace = merge->cursors[i]->plan.stream->trace->index;

		if (own.exists &&
		    (!last.exists || own.key > last.key ||
		     (own.key == last.key &&
		      trace >= merge->cursors[last_index]->plan.stream->trace->index))) {
			last = own;
			last_index = i;
		}
	}
	merge_rebuild(merge);
	return last;
}
