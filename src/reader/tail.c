#include "reader/tail.h"

#include <inttypes.h>

#include "source/growth.h"

GHashTable *ledgers_new(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     (GDestroyNotify)ledger_free);
}

/* One file may hold several streams, so the ledger goes by the packet's ids, not by the cursor. */
static struct ledger *ledger_of(const struct tail *tail, const tsdl_packet *packet,
				uint64_t stream_id)
{
	bool has_id = packet->tally.has_stream_id && packet->has_full_begin;
	uint64_t owner[] = { has_id, has_id ? tail->stream->trace->index : tail->stream->index,
			     packet->tally.class_id, stream_id };
	g_autoptr(GBytes) key = g_bytes_new(owner, sizeof owner);
	struct ledger *ledger = g_hash_table_lookup(tail->ledgers, key);

	if (!ledger)
		g_hash_table_insert(tail->ledgers, g_steal_pointer(&key), ledger = ledger_new());
	return ledger;
}

struct tail *tail_new(const struct catalog *catalog, GHashTable *ledgers, const tsdl_stream *stream,
		      struct stream_decoder *decoder, struct file_window *window)
{
	struct tail *tail = g_new(struct tail, 1);

	*tail = (struct tail){ catalog, ledgers, stream,
			       decoder, window,  .digest = g_checksum_new(G_CHECKSUM_MD5) };
	return tail;
}

void tail_free(struct tail *tail)
{
	if (!tail)
		return;
	diagnostic_free(tail->gap.report);
	g_checksum_free(tail->digest);
	g_free(tail);
}

/* Digests the events that the decoder has passed, while the window still holds them. */
static void absorb(void *data)
{
	struct tail *tail = data;

	if (tail->is_reading && !tail->is_packed)
		ledger_entry_absorb(&tail->entry, tail->digest, &tail->window->source,
				    tail->entry.offset + tail->decoder->position / 8);
}

static void record(struct tail *tail)
{
	if (!tail->is_reading)
		return;
	absorb(tail);
	tail->entry.mark = (struct packet_mark){ tail->decoder->position, tail->decoder->clock };
	/* Packed content is unpacked in one piece, so it was read whole or not at all. */
	if (tail->is_packed && tail->decoder->state != STREAM_AT_CONTENT)
		tail->entry.mark.position = NO_SIZE;
	ledger_entry_seal(&tail->entry, tail->digest);
	ledger_enter(tail->ledger, &tail->entry);
}

void tail_leave_packet(struct tail *tail)
{
	record(tail);
	tail->is_reading = false;
}

void tail_enter_segment(struct tail *tail, const struct segment *segment)
{
	tail->has_doubted &= segment->file == tail->entry.file;
	tail->awaits_copy = false;
	tail->segment_place = segment->last.has_begin ? segment->begin : NO_PLACE;
	tail->segment_offset = segment->offset;
	tail->window->before_fill = absorb;
	tail->window->fill_data = tail;
}

static void tell_of_gap(struct tail *tail)
{
	if (tail->gap.report)
		stream_notify(tail->decoder, TSDL_STEP_DIAGNOSTIC,
			      g_steal_pointer(&tail->gap.report));
}

/* With the packet that has just been screened. */
static void settle_gap(struct tail *tail, const tsdl_packet *packet, enum recognition found)
{
	const struct ledger_entry *entry = &tail->entry;
	struct unread_part *gap = &tail->gap;
	bool is_same = entry->key.place == gap->place &&
		       (gap->was_entered ? found == PACKET_IS_KNOWN : packet->has_full_begin);

	if (is_same && entry->file->size - MIN(entry->offset, entry->file->size) >= gap->size)
		g_clear_pointer(&gap->report, diagnostic_free);
	else if (found == PACKET_IS_NEW &&
		 (!packet->has_full_begin || entry->key.place >= gap->place))
		tell_of_gap(tail);
}

/* A ring may have gone round before its first packet was seen. */
static void expect_first_packet(struct tail *tail, const tsdl_packet *packet)
{
	const struct packet_tally *tally = &packet->tally;

	/* Some tracers count from 1. */
	if (!tail->decoder->tally.is_known && !packet->offset && tally->sequence > 1 &&
	    tail->window->file->growth->was_long_empty)
		tail->decoder->tally = (struct packet_tally){ .is_known = true,
							      .has_sequence = true,
							      .class_id = tally->class_id,
							      .stream_id = tally->stream_id,
							      .sequence = UINT64_MAX };
}

static void doubt(struct tail *tail, const tsdl_packet *packet)
{
	const struct source_file *file = tail->window->file;

	if (tail->has_doubted || (file->predecessor && file->predecessor->growth->is_continued))
		return;
	tail->has_doubted = true;
	stream_notify(
		tail->decoder, TSDL_STEP_DIAGNOSTIC,
		packet_locate(packet, 0,
			      diagnostic_new(CHECK_DOUBTFUL_COPY, NULL,
					     "skipped as a copy of a packet that was read "
					     "earlier, though they can no longer be compared")));
}

/* A damaged copy of an earlier packet shows as a step back in time; one of the last may not. */
static void check_likeness(struct tail *tail, const tsdl_packet *packet)
{
	const struct packet_tally *last = &tail->decoder->tally, *now = &packet->tally;

	if (tail->tally_file == tail->window->file || !last->has_end || last->end != now->end ||
	    last->size != now->size || !tallies_share_stream(last, now) ||
	    now->sequence == last->sequence + 1 ||
	    (last->sequence != now->sequence && last->begin != now->begin))
		return;
	stream_notify(tail->decoder, TSDL_STEP_DIAGNOSTIC,
		      packet_locate(packet, 0,
				    diagnostic_new(
					    CHECK_DOUBTFUL_COPY, NULL,
					    "the packet looks like a copy of the last one, but "
					    "differs; it is read, so some events may come twice")));
}

/* A copy whose stream id is damaged starts a stream, from a file that is named like another's. */
static void check_other_streams(struct tail *tail, const tsdl_packet *packet,
				const struct ledger_entry *fresh)
{
	const GPtrArray *streams = tail->stream->trace->streams;
	g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);

	for (guint i = 0; i < streams->len; i++) {
		const struct segment *other = stream_last_segment(streams->pdata[i]);
		struct ledger_entry trial = *fresh;

		if (other->last.stream_id == packet->tally.stream_id ||
		    strcmp(other->file->name, fresh->file->name) != 0)
			continue;
		g_checksum_reset(digest);
		if (ledger_recognise(ledger_of(tail, packet, other->last.stream_id), packet,
				     tail->window, &trial, digest) != PACKET_IS_KNOWN ||
		    !trial.length)
			continue;
		stream_notify(tail->decoder, TSDL_STEP_DIAGNOSTIC,
			      packet_locate(packet, 0,
					    diagnostic_new(
						    CHECK_DOUBTFUL_COPY, NULL,
						    "the packet looks like a copy of one of stream "
						    "%" PRIu64 ", so its stream id may be damaged; "
						    "it is read, and its events come twice",
						    other->last.stream_id)));
		return;
	}
}

enum screening tail_screen(struct tail *tail, struct packet_mark *mark)
{
	const tsdl_packet *packet = &tail->decoder->packet;

	tail_leave_packet(tail);

	struct ledger_entry fresh = {
		.key = { packet->has_full_begin ? packet->tally.begin : packet->offset,
			 packet->tally.sequence },
		.file = tail->window->file,
		.offset = packet->offset,
		.header_end = packet->header_end,
		.mark = { packet->header_end, packet->effects.clock },
	};

	tail->ledger = ledger_of(tail, packet, packet->tally.stream_id);
	g_checksum_reset(tail->digest);

	enum recognition found =
		ledger_recognise(tail->ledger, packet, tail->window, &fresh, tail->digest);

	tail->awaits_copy = found == PACKET_IS_UNFINISHED;
	if (tail->awaits_copy)
		return SCREEN_LATER;
	if (found == PACKET_SEEMS_KNOWN)
		doubt(tail, packet);
	if (found == PACKET_IS_NEW)
		check_likeness(tail, packet);
	if (found == PACKET_IS_NEW && !tail->entry.file && !fresh.file->growth->was_there)
		check_other_streams(tail, packet, &fresh);
	tail->entry = fresh;
	settle_gap(tail, packet, found);
	*mark = fresh.mark;
	if (found != PACKET_IS_NEW &&
	    (found != PACKET_IS_KNOWN || mark->position >= packet->content_size))
		return SCREEN_SKIP;
	tail->is_packed = packet->tally.is_packed;
	if (tail->is_packed)
		ledger_entry_read(&tail->entry, tail->digest, &tail->window->source,
				  packet->offset + packet->content_size / 8);
	tail->is_reading = true;
	tail->tally_file = fresh.file;
	expect_first_packet(tail, packet);
	return found == PACKET_IS_NEW ? SCREEN_READ : SCREEN_RESUME;
}

/* Where the first byte lies that may hold an event and has not been decoded; or NO_PLACE. */
static uint64_t first_unread_byte(const struct tail *tail)
{
	const struct stream_decoder *decoder = tail->decoder;
	const struct file_window *window = tail->window;
	const struct packet_search *search = &decoder->recovery.search;
	uint64_t end =
		window->stop != OPEN_END ? window->stop : MAX(window->file->size, window->farthest);
	uint64_t next = stream_offset(decoder, decoder->position + 7);

	if (decoder->state == STREAM_AT_PACKET)
		next = tail->awaits_copy && !window->is_astray ? end : decoder->packets.next_offset;
	else if (decoder->state == STREAM_SEARCHING)
		next = search->end != UINT64_MAX ? search->end : window->farthest;
	else if (decoder->state == STREAM_ENDED)
		return NO_PLACE;
	else if (decoder->content_size != NO_SIZE && !decoder->packet.was_left_open)
		return next;
	return next < end ? next : NO_PLACE;
}

static bool lacks_padding(const struct tail *tail)
{
	const struct recovery *recovery = &tail->decoder->recovery;

	return tail->decoder->state == STREAM_SEARCHING && !recovery->follows_damage &&
	       recovery->search.end != UINT64_MAX && recovery->search.end > tail->window->farthest;
}

static tsdl_diagnostic *explain_gap(const struct source_file *file, uint64_t unread)
{
	tsdl_diagnostic *report;

	if (unread == NO_PLACE)
		report = diagnostic_new(CHECK_OVERWRITTEN, file->path,
					"the file was overwritten; its packets have no sequence "
					"numbers to show whether some were lost unseen");
	else if (file->growth->is_gone)
		report =
			diagnostic_new(CHECK_OVERWRITTEN, file->path,
				       "what followed is lost: the file was overwritten or removed "
				       "before it could be read");
	else
		report = diagnostic_new(
			CHECK_TRUNCATED, file->path,
			"the stream goes on in another file, but this one was not read "
			"to its end; it was probably cut short");
	report->offset = unread;
	return report;
}

static void open_gap(struct tail *tail, uint64_t unread)
{
	const struct source_file *file = tail->window->file;
	struct unread_part *gap = &tail->gap;
	bool was_entered = tail->entry.file == file;

	/* A file that took the place of one with a gap, and went in turn, only widens that. */
	if (gap->report && !was_entered && (gap->file == file || gap->file == file->predecessor) &&
	    !gap->is_uncertain) {
		gap->file = file;
		return;
	}
	if (gap->report && gap->file == file)
		return;
	if (gap->is_uncertain ||
	    (gap->file == file->predecessor && gap->file && gap->file->growth->is_continued))
		g_clear_pointer(&gap->report, diagnostic_free);
	tell_of_gap(tail);
	*gap = (struct unread_part){
		.report = explain_gap(file, unread),
		.file = file,
		.place = was_entered ? tail->entry.key.place : tail->segment_place,
		.size = file->size -
			MIN(was_entered ? tail->entry.offset : tail->segment_offset, file->size),
		.was_entered = was_entered,
		.is_uncertain = unread == NO_PLACE,
	};
}

/* A file that has gone may turn up under another name, and is given the idle time for that. */
static bool may_return(const struct tail *tail)
{
	const struct growth *growth = tail->window->file->growth;

	if (!growth->is_gone)
		return tail->window->is_astray;
	return !growth->is_replaced &&
	       g_get_monotonic_time() - growth->changed_at < tail->catalog->intake.idle_us;
}

enum tail_move tail_meet_end(struct tail *tail, bool has_next_segment)
{
	struct file_window *window = tail->window;
	bool is_stopped = tail->catalog->is_stopped;
	bool is_lost = window->is_astray || window->file->growth->is_gone;

	record(tail);
	if (!is_stopped && may_return(tail) && (window->is_astray || !has_next_segment))
		return TAIL_RETRIES;
	if (!is_stopped && !is_lost && !has_next_segment)
		return TAIL_STAYS;
	uint64_t unread = first_unread_byte(tail);

	/*
	 * The next file may be an old one that came again, while this one is still being written.
	 */
	if (!is_lost && lacks_padding(tail))
		unread = window->farthest;
	if (!is_lost &&
	    (unread == NO_PLACE || !has_next_segment || tail->decoder->state == STREAM_AT_DAMAGE ||
	     tail->decoder->state == STREAM_RESYNCHRONISING))
		return TAIL_FINISHES;
	if (unread != NO_PLACE || (window->is_astray && !tail->decoder->tally.has_sequence))
		open_gap(tail, unread);
	tail_leave_packet(tail);
	return TAIL_LEAVES;
}

bool tail_meet_last_end(struct tail *tail)
{
	const struct unread_part *gap = &tail->gap;

	/* The file that took its place may still be empty. */
	if (!gap->report || gap->is_uncertain ||
	    (!tail->catalog->is_stopped && gap->file->growth->is_replaced))
		return false;
	tell_of_gap(tail);
	return true;
}
