/* Which binary each process has at which address, as LTTng-UST's events tell over time. */
#ifndef ANALYSIS_SYMBOLS_ADDRESS_MAP_H
#define ANALYSIS_SYMBOLS_ADDRESS_MAP_H

#include <tsdl/event.h>

#include "analysis/symbols/binary.h"

struct mapping {
	struct range range;
	struct binary_description description;
	enum {
		PLACED_AS_LINKED, /* not position-independent */
		PLACED_BY_START,  /* `range.begin` is where its first segment went */
		PLACED_BY_BIAS,   /* `range.begin` was added to its addresses */
		PLACED_AS_ITS_FILE_SAYS
	} placement;
	struct binary *binary; /* NULL until an address needs it */
};

enum map_change {
	MAP_UNCHANGED,
	MAP_EMPTIED,
	MAP_ADDED,
	MAP_REMOVED,
	MAP_BUILD_ID,
	MAP_DEBUG_LINK,
};

enum map_change map_change_of(const tsdl_event_class *event_class);

struct address_map *address_map_new(void);
void address_map_free(struct address_map *map);
void address_map_change(struct address_map *map, struct binaries *binaries, const tsdl_event *event,
			enum map_change change);
/* NULL if there is none. It lasts until the next change. */
struct mapping *address_map_find(struct address_map *map, uint64_t address);

#endif
