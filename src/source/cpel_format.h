/* CPEL's printf-like formats. They come from the file, so they never reach printf itself. */
#ifndef SOURCE_CPEL_FORMAT_H
#define SOURCE_CPEL_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cpel_strings {
	const char *bytes; /* a NUL follows them */
	uint32_t size;
	uint64_t offset; /* of the section */
};

/* An event code, a track id or a symbol's value, with its texts. */
struct cpel_definition {
	uint32_t key;
	const char *text;         /* a format or a symbol's name; NULL if it cannot be found */
	const char *datum_format; /* likewise */
	uint64_t offset;          /* of the entry */
};

struct cpel_definitions {
	const struct cpel_definition *sorted;
	size_t count;
};

/* What %s and %k look up. Event and track formats have neither, and read flags as VPP does. */
struct cpel_lookup {
	const struct cpel_strings *strings; /* may be NULL */
	struct cpel_definitions symbols;
};

const struct cpel_definition *cpel_find(struct cpel_definitions definitions, uint32_t key);

/* As snprintf. `lookup` is NULL for an event or track format. */
size_t cpel_format(char *text, size_t size, const char *format, uint32_t value,
		   const struct cpel_lookup *lookup);
/* The conversion that takes the argument, or 0. Sets `*has_stray` if other directives remain. */
char cpel_format_conversion(const char *format, bool is_datum, bool *has_stray);

#endif
