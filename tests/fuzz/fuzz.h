/* The fuzz targets. Each aborts where the library breaks a promise. */
#ifndef FUZZ_H
#define FUZZ_H

#include <glib.h>
#include <tsdl/tsdl.h>

/* A metadata file. */
void fuzz_metadata(const uint8_t *bytes, size_t size);
/* A metadata text, a NUL and a data stream. */
void fuzz_decoder(const uint8_t *bytes, size_t size);
/* The same, for a decoder that resynchronises and for one that explains drift. */
void fuzz_resync(const uint8_t *bytes, size_t size);
/* The same, with STREAM_SEPARATOR between stream files. */
void fuzz_reader(const uint8_t *bytes, size_t size);
/* The index file of a stream of testdata/lttng. */
void fuzz_index(const uint8_t *bytes, size_t size);
/* A CPEL or CSEL file. */
void fuzz_event_log(const uint8_t *bytes, size_t size);
/* An expression. */
void fuzz_filter(const uint8_t *bytes, size_t size);
/* A metadata file, for tsdl_generate(). */
void fuzz_generator(const uint8_t *bytes, size_t size);
/* A buffer's size, then the calls of a generated tracer with their arguments. */
void fuzz_tracer(const uint8_t *bytes, size_t size);
/* A metadata text, a NUL and JSON Lines, for the writer. */
void fuzz_json_lines(const uint8_t *bytes, size_t size);
/* A metadata text, a NUL and a data stream, which is cut into each format. */
void fuzz_cut(const uint8_t *bytes, size_t size);
/* A command and a minor version, then a relay's reply; or the rest of a URL. */
void fuzz_relay(const uint8_t *bytes, size_t size);

#define STREAM_SEPARATOR "<next>"

/* Appends to `text`. It is full at 256 KiB, since a few bytes of input can mean gigabytes. */
tsdl_sink sink_into(GString *text);
/* Renders it, and checks that a terminal could show it. */
void check_diagnostic(const tsdl_diagnostic *diagnostic);
void check_diagnostics(const tsdl_diagnostics *list);
/* Checks and frees the error, if there is one. */
void consume_error(tsdl_error **error);

#endif
