/* The result of a query: named columns, and rows of cells. */
#ifndef ANALYSIS_STATISTICS_TABLE_H
#define ANALYSIS_STATISTICS_TABLE_H

#include <glib.h>
#include <tsdl/statistics.h>

#include "base/arena.h"

/* What a column's numbers mean, for those who show them to people. */
enum unit {
	UNIT_NONE,
	UNIT_TIME,
	UNIT_DURATION,
	UNIT_SHARE, /* from 0 to 1 */
};

struct heading {
	const char *name;
	enum unit unit;
};

struct tsdl_statistics {
	GArray *headings;
	GArray *cells;    /* row after row */
	size_t key_count; /* the first columns, which tell the group */
	bool is_histogram;
	struct arena texts;
};

tsdl_statistics *statistics_new(void);
/* A duration's name gains "_ns". */
void statistics_add_column(tsdl_statistics *table, const char *name, enum unit unit);
/* Copies its text. */
void statistics_add_cell(tsdl_statistics *table, tsdl_cell cell);

/* Numbers come first, then texts, then null. */
int cells_compare(const tsdl_cell *one, const tsdl_cell *other);
/* Of a number. */
double cell_to_double(const tsdl_cell *cell);

static inline tsdl_cell unsigned_cell(uint64_t value)
{
	return (tsdl_cell){ .as.uint = value, .kind = TSDL_CELL_UNSIGNED };
}

static inline tsdl_cell signed_cell(int64_t value)
{
	return (tsdl_cell){ .as.sint = value,
			    .kind = value < 0 ? TSDL_CELL_NEGATIVE : TSDL_CELL_UNSIGNED };
}

static inline tsdl_cell real_cell(double value)
{
	return (tsdl_cell){ .as.real = value, .kind = TSDL_CELL_REAL };
}

/* Null if it is unknown. */
static inline tsdl_cell id_cell(uint64_t id)
{
	return id == TSDL_UNKNOWN_ID ? (tsdl_cell){ 0 } : unsigned_cell(id);
}

/* Null for NULL. */
static inline tsdl_cell name_cell(const char *name)
{
	return name ? (tsdl_cell){ .as.text = { name, strlen(name) }, .kind = TSDL_CELL_TEXT }
		    : (tsdl_cell){ 0 };
}

static inline bool cell_has_text(const tsdl_cell *cell)
{
	return cell->kind == TSDL_CELL_TEXT || cell->kind == TSDL_CELL_DIGITS;
}

#endif
