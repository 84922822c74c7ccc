/* One table as an ArrowArrayStream. */
#include <errno.h>
#include <tsdl/diagnostic.h>

#include "export/arrow/arrow.h"

struct stream {
	tsdl_arrow *arrow;
	size_t table;
	tsdl_error *error;
};

static int stream_get_schema(struct ArrowArrayStream *self, struct ArrowSchema *schema)
{
	struct stream *stream = self->private_data;

	tsdl_arrow_schema(stream->arrow, stream->table, schema);
	return 0;
}

static int stream_get_next(struct ArrowArrayStream *self, struct ArrowArray *batch)
{
	struct stream *stream = self->private_data;
	size_t table;

	tsdl_arrow_next(stream->arrow, &table, batch, &stream->error);
	if (!stream->error)
		return 0;
	return tsdl_error_get_code(stream->error) == TSDL_ERROR_ARGUMENT ? EINVAL : EIO;
}

static const char *stream_get_last_error(struct ArrowArrayStream *self)
{
	struct stream *stream = self->private_data;

	return stream->error ? tsdl_error_message(stream->error) : NULL;
}

static void stream_release(struct ArrowArrayStream *self)
{
	struct stream *stream = self->private_data;

	tsdl_arrow_free(stream->arrow);
	tsdl_error_free(stream->error);
	g_free(stream);
	self->release = NULL;
}

bool tsdl_arrow_into_stream(tsdl_arrow *arrow, const char *name, struct ArrowArrayStream *stream,
			    tsdl_error **error)
{
	size_t table;

	*stream = (struct ArrowArrayStream){ 0 };
	if (!arrow || !arrow_keep_only(arrow, name, &table, error)) {
		tsdl_arrow_free(arrow);
		return false;
	}
	struct stream *state = g_new0(struct stream, 1);

	state->arrow = arrow;
	state->table = table;
	*stream = (struct ArrowArrayStream){ stream_get_schema, stream_get_next,
					     stream_get_last_error, stream_release, state };
	return true;
}
