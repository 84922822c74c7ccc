/*
 * The binaries that traces name: finding their files, and checking that those are the right ones.
 */
#ifndef ANALYSIS_SYMBOLS_BINARY_H
#define ANALYSIS_SYMBOLS_BINARY_H

#include "analysis/symbols/elf_file.h"
#include "analysis/symbols/source_index.h"
#include "reader/catalog.h"

/* What a trace says of a binary. Its texts are those of binaries_intern(). */
struct binary_description {
	const char *path;
	const char *build_id; /* or NULL */
	const char *link;     /* or NULL */
	uint32_t link_crc;
	uint64_t size; /* in memory, if that can tell one build from another; or 0 */
};

/* Processes and traces that describe it alike share it. */
struct binary {
	struct binary_description description;
	const char *path;            /* with the target's prefix */
	const struct elf_file *file; /* NULL if it is missing or is another build */
	/* Each of these may be NULL. The symbols may be those of a debug file. */
	const struct elf_file *symbols;
	struct source_index *sources;
	char *complaint;      /* what is wrong with it, until that has been told; or NULL */
	GHashTable *known[2]; /* for names.c: symbols by address, for each of its styles */
};

struct binaries *binaries_new(struct catalog *catalog, const char *debug_dir, const char *prefix);
void binaries_free(struct binaries *binaries);
/* Equal texts get the same address, which lasts as long as the binaries. */
const char *binaries_intern(struct binaries *binaries, const char *text);
/* Opens its files when it is first asked for. */
struct binary *binaries_find(struct binaries *binaries, const struct binary_description *wanted);
/* The same for a file that the caller names, which gets no prefix. It complains at once. */
struct binary *binaries_open(struct binaries *binaries, const char *path);
/* Gives the warning, unless its path has had one. */
void binaries_complain(struct binaries *binaries, struct binary *binary);
struct source_place binary_find_source(struct binary *binary, uint64_t address);

#endif
