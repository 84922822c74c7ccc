#include "source/copies.h"

#include "decode/quick.h"

enum {
	SAMPLE_BYTES = 4 << 10,
	WINDOW_BYTES = 64 << 10
};

struct yield {
	uint64_t events;
	bool is_damaged;
};

/* Copies the first bytes of a packet's events, less any final zeros. Returns their number, or -1.
 */
static ssize_t sample_events(const struct segment_scan *scan, const struct segment *segment,
			     uint8_t *sample)
{
	struct file_window window;
	tsdl_packet packet;
	ssize_t size = -1;

	file_window_init(&window, scan->pool, (size_t)2 * SAMPLE_BYTES);
	file_window_aim(&window, segment->file, segment->end);
	packet_init(&packet, scan->engine);
	if (packet_read(&packet, &window.source, segment->offset, 0) == PACKET_SOUND) {
		uint64_t first = (packet.header_end + 7) / 8;
		uint64_t wanted = MIN(MAX(packet.content_size / 8, first) - first, SAMPLE_BYTES);

		first += segment->offset;
		window_require(&window.source, first, wanted);
		size = (ssize_t)MIN(wanted, window_left(&window.source, first));
		if (size)
			memcpy(sample, window_at(&window.source, first), size);
		while (size && !sample[size - 1])
			size--;
	}
	packet_clear(&packet);
	file_window_release(&window);
	return size;
}

bool segments_start_alike(const struct segment_scan *scan, const struct segment *a,
			  const struct segment *b)
{
	uint8_t first[SAMPLE_BYTES], second[SAMPLE_BYTES];
	ssize_t first_size = sample_events(scan, a, first);
	ssize_t second_size = sample_events(scan, b, second);

	return first_size >= 0 && second_size >= 0 &&
	       memcmp(first, second, MIN(first_size, second_size)) == 0;
}

static struct yield read_copy(const struct segment_scan *scan, const struct segment *segment)
{
	struct yield yield = { 0 };
	struct file_window window;
	struct stream_decoder decoder;

	file_window_init(&window, scan->pool, WINDOW_BYTES);
	file_window_aim(&window, segment->file,
			segment->last.size
				? MIN(segment->end, segment->offset + segment->last.size / 8)
				: segment->end);
	stream_init(&decoder, scan->engine, &window.source);
	decoder.packet.origin.path = segment->file->path;
	stream_resume(&decoder, segment->offset, segment->number);
	for (tsdl_step_kind kind; (kind = stream_step(&decoder)) != TSDL_STEP_END;) {
		if (kind == TSDL_STEP_EVENT)
			yield.events += 1 + stream_skip_quickly(&decoder, UINT64_MAX);
		yield.is_damaged |= kind == TSDL_STEP_DIAGNOSTIC &&
				    decoder.notice.diagnostic->severity == TSDL_SEVERITY_ERROR;
	}
	stream_clear(&decoder);
	file_window_release(&window);
	return yield;
}

static uint64_t end_time(const struct segment *segment)
{
	return segment->last.has_end ? segment->last.end : 0;
}

const struct segment *fuller_copy(const struct segment_scan *scan, const struct segment *a,
				  const struct segment *b)
{
	struct yield of_a = read_copy(scan, a), of_b = read_copy(scan, b);
	bool differ_by_damage = of_a.is_damaged != of_b.is_damaged && end_time(a) == end_time(b);

	if (!differ_by_damage && !segments_start_alike(scan, a, b))
		return NULL;
	if (of_a.events != of_b.events)
		return of_a.events > of_b.events ? a : b;
	if (of_a.is_damaged != of_b.is_damaged)
		return of_a.is_damaged ? b : a;
	if (end_time(a) != end_time(b))
		return end_time(a) > end_time(b) ? a : b;
	return a->end - a->offset >= b->end - b->offset ? a : b;
}
