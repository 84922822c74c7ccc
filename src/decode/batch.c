#include "decode/batch.h"

/* The copy of some rows of one block. */
struct kept_rows {
	struct block block;
	const uint64_t *original_tape;
};

/* The rows of one class so far. All is zero between batches, but `usual_count`. */
struct pile {
	struct group_row *rows;
	uint32_t *indexes;
	uint32_t count, capacity;
	uint32_t usual_count;
};

void batch_init(tsdl_batch *batch)
{
	*batch = (tsdl_batch){
		.rows = g_new(struct timed_row, MOST_BATCH_ROWS),
		.groups = g_array_new(FALSE, FALSE, sizeof(struct group)),
		.piles = g_array_new(FALSE, TRUE, sizeof(struct pile)),
	};
	row_event_init(&batch->viewer);
	view_init(&batch->lender, &batch->serial);
}

void batch_clear(tsdl_batch *batch)
{
	g_free(batch->rows);
	g_free(batch->computed);
	g_array_unref(batch->groups);
	g_array_unref(batch->piles);
	scratch_clear(&batch->room);
	event_clear(&batch->viewer.event);
	view_clear(&batch->lender);
}

void batch_reset(tsdl_batch *batch)
{
	batch->count = batch->kept_bytes = 0;
	batch->times = NULL;
	batch->serial++;
	g_array_set_size(batch->groups, 0);
	scratch_reset(&batch->room);
}

static void *keep_bytes(tsdl_batch *batch, const void *bytes, size_t size)
{
	batch->kept_bytes += size;
	return scratch_copy(&batch->room, bytes, size);
}

static struct kept_rows *keep_rows(tsdl_batch *batch, const struct row *first,
				   const struct row *last)
{
	struct kept_rows *kept = scratch_new(&batch->room, struct kept_rows, 1);
	struct view view = row_view(first);
	uint64_t first_byte = first->start / 8;
	const void *bytes = keep_bytes(batch, view_bytes(&view, first->start),
				       (last->end + 7) / 8 - first_byte);

	batch->kept_bytes += sizeof(tsdl_packet) + row_packet(first)->header_end / 8;
	kept->original_tape = first->tape;
	kept->block = (struct block){
		.base = (uintptr_t)bytes - (uintptr_t)first_byte,
		.packet = packet_keep(first->block->packet, &batch->room, &batch->lender),
		.has_times = first->block->has_times,
		.tape = keep_bytes(batch, first->tape,
				   (last[1].tape - first->tape) * sizeof *first->tape),
	};
	return kept;
}

/* Marks the last row of each block. False if the rows fill too little of what lies between them. */
static bool mark_blocks(const struct timed_row *begin, const struct timed_row *end)
{
	size_t spanned = 0;

	for (const struct timed_row *timed = begin; timed < end; timed++) {
		struct block *block = (struct block *)timed->row->block;

		spanned += block->last_kept ? (size_t)(timed->row - block->last_kept) : 1;
		block->last_kept = timed->row;
	}
	if (2 * spanned <= 5 * (size_t)(end - begin))
		return true;
	for (const struct timed_row *timed = begin; timed < end; timed++)
		((struct block *)timed->row->block)->last_kept = NULL;
	return false;
}

bool batch_keep(tsdl_batch *batch, size_t first)
{
	struct timed_row *begin = batch->rows + first, *end = batch->rows + batch->count;

	if (end[-1].row->block->is_large || !mark_blocks(begin, end))
		return false;
	struct row *copy = scratch_new(&batch->room, struct row, end - begin);

	for (struct timed_row *timed = begin; timed < end; timed++, copy++) {
		const struct row *row = timed->row;
		struct block *block = (struct block *)row->block;

		if (G_UNLIKELY(block->last_kept))
			block->kept = keep_rows(batch, row, g_steal_pointer(&block->last_kept));
		*copy = *row;
		copy->block = &block->kept->block;
		copy->tape = block->kept->block.tape + (row->tape - block->kept->original_tape);
		timed->row = copy;
	}
	return true;
}

/* Makes room for one more row of a class, and opens its group if that is the first. */
static NEVER_INLINE struct pile *grow_pile(tsdl_batch *batch, const struct program *program)
{
	if (program->class_index >= batch->piles->len)
		g_array_set_size(batch->piles, program->class_index + 1);

	struct pile *pile = &g_array_index(batch->piles, struct pile, program->class_index);
	struct pile old = *pile;

	pile->capacity = MIN(2 * MAX(old.count, old.usual_count) + 2, batch->count);
	pile->rows = scratch_new(&batch->room, struct group_row, pile->capacity);
	pile->indexes = scratch_new(&batch->room, uint32_t, pile->capacity);
	if (old.count) {
		memcpy(pile->rows, old.rows, old.count * sizeof *old.rows);
		memcpy(pile->indexes, old.indexes, old.count * sizeof *old.indexes);
	} else {
		struct group group = { .event_class = program->event_class,
				       .layout = program_layout(program) };

		g_array_append_val(batch->groups, group);
	}
	return pile;
}

static void make_groups(tsdl_batch *batch)
{
	const struct timed_row *rows = batch->rows;
	const GArray *piles = batch->piles;

	for (uint32_t i = 0, count = batch->count; i < count; i++) {
		const struct row *row = rows[i].row;
		size_t index = row->program->class_index;
		struct pile *pile =
			index < piles->len ? &g_array_index(piles, struct pile, index) : NULL;
		struct view view = row_view(row);

		if (G_UNLIKELY(!pile || pile->count == pile->capacity))
			pile = grow_pile(batch, row->program);

		uint32_t place = pile->count++;

		pile->rows[place] =
			(struct group_row){ view_bytes(&view, row->tape[FIRST_RUN_SLOT]), row };
		pile->indexes[place] = i;
	}
	for (guint i = 0; i < batch->groups->len; i++) {
		struct group *group = &g_array_index(batch->groups, struct group, i);
		struct pile *pile = &g_array_index(piles, struct pile, group->event_class->index);

		group->count = pile->count;
		group->rows = pile->rows;
		group->indexes = pile->indexes;
		*pile = (struct pile){ .usual_count = pile->count };
	}
}

const struct group *batch_groups(tsdl_batch *batch, size_t *count)
{
	if (!batch->groups->len)
		make_groups(batch);
	*count = batch->groups->len;
	return (const struct group *)batch->groups->data;
}

const struct view *batch_view(tsdl_batch *batch, const struct row *row)
{
	struct view *view = scratch_new(&batch->room, struct view, 1);

	*view = row_view(row);
	view->lender = &batch->lender;
	return view;
}
