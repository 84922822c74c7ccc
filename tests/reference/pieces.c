#include "tests/reference/pieces.h"

#include <inttypes.h>
#include <string.h>

static void append_event(GString *out, const tsdl_event *event)
{
	g_autofree char *name =
		g_strescape(tsdl_event_name(event) ? tsdl_event_name(event) : "", NULL);
	int64_t time = 0;

	tsdl_event_time(event, &time);
	g_string_append_printf(out, "event %" PRIu64 " %" PRIu64 " %" PRId64 " %s\n",
			       8 * tsdl_packet_offset(tsdl_event_packet(event)) +
				       tsdl_event_position(event),
			       tsdl_event_size(event), time, name);
}

static void append_step(GString *out, const tsdl_step *step)
{
	uint64_t offset = 0;

	if (step->kind == TSDL_STEP_EVENT) {
		append_event(out, step->event);
	} else if (step->kind == TSDL_STEP_PACKET) {
		g_string_append_printf(out, "packet %" PRIu64 "\n",
				       tsdl_packet_offset(step->packet));
	} else {
		tsdl_diagnostic_offset(step->diagnostic, &offset);
		g_string_append_printf(out, "%s %" PRIu64 " %s\n",
				       tsdl_diagnostic_check(step->diagnostic), offset,
				       tsdl_diagnostic_message(step->diagnostic));
	}
}

char *transcribe(const struct feeding *feeding, size_t piece_size)
{
	tsdl_decoder *decoder = tsdl_decoder_new(feeding->metadata, "stream", NULL);
	GString *out = g_string_new(NULL);
	size_t fed = 0;

	tsdl_decoder_set_resync(decoder, feeding->resyncs);
	for (const tsdl_step *step; (step = tsdl_decoder_step(decoder))->kind != TSDL_STEP_END;) {
		size_t size = MIN(piece_size, feeding->size - fed);

		if (step->kind != TSDL_STEP_AGAIN) {
			append_step(out, step);
		} else if (size) {
			tsdl_decoder_feed(decoder, feeding->bytes + fed, size);
			fed += size;
		} else {
			tsdl_decoder_finish(decoder);
		}
	}
	tsdl_decoder_free(decoder);
	return g_string_free(out, FALSE);
}

char *differs_in_pieces(const struct feeding *feeding, size_t piece_size, const char *whole)
{
	g_autofree char *pieced = transcribe(feeding, piece_size);
	size_t line = 0;

	for (size_t i = 0; whole[i] == pieced[i]; i++) {
		if (!whole[i])
			return NULL;
		if (whole[i] == '\n')
			line = i + 1;
	}
	return g_strdup_printf("whole: %.*s\nin pieces of %zu: %.*s",
			       (int)strcspn(whole + line, "\n"), whole + line, piece_size,
			       (int)strcspn(pieced + line, "\n"), pieced + line);
}
