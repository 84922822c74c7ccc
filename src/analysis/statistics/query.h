/* One run of tsdl_reader_statistics(), and the functions that read each subject. */
#ifndef ANALYSIS_STATISTICS_QUERY_H
#define ANALYSIS_STATISTICS_QUERY_H

#include "analysis/slices.h"
#include "analysis/statistics/groups.h"

struct query {
	tsdl_reader *reader;
	tsdl_statistics_options options;
	struct groups groups;
	struct slices *slices; /* while that stage runs */
	tsdl_statistics *table;
	tsdl_error *damage;
};

/* Reads to the end with the stage of slices. The caller ends `query->slices`. */
void query_listen(struct query *query, const struct slice_listener *listener);
/* Tells the reader's observer why the table is empty. */
void query_warn_empty(const struct query *query, const char *reason);

/* Each reads to the end, and fills the table. */
void summarise_groups(struct query *query);
void list_slowest(struct query *query);
void sum_cpu_time(struct query *query);

#endif
