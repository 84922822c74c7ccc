/* Sends each event to its CSV table: the only one, or that of its name. */
#include <tsdl/reader.h>
#include <tsdl/tables.h>

#include "base/null_handle.h"
#include "export/csv/piece.h"
#include "export/pass.h"
#include "export/tables/cells.h"
#include "reader/batches.h"
#include "reader/stages.h"

enum {
	/* A table is written once it has this much, and all are once they have that much. */
	TABLE_BYTES = 1 << 17,
	ALL_BYTES = 1 << 24,
	/* Batches are steered towards this much text, which the second-level cache holds. */
	USUAL_PIECE_BYTES = 1 << 18
};

struct sheet {
	const char *name;
	GPtrArray *classes;
	struct csv_columns *columns; /* NULL until its first event */

	/* These are the caller's alone. */
	bool is_open;
	tsdl_sink sink;
	struct buffer pending; /* has no sink, so that it can start small */
};

struct csv {
	tsdl_reader *reader;
	const tsdl_sink_factory *sinks;
	bool is_by_name, is_verbatim;
	const GPtrArray *patterns; /* NULL unless columns were chosen */

	struct router router; /* its lock covers the next two members, and the making of columns */
	GHashTable *sheets_by_name;
	size_t known_class_count;

	GPtrArray *open_sheets;
	size_t pending_size;
	tsdl_error *error;
};

static void sheet_free(void *data)
{
	struct sheet *sheet = data;

	g_ptr_array_unref(sheet->classes);
	csv_columns_free(sheet->columns);
	buffer_clear(&sheet->pending);
	g_free(sheet);
}

static struct sheet *obtain_sheet(struct csv *csv, const char *event_name)
{
	const char *name = csv->is_by_name ? event_name : "";
	struct sheet *sheet = g_hash_table_lookup(csv->sheets_by_name, name);

	if (!sheet) {
		sheet = g_new0(struct sheet, 1);
		sheet->name = name;
		sheet->classes = g_ptr_array_new();
		g_hash_table_insert(csv->sheets_by_name, (char *)name, sheet);
	}
	return sheet;
}

/* The columns are those of the classes that are known when they are first asked for. */
static struct sheet *sheet_with_columns(struct csv *csv, const char *event_name)
{
	while (csv->known_class_count < tsdl_reader_event_class_count(csv->reader)) {
		const tsdl_event_class *event_class =
			tsdl_reader_event_class(csv->reader, csv->known_class_count++);

		/* A filter narrows the usual columns, but takes away none that was asked for. */
		if (csv->patterns ? selection_names(&csv->reader->selection, event_class)
				  : tsdl_reader_selects(csv->reader, event_class))
			g_ptr_array_add(obtain_sheet(csv, class_name(event_class))->classes,
					(void *)event_class);
	}
	struct sheet *sheet = obtain_sheet(csv, event_name);

	if (!sheet->columns)
		sheet->columns = csv_columns_new(sheet->classes, reader_annotator(csv->reader),
						 csv->patterns, csv->is_verbatim);
	return sheet;
}

static struct table_route make_route(void *data, const tsdl_event_class *event_class,
				     const struct layout_field *const roots[SCOPE_COUNT])
{
	struct sheet *sheet = sheet_with_columns(data, class_name(event_class));

	if (csv_columns_are_none(sheet->columns))
		return (struct table_route){ 0 };
	return (struct table_route){ sheet, row_form_new(sheet->columns, event_class, roots) };
}

static bool fail_to_write(struct csv *csv, int errno_value)
{
	return error_take(&csv->error, diagnostic_from_errno(CHECK_WRITE_FAILED, NULL,
							     "write the output", errno_value));
}

static bool open_sheet(struct csv *csv, struct sheet *sheet)
{
	int errno_value = csv->sinks->open(csv->sinks->data, sheet->name, &sheet->sink);

	if (errno_value)
		return fail_to_write(csv, errno_value);
	sheet->is_open = true;
	buffer_init(&sheet->pending, NULL, 0);
	csv_put_header(sheet->columns, &sheet->pending);
	csv->pending_size += buffer_size(&sheet->pending);
	g_ptr_array_add(csv->open_sheets, sheet);
	return true;
}

static bool write_pending(struct csv *csv, struct sheet *sheet)
{
	struct buffer *pending = &sheet->pending;
	size_t size = buffer_size(pending);

	csv->pending_size -= size;
	buffer_reuse(pending);
	if (pending->errno_value)
		return fail_to_write(csv, pending->errno_value);
	return write_text(&sheet->sink, pending->begin, size, &csv->error);
}

/* Gives their memory back too: there may be thousands. */
static bool write_all_pending(struct csv *csv)
{
	for (guint i = 0; i < csv->open_sheets->len; i++) {
		struct sheet *sheet = csv->open_sheets->pdata[i];

		if (!write_pending(csv, sheet))
			return false;
		buffer_shrink(&sheet->pending, 0);
	}
	return true;
}

static bool add_text(struct csv *csv, struct sheet *sheet, tsdl_text text)
{
	if (!sheet->is_open && !open_sheet(csv, sheet))
		return false;
	if (text.length >= TABLE_BYTES / 2)
		return write_pending(csv, sheet) &&
		       write_text(&sheet->sink, text.bytes, text.length, &csv->error);
	buffer_put(&sheet->pending, text.bytes, text.length);
	csv->pending_size += text.length;
	if (buffer_size(&sheet->pending) >= TABLE_BYTES)
		return write_pending(csv, sheet);
	return csv->pending_size < ALL_BYTES || write_all_pending(csv);
}

static bool commit_piece(struct csv *csv, const struct csv_piece *piece)
{
	const struct routing *routing = &piece->routing;

	if (piece->errno_value)
		return fail_to_write(csv, piece->errno_value);
	for (guint i = 0; i < routing->tables->len; i++)
		if (!add_text(csv, routing->tables->pdata[i],
			      g_array_index(piece->texts, tsdl_text, i)))
			return false;
	if (!routing->refuser)
		return true;
	return write_all_pending(csv) &&
	       error_set(&csv->error, CHECK_EXPORT_REFUSED, NULL,
			 "new metadata gives '%s' fields that the CSV header has no columns for; "
			 "select fewer events, or write a file for each name",
			 class_name(routing->refused));
}

static void *new_piece(void *data)
{
	return csv_piece_new(((struct csv *)data)->is_verbatim);
}

static void prepare_piece(void *data, void *piece, tsdl_batch *batch)
{
	csv_piece_fill(piece, &((struct csv *)data)->router, batch, 0);
}

/* An idle live source must not keep the export waiting once nobody reads its output. */
static void flush_sheets(void *data)
{
	struct csv *csv = data;

	if (csv->error || !write_all_pending(csv))
		tsdl_reader_stop_following(csv->reader);
}

static void write_batches(struct csv *csv, struct batch_run *run)
{
	tsdl_batch *batch;
	void *state;

	while (!csv->error && (batch = batch_run_next(run, &state))) {
		struct csv_piece *piece = state;

		batch_run_set_size(run, piece->end * USUAL_PIECE_BYTES / MAX(piece->size, 1));
		while (!csv->error && commit_piece(csv, piece) && piece->end < batch->count)
			csv_piece_fill(piece, &csv->router, batch, piece->end);
	}
}

static GPtrArray *named_classes(const tsdl_reader *reader)
{
	GPtrArray *classes = g_ptr_array_new();

	for (size_t i = 0; i < tsdl_reader_event_class_count(reader); i++)
		if (selection_names(&reader->selection, tsdl_reader_event_class(reader, i)))
			g_ptr_array_add(classes, (void *)tsdl_reader_event_class(reader, i));
	return classes;
}

static GPtrArray *resolve_columns(tsdl_reader *reader, const char *const *wanted,
				  tsdl_error **error)
{
	g_autoptr(GPtrArray) classes = named_classes(reader);

	reader_provide_names(reader, wanted);
	/* A live session has no classes until a program runs in it. */
	if (!classes->len && reader->catalog.is_following) {
		if (!reader_await_events(reader, error) && reader->reporter.first_error)
			return NULL;
		g_ptr_array_extend_and_steal(classes, named_classes(reader));
	}
	return csv_columns_resolve(classes, reader_annotator(reader), wanted, error);
}

static bool export(tsdl_reader *reader, const tsdl_csv_options *given,
		   const tsdl_sink_factory *sinks, bool is_by_name, tsdl_error **error)
{
	tsdl_csv_options options;

	if (!options_import(&options, sizeof options, given, error))
		return false;
	g_autoptr(GPtrArray) patterns =
		options.columns ? resolve_columns(reader, options.columns, error) : NULL;

	if (options.columns && !patterns)
		return false;
	g_autoptr(GHashTable) sheets =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, sheet_free);
	g_autoptr(GPtrArray) open_sheets = g_ptr_array_new();
	struct csv csv = {
		.reader = reader,
		.sinks = sinks,
		.is_by_name = is_by_name,
		.is_verbatim = options.verbatim,
		.patterns = patterns,
		.sheets_by_name = sheets,
		.open_sheets = open_sheets,
	};
	struct batch_job job = { .data = &csv,
				 .new_state = new_piece,
				 .free_state = (GDestroyNotify)csv_piece_free,
				 .prepare = prepare_piece };
	tsdl_error *damage = NULL;

	router_init(&csv.router, make_route, &csv);

	struct batch_run *run = batch_run_start(reader, &job);

	reader->reporter.flush = flush_sheets;
	reader->reporter.flush_data = &csv;
	write_batches(&csv, run);
	reader->reporter.flush = NULL;
	batch_run_end(run, &damage);
	router_clear(&csv.router);
	if (!csv.error && !is_by_name && !open_sheets->len)
		open_sheet(&csv, sheet_with_columns(&csv, ""));
	if (!csv.error)
		write_all_pending(&csv);
	return end_pass(csv.error, damage, error);
}

static int open_given_sink(void *data, G_GNUC_UNUSED const char *name, tsdl_sink *sink)
{
	*sink = *(const tsdl_sink *)data;
	return 0;
}

bool tsdl_export_csv(tsdl_reader *reader, const tsdl_csv_options *options, const tsdl_sink *sink,
		     tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	return export(reader, options, &(tsdl_sink_factory){ open_given_sink, (void *)sink }, false,
		      error);
}

bool tsdl_export_csv_by_name(tsdl_reader *reader, const tsdl_csv_options *options,
			     const tsdl_sink_factory *sinks, tsdl_error **error)
{
	if (!reader)
		return error_null(error);
	return export(reader, options, sinks, true, error);
}
