/* Adds events to tables. */
#ifndef EXPORT_ARROW_ROWS_H
#define EXPORT_ARROW_ROWS_H

#include "export/arrow/store.h"

/* After a refusal the row is not counted, and the table must be given no other. */
void add_row(const struct plan *plan, const tsdl_event *event, struct filling *filling);
/* Stores the rows that were held back. */
void complete_rows(struct table *table, struct filling *filling);

#endif
