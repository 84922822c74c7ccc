/* Compiling metadata, beyond the public functions. */
#ifndef METADATA_OPEN_H
#define METADATA_OPEN_H

#include <tsdl/metadata.h>

/* Takes `compiled`, which may be NULL. Returns what can be salvaged of it, or else itself. */
tsdl_metadata *metadata_salvaged(tsdl_metadata *compiled);

#endif
