/* The data streams of a live session: indexes and packets in, a feed out. */
#include <errno.h>
#include <inttypes.h>

#include "source/live/live.h"

enum {
	LARGEST_REQUEST = 4 << 20,
	PATIENCE = 3 /* in periods of the live timer, before a silent stream is worth a note */
};

static ssize_t read_packets(struct feed *feed, void *bytes, size_t size, G_GNUC_UNUSED int wait_ms)
{
	struct live_stream *stream = (struct live_stream *)feed;
	const GByteArray *first = g_queue_peek_head(&stream->packets);

	if (!first) {
		stream->is_drained = stream->has_ended;
		errno = EAGAIN;
		return stream->has_ended ? 0 : -1;
	}
	size = MIN(size, first->len - stream->read_of_first);
	memcpy(bytes, first->data + stream->read_of_first, size);
	stream->unread -= size;
	stream->read_of_first += size;
	if (stream->read_of_first == first->len) {
		g_byte_array_unref(g_queue_pop_head(&stream->packets));
		stream->read_of_first = 0;
	}
	return (ssize_t)size;
}

static ssize_t read_nothing(G_GNUC_UNUSED struct feed *feed, G_GNUC_UNUSED void *bytes,
			    G_GNUC_UNUSED size_t size, G_GNUC_UNUSED int wait_ms)
{
	return 0;
}

struct live_stream *live_stream_new(struct live_trace *trace, const struct stream_record *record)
{
	struct live_stream *stream = g_new(struct live_stream, 1);
	struct time_reached reached = trace->session->reached;

	*stream = (struct live_stream){
		.feed = { .read = read_packets, .descriptor = -1, .gives_promises = true },
		.id = record->id,
		.trace = trace,
		.name = g_strdup(record->name),
		.heard_at = g_get_monotonic_time(),
		.is_eager = true,
		.begins_after_ns = reached.ns,
		.has_bound = reached.ns != INT64_MIN,
		.bound = reached.cycles,
	};
	trace->stream_count++;
	trace->emptied_at = 0;
	return stream;
}

static void drop_packet(struct live_stream *stream)
{
	g_clear_pointer(&stream->packet, g_byte_array_unref);
	stream->left = 0;
	stream->refused_since = 0;
}

void live_stream_release(struct live *live, struct live_stream *stream)
{
	struct intake *intake = live->provider.intake;

	if (!--stream->trace->stream_count)
		stream->trace->emptied_at = g_get_monotonic_time();
	drop_packet(stream);
	g_queue_clear_full(&stream->packets, (GDestroyNotify)g_byte_array_unref);
	g_free(stream->name);
	live->ended_feed = (struct feed){ .read = read_nothing, .descriptor = -1 };
	if (stream->file) {
		stream->file->feed = &live->ended_feed;
		intake->hold_trace(intake, stream->file->trace, false);
	}
	g_free(stream);
}

G_GNUC_PRINTF(4, 5)
static void tell(struct live *live, const struct live_stream *stream, enum check check,
		 const char *format, ...)
{
	struct intake *intake = live->provider.intake;
	g_autofree char *path = g_build_filename(stream->trace->path, stream->name, NULL);
	va_list arguments;

	va_start(arguments, format);
	intake->report(intake, diagnostic_new_valist(check, path, format, arguments));
	va_end(arguments);
}

bool live_stream_is_hungry(const struct live_stream *stream, size_t enough)
{
	return stream->left || (!stream->has_hung_up && !stream->packet && stream->unread < enough);
}

void live_stream_ask(struct live *live, struct live_stream *stream)
{
	stream->is_eager = false;
	relay_ask(&live->relay,
		  (struct request){ .command = stream->left ? COMMAND_PACKET : COMMAND_NEXT_INDEX,
				    .id = stream->id,
				    .offset = stream->offset,
				    .length = MIN(stream->left, LARGEST_REQUEST),
				    .subject = stream });
}

static void raise_bound(struct live_stream *stream, uint64_t time)
{
	/* A packet that was never closed may state the highest value as its end. */
	if (time == UINT64_MAX || (stream->has_bound && time <= stream->bound))
		return;
	stream->has_bound = true;
	stream->bound = time;
	stream->heard_at = g_get_monotonic_time();
}

static void tell_of_lost_process(struct live *live, struct live_stream *stream)
{
	if (!stream->trace->has_told_of_loss)
		tell(live, stream, CHECK_OVERWRITTEN,
		     "its events, if any, are lost: the process has exited before the relay handed "
		     "over %s",
		     stream->packet ? "its metadata" : "a packet");
	stream->trace->has_told_of_loss = true;
}

void live_stream_take_index(struct live *live, struct live_stream *stream,
			    const struct reply *reply)
{
	int64_t ended_at = stream->trace->session->ended_at;

	if (reply->has_new_metadata && reply->status != REPLY_FAILED)
		live_trace_ask(live, stream->trace);
	stream->has_spoken |= reply->status == REPLY_OK || reply->status == REPLY_BEACON;
	if (reply->status == REPLY_OK && reply->packet_size) {
		stream->packet = g_byte_array_new();
		stream->offset = reply->offset;
		stream->left = reply->packet_size;
		stream->packet_end_time = reply->end_time;
		live_stream_ask(live, stream);
		return;
	}
	if (reply->status == REPLY_BEACON)
		raise_bound(stream, reply->end_time);
	if (reply->status == REPLY_FAILED)
		tell(live, stream, CHECK_RELAY_FAILED,
		     "the relay cannot read this stream's index, so the rest of it is lost");
	if (reply->status == REPLY_ENDED && stream->trace->may_be_cut_short && !stream->has_spoken)
		tell_of_lost_process(live, stream);
	stream->has_hung_up = reply->status == REPLY_ENDED || reply->status == REPLY_FAILED;
	if (!stream->has_hung_up && ended_at &&
	    g_get_monotonic_time() - MAX(ended_at, stream->heard_at) >= live->relay.timeout_us) {
		tell(live, stream, CHECK_RELAY_FAILED,
		     "the session is over, but the relay does not end this stream");
		stream->has_hung_up = true;
	}
}

/* Relays before 2.7 refuse a packet until the viewer has fetched new metadata and streams. */
static void take_refusal(struct live *live, struct live_stream *stream, const struct reply *reply)
{
	bool may_pass = reply->status == REPLY_FAILED
				? reply->has_new_metadata || reply->has_new_streams
				: reply->status != REPLY_ENDED;
	int64_t now = g_get_monotonic_time();

	if (reply->has_new_metadata)
		live_trace_ask(live, stream->trace);
	if (!stream->refused_since) {
		stream->refused_since = now;
		stream->is_eager = true;
	}
	if (may_pass && now - stream->refused_since < live->relay.timeout_us)
		return;
	tell(live, stream, reply->status == REPLY_ENDED ? CHECK_OVERWRITTEN : CHECK_RELAY_FAILED,
	     "a packet of %" PRIu64 " bytes is lost: %s", stream->packet->len + stream->left,
	     reply->status == REPLY_ENDED ? "its file on the relay was overwritten"
					  : "the relay does not hand it over");
	drop_packet(stream);
}

void live_stream_take_packet(struct live *live, struct live_stream *stream,
			     const struct reply *reply)
{
	if (!reply->data_size) {
		take_refusal(live, stream, reply);
		return;
	}
	g_byte_array_append(stream->packet, reply->data, reply->data_size);
	stream->offset += reply->data_size;
	stream->left -= reply->data_size;
	stream->refused_since = 0;
	stream->heard_at = g_get_monotonic_time();
	if (stream->left) {
		live_stream_ask(live, stream);
		return;
	}
	raise_bound(stream, stream->packet_end_time);
	stream->is_eager = true;
}

static void add_file(struct live *live, struct live_stream *stream)
{
	g_autofree char *path = g_build_filename(stream->trace->path, stream->name, NULL);
	struct intake *intake = live->provider.intake;

	stream->file = source_file_new(path, stream->trace->name, &(struct stat){ 0 });
	stream->file->feed = &stream->feed;
	stream->file->provider = &live->provider;
	stream->file->trace = stream->trace->trace;
	intake->hold_trace(intake, stream->file->trace, true);
	intake->add_file(intake, stream->file);
}

/* Without metadata it cannot be read. It is still emptied, so that the relay can let go of it. */
static void discard(struct live *live, struct live_stream *stream)
{
	if (stream->packet && !stream->trace->describes_packets && !live->relay.failure)
		tell_of_lost_process(live, stream);
	stream->is_drained = stream->has_hung_up || !relay_is_open(&live->relay);
	drop_packet(stream);
}

static bool others_wait(const struct live *live, const struct live_stream *stream)
{
	for (guint i = 0; i < live->streams->len; i++)
		if (((struct live_stream *)live->streams->pdata[i])->feed.read_at >
		    stream->heard_at)
			return true;
	return false;
}

static void check_silence(struct live *live, struct live_stream *stream, int64_t now)
{
	bool is_settled = live_trace_is_settled(live, stream->trace);

	if (stream->was_called_silent ||
	    now - stream->heard_at < LONG_WAIT_US + PATIENCE * stream->trace->session->timer_us ||
	    (is_settled && (stream->has_hung_up || stream->unread || !others_wait(live, stream))))
		return;
	stream->was_called_silent = true;
	tell(live, stream, CHECK_WAITING, "later events wait for this stream: the relay has %s",
	     is_settled ? "neither a packet nor a beacon of it" : "no metadata for it");
}

void live_stream_offer(struct live *live, struct live_stream *stream, int64_t now)
{
	bool is_last = !relay_is_open(&live->relay);

	if (!is_last)
		check_silence(live, stream, now);
	if (!live_trace_is_settled(live, stream->trace)) {
		stream->is_drained |= !stream->file && stream->has_hung_up;
		return;
	}
	if (!stream->trace->trace) {
		discard(live, stream);
		return;
	}
	/* Of a packet that a failure has cut off, the first events can still be read. */
	if (stream->packet && stream->packet->len && (!stream->left || live->relay.failure)) {
		stream->unread += stream->packet->len;
		stream->feed.read_at = now;
		g_queue_push_tail(&stream->packets, g_steal_pointer(&stream->packet));
		stream->left = 0;
	}
	if (!stream->file)
		add_file(live, stream);
	stream->feed.has_promise = stream->has_bound;
	stream->feed.promise = stream->bound;
	stream->has_ended = stream->has_hung_up || is_last;
}
