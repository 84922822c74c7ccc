/* The writer's setters and sinks. test_write.py and test_encoder.py check the encoder itself. */
#include <criterion/criterion.h>
#include <errno.h>
#include <math.h>
#include <tsdl/tsdl.h>

#include "base/error.h"

static const char text[] =
	"/* CTF 1.8 */ typealias integer { size = 8; } := u8;"
	"trace { major = 1; minor = 8; byte_order = be; }; clock { name = c; freq = 1000; };"
	"stream { packet.context := struct { integer { size = 16; } packet_size;"
	"u8 events_discarded; u8 cpu; };"
	"event.header := struct { integer { size = 8; map = clock.c.value; } timestamp; }; };"
	"event { name = e; fields := struct { u8 n; integer { size = 8; signed = 1; } a[n];"
	"enum : u8 { none, some } tag; variant <tag> { struct {} none; string some; } v;"
	"floating_point { exp_dig = 5; mant_dig = 11; } half; }; };";

static GString *bytes;
static int sink_failure;
static tsdl_trace_writer *writer;
static tsdl_stream_writer *stream;
static tsdl_error *error;

static int collect(void *data, const void *given, size_t size)
{
	if (data)
		g_string_append_len(data, given, (gssize)size);
	return sink_failure;
}

static int open_sink(G_GNUC_UNUSED void *data, const char *name, tsdl_sink *sink)
{
	*sink = (tsdl_sink){ collect, strcmp(name, "s") == 0 ? bytes : NULL };
	return 0;
}

static void set_up(void)
{
	tsdl_metadata *metadata = tsdl_metadata_parse(text, strlen(text), NULL, NULL, &error);

	bytes = g_string_new(NULL);
	writer = tsdl_trace_writer_open_sinks(&(tsdl_sink_factory){ open_sink, NULL }, metadata,
					      NULL, &error);
	stream = tsdl_trace_writer_add_stream(writer, "s", NULL, &error);
	tsdl_metadata_unref(metadata);
	cr_assert(tsdl_stream_writer_set_uint(stream, "packet.cpu", 3, &error));
}

static void tear_down(void)
{
	g_string_free(bytes, TRUE);
	tsdl_error_free(error);
}

TestSuite(writer, .init = set_up, .fini = tear_down);

static void begin_small_event(void)
{
	tsdl_stream_writer_begin(stream, "e", &error);
	tsdl_stream_writer_set_empty(stream, "payload.a", &error);
	tsdl_stream_writer_set_empty(stream, "payload.v.none", &error);
	tsdl_stream_writer_set_double(stream, "payload.half", -INFINITY, &error);
}

static void close_and_expect(const char *wanted)
{
	g_autoptr(GString) found = g_string_new(NULL);

	cr_assert(tsdl_trace_writer_close(writer, &error) && !error, "%s",
		  tsdl_error_message(error));
	for (size_t i = 0; i < bytes->len; i++)
		g_string_append_printf(found, "%02x", (unsigned char)bytes->str[i]);
	cr_assert_str_eq(found->str, wanted);
}

static void expect_error(bool result, const char *path, const char *words)
{
	cr_assert(!result && error);
	cr_assert_str_eq(
		tsdl_diagnostic_field(tsdl_diagnostics_at(tsdl_error_diagnostics(error), 0)), path);
	cr_assert(strstr(tsdl_error_message(error), words), "%s", tsdl_error_message(error));
	g_clear_pointer(&error, tsdl_error_free);
}

Test(writer, values_by_path)
{
	tsdl_stream_writer_begin(stream, "e", &error);
	tsdl_stream_writer_set_bytes(stream, "payload.a", "\xFF\2", 2, &error);
	tsdl_stream_writer_set_int(stream, "payload.a[3]", -128, &error);
	tsdl_stream_writer_set_string(stream, "payload.a[2]", "7", &error);
	tsdl_stream_writer_set_string(stream, "payload.v.some", "x", &error);
	tsdl_stream_writer_set_uint(stream, "payload.half", 1, &error);
	tsdl_stream_writer_append(stream, 5999999, &error);
	close_and_expect("00780003"
			 "0504ff0207800178003c00");
}

Test(writer, a_class_and_a_whole_array)
{
	tsdl_metadata *metadata = tsdl_metadata_parse(text, strlen(text), NULL, NULL, &error);
	const uint64_t elements[] = { 1, (uint64_t)-2 };

	tsdl_trace_writer_discard(writer);
	g_string_truncate(bytes, 0);
	writer = tsdl_trace_writer_open_sinks(&(tsdl_sink_factory){ open_sink, NULL }, metadata,
					      NULL, &error);
	stream = tsdl_trace_writer_add_stream(writer, "s", NULL, &error);
	tsdl_stream_writer_set_uint(stream, "packet.cpu", 3, &error);
	tsdl_stream_writer_begin_class(stream, tsdl_metadata_event_class(metadata, 0), &error);
	tsdl_stream_writer_set_elements(stream, "payload.a", elements, 2, &error);
	tsdl_stream_writer_set_empty(stream, "payload.v.none", &error);
	tsdl_stream_writer_set_uint(stream, "payload.half", 1, &error);
	tsdl_stream_writer_append_cycles(stream, 5, &error);
	tsdl_metadata_unref(metadata);
	close_and_expect("00580003"
			 "050201fe003c00");
}

Test(writer, losses_and_changes_start_packets)
{
	tsdl_stream_writer_add_discarded(stream, 2, &error);
	for (uint64_t i = 1; i <= 3; i++) {
		begin_small_event();
		tsdl_stream_writer_set_uint(stream, "packet.cpu", i / 2, &error);
		tsdl_stream_writer_append_cycles(stream, i, &error);
	}
	expect_error(tsdl_stream_writer_add_discarded(stream, 256, &error), "packet", "too narrow");
	close_and_expect("00200000"
			 "00480200010000fc00"
			 "00700201020000fc00030000fc00");
}

Test(writer, errors_leave_the_stream_sound)
{
	begin_small_event();
	tsdl_stream_writer_append_cycles(stream, 9, &error);
	begin_small_event();
	expect_error(tsdl_stream_writer_append_cycles(stream, 8, &error), "ts", "goes back");
	begin_small_event();
	expect_error(tsdl_stream_writer_set_double(stream, "payload.half", 65520, &error),
		     "payload.half", "does not fit");
	expect_error(tsdl_stream_writer_append_cycles(stream, 9, &error), "payload.half", "fit");
	begin_small_event();
	tsdl_stream_writer_set_uint(stream, "payload.n", 1, &error);
	expect_error(tsdl_stream_writer_append_cycles(stream, 9, &error), "payload.a", "'n' is 1");
	tsdl_stream_writer_begin(stream, "e", &error);
	expect_error(tsdl_stream_writer_append_cycles(stream, 9, &error), "payload.a", "missing");
	expect_error(tsdl_stream_writer_set_uint(stream, "packet.packet_size", 1, &error),
		     "packet.packet_size", "role");
	close_and_expect("00480003090000fc00");
}

Test(writer, a_sink_that_fails)
{
	begin_small_event();
	tsdl_stream_writer_append_cycles(stream, 1, &error);
	sink_failure = ENOSPC;
	cr_assert_not(tsdl_stream_writer_flush(stream, &error));
	cr_assert_eq(tsdl_error_errno(error), ENOSPC);
	cr_assert_not(tsdl_trace_writer_close(writer, NULL));
}
