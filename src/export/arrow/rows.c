/*
 * Classes come in no predictable order, so storing an event field by field mispredicts a branch at
 * every turn. Small events are therefore copied to their table's stage, and stored from there a
 * column at a time.
 */
#include "export/arrow/rows.h"

#include "decode/packet.h"
#include "export/escape.h"

enum {
	STAGE_ROWS = 64,
	STAGED_BYTES = 2 * READ_PADDING,
	STAGED_SLOTS = 8,
	/* Rare events are not worth the memory of a stage. */
	ROWS_BEFORE_STAGE = 256,
	SHORT_TEXT = 3 * ESCAPE_BLOCK
};

struct row {
	uintptr_t base; /* these two as in a view */
	const uint64_t *tape;
	int64_t time;
	bool has_time;
	const char *names[2]; /* of the trace and the stream */
};

struct stage {
	const struct plan *plan; /* of all its rows */
	size_t first, count;
	struct row rows[STAGE_ROWS];
	uint64_t tapes[STAGE_ROWS][STAGED_SLOTS];
	uint8_t bytes[STAGE_ROWS + 1][STAGED_BYTES]; /* the last is padding */
};

/* Consecutive rows of a table. */
struct run {
	const struct row *rows;
	size_t first, count;
	struct filling *filling;
};

/* Makes the run's rows valid, and returns the place of their values. */
static void *claim_run(struct column *column, struct run run)
{
	column_prepare(column, run.first, run.count);
	column->length = run.first + run.count;
	return column->values + run.first * column->width;
}

static void store_times(struct column *column, struct run run)
{
	int64_t *times = claim_run(column, run);
	size_t i = 0;

	for (; i < run.count && run.rows[i].has_time; i++)
		times[i] = run.rows[i].time;
	column->length = run.first + i;
	for (; i < run.count; i++)
		if (run.rows[i].has_time)
			COLUMN_SET(column, run.first + i, int64_t, run.rows[i].time);
}

static void store_names(struct column *column, size_t which, struct run run)
{
	int32_t *indexes = claim_run(column, run);

	for (size_t i = 0; i < run.count; i++) {
		const char *name = run.rows[i].names[which];
		const struct recent_entry *recent = column_recent(column, name, 0);

		indexes[i] = G_LIKELY(recent->source == name)
				     ? recent->index
				     : intern_name(column, name, run.filling);
	}
}

/* Whether the packet holds the number just as the column does. */
static bool is_native(const tsdl_type *type, const struct column *column)
{
	return type->bits == 8 * column->width && type->alignment >= 8 &&
	       (type->byte_order == TSDL_BIG_ENDIAN) == (G_BYTE_ORDER == G_BIG_ENDIAN);
}

/* The copies let the compiler keep it all in registers. */
static void store_numbers(const struct shortcut shortcut, struct run run)
{
	const tsdl_type type = *shortcut.type;
	unsigned width = shortcut.column->width;
	uint8_t *next = claim_run(shortcut.column, run);

	if (is_native(&type, shortcut.column)) {
		/* Both sides have padding for a whole word. */
		for (const struct row *row = run.rows; row < run.rows + run.count;
		     row++, next += width)
			memcpy(next,
			       view_bytes(&(struct view){ .base = row->base },
					  row->tape[shortcut.slot] + shortcut.offset),
			       sizeof(uint64_t));
		return;
	}
	for (const struct row *row = run.rows; row < run.rows + run.count; row++, next += width)
		store_low_bytes(next, width,
				plain_value(&(struct view){ .base = row->base }, &type,
					    row->tape[shortcut.slot] + shortcut.offset));
}

/* Most strings are short and plain ASCII: these are copied before that is known. */
static ALWAYS_INLINE void store_padded_text(struct column *column, const char *text, size_t size,
					    size_t row, struct filling *filling)
{
	if (G_UNLIKELY(column->byte_capacity - column->end < SHORT_TEXT))
		column_grow_bytes(column, SHORT_TEXT);
	char *copy = column->bytes + column->end;
	uint64_t special = copy_block(copy, text, true) | UINT64_C(1) << SHORT_TEXT;

	if (size > ESCAPE_BLOCK)
		for (size_t at = ESCAPE_BLOCK; at < SHORT_TEXT; at += ESCAPE_BLOCK)
			special |= (uint64_t)copy_block(copy + at, text + at, true) << at;

	size_t length = MIN(size, (size_t)__builtin_ctzll(special));

	if (G_UNLIKELY((length != size) & (text[length] != '\0'))) {
		store_text(column, text, strnlen(text, size), row, filling);
		return;
	}
	filling->size += length;
	column_set_extent(column, row, length);
}

static void store_strings(const struct shortcut shortcut, struct run run)
{
	bool is_static = shortcut.type->is_static;
	size_t static_size = shortcut.type->length;

	for (size_t i = 0; i < run.count; i++) {
		const struct row *row = &run.rows[i];
		const uint8_t *text = view_bytes(&(struct view){ .base = row->base },
						 row->tape[shortcut.slot] + shortcut.offset);

		store_padded_text(shortcut.column, (const char *)text,
				  is_static ? static_size : row->tape[shortcut.length_slot],
				  run.first + i, run.filling);
	}
}

static void store_enumerations(const struct shortcut shortcut, struct run run)
{
	struct view view = { 0 };
	tsdl_field field = { .type = shortcut.type,
			     .kind = shortcut.type->kind,
			     .private_view = &view };

	for (size_t i = 0; i < run.count; i++) {
		view.base = run.rows[i].base;
		field.position = run.rows[i].tape[shortcut.slot] + shortcut.offset;
		store_labels(shortcut.column, &field, run.first + i, run.filling);
	}
}

static void store_run(const struct plan *plan, struct run run)
{
	const struct table *table = plan->table;

	if (table->time)
		store_times(table->time, run);
	if (table->trace)
		store_names(table->trace, 0, run);
	if (table->stream)
		store_names(table->stream, 1, run);
	for (const struct shortcut *at = plan->numbers.begin; at != plan->numbers.end; at++)
		store_numbers(*at, run);
	for (const struct shortcut *at = plan->strings.begin; at != plan->strings.end; at++)
		store_strings(*at, run);
	for (const struct shortcut *at = plan->labels.begin; at != plan->labels.end; at++)
		store_enumerations(*at, run);
}

NEVER_INLINE void complete_rows(struct table *table, struct filling *filling)
{
	struct stage *stage = table->stage;

	if (!stage || !stage->count)
		return;
	store_run(stage->plan, (struct run){ stage->rows, stage->first, stage->count, filling });
	stage->count = 0;
}

static ALWAYS_INLINE void describe_row(struct row *row, const tsdl_event *event)
{
	row->base = event->body.base;
	row->tape = event->body.tape;
	row->has_time = event_time(event, &row->time);
	row->names[0] = event->packet->origin.trace_name;
	row->names[1] = event->packet->origin.file_name;
}

static NEVER_INLINE void store_at_once(const struct plan *plan, const tsdl_event *event,
				       struct filling *filling)
{
	struct table *table = plan->table;
	struct row row;

	complete_rows(table, filling);
	describe_row(&row, event);
	store_run(plan, (struct run){ &row, table->row_count, 1, filling });
	if (!table->stage && table->row_count >= ROWS_BEFORE_STAGE)
		table->stage = g_new0(struct stage, 1);
	if (table->stage)
		table->stage->plan = plan;
}

/* Copies whole blocks, which the padding of every buffer allows. False if the event is too large.
 */
static ALWAYS_INLINE bool put_on_stage(const struct plan *plan, const tsdl_event *event)
{
	struct stage *stage = plan->table->stage;
	const uint8_t *source = view_bytes(&event->body, event->start);
	uint64_t size = (event->end + 7) / 8 - event->start / 8;

	if (G_UNLIKELY(!stage || stage->plan != plan || size > STAGED_BYTES ||
		       plan->slot_count > STAGED_SLOTS))
		return false;
	size_t index = stage->count++, second = MIN(size, READ_PADDING);
	struct row *row = &stage->rows[index];

	stage->first = plan->table->row_count - index;
	describe_row(row, event);
	memcpy(stage->bytes[index], source, READ_PADDING);
	memcpy(stage->bytes[index] + second, source + second, READ_PADDING);
	row->base = (uintptr_t)stage->bytes[index] - (uintptr_t)(event->start / 8);
	if (G_LIKELY(event->body.tape_capacity >= STAGED_SLOTS))
		memcpy(stage->tapes[index], row->tape, sizeof stage->tapes[index]);
	else
		memcpy(stage->tapes[index], row->tape, plan->slot_count * sizeof *row->tape);
	row->tape = stage->tapes[index];
	return true;
}

void add_row(const struct plan *plan, const tsdl_event *event, struct filling *filling)
{
	struct table *table = plan->table;
	const struct view *packet = &event->packet->context;

	filling->size = table->batch->row_size;
	if (!put_on_stage(plan, event))
		store_at_once(plan, event, filling);
	else if (G_UNLIKELY(table->stage->count == STAGE_ROWS))
		complete_rows(table, filling);
	for (const struct shortcut *at = plan->packet_numbers.begin; at != plan->packet_numbers.end;
	     at++)
		column_set_word(at->column, table->row_count,
				plain_value(packet, at->type, packet->tape[at->slot] + at->offset));
	if (plan->has_steps)
		store_steps(plan, event, table->row_count, filling);
	if (!filling->refusal) {
		table->row_count++;
		table->size += filling->size;
	}
}
