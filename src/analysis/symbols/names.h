/* The texts for an address. Each is made once, and lasts as long as the namer. */
#ifndef ANALYSIS_SYMBOLS_NAMES_H
#define ANALYSIS_SYMBOLS_NAMES_H

#include "analysis/symbols/address_map.h"
#include "base/bits.h"
#include "decode/annotation.h"

enum {
	RECENT_SYMBOL_BITS = 10
};

struct namer {
	struct binaries *binaries;
	GPtrArray *firmware; /* the binaries that the caller gave */
	bool shows_full_paths;
	bool demangles_debug_info;
	bool is_quiet;      /* about the binaries of the row at hand */
	GHashTable *stacks; /* by their text */
	GString *texts[SYMBOL_PARTS];
	struct arena arena;
	/* By whether it is for `debug_info`, and by hash. */
	const struct known_symbol *recent[2][1 << RECENT_SYMBOL_BITS];
};

/* It has three empty texts. */
extern const struct symbol unknown_symbol;

void namer_init(struct namer *namer, struct catalog *catalog, const tsdl_symbol_options *options);
void namer_clear(struct namer *namer);

/* `map` may be NULL. `debug_info` has babeltrace2's texts, and the others have fuller names. */
const struct symbol *name_address(struct namer *namer, struct address_map *map, uint64_t address,
				  bool is_debug_info);
/* For an array of addresses: each text has those of all elements, with semicolons between. */
const struct symbol *name_stack(struct namer *namer, struct address_map *map,
				const tsdl_field *array);

/* Firmware often declares a pointer as a signed integer. */
static inline uint64_t address_in(const tsdl_field *field)
{
	if (field->kind != TSDL_KIND_SIGNED)
		return tsdl_field_uint(field);
	return (uint64_t)tsdl_field_int(field) &
	       low_mask(field->type->bits ? field->type->bits : 64);
}

#endif
