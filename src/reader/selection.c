#include "reader/selection.h"

#include <inttypes.h>

#include "strings/glob.h"

struct glob {
	bool is_short; /* it matched no full name, so it may leave out the provider and its colon */
	char text[];
};

void selection_init(struct selection *selection)
{
	*selection = (struct selection){
		.globs = g_ptr_array_new_with_free_func(g_free),
		.excluded = g_ptr_array_new_with_free_func(g_free),
		.classes = g_byte_array_new(),
		.window = ALL_TIME,
		.seek_time = INT64_MIN,
		.partition_count = 1,
	};
}

void selection_clear(struct selection *selection)
{
	g_ptr_array_unref(selection->globs);
	g_ptr_array_unref(selection->excluded);
	g_clear_pointer(&selection->filter, filter_free);
	g_byte_array_unref(selection->classes);
}

static bool glob_names(const struct glob *glob, const tsdl_event_class *event_class)
{
	const char *name = class_name(event_class);
	g_autofree char *with_provider =
		glob->is_short ? g_strconcat("*:", glob->text, NULL) : NULL;

	return glob_matches(glob->text, name) ||
	       (with_provider && glob_matches(with_provider, name));
}

static bool glob_names_any(const struct glob *glob, const struct catalog *catalog)
{
	for (guint i = 0; i < catalog->event_classes->len; i++)
		if (glob_names(glob, catalog->event_classes->pdata[i]))
			return true;
	return false;
}

void selection_add_glob(GPtrArray *list, const char *text, const struct catalog *catalog)
{
	size_t size = strlen(text) + 1;
	struct glob *glob = g_malloc0(sizeof *glob + size);

	memcpy(glob->text, text, size);
	glob->is_short = !glob_names_any(glob, catalog);
	g_ptr_array_add(list, glob);
}

static bool list_matches(const GPtrArray *list, const tsdl_event_class *event_class)
{
	for (guint i = 0; i < list->len; i++)
		if (glob_names(list->pdata[i], event_class))
			return true;
	return false;
}

bool selection_names(const struct selection *selection, const tsdl_event_class *event_class)
{
	return (!selection->globs->len || list_matches(selection->globs, event_class)) &&
	       !list_matches(selection->excluded, event_class);
}

bool selection_matches(const struct selection *selection, const tsdl_event_class *event_class)
{
	return selection_names(selection, event_class) &&
	       (!selection->filter || filter_may_match(selection->filter, event_class));
}

static void describe_globs(const GPtrArray *list, const char *role, GString *out)
{
	for (guint i = 0; i < list->len; i++)
		g_string_append_printf(out, "%s %s\n", role, ((struct glob *)list->pdata[i])->text);
}

void selection_describe_events(const struct selection *selection, GString *out)
{
	describe_globs(selection->globs, "event", out);
	describe_globs(selection->excluded, "exclude", out);
	for (guint i = 0; selection->filter && i < selection->filter->trees->len; i++) {
		const struct filter_tree *tree = selection->filter->trees->pdata[i];

		g_string_append_printf(out, "where %s\n", tree->source.text);
	}
}

void selection_update(struct selection *selection, const struct catalog *catalog)
{
	while (selection_judges_classes(selection) &&
	       selection->classes->len < catalog->event_classes->len) {
		guint8 matches = selection_matches(
			selection, catalog->event_classes->pdata[selection->classes->len]);

		g_byte_array_append(selection->classes, &matches, 1);
	}
}

static struct time_window intersection_of(const tsdl_trace *trace)
{
	struct time_window window = ALL_TIME;
	int64_t begin, end;

	for (guint i = 0; i < trace->streams->len; i++)
		if (stream_time_range(trace->streams->pdata[i], &begin, &end))
			window = (struct time_window){ MAX(window.begin, begin),
						       MIN(window.end, end) };
	return window;
}

/* How many segments begin before `time`, or also at it. */
static guint segments_before(const tsdl_stream *stream, int64_t time, bool or_at)
{
	guint low = 0, high = stream->segments->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;
		int64_t begin = stream_time(stream, stream_segment(stream, middle)->begin);

		if (begin < time || (or_at && begin == time))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Real tracers put some events just outside their packet's times, hence a spare segment each way.
 */
static void narrow_to_window(struct stream_plan *plan)
{
	if (!plan->stream->is_indexed || window_is_all_time(plan->window))
		return;
	guint before = segments_before(plan->stream, plan->window.begin, false);

	plan->first = MAX(plan->first, MAX(before, 2) - 2);
	plan->end = MIN(plan->end, segments_before(plan->stream, plan->window.end, true) + 1);
}

/* A segment belongs to the partition in whose share of all bytes it starts. */
static void narrow_to_partition(const struct selection *selection, GArray *plans)
{
	uint64_t total = 0, passed = 0;

	for (guint i = 0; i < plans->len; i++)
		total += g_array_index(plans, struct stream_plan, i).stream->size;

	uint64_t share = total / selection->partition_count + 1;

	for (guint i = 0; i < plans->len; i++) {
		struct stream_plan *plan = &g_array_index(plans, struct stream_plan, i);

		plan->end = 0;
		for (guint j = 0; j < plan->stream->segments->len; j++) {
			const struct segment *segment = stream_segment(plan->stream, j);

			plan->first += passed / share < selection->partition;
			plan->end += passed / share <= selection->partition;
			passed += segment->end - segment->offset;
		}
	}
}

GArray *selection_plan(const struct selection *selection, const struct catalog *catalog)
{
	GArray *plans =
		g_array_sized_new(FALSE, TRUE, sizeof(struct stream_plan), catalog->streams->len);

	g_array_set_size(plans, catalog->streams->len);
	for (guint i = 0; i < catalog->traces->len; i++) {
		const tsdl_trace *trace = catalog->traces->pdata[i];
		struct time_window window =
			selection->intersects ? intersection_of(trace) : ALL_TIME;

		window.begin =
			MAX(window.begin, MAX(selection->window.begin, selection->seek_time));
		window.end = MIN(window.end, selection->window.end);
		for (guint j = 0; j < trace->streams->len; j++) {
			const tsdl_stream *stream = trace->streams->pdata[j];

			g_array_index(plans, struct stream_plan, stream->index) =
				(struct stream_plan){ stream, 0, stream->segments->len, window };
		}
	}
	if (selection->partition_count > 1)
		narrow_to_partition(selection, plans);
	for (guint i = 0; i < plans->len; i++)
		narrow_to_window(&g_array_index(plans, struct stream_plan, i));
	return plans;
}

tsdl_diagnostic *selection_warn_of_window(const struct catalog *catalog)
{
	int64_t begin, end;

	if (!catalog_time_range(catalog, &begin, &end))
		return diagnostic_new(CHECK_EMPTY_SELECTION, catalog->first_path,
				      "no event lies in the selected time");
	return diagnostic_new(CHECK_EMPTY_SELECTION, catalog->first_path,
			      "the selected time is outside the trace, which runs from %" PRId64
			      " ns to %" PRId64 " ns",
			      (int64_t)((uint64_t)begin - (uint64_t)catalog->origin_ns),
			      (int64_t)((uint64_t)end - (uint64_t)catalog->origin_ns));
}

static void check_globs(const GPtrArray *list, struct catalog *catalog)
{
	for (guint i = 0; i < list->len; i++) {
		const struct glob *glob = list->pdata[i];

		if (glob_names_any(glob, catalog))
			continue;
		const char *near = event_name_suggest(catalog->event_classes, glob->text);
		g_autofree char *advice = strchr(glob->text, ',')
						  ? g_strdup("; give each name or glob separately")
					  : near ? g_strdup_printf("; did you mean '%s'?", near)
						 : NULL;

		catalog_report(catalog, diagnostic_new(CHECK_EMPTY_SELECTION, catalog->first_path,
						       "no event name matches '%s'%s%s", glob->text,
						       catalog->is_following ? " yet" : "",
						       advice ? advice : ""));
	}
}

void selection_check(const struct selection *selection, struct catalog *catalog)
{
	int64_t begin, end;

	check_globs(selection->globs, catalog);
	check_globs(selection->excluded, catalog);
	if (!catalog->is_following && catalog_time_range(catalog, &begin, &end) &&
	    (selection->window.begin > end || selection->window.end < begin))
		catalog_report(catalog, selection_warn_of_window(catalog));
	for (guint i = 0; selection->intersects && i < catalog->traces->len; i++) {
		const tsdl_trace *trace = catalog->traces->pdata[i];
		struct time_window window = intersection_of(trace);

		if (window.begin > window.end)
			catalog_report(
				catalog,
				diagnostic_new(
					CHECK_EMPTY_SELECTION, trace->path,
					"there is no time at which all of its streams are active"));
	}
}
