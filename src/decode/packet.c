#include "decode/packet.h"
#include "model/salvage.h"

#include <inttypes.h>

void packet_init(tsdl_packet *packet, struct engine *engine)
{
	*packet = (tsdl_packet){ .engine = engine, .copy = g_byte_array_new() };
	view_init(&packet->header, &packet->serial);
	view_init(&packet->context, &packet->serial);
}

void packet_clear(tsdl_packet *packet)
{
	view_clear(&packet->header);
	view_clear(&packet->context);
	g_byte_array_unref(packet->copy);
}

static struct view keep_view(const struct view *view, const void *bytes, struct scratch *room,
			     const struct view *lender)
{
	return (struct view){
		.base = (uintptr_t)bytes,
		.tape = scratch_copy(room, view->tape, view->tape_used * sizeof *view->tape),
		.tape_used = view->tape_used,
		.program = view->program,
		.lender = lender,
	};
}

tsdl_packet *packet_keep(const tsdl_packet *packet, struct scratch *room, const struct view *lender)
{
	tsdl_packet *kept = scratch_copy(room, packet, sizeof *packet);
	const void *bytes =
		scratch_copy(room, view_bytes(&packet->header, 0), (packet->header_end + 7) / 8);

	kept->header = keep_view(&packet->header, bytes, room, lender);
	kept->context = keep_view(&packet->context, bytes, room, lender);
	kept->copy = NULL;
	return kept;
}

/* Compares as much of the magic number as there is, so that a cut one is not a wrong one. */
static bool window_has_wrong_magic(const tsdl_packet *packet, const struct byte_source *source)
{
	const struct engine *engine = packet->engine;
	uint64_t offset = packet->offset + engine->magic_offset;
	size_t size = MIN(window_left(source, offset), MAGIC_SIZE);

	return engine->has_magic && size &&
	       memcmp(window_at(source, offset), engine->magic, size) != 0;
}

static enum packet_verdict fail_skim(tsdl_packet *packet, const struct skim *skim)
{
	packet->fault = skim->fault;
	packet->header_end = skim->position;
	return fault_needs_bytes(&skim->fault) ? PACKET_CUT : PACKET_BAD_FIELD;
}

static enum packet_verdict skim_roots(tsdl_packet *packet, const struct byte_source *source,
				      uint64_t clock)
{
	struct effects *effects = &packet->effects;
	struct skim skim = {
		.view = &packet->header,
		.packet = packet,
		.effects = effects,
		.limit = view_window(&packet->header, source, packet->offset),
		.leaves_partial = true,
	};

	packet->context.base = packet->header.base;
	packet->context.program = NULL;
	packet->program = NULL;
	effects->roles = 0;
	effects->clock_class = NULL;

	bool is_whole = skim_run(&skim, packet->engine->packet_header);

	packet->header_end = skim.position;
	if (window_has_wrong_magic(packet, source) ||
	    (role_bits(effects, TSDL_ROLE_MAGIC) == 32 &&
	     role_value(effects, TSDL_ROLE_MAGIC) != PACKET_MAGIC))
		return PACKET_WRONG_MAGIC;
	if (!is_whole)
		return fail_skim(packet, &skim);
	if (packet->origin.has_class_id)
		packet->program =
			engine_stream_program(packet->engine, true, packet->origin.class_id);
	else
		packet->program = engine_stream_program(
			packet->engine, effects->roles & TSDL_ROLE_STREAM_CLASS_ID,
			role_value(effects, TSDL_ROLE_STREAM_CLASS_ID));
	if (!packet->program)
		return PACKET_UNKNOWN_CLASS;

	effects->clock_class = packet->program->stream_class->clock;
	effects->clock =
		effects->clock_class && packet->program->stream_class->clock_carries ? clock : 0;
	skim.view = &packet->context;
	if (!skim_run(&skim, packet->program->packet_context))
		return fail_skim(packet, &skim);
	packet->header_end = skim.position;
	return PACKET_SOUND;
}

static void take_tally(tsdl_packet *packet)
{
	const struct effects *effects = &packet->effects;
	struct packet_tally *tally = &packet->tally;
	bool carries = packet->program->stream_class->clock_carries;

	*tally = (struct packet_tally){
		.is_known = true,
		.has_begin = effects->roles & TSDL_ROLE_TIME,
		.has_end = effects->roles & TSDL_ROLE_END_TIME,
		.has_sequence = effects->roles & TSDL_ROLE_SEQUENCE_NUMBER,
		.has_stream_id = effects->roles & TSDL_ROLE_STREAM_ID,
		.class_id = packet->program->stream_class->id,
		.stream_id = role_value(effects, TSDL_ROLE_STREAM_ID),
		.is_packed = tsdl_packet_is_packed(packet),
		.begin = effects->clock,
		.size = role_value(effects, TSDL_ROLE_PACKET_SIZE),
		.end = role_value(effects, TSDL_ROLE_END_TIME),
		.discarded = role_value(effects, TSDL_ROLE_DISCARDED_EVENTS),
		.sequence = role_value(effects, TSDL_ROLE_SEQUENCE_NUMBER),
	};
	packet->has_full_begin =
		tally->has_begin && (!carries || role_bits(effects, TSDL_ROLE_TIME) >= 64);
	if (carries && tally->end)
		tally->end = tally->begin + ((tally->end - tally->begin) &
					     low_mask(role_bits(effects, TSDL_ROLE_END_TIME)));
	if (tally->end < tally->begin)
		tally->has_end = false;
}

/* Until they close a packet, tracers leave zeros or ones in its sizes. */
static bool is_unwritten(const struct effects *effects, uint64_t role)
{
	uint64_t value = role_value(effects, role);

	return effects->roles & role && (!value || value == low_mask(role_bits(effects, role)));
}

static bool take_sizes(tsdl_packet *packet)
{
	const struct effects *effects = &packet->effects;
	bool has_size = effects->roles & TSDL_ROLE_PACKET_SIZE;
	bool has_content = effects->roles & TSDL_ROLE_CONTENT_SIZE;

	packet->was_left_open = has_size && is_unwritten(effects, TSDL_ROLE_CONTENT_SIZE) &&
				effects->roles & TSDL_ROLE_END_TIME &&
				!role_value(effects, TSDL_ROLE_END_TIME);
	/* Only the magic number can show where such a packet ends. */
	bool is_open_ended = packet->was_left_open && packet->engine->has_magic &&
			     packet->tally.begin && is_unwritten(effects, TSDL_ROLE_PACKET_SIZE);

	if (is_open_ended || (!has_size && !has_content)) {
		packet->size = packet->content_size = NO_SIZE;
		return true;
	}
	has_content &= !packet->was_left_open;
	packet->size =
		role_value(effects, has_size ? TSDL_ROLE_PACKET_SIZE : TSDL_ROLE_CONTENT_SIZE);
	packet->content_size =
		has_content ? role_value(effects, TSDL_ROLE_CONTENT_SIZE) : packet->size;
	return packet->size < NO_SIZE && packet->size % 8 == 0 &&
	       packet->content_size <= packet->size && packet->content_size >= packet->header_end;
}

static void keep_header_bytes(tsdl_packet *packet, const struct byte_source *source)
{
	size_t size = (packet->header_end + 7) / 8;

	g_byte_array_set_size(packet->copy, size + READ_PADDING);
	if (size)
		memcpy(packet->copy->data, window_at(source, packet->offset), size);
	memset(packet->copy->data + size, 0, READ_PADDING);
	packet->header.base = packet->context.base = (uintptr_t)packet->copy->data;
}

enum packet_verdict packet_read(tsdl_packet *packet, struct byte_source *source, uint64_t offset,
				uint64_t clock)
{
	enum packet_verdict verdict;
	/* A wrong magic number is judged whole, in whatever pieces it comes. */
	uint64_t wanted = packet->engine->has_magic ? packet->engine->magic_offset + MAGIC_SIZE : 1;
	enum fill fill;

	packet->offset = offset;
	packet->serial++;
	packet->tally = (struct packet_tally){ 0 };
	do {
		fill = window_require(source, offset, wanted);
		if (fill == FILL_FAILED)
			return PACKET_UNREADABLE;
		if (fill == FILL_LATER)
			return PACKET_LATER;
		if (!window_left(source, offset))
			return PACKET_CUT;
		verdict = skim_roots(packet, source, clock);
		wanted = (packet->fault.value + 7) / 8;
	} while (verdict == PACKET_CUT && fill == FILL_DONE && wanted <= LIMIT_EVENT_BYTES / 2);
	if (verdict != PACKET_SOUND)
		return verdict;
	take_tally(packet);
	keep_header_bytes(packet, source);
	return take_sizes(packet) ? PACKET_SOUND : PACKET_BAD_SIZE;
}

static bool states_uuid(const tsdl_packet *packet)
{
	return packet->engine->metadata->has_uuid &&
	       role_bits(&packet->effects, TSDL_ROLE_UUID) == 8 * UUID_SIZE &&
	       role_value(&packet->effects, TSDL_ROLE_UUID) % 8 == 0;
}

bool packet_has_foreign_uuid(const tsdl_packet *packet)
{
	uint64_t position = role_value(&packet->effects, TSDL_ROLE_UUID);

	return states_uuid(packet) && memcmp(view_bytes(&packet->header, position),
					     packet->engine->metadata->uuid, UUID_SIZE) != 0;
}

bool packet_magic_is_damaged(const tsdl_packet *packet)
{
	uint64_t difference = role_value(&packet->effects, TSDL_ROLE_MAGIC) ^ PACKET_MAGIC;
	unsigned wrong_bytes = 0;

	for (; difference; difference >>= 8)
		wrong_bytes += (difference & 0xFF) != 0;
	return wrong_bytes <= 1 || (states_uuid(packet) && !packet_has_foreign_uuid(packet));
}

tsdl_diagnostic *packet_locate(const tsdl_packet *packet, uint64_t position,
			       tsdl_diagnostic *diagnostic)
{
	g_free(diagnostic->file);
	diagnostic->file = g_strdup(packet->origin.path);
	diagnostic->offset = packet->offset + position / 8;
	/* A stream without framing has no packets that its author would know of. */
	diagnostic->packet = packet->tally.is_known && packet->size == NO_SIZE && !packet->number
				     ? NO_PLACE
				     : packet->number;
	return diagnostic;
}

bool packet_time(const tsdl_packet *packet, uint64_t cycles, int64_t *ns)
{
	int64_t time;

	return packet->program && time_base_convert(&packet->program->time, cycles, &time) &&
	       !__builtin_sub_overflow(time, *packet->engine->origin_ns, ns);
}

static tsdl_diagnostic *explain_magic(const tsdl_packet *packet)
{
	uint64_t found = role_value(&packet->effects, TSDL_ROLE_MAGIC);

	if (!(packet->effects.roles & TSDL_ROLE_MAGIC))
		return diagnostic_new(CHECK_BAD_MAGIC, NULL,
				      "these last bytes do not start with the magic number 0x%X",
				      PACKET_MAGIC);
	return diagnostic_new(
		CHECK_BAD_MAGIC, NULL, "expected the magic number 0x%X, found 0x%08" PRIX64 "; %s",
		PACKET_MAGIC, found,
		found == GUINT32_SWAP_LE_BE(PACKET_MAGIC)
			? "the metadata states the wrong byte order"
		: found == UINT32_MAX ? "this may be erased flash memory"
		: packet->number
			? "this packet is damaged, or the size of the one before it is wrong"
			: "the file is damaged, or is no stream of this trace");
}

static tsdl_diagnostic *explain_size(const tsdl_packet *packet)
{
	if (packet->content_size > packet->size)
		return diagnostic_new(CHECK_BAD_PACKET_SIZE, NULL,
				      "the content size of %" PRIu64
				      " bits exceeds the packet size of %" PRIu64 " bits",
				      packet->content_size, packet->size);
	if (packet->content_size < packet->header_end)
		return diagnostic_new(
			CHECK_BAD_PACKET_SIZE, NULL,
			"a size of %" PRIu64
			" bits cannot hold the packet's own header and context of %" PRIu64
			" bits%s",
			packet->content_size, packet->header_end,
			8 * packet->content_size >= packet->header_end
				? "; sizes count bits, not bytes"
				: "");
	return diagnostic_new(CHECK_BAD_PACKET_SIZE, NULL,
			      "the packet size of %" PRIu64 " bits is %s", packet->size,
			      packet->size % 8 ? "not a whole number of bytes"
					       : "larger than any file");
}

static tsdl_diagnostic *explain_class(const tsdl_packet *packet)
{
	const tsdl_metadata *metadata = packet->engine->metadata;
	const char *cause = "it may be older than the data, or of another trace";
	tsdl_diagnostic *set_aside = explain_set_aside_stream(
		metadata, role_value(&packet->effects, TSDL_ROLE_STREAM_CLASS_ID));

	if (set_aside)
		return set_aside;
	if (metadata->stream_classes->len == 1 && !(packet->effects.roles & TSDL_ROLE_STREAM_ID))
		cause = metadata->format != TSDL_FORMAT_CTF1
				? "this id names a stream class, and there is only one: a number "
				  "that "
				  "tells CPUs or threads apart needs the role data-stream-id"
				: "stream_id names a stream class, and there is only one: a number "
				  "that tells CPUs or threads apart belongs in stream_instance_id";
	return diagnostic_new(CHECK_UNKNOWN_STREAM_CLASS, NULL,
			      "the metadata declares no stream with id %" PRIu64 "; %s",
			      role_value(&packet->effects, TSDL_ROLE_STREAM_CLASS_ID), cause);
}

static tsdl_diagnostic *explain(const tsdl_packet *packet, enum packet_verdict verdict,
				const struct byte_source *source)
{
	switch (verdict) {
	case PACKET_WRONG_MAGIC:
		return explain_magic(packet);
	case PACKET_UNKNOWN_CLASS:
		return explain_class(packet);
	case PACKET_BAD_SIZE:
		return explain_size(packet);
	case PACKET_CUT:
		if (packet->fault.value / 8 > LIMIT_EVENT_BYTES / 2)
			return diagnostic_new(
				CHECK_DATA_LIMIT, NULL,
				"the packet's header and context exceed the limit of 1 GiB");
		if (source->has_sequel)
			return diagnostic_new(
				CHECK_BAD_PACKET_SIZE, NULL,
				"the next packet starts %" PRIu64
				" bytes from here; the size of the last one may be wrong",
				source->end - packet->offset);
		return diagnostic_new(CHECK_TRUNCATED, NULL,
				      "the file ends %" PRIu64
				      " bytes into the packet's header; it was probably cut short",
				      source->end - packet->offset);
	default:
		return fault_explain(&packet->fault, NULL);
	}
}

tsdl_diagnostic *packet_explain(const tsdl_packet *packet, enum packet_verdict verdict,
				const struct byte_source *source)
{
	tsdl_diagnostic *diagnostic = packet_locate(packet, 0, explain(packet, verdict, source));

	diagnostic->packet = packet->number;
	if (verdict == PACKET_CUT || verdict == PACKET_BAD_FIELD)
		diagnostic->field =
			view_unreadable_path(packet->program ? &packet->context : &packet->header);
	return diagnostic;
}

bool tsdl_packet_is_packed(const tsdl_packet *packet)
{
	return packet && (role_value(&packet->effects, TSDL_ROLE_COMPRESSION_SCHEME) ||
			  role_value(&packet->effects, TSDL_ROLE_ENCRYPTION_SCHEME));
}
