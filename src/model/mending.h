/* Mistakes with one clear meaning that every format can hold. */
#ifndef MODEL_MENDING_H
#define MODEL_MENDING_H

#include "model/model.h"

/* Of the members of an unsealed type that share a name, calls the second NAME_2, and so on. */
void rename_repeated_members(tsdl_metadata *metadata, tsdl_type *type);

/* Makes an offset in cycles negative, if it looks like one that was printed as unsigned. */
void unwrap_offset_cycles(tsdl_metadata *metadata, tsdl_clock *clock, tsdl_span span);
/* The same for `seconds`, which are 2^63 or more. */
void unwrap_offset_seconds(tsdl_metadata *metadata, tsdl_clock *clock, uint64_t seconds,
			   tsdl_span span);

#endif
