#include "reader/runs.h"

#include "reader/catalog.h"

bool stream_precedes(const tsdl_stream *one, const tsdl_stream *other)
{
	if (one->is_timed != other->is_timed)
		return other->is_timed;
	return one->trace != other->trace ? one->trace->index < other->trace->index
					  : one->index < other->index;
}

void runs_add(struct runs *runs, struct run run)
{
	if (runs->count == runs->capacity) {
		runs->capacity = 2 * runs->capacity + 2;
		runs->items = g_renew(struct run, runs->items, runs->capacity);
	}
	runs->items[runs->count++] = run;
}

/* All ones if `b` comes before `a`. That cannot be predicted, so masks stand in for branches. */
static ALWAYS_INLINE uintptr_t comes_before(const struct timed_row *b, const struct timed_row *a)
{
	if (G_UNLIKELY(a->time == b->time))
		return -(uintptr_t)stream_precedes(row_stream(b->row), row_stream(a->row));
	return -(uintptr_t)(b->time < a->time);
}

static ALWAYS_INLINE const struct timed_row *choose(uintptr_t mask, const struct timed_row *if_set,
						    const struct timed_row *if_clear)
{
	uintptr_t chosen = (uintptr_t)if_clear ^ (((uintptr_t)if_clear ^ (uintptr_t)if_set) & mask);

	return (const struct timed_row *)chosen; /* NOLINT(*-int-to-ptr) */
}

/*
 * Each choice waits for the one before it, so this works from both ends at once. Neither end can
 * run out within as many steps as the shorter run has rows.
 */
static struct run merge_two(struct run a, struct run b, struct timed_row *room)
{
	struct run merged = { room, room + (a.end - a.begin) + (b.end - b.begin) };
	struct timed_row *front = room, *back = room + (merged.end - merged.begin);

	while (a.begin < a.end && b.begin < b.end) {
		for (ptrdiff_t steps = MIN(a.end - a.begin, b.end - b.begin); steps; steps--) {
			uintptr_t b_is_first = comes_before(b.begin, a.begin);
			uintptr_t a_is_last = comes_before(b.end - 1, a.end - 1);

			*front++ = *choose(b_is_first, b.begin, a.begin);
			b.begin -= (intptr_t)b_is_first;
			a.begin += 1 + (intptr_t)b_is_first;
			*--back = choose(a_is_last, a.end, b.end)[-1];
			a.end += (intptr_t)a_is_last;
			b.end -= 1 + (intptr_t)a_is_last;
		}
	}
	for (const struct timed_row *rest = a.begin < a.end ? a.begin : b.begin; front < back;)
		*front++ = *rest++;
	return merged;
}

/* One run stays where it is; the merge of more lies in `room`. */
static struct run merge_all(const struct run *items, size_t count, struct timed_row *room,
			    struct timed_row *spare)
{
	if (count == 1)
		return *items;
	struct run first = merge_all(items, count / 2, spare, room);
	size_t length = first.end - first.begin;

	return merge_two(
		first,
		merge_all(items + count / 2, count - count / 2, spare + length, room + length),
		room);
}

struct run runs_merge(struct runs *runs)
{
	size_t count = runs->count, rows = 0;

	runs->count = 0;
	if (count == 1)
		return *runs->items;
	for (size_t i = 0; i < count; i++)
		rows += runs->items[i].end - runs->items[i].begin;
	if (rows > runs->room_rows) {
		g_free(runs->room);
		runs->room_rows = MAX(rows, 2 * runs->room_rows);
		runs->room = g_new(struct timed_row, 2 * runs->room_rows);
	}
	return merge_all(runs->items, count, runs->room, runs->room + runs->room_rows);
}

void runs_clear(struct runs *runs)
{
	g_free(runs->items);
	g_free(runs->room);
	*runs = (struct runs){ 0 };
}
