/* JSON Lines. */
#include "base/digits.h"
#include "base/null_handle.h"
#include "export/lines/json_value.h"
#include "export/lines/lines.h"

#define LINE_START "{\"ts\":"

enum {
	EIGHT_DIGITS = 100000000,
	PREFIX_ROOM = 32
};

static NEVER_INLINE void put_new_time(struct time_prefix *prefix, struct buffer *out, int64_t time)
{
	char *start = out->next;

	out->next = put_signed(g_stpcpy(start, LINE_START), time);
	if (time < EIGHT_DIGITS)
		return;
	*prefix = (struct time_prefix){ .begin = time - time % EIGHT_DIGITS,
					.span = EIGHT_DIGITS,
					.length = out->next - start - 8 };
	memcpy(prefix->text, start, prefix->length);
}

static void put_time(struct line_writer *writer, struct buffer *out, const tsdl_event *event)
{
	struct time_prefix *prefix = &writer->time_prefix;
	char *next = buffer_reserve(out, PREFIX_ROOM + DIGITS_ROOM);
	int64_t time;

	if (G_UNLIKELY(!event_time(event, &time))) {
		buffer_puts(out, LINE_START "null");
	} else if (G_LIKELY((uint64_t)time - (uint64_t)prefix->begin < prefix->span && time > 0)) {
		memcpy(next, prefix->text, PREFIX_ROOM);
		out->next =
			put_eight_digits(next + prefix->length, (uint32_t)(time - prefix->begin));
	} else {
		put_new_time(prefix, out, time);
	}
}

static void put_scope(struct buffer *out, const char *key, const struct layout_field *root,
		      struct template_builder *builder)
{
	buffer_puts(out, key);
	if (root) {
		struct subject subject = subject_in_template(builder, root);

		put_json_subject(out, &subject);
	} else {
		buffer_puts(out, "{}");
	}
}

static void put_packet(G_GNUC_UNUSED const struct line_writer *writer, struct buffer *out,
		       const tsdl_packet *packet)
{
	tsdl_field context = tsdl_packet_scope(packet, TSDL_SCOPE_PACKET_CONTEXT);

	put_json_name(out, tsdl_packet_trace_name(packet));
	buffer_puts(out, ",\"stream\":");
	put_json_name(out, tsdl_packet_file_name(packet));
	buffer_puts(out, ",\"packet\":");
	if (context.type)
		put_json_value(out, &context);
	else
		buffer_puts(out, "{}");
}

static void put_class(G_GNUC_UNUSED const struct line_writer *writer, struct buffer *out,
		      const tsdl_event_class *event_class, const struct layout *layout,
		      struct template_builder *builder)
{
	const tsdl_type *header = event_class->stream_class->event_header;

	buffer_puts(out, ",\"name\":");
	put_json_name(out, event_class->identity.name);
	buffer_puts(out, ",\"trace\":");
	template_add(builder, PUT_PACKET);
	buffer_puts(out, ",\"header\":");
	if (header && !type_is_only_roles(header))
		template_add(builder, PUT_HEADER);
	else
		buffer_puts(out, "{}");
	put_scope(out, ",\"common\":", layout_root(layout, TSDL_SCOPE_COMMON_CONTEXT), builder);
	put_scope(out, ",\"context\":", layout_root(layout, TSDL_SCOPE_EVENT_CONTEXT), builder);
	put_scope(out, ",\"payload\":", layout_root(layout, TSDL_SCOPE_PAYLOAD), builder);
	buffer_puts(out, "}\n");
}

static void put_field(G_GNUC_UNUSED const struct line_writer *writer, struct buffer *out,
		      const tsdl_field *field, G_GNUC_UNUSED tsdl_scope scope)
{
	put_json_value(out, field);
}

bool tsdl_export_jsonl(tsdl_reader *reader, const tsdl_sink *sink, tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	static const struct line_syntax syntax = { put_time, put_class, put_packet, put_field };
	const struct line_writer model = { .syntax = &syntax, .escaping = ESCAPE_JSON };

	return export_lines(reader, &model, sink, error);
}
