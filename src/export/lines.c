/* Writing the lines of all events. */
#include "export/lines.h"

enum {
	BUFFER_BYTES = 64 << 10,
	/* Each thread skims every event, so more than this gain little. */
	MOST_WRITERS = 8,
	/* Each thread has a cursor for each stream. */
	MOST_CURSORS = 8192,
};

static void flush_buffer(void *buffer)
{
	buffer_flush(buffer);
}

static bool export_in_turn(tsdl_reader *reader, const struct line_writer *model, struct buffer *out,
			   tsdl_error **error)
{
	struct line_writer writer;
	const tsdl_event *event;

	line_writer_init(&writer, model);
	reader->reporter.flush = flush_buffer;
	reader->reporter.flush_data = out;
	while (!out->errno_value && (event = reader_next(reader, NULL)))
		line_writer_put(&writer, out, event);
	reader->reporter.flush = NULL;
	line_writer_clear(&writer);
	return buffer_finish(out, error) && reporter_finish(&reader->reporter, error);
}

/* Every thread would unpack every packet, which multiplies the memory and saves little time. */
static bool has_packed_stream(const struct catalog *catalog)
{
	for (guint i = 0; i < catalog->streams->len; i++) {
		const tsdl_stream *stream = catalog->streams->pdata[i];

		for (guint j = 0; j < stream->segments->len; j++)
			if (stream_segment(stream, j)->last.is_packed)
				return true;
	}
	return false;
}

bool export_lines(tsdl_reader *reader, const struct line_writer *model, const tsdl_sink *sink,
		  tsdl_error **error)
{
	unsigned jobs = MIN(MIN(reader_job_count(reader), MOST_WRITERS),
			    MOST_CURSORS / MAX(reader->catalog.streams->len, 1));
	g_autoptr(GArray) plans =
		jobs > 1 && !has_packed_stream(&reader->catalog) ? reader_hand_over(reader) : NULL;
	struct buffer out;
	bool succeeded;

	buffer_init(&out, sink, BUFFER_BYTES);
	if (plans) {
		out.errno_value = export_slices(reader, plans, jobs, model, sink);
		succeeded = buffer_finish(&out, error) &&
			    reader_take_back(reader, reader->merge.workspace.has_selected, error);
	} else {
		succeeded = export_in_turn(reader, model, &out, error);
	}
	buffer_clear(&out);
	return succeeded;
}
