#include "decode/quick.h"

/* As skim_run(), for a light program. Whatever fails is left for that to explain. */
static ALWAYS_INLINE uint64_t skim_lightly(const struct view *view, const struct instruction *code,
					   uint64_t position, uint64_t limit)
{
	uint64_t *tape = view->tape;

	for (;; code++) {
		tape[code->slot] = position;
		position += code->size;
		if (G_UNLIKELY(position > limit))
			return 0;
		if (code->operation == OP_END)
			return position;
		if (code->operation == OP_STRING) {
			size_t length =
				text_length(view_bytes(view, position), (limit - position) / 8);

			tape[code->detail] = length;
			position += 8 * ((uint64_t)length + 1);
		} else if (code->operation == OP_SEQUENCE) {
			const struct operand *length = code->operand;

			tape[code->detail] = plain_value(
				view, length->type, tape[length->node.slot] + length->node.offset);
			position += saturating_multiply(tape[code->detail], code->type->stride);
			if (G_UNLIKELY(position > limit))
				return 0;
		}
		position = (position + code[1].align_mask) & ~code[1].align_mask;
	}
}

static NEVER_INLINE uint64_t skim_fully(struct stream_decoder *stream, const struct program *body,
					uint64_t start, uint64_t position)
{
	uint64_t last_start = stream->event.start;
	struct skim skim = {
		.view = &stream->event.body,
		.packet = &stream->packet,
		.event = &stream->event,
		.limit = stream->frame_limit,
		.position = position,
	};

	/* The body may refer to the header, which is then skimmed from here. */
	stream->event.start = start;

	bool is_sound = body && skim_run(&skim, body);

	stream->event.start = last_start;
	return is_sound ? skim.position : 0;
}

uint64_t quick_skim_body(struct stream_decoder *stream, const struct program *body, uint64_t start,
			 uint64_t position)
{
	if (G_LIKELY(body && body->is_straight && body->routine.frame_size <= SMALLEST_TAPE))
		return skim_lightly(&stream->event.body, body->routine.code, position,
				    stream->frame_limit);
	return skim_fully(stream, body, start, position);
}

const struct program *quick_pass_long_form(struct stream_decoder *stream)
{
	return stream->program->long_form.shape.is_recognised ? quick_pass_form(stream, true)
							      : NULL;
}

/*
 * From one header to the next is then two loads and four operations. That chain sets the pace, so
 * this loop keeps it to bytes, and leaves every event that does not have a stride to its caller.
 */
static ALWAYS_INLINE uint64_t stride_over_events(struct stream_decoder *stream,
						 const struct stream_program *program,
						 bool id_is_low_bits)
{
	const struct header_shape *shape = &program->usual.shape;
	const struct view *view = &stream->event.body;
	uint64_t start = (stream->position + shape->align_mask) & ~shape->align_mask;
	const struct class_entry *classes = program->usual.classes;
	uint64_t class_mask = program->usual.class_mask & shape->id.mask;
	uint64_t clock = stream->clock, count = 0;

	if (start + shape->size >= stream->frame_limit || start % 8)
		return 0;
	const uint8_t *first = view_bytes(view, start), *header = first, *last = NULL;
	const uint8_t *limit = view_bytes(view, stream->frame_limit - shape->size);

	for (;; count++) {
		uint64_t word =
			id_is_low_bits ? load_le64(header) : quick_field_read(&shape->id, header);
		const struct class_entry *entry = &classes[word & class_mask];

		__builtin_prefetch(header + PREFETCH_DISTANCE);
		if (entry->stride >= (size_t)(limit - header) ||
		    G_UNLIKELY(entry->id != (word & shape->id.mask) ||
			       !quick_time(stream, &program->usual, header, &clock)))
			break;
		last = header;
		header += entry->stride;
	}
	if (count) {
		stream->event.start = start + 8 * (uint64_t)(last - first);
		stream->position = start + 8 * (uint64_t)(header - first);
		stream->clock = stream->last_cycles = clock;
	}
	return count;
}

uint64_t stream_skip_quickly(struct stream_decoder *stream, uint64_t cycles)
{
	const struct stream_program *program = stream->program;
	uint64_t clock_limit = stream->frame_clock_limit;
	const struct quick_field *id = &program->usual.shape.id;
	bool id_is_low_bits = !id->byte && !id->rotation && !id->is_big_endian;
	uint64_t count = 0;

	if (stream->clock >= cycles)
		return 0;
	stream->frame_clock_limit = MIN(clock_limit, cycles - 1);
	do
		count += id_is_low_bits ? stride_over_events(stream, program, true)
					: stride_over_events(stream, program, false);
	while (quick_pass(stream) && ++count);
	stream->frame_clock_limit = clock_limit;
	return count;
}
