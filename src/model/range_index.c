#include "model/range_index.h"

#include <glib.h>
#include <stdlib.h>

static int compare_lower(const void *a, const void *b)
{
	const struct indexed_range *first = a, *second = b;

	return (first->lower > second->lower) - (first->lower < second->lower);
}

static uint64_t mark_subtree(struct indexed_range *ranges, size_t count)
{
	if (!count)
		return 0;
	size_t middle = count / 2;
	uint64_t left = mark_subtree(ranges, middle);
	uint64_t right = mark_subtree(ranges + middle + 1, count - middle - 1);

	return ranges[middle].subtree_upper = MAX(ranges[middle].upper, MAX(left, right));
}

struct range_index range_index_build(struct indexed_range *ranges, size_t count)
{
	if (count > 1)
		qsort(ranges, count, sizeof *ranges, compare_lower);
	mark_subtree(ranges, count);
	return (struct range_index){ ranges, count };
}

static uint32_t search(const struct indexed_range *ranges, size_t count, uint64_t key,
		       uint32_t from, uint32_t best)
{
	while (count && ranges[count / 2].subtree_upper >= key) {
		size_t middle = count / 2;
		const struct indexed_range *range = &ranges[middle];

		if (key < range->lower) {
			count = middle;
			continue;
		}
		if (key <= range->upper && range->owner >= from)
			best = MIN(best, range->owner);
		if (middle && ranges[middle / 2].subtree_upper >= key)
			best = search(ranges, middle, key, from, best);
		ranges += middle + 1;
		count -= middle + 1;
	}
	return best;
}

uint32_t range_index_find(const struct range_index *index, uint64_t key, uint32_t from)
{
	return search(index->ranges, index->count, key, from, NO_OWNER);
}
