/* Sends each event to its table, and decides when a batch is delivered. */
#include <errno.h>
#include <tsdl/reader.h>

#include "export/arrow/delivery.h"
#include "export/arrow/rows.h"
#include "export/tables/cells.h"
#include "reader/reader.h"

enum {
	DEFAULT_BATCH_ROWS = 1 << 16,
	DEFAULT_BATCH_BYTES = 64 << 20
};

struct tsdl_arrow {
	tsdl_reader *reader;
	tsdl_arrow_options options;
	GPtrArray *tables;
	GHashTable *tables_by_name;
	size_t known_class_count;
	struct table *only; /* that a stream delivers */
	GPtrArray *plans;   /* by class index */
	struct arena arena;
	struct filling filling;
	size_t size, kept_size; /* of all tables */

	bool has_ended;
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

static bool is_wanted(const tsdl_arrow *arrow, const struct table *table)
{
	return table && (!arrow->only || table == arrow->only);
}

static bool learn_class(tsdl_arrow *arrow, const tsdl_event_class *event_class)
{
	struct table *table = find_table(arrow, class_name(event_class));

	if (!table) {
		table = table_new(repaired_copy(class_name(event_class)), arrow->tables->len);
		g_ptr_array_add(arrow->tables, table);
		g_hash_table_insert(arrow->tables_by_name, table->name, table);
	}
	if (!is_wanted(arrow, table) || table_add_class(table, event_class, &arrow->options))
		return true;
	return error_set(&arrow->error, CHECK_EXPORT_REFUSED, NULL,
			 "new metadata gives '%s' other fields than its table began with; "
			 "read the trace again",
			 shown_name(table));
}

static bool learn_classes(tsdl_arrow *arrow)
{
	while (arrow->known_class_count < tsdl_reader_event_class_count(arrow->reader)) {
		const tsdl_event_class *event_class =
			tsdl_reader_event_class(arrow->reader, arrow->known_class_count++);

		if (tsdl_reader_selects(arrow->reader, event_class) &&
		    !learn_class(arrow, event_class))
			return false;
	}
	return true;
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
		g_autofree char *scoped = g_strconcat("payload.", *name, NULL);

		if (has_column(arrow, scoped))
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "there is no column '%s'; did you mean '%s'?", *name,
					 scoped);
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "there is no column '%s'", *name);
	}
	return true;
}

tsdl_arrow *tsdl_arrow_new(tsdl_reader *reader, const tsdl_arrow_options *options,
			   tsdl_error **error)
{
	tsdl_arrow_options chosen;

	if (!reader || !options_import(&chosen, sizeof chosen, options, error)) {
		g_clear_pointer(&reader, tsdl_reader_free);
		return NULL;
	}
	chosen.columns = (const char *const *)g_strdupv((char **)chosen.columns);
	chosen.batch_rows = chosen.batch_rows ? chosen.batch_rows : DEFAULT_BATCH_ROWS;
	chosen.batch_bytes =
		chosen.batch_bytes ? MIN(chosen.batch_bytes, LARGEST_BATCH) : DEFAULT_BATCH_BYTES;

	tsdl_arrow *arrow = g_new0(tsdl_arrow, 1);

	arrow->reader = reader;
	arrow->options = chosen;
	arrow->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
	arrow->tables_by_name = g_hash_table_new(g_str_hash, g_str_equal);
	arrow->plans = g_ptr_array_new();
	buffer_init(&arrow->filling.scratch, NULL, 0);
	learn_classes(arrow);
	if (!check_columns(arrow, error))
		g_clear_pointer(&arrow, tsdl_arrow_free);
	return arrow;
}

void tsdl_arrow_free(tsdl_arrow *arrow)
{
	if (!arrow)
		return;
	g_hash_table_unref(arrow->tables_by_name);
	g_ptr_array_unref(arrow->tables);
	g_ptr_array_unref(arrow->plans);
	arena_clear(&arrow->arena);
	buffer_clear(&arrow->filling.scratch);
	g_strfreev((char **)arrow->options.columns);
	tsdl_error_free(arrow->error);
	tsdl_reader_free(arrow->reader);
	g_free(arrow->cancellation);
	g_free(arrow);
}

size_t tsdl_arrow_table_count(const tsdl_arrow *arrow)
{
	return arrow->tables->len;
}

const char *tsdl_arrow_table_name(const tsdl_arrow *arrow, size_t table)
{
	return table < arrow->tables->len ? ((struct table *)arrow->tables->pdata[table])->name
					  : NULL;
}

bool tsdl_arrow_schema(tsdl_arrow *arrow, size_t table, struct ArrowSchema *schema)
{
	if (table >= arrow->tables->len)
		return false;
	struct table *chosen = arrow->tables->pdata[table];

	table_lay_out(chosen, &arrow->options);
	deliver_schema(chosen->batch, schema);
	schema->flags = 0;
	return true;
}

void tsdl_arrow_cancel(tsdl_arrow *arrow, const char *message)
{
	if (!arrow->cancellation)
		arrow->cancellation = g_strdup(message);
}

/* NULL if the class came late, and does not fit its table. */
static const struct plan *make_plan(tsdl_arrow *arrow, const tsdl_event *event)
{
	static const struct plan passed_over;

	if (!learn_classes(arrow))
		return NULL;
	struct table *table = find_table(arrow, class_name(event->event_class));

	if (!is_wanted(arrow, table))
		return &passed_over;
	table_lay_out(table, &arrow->options);
	return plan_compile(&arrow->arena, table, event);
}

static void report_refusal(tsdl_arrow *arrow, const struct table *table, const tsdl_event *event)
{
	const char *file = tsdl_packet_file(tsdl_event_packet(event));
	const char *column = arrow->filling.refuser->name;

	if (arrow->filling.refusal == REFUSED_VARINT)
		error_set(&arrow->error, CHECK_EXPORT_REFUSED, file,
			  "a value of '%s' in '%s' needs more than 64 bits; set `wide_varints`",
			  column, shown_name(table));
	else
		error_set(&arrow->error, CHECK_EXPORT_REFUSED, file,
			  "an event '%s' needs more than 1 GiB in Arrow, at '%s'",
			  shown_name(table), column);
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

static void take_damage(tsdl_arrow *arrow, tsdl_error *damage)
{
	if (arrow->options.tolerate_damage)
		tsdl_error_free(damage);
	else
		arrow->error = damage;
}

/* Reads until a table is due, and returns it. NULL at the end. */
static struct table *fill(tsdl_arrow *arrow)
{
	tsdl_error *damage = NULL;

	while (arrow->size < arrow->options.batch_bytes) {
		const tsdl_event *event = reader_next(arrow->reader, &damage);

		if (G_UNLIKELY(!event || arrow->cancellation)) {
			take_damage(arrow, damage);
			return NULL;
		}
		const tsdl_event_class *event_class = event->event_class;
		const struct plan **plan =
			(const struct plan **)slot_at(arrow->plans, event_class->index);

		if (G_UNLIKELY(!*plan))
			*plan = make_plan(arrow, event);
		if (G_UNLIKELY(!*plan))
			return NULL;
		struct table *table = (*plan)->table;

		if (!table)
			continue;
		add_row(*plan, event, &arrow->filling);
		if (G_UNLIKELY(arrow->filling.refusal)) {
			report_refusal(arrow, table, event);
			return NULL;
		}
		arrow->size += arrow->filling.size;
		if (table->row_count >= arrow->options.batch_rows)
			return table;
	}
	return largest_table(arrow);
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

	arrow->filling.size = 0;
	complete_rows(table, &arrow->filling);
	/* The batch itself has no null rows. */
	table->batch->length = table->row_count;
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
	struct table *due = arrow->has_ended ? NULL : fill(arrow);

	if (!due) {
		arrow->has_ended = true;
		due = next_to_drain(arrow);
	}
	batch->release = NULL;
	if (!due || arrow->cancellation)
		return finish(arrow, error);
	deliver(arrow, due, batch);
	*table = due->index;
	return true;
}

struct stream {
	tsdl_arrow *arrow;
	tsdl_error *error;
};

static int stream_get_schema(struct ArrowArrayStream *self, struct ArrowSchema *schema)
{
	struct stream *stream = self->private_data;

	tsdl_arrow_schema(stream->arrow, stream->arrow->only->index, schema);
	return 0;
}

static int stream_get_next(struct ArrowArrayStream *self, struct ArrowArray *batch)
{
	struct stream *stream = self->private_data;
	size_t table;

	tsdl_arrow_next(stream->arrow, &table, batch, &stream->error);
	if (!stream->error)
		return 0;
	return tsdl_error_get_code(stream->error) == TSDL_ERROR_ARGUMENT ? EINVAL : EIO;
}

static const char *stream_get_last_error(struct ArrowArrayStream *self)
{
	struct stream *stream = self->private_data;

	return stream->error ? tsdl_error_message(stream->error) : NULL;
}

static void stream_release(struct ArrowArrayStream *self)
{
	struct stream *stream = self->private_data;

	tsdl_arrow_free(stream->arrow);
	tsdl_error_free(stream->error);
	g_free(stream);
	self->release = NULL;
}

static bool keep_only(tsdl_arrow *arrow, const char *name, tsdl_error **error)
{
	if (arrow->plans->len)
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
	return check_columns(arrow, error);
}

bool tsdl_arrow_into_stream(tsdl_arrow *arrow, const char *name, struct ArrowArrayStream *stream,
			    tsdl_error **error)
{
	*stream = (struct ArrowArrayStream){ 0 };
	if (!arrow || !keep_only(arrow, name, error)) {
		tsdl_arrow_free(arrow);
		return false;
	}
	struct stream *state = g_new0(struct stream, 1);

	state->arrow = arrow;
	*stream = (struct ArrowArrayStream){ stream_get_schema, stream_get_next,
					     stream_get_last_error, stream_release, state };
	return true;
}
