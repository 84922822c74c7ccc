/* Finds the ranges that hold a value, in logarithmic time for each one found. */
#ifndef MODEL_RANGE_INDEX_H
#define MODEL_RANGE_INDEX_H

#include <tsdl/enums.h>

#define NO_OWNER UINT32_MAX

/* Keys compare as unsigned; see range_key(). */
struct indexed_range {
	uint64_t lower, upper;
	uint64_t subtree_upper; /* the greatest `upper` in the implicit search tree below it */
	uint32_t owner;         /* the index of the mapping or option */
};

struct range_index {
	const struct indexed_range *ranges; /* sorted by `lower` */
	size_t count;
};

static inline uint64_t range_key(uint64_t value, bool is_signed)
{
	return value ^ ((uint64_t)is_signed << 63);
}

/* Sorts `ranges` and keeps the pointer. */
struct range_index range_index_build(struct indexed_range *ranges, size_t count);
/* The lowest owner from `from` on with a range that holds `key`, or NO_OWNER. */
uint32_t range_index_find(const struct range_index *index, uint64_t key, uint32_t from);

#endif
