#include "export/csv/rows.h"

#include "base/digits.h"
#include "export/csv/quoting.h"
#include "export/lines/json_value.h"
#include "export/tables/cells.h"

enum {
	COPY_BLOCK = 32,
	COMMA_BLOCK = 16,
	EIGHT_DIGITS = 100000000,
	/* For a number or a short text, and for what is scribbled after it. */
	CELL_ROOM = SHORT_CELL + COPY_BLOCK,
	KNOWN_CELL_BITS = 8,
	LONGEST_KNOWN_CELL = 1024
};

/* Text that rows repeat: a type's labels for a value, or the names of a trace and a stream. */
struct known_cell {
	const void *source;
	uint64_t value;
	char *text; /* padded */
	size_t length;
};

struct row_writer {
	bool is_verbatim;
	struct buffer scratch, cell;
	const tsdl_batch *batch;
	size_t index;             /* of the current row in it */
	tsdl_field *inner_fields; /* of the current event, by number */
	size_t inner_capacity;
	uint64_t round_time; /* the last time, with its last eight digits zero */
	char leading_digits[DIGITS_ROOM];
	size_t leading_length;
	struct known_cell known[1 << KNOWN_CELL_BITS];
};

struct row_writer *row_writer_new(bool is_verbatim)
{
	struct row_writer *writer = g_new0(struct row_writer, 1);

	writer->is_verbatim = is_verbatim;
	buffer_init(&writer->scratch, NULL, 0);
	buffer_init(&writer->cell, NULL, 0);
	return writer;
}

void row_writer_free(struct row_writer *writer)
{
	for (size_t i = 0; i < G_N_ELEMENTS(writer->known); i++)
		g_free(writer->known[i].text);
	buffer_clear(&writer->scratch);
	buffer_clear(&writer->cell);
	g_free(writer->inner_fields);
	g_free(writer);
}

static void put_value(struct buffer *out, const tsdl_field *field, bool is_verbatim)
{
	size_t size;

	if (field->kind == TSDL_KIND_STRING) {
		const char *text = tsdl_field_string(field, &size);

		put_csv_text(out, text, size, is_verbatim);
	} else if (field->kind == TSDL_KIND_BLOB) {
		const uint8_t *bytes = tsdl_field_bytes(field, &size);

		if (size)
			put_hex_bytes(out, bytes, size);
		else
			buffer_puts(out, "\"\"");
	} else if (field->kind == TSDL_KIND_BOOLEAN) {
		buffer_puts(out, tsdl_field_bool(field) ? "true" : "false");
	} else if (kind_is_number(field->kind)) {
		put_decimal(out, field);
	}
}

static void put_field(struct row_writer *writer, struct buffer *out, enum cell_form form,
		      const tsdl_field *field)
{
	struct buffer *scratch = buffer_reuse(&writer->scratch);

	if (form == CELL_JSON) {
		put_json_value(scratch, field);
	} else if (form != CELL_LABELS) {
		put_value(out, field, writer->is_verbatim);
		return;
	} else if (!put_labels(scratch, field)) {
		return;
	}
	put_csv_text(out, scratch->begin, buffer_size(scratch), writer->is_verbatim);
	if (scratch->errno_value)
		out->errno_value = scratch->errno_value;
}

static ALWAYS_INLINE char *put_padded(struct buffer *out, char *next, const char *text,
				      size_t length)
{
	if (G_UNLIKELY(length > COPY_BLOCK)) {
		out->next = next;
		buffer_put(out, text, length);
		return out->next;
	}
	next = buffer_reserve_at(out, next, COPY_BLOCK);
	return (char *)memcpy(next, text, COPY_BLOCK) + length;
}

/* The one entry that may hold this pair. */
static ALWAYS_INLINE struct known_cell *known_cell(struct row_writer *writer, const void *source,
						   uint64_t value)
{
	return &writer->known[hash_pair(source, value, KNOWN_CELL_BITS)];
}

/* Writes `writer->cell`, and keeps it for the next time. */
static char *put_and_keep(struct row_writer *writer, struct buffer *out, char *next,
			  const void *source, uint64_t value)
{
	struct known_cell *known = known_cell(writer, source, value);
	size_t length = buffer_size(&writer->cell);

	if (length <= LONGEST_KNOWN_CELL) {
		*known = (struct known_cell){ source, value,
					      g_realloc(known->text, length + COPY_BLOCK), length };
		memcpy(known->text, writer->cell.begin, length);
	}
	return put_padded(out, next, writer->cell.begin, length);
}

static ALWAYS_INLINE char *put_origin(struct row_writer *writer, struct buffer *out, char *next,
				      const struct stream_origin *origin)
{
	const char *trace = origin->trace_name, *file = origin->file_name;
	const struct known_cell *known = known_cell(writer, file, (uintptr_t)trace);

	if (G_LIKELY(known->source == file && known->value == (uintptr_t)trace))
		return put_padded(out, next, known->text, known->length);
	put_csv_text(buffer_reuse(&writer->cell), trace, strlen(trace), writer->is_verbatim);
	buffer_putc(&writer->cell, ',');
	put_csv_text(&writer->cell, file, strlen(file), writer->is_verbatim);
	return put_and_keep(writer, out, next, file, (uintptr_t)trace);
}

static char *put_leaf_labels(struct row_writer *writer, struct buffer *out, char *next,
			     const struct layout_field *leaf, const struct view *view)
{
	uint64_t value = leaf_number(leaf, view);
	const struct known_cell *known = known_cell(writer, leaf->type, value);

	if (G_LIKELY(known->source == leaf->type && known->value == value))
		return put_padded(out, next, known->text, known->length);
	tsdl_field field = leaf_cursor(leaf, view);

	put_field(writer, buffer_reuse(&writer->cell), CELL_LABELS, &field);
	return put_and_keep(writer, out, next, leaf->type, value);
}

static ALWAYS_INLINE char *put_commas(char *next, size_t count)
{
	memset(next, ',', COMMA_BLOCK);
	if (G_UNLIKELY(count > COMMA_BLOCK))
		memset(next, ',', count);
	return next + count;
}

/* Times share their leading digits for 0.1 seconds. */
static ALWAYS_INLINE char *put_time(struct row_writer *writer, char *next, int64_t time)
{
	uint64_t rest = (uint64_t)time - writer->round_time;

	if (G_UNLIKELY(time < EIGHT_DIGITS))
		return put_signed(next, time);
	if (G_UNLIKELY(rest >= EIGHT_DIGITS)) {
		rest = (uint64_t)time % EIGHT_DIGITS;
		writer->round_time = (uint64_t)time - rest;
		writer->leading_length =
			put_unsigned(writer->leading_digits, (uint64_t)time / EIGHT_DIGITS) -
			writer->leading_digits;
	}
	memcpy(next, writer->leading_digits, DIGITS_ROOM / 2);
	return put_eight_digits(next + writer->leading_length, (uint32_t)rest);
}

static void find_children(const struct inner_field *inner, const tsdl_field *field,
			  tsdl_field *found)
{
	bool is_variant = field->kind == TSDL_KIND_VARIANT;

	for (size_t i = 0; i < (is_variant ? 1 : inner->child_count); i++) {
		tsdl_field content = tsdl_field_child(field, inner->children[i].index);
		const struct inner_field *child = &inner->children[is_variant ? content.index : i];

		if (!child->child_count)
			found[child->number] = content;
		else if (content.type)
			find_children(child, &content, found);
	}
}

static void find_inner_fields(struct row_writer *writer, const struct row_form *form,
			      const struct view *const views[SCOPE_COUNT])
{
	if (form->inner_count > writer->inner_capacity) {
		writer->inner_capacity = form->inner_count;
		writer->inner_fields = g_renew(tsdl_field, writer->inner_fields, form->inner_count);
	}
	for (size_t i = 0; i < form->inner_count; i++)
		writer->inner_fields[i].type = NULL;
	for (size_t i = 0; i < form->compound_leaf_count; i++) {
		const struct inner_field *inner = form->compound_leaves[i];
		tsdl_field field = leaf_cursor(inner->leaf, views[inner->leaf->scope]);

		find_children(inner, &field, writer->inner_fields);
	}
}

static void put_cell_without_field(struct row_writer *writer, struct buffer *out,
				   const struct cell *cell)
{
	const struct stream_origin *origin =
		&row_packet(writer->batch->rows[writer->index].row)->origin;
	const char *name = cell->form == CELL_TRACE ? origin->trace_name : origin->file_name;
	struct scalar value =
		cell->computed ? computed_name_read(cell->computed, writer->batch, writer->index)
			       : scalar_of_text(name, strlen(name));

	if (value.kind == SCALAR_TEXT) {
		put_csv_text(out, value.text.bytes, value.text.length, writer->is_verbatim);
	} else if (value.kind != SCALAR_UNKNOWN) {
		buffer_puts(out, value.is_negative ? "-" : "");
		out->next = put_unsigned(buffer_reserve(out, DIGITS_ROOM), value.magnitude);
	}
}

/* For what the loop of put_fields() does not write itself. */
static NEVER_INLINE void put_any_cell(struct row_writer *writer, struct buffer *out,
				      const struct cell *cell, const struct view *view)
{
	const struct layout_field *leaf = cell->source;

	if (cell->form >= CELL_COMPUTED) {
		put_cell_without_field(writer, out, cell);
	} else if (cell->form == CELL_TEXT || cell->form == CELL_SYMBOL) {
		tsdl_text text =
			leaf ? leaf_text(leaf, view)
			     : computed_symbol_text(&writer->batch->computed[writer->index],
						    cell->symbol);

		put_csv_text(out, text.bytes, text.length, writer->is_verbatim);
	} else if (leaf && cell->form == CELL_LABELS && leaf_is_number(leaf)) {
		out->next = put_leaf_labels(writer, out, out->next, leaf, view);
	} else {
		tsdl_field field =
			leaf ? leaf_cursor(leaf, view) : writer->inner_fields[cell->inner_number];

		if (field.type)
			put_field(writer, out, cell->form, &field);
	}
}

static ALWAYS_INLINE char *put_fields(struct row_writer *writer, struct buffer *out, char *next,
				      const struct row_form *form,
				      const struct view *const views[SCOPE_COUNT])
{
	size_t room = form->column_count + (form->cell_count + 1) * CELL_ROOM;
	const struct cell *cell = form->cells;

	next = buffer_reserve_at(out, next, room);
	for (size_t left = form->cell_count; left; left--, cell++) {
		const struct view *view = views[cell->scope];
		size_t length = 0;

		next = put_commas(next, cell->commas);
		if (cell->form == CELL_UNSIGNED) {
			next = put_unsigned(next, leaf_number(cell->source, view));
		} else if (cell->form == CELL_SIGNED) {
			next = put_signed(next, (int64_t)leaf_number(cell->source, view));
		} else if (cell->form == CELL_TEXT &&
			   (length = try_plain_cell(next, leaf_text_room(cell->source, view)))) {
			next += length;
		} else {
			out->next = next;
			put_any_cell(writer, out, cell, view);
			next = buffer_reserve(out, room);
		}
	}
	return put_commas(next, form->last_commas);
}

bool put_csv_rows(struct row_writer *writer, const struct row_form *form, tsdl_batch *batch,
		  const struct group *group, struct buffer *out, size_t limit, size_t *ends)
{
	const struct view *views[SCOPE_COUNT] = { 0 };

	writer->batch = batch;
	for (size_t i = 0; i < group->count; i++) {
		size_t start = buffer_size(out);

		if (G_UNLIKELY(start > limit))
			return false;
		const tsdl_event *event = batch_event(batch, group->indexes[i]);
		char *next = buffer_reserve(out, DIGITS_ROOM);
		int64_t time;

		views[TSDL_SCOPE_PACKET_CONTEXT] = &event->packet->context;
		if (form->shows_header)
			views[TSDL_SCOPE_EVENT_HEADER] = event_view(event, TSDL_SCOPE_EVENT_HEADER);
		views[TSDL_SCOPE_COMMON_CONTEXT] = views[TSDL_SCOPE_EVENT_CONTEXT] =
			views[TSDL_SCOPE_PAYLOAD] = &event->body;
		if (form->inner_count)
			find_inner_fields(writer, form, views);
		if (G_LIKELY(form->name)) {
			if (event_time(event, &time))
				next = put_time(writer, next, time);
			next = put_padded(out, next, form->name, form->name_length);
			next = put_origin(writer, out, next, &event->packet->origin);
		}
		writer->index = group->indexes[i];
		next = put_fields(writer, out, next, form, views);
		/* Readers skip an empty line, which a single column could give. */
		if (G_UNLIKELY(next == out->begin + start))
			next = g_stpcpy(next, "\"\"");
		*next++ = '\r';
		*next++ = '\n';
		out->next = next;
		ends[i] = buffer_size(out);
	}
	return true;
}
