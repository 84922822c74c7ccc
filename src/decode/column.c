#include "decode/column.h"

/* The constant arguments give each common case a loop of its own, without branches. */
static ALWAYS_INLINE void load_from_first_run(const struct group *group,
					      const struct layout_field *leaf, bool is_big_endian,
					      bool is_rotated, uint64_t *restrict numbers)
{
	const struct group_row *rows = group->rows;
	struct number_load load = leaf->number;
	size_t byte = leaf->node.offset / 8;

	load.is_big_endian = is_big_endian;
	load.rotation = is_rotated ? load.rotation : 0;
#pragma GCC unroll 4
	for (size_t i = 0, count = group->count; i < count; i++)
		numbers[i] = load_number(&load, rows[i].first_run + byte);
}

void column_numbers(const struct group *group, const struct layout_field *leaf, uint64_t *numbers)
{
	if (leaf->load != LOAD_NUMBER || leaf->node.slot != FIRST_RUN_SLOT) {
		const struct layout_field own = *leaf;

		for (size_t i = 0, count = group->count; i < count; i++) {
			struct view view = row_view(group->rows[i].row);

			numbers[i] = leaf_number(&own, &view);
		}
	} else if (leaf->number.is_big_endian) {
		load_from_first_run(group, leaf, true, true, numbers);
	} else if (leaf->number.rotation) {
		load_from_first_run(group, leaf, false, true, numbers);
	} else {
		load_from_first_run(group, leaf, false, false, numbers);
	}
}

void column_values(const struct group *group, const struct layout_field *leaf, uint64_t *values)
{
	column_numbers(group, leaf, values);
	for (size_t i = 0; leaf->load == LOAD_OTHER_NUMBER && i < group->count; i++)
		values[i] = number_to_value(leaf->type, values[i]);
}

void column_texts(const struct group *group, const struct layout_field *leaf, tsdl_text *texts)
{
	const struct group_row *rows = group->rows;
	size_t count = group->count;

	if (leaf->load == LOAD_FIXED_TEXT && leaf->node.slot == FIRST_RUN_SLOT) {
		size_t byte = leaf->node.offset / 8, size = leaf->type->length;

		for (size_t i = 0; i < count; i++) {
			const uint8_t *bytes = rows[i].first_run + byte;

			texts[i] = (tsdl_text){ (const char *)bytes, text_length(bytes, size) };
		}
		return;
	}
	for (size_t i = 0; i < count; i++) {
		struct view view = row_view(rows[i].row);

		texts[i] = leaf_text(leaf, &view);
	}
}

void column_cursors(tsdl_batch *batch, const struct group *group, const struct layout_field *field,
		    tsdl_field *cursors)
{
	for (size_t i = 0; i < group->count; i++)
		cursors[i] = leaf_cursor(field, batch_view(batch, group->rows[i].row));
}

/* A header's tape is made on demand, in the event that shows the row, so it has to be copied. */
static const struct view *keep_header(tsdl_batch *batch, size_t index)
{
	const struct view *header = event_view(batch_event(batch, index), TSDL_SCOPE_EVENT_HEADER);
	struct view *view = scratch_new(&batch->room, struct view, 1);

	*view = (struct view){ .base = header->base,
			       .tape = scratch_new(&batch->room, uint64_t, header->tape_used),
			       .program = header->program,
			       .lender = &batch->lender };
	memcpy(view->tape, header->tape, header->tape_used * sizeof *view->tape);
	return view;
}

void column_follow(tsdl_batch *batch, const struct group *group, const tsdl_path *path,
		   tsdl_field *cursors)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct row *row = group->rows[i].row;
		const struct view *view = path->scope > TSDL_SCOPE_EVENT_HEADER
						  ? batch_view(batch, row)
					  : path->scope == TSDL_SCOPE_EVENT_HEADER
						  ? keep_header(batch, group->indexes[i])
						  : packet_view(row_packet(row), path->scope);

		cursors[i] = view_follow(view, path);
	}
}
