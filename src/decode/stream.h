/*
 * The state machine of one data stream: packets, events, losses and the way past damage. Both the
 * public decoder and the reader's cursors drive it.
 */
#ifndef DECODE_STREAM_H
#define DECODE_STREAM_H

#include "decode/search.h"

enum stream_state {
	STREAM_AT_PACKET,
	STREAM_AT_CONTENT, /* which may have to be unpacked first */
	STREAM_AT_EVENT,
	STREAM_SEARCHING,
	STREAM_ENDED,
};

enum reload {
	RELOAD_NOTHING_NEW,
	RELOAD_DONE,
	RELOAD_LATER,
};

/* A step that is no event. */
struct notice {
	tsdl_step_kind kind;
	tsdl_diagnostic *diagnostic;
	tsdl_loss loss;
	bool shows_packet, shows_event;
};

struct stream_decoder {
	/* What the quick path touches comes first. */
	uint64_t position;
	uint64_t quick_limit; /* 0 sends the next event down the full path */
	uint64_t clock;
	struct stream_program *program;
	tsdl_event event;

	enum stream_state state;
	struct byte_source *source;
	struct byte_source *content; /* the source, or the unpacked packet */
	uint64_t content_size;
	uint64_t next_offset; /* of the packet to read */
	uint64_t next_number;
	tsdl_packet packet;
	struct packet_tally tally; /* of the last sound packet */
	uint64_t usual_size;

	bool has_last_event;
	uint64_t first_cycles, last_cycles; /* of the events so far */
	uint64_t zero_event_offset;         /* of the last event if it is all zeros, or NO_PLACE */
	uint64_t awaited_end; /* no use trying the event again before the window reaches this */
	bool awaits_terminator;
	bool needs_review; /* `zero_event_offset` is out of date */
	bool told_of_overflow, told_of_uuid, told_of_event;

	struct packet_search search;
	bool search_follows_damage;
	tsdl_diagnostic *suspicion; /* an error, unless only zeros follow */

	struct byte_source unpacked;
	struct notice notice; /* the current one */
	GQueue notices;

	/* Called on an unknown id, if set. */
	enum reload (*reload)(struct stream_decoder *stream);
};

void stream_init(struct stream_decoder *stream, struct engine *engine, struct byte_source *source);
void stream_clear(struct stream_decoder *stream);
/* Goes on with the packet at `offset` of the source, which is its `number`th. */
void stream_resume(struct stream_decoder *stream, uint64_t offset, uint64_t number);
/* Forgets all that was read. `previous` is the packet before the next one, or NULL. */
void stream_reset(struct stream_decoder *stream, const struct packet_tally *previous);
/* Any step. An event is in `event`; the other kinds are in `notice`. */
tsdl_step_kind stream_step(struct stream_decoder *stream);
void stream_describe(const struct stream_decoder *stream, tsdl_step_kind kind, tsdl_step *step);

/* Between the files of this folder. */
struct notice *stream_notify(struct stream_decoder *stream, tsdl_step_kind kind,
			     tsdl_diagnostic *diagnostic);
void stream_fail_source(struct stream_decoder *stream);
/* Reports damage at `offset`, unless `may_be_padding` and only zeros follow, and moves on. */
void stream_recover(struct stream_decoder *stream, tsdl_diagnostic *diagnostic, uint64_t offset,
		    bool may_be_padding);
void stream_leave_packet(struct stream_decoder *stream);
void stream_announce_packet(struct stream_decoder *stream);
/* Each returns TSDL_STEP_AGAIN if it waits for bytes; END means that the state has changed. */
tsdl_step_kind stream_open_content(struct stream_decoder *stream);
tsdl_step_kind stream_read_event(struct stream_decoder *stream);

/* The end of a body that is more than one run, or 0 if the full path must look at it. */
uint64_t stream_skim_body(struct stream_decoder *stream, const struct class_entry *entry,
			  uint64_t position);

/* The state that a loop over the quick path keeps in registers. */
struct quick_state {
	uint64_t position;
	uint64_t clock;
};

/*
 * Passes the next event if nothing about it is unusual: a known header shape and class, all its
 * bytes in the window, and a time that goes on. Otherwise it returns NULL and changes nothing.
 */
static ALWAYS_INLINE const struct class_entry *
stream_pass_event(struct stream_decoder *stream, const struct stream_program *program,
		  struct quick_state *state)
{
	const struct header_shape *shape = &program->shape;
	uint64_t start = (state->position + shape->align_mask) & ~shape->align_mask;

	if (G_UNLIKELY(start + shape->size >= stream->quick_limit || start % 8))
		return NULL;
	const uint8_t *header = view_bytes(&stream->event.body, start);
	uint64_t id = quick_field_read(&shape->id, header);
	uint64_t delta = (quick_field_read(&shape->time, header) - state->clock) & shape->time.mask;
	uint64_t clock = state->clock + delta;

	const struct class_entry *entry = &program->classes[id & program->class_mask];

	if (G_UNLIKELY(entry->id != id || delta > program->calm_delta ||
		       clock >= program->time.safe_cycles || clock < delta))
		return NULL;

	uint64_t body = (start + shape->body_offset + entry->align_mask) & ~entry->align_mask;
	uint64_t end = body + entry->size;

	if (G_LIKELY(end <= stream->quick_limit)) {
		stream->event.body.tape[FIRST_RUN_SLOT] = body;
	} else {
		uint64_t last_start = stream->event.start;

		stream->event.start = start;
		end = stream_skim_body(stream, entry, body);
		stream->event.start = last_start;
		if (G_UNLIKELY(end <= body))
			return NULL;
	}
	stream->event.start = start;
	*state = (struct quick_state){ end, clock };
	return entry;
}

/* As stream_step(), for the usual event. */
static ALWAYS_INLINE bool stream_step_quickly(struct stream_decoder *stream)
{
	const struct stream_program *program = stream->program;
	struct quick_state state = { stream->position, stream->clock };
	const struct class_entry *entry = stream_pass_event(stream, program, &state);
	tsdl_event *event = &stream->event;

	if (G_UNLIKELY(!entry))
		return false;
	event->end = stream->position = state.position;
	event->cycles = stream->clock = state.clock;
	event->event_class = entry->event_class;
	event->body.program = entry->program;
	event->time = time_base_safe(&program->time, state.clock);
	return true;
}

/* Passes usual events while they last, and returns their number. */
uint64_t stream_skip_quickly(struct stream_decoder *stream);

#endif
