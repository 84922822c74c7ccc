#include "source/segment.h"

#include "decode/search.h"
#include "source/index.h"

/* Only the header of a large packet is read; small packets are cheaper to read in bulk. */
enum {
	HEADER_READ = 512,
	BULK_READ = 128 << 10,
	SMALL_PACKET = 8 << 10
};

struct scanner {
	struct segment_scan *scan;
	struct file_window window;
	tsdl_packet packet;
	GArray *segments;
	guint first;
	uint64_t offset, number; /* of the next packet */
	uint64_t usual_size;
	struct packet_search padding; /* of the last packet */
	bool is_sequential, is_disordered;
};

static struct segment *last_segment(const struct scanner *scanner)
{
	GArray *segments = scanner->segments;

	return segments->len > scanner->first
		       ? &g_array_index(segments, struct segment, segments->len - 1)
		       : NULL;
}

bool packet_steps_back(const struct packet_tally *packet, const struct packet_tally *last)
{
	return packet->begin < last->begin && tallies_share_stream(packet, last) &&
	       packet->has_sequence && packet->sequence == last->sequence + 1;
}

static void add_packet(struct scanner *scanner)
{
	const tsdl_packet *packet = &scanner->packet;
	struct segment *last = last_segment(scanner);
	uint64_t content_end = packet->was_left_open ? packet->header_end : packet->content_size;

	/* A narrow number may follow the last one by chance. */
	scanner->is_disordered |= last && packet_steps_back(&packet->tally, &last->last) &&
				  role_bits(&packet->effects, TSDL_ROLE_SEQUENCE_NUMBER) >= 16;
	if (!last)
		scanner->scan->has_foreign_uuid = packet_has_foreign_uuid(packet);
	if (!last || packet->tally.begin < last->last.begin ||
	    !tallies_share_stream(&packet->tally, &last->last) ||
	    packet->offset - last->offset >= scanner->scan->segment_bytes) {
		struct segment segment = {
			.file = scanner->window.file,
			.offset = last ? packet->offset : 0,
			.end = scanner->window.file->size,
			.number = last ? scanner->number : 0,
			.begin = packet->tally.begin,
			.packet_offset = packet->offset,
			.packet_number = scanner->number,
		};

		if (last)
			last->end = packet->offset;
		g_array_append_val(scanner->segments, segment);
	}
	last_segment(scanner)->last = packet->tally;
	scanner->is_sequential |= !packet->has_full_begin;
	scanner->padding = (struct packet_search){
		.start = packet->offset,
		.offset = packet->offset + (content_end + 7) / 8,
		.end = packet->offset + packet->size / 8,
		.earliest_begin = packet->tally.begin,
		.has_suspect = true,
		.suspect = packet->offset,
		.suspect_size = scanner->usual_size,
	};
	scanner->usual_size = packet->size / 8;
	scanner->offset = packet->offset + packet->size / 8;
	scanner->number++;
	scanner->window.read_size = scanner->usual_size < SMALL_PACKET ? BULK_READ : HEADER_READ;
}

static enum packet_verdict read_packet(struct scanner *scanner, uint64_t offset)
{
	return packet_read(&scanner->packet, &scanner->window.source, offset, 0);
}

static bool add_if_confirmed(struct scanner *scanner, const struct index_entry *entry,
			     uint64_t number)
{
	const tsdl_packet *packet = &scanner->packet;

	scanner->window.read_size = HEADER_READ;
	if (read_packet(scanner, entry->offset) != PACKET_SOUND || !packet->has_full_begin ||
	    packet->size / 8 != entry->size || packet->tally.begin != entry->begin)
		return false;
	scanner->number = number;
	add_packet(scanner);
	return true;
}

/*
 * Reads only the first and the last packet of each segment, for as long as those are what the index
 * says and its entries are contiguous and in order. The plain scan goes on from there.
 */
static void follow_index(struct scanner *scanner)
{
	struct index_entry entry, previous = { 0 };
	struct packet_index index;
	uint64_t number = 0;

	packet_index_open(&index, scanner->window.file->path);
	for (; packet_index_next(&index, &entry); previous = entry, number++) {
		const struct segment *last = last_segment(scanner);

		if (entry.offset != previous.offset + previous.size ||
		    entry.begin < previous.begin || entry.offset >= scanner->window.file->size ||
		    (number && entry.class_id != previous.class_id))
			break;
		if (last && entry.offset - last->offset < scanner->scan->segment_bytes)
			continue;
		if ((scanner->number < number &&
		     !add_if_confirmed(scanner, &previous, number - 1)) ||
		    !add_if_confirmed(scanner, &entry, number))
			break;
	}
	packet_index_close(&index);
}

static bool find_next_packet(struct scanner *scanner)
{
	struct packet_search search = {
		.start = scanner->offset,
		.offset = scanner->offset + 1,
		.end = UINT64_MAX,
		.usual_size = scanner->usual_size,
		.guesses_size = true,
		.has_suspect = scanner->padding.has_suspect,
		.suspect = scanner->padding.suspect,
		.suspect_size = scanner->padding.suspect_size,
	};

	scanner->window.read_size = BULK_READ;
	if (packet_search_run(&search, &scanner->packet, &scanner->window.source) != SEARCH_FOUND)
		return false;
	scanner->offset = search.offset;
	scanner->number++;
	return true;
}

/* If the last packet's size leads to no other, it may be wrong, and hide some in its padding. */
static bool look_into_padding(struct scanner *scanner)
{
	struct packet_search search = scanner->padding;

	scanner->padding.end = 0;
	scanner->window.read_size = BULK_READ;
	if (packet_search_run(&search, &scanner->packet, &scanner->window.source) != SEARCH_FOUND)
		return false;
	scanner->offset = search.offset;
	return true;
}

static enum file_nature scan_packets(struct scanner *scanner)
{
	bool looks_foreign = false;

	follow_index(scanner);
	while (scanner->offset < scanner->window.file->size && !scanner->is_sequential) {
		enum packet_verdict verdict = read_packet(scanner, scanner->offset);

		if (verdict == PACKET_SOUND) {
			add_packet(scanner);
			if (scanner->offset > scanner->window.file->size && !scanner->is_sequential)
				look_into_padding(scanner);
			continue;
		}
		looks_foreign |= !scanner->offset && verdict == PACKET_WRONG_MAGIC &&
				 !packet_magic_is_damaged(&scanner->packet);
		if (verdict == PACKET_UNREADABLE ||
		    (!look_into_padding(scanner) && !find_next_packet(scanner)))
			break;
	}
	if (!last_segment(scanner))
		return looks_foreign ? FILE_FOREIGN : FILE_UNCLEAR;
	if (scanner->is_sequential)
		return FILE_SEQUENTIAL;
	return scanner->is_disordered ? FILE_DISORDERED : FILE_INDEXED;
}

enum file_nature segments_scan(struct segment_scan *scan, const struct source_file *file,
			       GArray *segments)
{
	struct scanner scanner = { .scan = scan, .segments = segments, .first = segments->len };

	file_window_init(&scanner.window, scan->pool, CLAMP(file->size, HEADER_READ, BULK_READ));
	file_window_aim(&scanner.window, file, file->size);
	scanner.window.read_size = HEADER_READ;
	packet_init(&scanner.packet, scan->engine);
	scan->has_foreign_uuid = false;

	enum file_nature nature = scan_packets(&scanner);

	if (nature != FILE_INDEXED && nature != FILE_DISORDERED) {
		struct segment whole = { .file = file, .end = file->size };

		if (last_segment(&scanner))
			whole.last = last_segment(&scanner)->last;
		g_array_set_size(segments, scanner.first);
		g_array_append_val(segments, whole);
	}
	last_segment(&scanner)->is_open = file->growth;
	packet_clear(&scanner.packet);
	file_window_release(&scanner.window);
	return nature;
}
