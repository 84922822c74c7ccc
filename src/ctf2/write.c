/* Classes as CTF 2 fragments. */
#include "ctf2/write.h"

#include <tsdl/attribute.h>

#include "ctf2/json.h"
#include "ctf2/vocabulary.h"
#include "model/uuid.h"
#include "strings/quote.h"

static const struct alias_syntax alias_syntax = {
	.before = "\x1E{\n\t\"type\": \"field-class-alias\",\n\t\"name\": ",
	.between = ",\n\t\"field-class\": ",
	.after = "\n}\n",
	.is_name_first = true,
	.quote = "\"",
	.indentation = "\t",
};

static bool is_from_tsdl(const struct rewriter *rewriter)
{
	return rewriter->metadata->format == TSDL_FORMAT_CTF1;
}

/* Frees the fragment. */
static void end_fragment(const struct rewriter *rewriter, GString *fragment,
			 const tsdl_attribute *attributes, GString *out)
{
	if (!is_from_tsdl(rewriter))
		add_json_value(fragment, "attributes", attributes);
	g_string_append_printf(out, "%c%s\n}\n", RECORD_SEPARATOR, fragment->str);
	g_string_free(fragment, TRUE);
}

static void add_identity(GString *fragment, const struct identity *identity)
{
	add_json_string(fragment, "namespace", identity->namespace);
	add_json_string(fragment, "name", identity->name);
	add_json_string(fragment, "uid", identity->uid);
}

static void add_root(struct rewriter *rewriter, GString *fragment,
		     const tsdl_stream_class *stream_class, const tsdl_event_class *event_class,
		     tsdl_scope scope)
{
	const tsdl_type *root = rewriter_enter(rewriter, stream_class, event_class, scope);

	if (root)
		g_string_append(add_json_property(fragment, term_word(ctf2_roots, scope)),
				write_field_class(rewriter, root));
}

static void write_preamble(const struct rewriter *rewriter, GString *out)
{
	const tsdl_metadata *metadata = rewriter->metadata;
	GString *fragment = begin_json_object("preamble");

	add_json_unsigned(fragment, "version", 2);
	if (metadata->has_uuid) {
		add_json_property(fragment, "uuid");
		for (size_t i = 0; i < UUID_SIZE; i++)
			g_string_append_printf(fragment, "%s%u", i ? ", " : "[", metadata->uuid[i]);
		g_string_append_c(fragment, ']');
	}
	end_fragment(rewriter, fragment, metadata->preamble_attributes, out);
}

static void append_text_property(GString *out, const char *name, const char *text)
{
	if (!text)
		return;
	g_string_append_printf(out, "%s\"%s\": ", out->str[out->len - 1] == '{' ? "" : ", ", name);
	append_json(out, text);
}

static void add_callsites(GString *fragment, const GPtrArray *callsites)
{
	g_string_append(add_json_property(fragment, "attributes"),
			"{\"" OWN_NAMESPACE "\": {\"callsites\": [");
	for (guint i = 0; i < callsites->len; i++) {
		const tsdl_callsite *callsite = callsites->pdata[i];

		g_string_append_printf(fragment, "%s\n\t\t{\"line\": %" PRIu64 ", \"ip\": %" PRIu64,
				       i ? "," : "", callsite->line, callsite->address);
		append_text_property(fragment, "name", callsite->event_name);
		append_text_property(fragment, "func", callsite->function);
		append_text_property(fragment, "file", callsite->file);
		g_string_append_c(fragment, '}');
	}
	g_string_append(fragment, "\n\t]}}");
}

static void write_trace_class(struct rewriter *rewriter, GString *out)
{
	const tsdl_metadata *metadata = rewriter->metadata;
	GString *fragment = begin_json_object("trace-class");
	struct identity identity = metadata->identity;
	char uuid[UUID_TEXT_SIZE];

	/* Readers join the chunks of a rotated trace by a name and a UID. */
	if (is_from_tsdl(rewriter) && metadata->has_uuid)
		identity =
			(struct identity){ .name = "", .uid = uuid_to_text(metadata->uuid, uuid) };
	add_identity(fragment, &identity);
	add_json_value(fragment, "environment", metadata->environment);
	add_root(rewriter, fragment, NULL, NULL, TSDL_SCOPE_PACKET_HEADER);
	if (is_from_tsdl(rewriter) && metadata->callsites->len)
		add_callsites(fragment, metadata->callsites);
	end_fragment(rewriter, fragment, metadata->attributes, out);
}

static void add_clock_origin(const struct rewriter *rewriter, GString *fragment,
			     const tsdl_clock *clock)
{
	const char *tracer = tsdl_attribute_string(
		attribute_find(rewriter->metadata->environment, "tracer_name"));

	/* In TSDL, readers take LTTng's clocks to be absolute whatever they say. */
	if (clock->is_absolute ||
	    (is_from_tsdl(rewriter) && tracer && g_str_has_prefix(tracer, "lttng"))) {
		add_json_string(fragment, "origin", "unix-epoch");
	} else if (clock->origin.name) {
		g_string_append_c(add_json_property(fragment, "origin"), '{');
		append_text_property(fragment, "namespace", clock->origin.namespace);
		append_text_property(fragment, "name", clock->origin.name);
		append_text_property(fragment, "uid", clock->origin.uid);
		g_string_append_c(fragment, '}');
	}
}

static void write_clock_class(struct rewriter *rewriter, const tsdl_clock *clock, GString *out)
{
	GString *fragment = begin_json_object("clock-class");
	int64_t seconds;
	uint64_t cycles;

	add_json_string(fragment, "id", clock->id);
	add_identity(fragment, &clock->identity);
	add_json_string(fragment, "description", clock->description);
	add_json_unsigned(fragment, "frequency", clock->frequency);
	add_clock_origin(rewriter, fragment, clock);
	if (!clock_split_offset(clock, &seconds, &cycles))
		rewriter_refuse(rewriter, clock->span, "an offset beyond 2^63 seconds");
	if (seconds || cycles)
		g_string_append_printf(add_json_property(fragment, "offset-from-origin"),
				       "{\"seconds\": %" PRId64 ", \"cycles\": %" PRIu64 "}",
				       seconds, cycles);
	if (clock->has_precision)
		add_json_unsigned(fragment, "precision", clock->precision);
	if (clock->has_accuracy)
		add_json_unsigned(fragment, "accuracy", clock->accuracy);
	end_fragment(rewriter, fragment, clock->attributes, out);
}

static void write_stream_class(struct rewriter *rewriter, const tsdl_stream_class *stream_class,
			       uint64_t id, GString *out)
{
	GString *fragment = begin_json_object("data-stream-class");

	add_json_unsigned(fragment, "id", id);
	add_identity(fragment, &stream_class->identity);
	add_json_string(fragment, "default-clock-class-id",
			stream_class->clock ? stream_class->clock->id : NULL);
	for (int scope = TSDL_SCOPE_PACKET_CONTEXT; scope <= TSDL_SCOPE_COMMON_CONTEXT; scope++)
		add_root(rewriter, fragment, stream_class, NULL, (tsdl_scope)scope);
	end_fragment(rewriter, fragment, stream_class->attributes, out);
}

static void add_event_attributes(GString *fragment, const tsdl_event_class *event_class)
{
	bool has_level = event_class->has_log_level;
	const char *level = has_level && (uint64_t)event_class->log_level <= UINT8_MAX
				    ? term_word(ctf2_log_levels, (unsigned)event_class->log_level)
				    : NULL;

	if (!has_level && !event_class->emf_uri && !event_class->log_level_name)
		return;
	g_string_append(add_json_property(fragment, "attributes"),
			"{\"" BABELTRACE_NAMESPACE "\": {");
	append_text_property(fragment, "log-level", level);
	append_text_property(fragment, "emf-uri", event_class->emf_uri);
	if ((has_level && !level) || event_class->log_level_name) {
		g_string_append(fragment, "}, \"" OWN_NAMESPACE "\": {");
		if (has_level)
			g_string_append_printf(fragment, "\"log-level\": %" PRId64,
					       event_class->log_level);
		append_text_property(fragment, "log-level-name", event_class->log_level_name);
	}
	g_string_append(fragment, "}}");
}

static void write_event_class(struct rewriter *rewriter, const tsdl_event_class *event_class,
			      uint64_t stream_class_id, uint64_t id, GString *out)
{
	GString *fragment = begin_json_object("event-record-class");

	add_json_unsigned(fragment, "data-stream-class-id", stream_class_id);
	add_json_unsigned(fragment, "id", id);
	add_identity(fragment, &event_class->identity);
	add_root(rewriter, fragment, event_class->stream_class, event_class,
		 TSDL_SCOPE_EVENT_CONTEXT);
	add_root(rewriter, fragment, event_class->stream_class, event_class, TSDL_SCOPE_PAYLOAD);
	if (is_from_tsdl(rewriter))
		add_event_attributes(fragment, event_class);
	end_fragment(rewriter, fragment, event_class->attributes, out);
}

/* Where no field holds an id, TSDL means the only class and CTF 2 the class 0. */
static void write_classes(struct rewriter *rewriter, GString *out)
{
	const tsdl_metadata *metadata = rewriter->metadata;
	bool has_stream_ids = !metadata->picks_only_class ||
			      (roles_within(metadata->packet_header) & TSDL_ROLE_STREAM_CLASS_ID);
	g_autoptr(GHashTable) event_counts = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < metadata->stream_classes->len; i++) {
		const tsdl_stream_class *stream_class = metadata->stream_classes->pdata[i];

		write_stream_class(rewriter, stream_class, has_stream_ids ? stream_class->id : 0,
				   out);
	}
	for (guint i = 0; i < metadata->event_classes->len; i++) {
		void *parent = (void *)((const tsdl_event_class *)metadata->event_classes->pdata[i])
				       ->stream_class;

		g_hash_table_insert(
			event_counts, parent,
			GUINT_TO_POINTER(
				GPOINTER_TO_UINT(g_hash_table_lookup(event_counts, parent)) + 1));
	}
	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];
		const tsdl_stream_class *parent = event_class->stream_class;
		bool has_id = !metadata->picks_only_class ||
			      GPOINTER_TO_UINT(g_hash_table_lookup(event_counts, parent)) > 1 ||
			      (roles_within(parent->event_header) & TSDL_ROLE_EVENT_CLASS_ID);

		write_event_class(rewriter, event_class, has_stream_ids ? parent->id : 0,
				  has_id ? event_class->id : 0, out);
	}
}

void write_ctf2(struct rewriter *rewriter, GString *out)
{
	const GPtrArray *clocks = rewriter->metadata->clocks;
	g_autoptr(GString) head = g_string_new(NULL);
	g_autoptr(GString) body = g_string_new(NULL);

	write_preamble(rewriter, head);
	write_trace_class(rewriter, body);
	for (guint i = 0; i < clocks->len; i++)
		write_clock_class(rewriter, clocks->pdata[i], body);
	write_classes(rewriter, body);
	rewriter_finish(rewriter, &alias_syntax, head, body, out);
}
