/* A table of address ranges, which may nest, for finding the innermost that holds an address. */
#ifndef ANALYSIS_SYMBOLS_RANGES_H
#define ANALYSIS_SYMBOLS_RANGES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The first member of an entry. `end` is not in it. */
struct range {
	uint64_t begin, end;
};

struct ranges {
	GArray *entries;
	/* for each entry, 1 + the index of the last earlier one that ends later; or 0 */
	guint *outer;
};

void ranges_init(struct ranges *ranges, size_t entry_size);
void ranges_clear(struct ranges *ranges);
/*
 * Call it once `entries` is complete. Of those that begin together, the first added is preferred.
 */
void ranges_seal(struct ranges *ranges);
/* For sorting entries. */
int compare_beginnings(const void *a, const void *b);
/* The entry, or NULL. */
void *ranges_find(const struct ranges *ranges, uint64_t address);

static inline bool range_holds(struct range range, uint64_t address)
{
	return address >= range.begin && address < range.end;
}

#endif
