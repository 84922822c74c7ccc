/* Whether a stream's times depend on what its clock showed before. */
#ifndef METADATA_FULL_TIMES_H
#define METADATA_FULL_TIMES_H

#include "model/model.h"

/* Whether it always sets all 64 bits of the clock. `type` may be NULL; `known` is a cache. */
bool sets_full_clock(GHashTable *known, const tsdl_type *type);
/* Whether its times change if the clock restarts in each packet instead of running on. */
bool clock_carry_matters(GHashTable *known, const tsdl_stream_class *stream_class);

#endif
