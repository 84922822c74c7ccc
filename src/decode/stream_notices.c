/* The steps of a stream that are no events, and their places. */
#include "decode/stream.h"

struct notice *stream_notify(struct stream_decoder *stream, tsdl_step_kind kind,
			     tsdl_diagnostic *diagnostic)
{
	struct notice *notice = g_new0(struct notice, 1);

	notice->kind = kind;
	notice->diagnostic = diagnostic;
	g_queue_push_tail(&stream->notices, notice);
	return notice;
}

tsdl_diagnostic *stream_locate_event(const struct stream_decoder *stream,
				     tsdl_diagnostic *diagnostic)
{
	const tsdl_event *event = &stream->event;
	bool is_stored = !tsdl_packet_is_packed(&stream->packet);

	packet_locate(&stream->packet, is_stored ? MIN(event->start, stream->content_size) : 0,
		      diagnostic);
	if (event->event_class)
		diagnostic->event = g_strdup(event->event_class->identity.name);
	return diagnostic;
}
