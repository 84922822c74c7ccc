/* The Arrow table of slices: ts, dur, name, pid, tid and depth. */
#ifndef EXPORT_ARROW_SLICE_TABLE_H
#define EXPORT_ARROW_SLICE_TABLE_H

#include <tsdl/slices.h>

#include "export/arrow/table.h"

/* Lays `table` out. NULL if the options name a column that there is not. */
struct slice_table *slice_table_new(struct table *table, tsdl_reader *reader,
				    const tsdl_arrow_options *options, const tsdl_slice_pair *pairs,
				    size_t pair_count, tsdl_error **error);
void slice_table_free(struct slice_table *slices);
/* Adds the next slice to the table. False at the end, as tsdl_slices_next(). */
bool slice_table_add_next(struct slice_table *slices, tsdl_error **damage);

#endif
