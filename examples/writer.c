/* Writes a trace of one event class: `writer METADATA FOLDER`, with testdata/barectf's metadata. */
#include <stdio.h>
#include <tsdl/tsdl.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	tsdl_error *error = NULL;
	tsdl_metadata *metadata = tsdl_metadata_open(argv[1], NULL, &error);
	tsdl_trace_writer *trace = tsdl_trace_writer_open(argv[2], metadata, NULL, &error);
	tsdl_stream_writer *stream = tsdl_trace_writer_add_stream(trace, "stream", NULL, &error);

	for (uint64_t i = 0; i < 100 && !error; i++) {
		tsdl_stream_writer_begin(stream, "motor", &error);
		tsdl_stream_writer_set_string(stream, "payload.state", "IDLE", &error);
		tsdl_stream_writer_set_int(stream, "payload.speed", -10 * (int64_t)i, &error);
		tsdl_stream_writer_set_double(stream, "payload.current", 0.25, &error);
		tsdl_stream_writer_append_cycles(stream, 1000 * i, &error);
	}
	int status = !tsdl_trace_writer_close(trace, &error) || error;

	if (error)
		fprintf(stderr, "%s\n", tsdl_error_message(error));
	tsdl_error_free(error);
	tsdl_metadata_unref(metadata);
	return status;
}
