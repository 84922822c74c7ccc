/* What a stream needs of the export beyond the public functions. */
#ifndef EXPORT_ARROW_ARROW_H
#define EXPORT_ARROW_ARROW_H

#include <tsdl/arrow.h>

#include "base/error.h"

/* Passes over all tables but the one of this name, or with NULL the only one, and sets `*table`. */
bool arrow_keep_only(tsdl_arrow *arrow, const char *name, size_t *table, tsdl_error **error);

#endif
