/* What tracers' conventions say about an event class: which fields tell its thread and its time. */
#ifndef ANALYSIS_CLUES_H
#define ANALYSIS_CLUES_H

#include "decode/batch.h"

/* A member of a scope. It is missing if `type` is NULL. */
struct clue {
	const tsdl_type *type;
	tsdl_scope scope;
	uint32_t index;
	const struct layout_field *leaf; /* once it is bound, if rows can load it directly */
};

struct thread_clues {
	struct clue id, process_id, name;
};

enum news_kind {
	NEWS_NONE,
	NEWS_SWITCH,      /* the CPU goes from `previous` to `subject` */
	NEWS_BIRTH,       /* `subject` is new */
	NEWS_DESCRIPTION, /* `subject` exists */
	NEWS_DEATH,       /* `subject` ends */
};

struct clues {
	struct thread_clues thread; /* on which the event happened */
	/* The common context, if it is short, of one size, and holds all of `thread`; or NULL. */
	const struct layout_field *thread_context;
	struct clue cpu;
	struct clue lane, lane_name; /* a track of the tracer's own, which is no thread */
	enum news_kind news;
	struct thread_clues subject, previous;
};

struct clues find_clues(const tsdl_event_class *event_class);
/* The id of its process, as its program sees it if that is there. */
struct clue find_process_clue(const tsdl_event_class *event_class);
/* For events without a clock. */
struct clue find_time_clue(const tsdl_event_class *event_class);
/* The member of the payload with this name, if it is a number or a string. */
struct clue clue_in_payload(const tsdl_event_class *event_class, const char *name);

/* Speeds up reading, given any row of the class. */
void clue_bind(struct clue *clue, const struct row *row);
void clues_bind(struct clues *clues, const struct row *row);

/* These read the row at `index`. A cursor or a text lasts until another row is read. */
tsdl_field clue_field(const struct clue *clue, tsdl_batch *batch, size_t index);
uint64_t clue_number_by_cursor(const struct clue *clue, tsdl_batch *batch, size_t index);
tsdl_text clue_text_by_cursor(const struct clue *clue, tsdl_batch *batch, size_t index);

/* Signed values are sign-extended. */
static ALWAYS_INLINE uint64_t clue_number(const struct clue *clue, tsdl_batch *batch, size_t index,
					  uint64_t if_missing)
{
	struct view view = row_view(batch->rows[index].row);

	if (clue->leaf)
		return leaf_number(clue->leaf, &view);
	return clue->type ? clue_number_by_cursor(clue, batch, index) : if_missing;
}

/* Empty if it is missing. */
static ALWAYS_INLINE tsdl_text clue_text(const struct clue *clue, tsdl_batch *batch, size_t index)
{
	struct view view = row_view(batch->rows[index].row);

	if (clue->leaf)
		return leaf_text(clue->leaf, &view);
	return clue->type ? clue_text_by_cursor(clue, batch, index) : (tsdl_text){ "", 0 };
}

#endif
