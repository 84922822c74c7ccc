/* tsdl info */
#include <inttypes.h>
#include <string.h>

#include "tools/cli/reading.h"
#include "tools/cli/summary.h"

enum {
	MOST_LISTED_LOSSES = 10000,
	WAIT_MS = 200
};

static void *grown_entry(GArray *array, size_t index)
{
	if (index >= array->len)
		g_array_set_size(array, index + 1);
	return array->data + index * g_array_get_element_size(array);
}

static void add_times(struct totals *totals, int64_t first, int64_t last)
{
	totals->first = totals->has_times ? MIN(totals->first, first) : first;
	totals->last = totals->has_times ? MAX(totals->last, last) : last;
	totals->has_times = true;
}

static void add_loss(struct summary *summary, struct totals *totals, const tsdl_step *step)
{
	struct stream_loss entry = { tsdl_packet_stream(step->packet), *step->loss };

	*(entry.loss.kind == TSDL_LOSS_EVENTS ? &totals->discarded_events
					      : &totals->lost_packets) += entry.loss.count;
	if (summary->loss_count++ < MOST_LISTED_LOSSES)
		g_array_append_val(summary->losses, entry);
}

static void add_step(struct summary *summary, GArray *class_counts, const tsdl_step *step)
{
	int64_t time;

	if (step->diagnostic)
		++*(tsdl_diagnostic_severity(step->diagnostic) == TSDL_SEVERITY_ERROR
			    ? &summary->errors
			    : &summary->warnings);
	if (step->kind == TSDL_STEP_DIAGNOSTIC)
		return;
	const tsdl_stream *stream =
		tsdl_packet_stream(step->event ? tsdl_event_packet(step->event) : step->packet);
	struct totals *totals = grown_entry(summary->streams, tsdl_stream_index(stream));

	if (step->kind == TSDL_STEP_EVENT) {
		totals->events++;
		++*(uint64_t *)grown_entry(
			class_counts, tsdl_event_class_index(tsdl_event_get_class(step->event)));
		if (tsdl_event_time(step->event, &time))
			add_times(totals, time, time);
	} else if (step->kind == TSDL_STEP_PACKET) {
		totals->packets++;
	} else {
		add_loss(summary, totals, step);
	}
}

static int compare_names(const void *a, const void *b)
{
	return g_strcmp0(((const struct name_count *)a)->name,
			 ((const struct name_count *)b)->name);
}

static int compare_counts(const void *a, const void *b)
{
	uint64_t first = ((const struct name_count *)a)->count,
		 second = ((const struct name_count *)b)->count;

	return (first < second) - (first > second);
}

static GArray *count_names(const tsdl_reader *reader, const GArray *class_counts)
{
	GArray *names = g_array_new(FALSE, FALSE, sizeof(struct name_count));
	guint kept = 0;

	for (guint i = 0; i < class_counts->len; i++) {
		struct name_count entry = { tsdl_event_class_name(
						    tsdl_reader_event_class(reader, i)),
					    g_array_index(class_counts, uint64_t, i) };

		if (entry.count)
			g_array_append_val(names, entry);
	}
	g_array_sort(names, compare_names);
	for (guint i = 0; i < names->len; i++) {
		struct name_count *all = (struct name_count *)names->data;

		if (kept && compare_names(&all[kept - 1], &all[i]) == 0)
			all[kept - 1].count += all[i].count;
		else
			all[kept++] = all[i];
	}
	g_array_set_size(names, kept);
	g_array_sort(names, compare_counts);
	return names;
}

static struct summary gather(tsdl_reader *reader)
{
	g_autoptr(GArray) class_counts = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	struct summary summary = {
		.reader = reader,
		.streams = g_array_new(FALSE, TRUE, sizeof(struct totals)),
		.losses = g_array_new(FALSE, FALSE, sizeof(struct stream_loss)),
	};

	for (const tsdl_step *step; (step = tsdl_reader_step(reader))->kind != TSDL_STEP_END;) {
		if (step->kind == TSDL_STEP_AGAIN)
			tsdl_reader_wait(reader, WAIT_MS);
		else
			add_step(&summary, class_counts, step);
	}
	g_array_set_size(summary.streams, tsdl_reader_stream_count(reader));
	for (guint i = 0; i < summary.streams->len; i++) {
		const struct totals *own = &g_array_index(summary.streams, struct totals, i);

		summary.all.events += own->events;
		summary.all.packets += own->packets;
		summary.all.discarded_events += own->discarded_events;
		summary.all.lost_packets += own->lost_packets;
		if (own->has_times)
			add_times(&summary.all, own->first, own->last);
	}
	summary.names = count_names(reader, class_counts);
	return summary;
}

char *format_uuid(const tsdl_metadata *metadata)
{
	const uint8_t *uuid = tsdl_metadata_uuid(metadata);

	if (!uuid)
		return NULL;
	GString *text = g_string_new(NULL);

	for (int i = 0; i < 16; i++)
		g_string_append_printf(text, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
				       uuid[i]);
	return g_string_free(text, FALSE);
}

char *format_integer(const tsdl_attribute *entry)
{
	uint64_t natural;
	int64_t integer;

	if (tsdl_attribute_uint(entry, &natural))
		return g_strdup_printf("%" PRIu64, natural);
	return tsdl_attribute_int(entry, &integer) ? g_strdup_printf("%" PRId64, integer) : NULL;
}

static enum status show_summary(struct reading *reading, bool is_json)
{
	struct summary summary = gather(reading->reader);
	g_autoptr(GString) text = g_string_new(NULL);

	if (is_json)
		summary_as_json(text, &summary);
	else
		summary_as_text(text, &summary, reading->is_utc, reading->time_origin);
	g_array_unref(summary.streams);
	g_array_unref(summary.losses);
	g_array_unref(summary.names);
	reading_hide_progress(reading);
	return print_text(text->str);
}

enum status command_info(int argc, char **argv)
{
	g_autofree char *format = NULL;
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_FILENAME, &format, "text (default) or json",
		  "FORMAT" },
		{ 0 },
	};
	struct reading reading;
	enum status status = STATUS_USAGE;

	reading_init(&reading);
	if (parse_options(&argc, &argv, "PATH...",
			  "Shows traces, streams, time range, losses, and events per name.",
			  entries, reading.entries))
		status = format && strcmp(format, "text") != 0 && strcmp(format, "json") != 0
				 ? usage_error("-f takes text or json, not '%s'", format)
				 : reading_open(&reading, argc, argv, NULL);
	return reading_close(&reading,
			     status == STATUS_OK
				     ? show_summary(&reading, g_strcmp0(format, "json") == 0)
				     : status);
}
