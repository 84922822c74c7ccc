#include "generate/stream.h"

#include <string.h>

#include "generate/c_types.h"
#include "generate/names.h"
#include "generate/runtime.h"

enum {
	LINE_WIDTH = 100,
	TAB_WIDTH = 8,
};

static struct event_plan *event_at(const struct tracer_stream *stream, size_t index)
{
	return &g_array_index(stream->events, struct event_plan, index);
}

static void append_parameter(GString *out, size_t *column, const char *declaration)
{
	bool wraps = *column + strlen(declaration) + strlen(", )") > LINE_WIDTH;

	g_string_append_printf(out, "%s%s", wraps ? ",\n\t" : ", ", declaration);
	*column = (wraps ? TAB_WIDTH : *column + 2) + strlen(declaration);
}

/* The parameters are the stream, then `extra`, `first` and `second`, each of which may be NULL. */
static const char *signature(struct tracer_stream *stream, const char *kind, const char *name,
			     const char *extra, const struct parameters *first,
			     const struct parameters *second)
{
	const struct parameters *lists[] = { first, second };
	g_autoptr(GString) out = g_string_new(NULL);

	g_string_printf(out, "%s %s(struct %s *stream", kind, name, stream->name);

	size_t column = out->len;

	if (extra)
		append_parameter(out, &column, extra);
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		for (guint k = 0; lists[i] && k < lists[i]->declarations->len; k++)
			append_parameter(out, &column, lists[i]->declarations->pdata[k]);
	return generator_text(stream->generator, "%s)", out->str);
}

static const char *as_comment(struct generator *generator, const char *text)
{
	g_autoptr(GString) out = g_string_new(NULL);

	append_comment(out, "", text);
	return generator_text(generator, "%s", out->str);
}

static const char *text_of(const struct body *body)
{
	return arena_strdup(&body->generator->arena, body->text->str);
}

static const char *own_name(const struct tracer_stream *stream, const char *suffix)
{
	return generator_text(stream->generator, "%s_%s", stream->name, suffix);
}

static void start_helper(struct tracer_stream *stream, struct body *body, struct position start)
{
	struct generator *generator = stream->generator;

	body_init(body, generator, start,
		  generator_text(generator, "return %s_NO_ROOM_;", generator->macro_prefix));
}

/* Whether every event skips to the next byte before it writes anything. */
static bool events_start_on_bytes(const struct tracer_stream *stream)
{
	const tsdl_type *first = stream->class->event_header ? stream->class->event_header
							     : stream->class->common_context;

	return first && first->alignment >= 8;
}

/* Only a packet that states both of its sizes can end inside a byte. */
static void end_content(struct tracer_stream *stream, struct body *body, tsdl_span span,
			const char *what)
{
	if (!stream_allows_padding(stream) && !position_is_on_byte(body->position)) {
		if (!events_start_on_bytes(stream))
			generator_refuse(
				stream->generator, span,
				"%s that may end inside a byte: add padding, align the event "
				"header on 8 bits, or give packets both a packet_size and a "
				"content_size",
				what);
		body_align(body, 8, span);
	}
	body_end_run(body);
}

static bool is_empty(const tsdl_type *root)
{
	return !root || (root->is_static && !root->size);
}

static void plan_event(struct tracer_stream *stream, struct event_plan *event)
{
	struct generator *generator = stream->generator;
	const tsdl_event_class *class = event->class;

	parameters_init(&event->parameters, stream->header.names);
	event->context = parameters_add_root(generator, &event->parameters, class->context,
					     TSDL_SCOPE_EVENT_CONTEXT, event->words);
	event->payload = parameters_add_root(generator, &event->parameters, class->payload,
					     TSDL_SCOPE_PAYLOAD, event->words);
	if (is_empty(stream->class->event_header) && is_empty(stream->class->common_context) &&
	    is_empty(class->context) && is_empty(class->payload))
		generator_refuse(generator, class->span, "an event that occupies no bits");
}

static const char *event_comment(struct tracer_stream *stream, const struct event_plan *event)
{
	const tsdl_event_class *class = event->class;
	const char *name = class->identity.name;

	return as_comment(
		stream->generator,
		generator_text(
			stream->generator, "%s%s%s%s%s%s", name ? name : "An event without a name",
			class->comment ? ": " : "", class->comment ? class->comment : "",
			event->parameters.comments->len + stream->header.comments->len ? "\n" : "",
			stream->header.comments->str, event->parameters.comments->str));
}

/* Appends its function, and returns the largest alignment in it. */
static uint64_t write_event(struct tracer_stream *stream, struct event_plan *event,
			    struct position start, GString *out)
{
	struct generator *generator = stream->generator;
	size_t length = out->len;
	struct body body;

	stream->context.roots[TSDL_SCOPE_EVENT_CONTEXT] = event->context;
	stream->context.roots[TSDL_SCOPE_PAYLOAD] = event->payload;
	stream->context.event_id = stream->header.header_form ? NULL : event->id;
	body_init(&body, generator, start, "goto full;");
	body.is_unchecked = true;
	write_field(&body, &stream->context, event->context);
	write_field(&body, &stream->context, event->payload);
	end_content(stream, &body, event->class->span, "an event");

	template_set(generator, "comment", event_comment(stream, event));
	template_set(generator, "signature",
		     signature(stream, "static inline bool", event->function, NULL, &stream->header,
			       &event->parameters));
	template_set(generator, "id", event->id);
	template_set(generator, "body", body.text->str);
	template_set_flag(generator, "uses_out", body.uses_out);
	template_append(generator, out, template_event);
	generator_charge(generator, out->len - length - body.text->len);

	body_clear(&body);
	return body.largest_alignment;
}

/* An event follows the packet's context or any other event, and its code must suit both. */
static struct position event_start(const struct tracer_stream *stream, struct position first)
{
	unsigned orders = first.byte_orders | odd_byte_orders(stream->class->event_header) |
			  odd_byte_orders(stream->class->common_context);

	if (!stream_allows_padding(stream))
		return position_at((struct phase){ 8, 0 }, 0);
	for (guint i = 0; i < stream->events->len; i++)
		orders |= odd_byte_orders(event_at(stream, i)->class->context) |
			  odd_byte_orders(event_at(stream, i)->class->payload);
	return position_at(phase_of_events(stream->generator->phases, stream->class,
					   stream->event_classes, first.phase),
			   orders);
}

static void write_events(struct tracer_stream *stream, struct position start, GString *out)
{
	struct generator *generator = stream->generator;
	struct body body;

	start_helper(stream, &body, start);
	for (guint i = 0; i < stream->header.maybe_unused->len; i++)
		body_line(&body, "(void)%s;", (const char *)stream->header.maybe_unused->pdata[i]);
	stream->context.event_id = stream->header.header_form ? NULL : "event_id";
	write_event_header(stream, &body);
	write_field(&body, &stream->context, stream->context.roots[TSDL_SCOPE_COMMON_CONTEXT]);
	body_update_at(&body);
	template_set(generator, "header_body", text_of(&body));
	template_set_flag(generator, "header_uses_out", body.uses_out);

	uint64_t alignment = body.largest_alignment;

	for (guint i = 0; i < stream->events->len &&
			  generator_spend(generator, 0, event_at(stream, i)->class->span);
	     i++) {
		uint64_t own = write_event(stream, event_at(stream, i), body.position, out);

		alignment = MAX(alignment, own);
	}
	template_set(generator, "alignment", c_integer(generator, alignment, false));
	body_clear(&body);
}

/* What events need of the packet's fields is kept in the stream. */
static void keep_packet_values(struct tracer_stream *stream, struct body *packet)
{
	g_autoptr(GString) members = g_string_new(NULL);

	for (guint i = 0; i < stream->context.kept->len; i++) {
		const struct field *field = stream->context.kept->pdata[i];

		g_string_append_printf(members, "\t%sint%u_t %s;\n",
				       field->type->kind == TSDL_KIND_SIGNED ? "" : "u",
				       c_width(field->type->bits), field->kept_as);
		body_line(packet, "stream->%s = %s;", field->kept_as, field->value);
	}
	template_set(stream->generator, "kept_members",
		     generator_text(stream->generator, "%s", members->str));
}

static void describe_time(const struct tracer_stream *stream)
{
	struct generator *generator = stream->generator;
	bool has_packets = stream_has_packets(stream);
	bool tracks_clock = stream->context.tracked_clock != NULL;
	/* What a reader's clock shows once it has read the packet's context. */
	const char *first_time = stream->class->clock_carries ? NULL : "0";

	if (stream->begin_bits >= 64)
		first_time = "stream->now";
	else if (stream->begin_bits)
		first_time = generator_text(generator, "%s_BITS_(stream->now, 0, %u)",
					    generator->macro_prefix, stream->begin_bits);
	template_set_flag(generator, "is_timed",
			  stream->has_times || stream->begin_bits ||
				  (stream->packet_roles & TSDL_ROLE_END_TIME));
	template_set_flag(generator, "has_begin", has_packets && stream->begin_bits);
	template_set_flag(generator, "tracks_clock", tracks_clock);
	template_set_flag(generator, "moves_clock", stream->context.moves_clock);
	template_set(generator, "first_time", has_packets && tracks_clock ? first_time : NULL);
	template_set_flag(generator, "starts_time",
			  has_packets && (stream->begin_bits || (tracks_clock && first_time)));
	template_set(generator, "open_time",
		     !has_packets && stream->begin_bits ? "config->clock(config->user)" : "0");
	template_set(generator, "open_last", first_time ? first_time : "0");
}

static void describe_packets(struct tracer_stream *stream, const struct body *packet)
{
	struct generator *generator = stream->generator;
	bool has_packets = stream_has_packets(stream);
	unsigned patched = has_packets ? stream->packet_roles : 0;
	unsigned places = stream->context.place_count;
	struct body patches;

	start_helper(stream, &patches, packet->position);
	write_patches(stream, &patches);
	template_set(generator, "patches", text_of(&patches));
	body_clear(&patches);

	template_set(generator, "packet_body", text_of(packet));
	template_set_flag(generator, "packet_uses_out", packet->uses_out);
	template_set(generator, "packet_arguments", stream->packet.arguments->str);
	template_set_flag(generator, "has_packets", has_packets);
	template_set_flag(generator, "allows_padding", stream_allows_padding(stream));
	template_set_flag(generator, "has_sequence", patched & TSDL_ROLE_SEQUENCE_NUMBER);
	template_set_flag(generator, "reports_discards", patched & TSDL_ROLE_DISCARDED_EVENTS);
	template_set(generator, "places", places ? c_integer(generator, places, false) : NULL);
	template_set(generator, "largest", c_integer(generator, largest_packet(stream), false));
}

static void describe_functions(struct tracer_stream *stream)
{
	struct generator *generator = stream->generator;
	const struct parameters *packet = &stream->packet;
	const char *config =
		generator_text(generator, "const struct %s_config *config", generator->prefix);
	bool has_wide_ids = false;

	for (guint i = 0; i < stream->events->len; i++)
		has_wide_ids |= event_at(stream, i)->class->id > UINT32_MAX;
	template_set(
		generator, "header_signature",
		signature(stream,
			  generator_text(generator, "%s_SHARED_ uint32_t", generator->macro_prefix),
			  own_name(stream, "header_"),
			  has_wide_ids ? "uint64_t event_id" : "uint32_t event_id", &stream->header,
			  NULL));
	template_set(generator, "packet_signature",
		     signature(stream, "static inline uint32_t", own_name(stream, "packet_"), NULL,
			       packet, NULL));
	template_set(generator, "open_signature",
		     signature(stream, "static inline bool", own_name(stream, "open"), config,
			       packet, NULL));
	template_set(generator, "renew_signature",
		     stream_has_packets(stream) && packet->declarations->len
			     ? signature(stream, "static inline bool",
					 own_name(stream, "set_packet"), NULL, packet, NULL)
			     : NULL);
	template_set(generator, "open_comment",
		     as_comment(generator,
				generator_text(
					generator,
					"Call it before anything else uses the stream. False "
					"if the buffer is too small.%s%s",
					packet->comments->len ? "\n" : "", packet->comments->str)));
}

static void write_stream(struct tracer_stream *stream, GString *out)
{
	g_autoptr(GString) events = g_string_new(NULL);
	struct field **roots = stream->context.roots;
	struct body packet;

	template_set(stream->generator, "stream", stream->name);
	template_set(stream->generator, "header_arguments", stream->header.arguments->str);
	start_helper(stream, &packet, position_at(PACKET_START, 0));
	write_field(&packet, &stream->context, roots[TSDL_SCOPE_PACKET_HEADER]);
	write_field(&packet, &stream->context, roots[TSDL_SCOPE_PACKET_CONTEXT]);
	end_content(stream, &packet, stream->class->span, "a packet context");
	write_events(stream, event_start(stream, packet.position), events);
	keep_packet_values(stream, &packet);
	describe_time(stream);
	describe_packets(stream, &packet);
	describe_functions(stream);
	body_clear(&packet);

	size_t length = out->len;

	template_append(stream->generator, out, template_stream);
	generator_charge(stream->generator, out->len - length);
	g_string_append_len(out, events->str, (gssize)events->len);
}

void generate_stream(struct tracer_stream *stream, GString *out)
{
	g_autoptr(GPtrArray) kept = g_ptr_array_new();

	stream->context.kept = kept;
	parameters_init(&stream->packet, NULL);
	parameters_init(&stream->header, NULL);
	plan_packet(stream);
	plan_event_header(stream);
	for (guint i = 0; i < stream->events->len; i++)
		plan_event(stream, event_at(stream, i));
	write_stream(stream, out);
	for (guint i = 0; i < stream->events->len; i++)
		parameters_clear(&event_at(stream, i)->parameters);
	parameters_clear(&stream->packet);
	parameters_clear(&stream->header);
	g_array_unref(stream->forms);
}
