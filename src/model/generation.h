/*
 * Metadata that grows: each longer text compiles to a generation that shares the earlier classes.
 */
#ifndef MODEL_GENERATION_H
#define MODEL_GENERATION_H

#include "model/model.h"

/* The entries of the environment that the text format shows with each event; ends with NULL. */
extern const char *const model_naming_entries[];

/* Whether `whole` declares all that `part` does, and in the same way. */
bool model_describes(const tsdl_metadata *whole, const tsdl_metadata *part, bool any_clock_offset);
/*
 * The last step in building `fresh`, before anyone else sees it. It takes over the classes of
 * `last` (which may be NULL, and is not changed), so that pointers to them stay valid. Its new
 * event classes are appended to `numbered`, and get their index from that.
 */
void model_continue(tsdl_metadata *fresh, tsdl_metadata *last, GPtrArray *numbered);

/* class_copy.c: a copy that needs nothing of the class's own metadata but its stream class. */
tsdl_event_class *event_class_copy(struct arena *arena, GHashTable *copies,
				   const tsdl_event_class *event_class);

#endif
