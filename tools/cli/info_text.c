/* The summary for people. */
#include <inttypes.h>

#include "strings/quote.h"
#include "tools/cli/summary.h"

enum {
	MOST_SHOWN_LOSSES = 20
};
#define NS_PER_SECOND 1000000000

struct page {
	GString *out;
	const struct summary *summary;
	bool is_utc, is_relative;
};

static void append_seconds(GString *out, uint64_t ns)
{
	g_string_append_printf(out, "%" PRIu64 ".%09" PRIu64 " s", ns / NS_PER_SECOND,
			       ns % NS_PER_SECOND);
}

/* A date makes sense only for a clock that counts from 1970, which its size gives away. */
static void append_time(const struct page *page, int64_t ns)
{
	const int64_t year_1980 = INT64_C(315532800) * NS_PER_SECOND;

	if (page->is_relative || ns < year_1980) {
		g_string_append(page->out, ns < 0 ? "-" : "");
		append_seconds(page->out, ns < 0 ? -(uint64_t)ns : (uint64_t)ns);
		return;
	}
	g_autoptr(GDateTime) moment =
		(page->is_utc ? g_date_time_new_from_unix_utc
			      : g_date_time_new_from_unix_local)(ns / NS_PER_SECOND);
	g_autofree char *text = g_date_time_format(moment, "%Y-%m-%d %H:%M:%S");

	g_string_append_printf(page->out, "%s.%09d", text, (int)(ns % NS_PER_SECOND));
}

static void append_range(const struct page *page, int64_t first, int64_t last)
{
	append_time(page, first);
	g_string_append(page->out, " to ");
	append_time(page, last);
}

static void append_count(GString *out, const char *before, uint64_t count, const char *noun)
{
	g_string_append_printf(out, "%s%" PRIu64 " %s%s", before, count, noun,
			       count == 1 ? "" : "s");
}

static void append_totals(GString *out, const tsdl_totals *totals)
{
	append_count(out, "", totals->events, "event");
	append_count(out, " in ", totals->packets, "packet");
	if (totals->discarded_events)
		append_count(out, ", ", totals->discarded_events, "discarded event");
	if (totals->lost_packets)
		append_count(out, ", ", totals->lost_packets, "lost packet");
}

static void append_metadata(GString *out, const tsdl_metadata *metadata)
{
	const tsdl_attribute *environment = tsdl_metadata_environment(metadata);
	g_autofree char *uuid = format_uuid(metadata);

	g_string_append_printf(out, "  format: %s\n",
			       tsdl_format_name(tsdl_metadata_format(metadata)));
	if (uuid)
		g_string_append_printf(out, "  uuid: %s\n", uuid);
	for (size_t i = 0; i < tsdl_metadata_clock_count(metadata); i++) {
		const tsdl_clock *clock = tsdl_metadata_clock(metadata, i);

		append_labelled(out, "  clock ", tsdl_clock_id(clock));
		g_string_append_printf(out, ": %" PRIu64 " Hz%s\n", tsdl_clock_frequency(clock),
				       tsdl_clock_is_absolute(clock) ? ", from the Unix epoch"
								     : "");
	}
	for (size_t i = 0; environment && i < tsdl_attribute_count(environment); i++) {
		const tsdl_attribute *entry = tsdl_attribute_at(environment, i);
		g_autofree char *number = format_integer(entry);

		append_labelled(out, "  ", tsdl_attribute_name(entry));
		append_labelled(out, " = ",
				number                         ? number
				: tsdl_attribute_string(entry) ? tsdl_attribute_string(entry)
							       : "");
		g_string_append_c(out, '\n');
	}
}

static void append_stream(const struct page *page, const tsdl_stream *stream)
{
	const tsdl_totals *totals = tsdl_summary_totals(page->summary->found, stream);

	append_labelled(page->out, "  stream ", tsdl_stream_name(stream));
	if (tsdl_stream_file_count(stream) > 1)
		append_count(page->out, " and ", tsdl_stream_file_count(stream) - 1, "more file");
	g_string_append(page->out, ": ");
	append_totals(page->out, totals);
	if (totals->has_times) {
		g_string_append(page->out, ", ");
		append_range(page, totals->first, totals->last);
	}
	g_string_append_c(page->out, '\n');
}

static void append_losses(const struct page *page)
{
	const tsdl_summary *found = page->summary->found;
	uint64_t count = tsdl_summary_totals(found, NULL)->losses;
	const tsdl_stream *stream;

	if (count)
		g_string_append(page->out, "\nlosses:\n");
	for (size_t i = 0; i < MIN(count, MOST_SHOWN_LOSSES); i++) {
		const tsdl_loss *loss = tsdl_summary_loss(found, i, &stream);

		append_labelled(page->out, "  ", tsdl_stream_name(stream));
		append_count(page->out, ": ", loss->count,
			     loss->kind == TSDL_LOSS_EVENTS ? "event" : "packet");
		if (loss->has_times) {
			g_string_append(page->out, ", ");
			append_range(page, loss->begin, loss->end);
		}
		g_string_append_c(page->out, '\n');
	}
	if (count > MOST_SHOWN_LOSSES)
		g_string_append_printf(page->out, "  and %" PRIu64 " more\n",
				       count - MOST_SHOWN_LOSSES);
}

static void append_names(GString *out, const GArray *names)
{
	int width = 0;

	if (names->len)
		g_string_append(out, "\nevents by name:\n");
	for (guint i = 0; i < names->len; i++) {
		const struct name_count *entry = &g_array_index(names, struct name_count, i);

		width = MAX(width, g_snprintf(NULL, 0, "%" PRIu64, entry->count));
		g_string_append_printf(out, "  %*" PRIu64, width, entry->count);
		append_labelled(out, "  ", entry->name ? entry->name : "<unknown>");
		g_string_append_c(out, '\n');
	}
}

void summary_as_text(GString *out, const struct summary *summary, bool is_utc, bool is_relative)
{
	struct page page = { out, summary, is_utc, is_relative };
	const tsdl_totals *all = tsdl_summary_totals(summary->found, NULL);
	uint64_t errors = tsdl_summary_error_count(summary->found);

	for (size_t i = 0; i < tsdl_reader_trace_count(summary->reader); i++) {
		const tsdl_trace *trace = tsdl_reader_trace(summary->reader, i);

		append_labelled(out, "trace ", tsdl_trace_path(trace));
		g_string_append_c(out, '\n');
		append_metadata(out, tsdl_trace_metadata(trace));
		for (size_t j = 0; j < tsdl_trace_stream_count(trace); j++)
			append_stream(&page, tsdl_trace_stream(trace, j));
		g_string_append_c(out, '\n');
	}
	g_string_append(out, "total: ");
	append_totals(out, all);
	if (errors)
		append_count(out, ", ", errors, "error");
	g_string_append_c(out, '\n');
	if (all->has_times) {
		g_string_append(out, "time: ");
		append_range(&page, all->first, all->last);
		g_string_append(out, " (");
		append_seconds(out, (uint64_t)all->last - (uint64_t)all->first);
		g_string_append(out, ")\n");
	}
	append_losses(&page);
	append_names(out, summary->names);
}
