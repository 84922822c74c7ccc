/*
 * The state machine of one data stream: packets, events, losses and the way past damage. Both the
 * public decoder and the reader's cursors drive it.
 */
#ifndef DECODE_STREAM_H
#define DECODE_STREAM_H

#include "decode/attempt.h"
#include "decode/search.h"

enum {
	/* A packet that a damaged one has run into is looked for this far back, or up to twice. */
	SEARCH_BACK_BYTES = 4 << 20,
	/* The same where that would decode bytes a third time, and for explaining damage. */
	LOOK_BACK_BYTES = 8 << 10,
	/* A damaged event is judged by this much on either side of its start. */
	NEAR_DAMAGE_BYTES = 1 << 10,
};

enum stream_state {
	STREAM_AT_PACKET,
	STREAM_AT_CONTENT, /* which may have to be unpacked first */
	STREAM_AT_EVENT,
	STREAM_AT_DAMAGE,       /* an event that cannot be read */
	STREAM_RESYNCHRONISING, /* instead of STREAM_AT_EVENT */
	STREAM_SEARCHING,
	STREAM_ENDED,
};

enum reload {
	RELOAD_NOTHING_NEW,
	RELOAD_DONE,
	RELOAD_LATER,
};

/* A place between two events of a packet, with the value that the clock has there. */
struct packet_mark {
	uint64_t position, clock;
};

/* What to do with a packet that may have been read before. */
enum screening {
	SCREEN_READ,
	SCREEN_RESUME, /* at the mark */
	SCREEN_SKIP,   /* the mark is its end */
	SCREEN_LATER,
};

/* A step that is no event. */
struct notice {
	tsdl_step_kind kind;
	tsdl_diagnostic *diagnostic;
	tsdl_loss loss;
	bool shows_packet, shows_event;
};

/* Where the stream is in its row of packets. */
struct packet_trail {
	uint64_t next_offset, next_number; /* of the packet to read */
	uint64_t last_size, earlier_size;  /* in bytes, of the last two sound packets, or 0 */
	bool warned_of_uuid;
};

/* The bytes that the last try at an event lacked. */
struct event_wait {
	uint64_t end; /* no use trying again before the window reaches this; 0 if none lack */
	bool is_for_terminator;
};

/* Consecutive events that are all zeros. */
struct zero_run {
	bool is_watched; /* the next event may start or continue one */
	uint64_t count;
	uint64_t start, end;
};

/* The sum of the first steps of the clock, as stated and with each timestamp's bytes swapped. */
struct swap_trial {
	unsigned steps;
	double stated, swapped;
	bool has_failed;
};

/* The time since the stream's first event, or since the last reboot. */
struct uptime {
	uint64_t first_offset, first_cycles;
	uint64_t longest_wrap_pause; /* in cycles, between two events with a wrap between them */
};

/* What the warnings about sound events remember. */
struct event_checks {
	uint64_t zero_event_offset; /* of the last event if it is all zeros, or NO_PLACE */
	bool is_outdated;           /* that offset is, because events were read since */
	struct zero_run zero_run;
	struct swap_trial swap_trial;
	struct uptime uptime;
	bool is_first_in_packet;
	bool warned_of_overflow;
	bool warned_of_range; /* in this packet */
	bool warned_of_event; /* the one at `position`, which is read again after its warnings */
};

/* The way past padding and damage. */
struct recovery {
	struct packet_search search;
	bool follows_damage;
	uint64_t repeated_start, repeated_end; /* what the last long search went back over */
	tsdl_diagnostic *held_error;           /* it turns into a warning if only zeros follow */
	bool resyncs; /* the owner sets it: look for the events of a stream without packets */
	struct resync *resync;
	uint64_t rejected_events;
};

struct stream_decoder {
	/*
	 * What the framer uses. It stops before an event that ends beyond `frame_limit`, or whose
	 * clock value exceeds `frame_clock_limit`. A `frame_limit` of 0 stops it at once.
	 */
	uint64_t position;
	uint64_t frame_limit, frame_clock_limit;
	uint64_t clock;
	struct stream_program *program;
	tsdl_event event;

	enum stream_state state;
	struct byte_source *source;
	struct byte_source *content; /* the source, or the unpacked packet */
	uint64_t content_size;
	tsdl_packet packet;

	/* What has been read, for the owner to see. */
	struct packet_tally tally; /* of the last sound packet */
	GArray *other_tallies;     /* the same of the other streams in this source, or NULL */
	bool has_last_event;
	uint64_t first_cycles, last_cycles; /* of the events so far */

	struct packet_trail packets;
	struct event_wait wait;
	struct event_checks checks;
	struct recovery recovery;

	struct byte_source unpacked;
	struct notice notice; /* the current one */
	GQueue notices;

	/* Called on an unknown id, if set. */
	enum reload (*reload)(struct stream_decoder *stream);
	/* Called on each sound packet, if set, while `position` and `clock` are the last one's. */
	enum screening (*screen)(struct stream_decoder *stream, struct packet_mark *mark);
};

void stream_init(struct stream_decoder *stream, struct engine *engine, struct byte_source *source);
void stream_clear(struct stream_decoder *stream);
/* Goes on with the packet at `offset` of the source, which is its `number`th. */
void stream_resume(struct stream_decoder *stream, uint64_t offset, uint64_t number);
/* Gives up the bytes that it waits for, as if they had ended in order. */
void stream_abandon(struct stream_decoder *stream);
/* Forgets all that was read. `previous` is the packet before the next one, or NULL. */
void stream_reset(struct stream_decoder *stream, const struct packet_tally *previous);
/* Any step. An event is in `event`; the other kinds are in `notice`. */
tsdl_step_kind stream_step(struct stream_decoder *stream);
void stream_describe(const struct stream_decoder *stream, tsdl_step_kind kind, tsdl_step *step);

/* Between the files of this folder, each of which calls only those named before it. */

/* What the work of one state has come to. */
enum stream_progress {
	PROGRESS_GO_ON, /* the state has changed, or a notice is queued */
	PROGRESS_WAIT,  /* for bytes or metadata */
	PROGRESS_PACKET,
	PROGRESS_EVENT,
	PROGRESS_END,
};

/* stream_notices.c */

struct notice *stream_notify(struct stream_decoder *stream, tsdl_step_kind kind,
			     tsdl_diagnostic *diagnostic);
/* Sets the place of a diagnostic to that of the event last tried. */
tsdl_diagnostic *stream_locate_event(const struct stream_decoder *stream,
				     tsdl_diagnostic *diagnostic);

/* stream_checks.c: the warnings about sound events. */

/* Call it before `tally` becomes the new packet's. */
void stream_check_from_packet(struct stream_decoder *stream);
void stream_check_event(struct stream_decoder *stream, const struct attempt *attempt);
/* Takes over from the framer, while the last event's bytes are still in the window. */
void stream_review_last_event(struct stream_decoder *stream);
void stream_end_zero_run(struct stream_decoder *stream);
void stream_check_end(struct stream_decoder *stream);
/* The greatest clock value that needs no check. False if the next event needs one in any case. */
bool stream_limit_clock(const struct stream_decoder *stream, uint64_t *limit);

/* stream_recovery.c */

void stream_fail_source(struct stream_decoder *stream);
/* Reports damage at `offset`, unless `may_be_padding` and only zeros follow, and moves on. */
void stream_recover(struct stream_decoder *stream, tsdl_diagnostic *diagnostic, uint64_t offset,
		    bool may_be_padding);
/* The earliest byte of the current packet's events that may serve to explain damage. */
uint64_t stream_look_back(const struct stream_decoder *stream);
/* Where the search for a packet starts if the next event is damaged; never later than that. */
uint64_t stream_search_start(const struct stream_decoder *stream);
tsdl_diagnostic *zero_tail_warning(uint64_t size);
void stream_leave_packet(struct stream_decoder *stream);
enum stream_progress stream_search_packet(struct stream_decoder *stream);

/* stream_packet.c */

void stream_check_repetition(struct stream_decoder *stream);
void stream_announce_packet(struct stream_decoder *stream);
/* Whether the current packet is really a row of events, with nothing to say where that ends. */
bool stream_is_capture(const struct stream_decoder *stream);
enum stream_progress stream_open_content(struct stream_decoder *stream);

/* stream_event.c */

/* Tries the event at `position`, with the bytes that the window holds. */
void stream_attempt_event(struct stream_decoder *stream, struct attempt *attempt,
			  bool leaves_partial);
/* Whether the bytes that a skim lacks lie beyond the content, or beyond the largest event. */
bool stream_overruns(const struct stream_decoder *stream, const struct fault *fault);
bool stream_exceeds_limit(const struct stream_decoder *stream, const struct fault *fault);
enum stream_progress stream_accept_event(struct stream_decoder *stream,
					 const struct attempt *attempt);
enum stream_progress stream_read_event(struct stream_decoder *stream);

/* stream_reject.c and stream_resync.c */

enum stream_progress stream_reject_event(struct stream_decoder *stream);
enum stream_progress stream_resynchronise(struct stream_decoder *stream);

static inline uint64_t stream_offset(const struct stream_decoder *stream, uint64_t position)
{
	return stream->packet.offset + position / 8;
}

static inline bool event_is_zeros(const tsdl_event *event, uint64_t end)
{
	return bytes_are_zero(view_bytes(&event->body, event->start),
			      (end + 7) / 8 - event->start / 8);
}

#endif
