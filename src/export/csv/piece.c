#include "export/csv/piece.h"

#include "export/tables/cells.h"

enum {
	/* Beyond this no row is begun. A few bytes of a trace can stand for any amount of text. */
	LARGEST_PIECE = 2 << 20,
	MOST_KEPT_BYTES = 4 * LARGEST_PIECE,
	COPY_BLOCK = READ_PADDING
};

struct row_text {
	const char *bytes;
	size_t length;
	char **next; /* in the text of its table */
};

struct csv_piece *csv_piece_new(bool is_verbatim)
{
	struct csv_piece *piece = g_new0(struct csv_piece, 1);

	routing_init(&piece->routing);
	piece->texts = g_array_new(FALSE, TRUE, sizeof(tsdl_text));
	piece->writer = row_writer_new(is_verbatim);
	buffer_init(&piece->by_class, NULL, 0);
	buffer_init(&piece->in_order, NULL, 0);
	piece->row_ends = g_new(size_t, MOST_BATCH_ROWS);
	piece->rows = g_new(struct row_text, MOST_BATCH_ROWS);
	return piece;
}

void csv_piece_free(struct csv_piece *piece)
{
	routing_clear(&piece->routing);
	g_array_unref(piece->texts);
	row_writer_free(piece->writer);
	buffer_clear(&piece->by_class);
	buffer_clear(&piece->in_order);
	g_free(piece->row_ends);
	g_free(piece->rows);
	g_free(piece);
}

static bool write_by_class(struct csv_piece *piece, tsdl_batch *batch)
{
	struct buffer *out = buffer_reuse(&piece->by_class);
	size_t *ends = piece->row_ends;

	for (guint i = 0; i < piece->routing.groups->len; i++) {
		const struct routed_group *routed = routed_group(&piece->routing, i);

		if (!put_csv_rows(piece->writer, routed->form, batch, &routed->group, out,
				  LARGEST_PIECE, ends))
			return false;
		ends += routed->group.count;
	}
	return true;
}

/* The result is complete if each table has one class. Otherwise only its lengths are right. */
static void measure_texts(struct csv_piece *piece)
{
	size_t start = 0, row_count = 0;

	g_array_set_size(piece->texts, 0);
	g_array_set_size(piece->texts, piece->routing.tables->len);
	for (guint i = 0; i < piece->routing.groups->len; i++) {
		const struct routed_group *routed = routed_group(&piece->routing, i);
		tsdl_text *text = &g_array_index(piece->texts, tsdl_text, routed->table_number);

		row_count += routed->group.count;
		text->bytes = piece->by_class.begin + start;
		text->length += piece->row_ends[row_count - 1] - start;
		start = piece->row_ends[row_count - 1];
	}
}

static void list_rows(struct csv_piece *piece, char **nexts)
{
	const size_t *end = piece->row_ends;
	size_t start = 0;

	for (guint i = 0; i < piece->routing.groups->len; i++) {
		const struct routed_group routed = *routed_group(&piece->routing, i);

		for (size_t row = 0; row < routed.group.count; row++, start = *end++)
			piece->rows[routed.group.indexes[row]] =
				(struct row_text){ piece->by_class.begin + start, *end - start,
						   &nexts[routed.table_number] };
	}
}

/* Rows are copied in whole blocks, so a gap follows each table's text. */
static void put_in_order(struct csv_piece *piece)
{
	guint count = piece->texts->len;
	g_autofree char **nexts = g_new(char *, count);
	char *next = buffer_reserve(buffer_reuse(&piece->in_order),
				    piece->size + (size_t)count * COPY_BLOCK);

	for (guint i = 0; i < count; i++) {
		tsdl_text *text = &g_array_index(piece->texts, tsdl_text, i);

		text->bytes = nexts[i] = next;
		next += text->length + COPY_BLOCK;
	}
	list_rows(piece, nexts);
	for (size_t i = piece->begin, end = piece->end; i < end; i++) {
		struct row_text row = piece->rows[i];
		char *to = *row.next;

		for (size_t done = 0; done < row.length; done += COPY_BLOCK)
			memcpy(to + done, row.bytes + done, COPY_BLOCK);
		*row.next = to + row.length;
	}
}

void csv_piece_fill(struct csv_piece *piece, struct router *router, tsdl_batch *batch, size_t begin)
{
	size_t count = next_piece_rows(batch, begin, piece->end - piece->begin,
				       piece->size > LARGEST_PIECE / 2);

	buffer_shrink(&piece->by_class, MOST_KEPT_BYTES);
	buffer_shrink(&piece->in_order, MOST_KEPT_BYTES);
	piece->begin = begin;
	do {
		piece->end = route_rows(&piece->routing, router, batch, begin, begin + count);
		count /= 2;
	} while (!write_by_class(piece, batch));
	piece->size = buffer_size(&piece->by_class);
	piece->errno_value = piece->by_class.errno_value;
	if (piece->errno_value)
		return;
	measure_texts(piece);
	if (routing_mixes_classes(&piece->routing))
		put_in_order(piece);
}
