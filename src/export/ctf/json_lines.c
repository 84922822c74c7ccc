/* One line of JSON Lines becomes an event: which class it is of, and which stream it goes to. */
#include <tsdl/field.h>

#include "export/ctf/json_values.h"
#include "export/ctf/writer.h"
#include "layout/path.h"

#define ORDER_MARK "\xEF\xBB\xBF"

enum {
	LONGEST_LINE = 1 << 30,
	MOST_STREAMS = 1 << 16
};

struct line {
	tsdl_trace_writer *writer;
	struct source_text source;
	json_value object;
	const json_value *time, *scopes[SCOPE_COUNT];
	const char *name, *trace, *stream;
	tsdl_diagnostic *fault;
};

/* Keeps the first fault. `json` is where it lies, or NULL. Returns false. */
static bool fail(struct line *line, const tsdl_event_class *event_class, const char *path,
		 const json_value *json, const char *reason)
{
	if (line->fault)
		return false;
	line->fault = value_diagnostic(line->source.name, event_class, path, reason);
	diagnostic_place(line->fault, &line->source, json ? json->span : line->object.span);
	return false;
}

static bool fail_encoding(struct line *line, const tsdl_stream_writer *stream,
			  const tsdl_event_class *event_class)
{
	const struct encode_failure *failure = &stream->encoder.encoder.failure;

	return fail(line, event_class, failure->path,
		    g_strcmp0(failure->path, "ts") == 0 ? line->time : failure->source,
		    failure->reason);
}

static bool parse(struct line *line, uint32_t offset)
{
	g_autoptr(tsdl_diagnostics) found = diagnostics_new();

	json_parse_text(&line->source, found, &line->writer->json->arena, &offset, &line->object);
	offset = json_skip_space(&line->source, offset);
	if (found->items->len) {
		const tsdl_diagnostic *first = found->items->pdata[0];

		return fail(line, NULL, NULL, &(json_value){ .span = first->span },
			    first->check == CHECK_REPLACED_CHARACTER
				    ? "a string cannot hold a NUL, or half of a surrogate pair"
			    : first->check == CHECK_LAX_JSON && !first->fix
				    ? "this string is not UTF-8"
				    : first->message);
	}
	if (line->object.kind != TSDL_ATTRIBUTE_OBJECT)
		return fail(line, NULL, NULL, NULL, "each line must be one JSON object");
	return offset == line->source.length ||
	       fail(line, NULL, NULL, &(json_value){ .span = { offset, line->source.length } },
		    "text follows the object; each event takes a line of its own");
}

static bool take_string(struct line *line, const json_value *json, const char **text)
{
	if (json->kind == TSDL_ATTRIBUTE_STRING)
		*text = json->text;
	return json->kind == TSDL_ATTRIBUTE_STRING || json->kind == TSDL_ATTRIBUTE_NULL ||
	       fail(line, NULL, json->name, json, "this must be a string");
}

/* Other keys are passed over, since later releases may print more. */
static bool take_key(struct line *line, const json_value *json)
{
	tsdl_scope scope;
	const char *rest = path_split_scope(json->name, &scope);

	if (rest && !*rest)
		line->scopes[scope] = json;
	else if (strcmp(json->name, "ts") == 0)
		line->time = json->kind == TSDL_ATTRIBUTE_NULL ? NULL : json;
	else if (strcmp(json->name, "name") == 0)
		return take_string(line, json, &line->name);
	else if (strcmp(json->name, "trace") == 0)
		return take_string(line, json, &line->trace);
	else if (strcmp(json->name, "stream") == 0)
		return take_string(line, json, &line->stream);
	return true;
}

static bool take_time(struct line *line, const tsdl_stream_writer *stream,
		      const tsdl_event_class *event_class, uint64_t *cycles)
{
	static const tsdl_type nanoseconds = { .kind = TSDL_KIND_SIGNED, .bits = 64 };
	struct value time = pending_json(line->time);
	g_autofree char *reason = NULL;

	*cycles = 0;
	if (!line->time != !stream->time.clock)
		reason = g_strdup(line->time ? "the stream has no clock, so this must be null"
					     : "this is missing; the stream's events have a time");
	else if (line->time && !(reason = expand_json(&time, &nanoseconds, NULL)))
		reason = stream_writer_cycles(stream, (int64_t)time.word, cycles);
	return !reason || fail(line, event_class, "ts", line->time, reason);
}

/* A scope that the metadata lacks is shown as {}. */
static bool check_absent_scopes(struct line *line, const tsdl_event_class *event_class)
{
	const tsdl_stream_class *stream_class = event_class->stream_class;

	for (tsdl_scope scope = 0; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		const json_value *json = line->scopes[scope];

		if (json && (json->child_count || json->kind != TSDL_ATTRIBUTE_OBJECT) &&
		    !model_root(stream_class->metadata, stream_class, event_class, scope))
			return fail(line, event_class, json->name, json,
				    "the metadata declares no such scope, so this must be {}");
	}
	return true;
}

/* Most lines repeat the packet of the last, which its text tells at less cost than its values. */
static bool take_packet(struct line *line, struct named_stream *stream, struct scope_values *values)
{
	GString *text = g_string_truncate(line->writer->json->key, 0);

	for (int scope = 0; scope < TSDL_SCOPE_EVENT_HEADER; scope++) {
		tsdl_span span = line->scopes[scope] ? line->scopes[scope]->span : (tsdl_span){ 0 };

		g_string_append_len(text, line->source.text + span.begin, span.end - span.begin);
		g_string_append_c(text, '\n');
	}
	if (g_strcmp0(stream->packet_text, text->str) == 0)
		return true;
	if (stream_encoder_describe(&stream->writer->encoder, values) != ENCODED)
		return false;
	g_free(stream->packet_text);
	stream->packet_text = g_strdup(text->str);
	return true;
}

static bool append_as(struct line *line, struct named_stream *stream,
		      const tsdl_event_class *event_class)
{
	struct scope_values values = { .expand = expand_json, .arena = &line->writer->json->arena };
	tsdl_stream_writer *writer = stream->writer;
	uint64_t cycles;

	for (int scope = 0; scope < SCOPE_COUNT; scope++)
		values.roots[scope] = pending_json(line->scopes[scope]);
	if (!check_absent_scopes(line, event_class) ||
	    !take_time(line, writer, event_class, &cycles))
		return false;
	return (take_packet(line, stream, &values) &&
		stream_encoder_append(&writer->encoder, event_class, cycles, &values) == ENCODED) ||
	       fail_encoding(line, writer, event_class);
}

static const tsdl_stream_class *class_of(const struct named_stream *stream)
{
	return stream->writer->encoder.encoder.stream_class;
}

/* A stream and its file come to be only for an event that can be written. */
static bool suits_new_stream(struct line *line, const tsdl_event_class *event_class)
{
	struct trace_folder *nowhere = trace_folder_of_sinks(NULL);
	tsdl_stream_writer writer = { .writer = line->writer };
	struct named_stream stream = { .writer = &writer };

	time_base_init(&writer.time, event_class->stream_class->clock, 0);
	stream_encoder_init(&writer.encoder, event_class->stream_class, 0,
			    trace_folder_add_stream(nowhere, "", ""), line->writer->packet_bytes);

	bool suits = append_as(line, &stream, event_class);

	g_free(stream.packet_text);
	stream_encoder_clear(&writer.encoder);
	trace_folder_free(nowhere);
	return suits;
}

static const char *stream_key(const struct line *line)
{
	g_string_printf(line->writer->json->key, "%zu %s%s", strlen(line->trace), line->trace,
			line->stream);
	return line->writer->json->key->str;
}

static bool append_to_new_stream(struct line *line, struct named_stream *last,
				 const tsdl_event_class *event_class)
{
	if (line->writer->streams->len >= MOST_STREAMS)
		return fail(line, NULL, "stream", NULL, "there are more than the limit of 65,536");
	if (!suits_new_stream(line, event_class))
		return false;

	struct named_stream *stream = g_new0(struct named_stream, 1);

	stream->writer = writer_add_stream(line->writer, line->trace, line->stream,
					   event_class->stream_class);
	if (last)
		last->next = stream;
	else
		g_hash_table_insert(line->writer->json->streams, g_strdup(stream_key(line)),
				    stream);
	return append_as(line, stream, event_class);
}

/* Of several classes with its name, the event is of the first that its values fit. */
static bool append_event(struct line *line, const GPtrArray *classes)
{
	struct named_stream *stream =
		g_hash_table_lookup(line->writer->json->streams, stream_key(line));
	struct named_stream *last = NULL;
	bool has_stream = false;

	for (; stream; last = stream, stream = stream->next) {
		for (guint i = 0; i < classes->len; i++) {
			const tsdl_event_class *event_class = classes->pdata[i];

			if (event_class->stream_class != class_of(stream))
				continue;
			if (append_as(line, stream, event_class))
				return true;
			has_stream = true;
		}
	}
	for (guint i = 0; !has_stream && i < classes->len; i++)
		if (append_to_new_stream(line, last, classes->pdata[i]))
			return true;
	return false;
}

static bool take_line(struct line *line)
{
	bool has_order_mark = g_str_has_prefix(line->source.text, ORDER_MARK);
	uint32_t start = json_skip_space(&line->source, has_order_mark ? strlen(ORDER_MARK) : 0);

	if (start == line->source.length)
		return true;
	if (!parse(line, start))
		return false;
	for (size_t i = 0; i < line->object.child_count; i++)
		if (!take_key(line, &line->object.children[i]))
			return false;

	const GPtrArray *classes = g_hash_table_lookup(line->writer->classes, line->name);

	if (classes)
		return append_event(line, classes);
	g_autofree char *reason =
		*line->name ? g_strdup_printf("the metadata declares no event '%.200s'", line->name)
			    : g_strdup("this is missing; it says which event the line is");

	return fail(line, NULL, "name", attribute_find(&line->object, "name"), reason);
}

bool tsdl_trace_writer_append_json(tsdl_trace_writer *writer, const char *text, size_t length,
				   const char *file, uint64_t line_number, tsdl_error **error)
{
	struct line line = { .writer = writer, .name = "", .trace = ".", .stream = "stream" };

	if (!writer)
		return false;
	if (!writer->json)
		writer->json = json_input_new();
	arena_reset(&writer->json->arena);
	source_text_init(&line.source, file, text, length > LONGEST_LINE ? 0 : (uint32_t)length);

	bool is_taken = length > LONGEST_LINE ? fail(&line, NULL, NULL, NULL,
						     "the line exceeds the limit of 1 GiB")
					      : take_line(&line);

	source_text_clear(&line.source);
	if (is_taken) {
		diagnostic_free(line.fault);
		return trace_folder_is_sound(writer->folder, error);
	}
	line.fault->begin.line = line.fault->end.line = (uint32_t)MIN(line_number, UINT32_MAX);
	return error_take(error, line.fault);
}
