#include "decode/column.h"

/* Constant members of `load` give each common case a loop of its own, without needless steps. */
static ALWAYS_INLINE void load_from_first_run(const struct group *group, size_t byte,
					      struct number_load load, unsigned width,
					      uint8_t *restrict out)
{
	const struct group_row *rows = group->rows;

#pragma GCC unroll 8
	for (size_t i = 0, count = group->count; i < count; i++)
		store_low_bytes(out + i * width, width,
				load_number(&load, rows[i].first_run + byte));
}

static ALWAYS_INLINE void load_numbers(const struct group *group, const struct layout_field *leaf,
				       unsigned width, uint8_t *restrict out)
{
	const struct layout_field own = *leaf;
	struct number_load load = own.number;

	if (own.load != LOAD_NUMBER) {
		for (size_t i = 0, count = group->count; i < count; i++) {
			struct view view = row_view(group->rows[i].row);

			store_low_bytes(out + i * width, width, leaf_number(&own, &view));
		}
	} else if (load.is_big_endian) {
		load_from_first_run(group, own.byte, load, width, out);
	} else if (load.rotation) {
		load.is_big_endian = false;
		load_from_first_run(group, own.byte, load, width, out);
	} else if (own.type->bits == 8 * width) {
		load_from_first_run(group, own.byte, (struct number_load){ .mask = UINT64_MAX },
				    width, out);
	} else {
		load_from_first_run(group, own.byte,
				    (struct number_load){ load.mask, load.sign, 0, false }, width,
				    out);
	}
}

void column_numbers(const struct group *group, const struct layout_field *leaf, uint64_t *numbers)
{
	load_numbers(group, leaf, sizeof *numbers, (uint8_t *)numbers);
}

void column_narrow_numbers(const struct group *group, const struct layout_field *leaf,
			   unsigned width, void *numbers)
{
	load_numbers(group, leaf, width, numbers);
}

void column_values(const struct group *group, const struct layout_field *leaf, uint64_t *values)
{
	column_numbers(group, leaf, values);
	for (size_t i = 0; leaf->load == LOAD_OTHER_NUMBER && i < group->count; i++)
		values[i] = number_to_value(leaf->type, values[i]);
}

static ALWAYS_INLINE void load_short_texts(const struct group *group, size_t byte, unsigned size,
					   tsdl_text *restrict texts)
{
	const struct group_row *rows = group->rows;

#pragma GCC unroll 4
	for (size_t i = 0, count = group->count; i < count; i++) {
		const uint8_t *bytes = rows[i].first_run + byte;

		texts[i] = (tsdl_text){ (const char *)bytes, short_text_length(bytes, size) };
	}
}

void column_texts(const struct group *group, const struct layout_field *leaf, tsdl_text *texts)
{
	const struct layout_field own = *leaf;
	unsigned size = (unsigned)own.type->length;

	if (own.load != LOAD_SHORT_TEXT) {
		for (size_t i = 0, count = group->count; i < count; i++) {
			struct view view = row_view(group->rows[i].row);

			texts[i] = leaf_text(&own, &view);
		}
	} else if (size >
		   16) { /* NOLINT(bugprone-branch-clone): each knows how many loads it needs */
		load_short_texts(group, own.byte, size, texts);
	} else {
		load_short_texts(group, own.byte, size, texts);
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
