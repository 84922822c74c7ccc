/*
 * The quick path passes an event about which nothing is unusual: a known header shape and class,
 * all its bytes in the window, and a time that goes on. It never moves the window.
 */
#ifndef DECODE_QUICK_H
#define DECODE_QUICK_H

#include "decode/stream.h"

/* A window is too large for the first cache, and the hardware loses track of merged streams. */
enum {
	PREFETCH_DISTANCE = 256
};

/* The end of a body that is more than one run, or 0 if the full path must look at it. */
uint64_t quick_skim_body(struct stream_decoder *stream, const struct program *body, uint64_t start,
			 uint64_t position);

/* Moves `*clock` to the header's time, unless that needs a closer look. */
static ALWAYS_INLINE bool quick_time(const struct stream_decoder *stream,
				     const struct quick_form *form, const uint8_t *header,
				     uint64_t *clock)
{
	const struct quick_field *time = &form->shape.time;
	uint64_t delta = (quick_field_read(time, header) - *clock) & time->mask;

	if (G_UNLIKELY(*clock + delta < stream->last_cycles || delta > form->calm_delta ||
		       delta > stream->frame_clock_limit - *clock))
		return false;
	*clock += delta;
	return true;
}

const struct program *quick_pass_long_form(struct stream_decoder *stream);

static ALWAYS_INLINE const struct program *quick_pass_form(struct stream_decoder *stream,
							   bool is_long)
{
	const struct stream_program *program = stream->program;
	const struct quick_form *form = is_long ? &program->long_form : &program->usual;
	const struct header_shape *shape = &form->shape;
	uint64_t start = (stream->position + shape->align_mask) & ~shape->align_mask;
	uint64_t clock = stream->clock;

	if (G_UNLIKELY(start + shape->size >= stream->frame_limit || start % 8))
		return NULL;
	const uint8_t *header = view_bytes(&stream->event.body, start);
	uint64_t id = quick_field_read(&shape->id, header);

	__builtin_prefetch(header + PREFETCH_DISTANCE);

	const struct class_entry *entry = &form->classes[id & form->class_mask];

	if (G_UNLIKELY(entry->id != id))
		return !is_long && id == shape->id_limit ? quick_pass_long_form(stream) : NULL;
	if (G_UNLIKELY(!quick_time(stream, form, header, &clock)))
		return NULL;
	uint64_t body =
		(start + shape->body_offset + entry->align_mask) & ~(uint64_t)entry->align_mask;
	uint64_t end = body + entry->size;

	if (G_LIKELY(end <= stream->frame_limit))
		stream->event.body.tape[FIRST_RUN_SLOT] = body;
	else if (G_UNLIKELY((end = quick_skim_body(stream, entry->program, start, body)) <= body))
		return NULL;
	stream->event.start = start;
	stream->position = end;
	stream->clock = stream->last_cycles = clock;
	return entry->program;
}

/* Returns the program of the event that it has passed; otherwise NULL, with nothing changed. */
static ALWAYS_INLINE const struct program *quick_pass(struct stream_decoder *stream)
{
	return quick_pass_form(stream, false);
}

/* As stream_step(), for the usual event. */
static ALWAYS_INLINE bool stream_step_quickly(struct stream_decoder *stream)
{
	const struct program *body = quick_pass(stream);
	tsdl_event *event = &stream->event;

	if (G_UNLIKELY(!body))
		return false;
	event->end = stream->position;
	event->cycles = stream->clock;
	event->event_class = body->event_class;
	event->body.program = body;
	event->time = time_base_safe(&stream->program->time, stream->clock);
	return true;
}

/* Passes usual events while their clock stays below `cycles`, without describing them. Returns
 * their number. */
uint64_t stream_skip_quickly(struct stream_decoder *stream, uint64_t cycles);

#endif
