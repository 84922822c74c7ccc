#include "export/arrow/rows.h"

#include "decode/column.h"
#include "export/escape.h"
#include "export/tables/routing.h"

enum {
	SHORT_TEXT = 3 * ESCAPE_BLOCK,
	/* So many rows stay in the first-level cache while their columns are stored. */
	STRIP_ROWS = 128
};

/* Rows of one class, which become consecutive rows of their table. */
struct strip {
	tsdl_batch *batch;
	struct group group;
	size_t first; /* in the vectors */
	struct filling *filling;
};

/* Makes the rows valid, and returns the place of their values. */
static void *claim_strip(const struct column *column, const struct strip *strip)
{
	return vector_claim(vector_of(strip->filling, column), strip->first, strip->group.count);
}

static void set_null(const struct column *column, const struct strip *strip, size_t index)
{
	struct vector *vector = vector_of(strip->filling, column);
	size_t row = strip->first + index;

	memset(vector->values.bytes + row * vector->width, 0, vector->width);
	vector_mark_null(vector, row);
}

static void store_times(const struct column *column, const struct strip *strip)
{
	int64_t *times = claim_strip(column, strip);

	for (size_t i = 0, count = strip->group.count; i < count; i++)
		if (G_UNLIKELY(!batch_time(strip->batch, strip->group.indexes[i], &times[i])))
			set_null(column, strip, i);
}

static ALWAYS_INLINE void store_names(const struct column *column, const struct strip *strip,
				      bool is_of_trace)
{
	int32_t *indexes = claim_strip(column, strip);
	const struct group_row *rows = strip->group.rows;
	struct filling *filling = strip->filling;

	for (size_t i = 0, count = strip->group.count; i < count; i++) {
		const struct stream_origin *origin = &row_packet(rows[i].row)->origin;
		const char *name = is_of_trace ? origin->trace_name : origin->file_name;
		const struct known_text *known = known_text(filling, name, 0);

		indexes[i] =
			G_LIKELY(known->source == name) ? known->index : intern_name(name, filling);
	}
}

static void load_numbers(const struct layout_field *leaf, const struct group *group,
			 uint64_t *restrict numbers)
{
	if (leaf->scope != TSDL_SCOPE_PACKET_CONTEXT) {
		column_numbers(group, leaf, numbers);
		return;
	}
	for (size_t i = 0; i < group->count; i++)
		numbers[i] = leaf_number(leaf, &row_packet(group->rows[i].row)->context);
}

static void store_numbers(const struct step *step, const struct strip *strip)
{
	uint8_t *values = claim_strip(step->column, strip);
	unsigned width = step->column->width;
	uint64_t numbers[STRIP_ROWS];

	if (width == sizeof *numbers) {
		load_numbers(step->source, &strip->group, (uint64_t *)(void *)values);
		return;
	}
	load_numbers(step->source, &strip->group, numbers);
#pragma GCC unroll 4
	for (size_t i = 0, count = strip->group.count; i < count; i++)
		store_low_bytes(values + i * width, width, numbers[i]);
}

static tsdl_field cursor_at(const struct step *step, const tsdl_event *event)
{
	return leaf_cursor(step->source, event_view(event, step->source->scope));
}

static void store_enumerations(const struct step *step, const struct strip *strip)
{
	int32_t *indexes = claim_strip(step->column, strip);
	const tsdl_type *type = step->source->type;
	uint64_t numbers[STRIP_ROWS];

	load_numbers(step->source, &strip->group, numbers);
	for (size_t i = 0, count = strip->group.count; i < count; i++) {
		const struct known_text *known = known_text(strip->filling, type, numbers[i]);

		indexes[i] = known->index;
		if (G_UNLIKELY(known->source != type || known->value != numbers[i])) {
			tsdl_field field =
				cursor_at(step, batch_event(strip->batch, strip->group.indexes[i]));

			indexes[i] = intern_labels(step->column, &field, strip->filling);
		}
		if (indexes[i] == NO_LABEL)
			set_null(step->column, strip, i);
	}
}

static ALWAYS_INLINE tsdl_text text_room(const struct layout_field *leaf, const struct row *row)
{
	struct view view = row_view(row);

	return leaf->scope == TSDL_SCOPE_PACKET_CONTEXT
		       ? leaf_text_room(leaf, &row_packet(row)->context)
		       : leaf_text_room(leaf, &view);
}

/*
 * Most texts are short and plain ASCII, so they are copied before that is known. Returns the index
 * of the first row from `index` on whose text is not.
 */
static size_t store_plain_texts(const struct step *step, const struct strip *strip, size_t index)
{
	const struct layout_field leaf = *step->source;
	const struct group_row *rows = strip->group.rows;
	size_t count = strip->group.count;
	struct vector *vector = vector_of(strip->filling, step->column);
	char *start = vector_reserve_contents(vector, (count - index) * SHORT_TEXT), *next = start;
	int32_t *offsets = vector_offsets(vector) + strip->first;
	size_t end = vector->end;

	for (; index < count; index++) {
		tsdl_text room = text_room(&leaf, rows[index].row);
		uint64_t special = copy_block(next, room.bytes, true) | UINT64_C(1) << SHORT_TEXT;

		if (leaf.load != LOAD_FIXED_TEXT || room.length > ESCAPE_BLOCK + 1)
			for (size_t at = ESCAPE_BLOCK; at < SHORT_TEXT; at += ESCAPE_BLOCK)
				special |= (uint64_t)copy_block(next + at, room.bytes + at, true)
					   << at;
		else
			special |= UINT64_C(1) << ESCAPE_BLOCK;

		size_t length = MIN(room.length, (size_t)__builtin_ctzll(special));

		if (G_UNLIKELY((length != room.length) & (room.bytes[length] != '\0')))
			break;
		next += length;
		end += length;
		offsets[index + 1] = (int32_t)end;
	}
	vector->end = end;
	vector->length = strip->first + index;
	filling_charge(strip->filling, step->column, (size_t)(next - start));
	return index;
}

static void store_texts(const struct step *step, const struct strip *strip)
{
	size_t index = 0, count = strip->group.count;

	claim_strip(step->column, strip);
	while (!strip->filling->refusal &&
	       (index = store_plain_texts(step, strip, index)) < count) {
		tsdl_text room = text_room(step->source, strip->group.rows[index].row);

		store_text(step->column, room.bytes, strnlen(room.bytes, room.length),
			   strip->first + index++, strip->filling);
	}
}

static void store_columns(const struct binding *binding, const struct strip *strip)
{
	const struct table *table = binding->table;

	if (table->time)
		store_times(table->time, strip);
	if (table->trace)
		store_names(table->trace, strip, true);
	if (table->stream)
		store_names(table->stream, strip, false);
	for (size_t i = 0; i < binding->by_column.count; i++) {
		const struct step *step = &binding->by_column.items[i];

		if (step->operation == STORE_BITS)
			store_numbers(step, strip);
		else if (step->operation == STORE_STRING)
			store_texts(step, strip);
		else if (step->operation == STORE_LABELS)
			store_enumerations(step, strip);
		else
			claim_strip(step->column, strip);
	}
}

static void store_by_cursor(const struct steps *steps, const struct strip *strip)
{
	for (size_t row = 0; row < strip->group.count && !strip->filling->refusal; row++) {
		const tsdl_event *event = batch_event(strip->batch, strip->group.indexes[row]);

		for (size_t i = 0; i < steps->count; i++) {
			tsdl_field field = cursor_at(&steps->items[i], event);

			store_field(&steps->items[i], &field, strip->first + row, strip->filling);
		}
	}
}

void store_rows(const struct binding *binding, tsdl_batch *batch, const struct group *group,
		size_t first, struct filling *filling)
{
	const struct column *all = binding->table->batch;

	filling_charge(filling, all, (uint64_t)group->count * all->row_size);
	for (size_t done = 0; done < group->count && !filling->refusal; done += STRIP_ROWS) {
		struct strip strip = {
			batch, group_range(*group, done, MIN(done + STRIP_ROWS, group->count)),
			first + done, filling
		};

		store_columns(binding, &strip);
		if (binding->by_row.count)
			store_by_cursor(&binding->by_row, &strip);
	}
}
