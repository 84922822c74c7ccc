#include "analysis/symbols/ranges.h"

void ranges_init(struct ranges *ranges, size_t entry_size)
{
	*ranges = (struct ranges){ .entries = g_array_new(FALSE, FALSE, (guint)entry_size) };
}

void ranges_clear(struct ranges *ranges)
{
	g_clear_pointer(&ranges->entries, g_array_unref);
	g_clear_pointer(&ranges->outer, g_free);
}

static struct range *range_at(const struct ranges *ranges, size_t index)
{
	return (void *)(ranges->entries->data + index * g_array_get_element_size(ranges->entries));
}

int compare_beginnings(const void *a, const void *b)
{
	const struct range *first = a, *second = b;

	return (first->begin > second->begin) - (first->begin < second->begin);
}

/* From 1 + the index of an entry, to the same of the last that ends after the address; or 0. */
static guint find_unended(const struct ranges *ranges, guint number, uint64_t address)
{
	while (number && range_at(ranges, number - 1)->end <= address)
		number = ranges->outer[number - 1];
	return number;
}

void ranges_seal(struct ranges *ranges)
{
	GArray *added = ranges->entries;
	guint size = g_array_get_element_size(added);

	/* The search goes backwards, and the sort is stable. */
	ranges->entries = g_array_sized_new(FALSE, FALSE, size, added->len);
	for (size_t i = added->len; i-- > 0;)
		g_array_append_vals(ranges->entries, added->data + i * size, 1);
	g_array_unref(added);
	g_array_sort(ranges->entries, compare_beginnings);
	ranges->outer = g_new(guint, ranges->entries->len);
	for (guint i = 0; i < ranges->entries->len; i++)
		ranges->outer[i] = find_unended(ranges, i, range_at(ranges, i)->end);
}

void *ranges_find(const struct ranges *ranges, uint64_t address)
{
	guint low = 0, high = ranges->entries->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (range_at(ranges, middle)->begin <= address)
			low = middle + 1;
		else
			high = middle;
	}
	guint number = find_unended(ranges, low, address);

	return number ? range_at(ranges, number - 1) : NULL;
}
