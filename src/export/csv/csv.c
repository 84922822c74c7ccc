/* Sends each event to its CSV table: the only one, or that of its name. */
#include <tsdl/reader.h>
#include <tsdl/tables.h>

#include "export/csv/table.h"
#include "export/tables/cells.h"
#include "export/tables/pass.h"

enum {
	/* A table is written once it has this much, and all are once they have that much. */
	TABLE_BYTES = 1 << 18,
	ALL_BYTES = 1 << 24
};

struct sheet {
	GPtrArray *classes;
	struct csv_table *table; /* NULL until it is opened */
	tsdl_sink sink;
	struct buffer pending; /* has no sink, so that it can start small */
};

struct route {
	struct sheet *sheet;
	struct csv_plan *plan;
};

struct csv {
	tsdl_reader *reader;
	const tsdl_sink_factory *sinks;
	bool is_by_name;
	GHashTable *sheets_by_name;
	GPtrArray *open_sheets;
	size_t known_class_count;
	GPtrArray *routes; /* by class index */
	size_t pending_size;
	struct csv_writing writing;
	tsdl_error *error;
};

static void sheet_free(void *data)
{
	struct sheet *sheet = data;

	g_ptr_array_unref(sheet->classes);
	csv_table_free(sheet->table);
	buffer_clear(&sheet->pending);
	g_free(sheet);
}

static struct sheet *obtain_sheet(struct csv *csv, const char *event_name)
{
	const char *name = csv->is_by_name ? event_name : "";
	struct sheet *sheet = g_hash_table_lookup(csv->sheets_by_name, name);

	if (!sheet) {
		sheet = g_new0(struct sheet, 1);
		sheet->classes = g_ptr_array_new();
		g_hash_table_insert(csv->sheets_by_name, (char *)name, sheet);
	}
	return sheet;
}

static void learn_classes(struct csv *csv)
{
	while (csv->known_class_count < tsdl_reader_event_class_count(csv->reader)) {
		const tsdl_event_class *event_class =
			tsdl_reader_event_class(csv->reader, csv->known_class_count++);

		if (tsdl_reader_selects(csv->reader, event_class))
			g_ptr_array_add(obtain_sheet(csv, class_name(event_class))->classes,
					(void *)event_class);
	}
}

static bool fail_to_write(struct csv *csv, int errno_value)
{
	return error_take(&csv->error, diagnostic_from_errno(CHECK_WRITE_FAILED, NULL,
							     "write the output", errno_value));
}

static bool open_sheet(struct csv *csv, struct sheet *sheet, const char *name)
{
	int errno_value = csv->sinks->open(csv->sinks->data, name, &sheet->sink);

	if (errno_value)
		return fail_to_write(csv, errno_value);
	sheet->table = csv_table_new(sheet->classes);
	buffer_init(&sheet->pending, NULL, 0);
	csv_put_header(sheet->table, &sheet->pending, &csv->writing);
	csv->pending_size += buffer_size(&sheet->pending);
	g_ptr_array_add(csv->open_sheets, sheet);
	return true;
}

static bool write_sheet(struct csv *csv, struct sheet *sheet)
{
	struct buffer *pending = &sheet->pending;

	if (!pending->errno_value && buffer_size(pending))
		pending->errno_value =
			sheet->sink.write(sheet->sink.data, pending->begin, buffer_size(pending));
	csv->pending_size -= buffer_size(pending);
	buffer_reuse(pending);
	return !pending->errno_value || fail_to_write(csv, pending->errno_value);
}

/* Gives their memory back too: there may be thousands. */
static bool write_all_sheets(void *data)
{
	struct csv *csv = data;

	for (guint i = 0; i < csv->open_sheets->len; i++) {
		struct sheet *sheet = csv->open_sheets->pdata[i];

		if (!write_sheet(csv, sheet))
			return false;
		buffer_clear(&sheet->pending);
		buffer_init(&sheet->pending, NULL, 0);
	}
	return true;
}

static struct route *make_route(struct csv *csv, const tsdl_event_class *event_class)
{
	learn_classes(csv);

	struct route route = { .sheet = obtain_sheet(csv, class_name(event_class)) };

	if (!route.sheet->table && !open_sheet(csv, route.sheet, class_name(event_class)))
		return NULL;
	route.plan = csv_plan_new(route.sheet->table, event_class);
	if (route.plan)
		return g_memdup2(&route, sizeof route);
	write_all_sheets(csv);
	error_set(&csv->error, CHECK_EXPORT_REFUSED, NULL,
		  "new metadata gives '%s' fields that the CSV header has no columns for; "
		  "select fewer events, or write a file for each name",
		  class_name(event_class));
	return NULL;
}

static bool write_event(void *data, const tsdl_event *event)
{
	struct csv *csv = data;
	const tsdl_event_class *event_class = tsdl_event_get_class(event);
	struct route **route = (struct route **)slot_at(csv->routes, event_class->index);

	if (!*route)
		*route = make_route(csv, event_class);
	if (!*route)
		return false;
	struct buffer *pending = &(*route)->sheet->pending;
	size_t before = buffer_size(pending);

	csv_put_row((*route)->plan, event, pending, &csv->writing);
	csv->pending_size += buffer_size(pending) - before;
	if (buffer_size(pending) >= TABLE_BYTES || pending->errno_value)
		return write_sheet(csv, (*route)->sheet);
	return csv->pending_size < ALL_BYTES || write_all_sheets(csv);
}

static bool export(tsdl_reader *reader, const tsdl_csv_options *given,
		   const tsdl_sink_factory *sinks, bool is_by_name, tsdl_error **error)
{
	tsdl_csv_options options;

	if (!options_import(&options, sizeof options, given, error))
		return false;
	g_autoptr(GHashTable) sheets =
		g_hash_table_new_full(g_str_hash, g_str_equal, NULL, sheet_free);
	g_autoptr(GPtrArray) open_sheets = g_ptr_array_new();
	g_autoptr(GPtrArray) routes = g_ptr_array_new_with_free_func(g_free);
	struct csv csv = {
		.reader = reader,
		.sinks = sinks,
		.is_by_name = is_by_name,
		.sheets_by_name = sheets,
		.open_sheets = open_sheets,
		.routes = routes,
		.writing.is_verbatim = options.verbatim,
	};

	buffer_init(&csv.writing.scratch, NULL, 0);
	tsdl_error *damage =
		run_pass(reader, &(struct pass){ write_event, write_all_sheets, &csv });

	if (!csv.error && !is_by_name && !open_sheets->len) {
		learn_classes(&csv);
		open_sheet(&csv, obtain_sheet(&csv, ""), "");
	}
	if (!csv.error)
		write_all_sheets(&csv);
	buffer_clear(&csv.writing.scratch);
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
	return export(reader, options, &(tsdl_sink_factory){ open_given_sink, (void *)sink }, false,
		      error);
}

bool tsdl_export_csv_by_name(tsdl_reader *reader, const tsdl_csv_options *options,
			     const tsdl_sink_factory *sinks, tsdl_error **error)
{
	return export(reader, options, sinks, true, error);
}
