/* The public decoder: a stream whose window is filled from the pieces that the caller lends. */
#include <tsdl/decoder.h>

#include "base/error.h"
#include "base/null_handle.h"
#include "decode/block.h"

/* Pieces are copied this much at a time, which keeps them in the cache and gives them padding. */
enum {
	WINDOW_CAPACITY = 1 << 16,
	BLOCK_ROWS = 128
};

struct tsdl_decoder {
	struct byte_source source;
	struct window_buffer window;
	const uint8_t *piece;
	size_t piece_left;
	uint64_t piece_offset;
	GByteArray *backlog; /* the piece, if another was fed before it was used up */
	bool is_finished;

	char *name;
	int64_t origin_ns;
	struct engine *engine;
	struct stream_decoder stream;
	struct block block;
	struct timed_row timed[BLOCK_ROWS];
	size_t next_row;
	struct row_event viewer;
	tsdl_step step;
};

static void consume(tsdl_decoder *decoder, size_t size)
{
	decoder->piece += size;
	decoder->piece_left -= size;
	decoder->piece_offset += size;
}

static enum fill fill_from_pieces(struct byte_source *source, uint64_t offset, uint64_t size)
{
	tsdl_decoder *decoder = (tsdl_decoder *)source;

	while (decoder->piece_left && window_left(source, offset) < size) {
		if (offset > decoder->piece_offset) {
			consume(decoder, MIN(decoder->piece_left, offset - decoder->piece_offset));
			continue;
		}
		if (!window_slide(source, &decoder->window, offset, size, WINDOW_CAPACITY))
			return FILL_FAILED;
		size_t count = MIN(decoder->piece_left, decoder->window.capacity - source->size);

		memcpy(decoder->window.bytes + source->size, decoder->piece, count);
		source->size += count;
		consume(decoder, count);
	}
	if (window_left(source, offset) >= size)
		return FILL_DONE;
	if (!decoder->is_finished)
		return FILL_LATER;
	source->end = decoder->piece_offset;
	return FILL_ENDED;
}

tsdl_decoder *tsdl_decoder_new(const tsdl_metadata *metadata, const char *name, tsdl_error **error)
{
	if (!metadata) {
		error_null(error);
		return NULL;
	}
	if (!tsdl_metadata_is_usable(metadata)) {
		error_from_list(error, metadata->diagnostics);
		return NULL;
	}
	tsdl_decoder *decoder = g_new0(tsdl_decoder, 1);

	decoder->source.fill = fill_from_pieces;
	decoder->source.end = UINT64_MAX;
	decoder->name = g_strdup(name ? name : "stream");
	decoder->engine = engine_new(tsdl_metadata_ref(metadata), 0, &decoder->origin_ns, NULL);
	stream_init(&decoder->stream, decoder->engine, &decoder->source);
	decoder->stream.packet.origin = (struct stream_origin){
		.path = decoder->name,
		.file_name = decoder->name,
		.trace_name = ".",
	};
	stream_resume(&decoder->stream, 0, 0);
	block_init(&decoder->block, BLOCK_ROWS);
	row_event_init(&decoder->viewer);
	return decoder;
}

void tsdl_decoder_free(tsdl_decoder *decoder)
{
	if (!decoder)
		return;
	tsdl_metadata *metadata = decoder->engine->metadata;

	event_clear(&decoder->viewer.event);
	block_clear(&decoder->block);
	stream_clear(&decoder->stream);
	engine_free(decoder->engine);
	tsdl_metadata_unref(metadata);
	g_clear_pointer(&decoder->backlog, g_byte_array_unref);
	window_buffer_clear(&decoder->window);
	g_free(decoder->name);
	g_free(decoder);
}

void tsdl_decoder_set_decryptor(tsdl_decoder *decoder, const tsdl_decryptor *decryptor)
{
	if (!decoder)
		return;
	decoder->engine->decryptor = decryptor ? *decryptor : (tsdl_decryptor){ 0 };
}

void tsdl_decoder_set_resync(tsdl_decoder *decoder, bool resyncs)
{
	if (decoder)
		decoder->stream.recovery.resyncs = resyncs;
}

static void append_to_backlog(tsdl_decoder *decoder, const void *bytes, size_t size)
{
	GByteArray *backlog = decoder->backlog;

	if (!backlog) {
		backlog = decoder->backlog = g_byte_array_new();
		g_byte_array_append(backlog, decoder->piece, decoder->piece_left);
	} else if (backlog->len > decoder->piece_left) {
		g_byte_array_remove_range(backlog, 0, backlog->len - decoder->piece_left);
	}
	g_byte_array_append(backlog, bytes, size);
	decoder->piece = backlog->data;
	decoder->piece_left = backlog->len;
}

void tsdl_decoder_feed(tsdl_decoder *decoder, const void *bytes, size_t size)
{
	if (!decoder || decoder->is_finished || !size)
		return;
	/* After the stream has ended early, further bytes have no use. */
	if (decoder->piece_left && decoder->stream.state != STREAM_ENDED) {
		append_to_backlog(decoder, bytes, size);
		return;
	}
	g_clear_pointer(&decoder->backlog, g_byte_array_unref);
	decoder->piece = bytes;
	decoder->piece_left = size;
}

void tsdl_decoder_finish(tsdl_decoder *decoder)
{
	if (decoder)
		decoder->is_finished = true;
}

/* False if the next step is no event; it is then in `step`. */
static bool fill_block(tsdl_decoder *decoder)
{
	struct stream_decoder *stream = &decoder->stream;
	struct block *block = &decoder->block;

	decoder->next_row = block->count = 0;
	if (!block_resume(block, stream)) {
		tsdl_step_kind kind = stream_step(stream);

		stream_describe(stream, kind, &decoder->step);
		if (kind != TSDL_STEP_EVENT)
			return false;
		block_start(block, stream);
	}
	rows_time(block->rows, block->count, decoder->timed);
	return true;
}

const tsdl_step *tsdl_decoder_step(tsdl_decoder *decoder)
{
	static const tsdl_step end = { .kind = TSDL_STEP_END };

	if (!decoder)
		return &end;
	if (decoder->next_row < decoder->block.count || fill_block(decoder))
		decoder->step = (tsdl_step){
			.kind = TSDL_STEP_EVENT,
			.event = row_event_show(&decoder->viewer,
						&decoder->timed[decoder->next_row++]),
		};
	return &decoder->step;
}
