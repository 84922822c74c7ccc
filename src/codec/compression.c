#include "codec/compression.h"

#include <glib.h>

#ifdef HAVE_BZIP2
#include <bzlib.h>

static void *bzip2_open(void)
{
	bz_stream *stream = g_new0(bz_stream, 1);

	if (BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
		g_clear_pointer(&stream, g_free);
	return stream;
}

static enum progress bzip2_step(void *state, struct transfer *transfer)
{
	bz_stream *stream = state;

	stream->next_in = (char *)transfer->input;
	stream->avail_in = (unsigned)transfer->input_size;
	stream->next_out = (char *)transfer->output;
	stream->avail_out = (unsigned)transfer->output_size;

	int status = BZ2_bzDecompress(stream);

	transfer->input_size = stream->avail_in;
	transfer->output_size = stream->avail_out;
	if (status == BZ_OK)
		return PROGRESS_MORE;
	if (status == BZ_STREAM_END)
		return PROGRESS_END;
	return status == BZ_MEM_ERROR ? PROGRESS_NO_MEMORY : PROGRESS_CORRUPT;
}

static void bzip2_close(void *state)
{
	BZ2_bzDecompressEnd(state);
	g_free(state);
}
#define BZIP2_FUNCTIONS bzip2_open, bzip2_step, bzip2_close
#else
#define BZIP2_FUNCTIONS NULL, NULL, NULL
#endif

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

static void *gzip_open(void)
{
	enum {
		GZIP_OR_ZLIB_HEADER = 32
	};
	z_stream *stream = g_new0(z_stream, 1);

	if (inflateInit2(stream, MAX_WBITS + GZIP_OR_ZLIB_HEADER) != Z_OK)
		g_clear_pointer(&stream, g_free);
	return stream;
}

static enum progress gzip_step(void *state, struct transfer *transfer)
{
	z_stream *stream = state;

	stream->next_in = transfer->input;
	stream->avail_in = (unsigned)transfer->input_size;
	stream->next_out = transfer->output;
	stream->avail_out = (unsigned)transfer->output_size;

	int status = inflate(stream, Z_NO_FLUSH);

	transfer->input_size = stream->avail_in;
	transfer->output_size = stream->avail_out;
	if (status == Z_OK || status == Z_BUF_ERROR)
		return PROGRESS_MORE;
	if (status == Z_STREAM_END)
		return PROGRESS_END;
	return status == Z_MEM_ERROR ? PROGRESS_NO_MEMORY : PROGRESS_CORRUPT;
}

static void gzip_close(void *state)
{
	inflateEnd(state);
	g_free(state);
}
#define GZIP_FUNCTIONS gzip_open, gzip_step, gzip_close
#else
#define GZIP_FUNCTIONS NULL, NULL, NULL
#endif

#ifdef HAVE_LZMA
#include <lzma.h>

/* The stream's header sizes the dictionary. That of `xz -9` needs 65 MiB. */
#define XZ_MEMORY_LIMIT (UINT64_C(256) << 20)

static void *xz_open(void)
{
	lzma_stream *stream = g_new0(lzma_stream, 1);

	if (lzma_stream_decoder(stream, XZ_MEMORY_LIMIT, 0) != LZMA_OK)
		g_clear_pointer(&stream, g_free);
	return stream;
}

static enum progress xz_step(void *state, struct transfer *transfer)
{
	lzma_stream *stream = state;

	stream->next_in = transfer->input;
	stream->avail_in = transfer->input_size;
	stream->next_out = transfer->output;
	stream->avail_out = transfer->output_size;

	lzma_ret status = lzma_code(stream, LZMA_RUN);

	transfer->input_size = stream->avail_in;
	transfer->output_size = stream->avail_out;
	if (status == LZMA_OK || status == LZMA_BUF_ERROR)
		return PROGRESS_MORE;
	if (status == LZMA_STREAM_END)
		return PROGRESS_END;
	if (status == LZMA_MEM_ERROR || status == LZMA_MEMLIMIT_ERROR)
		return PROGRESS_NO_MEMORY;
	return PROGRESS_CORRUPT;
}

static void xz_close(void *state)
{
	lzma_end(state);
	g_free(state);
}
#define XZ_FUNCTIONS xz_open, xz_step, xz_close
#else
#define XZ_FUNCTIONS NULL, NULL, NULL
#endif

const struct compression *compression_find(uint64_t scheme)
{
	static const struct compression schemes[] = {
		{ "bzip2", "libbz2", BZIP2_FUNCTIONS },
		{ "gzip", "zlib", GZIP_FUNCTIONS },
		{ "xz", "liblzma", XZ_FUNCTIONS },
	};

	return scheme >= 1 && scheme <= G_N_ELEMENTS(schemes) ? &schemes[scheme - 1] : NULL;
}
