/* Trying other event headers than the declared one. Such a change shifts every event. */
#include "decode/drift.h"
#include "decode/evidence.h"

enum {
	MOST_MEMBERS = 8,
	LARGEST_HEADER = 8 * MOST_MEMBERS, /* bytes */
	FEWEST_EVENTS = 3,
	LEAST_EVIDENCE = 20, /* bits */
};

/* Where a header's members are, in bytes. */
struct header_places {
	struct {
		unsigned offset, size;
	} members[MOST_MEMBERS];
	unsigned size;
};

struct header_inquiry {
	struct examiner examiner; /* looks at the copy */
	struct drift_scene scene;
	const tsdl_type *header;
	struct header_places declared;
	const uint8_t *bytes; /* of the scene */
	/* The same after LARGEST_HEADER spare ones. Each event gets its declared header in here. */
	uint8_t *copy;
	struct header_drift best;
};

static bool is_row_of_integers(const tsdl_type *header)
{
	if (!header || header->member_count > MOST_MEMBERS || header->alignment > 8)
		return false;
	for (size_t i = 0; i < header->member_count; i++) {
		const tsdl_type *type = header->members[i].type;

		if (!type->is_plain || type->bits % 8 || header->members[i].gap)
			return false;
	}
	return header->member_count && !header->tail_gap;
}

static struct header_places places_of(const tsdl_type *header, const struct header_change *change)
{
	struct header_places form = { 0 };

	for (size_t n = 0; n < header->member_count; n++) {
		size_t i = change->kind == HEADER_REORDERED ? header->member_count - 1 - n : n;
		bool is_resized =
			change->kind == HEADER_RESIZED && change->member == &header->members[i];
		unsigned size = (is_resized ? change->bits : header->members[i].type->bits) / 8;

		if (change->kind == HEADER_PADDED && is_power_of_two(size))
			form.size = (unsigned)align_up(form.size, size);
		form.members[i].offset = form.size;
		form.members[i].size = size;
		form.size += size;
	}
	return form;
}

/* Returns false if the id is too great for the declared header. Sets the time in `event`. */
static bool write_declared(const struct header_inquiry *inquiry, const struct header_change *change,
			   const struct header_places *form, const uint8_t *from, uint8_t *to,
			   struct sighting *event)
{
	for (size_t i = 0; i < inquiry->header->member_count; i++) {
		const tsdl_member *member = &inquiry->header->members[i];
		bool is_big = member->type->byte_order == TSDL_BIG_ENDIAN;
		bool is_swapped = change->kind == HEADER_SWAPPED;
		unsigned bits = 8 * form->members[i].size, size = inquiry->declared.members[i].size;
		uint64_t value = bits ? load_bits(from + form->members[i].offset, 0, bits,
						  is_big != is_swapped)
				      : 0;

		if (member->type->roles & TSDL_ROLE_EVENT_CLASS_ID && value > low_mask(8 * size))
			return false;
		if (member->type->roles & TSDL_ROLE_TIME) {
			event->stamp = value;
			event->time_bits = bits;
		}
		for (unsigned n = 0; n < size; n++, value >>= 8)
			to[inquiry->declared.members[i].offset + (is_big ? size - 1 - n : n)] =
				(uint8_t)value;
	}
	return true;
}

/* The event that would start at `place` if headers had this form. */
static struct sighting look(struct header_inquiry *inquiry, const struct header_change *change,
			    const struct header_places *form, uint64_t place)
{
	struct drift_scene scene = inquiry->scene;
	struct sighting header = { .kind = SIGHTING_NONSENSE };
	uint64_t byte = (place - scene.first) / 8;
	uint64_t copied = LARGEST_HEADER + byte + form->size - inquiry->declared.size;

	if (place % 8 || place + 8 * (uint64_t)form->size > scene.end ||
	    !write_declared(inquiry, change, form, inquiry->bytes + byte, inquiry->copy + copied,
			    &header))
		return header;

	uint64_t shift = 8 * (uint64_t)LARGEST_HEADER;
	struct sighting event =
		examine(&inquiry->examiner, scene.first + 8 * copied, 0, scene.end + shift);

	event.end -= shift;
	event.stamp = header.stamp;
	event.time_bits = header.time_bits;
	return event;
}

static void try_change(struct header_inquiry *inquiry, struct header_change change)
{
	struct drift_scene scene = inquiry->scene;
	struct header_places form = places_of(inquiry->header, &change);
	struct header_drift trial = { .change = change };
	struct pace pace = pace_of_any_speed();
	const tsdl_event_class *last_class = NULL;
	uint64_t place = scene.first, last_stamp = 0;
	unsigned count = 0, rises = 0;

	memcpy(inquiry->copy + LARGEST_HEADER, inquiry->bytes, (scene.end - scene.first + 7) / 8);
	for (; place < scene.end; count++) {
		struct sighting event = look(inquiry, &change, &form, place);

		if (event.kind != SIGHTING_EVENT || event.end <= place || event.is_filler)
			break;

		struct weight weight = pace_weigh(&pace, &event);

		if (weight.is_refuted)
			break;
		trial.evidence += weight.evidence;
		trial.has_several_classes |= last_class && last_class != event.event_class;
		last_class = event.event_class;
		rises += event.stamp > last_stamp;
		last_stamp = event.stamp;
		place = event.end;
	}
	/* A capture that starts late, at an id, looks reordered too, but its times are payloads. */
	if (change.kind == HEADER_REORDERED && 8 * rises < 7 * count)
		return;
	trial.bytes = (int)form.size - (int)inquiry->declared.size;
	if (place > scene.error && count >= FEWEST_EVENTS && trial.evidence >= LEAST_EVIDENCE &&
	    trial.evidence > inquiry->best.evidence)
		inquiry->best = trial;
}

/* Of changes that do equally well, the first wins. */
static void try_changes(struct header_inquiry *inquiry)
{
	const tsdl_type *header = inquiry->header;
	struct header_change padded = { .kind = HEADER_PADDED };

	if (places_of(header, &padded).size > inquiry->declared.size)
		try_change(inquiry, padded);
	for (size_t i = 0; i < header->member_count; i++) {
		const tsdl_member *member = &header->members[i];

		for (unsigned bits = 0; member->type->roles && bits <= 64; bits = MAX(2 * bits, 8))
			if (bits != member->type->bits &&
			    (bits || member->type->roles & TSDL_ROLE_TIME))
				try_change(inquiry,
					   (struct header_change){ HEADER_RESIZED, member, bits });
	}
	if (header->member_count == 2)
		try_change(inquiry,
			   (struct header_change){ HEADER_REORDERED, header->members + 1, 0 });
	try_change(inquiry, (struct header_change){ .kind = HEADER_SWAPPED });
}

struct header_drift drift_find_header(const tsdl_packet *packet, const struct byte_source *source,
				      struct drift_scene scene)
{
	const tsdl_stream_class *stream_class = packet->program->stream_class;
	struct header_inquiry inquiry = { .scene = scene, .header = stream_class->event_header };

	if (scene.first != packet->header_end || scene.first % 8 || stream_class->header_overlap ||
	    !is_row_of_integers(inquiry.header))
		return inquiry.best;

	size_t size = LARGEST_HEADER + (size_t)(scene.end - scene.first + 7) / 8;
	g_autofree uint8_t *copy = g_malloc0(size + READ_PADDING);
	/* Every place moves by LARGEST_HEADER bytes, which keeps the usual alignments. */
	struct byte_source copied = { .bytes = copy,
				      .offset = packet->offset + scene.first / 8,
				      .size = size };

	inquiry.declared = places_of(inquiry.header, &(struct header_change){ 0 });
	inquiry.bytes = window_at(source, copied.offset);
	inquiry.copy = copy;
	examiner_init(&inquiry.examiner, packet, &copied);
	try_changes(&inquiry);
	examiner_clear(&inquiry.examiner);
	return inquiry.best;
}
