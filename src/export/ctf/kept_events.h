/*
 * The events that a cut keeps from outside its selection, such as state dumps. A second cursor
 * reads them, and they are put among the selected ones by their place in the stream. Where state is
 * not kept, the same cursor finds out whether any is left out. What can be read only once has no
 * second cursor, so there a stage of the reader lets such events through.
 */
#ifndef EXPORT_CTF_KEPT_EVENTS_H
#define EXPORT_CTF_KEPT_EVENTS_H

#include "export/ctf/cut.h"
#include "reader/stages.h"

/* For all streams of a pass. */
struct keeper {
	struct stage stage;
	struct cut *cut;
	struct selection named;     /* the classes that the caller keeps by name */
	struct selection selection; /* those, and the classes of state */
	struct workspace workspace;
	bool keeps;               /* otherwise it only looks */
	bool looks_for_state;     /* until the first such event is found to be left out */
	bool has_stopped_looking; /* before the end of a stream that may hold some */
	const tsdl_event_class *left_out;
	uint64_t rows_wanted;    /* for the stage: how many more the reader's limit selects */
	tsdl_diagnostic *damage; /* the first that may hide events to keep */
};

void keeper_init(struct keeper *keeper, struct cut *cut, bool looks_for_state);
/* Offers the options that would add what the other events need. */
void keeper_report(const struct keeper *keeper);
void keeper_clear(struct keeper *keeper);

/* One stream's selected steps and kept events, on their way to its copy. */
struct kept_stream {
	struct keeper *keeper;
	struct stream_copy *copy;
	struct cursor *cursor; /* NULL once there is nothing more to find */
};

void kept_stream_init(struct kept_stream *stream, struct keeper *keeper, struct cut_pass *pass,
		      const struct stream_plan *plan);
/* The step that `cursor` holds, which is no event. */
void kept_stream_notice(struct kept_stream *stream, const struct cursor *cursor);
/* Selected rows of the block that `cursor` holds. */
void kept_stream_rows(struct kept_stream *stream, const struct cursor *cursor,
		      const struct timed_row *rows, size_t count);
void kept_stream_finish(struct kept_stream *stream);

#endif
