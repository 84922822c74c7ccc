/* Grouping the packets of a trace's files into streams, in time order. */
#include "reader/catalog.h"
#include "source/event_log.h"

/* The segments that may form one stream. */
struct group {
	GArray *segments;
	enum file_nature nature;
	bool had_copies; /* so its files are known to belong together */
};

struct grouping {
	struct catalog *catalog;
	tsdl_trace *trace;
	GPtrArray *groups; /* in the order of their first files */
	GHashTable *groups_by_id;
	guint earlier_streams; /* how many the trace had before */
};

static GArray *new_segments(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct segment));
}

static void append_segments(tsdl_stream *stream, const struct segment *segments, size_t count)
{
	g_autoptr(GHashTable) known = count > 1 ? g_hash_table_new(NULL, NULL) : NULL;

	g_array_append_vals(stream->segments, segments, count);
	stream->has_news = true;
	for (size_t i = 0; i < count; i++) {
		struct source_file *file = (struct source_file *)segments[i].file;

		if ((!known || g_hash_table_add(known, file)) && file->stream != stream)
			g_ptr_array_add(stream->files, file);
		if (!file->stream || segments[i].is_open)
			file->stream = stream;
		stream->size += file->feed ? 0 : segments[i].end - segments[i].offset;
	}
}

static tsdl_stream *add_stream(struct catalog *catalog, tsdl_trace *trace,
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

/* The stream of the file itself, if it comes again, or of the last one that had its name. */
static tsdl_stream *inherited_stream(const struct segment *first)
{
	const struct source_file *file = first->file;

	while (file && !file->stream)
		file = file->predecessor;
	if (!file || file->stream->trace != first->file->trace)
		return NULL;
	const struct packet_tally *last = &stream_last_segment(file->stream)->last;

	return !last->is_known || tallies_share_stream(last, &first->last) ? file->stream : NULL;
}

static tsdl_stream *stream_with_id(const struct grouping *grouping, const struct segment *first)
{
	for (guint i = 0; i < grouping->earlier_streams; i++) {
		tsdl_stream *stream = grouping->trace->streams->pdata[i];
		const struct segment *last = stream_last_segment(stream);

		if (last->last.has_begin && tallies_share_stream(&last->last, &first->last) &&
		    (first->last.has_stream_id || strcmp(first->file->name, last->file->name) == 0))
			return stream;
	}
	return NULL;
}

/* What comes while following is read after what was there, whatever its times. */
static void continue_stream(tsdl_stream *stream, const struct segment *segments, size_t count)
{
	stream->is_indexed &= segments->begin > stream_last_segment(stream)->last.begin;
	append_segments(stream, segments, count);
}

void catalog_add_log(struct catalog *catalog, struct source_file *file)
{
	struct event_log *log = file->log;

	for (guint i = 0; file->trace && i < log->streams->len; i++) {
		const struct event_log_stream *range =
			&g_array_index(log->streams, struct event_log_stream, i);
		struct segment segment = {
			.file = file,
			.offset = range->offset,
			.end = range->end,
			.last = { .is_known = true, .class_id = range->class_id },
			.is_open =
				file->growth && file->trace->metadata->format == TSDL_FORMAT_CSEL,
		};
		tsdl_stream *stream = segment.is_open ? inherited_stream(&segment) : NULL;

		if (stream)
			continue_stream(stream, &segment, 1);
		else
			stream = add_stream(catalog, file->trace, &segment, 1);
		stream->has_class_id = true;
		if (i + 1 == log->streams->len && !stream->last_word)
			stream->last_word = g_steal_pointer(&log->truncation);
	}
}

static void free_key(void *key)
{
	g_string_free(key, TRUE);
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

	*group = (struct group){ .segments = new_segments(), .nature = nature };
	g_ptr_array_add(grouping->groups, group);
	return group;
}

/* Without a stream id, each file is a stream of its own, unless a shared packet joins it to one. */
static struct group *group_of(struct grouping *grouping, const struct scanned_file *scanned,
			      const struct packet_tally *tally)
{
	uint64_t ids[] = { tally->class_id, tally->stream_id, 0 };

	if (!tally->has_stream_id && !scanned->shares_packets)
		ids[2] = (uintptr_t)scanned;

	GString *key = g_string_new_len((const char *)ids, sizeof ids);

	g_string_append(key, tally->has_stream_id ? "" : scanned->file->name);

	struct group *group = g_hash_table_lookup(grouping->groups_by_id, key);

	if (!group)
		group = new_group(grouping, FILE_INDEXED);
	g_hash_table_insert(grouping->groups_by_id, key, group);
	group->had_copies |= scanned->shares_packets;
	return group;
}

static void sort_into_groups(struct grouping *grouping, const struct scanned_file *scanned)
{
	const GArray *segments = scanned->segments;
	struct group *group = NULL;

	if (scanned->nature != FILE_INDEXED || grouping->catalog->keeps_file_order) {
		struct segment whole = *segment_at(segments, 0);

		whole.end = segment_at(segments, segments->len - 1)->end;
		whole.is_open = segment_at(segments, segments->len - 1)->is_open;
		group = new_group(grouping, MAX(scanned->nature, FILE_DISORDERED));
		if (scanned->shares_packets)
			g_array_append_vals(group->segments, segments->data, segments->len);
		else
			g_array_append_val(group->segments, whole);
		return;
	}
	for (guint i = 0; i < segments->len; i++) {
		const struct segment *segment = segment_at(segments, i);

		if (!group || !tallies_share_stream(&segment[-1].last, &segment->last))
			group = group_of(grouping, scanned, &segment->last);
		g_array_append_vals(group->segments, segment, 1);
	}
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
		intake_report_once(&grouping->catalog->intake, warning);
		return;
	}
}

static int compare_times(const void *a, const void *b)
{
	const struct segment *first = a, *second = b;

	if (first->begin != second->begin)
		return first->begin > second->begin ? 1 : -1;
	return (first->last.sequence > second->last.sequence) -
	       (first->last.sequence < second->last.sequence);
}

static bool overlaps(const struct segment *last, const struct segment *next)
{
	return next->file != last->file && (last->last.has_end ? next->begin < last->last.end
							       : next->begin == last->last.begin);
}

static bool files_overlap(const GArray *segments)
{
	for (guint i = 1; i < segments->len; i++)
		if (overlaps(segment_at(segments, i - 1), segment_at(segments, i)))
			return true;
	return false;
}

static void add_indexed_stream(const struct grouping *grouping, const GArray *segments,
			       bool goes_by_id)
{
	const struct segment *first = segment_at(segments, 0);
	tsdl_stream *stream = grouping->earlier_streams ? inherited_stream(first) : NULL;

	if (!stream && goes_by_id)
		stream = stream_with_id(grouping, first);
	if (stream)
		continue_stream(stream, first, segments->len);
	else
		add_stream(grouping->catalog, grouping->trace, first, segments->len)->is_indexed =
			true;
}

static int compare_first_paths(const void *a, const void *b)
{
	return strcmp(segment_at(*(GArray *const *)a, 0)->file->path,
		      segment_at(*(GArray *const *)b, 0)->file->path);
}

/*
 * Files that cover the same time with different packets only share their ids by chance, and are a
 * stream each. Where they also share packets, only those that are in the way are set apart.
 */
static void add_overlapping_files(const struct grouping *grouping, const struct group *group)
{
	g_autoptr(GPtrArray) streams =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) common = new_segments();

	for (guint i = 0; i < group->segments->len; i++) {
		const struct segment *segment = segment_at(group->segments, i);
		GArray *own = g_hash_table_lookup(by_file, segment->file);

		if (group->had_copies &&
		    (!common->len || !overlaps(segment_at(common, common->len - 1), segment))) {
			own = common;
		} else if (!own) {
			g_ptr_array_add(streams, own = new_segments());
			g_hash_table_insert(by_file, (void *)segment->file, own);
		}
		g_array_append_vals(own, segment, 1);
	}
	g_ptr_array_sort(streams, compare_first_paths);
	if (common->len)
		g_ptr_array_insert(streams, 0, g_steal_pointer(&common));
	for (guint i = 0; i < streams->len; i++)
		add_indexed_stream(grouping, streams->pdata[i], !i);
}

static void add_indexed_group(struct grouping *grouping, const struct group *group)
{
	check_stored_order(grouping, group->segments);
	g_array_sort(group->segments, compare_times);
	if (files_overlap(group->segments))
		add_overlapping_files(grouping, group);
	else
		add_indexed_stream(grouping, group->segments, true);
}

static void add_sequential_group(const struct grouping *grouping, const struct group *group)
{
	const struct segment *first = segment_at(group->segments, 0);
	tsdl_stream *stream = inherited_stream(first);

	if (!stream) {
		add_stream(grouping->catalog, grouping->trace, first, group->segments->len);
		return;
	}
	continue_stream(stream, first, group->segments->len);
	stream->is_indexed = false;
}

static void skip_stray_file(struct catalog *catalog, struct source_file *file)
{
	file->is_stray = true;
	intake_report_once(
		&catalog->intake,
		diagnostic_new(CHECK_STRAY_FILE, file->path,
			       "skipped: it holds no packet with the magic number, so it "
			       "is no stream of this trace"));
}

void catalog_group_files(struct catalog *catalog, tsdl_trace *trace, GArray *scanned)
{
	g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_group);
	g_autoptr(GHashTable) groups_by_id = g_hash_table_new_full(
		(GHashFunc)g_string_hash, (GEqualFunc)g_string_equal, free_key, NULL);
	struct grouping grouping = { catalog, trace, groups, groups_by_id, trace->streams->len };
	bool has_real_stream = grouping.earlier_streams || catalog->is_following;

	for (guint i = 0; i < scanned->len; i++)
		has_real_stream |=
			g_array_index(scanned, struct scanned_file, i).nature != FILE_FOREIGN;
	for (guint i = 0; i < scanned->len; i++) {
		const struct scanned_file *file = &g_array_index(scanned, struct scanned_file, i);

		if (file->nature == FILE_FOREIGN && has_real_stream)
			skip_stray_file(catalog, file->file);
		else if (file->segments->len)
			sort_into_groups(&grouping, file);
	}
	for (guint i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];

		if (group->nature == FILE_INDEXED)
			add_indexed_group(&grouping, group);
		else
			add_sequential_group(&grouping, group);
	}
}
