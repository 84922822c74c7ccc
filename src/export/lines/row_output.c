#include "export/lines/row_output.h"

#include <errno.h>

#include "export/pass.h"

enum {
	USUAL_TEXT_BYTES = 768 << 10, /* of a batch: the number of rows is steered towards this */
	MOST_TEXT_BYTES = 2 << 20,
};

struct output {
	const struct row_format *format;
	const struct catalog *catalog;
	bool has_threads;
};

/* The text of one batch. If it outgrows its buffer, the caller's thread writes it anew. */
struct batch_text {
	const struct row_format *format;
	void *state;
	size_t forgotten_traces; /* when the state was made */
	struct buffer text;
};

static int refuse(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const void *bytes,
		  G_GNUC_UNUSED size_t size)
{
	return ENOBUFS;
}

static void *new_text(void *data)
{
	static const tsdl_sink no_room = { refuse, NULL };
	const struct output *output = data;
	struct batch_text *own = g_new0(struct batch_text, 1);

	own->format = output->format;
	own->state = own->format->new_state(own->format->data);
	if (output->has_threads)
		buffer_init(&own->text, &no_room, MOST_TEXT_BYTES);
	return own;
}

static void free_text(void *state)
{
	struct batch_text *own = state;

	own->format->free_state(own->state);
	buffer_clear(&own->text);
	g_free(own);
}

static void take_batch(void *data, void *state, tsdl_batch *batch)
{
	size_t forgotten_traces = ((const struct output *)data)->catalog->forgotten_traces;
	struct batch_text *own = state;

	/* A state remembers classes and streams, of which some are now gone. */
	if (own->forgotten_traces != forgotten_traces) {
		own->forgotten_traces = forgotten_traces;
		own->format->free_state(own->state);
		own->state = own->format->new_state(own->format->data);
	}
	if (own->format->take)
		own->format->take(own->format->data, own->state, batch);
}

static void prepare_text(void *data, void *state, tsdl_batch *batch)
{
	struct batch_text *own = state;

	if (!((const struct output *)data)->has_threads)
		return;
	own->text.next = own->text.begin;
	own->text.errno_value = 0;
	own->format->put_rows(own->state, batch, &own->text);
}

static void commit_text(struct batch_run *run, struct batch_text *own, tsdl_batch *batch,
			struct buffer *out)
{
	size_t size = own->text.errno_value ? MOST_TEXT_BYTES : buffer_size(&own->text);

	batch_run_set_size(run, batch->count * USUAL_TEXT_BYTES / MAX(size, 1));
	if (own->text.errno_value)
		own->format->put_rows(own->state, batch, out);
	else
		buffer_put_whole(out, own->text.begin, size);
}

bool export_rows(tsdl_reader *reader, const struct row_format *format, struct buffer *out,
		 tsdl_error **error)
{
	struct output output = { .format = format, .catalog = &reader->catalog };
	struct pass pass = { reader, out };
	struct batch_run *run =
		batch_run_start(reader, &(struct batch_job){ &output, new_text, free_text,
							     take_batch, prepare_text });
	tsdl_batch *batch;
	void *state;

	output.has_threads = batch_run_has_threads(run);
	pass_start_flushing(&pass);
	while (!out->errno_value && (batch = batch_run_next(run, &state))) {
		if (output.has_threads)
			commit_text(run, state, batch, out);
		else
			format->put_rows(((struct batch_text *)state)->state, batch, out);
	}
	pass_stop_flushing(reader);

	bool is_written = buffer_finish(out, error);

	return batch_run_end(run, is_written ? error : NULL) && is_written;
}
