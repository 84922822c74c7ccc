#include "source/copies.h"

#include "decode/stream.h"

enum {
	WINDOW_BYTES = 64 << 10
};

/* One of two packets. Offsets are in its file. */
struct copy {
	const struct segment *segment;
	struct file_window window;
	uint64_t first, end; /* of the bytes that it has of its events */
	bool is_cut, is_packed, is_foreign;

	/* From decoding it. Events that are all zeros are taken for damage, and are not counted. */
	uint64_t events, shared_events;
	bool is_damaged;
};

uint64_t common_prefix(struct byte_source *a, uint64_t a_offset, struct byte_source *b,
		       uint64_t b_offset, uint64_t size)
{
	uint64_t done = 0;

	while (done < size && window_require(a, a_offset + done, 1) == FILL_DONE &&
	       window_require(b, b_offset + done, 1) == FILL_DONE) {
		const uint8_t *left = window_at(a, a_offset + done);
		const uint8_t *right = window_at(b, b_offset + done);
		size_t count = MIN(size - done, MIN(window_left(a, a_offset + done),
						    window_left(b, b_offset + done)));

		if (memcmp(left, right, count) == 0) {
			done += count;
			continue;
		}
		while (*left++ == *right++)
			done++;
		break;
	}
	g_clear_pointer(&a->failure, diagnostic_free);
	g_clear_pointer(&b->failure, diagnostic_free);
	return done;
}

static void aim_at(struct file_window *window, const struct segment_scan *scan,
		   const struct segment *segment)
{
	file_window_init(window, scan->pool,
			 MIN(segment_packet_end(segment) - segment->packet_offset, WINDOW_BYTES));
	file_window_aim(window, segment->file, segment_packet_end(segment));
}

static bool open_copy(struct copy *copy, const struct segment_scan *scan,
		      const struct segment *segment)
{
	tsdl_packet packet;

	*copy = (struct copy){ .segment = segment };
	aim_at(&copy->window, scan, segment);
	packet_init(&packet, scan->engine);

	bool is_sound = packet_read(&packet, &copy->window.source, segment->packet_offset, 0) ==
			PACKET_SOUND;

	if (is_sound) {
		uint64_t held = segment_packet_end(segment) - segment->packet_offset;
		uint64_t content = packet.content_size / 8 + (packet.content_size % 8 != 0);

		copy->first = segment->packet_offset + packet.header_end / 8;
		copy->end = segment->packet_offset + MIN(content, held);
		copy->is_cut = held < packet.size / 8;
		copy->is_packed = packet.tally.is_packed;
		copy->is_foreign = packet_has_foreign_uuid(&packet);
	}
	packet_clear(&packet);
	return is_sound;
}

static void take_event(struct copy *copy, struct copy *other, struct stream_decoder *decoder)
{
	uint64_t offset = copy->segment->packet_offset + decoder->event.start / 8;
	uint64_t size = (decoder->event.end + 7) / 8 - decoder->event.start / 8;
	uint64_t other_offset = other->first + (offset - copy->first);

	if (bytes_are_zero(window_at(decoder->source, offset), size)) {
		copy->is_damaged = true;
		return;
	}
	/* An event's last byte may hold bits of the next, which a copy that was cut there lacks. */
	size -= size > 1 && decoder->event.end % 8;
	copy->events++;
	copy->shared_events += other_offset + size <= other->end &&
			       common_prefix(decoder->source, offset, &other->window.source,
					     other_offset, size) == size;
}

static void decode_copy(const struct segment_scan *scan, struct copy *copy, struct copy *other)
{
	struct stream_decoder decoder;
	tsdl_step_kind kind;

	stream_init(&decoder, scan->engine, &copy->window.source);
	decoder.packet.origin.path = copy->segment->file->path;
	stream_resume(&decoder, copy->segment->packet_offset, copy->segment->packet_number);
	while ((kind = stream_step(&decoder)) != TSDL_STEP_END && kind != TSDL_STEP_AGAIN) {
		if (kind == TSDL_STEP_EVENT)
			take_event(copy, other, &decoder);
		copy->is_damaged |= kind == TSDL_STEP_DIAGNOSTIC &&
				    decoder.notice.diagnostic->severity == TSDL_SEVERITY_ERROR;
	}
	stream_clear(&decoder);
}

static uint64_t end_time(const struct copy *copy)
{
	return copy->segment->last.has_end ? copy->segment->last.end : 0;
}

/* Of two with the same events. */
static bool is_sounder(const struct copy *b, const struct copy *a)
{
	if (a->is_damaged != b->is_damaged)
		return a->is_damaged;
	if (a->is_cut != b->is_cut)
		return a->is_cut;
	if (a->is_foreign != b->is_foreign)
		return a->is_foreign;
	return end_time(b) > end_time(a);
}

static struct packet_comparison compare_events(const struct segment_scan *scan, struct copy *a,
					       struct copy *b)
{
	decode_copy(scan, a, b);
	decode_copy(scan, b, a);

	bool b_has_all = a->shared_events == a->events, a_has_all = b->shared_events == b->events;

	if (a_has_all || b_has_all) {
		const struct copy *fuller =
			(a_has_all == b_has_all ? is_sounder(b, a) : b_has_all) ? b : a;
		const struct copy *other = fuller == a ? b : a;
		/* Its damage may hide events that the other never had. */
		bool hides_more = other->is_damaged &&
				  other->end - other->first > fuller->end - fuller->first;

		return (struct packet_comparison){ .likeness = hides_more ? PACKETS_ONE_SOUND
									  : PACKETS_ONE_CUT,
						   .second_is_fuller = fuller == b };
	}
	if (!a->shared_events && !b->shared_events)
		return (struct packet_comparison){ 0 };
	return (struct packet_comparison){ .likeness = a->is_damaged == b->is_damaged
							       ? PACKETS_OVERLAP
							       : PACKETS_ONE_SOUND,
					   .second_is_fuller = a->is_damaged };
}

static struct packet_comparison compare(const struct segment_scan *scan, struct copy *a,
					struct copy *b)
{
	uint64_t a_size = a->end - a->first, b_size = b->end - b->first;
	uint64_t shorter = MIN(a_size, b_size);
	uint64_t header_size = a->first - a->segment->packet_offset;
	/* A foreign UUID shows by itself which of the two is damaged. */
	bool headers_differ =
		a->is_foreign == b->is_foreign &&
		common_prefix(&a->window.source, a->segment->packet_offset, &b->window.source,
			      b->segment->packet_offset, header_size) < header_size;
	bool start_alike = common_prefix(&a->window.source, a->first, &b->window.source, b->first,
					 shorter) == shorter;

	if (start_alike && a_size == b_size)
		return (struct packet_comparison){ PACKETS_SAME, is_sounder(b, a), a_size > 0,
						   headers_differ };
	if (!a->is_packed && !b->is_packed)
		return compare_events(scan, a, b);
	return (struct packet_comparison){ .likeness = start_alike ? PACKETS_ONE_CUT
								   : PACKETS_UNRELATED,
					   .second_is_fuller = b_size > a_size };
}

struct packet_comparison packets_compare(const struct segment_scan *scan,
					 const struct segment *first, const struct segment *second)
{
	struct copy a, b;
	bool a_is_sound = open_copy(&a, scan, first), b_is_sound = open_copy(&b, scan, second);
	struct packet_comparison comparison =
		a_is_sound && b_is_sound ? compare(scan, &a, &b) : (struct packet_comparison){ 0 };

	file_window_release(&a.window);
	file_window_release(&b.window);
	return comparison;
}
