/* The public face of a batch. */
#include "decode/column.h"
#include "decode/computed.h"

enum {
	MOST_LISTED_ELEMENTS = 1 << 24
};

size_t tsdl_batch_row_count(const tsdl_batch *batch)
{
	return batch ? batch->count : 0;
}

const int64_t *tsdl_batch_times(tsdl_batch *batch)
{
	if (!batch || batch->times)
		return batch ? batch->times : NULL;
	int64_t *times = scratch_new(&batch->room, int64_t, batch->count);
	int64_t origin = *row_packet(batch->rows->row)->engine->origin_ns;
	const struct timed_row *rows = batch->rows;

	/* Only an extreme stands for no time, and only a large one can overflow with the origin. */
	uint64_t large = (uint64_t)origin + SATURATED;

#pragma GCC unroll 4
	for (size_t i = 0, count = batch->count; i < count; i++) {
		large |= (uint64_t)rows[i].time + SATURATED;
		times[i] = (int64_t)((uint64_t)rows[i].time - (uint64_t)origin);
	}
	for (size_t i = 0; large >> 63 && i < batch->count; i++)
		if (!batch_time(batch, i, &times[i]))
			times[i] = TSDL_NO_TIME;
	return batch->times = times;
}

const tsdl_event *tsdl_batch_event(tsdl_batch *batch, size_t row)
{
	if (row >= tsdl_batch_row_count(batch))
		return NULL;
	batch->viewer.event.computed = batch->computed ? &batch->computed[row] : NULL;
	return batch_event(batch, row);
}

size_t tsdl_batch_group_count(tsdl_batch *batch)
{
	size_t count = 0;

	if (batch)
		batch_groups(batch, &count);
	return count;
}

static const struct group *group_at(tsdl_batch *batch, size_t index)
{
	return index < tsdl_batch_group_count(batch)
		       ? &g_array_index(batch->groups, struct group, index)
		       : NULL;
}

const tsdl_event_class *tsdl_batch_group_class(tsdl_batch *batch, size_t group)
{
	const struct group *own = group_at(batch, group);

	return own ? own->event_class : NULL;
}

const uint32_t *tsdl_batch_group_rows(tsdl_batch *batch, size_t group, size_t *count)
{
	const struct group *own = group_at(batch, group);

	*count = own ? own->count : 0;
	return own ? own->indexes : NULL;
}

static bool is_array_of_numbers(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_ARRAY && kind_is_number(type->element->kind);
}

/* Makes a column of arrays one of their elements. Returns room for those, or NULL if too many. */
static uint64_t *list_elements(tsdl_batch *batch, tsdl_column *column, const uint64_t *lengths)
{
	uint32_t *offsets = scratch_new(&batch->room, uint32_t, column->count + 1);
	uint64_t total = 0;

	for (size_t i = 0; i < column->count; i++) {
		offsets[i] = (uint32_t)total;
		total += lengths[i];
		if (total > MOST_LISTED_ELEMENTS)
			return NULL;
	}
	uint64_t *elements = scratch_new(&batch->room, uint64_t, total + ELEMENT_ROOM);

	offsets[column->count] = (uint32_t)total;
	column->offsets = offsets;
	column->kind = column->type->element->kind;
	column->count = total;
	column->as.uint = elements;
	return elements;
}

static bool load_plain_arrays(tsdl_batch *batch, const struct group *group,
			      const struct layout_field *leaf, tsdl_column *column)
{
	uint64_t *lengths = scratch_new(&batch->room, uint64_t, group->count);
	const tsdl_type *type = leaf->type;

	for (size_t i = 0; i < group->count; i++) {
		struct view view = row_view(group->rows[i].row);

		lengths[i] = leaf_length(leaf, &view);
	}
	uint64_t *elements = list_elements(batch, column, lengths);

	for (size_t i = 0; elements && i < group->count; i++) {
		struct view view = row_view(group->rows[i].row);

		elements_load(type, &view, leaf_position(leaf, &view),
			      elements + column->offsets[i],
			      align_up(lengths[i], elements_step(type)));
	}
	for (size_t i = 0; elements && !number_is_its_value(type->element) && i < column->count;
	     i++)
		elements[i] = number_to_value(type->element, elements[i]);
	return elements;
}

static bool take_elements(tsdl_batch *batch, const tsdl_field *arrays, tsdl_column *column)
{
	size_t rows = column->count;
	uint64_t *lengths = scratch_new(&batch->room, uint64_t, rows);

	for (size_t i = 0; i < rows; i++)
		lengths[i] = tsdl_field_length(&arrays[i]);

	uint64_t *next = list_elements(batch, column, lengths);

	for (size_t i = 0; next && i < rows; i++)
		for (tsdl_field element = tsdl_field_child(&arrays[i], 0); element.type;
		     tsdl_field_next(&arrays[i], &element))
			*next++ = field_value(&element).as.uint;
	return next;
}

/* The slow way, for what has no fixed place or no plain form. */
static void take_from_cursors(tsdl_batch *batch, const tsdl_field *cursors, tsdl_column *column)
{
	if (is_array_of_numbers(column->type) && take_elements(batch, cursors, column))
		return;
	if (kind_is_number(column->kind)) {
		uint64_t *numbers = scratch_new(&batch->room, uint64_t, column->count);

		for (size_t i = 0; i < column->count; i++)
			numbers[i] = field_value(&cursors[i]).as.uint;
		column->as.uint = numbers;
	} else if (column->kind == TSDL_KIND_STRING || column->kind == TSDL_KIND_BLOB) {
		tsdl_text *texts = scratch_new(&batch->room, tsdl_text, column->count);

		for (size_t i = 0; i < column->count; i++) {
			tsdl_value value = field_value(&cursors[i]);

			texts[i] =
				(tsdl_text){ cursors[i].type ? value.as.text : "", value.length };
		}
		column->as.text = texts;
	} else {
		column->as.field = cursors;
	}
}

static void load_column(tsdl_batch *batch, const struct group *group,
			const struct layout_field *field, tsdl_column *column)
{
	const tsdl_type *type = field->type;

	*column = (tsdl_column){
		.count = group->count, .kind = type->kind, .type = type, .path = field->path
	};
	if (leaf_is_number(field)) {
		uint64_t *values = scratch_new(&batch->room, uint64_t, group->count);

		column_values(group, field, values);
		column->as.uint = values;
	} else if (leaf_is_text(field)) {
		tsdl_text *texts = scratch_new(&batch->room, tsdl_text, group->count);

		column_texts(group, field, texts);
		column->as.text = texts;
	} else if (!is_array_of_numbers(type) || !type->element->is_plain ||
		   !load_plain_arrays(batch, group, field, column)) {
		tsdl_field *cursors = scratch_new(&batch->room, tsdl_field, group->count);

		column_cursors(batch, group, field, cursors);
		take_from_cursors(batch, cursors, column);
	}
}

static void follow_column(tsdl_batch *batch, const struct group *group, const tsdl_path *path,
			  tsdl_column *column)
{
	tsdl_field *cursors = scratch_new(&batch->room, tsdl_field, group->count);
	bool may_be_absent = false;

	*column = (tsdl_column){ .count = group->count,
				 .kind = path->type->kind,
				 .type = path->type };
	column_follow(batch, group, path, cursors);
	for (size_t i = 0; i < path->step_count; i++)
		may_be_absent |= path->steps[i].parent != TSDL_KIND_STRUCT &&
				 path->steps[i].parent != TSDL_KIND_UNION;
	if (may_be_absent) {
		bool *is_present = scratch_new(&batch->room, bool, group->count);

		for (size_t i = 0; i < group->count; i++)
			is_present[i] = cursors[i].type;
		column->is_present = is_present;
	}
	take_from_cursors(batch, cursors, column);
}

const tsdl_column *tsdl_batch_column(tsdl_batch *batch, size_t group, const char *path)
{
	const struct group *own = group_at(batch, group);
	const tsdl_path *resolved =
		own ? path_cache_find(&batch->viewer.event.paths, own->event_class, path) : NULL;

	if (!resolved)
		return NULL;
	tsdl_column *column = scratch_new(&batch->room, tsdl_column, 1);
	size_t taken = 0;
	const struct layout_field *field = resolved->scope > TSDL_SCOPE_EVENT_HEADER
						   ? layout_find(own->layout, resolved, &taken)
						   : NULL;

	if (field && taken == resolved->step_count) {
		load_column(batch, own, field, column);
	} else {
		follow_column(batch, own, resolved, column);
		column->path = scratch_copy(&batch->room, path, strlen(path) + 1);
	}
	return column;
}

const tsdl_column *tsdl_batch_columns(tsdl_batch *batch, size_t group, size_t *count)
{
	const struct group *own = group_at(batch, group);

	*count = own ? own->layout->leaf_count : 0;
	if (!own)
		return NULL;
	tsdl_column *columns = scratch_new(&batch->room, tsdl_column, *count);

	for (size_t i = 0; i < own->layout->leaf_count; i++)
		load_column(batch, own, own->layout->leaves[i], &columns[i]);
	return columns;
}
