/* Drives the tracer of tracer.tsdl, and reads back what it wrote. */
#include "tests/fuzz/tracer.h"

#include "tests/fuzz/fuzz.h"

#define CHECK_MASK (UINT64_MAX >> 3)

struct emitted {
	uint64_t time, check;
};

/* The input decides every argument, every time, and which writes are refused. */
struct session {
	const uint8_t *input, *input_end;
	uint64_t now;
	bool is_closing;
	GByteArray *output;
	GArray *emitted;
	uint64_t dropped_count;
};

static uint64_t take(struct session *session, unsigned bytes)
{
	uint64_t value = 0;

	while (bytes--)
		value = value << 8 | (session->input < session->input_end ? *session->input++ : 0);
	return value;
}

/* Exactly as large as they must be, so that the sanitizer sees a byte read too many. */
static void *take_bytes(struct session *session, size_t count, bool is_terminated)
{
	uint8_t *bytes = g_malloc0(count + is_terminated);

	for (size_t i = 0; i < count; i++)
		bytes[i] = (uint8_t)take(session, 1);
	return bytes;
}

static uint64_t read_clock(void *user)
{
	return ((struct session *)user)->now;
}

static bool receive(void *user, const void *bytes, size_t size)
{
	struct session *session = user;

	if (!session->is_closing && take(session, 1) % 4 == 3)
		return false;
	g_byte_array_append(session->output, bytes, (guint)size);
	return true;
}

static bool emit(struct session *session, struct trace_stream *stream, unsigned kind,
		 uint64_t check)
{
	uint8_t count = (uint8_t)take(session, 1) % 40;
	g_autofree void *bytes = take_bytes(session, count, kind == 1);
	union trace_choice_value value = { .wide = (uint16_t)check };

	if (kind == 0)
		return trace_bits(stream, check);
	if (kind == 1)
		return trace_text(stream, bytes, check);
	if (kind == 2)
		return trace_list(stream, count, bytes, bytes, bytes, check);
	return trace_choice(stream, count, &value, check);
}

static void take_step(struct session *session, struct trace_stream *stream)
{
	unsigned kind = (unsigned)take(session, 1) % 6;

	session->now += take(session, (unsigned)take(session, 1) % 5);
	if (kind == 4) {
		trace_stream_flush(stream);
	} else if (kind == 5) {
		g_autofree char *board = take_bytes(session, take(session, 1) % 32, true);

		trace_stream_set_packet(stream, board);
	} else {
		struct emitted event = { session->now, take(session, 8) & CHECK_MASK };

		if (emit(session, stream, kind, event.check))
			g_array_append_val(session->emitted, event);
		else
			session->dropped_count++;
	}
}

static void read_back(const struct session *session)
{
	static tsdl_metadata *metadata;
	uint64_t lost_count = 0;
	guint count = 0;

	if (!metadata)
		metadata = tsdl_metadata_open(SOURCE_DIR "/tests/fuzz/tracer.tsdl", NULL, NULL);
	tsdl_decoder *decoder = tsdl_decoder_new(metadata, "output", NULL);

	tsdl_decoder_feed(decoder, session->output->data, session->output->len);
	tsdl_decoder_finish(decoder);
	for (const tsdl_step *step; (step = tsdl_decoder_step(decoder))->kind != TSDL_STEP_END;) {
		if (step->kind == TSDL_STEP_LOSS) {
			lost_count += step->loss->count;
		} else if (step->diagnostic) {
			g_error("%s", tsdl_diagnostic_message(step->diagnostic));
		} else if (step->kind == TSDL_STEP_EVENT) {
			size_t value_count;
			const tsdl_value *values = tsdl_event_values(step->event, &value_count);
			int64_t time;

			g_assert_cmpuint(count, <, session->emitted->len);

			struct emitted wanted =
				g_array_index(session->emitted, struct emitted, count++);

			g_assert_true(tsdl_event_time(step->event, &time));
			g_assert_cmpuint(time, ==, wanted.time);
			g_assert_cmpuint(values[value_count - 1].as.uint, ==, wanted.check);
		}
	}
	g_assert_cmpuint(count, ==, session->emitted->len);
	g_assert_cmpuint(lost_count, ==, session->dropped_count);
	tsdl_decoder_free(decoder);
}

void fuzz_tracer(const uint8_t *bytes, size_t size)
{
	g_autoptr(GByteArray) output = g_byte_array_new();
	g_autoptr(GArray) emitted = g_array_new(FALSE, FALSE, sizeof(struct emitted));
	struct session session = { bytes, bytes + size, .now = 1, .output = output,
				   .emitted = emitted };
	size_t room = take(&session, 1);
	g_autofree void *buffer = g_malloc(room);
	struct trace_config config = {
		.buffer = buffer,
		.size = room,
		.clock = read_clock,
		.write = receive,
		.user = &session,
		.pads_packets = take(&session, 1) % 2,
	};
	struct trace_stream stream;

	if (!trace_stream_open(&stream, &config, "a"))
		return;
	while (session.input < session.input_end)
		take_step(&session, &stream);
	session.is_closing = true;
	g_assert_true(trace_stream_set_packet(&stream, "a") && trace_stream_flush(&stream));
	g_assert_cmpuint(trace_stream_discarded(&stream), ==, session.dropped_count);
	read_back(&session);
}
