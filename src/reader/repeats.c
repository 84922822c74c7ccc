/*
 * Finding the packets that several files of a trace hold. Headers only suggest which to compare,
 * and in three ways, so that no single damaged field hides a copy; the events' bytes decide.
 */
#include <inttypes.h>

#include "reader/catalog.h"
#include "source/copies.h"

/* How many packets that look alike by their headers each one is compared with. */
enum {
	MOST_NAMESAKES = 16
};

enum clue {
	SAME_STREAM_AND_BEGIN,
	SAME_STREAM_AND_END,
	SAME_NAME_AND_BEGIN, /* of the file */
};

struct item {
	struct scanned_file *scanned;
	struct segment *segment;
	bool is_dropped;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/* Without a stream id, the name of the file stands in for it. */
static int compare_owners(const struct segment *a, const struct segment *b, enum clue clue)
{
	if (clue == SAME_NAME_AND_BEGIN)
		return strcmp(a->file->name, b->file->name);
	if (a->last.class_id != b->last.class_id)
		return compare_numbers(a->last.class_id, b->last.class_id);
	return a->last.has_stream_id ? compare_numbers(a->last.stream_id, b->last.stream_id)
				     : strcmp(a->file->name, b->file->name);
}

/* An end before the begin may be the one that is right. */
static uint64_t earliest_time(const struct segment *segment)
{
	return segment->last.end && !segment->last.has_end
		       ? MIN(segment->begin, segment->last.end - 1)
		       : segment->begin;
}

static uint64_t time_after(const struct segment *segment)
{
	return MAX(saturating_add(segment->last.begin, 1),
		   segment->last.has_end ? segment->last.end : 0);
}

static int compare_spans(const void *a, const void *b, void *clue)
{
	const struct segment *first = ((const struct item *)a)->segment;
	const struct segment *second = ((const struct item *)b)->segment;
	int order = compare_owners(first, second, *(enum clue *)clue);

	return order ? order : compare_numbers(earliest_time(first), earliest_time(second));
}

static GArray *list_items(GArray *scanned, bool only_split)
{
	GArray *items = g_array_new(FALSE, FALSE, sizeof(struct item));

	for (guint i = 0; i < scanned->len; i++) {
		struct scanned_file *file = &g_array_index(scanned, struct scanned_file, i);

		if (file->nature > FILE_DISORDERED || (only_split && !file->is_split))
			continue;
		for (guint j = 0; j < file->segments->len; j++)
			g_array_append_vals(
				items, &(struct item){ file, segment_at(file->segments, j), false },
				1);
	}
	return items;
}

/* Marks the files whose segments would interleave in time, with those of another or their own. */
static void mark_overlaps(GArray *items, enum clue clue)
{
	const struct item *latest = NULL;

	g_array_sort_with_data(items, compare_spans, &clue);
	for (guint i = 0; i < items->len; i++) {
		const struct item *item = &g_array_index(items, struct item, i);
		const struct segment *segment = item->segment;

		if (!latest || compare_owners(latest->segment, segment, clue) != 0) {
			latest = item;
			continue;
		}
		if (latest->scanned != item->scanned
			    ? earliest_time(segment) < time_after(latest->segment)
			    : clue != SAME_NAME_AND_BEGIN &&
				      segment->begin < latest->segment->last.begin)
			latest->scanned->is_split = item->scanned->is_split = true;
		if (time_after(segment) > time_after(latest->segment))
			latest = item;
	}
}

static void split_overlapping_files(struct segment_scan *scan, GArray *scanned)
{
	g_autoptr(GArray) items = list_items(scanned, false);
	struct segment_scan by_packet = { .engine = scan->engine, .pool = scan->pool };

	mark_overlaps(items, SAME_STREAM_AND_BEGIN);
	if (scanned->len > 1)
		mark_overlaps(items, SAME_NAME_AND_BEGIN);
	for (guint i = 0; i < scanned->len; i++) {
		struct scanned_file *file = &g_array_index(scanned, struct scanned_file, i);

		if (!file->is_split)
			continue;
		g_array_set_size(file->segments, 0);
		file->nature = segments_scan(&by_packet, file->file, file->segments);
	}
}

static int compare_clues(const struct segment *a, const struct segment *b, enum clue clue)
{
	int order = compare_owners(a, b, clue);

	if (order)
		return order;
	return clue == SAME_STREAM_AND_END ? compare_numbers(a->last.end, b->last.end)
					   : compare_numbers(a->begin, b->begin);
}

static int compare_packets(const void *a, const void *b, void *clue)
{
	const struct segment *first = ((const struct item *)a)->segment;
	const struct segment *second = ((const struct item *)b)->segment;
	int order = compare_clues(first, second, *(enum clue *)clue);

	return order ? order : compare_numbers(first->last.sequence, second->last.sequence);
}

static unsigned misfit_between(const struct packet_tally *first, const struct packet_tally *second)
{
	if (!tallies_share_stream(first, second))
		return 0;
	return (second->begin < (first->has_end ? first->end : first->begin)) +
	       (first->has_sequence && second->sequence != first->sequence + 1 &&
		second->sequence) +
	       (second->discarded < first->discarded);
}

/* How badly its header goes with those of its neighbours in its file. */
static unsigned misfit(const struct item *item)
{
	const GArray *all = item->scanned->segments;
	const struct segment *own = item->segment;
	unsigned count = own->last.end && !own->last.has_end;

	if (own > segment_at(all, 0))
		count += misfit_between(&own[-1].last, &own->last);
	if (own < segment_at(all, all->len - 1))
		count += misfit_between(&own->last, &own[1].last);
	return count;
}

static void warn(struct catalog *catalog, const struct item *item, const struct item *other,
		 const char *finding)
{
	tsdl_diagnostic *warning =
		diagnostic_new(CHECK_DOUBTFUL_COPY, item->segment->file->path,
			       "the packet looks like a copy of packet %" PRIu64 " of %s, but %s",
			       other->segment->packet_number, other->segment->file->path, finding);

	warning->packet = item->segment->packet_number;
	warning->offset = item->segment->packet_offset;
	catalog_report(catalog, warning);
}

static void drop(struct item *item, struct item *kept)
{
	item->is_dropped = item->scanned->shares_packets = kept->scanned->shares_packets = true;
}

/* For two with the same events and different headers. */
static void settle_headers(struct catalog *catalog, struct item *a, struct item *b)
{
	const struct packet_tally *first = &a->segment->last, *second = &b->segment->last;
	unsigned of_a = misfit(a), of_b = misfit(b);

	/* If nothing shows which one is damaged, they may be two after all. */
	if (!tallies_share_stream(first, second) ||
	    (of_a == of_b && (first->begin == second->begin || !first->has_sequence ||
			      first->sequence != second->sequence))) {
		warn(catalog, b, a,
		     "their headers differ, so one may be damaged; both are read, and their events "
		     "come twice");
		return;
	}
	struct item *worse = of_a > of_b ? a : b, *better = of_a > of_b ? b : a;

	warn(catalog, worse, better,
	     "its header differs and is probably damaged; the other is read");
	drop(worse, better);
}

/* For two with the same stream, begin and number. Returns false if they are unrelated. */
static bool settle_namesakes(struct catalog *catalog, struct item *a, struct item *b,
			     struct packet_comparison found)
{
	const struct packet_tally *first = &a->segment->last, *second = &b->segment->last;
	struct item *fuller = found.second_is_fuller ? b : a, *other = fuller == a ? b : a;

	if (found.likeness == PACKETS_UNRELATED)
		return false;
	if (found.likeness == PACKETS_OVERLAP) {
		warn(catalog, b, a,
		     "some of their events differ; both are read, so the others come twice");
	} else if (found.headers_differ && first->end == second->end &&
		   first->size == second->size) {
		settle_headers(catalog, a, b);
	} else {
		if (found.likeness == PACKETS_ONE_SOUND)
			warn(catalog, other, fuller, "it is damaged; the other is read");
		drop(other, fuller);
	}
	return true;
}

/* Returns whether `b` needs no further comparison. */
static bool settle(struct catalog *catalog, const struct segment_scan *scan, struct item *a,
		   struct item *b, enum clue clue)
{
	const struct packet_tally *first = &a->segment->last, *second = &b->segment->last;
	bool are_namesakes = clue == SAME_STREAM_AND_BEGIN && first->sequence == second->sequence;

	if (!are_namesakes &&
	    (first->size != second->size ||
	     (clue == SAME_STREAM_AND_END && (!first->end || first->begin == second->begin)) ||
	     (clue == SAME_NAME_AND_BEGIN && tallies_share_stream(first, second))))
		return false;
	struct packet_comparison found = packets_compare(scan, a->segment, b->segment);

	if (are_namesakes)
		return settle_namesakes(catalog, a, b, found) && b->is_dropped;
	if (found.likeness != PACKETS_SAME || !found.has_events)
		return false;
	settle_headers(catalog, a, b);
	return true;
}

static void follow_clue(struct catalog *catalog, const struct segment_scan *scan, GArray *items,
			enum clue clue)
{
	g_autoptr(GPtrArray) namesakes = g_ptr_array_new();

	g_array_sort_with_data(items, compare_packets, &clue);
	for (guint i = 0; i < items->len; i++) {
		struct item *item = &g_array_index(items, struct item, i);

		if (i && compare_clues(item[-1].segment, item->segment, clue) != 0)
			g_ptr_array_set_size(namesakes, 0);
		for (guint j = namesakes->len; !item->is_dropped && j--;) {
			struct item *other = namesakes->pdata[j];

			if (!other->is_dropped && other->scanned != item->scanned &&
			    settle(catalog, scan, other, item, clue))
				break;
		}
		if (item->is_dropped)
			continue;
		if (namesakes->len == MOST_NAMESAKES)
			g_ptr_array_remove_index(namesakes, 0);
		g_ptr_array_add(namesakes, item);
	}
}

/* The damage that lies beside a dropped packet is still reported, at the time of its end. */
static void keep_damage(GArray *kept, struct segment rest, uint64_t offset, uint64_t end)
{
	if (offset >= end)
		return;
	rest.number = offset ? rest.packet_number + 1 : 0;
	rest.offset = offset;
	rest.end = end;
	rest.is_open = false;
	rest.begin = rest.last.begin = rest.last.has_end ? rest.last.end : rest.last.begin;
	g_array_append_val(kept, rest);
}

static void remove_dropped(struct scanned_file *file, GHashTable *dropped)
{
	g_autoptr(GArray) all = file->segments;
	bool steps_back = false;

	file->segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
	for (const struct segment *last = NULL, *segment = segment_at(all, 0);
	     segment < segment_at(all, all->len); segment++) {
		if (g_hash_table_contains(dropped, segment)) {
			keep_damage(file->segments, *segment, segment->offset,
				    segment->packet_offset);
			keep_damage(file->segments, *segment, segment_packet_end(segment),
				    segment->end);
			continue;
		}
		steps_back |= last && packet_steps_back(&segment->last, &last->last);
		g_array_append_vals(file->segments, segment, 1);
		last = segment;
	}
	if (!steps_back)
		file->nature = FILE_INDEXED;
}

void drop_repeats(struct catalog *catalog, struct segment_scan *scan, GArray *scanned)
{
	split_overlapping_files(scan, scanned);

	g_autoptr(GArray) items = list_items(scanned, true);
	g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);

	for (enum clue clue = SAME_STREAM_AND_BEGIN; clue <= SAME_NAME_AND_BEGIN; clue++)
		follow_clue(catalog, scan, items, clue);
	for (guint i = 0; i < items->len; i++)
		if (g_array_index(items, struct item, i).is_dropped)
			g_hash_table_add(dropped, g_array_index(items, struct item, i).segment);
	for (guint i = 0; i < scanned->len; i++)
		if (g_array_index(scanned, struct scanned_file, i).shares_packets)
			remove_dropped(&g_array_index(scanned, struct scanned_file, i), dropped);
}
