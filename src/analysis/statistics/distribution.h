/*
 * A summary of numbers, in memory that does not grow with their count. The count, the extremes and
 * the total of integers are exact. For percentiles, numbers that agree in their first 8 binary
 * digits share a bucket, for which the first of them stands: the error is below 1/128.
 */
#ifndef ANALYSIS_STATISTICS_DISTRIBUTION_H
#define ANALYSIS_STATISTICS_DISTRIBUTION_H

#include "analysis/statistics/table.h"

/* A zeroed one is empty. */
struct distribution {
	uint64_t count;
	uint64_t total[2]; /* of the integers, in two's complement; the low word first */
	double real_total, real_error;
	bool has_reals;
	tsdl_cell least, most;
	struct bucket *buckets; /* a hash table, until distribution_finish() sorts it */
	uint32_t bucket_count, capacity;
};

/* The numbers that have the same sign and the same leading power of two. */
struct bin {
	tsdl_cell from, to; /* both included if they are integers; otherwise only the nearer to 0 */
	uint64_t count;
};

void distribution_clear(struct distribution *distribution);
/* `number` is an integer of 64 bits, or a real other than NaN. */
void distribution_add(struct distribution *distribution, const tsdl_cell *number);

/* The rest is for one that is not empty, and gets no more numbers. */
void distribution_finish(struct distribution *distribution);
/* `digits` is where the text of a very large one goes. */
tsdl_cell distribution_total(const struct distribution *distribution, struct arena *digits);
/* The least number that at least `percent` in a hundred do not exceed. */
tsdl_cell distribution_percentile(const struct distribution *distribution, unsigned percent);
/* An array of `struct bin`, rising. */
GArray *distribution_bins(const struct distribution *distribution);

#endif
