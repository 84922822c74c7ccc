#include "export/arrow/piece.h"

#include "export/arrow/rows.h"

enum {
	/* Of several rows. A few bytes of a trace can stand for any amount of Arrow. */
	LARGEST_PIECE = 4 << 20,
	MOST_KEPT_BYTES = 4 * LARGEST_PIECE,
	MOST_KEPT_TEXT_BYTES = 64 << 10
};

/* The rows of one table. */
struct part {
	struct table *table;
	size_t first_vector;
	size_t class_count;
	size_t count, stored, appended;
	const uint32_t *indexes; /* of its rows in the batch */
};

struct piece *piece_new(void)
{
	struct piece *piece = g_new0(struct piece, 1);

	routing_init(&piece->routing);
	filling_init(&piece->filling);
	piece->parts = g_array_new(FALSE, TRUE, sizeof(struct part));
	piece->vectors = g_array_new(FALSE, TRUE, sizeof(struct vector));
	g_array_set_clear_func(piece->vectors, (GDestroyNotify)vector_clear);
	piece->indexes = g_new(uint32_t, MOST_BATCH_ROWS);
	return piece;
}

void piece_free(struct piece *piece)
{
	routing_clear(&piece->routing);
	filling_clear(&piece->filling);
	g_array_unref(piece->parts);
	g_array_unref(piece->vectors);
	g_free(piece->indexes);
	g_free(piece);
}

static struct part *part_at(const struct piece *piece, size_t index)
{
	return &g_array_index(piece->parts, struct part, index);
}

static struct vector *vectors_of(const struct piece *piece, const struct part *part)
{
	return &g_array_index(piece->vectors, struct vector, part->first_vector);
}

/* Vectors and texts serve batch after batch, unless unusual rows have made them large. */
static void shed_memory(struct piece *piece)
{
	struct filling *filling = &piece->filling;
	size_t size = 0;

	for (guint i = 0; i < piece->vectors->len; i++)
		size += vector_memory_size(&g_array_index(piece->vectors, struct vector, i));
	if (size > MOST_KEPT_BYTES)
		g_array_set_size(piece->vectors, 0);
	if (filling->texts.size > MOST_KEPT_TEXT_BYTES)
		filling_forget_texts(filling);
	buffer_shrink(&filling->scratch, MOST_KEPT_TEXT_BYTES);
}

static void make_parts(struct piece *piece)
{
	const GPtrArray *tables = piece->routing.tables;
	size_t used = 0;

	g_array_set_size(piece->parts, tables->len);
	for (guint i = 0; i < tables->len; i++) {
		struct table *table = tables->pdata[i];

		*part_at(piece, i) = (struct part){ .table = table, .first_vector = used };
		if (used + table->columns->len > piece->vectors->len)
			g_array_set_size(piece->vectors, (guint)used + table->columns->len);
		for (guint number = 0; number < table->columns->len; number++) {
			const struct column *column = table->columns->pdata[number];

			vector_reset(&g_array_index(piece->vectors, struct vector, used++),
				     column->width, column_has_offsets(column));
		}
	}
	for (guint i = 0; i < piece->routing.groups->len; i++) {
		const struct routed_group *routed = routed_group(&piece->routing, i);
		struct part *part = part_at(piece, routed->table_number);

		part->class_count++;
		part->count += routed->group.count;
		part->indexes = routed->group.indexes;
	}
}

static void store_in_part(struct piece *piece, tsdl_batch *batch, struct part *part,
			  const struct binding *binding, struct group rows)
{
	piece->filling.vectors = vectors_of(piece, part);
	store_rows(binding, batch, &rows, part->stored, &piece->filling);
	part->stored += rows.count;
}

/* A row of a table that has several classes. */
struct mixed_row {
	const struct routed_group *owner;
	struct group_row row;
};

/* The rows of such a table, as they are put back in order. */
struct merged_rows {
	struct group group;
	const struct binding *binding; /* of those that are not yet stored */
};

static void store_merged(struct piece *piece, tsdl_batch *batch, struct part *part,
			 const struct merged_rows *merged)
{
	if (merged->binding)
		store_in_part(piece, batch, part, merged->binding,
			      group_range(merged->group, part->stored, merged->group.count));
}

/* By index in the batch; the others have no owner. */
static struct mixed_row *list_mixed_rows(const struct piece *piece)
{
	struct mixed_row *rows = g_new0(struct mixed_row, piece->end);

	for (guint i = 0; i < piece->routing.groups->len; i++) {
		const struct routed_group *routed = routed_group(&piece->routing, i);
		const struct group *group = &routed->group;

		if (part_at(piece, routed->table_number)->class_count == 1)
			continue;
		for (size_t row = 0; row < group->count; row++)
			rows[group->indexes[row]] = (struct mixed_row){ routed, group->rows[row] };
	}
	return rows;
}

/* Where classes share a table, their rows are stored in runs: as far as one binding goes on. */
static void store_mixed_parts(struct piece *piece, tsdl_batch *batch)
{
	g_autofree struct mixed_row *mixed = list_mixed_rows(piece);
	g_autofree struct merged_rows *tables = g_new0(struct merged_rows, piece->parts->len);
	g_autofree struct group_row *rows = g_new(struct group_row, piece->end);

	for (size_t i = 0, used = 0; i < piece->parts->len; used += part_at(piece, i++)->count) {
		tables[i].group =
			(struct group){ .rows = rows + used, .indexes = piece->indexes + used };
		if (part_at(piece, i)->class_count > 1)
			part_at(piece, i)->indexes = tables[i].group.indexes;
	}
	for (size_t index = piece->next; index < piece->end; index++) {
		const struct routed_group *owner = mixed[index].owner;

		if (!owner)
			continue;
		struct merged_rows *merged = &tables[owner->table_number];

		if (merged->binding != owner->form)
			store_merged(piece, batch, part_at(piece, owner->table_number), merged);
		merged->binding = owner->form;
		merged->group.rows[merged->group.count] = mixed[index].row;
		merged->group.indexes[merged->group.count++] = (uint32_t)index;
	}
	for (guint i = 0; i < piece->parts->len; i++)
		store_merged(piece, batch, part_at(piece, i), &tables[i]);
}

static bool try_to_fill(struct piece *piece, struct router *router, tsdl_batch *batch, size_t count)
{
	struct filling *filling = &piece->filling;
	size_t room = count == 1 ? LARGEST_BATCH : LARGEST_PIECE;

	shed_memory(piece);
	piece->end = route_rows(&piece->routing, router, batch, piece->next, piece->next + count);
	make_parts(piece);
	filling->room = room;
	filling->refusal = REFUSED_NOTHING;
	for (guint i = 0; i < piece->routing.groups->len; i++) {
		const struct routed_group *routed = routed_group(&piece->routing, i);
		struct part *part = part_at(piece, routed->table_number);

		if (part->class_count == 1)
			store_in_part(piece, batch, part, routed->form, routed->group);
	}
	if (routing_mixes_classes(&piece->routing))
		store_mixed_parts(piece, batch);
	piece->size = room - filling->room;
	return !filling->refusal;
}

void piece_fill(struct piece *piece, struct router *router, tsdl_batch *batch, size_t begin)
{
	size_t count =
		next_piece_rows(batch, begin, piece->row_count, piece->size > LARGEST_PIECE / 2);

	piece->next = begin;
	/* Halving also finds the one row that is to blame for a refusal. */
	while (count && !try_to_fill(piece, router, batch, count))
		count /= 2;
	if (!count)
		piece->end = begin;
	piece->row_count = piece->end - begin;
}

static struct excerpt excerpt_before(const struct piece *piece, const struct part *part, size_t end)
{
	size_t first = part->appended;

	return (struct excerpt){ vectors_of(piece, part), &piece->filling.texts, first,
				 count_indexes_below(part->indexes + first, part->count - first,
						     end) };
}

static bool stays_below(const struct piece *piece, size_t end, size_t limit)
{
	uint64_t size = 0;

	/*
	 * Mostly all of it would fit, even if each column were a dictionary that lacks all texts.
	 */
	if (piece->size + (uint64_t)piece->vectors->len * piece->filling.texts.size < limit)
		return true;
	for (guint i = 0; i < piece->parts->len && size < limit; i++) {
		const struct part *part = part_at(piece, i);
		struct excerpt excerpt = excerpt_before(piece, part, end);

		if (excerpt.count)
			size += excerpt_size_bound(part->table, excerpt);
	}
	return size < limit;
}

/* The end of the next step. */
static size_t choose_end(const struct piece *piece, struct append_limits limits)
{
	size_t end = piece->end;

	for (guint i = 0; i < piece->parts->len; i++) {
		const struct part *part = part_at(piece, i);
		size_t lacking = limits.table_rows - part->table->row_count;

		if (lacking <= part->count - part->appended)
			end = MIN(end, part->indexes[part->appended + lacking - 1] + (size_t)1);
	}
	/* What dictionaries add is only known afterwards, so the last rows go one by one. */
	size_t count = end - piece->next;

	while (count > 1 && !stays_below(piece, piece->next + count, limits.bytes))
		count /= 2;
	return piece->next + count;
}

size_t piece_append(struct piece *piece, struct append_limits limits,
		    struct renumbering *renumbering, struct table **full)
{
	size_t end = choose_end(piece, limits), size = 0;

	for (guint i = 0; i < piece->parts->len; i++) {
		struct part *part = part_at(piece, i);
		struct excerpt excerpt = excerpt_before(piece, part, end);

		if (!excerpt.count)
			continue;
		size += table_append(part->table, excerpt, renumbering);
		part->appended += excerpt.count;
		if (part->table->row_count == limits.table_rows)
			*full = part->table;
	}
	piece->next = end;
	return size;
}
