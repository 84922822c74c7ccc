/*
 * The provider of an LTTng live session. It works in rounds: it asks for the next index of each
 * stream that is due, and last for new streams; the replies lead to requests for packets and
 * metadata. The reader gets all of a round at once, when nothing is left to ask. So it never sees
 * a packet before its metadata, nor a time before the streams that may hold earlier events.
 */
#ifndef SOURCE_LIVE_LIVE_H
#define SOURCE_LIVE_LIVE_H

#include "source/live/relay.h"
#include "source/provider.h"

/*
 * A time that the tracer's clock had reached when the relay last named its new streams. LTTng
 * announces a stream before it traces into it, so a later stream has no earlier event. Without
 * that, processes that keep starting would hold up all events for good.
 */
struct time_reached {
	uint64_t cycles;
	int64_t ns; /* INT64_MIN if there is none */
};

/* One of the relay's, which has one for each domain of the user's session. */
struct live_session {
	uint64_t id;
	int64_t timer_us;
	int64_t ended_at;   /* or 0; its streams may have packets left */
	GHashTable *traces; /* by id */
	bool has_named_all; /* its new streams, in this round */
	struct time_reached reached;
};

struct live_trace {
	uint64_t id;
	struct live_session *session;
	char *name, *path;
	tsdl_trace *trace; /* NULL until there is usable metadata */
	unsigned stream_count;
	int64_t emptied_at; /* when its last stream ended, or 0 */
	bool may_be_cut_short, has_told_of_loss;

	uint64_t metadata_id;
	bool has_metadata_stream, has_lost_metadata_stream;
	bool wants_metadata, is_asking;
	bool is_amid_metadata; /* the relay has yet to say that this was all */
	GByteArray *metadata;
	guint compiled_size;
	bool describes_packets; /* which the first piece of metadata need not */
	int64_t unusable_since; /* or 0 */
};

struct live_stream {
	struct feed feed;
	uint64_t id;
	struct live_trace *trace;
	char *name;
	struct source_file *file; /* NULL until the reader has it */
	int64_t heard_at;         /* when it last brought a packet or a later beacon */
	bool is_eager;            /* it is asked in the next round, without a pause */
	bool has_spoken, was_called_silent;
	int64_t begins_after_ns; /* see `time_reached` */

	/* What the relay has said, and the reader has not been given yet. */
	GByteArray *packet;    /* or NULL */
	uint64_t offset, left; /* of the bytes of that packet which have yet to come */
	uint64_t packet_end_time;
	int64_t refused_since; /* or 0 */
	bool has_bound, has_hung_up;
	uint64_t bound;

	/* What the reader has been given. */
	GQueue packets;
	size_t unread, read_of_first;
	bool has_ended, is_drained;
};

struct live {
	struct relay relay;
	struct provider provider;
	GPtrArray *sessions;
	GPtrArray *streams;     /* those that are not drained yet */
	GHashTable *stream_ids; /* the same, by id */
	struct feed ended_feed; /* of the files of all others */
	bool has_listed, is_in_round;
	int64_t opened_at, next_listing, next_full_round;
};

/* traces.c */

/* Makes it if it is new. */
struct live_trace *live_trace_of(struct live *live, struct live_session *session,
				 const struct stream_record *record);
void live_trace_free(struct live_trace *trace);
void live_trace_set_metadata_stream(struct live_trace *trace, uint64_t id);
void live_trace_ask(struct live *live, struct live_trace *trace);
void live_trace_take_metadata(struct live *live, struct live_trace *trace,
			      const struct reply *reply);
/* At the end of a round. Returns whether the trace is of no more use. */
bool live_trace_offer(struct live *live, struct live_trace *trace, int64_t now);
/* Whether its metadata is as good as it will get, for now or for good. */
bool live_trace_is_settled(const struct live *live, const struct live_trace *trace);

/* streams.c */

struct live_stream *live_stream_new(struct live_trace *trace, const struct stream_record *record);
/* Whether the relay may have more, and fewer than `enough` bytes wait for the reader. */
bool live_stream_is_hungry(const struct live_stream *stream, size_t enough);
void live_stream_ask(struct live *live, struct live_stream *stream);
void live_stream_take_index(struct live *live, struct live_stream *stream,
			    const struct reply *reply);
void live_stream_take_packet(struct live *live, struct live_stream *stream,
			     const struct reply *reply);
/* At the end of a round. */
void live_stream_offer(struct live *live, struct live_stream *stream, int64_t now);
/* Its file, if it has one, is left with a feed that has ended. */
void live_stream_release(struct live *live, struct live_stream *stream);

#endif
