/* The passes over an event or the start of a packet, and the choice of the header's form. */
#include <inttypes.h>
#include <tsdl/field.h>

#include "encode/walk.h"

enum {
	MOST_FORMS = 1024
};

void encoder_clear(struct encoder *encoder)
{
	encode_failure_clear(&encoder->failure);
	g_free(encoder->buffer.bytes);
}

struct encoder_mark encoder_mark(const struct encoder *encoder)
{
	uint64_t position = encoder->buffer.position;

	return (struct encoder_mark){
		.position = position,
		.clock = encoder->clock,
		.last_byte = position % 8 ? *bit_buffer_at(&encoder->buffer, position) : 0,
		.byte_order = encoder->byte_order,
	};
}

void encoder_return(struct encoder *encoder, struct encoder_mark mark)
{
	struct bit_buffer *buffer = &encoder->buffer;

	buffer->position = mark.position;
	buffer->size = (mark.position + 7) / 8 - buffer->passed;
	if (mark.position % 8)
		*bit_buffer_at(buffer, mark.position) = mark.last_byte;
	encoder->clock = mark.clock;
	encoder->byte_order = mark.byte_order;
}

/* The steps are left as they are: there are many, and each is set before it is read. */
static void start_walk(struct walk *walk, struct encoder *encoder,
		       const tsdl_event_class *event_class, struct scope_values *values)
{
	memset(walk, 0, offsetof(struct walk, steps));
	walk->encoder = encoder;
	walk->event_class = event_class;
	walk->values = values;
	walk->limit = encoder->buffer.position + 8 * (LIMIT_EVENT_BYTES / (event_class ? 1 : 2));
	walk->defaults_left = LIMIT_EXPANSION;
}

static bool walk_scopes(struct walk *walk, tsdl_scope first, tsdl_scope last)
{
	const tsdl_stream_class *stream_class = walk->encoder->stream_class;

	for (tsdl_scope scope = first; scope <= last; scope++) {
		const tsdl_type *root =
			model_root(stream_class->metadata, stream_class, walk->event_class, scope);

		walk->scope = scope;
		walk->depth = 0;
		if (scope == TSDL_SCOPE_PACKET_CONTEXT && !stream_class->clock_carries)
			walk->encoder->clock = 0;
		if (root && !walk_field(walk, root, &walk->values->roots[scope]))
			return false;
	}
	return true;
}

enum encode_result encode_packet_start(struct encoder *encoder, struct scope_values *values)
{
	struct encoder_mark start = encoder_mark(encoder);
	struct walk walk;

	start_walk(&walk, encoder, NULL, values);
	if (!walk_scopes(&walk, TSDL_SCOPE_PACKET_HEADER, TSDL_SCOPE_PACKET_CONTEXT))
		return ENCODE_BAD_VALUE;
	if (!walk.needs_second_pass)
		return ENCODED;
	encoder_return(encoder, start);
	walk.is_second_pass = true;
	return walk_scopes(&walk, TSDL_SCOPE_PACKET_HEADER, TSDL_SCOPE_PACKET_CONTEXT)
		       ? ENCODED
		       : ENCODE_BAD_VALUE;
}

enum form_result {
	FORM_FITS,
	FORM_FAILED, /* the failure is set */
	FORM_LACKS_ID,
	FORM_LACKS_TIME,
};

static bool states_id(const struct walk *walk)
{
	const tsdl_metadata *metadata = walk->encoder->stream_class->metadata;
	const tsdl_event_class *event_class = walk->event_class;

	if (walk->has_event_id || !event_class->id)
		return walk->event_id == event_class->id;
	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *other = metadata->event_classes->pdata[i];

		if (other != event_class && other->stream_class == event_class->stream_class)
			return false;
	}
	return metadata->picks_only_class;
}

static enum form_result pass_over_event(struct walk *walk)
{
	const struct encoder *encoder = walk->encoder;

	walk->event_id = 0;
	walk->has_event_id = false;
	if (!walk_scopes(walk, TSDL_SCOPE_EVENT_HEADER, TSDL_SCOPE_EVENT_HEADER))
		return FORM_FAILED;
	if (walk->is_second_pass || !walk->needs_second_pass) {
		if (!states_id(walk))
			return FORM_LACKS_ID;
		if (encoder->stream_class->clock && encoder->clock != encoder->roles.time)
			return FORM_LACKS_TIME;
	}
	return walk_scopes(walk, TSDL_SCOPE_COMMON_CONTEXT, TSDL_SCOPE_PAYLOAD) ? FORM_FITS
										: FORM_FAILED;
}

static enum form_result try_form(struct walk *walk, struct encoder_mark start)
{
	walk->needs_second_pass = walk->is_second_pass = false;
	walk->form.count = 0;

	enum form_result result = pass_over_event(walk);

	if (result != FORM_FITS || !walk->needs_second_pass)
		return result;
	encoder_return(walk->encoder, start);
	walk->is_second_pass = true;
	return pass_over_event(walk);
}

/* Counts the choices up like the digits of a number. Returns false after the last form. */
static bool next_form(struct form_choices *form)
{
	for (size_t i = form->count; i--; form->choices[i] = 0)
		if (++form->choices[i] <= form->option_counts[i])
			return true;
	return false;
}

static enum encode_result explain_header(struct encoder *encoder, bool has_form_for_id)
{
	uint64_t time = encoder->roles.time, clock = encoder->clock;
	char *path = g_strdup(tsdl_scope_name(TSDL_SCOPE_EVENT_HEADER));

	if (!has_form_for_id)
		return encoder_fail(encoder, path,
				    g_strdup_printf("the event header cannot state the id %" PRIu64,
						    encoder->roles.event_id));
	encoder_fail(encoder, path,
		     g_strdup_printf("the event header cannot state a time that is %" PRIu64
				     " cycles %s the stream's clock",
				     time > clock ? time - clock : clock - time,
				     time > clock ? "after" : "before"));
	return ENCODE_BAD_TIME;
}

enum encode_result encode_event(struct encoder *encoder, const tsdl_event_class *event_class,
				struct scope_values *values)
{
	struct value *header = &values->roots[TSDL_SCOPE_EVENT_HEADER], given = *header;
	struct encoder_mark start = encoder_mark(encoder);
	enum form_result result;
	bool has_form_for_id = false;
	unsigned forms_left = MOST_FORMS;
	struct walk walk;

	start_walk(&walk, encoder, event_class, values);
	encoder->roles.event_id = event_class->id;
	do {
		value_move(header, values->arena);
		result = try_form(&walk, start);
		*header = given;
		if (result == FORM_FITS && encoder->buffer.position > start.position)
			return ENCODED;
		encoder_return(encoder, start);
		has_form_for_id |= result == FORM_LACKS_TIME;
	} while (result > FORM_FAILED && --forms_left && next_form(&walk.form));
	if (result == FORM_FITS)
		return encoder_fail(encoder, NULL,
				    g_strdup("the event occupies no bits, so no reader sees it"));
	return result == FORM_FAILED ? ENCODE_BAD_VALUE : explain_header(encoder, has_form_for_id);
}
