/* The public face of the catalog. */
#include "base/null_handle.h"
#include "reader/reader.h"
#include "source/inventory.h"

static void *item_at(const GPtrArray *array, size_t index)
{
	return index < array->len ? array->pdata[index] : NULL;
}

size_t tsdl_reader_event_class_count(const tsdl_reader *reader)
{
	return reader ? reader->catalog.event_classes->len : 0;
}

const tsdl_event_class *tsdl_reader_event_class(const tsdl_reader *reader, size_t index)
{
	return reader ? item_at(reader->catalog.event_classes, index) : NULL;
}

size_t tsdl_reader_trace_count(const tsdl_reader *reader)
{
	return reader ? reader->catalog.traces->len : 0;
}

const tsdl_trace *tsdl_reader_trace(const tsdl_reader *reader, size_t index)
{
	return reader ? item_at(reader->catalog.traces, index) : NULL;
}

size_t tsdl_reader_stream_count(const tsdl_reader *reader)
{
	return reader ? reader->catalog.streams->len : 0;
}

const tsdl_stream *tsdl_reader_stream(const tsdl_reader *reader, size_t index)
{
	return reader ? item_at(reader->catalog.streams, index) : NULL;
}

const char *tsdl_reader_extent(tsdl_reader *reader, tsdl_error **error)
{
	if (!reader) {
		error_null(error);
		return NULL;
	}
	if (reader->catalog.is_live) {
		error_set(error, CHECK_BAD_ARGUMENT, NULL,
			  "a pipe or a growing trace has no extent");
		return NULL;
	}
	if (!reader->extent)
		reader->extent = inventory_write_extent(reader->catalog.intake.inventory);
	return reader->extent;
}

bool tsdl_reader_has_input(const tsdl_reader *reader, const char *path)
{
	return reader && inventory_has_input(reader->catalog.intake.inventory, path);
}

const char *tsdl_trace_name(const tsdl_trace *trace)
{
	return trace ? trace->name : NULL;
}

const char *tsdl_trace_path(const tsdl_trace *trace)
{
	return trace ? trace->path : NULL;
}

size_t tsdl_trace_index(const tsdl_trace *trace)
{
	return trace ? trace->index : 0;
}

const tsdl_metadata *tsdl_trace_metadata(const tsdl_trace *trace)
{
	if (!trace)
		return NULL;
	/* Without this, a later generation would free it. */
	((tsdl_trace *)trace)->was_lent = true;
	return trace->metadata;
}

size_t tsdl_trace_stream_count(const tsdl_trace *trace)
{
	return trace ? trace->streams->len : 0;
}

const tsdl_stream *tsdl_trace_stream(const tsdl_trace *trace, size_t index)
{
	return trace ? item_at(trace->streams, index) : NULL;
}

const char *tsdl_stream_name(const tsdl_stream *stream)
{
	return stream ? stream_segment(stream, 0)->file->name : NULL;
}

size_t tsdl_stream_index(const tsdl_stream *stream)
{
	return stream ? stream->index : 0;
}

const tsdl_trace *tsdl_stream_trace(const tsdl_stream *stream)
{
	return stream ? stream->trace : NULL;
}

size_t tsdl_stream_file_count(const tsdl_stream *stream)
{
	return stream ? stream->files->len : 0;
}

uint64_t tsdl_stream_size(const tsdl_stream *stream)
{
	return stream ? stream->size : 0;
}

const char *tsdl_stream_file(const tsdl_stream *stream, size_t index)
{
	if (!stream)
		return NULL;
	const struct source_file *file = item_at(stream->files, index);

	return file ? file->path : NULL;
}

bool tsdl_stream_id(const tsdl_stream *stream, uint64_t *id)
{
	if (!stream)
		return false;
	const struct packet_tally *tally = &stream_segment(stream, 0)->last;

	if (tally->has_stream_id)
		*id = tally->stream_id;
	return tally->has_stream_id;
}
