/* Reads the selected steps of one stream, segment after segment. */
#ifndef READER_CURSOR_H
#define READER_CURSOR_H

#include "decode/quick.h"
#include "reader/selection.h"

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
	tsdl_step_kind kind; /* of the step that it holds */
	bool filters;
	int64_t key; /* the greatest time so far: one that steps back keeps its place */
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
/* Whether the filters pass the step that it holds. */
bool cursor_selects(struct cursor *cursor);
void cursor_step_fully(struct cursor *cursor);
/* After TSDL_STEP_AGAIN from a pipe. */
void cursor_wait(const struct cursor *cursor, unsigned timeout_ms);

/* Moves on to the next selected step. */
static ALWAYS_INLINE void cursor_step(struct cursor *cursor)
{
	/* The quick path is open only after an event, so `kind` stays right. */
	if (G_LIKELY(!cursor->filters && stream_step_quickly(&cursor->decoder)))
		cursor->key = MAX(cursor->key, cursor->decoder.event.time);
	else
		cursor_step_fully(cursor);
}

#endif
