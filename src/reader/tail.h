/*
 * The part of a cursor that reads followed files. It passes the packets that have been read from
 * another file, decides when to leave a file that has no known end, and tells what was lost.
 */
#ifndef READER_TAIL_H
#define READER_TAIL_H

#include "reader/catalog.h"
#include "reader/ledger.h"

/* A file was left with something unread. That is told unless another file turns out to hold it. */
struct unread_part {
	tsdl_diagnostic *report; /* NULL if there is no gap */
	const struct source_file *file;
	uint64_t place;    /* as in the key of the packet at or before its start */
	uint64_t size;     /* from that packet to the end of the file */
	bool was_entered;  /* that packet */
	bool is_uncertain; /* all that was seen of the file was read, but it may have held more */
};

struct tail {
	const struct catalog *catalog;
	GHashTable *ledgers; /* of all cursors */
	const tsdl_stream *stream;
	struct stream_decoder *decoder;
	struct file_window *window;
	uint64_t segment_place, segment_offset;

	struct ledger *ledger;     /* that of `entry` */
	struct ledger_entry entry; /* of the last packet */
	GChecksum *digest;
	const struct source_file *tally_file; /* of the last packet that was not skipped */
	bool is_reading;                      /* that packet, so the decoder's position is in it */
	bool is_packed;   /* that packet, so the position says nothing of its stored bytes */
	bool awaits_copy; /* the rest of a packet that may have been read */
	bool has_doubted; /* a packet of this file */
	struct unread_part gap;
};

enum tail_move {
	TAIL_STAYS,
	TAIL_RETRIES,  /* it stays, and wants another step soon even without news */
	TAIL_FINISHES, /* the file ends where it is now, and the decoder will meet that end */
	TAIL_LEAVES,
};

GHashTable *ledgers_new(void);
struct tail *tail_new(const struct catalog *catalog, GHashTable *ledgers, const tsdl_stream *stream,
		      struct stream_decoder *decoder, struct file_window *window);
void tail_free(struct tail *tail);
/* Before the window is aimed elsewhere or released. */
void tail_leave_packet(struct tail *tail);
/* After it has been aimed. */
void tail_enter_segment(struct tail *tail, const struct segment *segment);
/* The decoder's `screen`. */
enum screening tail_screen(struct tail *tail, struct packet_mark *mark);
/* When the decoder lacks bytes. */
enum tail_move tail_meet_end(struct tail *tail, bool has_next_segment);
/* When no segment is left. Returns whether it has queued a notice. */
bool tail_meet_last_end(struct tail *tail);

#endif
