/* Reads the selected steps of one stream, segment after segment. */
#ifndef READER_CURSOR_H
#define READER_CURSOR_H

#include "decode/block.h"
#include "reader/selection.h"

enum {
	LARGEST_WINDOW = 128 << 10
};

/* The earliest times at which the idle streams may yet bring events. */
struct horizon {
	int64_t promised; /* by their providers, so a later event waits as long as it takes */
	int64_t guessed;  /* for the others, which hold up a later event for the idle time */
	int64_t safe;     /* what may be delivered along with the head */
};

/* What the cursors of one thread share. */
struct workspace {
	struct catalog *catalog;
	struct selection *selection;
	GPtrArray *engines; /* by trace; NULL in the caller's thread, which uses the traces' own */
	struct descriptor_pool pool;
	struct sieve *sieve; /* for the selection's filter; NULL until it is used */
	bool has_selected;   /* an event has lain in the selected time */
	bool has_matched;    /* an event has passed the filter */

	GHashTable *ledgers; /* of the followed streams; NULL until there is one */
	struct horizon horizon;
};

/* An event of a stream, with all that it takes to go on after it. */
struct event_mark {
	bool exists;
	guint segment;
	uint64_t packet_offset, packet_number, packet_cycles;
	uint64_t start, cycles;
	int64_t key;
};

struct cursor {
	tsdl_step_kind kind; /* of the step that it holds; for events, that is a block of them */
	bool filters;
	int64_t key; /* the greatest time so far: one that steps back keeps its place */
	const struct timed_row *next, *end; /* the selected rows of the block that are left */
	struct timed_row *selected;
	struct block block;
	struct stream_decoder decoder;

	struct workspace *workspace;
	struct stream_plan plan; /* `first` is the next segment to open */
	struct file_window window;
	bool has_said_last_word;
	struct event_mark mark; /* the last event before its block */
	const struct timed_row *first_selected;

	/* For a live stream. Times are those of the monotonic clock. */
	struct tail *tail; /* NULL unless its files are followed */
	bool is_finishing; /* its open segment, which ends where the file does now */
	bool awaits_metadata;
	unsigned generation;                     /* of the metadata that it last tried */
	int64_t unknown_since, passed_window_at; /* or 0 */
	int64_t promised; /* the time before which its feed has ruled out events */
	int64_t retry_at; /* even without news */
};

void workspace_init(struct workspace *workspace, struct catalog *catalog,
		    struct selection *selection, unsigned descriptors);
/* For another thread than the caller's. */
void workspace_own_engines(struct workspace *workspace);
void workspace_clear(struct workspace *workspace);

struct cursor *cursor_new(struct workspace *workspace, const struct stream_plan *plan,
			  size_t window_bytes);
void cursor_free(struct cursor *cursor);
void cursor_set_window(struct cursor *cursor, struct time_window window);
/* Drops what it holds, and moves on to the next selected step. */
void cursor_advance(struct cursor *cursor);
/* The last event that has been taken from it, or passed as not selected. */
struct event_mark cursor_mark(const struct cursor *cursor);
/* For a new cursor: as cursor_advance(), but to the step after the marked event. */
void cursor_advance_past(struct cursor *cursor, const struct event_mark *mark);
/*
 * Moves on to the next selected step that is no event, and returns the selected events before it.
 */
uint64_t cursor_count(struct cursor *cursor);
/* Whether the step that it holds, which is no event, concerns that time. */
bool cursor_notice_is_in(const struct cursor *cursor, struct time_window window);
/* After the selection has changed: applies that to the step that it holds. */
void cursor_select_again(struct cursor *cursor);
/* After TSDL_STEP_AGAIN, which also does this. */
void cursor_lower_horizon(struct cursor *cursor);

#endif
