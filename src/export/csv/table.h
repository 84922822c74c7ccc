/* A CSV table: its columns, and how events become rows. */
#ifndef EXPORT_CSV_TABLE_H
#define EXPORT_CSV_TABLE_H

#include <tsdl/event.h>

#include "export/buffer.h"

struct csv_table;
struct csv_plan;

/* What the rows of all tables are written with. */
struct csv_writing {
	struct buffer scratch;
	bool is_verbatim;
};

/* Has a column for each field of each of the event classes, scope by scope. */
struct csv_table *csv_table_new(const GPtrArray *classes);
void csv_table_free(struct csv_table *table);
void csv_put_header(const struct csv_table *table, struct buffer *out, struct csv_writing *writing);

/* The plan belongs to the table. NULL if the class needs a column that the table lacks. */
struct csv_plan *csv_plan_new(struct csv_table *table, const tsdl_event_class *event_class);
void csv_put_row(struct csv_plan *plan, const tsdl_event *event, struct buffer *out,
		 struct csv_writing *writing);

#endif
