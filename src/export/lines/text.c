/* A line of text after its time. Its odd separators are babeltrace2's, byte for byte. */
#include "export/lines/text.h"

#include <inttypes.h>
#include <time.h>

#include "base/null_handle.h"

/* What stands between the time and the event's name. */
struct preface {
	const struct line_writer *writer;
	struct buffer *out;
	bool is_labelled;
	const char *separator;
	bool has_item;
};

static bool put_item(struct preface *preface, unsigned field, const char *label, const char *text)
{
	if (!text || !(preface->writer->options.fields & field))
		return false;
	buffer_puts(preface->out, preface->separator);
	if (preface->is_labelled)
		put_text_label(preface->writer, preface->out, label, COLOR_BOLD);
	else if (preface->has_item)
		buffer_putc(preface->out, ':');
	put_text_name(preface->out, text);
	preface->has_item |= field != TSDL_TEXT_FIELDS_TRACE;
	return true;
}

static const char *environment_text(const tsdl_metadata *metadata, const char *name)
{
	const tsdl_attribute *entry = attribute_find(metadata->environment, name);

	return entry && entry->kind == TSDL_ATTRIBUTE_STRING ? entry->text : NULL;
}

static char *describe_vpid(const tsdl_metadata *metadata)
{
	const tsdl_attribute *entry = attribute_find(metadata->environment, "vpid");

	if (!entry ||
	    (entry->kind != TSDL_ATTRIBUTE_SIGNED && entry->kind != TSDL_ATTRIBUTE_UNSIGNED))
		return NULL;
	return g_strdup_printf("(%" PRId64 ")", (int64_t)entry->integer);
}

static char *describe_log_level(const tsdl_event_class *event_class)
{
	static const char *const names[] = {
		"EMERG",        "ALERT",      "CRIT",           "ERR",           "WARNING",
		"NOTICE",       "INFO",       "DEBUG_SYSTEM",   "DEBUG_PROGRAM", "DEBUG_PROCESS",
		"DEBUG_MODULE", "DEBUG_UNIT", "DEBUG_FUNCTION", "DEBUG_LINE",    "DEBUG",
	};

	if (!event_class->has_log_level || (uint64_t)event_class->log_level >= G_N_ELEMENTS(names))
		return NULL;
	return g_strdup_printf("TRACE_%s (%d)", names[event_class->log_level],
			       (int)event_class->log_level);
}

static void put_preface(const struct line_writer *writer, struct buffer *out,
			const tsdl_event_class *event_class)
{
	const tsdl_metadata *metadata = event_class->stream_class->metadata;
	bool is_labelled = writer->options.names & TSDL_TEXT_NAMES_HEADER;
	struct preface preface = { writer, out, is_labelled,
				   is_labelled && event_class->stream_class->clock ? ", " : "",
				   false };
	const char *hostname = environment_text(metadata, "hostname");
	g_autofree char *vpid = describe_vpid(metadata);
	g_autofree char *log_level = describe_log_level(event_class);

	if (put_item(&preface, TSDL_TEXT_FIELDS_TRACE, "trace", hostname ? hostname : "") &&
	    is_labelled)
		buffer_puts(out, ", ");
	put_item(&preface, TSDL_TEXT_FIELDS_HOSTNAME, "trace:hostname", hostname);
	put_item(&preface, TSDL_TEXT_FIELDS_DOMAIN, "trace:domain",
		 environment_text(metadata, "domain"));
	put_item(&preface, TSDL_TEXT_FIELDS_PROCNAME, "trace:procname",
		 environment_text(metadata, "procname"));
	put_item(&preface, TSDL_TEXT_FIELDS_VPID, "trace:vpid", vpid);
	put_item(&preface, TSDL_TEXT_FIELDS_LOG_LEVEL, "loglevel", log_level);
	put_item(&preface, TSDL_TEXT_FIELDS_EMF_URI, "model.emf.uri", event_class->emf_uri);
	buffer_puts(out, preface.has_item && !is_labelled ? " " : preface.separator);
	if (is_labelled)
		put_text_label(writer, out, "name", COLOR_BOLD);
	put_color(writer, out, event_class->identity.name ? COLOR_EVENT : COLOR_UNKNOWN);
	put_text_name(out, event_class->identity.name ? event_class->identity.name : "<unknown>");
	put_color(writer, out, COLOR_RESET);
	buffer_puts(out, is_labelled ? ", " : ": ");
}

static void put_field(const struct line_writer *writer, struct buffer *out, const tsdl_field *field,
		      tsdl_scope scope)
{
	put_text_value(writer, out, &(struct subject){ .field = *field }, scope);
}

static void put_packet(const struct line_writer *writer, struct buffer *out,
		       const tsdl_packet *packet)
{
	tsdl_field context = tsdl_packet_scope(packet, TSDL_SCOPE_PACKET_CONTEXT);

	put_field(writer, out, &context, TSDL_SCOPE_PACKET_CONTEXT);
}

static void put_class(const struct line_writer *writer, struct buffer *out,
		      const tsdl_event_class *event_class, const struct layout *layout,
		      struct template_builder *builder)
{
	const tsdl_stream_class *stream_class = event_class->stream_class;
	static const char *const labels[SCOPE_COUNT] = {
		[TSDL_SCOPE_PACKET_CONTEXT] = "stream.packet.context",
		[TSDL_SCOPE_COMMON_CONTEXT] = "stream.event.context",
		[TSDL_SCOPE_EVENT_CONTEXT] = "event.context",
		[TSDL_SCOPE_PAYLOAD] = "event.fields",
	};
	const char *separator = "";

	put_preface(writer, out, event_class);
	for (int scope = 0; scope < SCOPE_COUNT; scope++) {
		const tsdl_type *root =
			model_root(stream_class->metadata, stream_class, event_class, scope);

		if (!labels[scope] || !root || text_hides(root))
			continue;
		buffer_puts(out, separator);
		if (writer->options.names & TSDL_TEXT_NAMES_SCOPE)
			put_text_label(writer, out, labels[scope], COLOR_BOLD);
		if (scope == TSDL_SCOPE_PACKET_CONTEXT) {
			template_add(builder, PUT_PACKET);
		} else {
			struct subject subject =
				subject_in_template(builder, layout_root(layout, scope));

			put_text_value(writer, out, &subject, scope);
		}
		separator = ", ";
	}
	buffer_putc(out, '\n');
}

bool tsdl_export_text(tsdl_reader *reader, const tsdl_text_options *options, const tsdl_sink *sink,
		      tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	static const struct line_syntax syntax = { put_text_time, put_class, put_packet,
						   put_field };
	struct line_writer model = { .syntax = &syntax };
	tsdl_text_options *own = &model.options;

	if (!options_import(own, sizeof *own, options, error))
		return false;
	if (!own->names)
		own->names = TSDL_TEXT_NAMES_PAYLOAD | TSDL_TEXT_NAMES_CONTEXT;
	if (!own->fields)
		own->fields = TSDL_TEXT_FIELDS_HOSTNAME | TSDL_TEXT_FIELDS_PROCNAME |
			      TSDL_TEXT_FIELDS_VPID;
	model.escaping = own->for_terminal ? ESCAPE_TERMINAL : ESCAPE_TEXT;
	model.has_plain_times =
		!own->no_delta && !own->color && !(own->names & TSDL_TEXT_NAMES_HEADER);
	tzset();
	return export_lines(reader, &model, sink, error);
}
