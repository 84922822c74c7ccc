/* Which events begin and end slices, by their names. */
#ifndef EXPORT_TIMELINE_PAIRING_H
#define EXPORT_TIMELINE_PAIRING_H

#include <tsdl/tables.h>

#include "export/timeline/clues.h"

struct pairing {
	const tsdl_slice_pair *pairs; /* the caller's */
	size_t pair_count;
	GHashTable *classes_by_name; /* one for each selected name */
	struct arena arena;
};

/* Addresses that stand for pairs, up to a NULL: a tsdl_slice_pair, or the class of the end. */
typedef const void *const *pair_list;

struct slice_role {
	pair_list begins, ends;
	const char *stem; /* of a beginning: its name without the word that makes it one */
	/* What tells slices of one pair apart, such as a function's address. It may be missing. */
	struct clue key;
	bool shows_key; /* in the name of the slice */
};

void pairing_init(struct pairing *pairing, const tsdl_slice_pair *pairs, size_t count);
void pairing_clear(struct pairing *pairing);
void pairing_add_class(struct pairing *pairing, const tsdl_event_class *event_class);
/* Whether any class that was added matches. */
bool pairing_knows(const struct pairing *pairing, const char *glob);

struct slice_role pairing_find_role(struct pairing *pairing, const tsdl_event_class *event_class);
bool roles_are_paired(const struct slice_role *begin, const struct slice_role *end);

#endif
