/* What a stream class's packet context and event header have room to say. */
#include "decode/time_base.h"
#include "encode/stream_encoder.h"
#include "model/trail.h"

/* The narrowest and the widest of the fields with some role. Both are 0 if there is none. */
struct widths {
	unsigned least, most;
};

struct survey {
	tsdl_role role;
	const tsdl_clock *clock;
	GHashTable *known; /* type -> its widths */
};

static struct widths widths_in(const struct survey *survey, const tsdl_type *type)
{
	struct widths widths = { 0 };

	if (!type || !(type->content & HOLDS_ROLE))
		return widths;
	if (type->roles & survey->role &&
	    (!type->clock || clocks_are_same(type->clock, survey->clock)))
		return type->bits ? (struct widths){ type->bits, type->bits }
				  : (struct widths){ 7, 64 };
	const struct widths *known = g_hash_table_lookup(survey->known, type);

	if (known)
		return *known;
	for (size_t i = 0; i < type_child_count(type); i++) {
		struct widths child = widths_in(survey, type_child(type, i));

		/* All members of a structure are there, but any option may be the only one. */
		if (!i || (type->kind == TSDL_KIND_VARIANT
				   ? child.least < widths.least
				   : child.least && (!widths.least || child.least < widths.least)))
			widths.least = child.least;
		widths.most = MAX(widths.most, child.most);
	}
	if (type->element)
		widths.least = 0;
	g_hash_table_insert(survey->known, (void *)type, g_memdup2(&widths, sizeof widths));
	return widths;
}

static struct widths role_widths(const tsdl_stream_class *stream_class, const tsdl_type *root,
				 tsdl_role role)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	return widths_in(&(struct survey){ role, stream_class->clock, known }, root);
}

static unsigned context_bits(const tsdl_stream_class *stream_class, tsdl_role role)
{
	return role_widths(stream_class, stream_class->packet_context, role).most;
}

struct framing framing_of(const tsdl_stream_class *stream_class)
{
	const tsdl_type *header = stream_class->event_header;
	unsigned content = context_bits(stream_class, TSDL_ROLE_CONTENT_SIZE);
	unsigned size = context_bits(stream_class, TSDL_ROLE_PACKET_SIZE);
	unsigned begin = context_bits(stream_class, TSDL_ROLE_TIME);
	unsigned end = context_bits(stream_class, TSDL_ROLE_END_TIME);
	unsigned discarded = context_bits(stream_class, TSDL_ROLE_DISCARDED_EVENTS);
	unsigned sequence = context_bits(stream_class, TSDL_ROLE_SEQUENCE_NUMBER);
	struct widths time = role_widths(stream_class, header, TSDL_ROLE_TIME);
	struct widths stream_id = role_widths(stream_class, stream_class->metadata->packet_header,
					      TSDL_ROLE_STREAM_ID);
	unsigned size_bits = content && size ? MIN(content, size) : content | size;

	return (struct framing){
		.largest_packet = low_mask(MIN(size_bits, 61)) & ~UINT64_C(7),
		.most_discarded = low_mask(MIN(discarded, 63)),
		.most_lost = low_mask(sequence) / 2,
		.largest_stream_id = low_mask(stream_id.most),
		.discarded_mask = low_mask(discarded),
		.safe_step = low_mask(time.least),
		.header_alignment = header ? header->alignment : 1,
		.states_content_size = content,
		.states_packet_size = size,
		.has_full_times = begin >= 64 && end >= 64,
		.has_late_fields = end || discarded,
		.states_any_time = !stream_class->clock || time.least >= 64 ||
				   (time.most >= 64 && type_is_only_roles(header)) ||
				   (size_bits && begin >= 64),
	};
}
