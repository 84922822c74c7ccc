/* tsdl_generate(): names the streams and events, and puts the parts of the tracer together. */
#include <string.h>
#include <tsdl/generate.h>
#include <tsdl/lint.h>

#include "base/bounds.h"
#include "base/error.h"
#include "base/null_handle.h"
#include "generate/c_types.h"
#include "generate/names.h"
#include "generate/runtime.h"
#include "generate/stream.h"
#include "lint/phase.h"

#define PREFIX_PATTERN "\\A[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*_?\\z"

enum {
	LONGEST_PREFIX = 64
};

static void reserve_names(struct generator *generator, struct tracer_stream *stream)
{
	static const char *const functions[] = { "open", "flush", "set_packet", "discarded" };

	stream->words = generator->metadata->stream_classes->len == 1
				? "stream"
				: generator_text(generator, "stream%" PRIu64, stream->class->id);
	stream->name = name_global(generator, stream->words);
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
		name_unique(generator, generator->global_names,
			    generator_text(generator, "%s_%s", stream->name, functions[i]));
}

static const char *event_words(struct generator *generator, const tsdl_event_class *class)
{
	return name_words(generator, class->identity.name,
			  generator_text(generator, "event%" PRIu64, class->id));
}

/* The names that events of several stream classes have. */
static GHashTable *find_shared_names(struct generator *generator)
{
	const GPtrArray *classes = generator->metadata->event_classes;
	g_autoptr(GHashTable) owners = namespace_new();
	GHashTable *shared = namespace_new();

	for (guint i = 0; i < classes->len; i++) {
		const tsdl_event_class *class = classes->pdata[i];
		const char *words = event_words(generator, class);
		const tsdl_stream_class *owner = g_hash_table_lookup(owners, words);

		if (owner && owner != class->stream_class)
			g_hash_table_add(shared, (void *)words);
		g_hash_table_insert(owners, (void *)words, (void *)class->stream_class);
	}
	return shared;
}

/* Gives each event to its stream, with its names, and defines its id. */
static void name_events(struct generator *generator, GHashTable *streams_by_class, GString *ids)
{
	const GPtrArray *classes = generator->metadata->event_classes;
	g_autoptr(GHashTable) shared = find_shared_names(generator);

	for (guint i = 0; i < classes->len; i++) {
		const tsdl_event_class *class = classes->pdata[i];
		struct tracer_stream *stream =
			g_hash_table_lookup(streams_by_class, class->stream_class);
		struct event_plan event = { .class = class,
					    .words = event_words(generator, class) };

		if (!generator_spend(generator, sizeof event, class->span))
			return;
		if (g_hash_table_contains(shared, event.words))
			event.words =
				generator_text(generator, "%s_%s", stream->words, event.words);
		event.function = name_global(generator, event.words);
		event.words = event.function + strlen(generator->prefix) + 1;
		event.id = name_macro(generator, generator_text(generator, "id_%s", event.words));
		g_string_append_printf(ids, "#define %s %s\n", event.id,
				       c_integer(generator, class->id, false));
		g_array_append_val(stream->events, event);
		g_ptr_array_add(stream->event_classes, (void *)class);
	}
}

static void generate_streams(struct generator *generator, GString *ids, GString *out)
{
	const GPtrArray *classes = generator->metadata->stream_classes;
	g_autofree struct tracer_stream *streams = g_new0(struct tracer_stream, classes->len);
	g_autoptr(GHashTable) streams_by_class = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < classes->len; i++) {
		struct tracer_stream *stream = &streams[i];

		stream->generator = generator;
		stream->class = classes->pdata[i];
		stream->events = g_array_new(FALSE, FALSE, sizeof(struct event_plan));
		stream->event_classes = g_ptr_array_new();
		reserve_names(generator, stream);
		g_hash_table_insert(streams_by_class, classes->pdata[i], stream);
		g_string_append_printf(
			ids, "#define %s %s\n",
			name_macro(generator, generator_text(generator, "%s_id", stream->words)),
			c_integer(generator, stream->class->id, false));
	}
	name_events(generator, streams_by_class, ids);
	for (guint i = 0; i < classes->len; i++) {
		if (generator_spend(generator, 0, streams[i].class->span))
			generate_stream(&streams[i], out);
		g_array_unref(streams[i].events);
		g_ptr_array_unref(streams[i].event_classes);
	}
}

static void generate_file(struct generator *generator, GString *out)
{
	g_autoptr(GString) ids = g_string_new(NULL);
	g_autoptr(GString) streams = g_string_new(NULL);
	g_autoptr(GString) helpers = g_string_new(NULL);

	name_macro(generator, "tracer_h");
	name_macro(generator, "format_hash");
	name_unique(generator, generator->global_names,
		    generator_text(generator, "%s_config", generator->prefix));
	generate_streams(generator, ids, streams);
	c_define_declared_labels(generator);
	if (generator->refusals->fatal_count)
		return;
	append_helpers(generator, helpers);
	template_set(
		generator, "hash",
		generator_text(generator, "%016" PRIx64, tsdl_metadata_hash(generator->metadata)));
	template_set(generator, "ids", ids->str);
	template_set(generator, "labels", generator->labels->str);
	template_set(generator, "compounds", generator->compounds->str);
	template_set(generator, "helpers", helpers->str);
	template_set(generator, "streams", streams->str);
	template_append(generator, out, template_file);
}

static bool check_request(const tsdl_metadata *metadata, const char *prefix, tsdl_error **error)
{
	if (strlen(prefix) > LONGEST_PREFIX || !g_str_is_ascii(prefix) ||
	    !g_regex_match_simple(PREFIX_PATTERN, prefix, 0, 0))
		return error_set(
			error, CHECK_BAD_ARGUMENT, NULL,
			"'%.100s' is no prefix: that is a letter, then letters, digits and "
			"single underscores, at most %d in all",
			prefix, LONGEST_PREFIX);
	if (!tsdl_metadata_is_usable(metadata))
		return error_from_list(error, metadata->diagnostics);
	if (metadata->format == TSDL_FORMAT_CPEL || metadata->format == TSDL_FORMAT_CSEL)
		return error_set(error, CHECK_NOT_CONVERTIBLE, metadata->source.name,
				 "a generated tracer writes CTF, not %s",
				 tsdl_format_name(metadata->format));
	return true;
}

static void generator_init(struct generator *generator, const tsdl_metadata *metadata,
			   const char *prefix)
{
	*generator = (struct generator){
		.metadata = metadata,
		.prefix = prefix,
		.work_left = LIMIT_GENERATED_BYTES,
		.refusals = diagnostics_new(),
		.refused_places = g_hash_table_new(NULL, NULL),
		.phases = memo_new(),
		.variables = g_hash_table_new(g_str_hash, g_str_equal),
		.global_names = namespace_new(),
		.compound_names = g_hash_table_new(NULL, NULL),
		.compound_names_by_text = g_hash_table_new(g_str_hash, g_str_equal),
		.labelled = g_hash_table_new(NULL, NULL),
		.labels = g_string_new(NULL),
		.compounds = g_string_new(NULL),
	};
	generator->macro_prefix = name_in_capitals(generator, prefix);
	template_set(generator, "prefix", prefix);
	template_set(generator, "PREFIX", generator->macro_prefix);
}

static void generator_clear(struct generator *generator)
{
	tsdl_diagnostics_free(generator->refusals);
	g_hash_table_unref(generator->refused_places);
	g_hash_table_unref(generator->phases);
	g_hash_table_unref(generator->variables);
	g_hash_table_unref(generator->global_names);
	g_hash_table_unref(generator->compound_names);
	g_hash_table_unref(generator->compound_names_by_text);
	g_hash_table_unref(generator->labelled);
	g_string_free(generator->labels, TRUE);
	g_string_free(generator->compounds, TRUE);
	arena_clear(&generator->arena);
}

bool tsdl_generate(const tsdl_metadata *metadata, const tsdl_generate_options *options,
		   const tsdl_sink *sink, tsdl_error **error)
{
	if (!metadata)
		return error_null(error);
	tsdl_generate_options own;

	if (!options_import(&own, sizeof own, options, error))
		return false;
	const char *given = own.prefix ? own.prefix : "trace";

	if (!check_request(metadata, given, error))
		return false;
	g_autofree char *prefix = g_strndup(given, strlen(given) - g_str_has_suffix(given, "_"));
	g_autoptr(GString) out = g_string_new(NULL);
	struct generator generator;

	generator_init(&generator, metadata, prefix);
	generate_file(&generator, out);
	diagnostics_sort(generator.refusals);

	bool is_made =
		!generator.refusals->fatal_count || error_from_list(error, generator.refusals);

	generator_clear(&generator);
	if (!is_made)
		return false;
	int failure = sink->write(sink->data, out->str, out->len);

	return !failure || error_take(error, diagnostic_from_errno(CHECK_WRITE_FAILED, NULL,
								   "write the tracer", failure));
}
