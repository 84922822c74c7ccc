/* Stores the rows of one class in vectors, column by column as far as its fields allow. */
#ifndef EXPORT_ARROW_ROWS_H
#define EXPORT_ARROW_ROWS_H

#include "decode/batch.h"
#include "export/arrow/store.h"

/* They go to `filling->vectors`, from the row `first` on. After a refusal those are of no use. */
void store_rows(const struct binding *binding, tsdl_batch *batch, const struct group *group,
		size_t first, struct filling *filling);

#endif
