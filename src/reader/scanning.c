/* Scanning the files that have been offered, and waiting for those that cannot be read yet. */
#include <inttypes.h>

#include "reader/catalog.h"
#include "source/growth.h"
#include "source/open_file.h"

/* Segments are fine for a small set of traces, and this coarse at most for a large one. */
enum {
	LARGEST_SEGMENT = 256 << 10,
	USUAL_SEGMENT_COUNT = 4096
};

static bool starts_with_zeros(const struct source_file *file)
{
	uint8_t start[16];
	ssize_t count = read_file_start(file->path, start, sizeof start);

	return count >= 0 && bytes_are_zero(start, count);
}

static void clear_scanned(void *data)
{
	g_array_unref(((struct scanned_file *)data)->segments);
}

/* Returns false if the file is to be looked at again later. */
static bool scan_file(const struct catalog *catalog, struct segment_scan *scan,
		      const struct waiting_file *waiting, GArray *scanned)
{
	struct source_file *file = waiting->file;
	g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
	struct scanned_file result = { .file = file, .nature = FILE_SEQUENTIAL };

	if (file->feed)
		g_array_append_vals(segments, &(struct segment){ .file = file, .end = OPEN_END },
				    1);
	else if (!file->size)
		return !catalog->is_following;
	else
		result.nature = segments_scan(scan, file, segments);
	if (result.nature == FILE_FOREIGN && starts_with_zeros(file))
		result.nature = FILE_UNCLEAR;
	/* The streams of a new recording may come a moment before its metadata. */
	if (catalog->is_following && file->growth &&
	    (result.nature == FILE_UNCLEAR ||
	     (scan->has_foreign_uuid && catalog->has_polled && !waiting->is_overdue)))
		return false;
	file->is_taken = true;
	result.segments = g_steal_pointer(&segments);
	g_array_append_val(scanned, result);
	return true;
}

static void tell_of_waiting(struct catalog *catalog, const struct source_file *file)
{
	g_autofree char *folder = g_path_get_dirname(file->path);

	if (!file->trace)
		intake_report_once(
			&catalog->intake,
			diagnostic_new(
				CHECK_WAITING, folder,
				"waiting for its metadata; LTTng writes that only when the "
				"session is rotated or stopped, so try 'lttng enable-rotation "
				"--timer=1s'"));
	else if (file->size)
		intake_report_once(
			&catalog->intake,
			diagnostic_new(CHECK_WAITING, file->path,
				       "waiting for a sound packet, or for metadata that "
				       "declares its stream"));
}

static void check_first_data(struct catalog *catalog, int64_t now)
{
	if (catalog->is_following && catalog->traces->len && !catalog->streams->len &&
	    !catalog->forgotten_traces && now - catalog->opened_at >= LONG_WAIT_US)
		intake_report_once(
			&catalog->intake,
			diagnostic_new(
				CHECK_WAITING, catalog->first_path,
				"waiting for the first data; a tracer holds back packets that "
				"are not full, unless LTTng's channel has a --switch-timer"));
}

static bool has_gone(struct catalog *catalog, const struct source_file *file)
{
	const struct growth *growth = file->growth;

	/* It may only be on its way to another folder. */
	if (!growth || !growth->is_gone ||
	    (catalog->is_following && !growth->is_replaced &&
	     g_get_monotonic_time() - growth->changed_at < catalog->intake.idle_us))
		return false;
	if (file->size && !file->is_taken && !growth->is_continued)
		catalog_report(catalog,
			       diagnostic_new(CHECK_OVERWRITTEN, file->path,
					      "all its %" PRIu64
					      " bytes are lost: it was overwritten or removed "
					      "before they could be read",
					      file->size));
	return true;
}

/* Returns whether the file is worth a scan now. */
static bool is_due(const struct catalog *catalog, struct waiting_file *waiting, int64_t now)
{
	struct source_file *file = waiting->file;
	bool has_news = file->has_news || !catalog->is_following;

	if (!file->trace || (file->growth && file->growth->is_gone))
		return false;
	has_news |= waiting->generation != file->trace->generation ||
		    (!waiting->is_overdue && now - waiting->since >= LONG_WAIT_US);
	waiting->generation = file->trace->generation;
	file->has_news = false;
	return has_news;
}

static uint64_t segment_bytes(const struct catalog *catalog)
{
	uint64_t total = 0;

	/* What comes later is read at once, so there is no point in places to start from. */
	if (catalog->has_polled)
		return UINT64_MAX;
	for (guint i = 0; i < catalog->files->len; i++)
		total += ((struct source_file *)catalog->files->pdata[i])->size;
	return MIN(total / USUAL_SEGMENT_COUNT, LARGEST_SEGMENT);
}

static void scan_trace(struct catalog *catalog, struct waiting_file *const *due, guint count,
		       uint64_t bytes)
{
	tsdl_trace *trace = due[0]->file->trace;
	g_autoptr(GArray) scanned = g_array_new(FALSE, FALSE, sizeof(struct scanned_file));
	struct descriptor_pool pool = { .capacity = 2 };
	struct segment_scan scan = { .engine = trace->engine,
				     .pool = &pool,
				     .segment_bytes = bytes };

	g_array_set_clear_func(scanned, clear_scanned);
	for (guint i = 0; i < count; i++)
		due[i]->file->is_waiting = !scan_file(catalog, &scan, due[i], scanned);
	if (!catalog->keeps_file_order)
		drop_repeats(catalog, &scan, scanned);
	catalog_group_files(catalog, trace, scanned);
}

static int compare_traces(const void *a, const void *b)
{
	size_t first = (*(struct waiting_file *const *)a)->file->trace->index;
	size_t second = (*(struct waiting_file *const *)b)->file->trace->index;

	return (first > second) - (first < second);
}

static void scan_due_files(struct catalog *catalog, int64_t now)
{
	g_autoptr(GPtrArray) due = g_ptr_array_new();
	uint64_t bytes = segment_bytes(catalog);

	for (guint i = 0; i < catalog->waiting->len; i++) {
		struct waiting_file *waiting =
			&g_array_index(catalog->waiting, struct waiting_file, i);

		if (is_due(catalog, waiting, now))
			g_ptr_array_add(due, waiting);
		waiting->is_overdue = now - waiting->since >= LONG_WAIT_US;
	}
	g_ptr_array_sort(due, compare_traces);
	for (guint first = 0, end = 0; first < due->len; first = end) {
		while (end < due->len && !compare_traces(due->pdata + first, due->pdata + end))
			end++;
		scan_trace(catalog, (struct waiting_file **)due->pdata + first, end - first, bytes);
	}
}

void catalog_scan_files(struct catalog *catalog)
{
	int64_t now = g_get_monotonic_time();
	guint kept = 0;

	scan_due_files(catalog, now);
	for (guint i = 0; i < catalog->waiting->len; i++) {
		struct waiting_file waiting =
			g_array_index(catalog->waiting, struct waiting_file, i);
		struct source_file *file = waiting.file;

		if (!file->is_waiting || has_gone(catalog, file) || !catalog->is_following) {
			file->is_waiting = false;
			continue;
		}
		if (waiting.is_overdue && !waiting.was_told && (file->size || !file->trace)) {
			waiting.was_told = true;
			tell_of_waiting(catalog, file);
		}
		g_array_index(catalog->waiting, struct waiting_file, kept++) = waiting;
	}
	g_array_set_size(catalog->waiting, kept);
	check_first_data(catalog, now);
}
