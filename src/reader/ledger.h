/*
 * The packets of one stream that a following reader has read, known by their content. Their files
 * may be gone by the time that a copy turns up: in a snapshot, or in a file that rsync replaced.
 */
#ifndef READER_LEDGER_H
#define READER_LEDGER_H

#include "decode/stream.h"
#include "source/file_window.h"

enum {
	DIGEST_SIZE = 16,
	START_SIZE = 16
};

/* What a packet's header says of it: its begin time if it has a full one, or else its offset. */
struct packet_key {
	uint64_t place, sequence;
};

struct ledger_entry {
	struct packet_key key;
	const struct source_file *file;
	uint64_t offset, header_end;
	struct packet_mark mark;     /* after its last event that was read */
	uint64_t length;             /* of the bytes of those events */
	uint8_t digest[DIGEST_SIZE]; /* of them all */
	uint8_t start[START_SIZE];   /* the first, which tell a different packet early */
	struct ledger_entry *namesake;
};

enum recognition {
	PACKET_IS_NEW,
	PACKET_IS_KNOWN,     /* it starts with all the events of the entry */
	PACKET_IS_SHORTER,   /* the entry starts with all its events */
	PACKET_SEEMS_KNOWN,  /* so it seems, but what could show it is gone */
	PACKET_IS_UNFINISHED /* more of its bytes must come to tell */
};

struct ledger *ledger_new(void);
void ledger_free(struct ledger *ledger);
/* Adds the entry, or brings the one for the same place in the same file up to date. */
void ledger_enter(struct ledger *ledger, const struct ledger_entry *entry);
/*
 * Looks for the packet that `window` shows and `fresh` describes. For PACKET_IS_KNOWN, `fresh`
 * takes over what was read of it, and `digest` holds those bytes if more may follow them.
 */
enum recognition ledger_recognise(const struct ledger *ledger, const tsdl_packet *packet,
				  struct file_window *window, struct ledger_entry *fresh,
				  GChecksum *digest);
/* Adds to an entry and its digest the bytes that follow, up to `end`, that the window holds. */
void ledger_entry_absorb(struct ledger_entry *entry, GChecksum *digest,
			 const struct byte_source *source, uint64_t end);
/* The same, but it reads them. */
enum fill ledger_entry_read(struct ledger_entry *entry, GChecksum *digest,
			    struct byte_source *source, uint64_t end);
/* Sets the entry's digest from the bytes so far. */
void ledger_entry_seal(struct ledger_entry *entry, const GChecksum *digest);

#endif
