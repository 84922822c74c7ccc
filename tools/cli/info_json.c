/* The summary for programs. docs/command.md has its schema. */
#include <inttypes.h>

#include "strings/quote.h"
#include "tools/cli/summary.h"

/* A comma, unless an object or an array has just been opened. */
static void separate(GString *out)
{
	if (out->str[out->len - 1] != '{' && out->str[out->len - 1] != '[')
		g_string_append_c(out, ',');
}

static void append_key(GString *out, const char *key, const char *value)
{
	separate(out);
	append_json(out, key);
	g_string_append_printf(out, ":%s", value);
}

static void open_object(GString *out)
{
	separate(out);
	g_string_append_c(out, '{');
}

static void append_text(GString *out, const char *key, const char *text)
{
	append_key(out, key, "");
	append_json(out, text);
}

static void append_number(GString *out, const char *key, uint64_t number)
{
	append_key(out, key, "");
	g_string_append_printf(out, "%" PRIu64, number);
}

static void append_times(GString *out, bool has_times, int64_t begin, int64_t end)
{
	if (has_times)
		g_string_append_printf(out, ",\"begin\":%" PRId64 ",\"end\":%" PRId64, begin, end);
	else
		g_string_append(out, ",\"begin\":null,\"end\":null");
}

static void append_totals(GString *out, const tsdl_totals *totals)
{
	append_number(out, "events", totals->events);
	append_number(out, "packets", totals->packets);
	append_number(out, "discarded_events", totals->discarded_events);
	append_number(out, "lost_packets", totals->lost_packets);
	append_times(out, totals->has_times, totals->first, totals->last);
}

static void append_stream(GString *out, const struct summary *summary, const tsdl_stream *stream)
{
	uint64_t id;

	open_object(out);
	append_text(out, "name", tsdl_stream_name(stream));
	if (tsdl_stream_id(stream, &id))
		append_number(out, "id", id);
	else
		append_key(out, "id", "null");
	append_key(out, "files", "[");
	for (size_t i = 0; i < tsdl_stream_file_count(stream); i++) {
		separate(out);
		append_json(out, tsdl_stream_file(stream, i));
	}
	g_string_append_c(out, ']');
	append_number(out, "bytes", tsdl_stream_size(stream));
	append_totals(out, tsdl_summary_totals(summary->found, stream));
	g_string_append_c(out, '}');
}

static void append_metadata(GString *out, const tsdl_metadata *metadata)
{
	const tsdl_attribute *environment = tsdl_metadata_environment(metadata);
	g_autofree char *uuid = format_uuid(metadata);

	append_text(out, "format", tsdl_format_name(tsdl_metadata_format(metadata)));
	append_text(out, "uuid", uuid);
	append_key(out, "environment", "{");
	for (size_t i = 0; environment && i < tsdl_attribute_count(environment); i++) {
		const tsdl_attribute *entry = tsdl_attribute_at(environment, i);
		g_autofree char *number = format_integer(entry);

		if (number)
			append_key(out, tsdl_attribute_name(entry), number);
		else
			append_text(out, tsdl_attribute_name(entry), tsdl_attribute_string(entry));
	}
	g_string_append_c(out, '}');
	append_key(out, "clocks", "[");
	for (size_t i = 0; i < tsdl_metadata_clock_count(metadata); i++) {
		const tsdl_clock *clock = tsdl_metadata_clock(metadata, i);

		open_object(out);
		append_text(out, "name", tsdl_clock_id(clock));
		append_number(out, "frequency", tsdl_clock_frequency(clock));
		append_key(out, "absolute", tsdl_clock_is_absolute(clock) ? "true}" : "false}");
	}
	g_string_append_c(out, ']');
}

static void append_trace(GString *out, const struct summary *summary, const tsdl_trace *trace)
{
	open_object(out);
	append_text(out, "name", tsdl_trace_name(trace));
	append_text(out, "path", tsdl_trace_path(trace));
	append_metadata(out, tsdl_trace_metadata(trace));
	append_key(out, "streams", "[");
	for (size_t i = 0; i < tsdl_trace_stream_count(trace); i++)
		append_stream(out, summary, tsdl_trace_stream(trace, i));
	g_string_append(out, "]}");
}

static void append_loss(GString *out, const tsdl_stream *stream, const tsdl_loss *loss)
{
	open_object(out);
	append_text(out, "trace", tsdl_trace_name(tsdl_stream_trace(stream)));
	append_text(out, "stream", tsdl_stream_name(stream));
	append_text(out, "kind", loss->kind == TSDL_LOSS_EVENTS ? "events" : "packets");
	append_number(out, "count", loss->count);
	append_times(out, loss->has_times, loss->begin, loss->end);
	g_string_append_c(out, '}');
}

void summary_as_json(GString *out, const struct summary *summary)
{
	const tsdl_stream *stream;
	const tsdl_loss *loss;

	g_string_append_c(out, '{');
	append_totals(out, tsdl_summary_totals(summary->found, NULL));
	append_number(out, "warnings", tsdl_summary_warning_count(summary->found));
	append_number(out, "errors", tsdl_summary_error_count(summary->found));
	append_key(out, "traces", "[");
	for (size_t i = 0; i < tsdl_reader_trace_count(summary->reader); i++)
		append_trace(out, summary, tsdl_reader_trace(summary->reader, i));
	g_string_append_c(out, ']');
	append_key(out, "losses", "[");
	for (size_t i = 0; (loss = tsdl_summary_loss(summary->found, i, &stream)); i++)
		append_loss(out, stream, loss);
	g_string_append_c(out, ']');
	append_key(out, "names", "[");
	for (guint i = 0; i < summary->names->len; i++) {
		const struct name_count *entry =
			&g_array_index(summary->names, struct name_count, i);

		open_object(out);
		append_text(out, "name", entry->name);
		append_number(out, "events", entry->count);
		g_string_append_c(out, '}');
	}
	g_string_append(out, "]}\n");
}
