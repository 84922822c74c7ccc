/* Sorts items into groups by the values of some terms, and summarises a number in each. */
#ifndef ANALYSIS_STATISTICS_GROUPS_H
#define ANALYSIS_STATISTICS_GROUPS_H

#include "analysis/statistics/distribution.h"
#include "analysis/statistics/term.h"

struct tally {
	size_t key_count;
	const tsdl_cell *key;
	uint64_t count;
	struct distribution numbers;
	tsdl_cell weight; /* once all is read: what the groups are sorted by */
};

struct groups {
	struct query_term *terms; /* those of the key, then the number's if it has one */
	size_t key_count, term_count;
	bool has_default_key, has_fields, needs_threads;
	tsdl_cell *values; /* room for one of each term */
	GHashTable *tallies;
	GPtrArray *by_name; /* if the name is the whole key: tallies by an index for the name */
	struct arena arena;
};

/* Clear them even if that fails. */
bool groups_init(struct groups *groups, const tsdl_statistics_options *options,
		 const tsdl_reader *reader, tsdl_error **error);
void groups_clear(struct groups *groups);

/* The fields of a slice's beginning, for groups_add(). Free them with g_free(). */
tsdl_cell *groups_keep_fields(struct groups *groups, tsdl_batch *batch, size_t index);

/* An item, and the events that have its fields. */
struct sample {
	struct item item;
	size_t name_index;      /* equal indexes mean equal names */
	const tsdl_cell *first; /* from groups_keep_fields(), or NULL */
	tsdl_batch *batch;      /* the row that has the other fields */
	size_t index;
	tsdl_cell number; /* unless a term gives it; null only counts the item */
};

/* An item that lacks one of the fields is left out. */
void groups_add(struct groups *groups, const struct sample *sample);

/* Adds the key's columns, and returns the tallies, the heaviest first: `top` of them, or all. */
GPtrArray *groups_finish(struct groups *groups, size_t top, tsdl_statistics *table);
void tally_add_key(const struct tally *tally, tsdl_statistics *table);

#endif
