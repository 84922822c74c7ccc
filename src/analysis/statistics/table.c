#include "analysis/statistics/table.h"

#include <math.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

tsdl_statistics *statistics_new(void)
{
	tsdl_statistics *table = g_new0(tsdl_statistics, 1);

	table->headings = g_array_new(FALSE, FALSE, sizeof(struct heading));
	table->cells = g_array_new(FALSE, FALSE, sizeof(tsdl_cell));
	return table;
}

void statistics_add_column(tsdl_statistics *table, const char *name, enum unit unit)
{
	g_autofree char *whole = g_strconcat(name, unit == UNIT_DURATION ? "_ns" : "", NULL);
	struct heading heading = { arena_strdup(&table->texts, whole), unit };

	g_array_append_val(table->headings, heading);
}

void statistics_add_cell(tsdl_statistics *table, tsdl_cell cell)
{
	if (cell_has_text(&cell))
		cell.as.text.bytes =
			arena_strndup(&table->texts, cell.as.text.bytes, cell.as.text.length);
	g_array_append_val(table->cells, cell);
}

double cell_to_double(const tsdl_cell *cell)
{
	if (cell->kind == TSDL_CELL_DIGITS)
		return g_ascii_strtod(cell->as.text.bytes, NULL);
	if (cell->kind == TSDL_CELL_REAL)
		return cell->as.real;
	return cell->kind == TSDL_CELL_NEGATIVE ? (double)cell->as.sint : (double)cell->as.uint;
}

static int rank_of(const tsdl_cell *cell)
{
	if (cell->kind == TSDL_CELL_REAL && isnan(cell->as.real))
		return 1;
	return cell->kind == TSDL_CELL_NULL ? 3 : cell->kind == TSDL_CELL_TEXT ? 2 : 0;
}

int cells_compare(const tsdl_cell *one, const tsdl_cell *other)
{
	if (one->kind == other->kind &&
	    (one->kind == TSDL_CELL_UNSIGNED || one->kind == TSDL_CELL_NEGATIVE))
		return ORDER(one->as.uint, other->as.uint);
	int rank = rank_of(one);

	if (rank != rank_of(other))
		return ORDER(rank, rank_of(other));

	int order = rank ? 0 : ORDER(cell_to_double(one), cell_to_double(other));

	if (order || one->kind != other->kind)
		return order ? order : ORDER(one->kind, other->kind);
	if (!cell_has_text(one))
		return 0;
	order = strcmp(one->as.text.bytes, other->as.text.bytes);
	return one->kind == TSDL_CELL_DIGITS && *one->as.text.bytes == '-' ? -order : order;
}

void tsdl_statistics_free(tsdl_statistics *statistics)
{
	if (!statistics)
		return;
	g_array_unref(statistics->headings);
	g_array_unref(statistics->cells);
	arena_clear(&statistics->texts);
	g_free(statistics);
}

size_t tsdl_statistics_row_count(const tsdl_statistics *statistics)
{
	return statistics ? statistics->cells->len / statistics->headings->len : 0;
}

size_t tsdl_statistics_column_count(const tsdl_statistics *statistics)
{
	return statistics ? statistics->headings->len : 0;
}

const char *tsdl_statistics_column_name(const tsdl_statistics *statistics, size_t column)
{
	return statistics && column < statistics->headings->len
		       ? g_array_index(statistics->headings, struct heading, column).name
		       : NULL;
}

const tsdl_cell *tsdl_statistics_cell(const tsdl_statistics *statistics, size_t row, size_t column)
{
	if (!statistics)
		return NULL;
	size_t width = statistics->headings->len;

	return row < tsdl_statistics_row_count(statistics) && column < width
		       ? &g_array_index(statistics->cells, tsdl_cell, row * width + column)
		       : NULL;
}
