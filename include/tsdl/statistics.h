/*
 * Counts, sums and percentiles of a trace as a small table; docs/analysis.md gives the columns.
 *
 *     tsdl_statistics_options options = { .size = sizeof options, .subject = TSDL_SUBJECT_SLICES };
 *     tsdl_statistics *table;
 *     tsdl_reader_statistics(reader, &options, &table, &error);
 *     if (table)
 *             tsdl_statistics_write(table, TSDL_STATISTICS_TEXT, &sink, NULL);
 *     tsdl_statistics_free(table);
 */
#ifndef TSDL_STATISTICS_H
#define TSDL_STATISTICS_H

#include <tsdl/field.h>
#include <tsdl/slices.h>

TSDL_BEGIN_DECLS

typedef struct tsdl_statistics tsdl_statistics;

typedef enum tsdl_subject {
	TSDL_SUBJECT_EVENTS,
	TSDL_SUBJECT_SLICES,
	TSDL_SUBJECT_SLOWEST, /* single slices, the longest first */
	TSDL_SUBJECT_CPU,     /* the time from each scheduler switch to the next */
} tsdl_subject;

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_statistics_options {
	size_t size;
	/*
	 * What makes a group, up to a NULL: paths, bare field names, $name, $ts, $tid, $pid, $comm
	 * or $cpu. NULL groups by name, or for TSDL_SUBJECT_CPU by thread.
	 */
	const char *const *by;
	/* The number to summarise in each group. NULL counts events, and times slices. */
	const char *of;
	/* The most groups or single slices. 0 means all. */
	size_t top;
	/* Events that begin and end slices, besides those whose names say so. */
	const tsdl_slice_pair *pairs;
	size_t pair_count;
	tsdl_subject subject;
	/* Gives each group a row for each power of two, instead of one for its summary. */
	bool histogram;
} tsdl_statistics_options;

/*
 * Reads the remaining events. After damage it returns false, but `*statistics` covers all that was
 * readable; that is NULL only if the options are wrong. `options` may be NULL. The reader's
 * observer is told why a table is empty.
 */
TSDL_API bool tsdl_reader_statistics(tsdl_reader *reader, const tsdl_statistics_options *options,
				     tsdl_statistics **statistics, tsdl_error **error);
/* Accepts NULL. The table may outlive its reader. */
TSDL_API void tsdl_statistics_free(tsdl_statistics *statistics);

typedef enum tsdl_cell_kind {
	TSDL_CELL_NULL,
	TSDL_CELL_UNSIGNED, /* any integer from 0 to 2^64 - 1 */
	TSDL_CELL_NEGATIVE, /* in `sint` */
	TSDL_CELL_REAL,
	TSDL_CELL_DIGITS, /* in `text`: an integer beyond 64 bits */
	TSDL_CELL_TEXT,
} tsdl_cell_kind;

typedef struct tsdl_cell {
	union {
		uint64_t uint;
		int64_t sint;
		double real;
		tsdl_text text; /* a NUL follows it */
	} as;
	tsdl_cell_kind kind;
} tsdl_cell;

TSDL_API size_t tsdl_statistics_row_count(const tsdl_statistics *statistics);
TSDL_API size_t tsdl_statistics_column_count(const tsdl_statistics *statistics);
/* These two give NULL beyond the counts. What they return lives as long as the table. */
TSDL_API const char *tsdl_statistics_column_name(const tsdl_statistics *statistics, size_t column);
TSDL_API const tsdl_cell *tsdl_statistics_cell(const tsdl_statistics *statistics, size_t row,
					       size_t column);

typedef enum tsdl_statistics_format {
	TSDL_STATISTICS_TEXT, /* aligned, with units, and with bars for a histogram */
	TSDL_STATISTICS_CSV,
	TSDL_STATISTICS_JSON, /* an array with an object for each row */
} tsdl_statistics_format;

TSDL_API bool tsdl_statistics_write(const tsdl_statistics *statistics,
				    tsdl_statistics_format format, const tsdl_sink *sink,
				    tsdl_error **error);

TSDL_END_DECLS

#endif
