/* Writing the lines of all events. */
#include "export/lines/lines.h"

#include "export/lines/row_output.h"
#include "reader/stages.h"

enum {
	BUFFER_BYTES = 64 << 10
};

struct lines {
	struct line_writer model;
	struct last_time last; /* of the batches so far */
};

struct batch_lines {
	struct line_writer writer;
	struct last_time before; /* the batch */
};

static void *new_lines(void *data)
{
	struct batch_lines *own = g_new(struct batch_lines, 1);

	line_writer_init(&own->writer, &((struct lines *)data)->model);
	return own;
}

static void free_lines(void *state)
{
	line_writer_clear(&((struct batch_lines *)state)->writer);
	g_free(state);
}

/* A line tells how long after the last event it comes, and that may be in an earlier batch. */
static void pass_last_time(void *data, void *state, tsdl_batch *batch)
{
	struct last_time *last = &((struct lines *)data)->last;
	int64_t ns;

	((struct batch_lines *)state)->before = *last;
	for (size_t i = batch->count; i--;) {
		if (batch_time(batch, i, &ns)) {
			*last = (struct last_time){ true, ns, batch->rows[i].row->cycles };
			return;
		}
	}
}

static void put_lines(void *state, tsdl_batch *batch, struct buffer *out)
{
	struct batch_lines *own = state;

	own->writer.last = own->before;
	if (!own->before.exists)
		own->writer.time_prefix.span = 0;
	line_writer_put_batch(&own->writer, out, batch);
}

bool export_lines(tsdl_reader *reader, const struct line_writer *model, const tsdl_sink *sink,
		  tsdl_error **error)
{
	struct lines lines = { .model = *model };
	struct row_format format = { &lines, new_lines, free_lines, pass_last_time, put_lines };
	struct buffer out;

	lines.model.annotator = reader_annotator(reader);
	buffer_init(&out, sink, BUFFER_BYTES);

	bool has_succeeded = export_rows(reader, &format, &out, error);

	buffer_clear(&out);
	return has_succeeded;
}
