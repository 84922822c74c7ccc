/* Grouping the packets of a trace's files into streams, in time order and each once. */
#include "reader/catalog.h"
#include "source/copies.h"

/* Segments are fine for a small set of traces, and this coarse at most for a large one. */
enum {
	LARGEST_SEGMENT = 256 << 10,
	USUAL_SEGMENT_COUNT = 4096
};

/* How many packets with one begin time and number are compared with each other. */
enum {
	MOST_NAMESAKES = 64
};

/* The segments that may form one stream. */
struct group {
	GArray *segments;
	enum file_nature nature;
};

struct grouping {
	struct catalog *catalog;
	tsdl_trace *trace;
	struct segment_scan scan;
	GPtrArray *groups; /* in the order of their first files */
	GHashTable *groups_by_id;
	guint earlier_streams; /* how many the trace had before */
};

static struct segment *segment_at(const GArray *segments, size_t index)
{
	return &g_array_index(segments, struct segment, index);
}

static GArray *new_segments(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct segment));
}

static void append_segments(tsdl_stream *stream, const struct segment *segments, size_t count)
{
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);

	g_array_append_vals(stream->segments, segments, count);
	for (size_t i = 0; i < count; i++) {
		stream->size +=
			segments[i].file->is_pipe ? 0 : segments[i].end - segments[i].offset;
		if (g_hash_table_add(known, (void *)segments[i].file))
			g_ptr_array_add(stream->files, (void *)segments[i].file);
	}
}

tsdl_stream *catalog_add_stream(struct catalog *catalog, tsdl_trace *trace,
				const struct segment *segments, size_t count)
{
	const GPtrArray *classes = trace->metadata->stream_classes;
	tsdl_stream *stream = g_new0(tsdl_stream, 1);

	stream->index = catalog->streams->len;
	stream->trace = trace;
	stream->segments = new_segments();
	stream->files = g_ptr_array_new();
	append_segments(stream, segments, count);
	if (segments->last.is_known) {
		stream->clock =
			model_find_stream_class(trace->metadata, segments->last.class_id)->clock;
		stream->is_timed = stream->clock;
	}
	for (guint i = 0; !segments->last.is_known && i < classes->len; i++)
		stream->is_timed |= ((tsdl_stream_class *)classes->pdata[i])->clock != NULL;
	g_ptr_array_add(catalog->streams, stream);
	g_ptr_array_add(trace->streams, stream);
	return stream;
}

void stream_free(tsdl_stream *stream)
{
	g_array_unref(stream->segments);
	g_ptr_array_unref(stream->files);
	diagnostic_free(stream->last_word);
	g_free(stream);
}

static void free_group(void *data)
{
	struct group *group = data;

	g_array_unref(group->segments);
	g_free(group);
}

static struct group *new_group(struct grouping *grouping, enum file_nature nature)
{
	struct group *group = g_new(struct group, 1);

	*group = (struct group){ new_segments(), nature };
	g_ptr_array_add(grouping->groups, group);
	return group;
}

/* Without a stream id, each file is a stream of its own. */
static struct group *group_of(struct grouping *grouping, const struct segment *segment)
{
	const struct packet_tally *tally = &segment->last;
	char *key = g_strdup_printf("%ju %ju %p", (uintmax_t)tally->class_id,
				    (uintmax_t)tally->stream_id,
				    tally->has_stream_id ? NULL : (const void *)segment->file);
	struct group *group = g_hash_table_lookup(grouping->groups_by_id, key);

	if (!group)
		group = new_group(grouping, FILE_INDEXED);
	g_hash_table_insert(grouping->groups_by_id, key, group);
	return group;
}

static void check_stored_order(struct grouping *grouping, const GArray *segments)
{
	for (guint i = 1; i < segments->len; i++) {
		const struct segment *last = segment_at(segments, i - 1),
				     *next = segment_at(segments, i);

		if (next->file != last->file || next->begin >= last->last.begin)
			continue;
		tsdl_diagnostic *warning =
			diagnostic_new(CHECK_PACKET_ORDER, next->file->path,
				       "this packet begins before the one stored ahead of it, as "
				       "in a ring buffer; packets are read in time order");

		warning->packet = next->number;
		warning->offset = next->offset;
		catalog_report(grouping->catalog, warning);
		return;
	}
}

static bool starts_with_zeros(const struct source_file *file)
{
	uint8_t start[16];
	ssize_t count = read_file_start(file->path, start, sizeof start);

	return count >= 0 && bytes_are_zero(start, count);
}

/* Returns false if the file is to be looked at again later. */
static bool scan_file(struct grouping *grouping, struct source_file *file)
{
	g_autoptr(GArray) segments = new_segments();
	bool is_growing = grouping->catalog->is_growing;
	enum file_nature nature = FILE_SEQUENTIAL;
	struct stat status;

	if (file->is_pipe) {
		g_array_append_vals(segments, &(struct segment){ .file = file, .end = OPEN_END },
				    1);
	} else {
		if (grouping->catalog->waiting_files && stat(file->path, &status) == 0)
			file->size = status.st_size;
		if (!file->size)
			return !is_growing;
		nature = segments_scan(&grouping->scan, file, segments);
	}
	if (nature == FILE_FOREIGN && starts_with_zeros(file))
		nature = FILE_UNCLEAR;
	if (nature == FILE_UNCLEAR && is_growing)
		return false;
	if (nature == FILE_INDEXED && !grouping->catalog->keeps_file_order) {
		for (guint i = 0; i < segments->len; i++)
			g_array_append_vals(group_of(grouping, segment_at(segments, i))->segments,
					    segment_at(segments, i), 1);
		return true;
	}
	segment_at(segments, 0)->end = segment_at(segments, segments->len - 1)->end;
	g_array_append_vals(
		new_group(grouping, nature == FILE_INDEXED ? FILE_SEQUENTIAL : nature)->segments,
		segments->data, 1);
	return true;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_times(const void *a, const void *b)
{
	const struct segment *first = a, *second = b;
	int order = compare_numbers(first->begin, second->begin);

	return order ? order : compare_numbers(first->last.sequence, second->last.sequence);
}

static bool segments_interleave(const GArray *segments)
{
	for (guint i = 1; i < segments->len; i++) {
		const struct segment *last = segment_at(segments, i - 1),
				     *next = segment_at(segments, i);

		if (next->begin < last->last.begin ||
		    (next->begin == last->last.begin && next->file != last->file))
			return true;
	}
	return false;
}

/* Scans the group's files again, with a segment for each packet. */
static void split_into_packets(const struct grouping *grouping, GArray *segments)
{
	g_autoptr(GHashTable) scanned = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) packets = new_segments();
	struct packet_tally own = segment_at(segments, 0)->last;
	struct segment_scan scan = grouping->scan;

	scan.segment_bytes = 0;
	for (guint i = 0; i < segments->len; i++)
		if (g_hash_table_add(scanned, (void *)segment_at(segments, i)->file) &&
		    segments_scan(&scan, segment_at(segments, i)->file, packets) != FILE_INDEXED)
			return;
	g_array_set_size(segments, 0);
	for (guint i = 0; i < packets->len; i++)
		if (tallies_share_stream(&segment_at(packets, i)->last, &own))
			g_array_append_vals(segments, segment_at(packets, i), 1);
	g_array_sort(segments, compare_times);
}

/* Puts `packet` in the place of its copy among the last ones kept, if it is the fuller. */
static bool merge_with_copy(const struct grouping *grouping, GArray *packets, guint kept,
			    const struct segment *packet)
{
	for (guint i = kept; i-- && kept - i < MOST_NAMESAKES;) {
		struct segment *other = segment_at(packets, i);

		if (compare_times(other, packet) != 0)
			break;
		const struct segment *fuller =
			other->file == packet->file ? NULL
						    : fuller_copy(&grouping->scan, other, packet);

		if (fuller) {
			*other = *fuller;
			return true;
		}
	}
	return false;
}

static void drop_repeats(const struct grouping *grouping, GArray *packets)
{
	guint kept = 0;

	for (guint i = 0; i < packets->len; i++)
		if (!merge_with_copy(grouping, packets, kept, segment_at(packets, i)))
			*segment_at(packets, kept++) = *segment_at(packets, i);
	g_array_set_size(packets, kept);
}

static bool files_overlap(const GArray *segments)
{
	for (guint i = 1; i < segments->len; i++) {
		const struct segment *last = segment_at(segments, i - 1),
				     *next = segment_at(segments, i);

		if (next->file != last->file &&
		    (last->last.has_end ? next->begin < last->last.end
					: next->begin == last->last.begin))
			return true;
	}
	return false;
}

static bool holds_copy(const struct grouping *grouping, const tsdl_stream *stream,
		       const struct segment *first)
{
	g_autoptr(GArray) packets = new_segments();
	struct segment_scan scan = grouping->scan;
	guint index = stream->segments->len - 1;

	while (index && stream_segment(stream, index)->begin > first->begin)
		index--;
	scan.segment_bytes = 0;
	segments_scan(&scan, stream_segment(stream, index)->file, packets);
	for (guint i = 0; i < packets->len; i++)
		if (segment_at(packets, i)->begin == first->begin &&
		    segments_start_alike(&scan, segment_at(packets, i), first))
			return true;
	return false;
}

/* While following, a new file may go on where a stream ends, or as a snapshot from within it. */
static tsdl_stream *stream_to_continue(const struct grouping *grouping, const struct segment *first)
{
	for (guint i = 0; first->last.has_stream_id && i < grouping->earlier_streams; i++) {
		tsdl_stream *stream = grouping->trace->streams->pdata[i];
		const struct segment *last = stream_segment(stream, stream->segments->len - 1);

		if (stream->is_indexed && tallies_share_stream(&last->last, &first->last) &&
		    (first->begin > last->last.begin || holds_copy(grouping, stream, first)))
			return stream;
	}
	return NULL;
}

/* The segments stay in time order, for seeks. The last one is kept because its file may grow. */
static void continue_stream(tsdl_stream *stream, const struct segment *segments, size_t count)
{
	guint known = stream->segments->len;
	uint64_t reached = stream_segment(stream, known - 1)->last.begin;

	for (; count > 1 && segments->last.begin < reached; count--)
		segments++;
	append_segments(stream, segments, count);
	for (guint i = known; i < stream->segments->len; i++) {
		struct segment *segment = segment_at(stream->segments, i);

		segment->may_repeat = segment->begin <= reached;
		segment->begin = MAX(segment->begin, reached);
		if (segment->last.begin < reached)
			segment->last = stream_segment(stream, known - 1)->last;
	}
}

static void add_indexed_stream(const struct grouping *grouping, const struct segment *segments,
			       size_t count)
{
	tsdl_stream *stream = stream_to_continue(grouping, segments);

	if (stream)
		continue_stream(stream, segments, count);
	else
		stream = catalog_add_stream(grouping->catalog, grouping->trace, segments, count);
	stream->is_indexed = true;
	for (guint i = 0; grouping->catalog->is_growing && i + 1 < stream->files->len; i++)
		source_file_retire(stream->files->pdata[i]);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct segment *)a)->file->path,
		      ((const struct segment *)b)->file->path);
}

static void add_indexed_group(struct grouping *grouping, GArray *segments)
{
	check_stored_order(grouping, segments);
	g_array_sort(segments, compare_times);
	if (segments_interleave(segments)) {
		split_into_packets(grouping, segments);
		drop_repeats(grouping, segments);
	}
	if (!files_overlap(segments)) {
		add_indexed_stream(grouping, segment_at(segments, 0), segments->len);
		return;
	}
	/* Files that cover the same time with different packets only share their ids by chance. */
	g_array_sort(segments, compare_paths);
	for (guint first = 0, i = 1; i <= segments->len; i++) {
		if (i < segments->len &&
		    segment_at(segments, i)->file == segment_at(segments, first)->file)
			continue;
		add_indexed_stream(grouping, segment_at(segments, first), i - first);
		first = i;
	}
}

static void add_groups(struct grouping *grouping)
{
	bool has_real_stream = grouping->earlier_streams || grouping->catalog->is_growing;

	for (guint i = 0; i < grouping->groups->len; i++)
		has_real_stream |=
			((struct group *)grouping->groups->pdata[i])->nature != FILE_FOREIGN;
	for (guint i = 0; i < grouping->groups->len; i++) {
		const struct group *group = grouping->groups->pdata[i];
		const struct segment *first = segment_at(group->segments, 0);

		if (group->nature == FILE_INDEXED)
			add_indexed_group(grouping, group->segments);
		else if (group->nature == FILE_FOREIGN && has_real_stream)
			catalog_report(grouping->catalog,
				       diagnostic_new(CHECK_STRAY_FILE, first->file->path,
						      "skipped: it holds no packet with the magic "
						      "number, so it is no stream of this trace"));
		else
			catalog_add_stream(grouping->catalog, grouping->trace, first, 1);
	}
}

static void group_trace(struct catalog *catalog, tsdl_trace *trace, uint64_t segment_bytes)
{
	g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
	g_autoptr(GHashTable) groups_by_id =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct descriptor_pool pool = { .capacity = 1 };
	struct grouping grouping = {
		.catalog = catalog,
		.trace = trace,
		.scan = { trace->engine, &pool, segment_bytes },
		.groups = groups,
		.groups_by_id = groups_by_id,
		.earlier_streams = trace->streams->len,
	};
	GPtrArray *files = trace->new_files;
	guint waiting = 0;

	if (files->len && (catalog->is_growing || catalog->waiting_files))
		catalog_reload(catalog, trace);
	for (guint i = 0; i < files->len; i++)
		if (!scan_file(&grouping, files->pdata[i]))
			files->pdata[waiting++] = files->pdata[i];
	g_ptr_array_set_size(files, (gint)waiting);
	add_groups(&grouping);
}

void catalog_group_files(struct catalog *catalog)
{
	uint64_t total = 0;
	size_t waiting = 0;

	for (guint i = 0; i < catalog->files->len; i++)
		total += ((struct source_file *)catalog->files->pdata[i])->size;
	for (guint i = 0; i < catalog->traces->len; i++) {
		tsdl_trace *trace = catalog->traces->pdata[i];

		group_trace(catalog, trace, MIN(total / USUAL_SEGMENT_COUNT, LARGEST_SEGMENT));
		waiting += trace->new_files->len;
	}
	catalog->waiting_files = waiting;
}
