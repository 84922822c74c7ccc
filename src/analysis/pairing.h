/* Which events begin and end slices, by their names. */
#ifndef ANALYSIS_PAIRING_H
#define ANALYSIS_PAIRING_H

#include <tsdl/reader.h>
#include <tsdl/tables.h>

#include "analysis/clues.h"

struct pairing {
	const tsdl_reader *reader;
	tsdl_slice_pair *pairs; /* a copy of the caller's */
	size_t pair_count;
	size_t class_count;          /* of the reader's, that it has learnt */
	GHashTable *classes_by_name; /* one for each name */
	struct arena arena;
};

/* Addresses that stand for pairs, up to a NULL: a tsdl_slice_pair, or the class of the end. */
typedef const void *const *pair_list;

struct slice_role {
	pair_list begins, ends;
	bool is_cut_off;  /* a beginning whose ends are all omitted by name */
	const char *stem; /* of a beginning: its name without the word that makes it one */
	/* What tells slices of one pair apart, such as a function's address. It may be missing. */
	struct clue key;
	bool shows_key; /* in the name of the slice */
};

/* A copy of an event's glob; `*:GLOB` if the reader's classes match only with a provider. */
char *glob_with_provider(const tsdl_reader *reader, const char *glob, struct arena *arena);

/* False, with an error, if a name is missing. */
bool check_slice_pairs(const tsdl_slice_pair *pairs, size_t count, tsdl_error **error);
void pairing_init(struct pairing *pairing, const tsdl_reader *reader, const tsdl_slice_pair *pairs,
		  size_t count);
void pairing_clear(struct pairing *pairing);

/* Classes that the reader gains later may change it. */
struct slice_role pairing_find_role(struct pairing *pairing, const tsdl_event_class *event_class);
/* Appends the name of the slice that a row begins. */
void role_append_name(const struct slice_role *role, tsdl_batch *batch, size_t index,
		      GString *name);

static inline bool roles_are_paired(const struct slice_role *begin, const struct slice_role *end)
{
	for (pair_list begun = begin->begins; *begun; begun++)
		for (pair_list ended = end->ends; *ended; ended++)
			if (*begun == *ended)
				return true;
	return false;
}

#endif
