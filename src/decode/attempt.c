#include "decode/attempt.h"

static enum event_verdict skim_event(struct attempt *attempt, tsdl_event *event,
				     struct stream_program *program)
{
	struct engine *engine = event->packet->engine;
	const struct effects *effects = &attempt->effects;

	if (!skim_run(&attempt->skim, program->event_header))
		return EVENT_FAULTY;

	uint64_t id = role_value(effects, TSDL_ROLE_EVENT_CLASS_ID);

	attempt->header_end = attempt->skim.position;
	attempt->wrapped_period = effects->wrapped_period;
	attempt->time_bits = MIN(role_bits(effects, TSDL_ROLE_TIME), 64);
	event->cycles = effects->clock;
	event->has_time = time_base_convert(&program->time, event->cycles, &event->time);
	event->event_class =
		engine_event_class(engine, program, effects->roles & TSDL_ROLE_EVENT_CLASS_ID, id);
	if (!event->event_class)
		return EVENT_UNKNOWN;

	const struct program *body = engine_body(engine, program, event->event_class, id);

	attempt->skim.view = &event->body;
	attempt->skim.position -= program->stream_class->header_overlap;
	if (!skim_run(&attempt->skim, body))
		return EVENT_FAULTY;
	if (attempt->header_end == event->start &&
	    attempt->skim.position <=
		    align_up(attempt->header_end, body->routine.code->align_mask + 1))
		return EVENT_EMPTY;
	return EVENT_SOUND;
}

void attempt_event(struct attempt *attempt, tsdl_event *event, struct stream_program *program,
		   struct attempt_place place)
{
	const tsdl_type *header = program->stream_class->event_header;
	struct effects *effects = &attempt->effects;

	effects->clock_class = program->stream_class->clock;
	effects->clock = place.clock;
	effects->roles = effects->wrapped_period = 0;
	attempt->header_end = attempt->wrapped_period = attempt->time_bits = 0;
	attempt->skim = (struct skim){
		.view = &event->header,
		.packet = event->packet,
		.event = event,
		.effects = effects,
		.limit = place.limit,
		.position = place.position,
		.leaves_partial = place.leaves_partial,
	};
	event->header.base = event->body.base;
	event->header_start = event->start =
		align_up(place.position, header ? header->alignment : 1);
	event->event_class = NULL;
	event->body.program = NULL;
	event->has_time = false;
	attempt->verdict = skim_event(attempt, event, program);
}
