#include "export/arrow/rows.h"

#include "decode/column.h"
#include "export/tables/routing.h"

enum {
	TEXT_BLOCK = 16,
	SHORT_TEXT = 3 * TEXT_BLOCK,
	/* So many rows stay in the first-level cache while their columns are stored. */
	STRIP_ROWS = UINT8_MAX + 1,
	PLACE_BITS = 6
};

/* The packets of a strip's rows. They are few, so what depends on them is worked out once. */
struct packets {
	size_t count;
	const struct block *blocks[STRIP_ROWS];
	uint8_t of_row[STRIP_ROWS];
};

/* Rows of one class, which become consecutive rows of their table. */
struct strip {
	tsdl_batch *batch;
	struct group group;
	size_t first; /* in the vectors */
	struct filling *filling;
	const struct packets *packets;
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
	const int64_t *all = tsdl_batch_times(strip->batch);
	const uint32_t *indexes = strip->group.indexes;
	int64_t *times = claim_strip(column, strip);

#pragma GCC unroll 4
	for (size_t i = 0, count = strip->group.count; i < count; i++) {
		times[i] = all[indexes[i]];
		if (G_UNLIKELY(times[i] == TSDL_NO_TIME) &&
		    !batch_time(strip->batch, indexes[i], &times[i]))
			set_null(column, strip, i);
	}
}

static void find_packets(struct packets *packets, const struct group *group)
{
	uint8_t places[1 << PLACE_BITS] = { 0 };
	const struct group_row *rows = group->rows;
	size_t count = 1;

	packets->blocks[0] = rows->row->block;
	for (size_t i = 0, end = group->count; i < end; i++) {
		const struct block *block = rows[i].row->block;
		uint8_t *place = &places[hash_pair(block, 0, PLACE_BITS)];

		if (G_UNLIKELY(packets->blocks[*place] != block)) {
			packets->blocks[count] = block;
			*place = (uint8_t)count++;
		}
		packets->of_row[i] = *place;
	}
	packets->count = count;
}

/* Gives each row the value of its packet. */
static void spread(const uint64_t *values, const struct strip *strip, unsigned width, void *numbers)
{
	const uint8_t *of_row = strip->packets->of_row;

#pragma GCC unroll 8
	for (size_t i = 0, count = strip->group.count; i < count; i++)
		store_low_bytes((uint8_t *)numbers + i * width, width, values[of_row[i]]);
}

static void store_origins(const struct table *table, const struct strip *strip)
{
	uint64_t traces[STRIP_ROWS], streams[STRIP_ROWS];

	for (size_t i = 0; i < strip->packets->count; i++) {
		const struct known_origin *known =
			known_origin(strip->filling, strip->packets->blocks[i]->packet);

		traces[i] = known->trace;
		streams[i] = known->stream;
	}
	if (table->trace)
		spread(traces, strip, sizeof(int32_t), claim_strip(table->trace, strip));
	if (table->stream)
		spread(streams, strip, sizeof(int32_t), claim_strip(table->stream, strip));
}

static void store_computed(const struct computed_column *computed, const struct strip *strip)
{
	void *values = claim_strip(computed->column, strip);

	for (size_t i = 0; i < strip->group.count; i++) {
		struct scalar value =
			computed_name_read(computed->name, strip->batch, strip->group.indexes[i]);

		if (value.kind == SCALAR_UNKNOWN)
			set_null(computed->column, strip, i);
		else if (value.kind == SCALAR_TEXT)
			((int32_t *)values)[i] = known_name(strip->filling, value.text.bytes);
		else
			((uint64_t *)values)[i] =
				value.is_negative ? -value.magnitude : value.magnitude;
	}
}

static void load_numbers(const struct layout_field *leaf, const struct strip *strip, unsigned width,
			 void *numbers)
{
	uint64_t values[STRIP_ROWS];

	if (leaf->scope != TSDL_SCOPE_PACKET_CONTEXT) {
		column_narrow_numbers(&strip->group, leaf, width, numbers);
		return;
	}
	for (size_t i = 0; i < strip->packets->count; i++)
		values[i] = leaf_number(leaf, &strip->packets->blocks[i]->packet->context);
	spread(values, strip, width, numbers);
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

	load_numbers(step->source, strip, sizeof *numbers, numbers);
	for (size_t i = 0, count = strip->group.count; i < count; i++) {
		const struct known_labels *known = known_labels(strip->filling, type, numbers[i]);

		indexes[i] = known->index;
		if (G_UNLIKELY(known->type != type || known->value != numbers[i])) {
			tsdl_field field =
				cursor_at(step, batch_event(strip->batch, strip->group.indexes[i]));

			indexes[i] = intern_labels(step->column, &field, strip->filling);
		}
		if (indexes[i] == NO_LABEL)
			set_null(step->column, strip, i);
	}
}

static ALWAYS_INLINE tsdl_text text_room(const struct layout_field *leaf,
					 const struct group_row *row)
{
	struct view view = row_view(row->row);

	return leaf_text_room(leaf, &view);
}

/* Copies a block, and returns a bit for each of its bytes that is NUL or not ASCII. */
static ALWAYS_INLINE uint64_t copy_text_block(char *out, const char *text)
{
#ifdef __SSE2__
	__m128i block = _mm_loadu_si128((const __m128i *)text);

	_mm_storeu_si128((__m128i *)out, block);
	return (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(block, _mm_set1_epi8(1)));
#else
	uint64_t ends = 0;

	memcpy(out, text, TEXT_BLOCK);
	for (unsigned i = 0; i < TEXT_BLOCK; i++)
		ends |= (uint64_t)((signed char)text[i] < 1) << i;
	return ends;
#endif
}

/*
 * Most texts are short and ASCII, so they are copied before that is known. Returns the index of the
 * first row from `index` on whose text is not. A name, such as a process's, needs just one block.
 */
static ALWAYS_INLINE size_t store_plain_texts(const struct step *step, const struct strip *strip,
					      size_t index, bool is_name)
{
	const struct layout_field leaf = *step->source;
	const struct group_row *rows = strip->group.rows;
	size_t count = strip->group.count, copied = is_name ? TEXT_BLOCK : SHORT_TEXT;
	size_t name_size = (size_t)leaf.type->length;
	struct vector *vector = vector_of(strip->filling, step->column);
	size_t start = vector->end, end = start;
	char *contents = vector_reserve_contents(vector, (count - index) * copied) - start;
	int32_t *offsets = vector_offsets(vector) + strip->first;

	for (; index < count; index++) {
		tsdl_text room =
			is_name ? (tsdl_text){ (const char *)rows[index].first_run + leaf.byte,
					       name_size }
				: text_room(&leaf, &rows[index]);
		uint64_t ends = UINT64_C(1) << MIN(copied, room.length);

#pragma GCC unroll 3
		for (size_t at = 0; at < copied; at += TEXT_BLOCK)
			ends |= copy_text_block(contents + end + at, room.bytes + at) << at;

		size_t length = (unsigned)__builtin_ctzll(ends);

		if (G_UNLIKELY(room.bytes[length] != '\0' && length != room.length))
			break;
		end += length;
		offsets[index + 1] = (int32_t)end;
	}
	vector->end = end;
	vector->length = strip->first + index;
	filling_charge(strip->filling, step->column, end - start);
	return index;
}

static void store_texts(const struct step *step, const struct strip *strip)
{
	const struct layout_field *leaf = step->source;
	bool is_name = leaf->load == LOAD_SHORT_TEXT && leaf->type->length <= TEXT_BLOCK + 1;

	claim_strip(step->column, strip);
	for (size_t index = 0; !strip->filling->refusal; index++) {
		index = is_name ? store_plain_texts(step, strip, index, true)
				: store_plain_texts(step, strip, index, false);
		if (index == strip->group.count)
			break;
		tsdl_text room = text_room(leaf, &strip->group.rows[index]);

		store_text(step->column, room.bytes, strnlen(room.bytes, room.length),
			   strip->first + index, strip->filling);
	}
}

static void store_symbols(const struct step *step, const struct strip *strip)
{
	for (size_t i = 0; i < strip->group.count && !strip->filling->refusal; i++) {
		tsdl_text text = computed_symbol_text(
			&strip->batch->computed[strip->group.indexes[i]], step->symbol);

		store_text(step->column, text.bytes, text.length, strip->first + i, strip->filling);
	}
}

static void store_columns(const struct binding *binding, const struct strip *strip)
{
	const struct table *table = binding->table;

	if (table->time)
		store_times(table->time, strip);
	if (table->trace || table->stream)
		store_origins(table, strip);
	for (guint i = 0; i < table->computed->len; i++)
		store_computed(&g_array_index(table->computed, struct computed_column, i), strip);
	for (size_t i = 0; i < binding->by_column.count; i++) {
		const struct step *step = &binding->by_column.items[i];

		if (step->operation == STORE_BITS)
			load_numbers(step->source, strip, step->column->width,
				     claim_strip(step->column, strip));
		else if (step->operation == STORE_STRING)
			store_texts(step, strip);
		else if (step->operation == STORE_LABELS)
			store_enumerations(step, strip);
		else if (step->operation == STORE_SYMBOL)
			store_symbols(step, strip);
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
	struct packets packets;

	filling_charge(filling, all, (uint64_t)group->count * all->row_size);
	for (size_t done = 0; done < group->count && !filling->refusal; done += STRIP_ROWS) {
		struct strip strip = {
			batch, group_range(*group, done, MIN(done + STRIP_ROWS, group->count)),
			first + done, filling, &packets
		};

		find_packets(&packets, &strip.group);
		store_columns(binding, &strip);
		if (binding->by_row.count)
			store_by_cursor(&binding->by_row, &strip);
	}
}
