/*
 * Stages carry state from row to row, so they run after the merge, on one thread at a time. With
 * stages, the cursors also deliver the classes that those need, and then all of the past. The
 * stages note their results in each row's `struct computed`, and only then is the selection
 * applied.
 */
#ifndef READER_STAGES_H
#define READER_STAGES_H

#include "decode/batch.h"
#include "decode/computed.h"
#include "reader/merge.h"

/* A reader has at most one stage of each kind. They run in this order. */
enum stage_kind {
	STAGE_THREADS,
	STAGE_SYMBOLS,
	STAGE_FILTER, /* sets OMITTED_BY_FILTER */
	STAGE_KEEPER, /* clears the omissions of rows that a cut adds to its selection */
	STAGE_SLICES, /* knows the selection, and sees no row beyond the limit */
	STAGE_KINDS
};

/* Events of a stream may be missing, from its last row until `end`: by a loss, or by damage. */
struct gap {
	const tsdl_stream *stream;
	int64_t end;           /* as tsdl_event_time(); INT64_MIN if it is not known to last */
	const tsdl_loss *loss; /* set once for each loss in the selection; or NULL */
};

/* The first member of a stage's state. All but run() may be NULL. */
struct stage {
	/* Whether it must see the rows of a class even if they are not selected. */
	bool (*needs)(struct stage *stage, const tsdl_event_class *event_class);
	/* Gets the selected rows and those that any stage needs. It may write `batch->computed`. */
	void (*run)(struct stage *stage, tsdl_batch *batch);
	void (*pass_gap)(struct stage *stage, const struct gap *gap);
	/* Forgets the past, because the reader has gone back to the start. */
	void (*restart)(struct stage *stage);
	void (*free)(struct stage *stage);
	struct annotator *annotator; /* of STAGE_SYMBOLS */
	bool is_sole_user;           /* nobody wants the selected rows that no stage needs */
	bool needs_future; /* its classes after the selected time too, unless the source is live */
};

/* NULL if the reader has none of that kind. */
struct stage *reader_stage(const tsdl_reader *reader, enum stage_kind kind);
/* See decode/annotation.h. NULL unless the reader names addresses. */
struct annotator *reader_annotator(const tsdl_reader *reader);
/* Frees the stage that it replaces. `stage` may be NULL. */
void reader_set_stage(tsdl_reader *reader, enum stage_kind kind, struct stage *stage);

/* Adds the stages that compute any of these names, such as "$tid". `names` may be NULL. */
void reader_provide_names(tsdl_reader *reader, const char *const *names);

/* The rest is for the reader, which calls it only if it has stages. */

struct stages;

void stages_free(struct stages *stages);
void stages_restart(struct stages *stages);
/* Applies the reader's selection, and returns the wider one that its cursors get. */
struct selection *stages_select(struct stages *stages);
/* Whether selected rows wait to be taken. The merge must not move while they do. */
bool stages_have_rows(const struct stages *stages);
/* Whether any row has lain in the selected time. */
bool stages_have_met_window(const struct stages *stages);
/* Runs the stages on the merge's next step. True if that is no event, and is to be delivered. */
bool stages_take_step(struct stages *stages, tsdl_step_kind kind);
/* Returns their number. `*computed` lasts as long as the rows. */
size_t stages_take_rows(struct stages *stages, struct timed_row *rows, size_t most,
			const struct computed **computed);

#endif
