/* Reads the selected steps of one stream, segment after segment. */
#ifndef READER_CURSOR_H
#define READER_CURSOR_H

#include "decode/block.h"
#include "reader/selection.h"

enum {
	LARGEST_WINDOW = 128 << 10
};

/* What the cursors of one thread share. */
struct workspace {
	struct catalog *catalog;
	struct selection *selection;
	GPtrArray *engines; /* by trace; NULL in the caller's thread, which uses the traces' own */
	struct descriptor_pool pool;
	bool has_selected; /* an event has passed a filter */

	bool is_following;
	bool is_stopped;     /* pipes and growing files end where they are */
	int64_t patience_us; /* with an idle stream; 0 unless the reader follows or has followed */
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
	bool has_passed_window, has_said_last_word;

	/* When following; times of the monotonic clock. */
	int64_t unknown_since, idle_since, awake_since;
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
/* Moves on to the next selected step that is no event, and returns the selected events before it.
 */
uint64_t cursor_count(struct cursor *cursor);
/* Whether the step that it holds, which is no event, concerns that time. */
bool cursor_notice_is_in(const struct cursor *cursor, struct time_window window);
/* After the selection has changed: applies that to the step that it holds. */
void cursor_select_again(struct cursor *cursor);
/* After TSDL_STEP_AGAIN from a pipe. */
void cursor_wait(const struct cursor *cursor, unsigned timeout_ms);

#endif
