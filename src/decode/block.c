/*
 * Framing passes the events about which nothing is unusual: a known header shape and class, all
 * bytes in the window, and a time that goes on. It stops at any other, and explains nothing.
 */
#include "decode/block.h"

enum {
	SLOTS_PER_ROW = 4, /* of tape, on average; a block of longer tapes has fewer rows */
	FIXED_ROW_SLOTS = FIRST_RUN_SLOT + 1,
	MOST_BLOCK_BITS = 8 * (256 << 10),
	LARGE_PACKET_HEADER_BITS = 8 * (16 << 10),
	/* A window is too large for the first cache. */
	PREFETCH_DISTANCE = 256,
};

/* The state of the stream while it is framed. */
struct framer {
	struct stream_decoder *stream;
	struct block *block;
	struct row *row, *row_limit;
	uint64_t *tape;
	const uint8_t *header; /* of the next event */
	uint64_t start;        /* the same in bits */
	uint64_t limit;
	uint64_t clock, last_cycles, clock_limit;
};

/* Where a body ends, or 0 if the full path must look at it; and what it has done. */
struct skimmed {
	uint64_t end;
	uint64_t clock;
	uint64_t slots;
};

void block_init(struct block *block, size_t capacity)
{
	*block = (struct block){ .capacity = capacity };
}

void block_clear(struct block *block)
{
	g_clear_pointer(&block->rows, g_free);
	g_clear_pointer(&block->tape, g_free);
	block->count = 0;
}

static size_t slots_left(const struct block *block, const uint64_t *tape)
{
	return block->tape + SLOTS_PER_ROW * block->capacity - tape;
}

/* As skim_run(), for a straight program. */
static ALWAYS_INLINE struct skimmed skim_straight(const struct framer *framer,
						  const struct program *body, uint64_t position,
						  uint64_t clock)
{
	const struct view view = { .base = framer->block->base };
	uint64_t *tape = framer->tape;

	for (const struct instruction *code = body->routine.code;; code++) {
		const struct operand *operand = code->operand;

		position = (position + code->align_mask) & ~code->align_mask;
		tape[code->slot] = position;
		position += code->size;
		if (G_UNLIKELY(position > framer->limit))
			return (struct skimmed){ 0 };
		if (code->operation == OP_END)
			return (struct skimmed){ position, clock, body->routine.frame_size };
		if (code->operation == OP_STRING) {
			tape[code->detail] = text_length(view_bytes(&view, position),
							 (framer->limit - position) / 8);
			position += 8 * (tape[code->detail] + 1);
		} else if (code->operation == OP_SEQUENCE) {
			tape[code->detail] =
				plain_value(&view, operand->type,
					    tape[operand->node.slot] + operand->node.offset);
			position += saturating_multiply(tape[code->detail], code->type->stride);
		} else if (code->operation == OP_EFFECT &&
			   clocks_are_same(code->type->clock,
					   framer->stream->program->time.clock)) {
			clock = clock_advance(
				clock,
				plain_value(&view, code->type,
					    tape[operand->node.slot] + operand->node.offset),
				low_mask(code->type->bits));
		}
	}
}

/* Any program runs on the stream's own tape, which can grow. The result is copied. */
static NEVER_INLINE struct skimmed skim_any(const struct framer *framer, const struct program *body,
					    uint64_t position, uint64_t clock)
{
	struct stream_decoder *stream = framer->stream;
	const struct view *view = &stream->event.body;
	uint64_t last_start = stream->event.start;
	struct effects effects;
	struct skim skim = {
		.view = &stream->event.body,
		.packet = &stream->packet,
		.event = &stream->event,
		.effects = &effects,
		.limit = framer->limit,
		.position = position,
	};

	effects.clock_class = stream->program->time.clock;
	effects.clock = clock;
	effects.roles = 0;
	/* The body may refer to the header, which is then skimmed from here. */
	stream->event.start = framer->start;

	bool is_sound = skim_run(&skim, body);

	stream->event.start = last_start;
	if (!is_sound || view->tape_used > slots_left(framer->block, framer->tape))
		return (struct skimmed){ 0 };
	memcpy(framer->tape, view->tape, view->tape_used * sizeof *view->tape);
	return (struct skimmed){ skim.position, effects.clock, view->tape_used };
}

/* False unless the next header starts at a byte, and there is room for it and its row. */
static ALWAYS_INLINE bool find_header(struct framer *framer, const struct header_shape *shape,
				      uint64_t position)
{
	size_t fixed_rows = slots_left(framer->block, framer->tape) / FIXED_ROW_SLOTS;

	if (G_UNLIKELY(fixed_rows < (size_t)(framer->row_limit - framer->row)))
		framer->row_limit = framer->row + fixed_rows;
	framer->start = (position + shape->align_mask) & ~shape->align_mask;
	framer->header = view_bytes(&(struct view){ .base = framer->block->base }, framer->start);
	return framer->start % 8 == 0 && framer->start + shape->size < framer->limit;
}

/* The form of the next header, and its class; NULL if framing does not know them. */
static ALWAYS_INLINE const struct header_form *read_header(const struct framer *framer,
							   const struct stream_program *program,
							   const struct class_entry **entry)
{
	const struct header_form *form = &program->usual;
	uint64_t id = header_field_read(&form->shape.id, framer->header);

	if (id == form->shape.id_limit) {
		form = &program->extended;
		if (!form->shape.is_recognised || framer->start + form->shape.size >= framer->limit)
			return NULL;
		id = header_field_read(&form->shape.id, framer->header);
	}
	*entry = &form->classes[id & form->class_mask];
	return (*entry)->id == id && (*entry)->program ? form : NULL;
}

/* Frames one event of any size and header form. Returns whether framing can go on. */
static NEVER_INLINE bool frame_event(struct framer *framer, const struct stream_program *program)
{
	const struct class_entry *entry;
	const struct header_form *form = read_header(framer, program, &entry);

	if (G_UNLIKELY(!form || framer->row == framer->row_limit))
		return false;
	const struct header_field *time = &form->shape.time;
	const struct program *body = entry->program;
	uint64_t position = framer->start + form->shape.body_offset;
	uint64_t cycles = clock_advance(framer->clock, header_field_read(time, framer->header),
					time->load.mask);

	if (G_UNLIKELY(cycles - framer->clock > form->largest_step ||
		       cycles < framer->last_cycles || cycles > framer->clock_limit ||
		       body->routine.frame_size > slots_left(framer->block, framer->tape)))
		return false;
	struct skimmed skimmed = body->is_straight ? skim_straight(framer, body, position, cycles)
						   : skim_any(framer, body, position, cycles);

	/* An event of no bits is an error. */
	if (G_UNLIKELY(!skimmed.end ||
		       (!form->shape.size && skimmed.end == framer->tape[FIRST_RUN_SLOT])))
		return false;
	*framer->row++ = (struct row){ body,   framer->tape,  framer->block,
				       cycles, framer->start, skimmed.end };
	framer->tape += skimmed.slots;
	framer->last_cycles = cycles;
	framer->clock = skimmed.clock;
	return find_header(framer, &program->usual.shape, skimmed.end);
}

/*
 * Frames events while they have the usual header and a stride. From one header to the next is then
 * two loads and an addition. `id_is_low_bits` is a constant, for LTTng's and most other headers.
 */
static ALWAYS_INLINE void frame_strides(struct framer *framer, const struct header_form *form,
					bool id_is_low_bits)
{
	struct header_field id = form->shape.id, time = form->shape.time;
	const struct class_entry *classes = form->classes;
	const uint8_t *header = framer->header;
	const uint8_t *header_limit =
		header + (framer->limit - framer->start - form->shape.size) / 8;
	uint64_t class_mask = form->class_mask, start = framer->start, clock = framer->clock;
	struct row *row = framer->row;
	uint64_t *tape = framer->tape;

	if (clock < framer->last_cycles || clock > framer->clock_limit)
		return;
	/* Steps that add up to no more than this need no check of their own. */
	uint64_t cycles_left = MIN(form->largest_step, framer->clock_limit - clock);

	if (id_is_low_bits) {
		id = (struct header_field){ .load.mask = id.load.mask };
		time.load.is_big_endian = false;
	}
	for (; row < framer->row_limit; row++, tape += FIXED_ROW_SLOTS) {
		uint64_t number = header_field_read(&id, header);
		const struct class_entry *entry = &classes[number & class_mask];
		uint64_t step = (header_field_read(&time, header) - clock) & time.load.mask;

		if (entry->stride >= (size_t)(header_limit - header) || entry->id != number ||
		    __builtin_sub_overflow(cycles_left, step, &cycles_left))
			break;
		__builtin_prefetch(header + PREFETCH_DISTANCE);
		__builtin_prefetch((char *)row + PREFETCH_DISTANCE, 1);
		clock += step;
		tape[FIRST_RUN_SLOT] = start + entry->body_start;
		*row = (struct row){ entry->program, tape,  framer->block,
				     clock,          start, start + entry->body_end };
		header += entry->stride;
		start += 8 * (uint64_t)entry->stride;
	}
	if (row != framer->row)
		framer->clock = framer->last_cycles = clock;
	framer->row = row;
	framer->tape = tape;
	framer->header = header;
	framer->start = start;
}

static void frame_events(struct framer *framer, const struct stream_program *program)
{
	const struct header_shape *shape = &program->usual.shape;
	bool id_is_low_bits = !shape->id.byte && !shape->id.load.rotation &&
			      !shape->id.load.is_big_endian && !shape->time.load.is_big_endian;

	do {
		if (id_is_low_bits)
			frame_strides(framer, &program->usual, true);
		else
			frame_strides(framer, &program->usual, false);
	} while (frame_event(framer, program));
}

static void frame(struct block *block, struct stream_decoder *stream)
{
	const struct stream_program *program = stream->program;
	struct row *first = &block->rows[block->count];
	struct framer framer = {
		.stream = stream,
		.block = block,
		.row = first,
		.row_limit = block->rows + (block->is_large ? 1 : block->capacity),
		.tape = first->tape,
		.limit = MIN(stream->frame_limit, stream->position + MOST_BLOCK_BITS),
		.clock = stream->clock,
		.last_cycles = stream->last_cycles,
		.clock_limit = stream->frame_clock_limit,
	};

	if (framer.last_cycles > framer.clock_limit ||
	    !find_header(&framer, &program->usual.shape, stream->position))
		return;
	frame_events(&framer, program);
	if (framer.row == first)
		return;
	framer.row->tape = framer.tape;
	block->count = framer.row - block->rows;
	stream->event.start = framer.row[-1].start;
	stream->position = framer.row[-1].end;
	stream->clock = framer.clock;
	stream->last_cycles = framer.last_cycles;
}

static void empty_block(struct block *block, const struct stream_decoder *stream)
{
	if (!block->rows) {
		block->rows = g_new(struct row, block->capacity + 1);
		block->tape = g_new(uint64_t, SLOTS_PER_ROW * block->capacity);
	}
	block->base = stream->event.body.base;
	block->packet = &stream->packet;
	block->has_times = stream->event.has_time;
	block->is_large = stream->packet.header_end > LARGE_PACKET_HEADER_BITS;
	block->count = 0;
	block->rows->tape = block->tape;
}

void block_start(struct block *block, struct stream_decoder *stream)
{
	const tsdl_event *event = &stream->event;
	const struct view *body = &event->body;

	empty_block(block, stream);
	block->is_large |= body->tape_used > slots_left(block, block->tape) ||
			   event->end - event->start > MOST_BLOCK_BITS;
	block->rows[block->count++] = (struct row){
		body->program, block->is_large ? body->tape : block->tape,
		block,         event->cycles,
		event->start,  event->end,
	};
	block->rows[1].tape = block->rows[0].tape + body->tape_used;
	if (block->is_large)
		return;
	memcpy(block->tape, body->tape, body->tape_used * sizeof *body->tape);
	frame(block, stream);
}

bool block_resume(struct block *block, struct stream_decoder *stream)
{
	if (!stream->frame_limit)
		return false;
	empty_block(block, stream);
	frame(block, stream);
	return block->count;
}

void rows_time(const struct row *rows, size_t count, struct timed_row *timed)
{
	const struct time_base *time = &rows->block->packet->program->time;
	uint64_t zero_ns = time->zero_ns, cycle_ns = time->cycle_ns;

	/* Only the first row can come from the full path, which lets unsafe times through. */
	if (G_UNLIKELY(!cycle_ns || rows->cycles >= time->safe_cycles)) {
		for (size_t i = 0; i < count; i++) {
			timed[i].row = &rows[i];
			time_base_convert(time, rows[i].cycles, &timed[i].time);
		}
		return;
	}
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		timed[i] = (struct timed_row){ (int64_t)(zero_ns + rows[i].cycles * cycle_ns),
					       &rows[i] };
}

void row_event_init(struct row_event *viewer)
{
	viewer->shown = 0;
	event_init(&viewer->event, &viewer->shown);
}
