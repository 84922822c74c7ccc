/*
 * The names of ROS 2 callbacks: a process registers a symbol for each address, and runs it later.
 */
#ifndef ANALYSIS_CALLBACKS_H
#define ANALYSIS_CALLBACKS_H

#include "analysis/clues.h"

/* Both are missing from a class that has nothing to do with callbacks. */
struct callback_clues {
	struct clue address;
	struct clue symbol; /* if the class registers */
};

struct callbacks {
	GHashTable *known;
	GStringChunk *symbols;
};

struct callback_clues find_callback_clues(const tsdl_event_class *event_class);

void callbacks_init(struct callbacks *callbacks);
void callbacks_clear(struct callbacks *callbacks);
void callbacks_register(struct callbacks *callbacks, const struct callback_clues *clues,
			tsdl_batch *batch, size_t index);
/* The symbol of the callback that a row starts, or NULL. Each is stored once, and stays. */
const char *callbacks_find(const struct callbacks *callbacks, const struct callback_clues *clues,
			   tsdl_batch *batch, size_t index);

#endif
