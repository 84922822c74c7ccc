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

static struct timed_row *copy_run(struct timed_row *out, struct run run)
{
	memcpy(out, run.begin, (run.end - run.begin) * sizeof *out);
	return out + (run.end - run.begin);
}

static struct run merge_two(struct run one, struct run other, struct timed_row *room)
{
	const struct timed_row *a = one.begin, *b = other.begin;
	struct timed_row *out = room;

	while (a < one.end && b < other.end) {
		size_t takes_b = b->time < a->time;

		if (G_UNLIKELY(a->time == b->time))
			takes_b = stream_precedes(row_stream(b->row), row_stream(a->row));
		/* Which comes first cannot be predicted, so nothing branches on it. */
		*out++ = *(takes_b ? b : a);
		b += takes_b;
		a += 1 - takes_b;
	}
	out = copy_run(out, (struct run){ a, one.end });
	return (struct run){ room, copy_run(out, (struct run){ b, other.end }) };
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
