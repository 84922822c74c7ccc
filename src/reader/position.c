/* Saving the place of a reader, and going back to it. */
#include "reader/reader.h"

struct tsdl_position {
	const tsdl_reader *reader;
	int64_t seek_time;
	uint64_t taken;            /* events since that seek */
	struct event_mark marks[]; /* by stream */
};

/* Stages and resynchronising build on all that came before, so they cannot start in the middle. */
static bool needs_past(const tsdl_reader *reader)
{
	return reader->stages || reader->selection.resyncs;
}

tsdl_position *tsdl_reader_tell(tsdl_reader *reader, tsdl_error **error)
{
	if (!reader || reader_is_live(reader)) {
		error_set(error, CHECK_BAD_ARGUMENT, NULL,
			  "only a trace on disk that is not followed has positions");
		return NULL;
	}
	struct merge *merge = &reader->merge;
	size_t streams = reader->catalog.streams->len;
	tsdl_position *position = g_malloc0(sizeof *position + streams * sizeof *position->marks);

	*position = (tsdl_position){ reader, reader->selection.seek_time, reader->taken };
	if (needs_past(reader))
		return position;
	merge_unread(merge);
	for (size_t i = 0; i < streams; i++) {
		if (reader->is_open)
			position->marks[i] = cursor_mark(merge->cursors[i]);
		else if (reader->has_ended)
			position->marks[i] =
				(struct event_mark){ .exists = true, .segment = G_MAXUINT };
	}
	return position;
}

static void skip_events(tsdl_reader *reader, uint64_t count)
{
	g_autofree struct timed_row *rows = g_new(struct timed_row, MOST_BLOCK_ROWS);
	uint64_t limit = reader->limit;

	reader->limit = count;
	while (reader->delivered < count && reader_find_step(reader)->kind != TSDL_STEP_END)
		if (reader->step.kind == TSDL_STEP_EVENT)
			reader_take_rows(reader, rows, MOST_BLOCK_ROWS);
	reader->limit = limit;
	reader->delivered = 0;
}

bool tsdl_reader_seek_position(tsdl_reader *reader, const tsdl_position *position,
			       tsdl_error **error)
{
	if (!position || position->reader != reader)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "the position is not this reader's");
	reader->selection.seek_time = position->seek_time;
	reader_rewind(reader);
	if (needs_past(reader)) {
		skip_events(reader, position->taken);
		return true;
	}
	reader->merge.marks = position->marks;
	reader_open_merge(reader);
	reader->merge.marks = NULL;
	reader->taken = position->taken;
	return true;
}

void tsdl_position_free(tsdl_position *position)
{
	g_free(position);
}
