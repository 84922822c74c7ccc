/* Sends each event to its table, and decides when a batch is delivered. */
#include "export/arrow/arrow.h"

#include <tsdl/reader.h>

#include "base/null_handle.h"
#include "export/arrow/delivery.h"
#include "export/arrow/piece.h"
#include "export/arrow/slice_table.h"
#include "export/tables/cells.h"
#include "filter/names.h"
#include "reader/batches.h"
#include "reader/stages.h"

enum {
	DEFAULT_BATCH_ROWS = 1 << 16,
	DEFAULT_BATCH_BYTES = 64 << 20,
	/* Decoded batches are steered towards this, which the second-level cache holds. */
	USUAL_PIECE_BYTES = 512 << 10
};

struct tsdl_arrow {
	tsdl_reader *reader;
	tsdl_arrow_options options;
	GPtrArray *tables;
	GHashTable *tables_by_name;
	size_t known_class_count;
	struct table *only;   /* that a stream delivers */
	struct table *misfit; /* that new metadata has given other fields */
	struct arena bindings;
	struct router router; /* its lock covers the members above, and the laying out of tables */

	/* These are the caller's alone. */
	struct slice_table *slices; /* if set, it fills the only table, and there is no run */
	struct batch_run *run;      /* NULL before the first batch and after the end */
	tsdl_batch *batch;
	struct piece *piece; /* of that batch */
	struct renumbering renumbering;
	size_t size, kept_size; /* of all tables */
	bool has_rows, has_ended;
	size_t drained_count; /* tables, since the end */
	tsdl_error *error;
	char *cancellation;
};

static const char *shown_name(const struct table *table)
{
	return *table->name ? table->name : "(unnamed)";
}

static struct table *find_table(const tsdl_arrow *arrow, const char *name)
{
	g_autofree char *repaired = repaired_copy(name);

	return g_hash_table_lookup(arrow->tables_by_name, repaired);
}

static const char *table_name_for(const tsdl_arrow *arrow, const tsdl_event_class *event_class)
{
	return arrow->options.merged_name ? arrow->options.merged_name : class_name(event_class);
}

static bool is_wanted(const tsdl_arrow *arrow, const struct table *table)
{
	return table && (!arrow->only || table == arrow->only);
}

static void learn_class(tsdl_arrow *arrow, const tsdl_event_class *event_class)
{
	struct table *table = find_table(arrow, table_name_for(arrow, event_class));

	if (!table) {
		table = table_new(repaired_copy(table_name_for(arrow, event_class)),
				  arrow->tables->len);
		table->annotator = reader_annotator(arrow->reader);
		g_ptr_array_add(arrow->tables, table);
		g_hash_table_insert(arrow->tables_by_name, table->name, table);
	}
	if (is_wanted(arrow, table) && !table_add_class(table, event_class, &arrow->options))
		arrow->misfit = table;
}

/* After the first call, only a live source has more, and that is read by the caller's thread. */
static void learn_classes(tsdl_arrow *arrow)
{
	while (!arrow->misfit &&
	       arrow->known_class_count < tsdl_reader_event_class_count(arrow->reader)) {
		const tsdl_event_class *event_class =
			tsdl_reader_event_class(arrow->reader, arrow->known_class_count++);

		/* A filter may leave a table empty, but takes away neither it nor a column. */
		if (selection_names(&arrow->reader->selection, event_class))
			learn_class(arrow, event_class);
	}
}

static struct table_route make_route(void *data, const tsdl_event_class *event_class,
				     const struct layout_field *const roots[SCOPE_COUNT])
{
	tsdl_arrow *arrow = data;

	learn_classes(arrow);
	if (arrow->misfit)
		return (struct table_route){ arrow->misfit, NULL };

	struct table *table = find_table(arrow, table_name_for(arrow, event_class));

	if (!is_wanted(arrow, table))
		return (struct table_route){ 0 };
	table_lay_out(table, &arrow->options);
	return (struct table_route){ table,
				     binding_new(&arrow->bindings, table, event_class, roots) };
}

static bool has_column(tsdl_arrow *arrow, const char *pattern)
{
	for (guint i = 0; i < arrow->tables->len; i++) {
		struct table *table = arrow->tables->pdata[i];

		if (!is_wanted(arrow, table))
			continue;
		table_lay_out(table, &arrow->options);
		if (table_has_column(table, pattern))
			return true;
	}
	return false;
}

static bool check_columns(tsdl_arrow *arrow, tsdl_error **error)
{
	for (const char *const *name = arrow->options.columns; name && *name; name++) {
		if (!arrow->tables->len || has_column(arrow, *name))
			continue;
		g_autofree char *near = name_suggest(arrow->reader->catalog.event_classes, *name);

		if (near && has_column(arrow, near))
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "there is no column '%s'; did you mean '%s'?", *name,
					 near);
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "there is no column '%s'", *name);
	}
	return true;
}

/* One without tables. */
static tsdl_arrow *arrow_new(tsdl_reader *reader, const tsdl_arrow_options *options,
			     tsdl_error **error)
{
	tsdl_arrow_options chosen;

	if (!reader || !options_import(&chosen, sizeof chosen, options, error)) {
		g_clear_pointer(&reader, tsdl_reader_free);
		return NULL;
	}
	chosen.columns = (const char *const *)g_strdupv((char **)chosen.columns);
	chosen.merged_name = g_strdup(chosen.merged_name);
	chosen.batch_rows = chosen.batch_rows ? chosen.batch_rows : DEFAULT_BATCH_ROWS;
	chosen.batch_bytes =
		chosen.batch_bytes ? MIN(chosen.batch_bytes, LARGEST_BATCH) : DEFAULT_BATCH_BYTES;

	tsdl_arrow *arrow = g_new0(tsdl_arrow, 1);

	arrow->reader = reader;
	arrow->options = chosen;
	arrow->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
	arrow->tables_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	router_init(&arrow->router, make_route, arrow);
	return arrow;
}

tsdl_arrow *tsdl_arrow_new(tsdl_reader *reader, const tsdl_arrow_options *options,
			   tsdl_error **error)
{
	tsdl_arrow *arrow = arrow_new(reader, options, error);

	if (!arrow)
		return NULL;
	reader_provide_names(reader, arrow->options.columns);
	learn_classes(arrow);
	if (!check_columns(arrow, error))
		g_clear_pointer(&arrow, tsdl_arrow_free);
	return arrow;
}

tsdl_arrow *tsdl_arrow_new_slices(tsdl_reader *reader, const tsdl_arrow_options *options,
				  const tsdl_slice_pair *pairs, size_t pair_count,
				  tsdl_error **error)
{
	tsdl_arrow *arrow = arrow_new(reader, options, error);

	if (!arrow)
		return NULL;
	struct table *table = table_new(g_strdup("slices"), 0);

	g_ptr_array_add(arrow->tables, table);
	g_hash_table_insert(arrow->tables_by_name, table->name, table);
	arrow->slices = slice_table_new(table, reader, &arrow->options, pairs, pair_count, error);
	if (!arrow->slices)
		g_clear_pointer(&arrow, tsdl_arrow_free);
	return arrow;
}

void tsdl_arrow_free(tsdl_arrow *arrow)
{
	if (!arrow)
		return;
	if (arrow->run)
		batch_run_end(arrow->run, NULL);
	g_clear_pointer(&arrow->slices, slice_table_free);
	g_hash_table_unref(arrow->tables_by_name);
	g_ptr_array_unref(arrow->tables);
	router_clear(&arrow->router);
	arena_clear(&arrow->bindings);
	renumbering_clear(&arrow->renumbering);
	g_strfreev((char **)arrow->options.columns);
	g_free((char *)arrow->options.merged_name);
	tsdl_error_free(arrow->error);
	tsdl_reader_free(arrow->reader);
	g_free(arrow->cancellation);
	g_free(arrow);
}

size_t tsdl_arrow_table_count(const tsdl_arrow *arrow)
{
	return arrow ? arrow->tables->len : 0;
}

const char *tsdl_arrow_table_name(const tsdl_arrow *arrow, size_t table)
{
	return arrow && table < arrow->tables->len
		       ? ((struct table *)arrow->tables->pdata[table])->name
		       : NULL;
}

bool tsdl_arrow_schema(tsdl_arrow *arrow, size_t table, struct ArrowSchema *schema)
{
	if (!arrow || table >= arrow->tables->len)
		return false;
	struct table *chosen = arrow->tables->pdata[table];

	pthread_mutex_lock(&arrow->router.lock);
	table_lay_out(chosen, &arrow->options);
	pthread_mutex_unlock(&arrow->router.lock);
	deliver_schema(chosen->batch, schema);
	schema->flags = 0;
	return true;
}

void tsdl_arrow_cancel(tsdl_arrow *arrow, const char *message)
{
	if (!arrow)
		return;
	if (!arrow->cancellation)
		arrow->cancellation = g_strdup(message);
}

/* For a piece that could not hold its first row. */
static void report_refusal(tsdl_arrow *arrow, const struct piece *piece)
{
	if (piece->routing.refuser) {
		error_set(&arrow->error, CHECK_EXPORT_REFUSED, NULL,
			  "new metadata gives '%s' other fields than its table began with; "
			  "read the trace again",
			  shown_name(piece->routing.refuser));
		return;
	}
	const char *file = tsdl_packet_file(row_packet(arrow->batch->rows[piece->next].row));
	const char *table = shown_name(piece->routing.tables->pdata[0]);
	const char *column = piece->filling.refuser->name;

	if (piece->filling.refusal == REFUSED_VARINT)
		error_set(&arrow->error, CHECK_EXPORT_REFUSED, file,
			  "a value of '%s' in '%s' needs more than 64 bits; set `wide_varints`",
			  column, table);
	else
		error_set(&arrow->error, CHECK_EXPORT_REFUSED, file,
			  "an event '%s' needs more than 1 GiB in Arrow, at '%s'", table, column);
}

static struct table *largest_table(const tsdl_arrow *arrow)
{
	struct table *largest = arrow->tables->pdata[0];

	for (guint i = 1; i < arrow->tables->len; i++) {
		struct table *table = arrow->tables->pdata[i];

		if (table->size > largest->size)
			largest = table;
	}
	return largest;
}

static void *new_piece(G_GNUC_UNUSED void *data)
{
	return piece_new();
}

static void prepare_piece(void *data, void *piece, tsdl_batch *batch)
{
	piece_fill(piece, &((tsdl_arrow *)data)->router, batch, 0);
}

/* Goes on to the rest of the decoded batch, or to the next one. False at the end. */
static bool next_piece(tsdl_arrow *arrow)
{
	if (arrow->batch && arrow->piece->end < arrow->batch->count) {
		piece_fill(arrow->piece, &arrow->router, arrow->batch, arrow->piece->end);
	} else {
		void *state;

		arrow->batch = batch_run_next(arrow->run, &state);
		if (!arrow->batch)
			return false;
		arrow->piece = state;
		arrow->has_rows = true;
	}
	const struct piece *piece = arrow->piece;

	if (!piece->row_count) {
		report_refusal(arrow, piece);
		return false;
	}
	batch_run_set_size(arrow->run, piece->row_count * USUAL_PIECE_BYTES / MAX(piece->size, 1));
	return true;
}

static struct table *fill_with_slices(tsdl_arrow *arrow)
{
	struct table *table = arrow->tables->pdata[0];
	tsdl_error **damage = arrow->options.tolerate_damage ? NULL : &arrow->error;

	arrow->has_rows = true;
	while (table->row_count < arrow->options.batch_rows &&
	       table->size < arrow->options.batch_bytes) {
		if (arrow->cancellation || !slice_table_add_next(arrow->slices, damage))
			return NULL;
		arrow->size = table->size;
	}
	return table;
}

/* Reads until a table is due, and returns it. NULL at the end. */
static struct table *fill(tsdl_arrow *arrow)
{
	struct table *full = NULL;

	if (arrow->slices)
		return fill_with_slices(arrow);
	if (!arrow->run)
		arrow->run = batch_run_start(
			arrow->reader,
			&(struct batch_job){ .data = arrow,
					     .new_state = new_piece,
					     .free_state = (GDestroyNotify)piece_free,
					     .prepare = prepare_piece });
	while (!full && arrow->size < arrow->options.batch_bytes) {
		struct append_limits limits = { arrow->options.batch_rows,
						arrow->options.batch_bytes - arrow->size };
		bool has_rest = arrow->batch && arrow->piece->next < arrow->piece->end;

		if (arrow->cancellation || (!has_rest && !next_piece(arrow)))
			return NULL;
		arrow->size += piece_append(arrow->piece, limits, &arrow->renumbering, &full);
	}
	return full ? full : largest_table(arrow);
}

static void end_reading(tsdl_arrow *arrow)
{
	bool wants_damage = !arrow->error && !arrow->options.tolerate_damage;

	if (arrow->run)
		batch_run_end(g_steal_pointer(&arrow->run), wants_damage ? &arrow->error : NULL);
	arrow->has_ended = true;
}

static struct table *next_to_drain(tsdl_arrow *arrow)
{
	while (arrow->drained_count < arrow->tables->len) {
		struct table *table = arrow->tables->pdata[arrow->drained_count++];

		if (table->row_count)
			return table;
	}
	return NULL;
}

static bool finish(tsdl_arrow *arrow, tsdl_error **error)
{
	if (arrow->cancellation)
		return error_set(error, CHECK_EXPORT_REFUSED, NULL, "cancelled: %s",
				 arrow->cancellation);
	return arrow->error && error_from_list(error, tsdl_error_diagnostics(arrow->error));
}

/* Tables keep their memory for the next batch, as long as that stays near the budget. */
static void deliver(tsdl_arrow *arrow, struct table *table, struct ArrowArray *batch)
{
	size_t kept = MAX(table->kept_size, table->size);

	/* The batch itself has no null rows. */
	table->batch->rows.length = table->row_count;
	column_finish(table->batch, table->row_count);
	deliver_array(table->batch, batch);

	arrow->kept_size -= table->kept_size;
	if (arrow->has_ended || (arrow->kept_size + kept) / 2 > arrow->options.batch_bytes)
		kept = 0;
	column_empty(table->batch, kept);
	table->kept_size = kept;
	arrow->kept_size += kept;
	arrow->size -= table->size;
	table->row_count = table->size = 0;
}

bool tsdl_arrow_next(tsdl_arrow *arrow, size_t *table, struct ArrowArray *batch, tsdl_error **error)
{
	if (!arrow)
		return error_null(error);
	struct table *due = arrow->has_ended ? NULL : fill(arrow);

	if (!due && !arrow->has_ended)
		end_reading(arrow);
	if (!due)
		due = next_to_drain(arrow);
	batch->release = NULL;
	if (!due || arrow->cancellation)
		return finish(arrow, error);
	deliver(arrow, due, batch);
	*table = due->index;
	return true;
}

bool arrow_keep_only(tsdl_arrow *arrow, const char *name, size_t *table, tsdl_error **error)
{
	if (arrow->has_rows)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "a stream cannot be made once batches have been read");
	if (!name && arrow->tables->len != 1)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "a stream holds events of one name, but %u names are selected",
				 arrow->tables->len);
	arrow->only = name ? find_table(arrow, name) : arrow->tables->pdata[0];
	if (!arrow->only)
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "no selected event is named '%s'",
				 name);
	*table = arrow->only->index;
	return arrow->slices || check_columns(arrow, error);
}
