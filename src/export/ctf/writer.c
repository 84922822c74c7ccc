/* Opening and closing a trace and its streams, and appending what has been set. */
#include "export/ctf/writer.h"

#include <inttypes.h>

#include "export/ctf/metadata_text.h"

enum {
	USUAL_PACKET_BYTES = 256 << 10
};

tsdl_diagnostic *value_diagnostic(const char *file, const tsdl_event_class *event_class,
				  const char *path, const char *reason)
{
	tsdl_diagnostic *diagnostic = diagnostic_new(CHECK_BAD_VALUE, file, "%s", reason);

	diagnostic->event = g_strdup(event_class ? event_class->identity.name : NULL);
	diagnostic->field = g_strdup(path);
	return diagnostic;
}

static void free_stream(void *data)
{
	tsdl_stream_writer *stream = data;

	stream_encoder_clear(&stream->encoder);
	arena_clear(&stream->packet_arena);
	arena_clear(&stream->event_arena);
	g_clear_pointer(&stream->paths, g_hash_table_unref);
	diagnostic_free(stream->fault);
	g_free(stream->name);
	g_free(stream);
}

static bool check_request(const tsdl_metadata *metadata, const tsdl_trace_writer_options *given,
			  tsdl_trace_writer_options *options, tsdl_error **error)
{
	if (!options_import(options, sizeof *options, given, error))
		return false;
	if (!metadata)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "a trace needs metadata");
	if (metadata->format == TSDL_FORMAT_CPEL || metadata->format == TSDL_FORMAT_CSEL)
		return error_set(error, CHECK_BAD_ARGUMENT, metadata->source.name,
				 "only CTF can be written; convert the log with 'tsdl cut' first");
	return tsdl_metadata_is_usable(metadata) || error_from_list(error, metadata->diagnostics);
}

static GHashTable *classes_by_name(const tsdl_metadata *metadata)
{
	GHashTable *classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)g_ptr_array_unref);

	for (guint i = 0; i < metadata->event_classes->len; i++) {
		tsdl_event_class *event_class = metadata->event_classes->pdata[i];
		const char *name = class_name(event_class);
		g_autofree char *shown = g_utf8_make_valid(name, -1);
		GPtrArray *namesakes = g_hash_table_lookup(classes, shown);

		if (!namesakes)
			g_hash_table_insert(classes, g_steal_pointer(&shown),
					    namesakes = g_ptr_array_new());
		g_ptr_array_add(namesakes, event_class);
	}
	return classes;
}

static tsdl_trace_writer *writer_new(struct trace_folder *folder, const tsdl_metadata *metadata,
				     const tsdl_trace_writer_options *options)
{
	tsdl_trace_writer *writer = g_new(tsdl_trace_writer, 1);

	*writer = (tsdl_trace_writer){
		.metadata = tsdl_metadata_ref(metadata),
		.metadata_text = g_string_new(NULL),
		.classes = classes_by_name(metadata),
		.folder = folder,
		.packet_bytes = options->packet_bytes ? options->packet_bytes : USUAL_PACKET_BYTES,
		.traces = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.streams = g_ptr_array_new_with_free_func(free_stream),
		.stream_counts = g_hash_table_new(NULL, NULL),
	};
	/* What only this reader tolerates is spelled anew. */
	if (metadata_is_free_of(metadata, TSDL_SEVERITY_ERROR) ||
	    !append_canonical_metadata(writer->metadata_text, metadata, metadata->format, NULL))
		append_stored_metadata(writer->metadata_text, metadata);
	return writer;
}

tsdl_trace_writer *tsdl_trace_writer_open(const char *folder, const tsdl_metadata *metadata,
					  const tsdl_trace_writer_options *options,
					  tsdl_error **error)
{
	tsdl_trace_writer_options own;
	struct trace_folder *files = check_request(metadata, options, &own, error)
					     ? trace_folder_open(folder, error)
					     : NULL;

	return files ? writer_new(files, metadata, &own) : NULL;
}

tsdl_trace_writer *tsdl_trace_writer_open_sinks(const tsdl_sink_factory *sinks,
						const tsdl_metadata *metadata,
						const tsdl_trace_writer_options *options,
						tsdl_error **error)
{
	tsdl_trace_writer_options own;

	return check_request(metadata, options, &own, error)
		       ? writer_new(trace_folder_of_sinks(sinks), metadata, &own)
		       : NULL;
}

static const char *subfolder_of(tsdl_trace_writer *writer, const char *trace)
{
	const char *subfolder = g_hash_table_lookup(writer->traces, trace);

	if (!subfolder) {
		subfolder = trace_folder_add_trace(writer->folder, trace);
		trace_folder_write_metadata(writer->folder, subfolder, writer->metadata_text);
		g_hash_table_insert(writer->traces, g_strdup(trace), (void *)subfolder);
	}
	return subfolder;
}

tsdl_stream_writer *writer_add_stream(tsdl_trace_writer *writer, const char *trace,
				      const char *name, const tsdl_stream_class *stream_class)
{
	tsdl_stream_writer *stream = g_new0(tsdl_stream_writer, 1);
	guint id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->stream_counts, stream_class));

	stream->writer = writer;
	stream->name = g_strdup(name);
	time_base_init(&stream->time, stream_class->clock, 0);
	stream_encoder_init(
		&stream->encoder, stream_class, id,
		trace_folder_add_stream(writer->folder, subfolder_of(writer, trace), name),
		writer->packet_bytes);
	g_hash_table_insert(writer->stream_counts, (void *)stream_class, GUINT_TO_POINTER(id + 1));
	g_ptr_array_add(writer->streams, stream);
	return stream;
}

static const char *check_stream_class(const tsdl_metadata *metadata,
				      const tsdl_stream_class *stream_class)
{
	if (!stream_class)
		return "the metadata does not have just one stream class, so one must be given";
	if (model_find_stream_class(metadata, stream_class->id) != stream_class)
		return "the stream class is of other metadata";
	return NULL;
}

tsdl_stream_writer *tsdl_trace_writer_add_stream(tsdl_trace_writer *writer, const char *name,
						 const tsdl_stream_class *stream_class,
						 tsdl_error **error)
{
	if (!writer)
		return NULL;
	const GPtrArray *classes = writer->metadata->stream_classes;

	if (!stream_class && classes->len == 1)
		stream_class = classes->pdata[0];

	const char *reason = check_stream_class(writer->metadata, stream_class);

	if (reason) {
		error_set(error, CHECK_BAD_ARGUMENT, name, "%s", reason);
		return NULL;
	}
	tsdl_stream_writer *stream = writer_add_stream(writer, ".", name, stream_class);

	return trace_folder_is_sound(writer->folder, error) ? stream : NULL;
}

static bool conclude(const tsdl_stream_writer *stream, enum encode_result result,
		     tsdl_error **error)
{
	const struct encode_failure *failure = &stream->encoder.encoder.failure;

	if (result == ENCODED)
		return trace_folder_is_sound(stream->writer->folder, error);
	return error_take(error, value_diagnostic(stream->name, stream->event_class, failure->path,
						  failure->reason));
}

static void drop_event(tsdl_stream_writer *stream)
{
	stream->event_class = NULL;
	g_clear_pointer(&stream->fault, diagnostic_free);
	arena_reset(&stream->event_arena);
	for (int scope = TSDL_SCOPE_EVENT_HEADER; scope < SCOPE_COUNT; scope++)
		stream->roots[scope] = (struct value){ 0 };
}

bool tsdl_stream_writer_begin_class(tsdl_stream_writer *stream, const tsdl_event_class *event_class,
				    tsdl_error **error)
{
	if (!stream)
		return false;
	drop_event(stream);
	if (!event_class)
		return error_set(error, CHECK_BAD_ARGUMENT, stream->name,
				 "no event class is given");
	if (event_class->stream_class != stream->encoder.encoder.stream_class)
		return error_take(error, value_diagnostic(stream->name, event_class, NULL,
							  "its class is of another stream class"));
	stream->event_class = event_class;
	return true;
}

bool tsdl_stream_writer_begin(tsdl_stream_writer *stream, const char *name, tsdl_error **error)
{
	if (!stream)
		return false;
	const GPtrArray *classes = g_hash_table_lookup(stream->writer->classes, name);

	for (guint i = 0; classes && i < classes->len; i++) {
		const tsdl_event_class *event_class = classes->pdata[i];

		if (event_class->stream_class == stream->encoder.encoder.stream_class)
			return tsdl_stream_writer_begin_class(stream, event_class, error);
	}
	drop_event(stream);
	return error_set(error, CHECK_BAD_ARGUMENT, stream->name,
			 "the stream's class has no event '%.200s'", name);
}

/* The encoder completes a copy, so that what it infers does not outlast the next change. */
static enum encode_result describe_packet(tsdl_stream_writer *stream)
{
	struct scope_values values = { .arena = &stream->event_arena };
	struct arena compact = { 0 };

	if (stream->is_described)
		return ENCODED;
	for (int scope = 0; scope < TSDL_SCOPE_EVENT_HEADER; scope++) {
		value_move(&stream->roots[scope], &compact);
		values.roots[scope] = stream->roots[scope];
		value_move(&values.roots[scope], values.arena);
	}
	arena_clear(&stream->packet_arena);
	stream->packet_arena = compact;

	enum encode_result result = stream_encoder_describe(&stream->encoder, &values);

	stream->is_described = result == ENCODED;
	return result;
}

static bool append_event(tsdl_stream_writer *stream, uint64_t cycles, tsdl_error **error)
{
	struct scope_values values = { .arena = &stream->event_arena };

	if (!stream->event_class)
		return error_set(error, CHECK_BAD_ARGUMENT, stream->name, "no event was begun");
	if (stream->fault)
		return error_take(error, g_steal_pointer(&stream->fault));

	enum encode_result result = describe_packet(stream);

	memcpy(values.roots, stream->roots, sizeof values.roots);
	if (result == ENCODED)
		result = stream_encoder_append(&stream->encoder, stream->event_class,
					       stream->time.clock ? cycles : 0, &values);
	return conclude(stream, result, error);
}

bool tsdl_stream_writer_append_cycles(tsdl_stream_writer *stream, uint64_t cycles,
				      tsdl_error **error)
{
	if (!stream)
		return false;
	bool is_appended = append_event(stream, cycles, error);

	drop_event(stream);
	return is_appended;
}

char *stream_writer_cycles(const tsdl_stream_writer *stream, int64_t ns, uint64_t *cycles)
{
	const struct time_base *base = &stream->time;
	int64_t found;

	*cycles = 0;
	if (!base->clock)
		return NULL;
	if (ns < base->zero_ns)
		return g_strdup_printf("the time %" PRId64
				       " is before the clock starts, at %" PRId64 " ns",
				       ns, base->zero_ns);
	*cycles = time_base_cycles_before(base, ns);

	bool is_valid = time_base_convert(base, *cycles, &found);

	if (is_valid && found < ns)
		return g_strdup_printf("the time %" PRId64 " is beyond the clock's 64 bits", ns);
	*cycles -= !is_valid || found > ns;
	return NULL;
}

bool tsdl_stream_writer_append(tsdl_stream_writer *stream, int64_t ns, tsdl_error **error)
{
	uint64_t cycles = 0;
	g_autofree char *reason = stream ? stream_writer_cycles(stream, ns, &cycles) : NULL;

	if (reason && !stream->fault)
		stream->fault = value_diagnostic(stream->name, stream->event_class, "ts", reason);
	return tsdl_stream_writer_append_cycles(stream, cycles, error);
}

bool tsdl_stream_writer_add_discarded(tsdl_stream_writer *stream, uint64_t count,
				      tsdl_error **error)
{
	if (!stream)
		return false;
	struct stream_encoder *encoder = &stream->encoder;

	if (saturating_add(count, encoder->plan.discarded) > encoder->framing.most_discarded)
		return error_take(
			error, value_diagnostic(stream->name, NULL, "packet",
						encoder->framing.most_discarded
							? "its counter of discarded events is too "
							  "narrow for so many at once"
							: "it has no counter of discarded events"));
	if (count)
		stream_encoder_lose(encoder, count, 0, NO_TIME);
	return true;
}

bool tsdl_stream_writer_flush(tsdl_stream_writer *stream, tsdl_error **error)
{
	return stream && conclude(stream, stream_encoder_flush(&stream->encoder), error);
}

static bool finish_stream(tsdl_stream_writer *stream, tsdl_error **error)
{
	struct stream_encoder *encoder = &stream->encoder;

	drop_event(stream);
	/* A stream that was never used may lack the values of a packet, and then has none. */
	if (!encoder->plan.signature && describe_packet(stream) != ENCODED)
		return !encoder->plan.discarded || conclude(stream, ENCODE_BAD_VALUE, error);
	return conclude(stream, stream_encoder_finish(encoder), error);
}

bool tsdl_trace_writer_close(tsdl_trace_writer *writer, tsdl_error **error)
{
	if (!writer)
		return false;
	bool is_sound = true;

	if (!g_hash_table_size(writer->traces))
		subfolder_of(writer, ".");
	for (guint i = 0; is_sound && i < writer->streams->len; i++)
		is_sound = finish_stream(writer->streams->pdata[i], error);
	is_sound = is_sound && trace_folder_publish(writer->folder, error);
	tsdl_trace_writer_discard(writer);
	return is_sound;
}

void tsdl_trace_writer_discard(tsdl_trace_writer *writer)
{
	if (!writer)
		return;
	json_input_free(writer->json);
	g_ptr_array_unref(writer->streams);
	g_hash_table_unref(writer->stream_counts);
	g_hash_table_unref(writer->traces);
	g_hash_table_unref(writer->classes);
	trace_folder_free(writer->folder);
	g_string_free(writer->metadata_text, TRUE);
	tsdl_metadata_unref(writer->metadata);
	g_free(writer);
}
