/* The function and the line of an address, by a file's DWARF. Units are indexed on first use. */
#ifndef ANALYSIS_SYMBOLS_SOURCE_INDEX_H
#define ANALYSIS_SYMBOLS_SOURCE_INDEX_H

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* Each text may be NULL, and belongs to the DWARF. */
struct source_place {
	const char *function; /* as it is declared; never an inlined one, but its host */
	const char *linkage_name;
	uint64_t entry;
	/* the address is in a part that the compiler has moved away from the entry */
	bool is_apart;
	const char *file;
	unsigned line; /* in that function */
};

struct source_index *source_index_new(Dwarf *dwarf);
void source_index_free(struct source_index *index);
struct source_place source_index_find(struct source_index *index, uint64_t address);
/* Whether it has met DWARF that it could not read. */
bool source_index_is_damaged(const struct source_index *index);

#endif
