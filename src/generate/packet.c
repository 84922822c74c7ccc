/*
 * The special fields of a packet. Its header and context are written once, when the stream opens,
 * and stay in the buffer. What differs from packet to packet is patched as each one ends.
 */
#include "base/arithmetic.h"
#include "generate/c_types.h"
#include "generate/stream.h"

#define SIZE_ROLES (TSDL_ROLE_PACKET_SIZE | TSDL_ROLE_CONTENT_SIZE)

static const struct {
	tsdl_role role;
	const char *value; /* in the function that hands a packet over */
} patches[] = {
	{ TSDL_ROLE_PACKET_SIZE, "(8 * size)" },
	{ TSDL_ROLE_CONTENT_SIZE, "stream->at" },
	{ TSDL_ROLE_TIME, "stream->begin" },
	{ TSDL_ROLE_END_TIME, "stream->now" },
	{ TSDL_ROLE_DISCARDED_EVENTS, "discarded" },
	{ TSDL_ROLE_SEQUENCE_NUMBER, "stream->sequence" },
};

static const char *patch_value(const struct field *field)
{
	for (size_t i = 0; i < G_N_ELEMENTS(patches); i++)
		if (field->type->roles & patches[i].role)
			return patches[i].value;
	return NULL;
}

static const char *uuid_literal(struct generator *generator)
{
	g_autoptr(GString) bytes = g_string_new(NULL);

	for (size_t i = 0; i < UUID_SIZE; i++)
		g_string_append_printf(bytes, "\\x%02x", generator->metadata->uuid[i]);
	return generator_text(generator, "\"%s\"", bytes->str);
}

/* NULL for a number that is patched, and for bytes that are zero. */
static const char *first_value(struct tracer_stream *stream, const struct field *field)
{
	struct generator *generator = stream->generator;
	unsigned roles = field->type->roles;

	if (roles & TSDL_ROLE_UUID)
		return generator->metadata->has_uuid ? uuid_literal(generator) : NULL;
	if (!kind_is_number(field->type->kind))
		return NULL;
	if (roles & TSDL_ROLE_MAGIC)
		return "UINT32_C(0xc1fc1fc1)";
	if (roles & TSDL_ROLE_STREAM_CLASS_ID)
		return c_integer(generator, stream->class->id, false);
	if (stream_has_packets(stream))
		return patch_value(field) ? NULL : "0";
	return roles & TSDL_ROLE_TIME ? "stream->now" : "0";
}

/* Its distance from the start of the packet, or NULL if that varies. */
static const char *fixed_position(struct tracer_stream *stream, const struct field *field)
{
	const tsdl_type *header = stream->generator->metadata->packet_header;
	uint64_t position = 0;

	for (; field->parent; field = field->parent) {
		const tsdl_member *member =
			&field->parent->type->members[field - field->parent->members];

		if (!member->has_offset)
			return NULL;
		position = saturating_add(position, member->offset);
	}
	if (header && field->scope == TSDL_SCOPE_PACKET_CONTEXT) {
		if (!header->is_static)
			return NULL;
		position += align_up(header->size, field->type->alignment);
	}
	return c_integer(stream->generator, position, false);
}

void check_clock(struct tracer_stream *stream, const struct field *field)
{
	const tsdl_type *type = field->type;

	if ((type->roles & (TSDL_ROLE_TIME | TSDL_ROLE_END_TIME)) && type->clock &&
	    type->clock != stream->class->clock)
		generator_refuse(stream->generator, field->span,
				 "the time of a second clock in one stream");
}

void plan_packet(struct tracer_stream *stream)
{
	struct generator *generator = stream->generator;
	const tsdl_metadata *metadata = generator->metadata;
	const GPtrArray *automatic = stream->packet.automatic;
	uint64_t id = stream->class->id;

	for (tsdl_scope scope = 0; scope <= TSDL_SCOPE_PACKET_CONTEXT; scope++)
		stream->context.roots[scope] = parameters_add_root(
			generator, &stream->packet,
			model_root(metadata, stream->class, NULL, scope), scope, "packet");
	for (guint i = 0; i < automatic->len; i++)
		stream->packet_roles |= ((struct field *)automatic->pdata[i])->type->roles;
	for (guint i = 0; i < automatic->len; i++) {
		struct field *field = automatic->pdata[i];
		const tsdl_type *type = field->type;

		field->value = first_value(stream, field);
		if (!field->value && kind_is_number(type->kind))
			field->where = fixed_position(stream, field);
		check_clock(stream, field);
		if (type->roles & TSDL_ROLE_TIME)
			stream->begin_bits = type->bits;
		if ((type->roles & TSDL_ROLE_STREAM_CLASS_ID) && type->bits &&
		    id > low_mask(type->bits))
			generator_refuse(generator, stream->class->span,
					 "the stream id %" PRIu64 " in a field of %u bits", id,
					 type->bits);
	}
	if (!(stream->packet_roles & TSDL_ROLE_STREAM_CLASS_ID) && id &&
	    !(metadata->picks_only_class && metadata->stream_classes->len == 1))
		generator_refuse(generator, stream->class->span,
				 "this stream, since the packet header has no field for its id");
}

void write_patches(struct tracer_stream *stream, struct body *body)
{
	for (guint i = 0; i < stream->packet.automatic->len; i++) {
		const struct field *field = stream->packet.automatic->pdata[i];

		if (field->where)
			body_patch(body, field->type, field->where, field->is_on_byte,
				   patch_value(field));
	}
}

uint64_t largest_packet(const struct tracer_stream *stream)
{
	uint64_t bits = MOST_BUFFER_BITS;

	for (guint i = 0; i < stream->packet.automatic->len; i++) {
		const struct field *field = stream->packet.automatic->pdata[i];

		if (field->type->roles & SIZE_ROLES)
			bits = MIN(bits, low_mask(field->type->bits));
	}
	return bits / 8;
}
