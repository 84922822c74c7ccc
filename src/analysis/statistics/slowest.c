/* The longest single slices. */
#include "analysis/statistics/query.h"

static int compare_slices(const void *a, const void *b)
{
	const tsdl_slice *one = a, *other = b;

	if (one->duration != other->duration)
		return one->duration > other->duration ? -1 : 1;
	return (one->begin > other->begin) - (one->begin < other->begin);
}

/* The sort is stable, so the order of their ends breaks the last ties. */
static void keep_longest(GArray *slices, size_t top)
{
	g_array_sort(slices, compare_slices);
	if (top && top < slices->len)
		g_array_set_size(slices, top);
}

void list_slowest(struct query *query)
{
	tsdl_slices *slices = tsdl_slices_new(query->reader, query->options.pairs,
					      query->options.pair_count, NULL);
	g_autoptr(GArray) longest = g_array_new(FALSE, FALSE, sizeof(tsdl_slice));
	tsdl_statistics *table = query->table;
	size_t top = query->options.top;
	uint64_t shortest = 0; /* that can still be among them */

	for (const tsdl_slice *slice; (slice = tsdl_slices_next(slices, &query->damage));) {
		if (slice->duration >= shortest)
			g_array_append_vals(longest, slice, 1);
		if (top && longest->len / 2 >= top) {
			keep_longest(longest, top);
			shortest = g_array_index(longest, tsdl_slice, top - 1).duration;
		}
	}
	keep_longest(longest, top);
	statistics_add_column(table, "ts", UNIT_TIME);
	statistics_add_column(table, "dur", UNIT_DURATION);
	statistics_add_column(table, "name", UNIT_NONE);
	statistics_add_column(table, "pid", UNIT_NONE);
	statistics_add_column(table, "tid", UNIT_NONE);
	statistics_add_column(table, "comm", UNIT_NONE);
	for (guint i = 0; i < longest->len; i++) {
		const tsdl_slice *slice = &g_array_index(longest, tsdl_slice, i);

		statistics_add_cell(table, signed_cell(slice->begin));
		statistics_add_cell(table, unsigned_cell(slice->duration));
		statistics_add_cell(table, name_cell(slice->name));
		statistics_add_cell(table, id_cell(slice->thread.pid));
		statistics_add_cell(table, id_cell(slice->thread.tid));
		statistics_add_cell(table, name_cell(slice->thread.name));
	}
	tsdl_slices_free(slices);
}
