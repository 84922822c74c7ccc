/* The events of a stream without packets, when the caller has asked to resynchronise. */
#include <inttypes.h>

#include "decode/resync.h"
#include "decode/stream.h"

enum {
	SHORTEST_TEXT = 3,
	SHORTEST_TEXT_AMONG_BYTES = 8,
	LONGEST_QUOTE = 200,
};

/* The length of what a console might print at the start of these bytes. */
static size_t console_text_length(const char *bytes, size_t size)
{
	const char *at = bytes, *end = bytes + size;

	while (at < end) {
		gunichar character = g_utf8_get_char_validated(at, end - at);

		if (character > 0x10FFFF || (!g_unichar_isprint(character) &&
					     !(character < 0x80 && strchr("\t\n\r\033", *at))))
			break;
		at = g_utf8_next_char(at);
	}
	return at - bytes;
}

static void append_quote(GString *out, const char *text, size_t length)
{
	const char *at = text, *end = text + length;

	g_string_append_c(out, '"');
	for (; at < end && at < text + LONGEST_QUOTE; at = g_utf8_next_char(at)) {
		if (*at == '\n' || *at == '\r')
			g_string_append(out, *at == '\n' ? "\\n" : "\\r");
		else
			g_string_append_len(out, at, g_utf8_next_char(at) - at);
	}
	g_string_append(out, at < end ? "\"..." : "\"");
}

/* Text may have come in the middle of an event, whose other bytes are then around it. */
static void append_text(GString *out, const struct resync_gap *gap)
{
	const char *bytes = (const char *)gap->sample, *longest = NULL;
	size_t longest_length = 0;

	for (size_t i = 0, length; i < gap->sample_size; i += length + 1) {
		length = console_text_length(bytes + i, gap->sample_size - i);
		if (length > longest_length) {
			longest = bytes + i;
			longest_length = length;
		}
	}
	bool is_all = longest_length == gap->sample_size;

	/* Among many other bytes, some look like text by chance. */
	if (longest_length <
	    (is_all ? SHORTEST_TEXT : SHORTEST_TEXT_AMONG_BYTES + gap->sample_size / 64))
		return;
	g_string_append(out, is_all ? ", which are text: " : ", with the text ");
	append_quote(out, longest, longest_length);
}

static tsdl_diagnostic *explain_gap(const struct resync_gap *gap, bool is_last)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (is_last && gap->is_zeros)
		return zero_tail_warning(gap->size);
	g_string_printf(text, "skipped %s%" PRIu64 " byte%s",
			is_last      ? gap->after ? "the last " : "all "
			: gap->after ? ""
				     : "the first ",
			gap->size, gap->size == 1 ? "" : "s");
	if (gap->after && gap->after->identity.name)
		g_string_append_printf(text, " after %s", gap->after->identity.name);
	append_text(text, gap);
	if (is_last && !gap->after)
		g_string_append(text, "; no events of this metadata were found");
	return diagnostic_new(CHECK_SKIPPED_BYTES, NULL, "%s", text->str);
}

static void report_gap(struct stream_decoder *stream, const struct resync_gap *gap, bool is_last)
{
	tsdl_diagnostic *diagnostic = packet_locate(&stream->packet, 0, explain_gap(gap, is_last));

	diagnostic->offset = gap->offset;
	stream_end_zero_run(stream);
	stream_notify(stream, TSDL_STEP_DIAGNOSTIC, diagnostic);
}

static enum stream_progress read_found_event(struct stream_decoder *stream)
{
	struct attempt attempt;

	stream_attempt_event(stream, &attempt, false);
	if (attempt.verdict == EVENT_SOUND)
		return stream_accept_event(stream, &attempt);
	/* It has been read once, but memory may have run short since. */
	g_clear_pointer(&stream->recovery.resync, resync_free);
	stream->state = STREAM_AT_DAMAGE;
	return PROGRESS_GO_ON;
}

enum stream_progress stream_resynchronise(struct stream_decoder *stream)
{
	struct resync_event event;
	struct resync_gap gap;

	if (stream->checks.warned_of_event)
		return read_found_event(stream);
	stream_review_last_event(stream);
	if (!stream->recovery.resync)
		stream->recovery.resync = resync_new(&stream->packet, stream->source);

	enum resync_result result = resync_next(stream->recovery.resync, &event, &gap);

	switch (result) {
	case RESYNC_EVENT:
		stream->packet.offset = event.packet_offset;
		stream->position = event.position;
		stream->clock -= MIN(event.step_back, stream->clock);
		return read_found_event(stream);
	case RESYNC_LATER:
		return PROGRESS_WAIT;
	case RESYNC_GAP:
		report_gap(stream, &gap, false);
		return PROGRESS_GO_ON;
	case RESYNC_LAST_GAP:
		report_gap(stream, &gap, true);
		stream->state = STREAM_ENDED;
		break;
	case RESYNC_ENDED:
		stream->state = STREAM_AT_EVENT;
		break;
	case RESYNC_FAILED:
		stream_fail_source(stream);
		break;
	}
	g_clear_pointer(&stream->recovery.resync, resync_free);
	return PROGRESS_GO_ON;
}
