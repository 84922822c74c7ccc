#include "export/arrow/slice_table.h"

#include "export/tables/cells.h"
#include "strings/glob.h"

enum slice_column {
	SLICE_TIME,
	SLICE_DURATION,
	SLICE_NAME,
	SLICE_PID,
	SLICE_TID,
	SLICE_DEPTH,
	SLICE_COLUMNS
};

static const char *const column_names[SLICE_COLUMNS] = {
	"ts", "dur", "name", "pid", "tid", "depth"
};

struct slice_table {
	struct table *table;
	tsdl_slices *source;
	struct column *columns[SLICE_COLUMNS]; /* NULL if not chosen */
};

static enum column_type type_of(enum slice_column which, const tsdl_arrow_options *options)
{
	if (which == SLICE_TIME && options->timestamps)
		return COLUMN_TIMESTAMP;
	return which == SLICE_NAME ? COLUMN_DICTIONARY : COLUMN_INT64;
}

static bool choose_columns(struct slice_table *slices, const char *glob,
			   const tsdl_arrow_options *options)
{
	bool matches = false;

	for (enum slice_column i = 0; i < SLICE_COLUMNS; i++) {
		if (!glob_matches(glob, column_names[i]))
			continue;
		matches = true;
		if (slices->columns[i])
			continue;
		slices->columns[i] = column_new(column_names[i], type_of(i, options));
		column_add_child(slices->table->batch, slices->columns[i]);
	}
	return matches;
}

struct slice_table *slice_table_new(struct table *table, tsdl_reader *reader,
				    const tsdl_arrow_options *options, const tsdl_slice_pair *pairs,
				    size_t pair_count, tsdl_error **error)
{
	static const char *const all[] = { "*", NULL };
	struct slice_table slices = { .table = table };

	table->batch = column_new("", COLUMN_STRUCT);
	for (const char *const *glob = options->columns ? options->columns : all; *glob; glob++) {
		if (choose_columns(&slices, *glob, options))
			continue;
		error_set(error, CHECK_BAD_ARGUMENT, NULL,
			  "there is no column '%s'; slices have ts, dur, name, pid, tid and depth",
			  *glob);
		return NULL;
	}
	slices.source = tsdl_slices_new(reader, pairs, pair_count, error);
	return slices.source ? g_memdup2(&slices, sizeof slices) : NULL;
}

void slice_table_free(struct slice_table *slices)
{
	tsdl_slices_free(slices->source);
	g_free(slices);
}

static void store_number(const struct slice_table *slices, enum slice_column which, uint64_t bits)
{
	struct column *column = slices->columns[which];
	bool is_null = (which == SLICE_PID || which == SLICE_TID) && bits == TSDL_UNKNOWN_ID;

	if (column && !is_null)
		memcpy(vector_claim(&column->rows, slices->table->row_count, 1), &bits,
		       sizeof bits);
}

static void store_name(struct table *table, struct column *column, const char *name)
{
	g_autofree char *repaired = g_utf8_validate(name, -1, NULL) ? NULL : repaired_copy(name);
	size_t old_size = column->dictionary.size;
	int32_t index = dictionary_intern(&column->dictionary, repaired ? repaired : name);

	memcpy(vector_claim(&column->rows, table->row_count, 1), &index, sizeof index);
	table->size += column->dictionary.size - old_size;
}

bool slice_table_add_next(struct slice_table *slices, tsdl_error **damage)
{
	const tsdl_slice *slice = tsdl_slices_next(slices->source, damage);
	struct table *table = slices->table;

	if (!slice)
		return false;
	store_number(slices, SLICE_TIME, (uint64_t)slice->begin);
	store_number(slices, SLICE_DURATION, MIN(slice->duration, INT64_MAX));
	store_number(slices, SLICE_PID, slice->thread.pid);
	store_number(slices, SLICE_TID, slice->thread.tid);
	store_number(slices, SLICE_DEPTH, slice->depth);
	if (slices->columns[SLICE_NAME])
		store_name(table, slices->columns[SLICE_NAME], slice->name);
	table->size += table->batch->row_size;
	table->row_count++;
	return true;
}
