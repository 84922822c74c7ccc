/* The Arrow table of one event name: its shapes, and the columns that were chosen from them. */
#ifndef EXPORT_ARROW_TABLE_H
#define EXPORT_ARROW_TABLE_H

#include <tsdl/arrow.h>

#include "export/arrow/shape.h"
#include "filter/names.h"

struct computed_column {
	const struct computed_name *name;
	struct column *column;
};

struct table {
	size_t row_count, size; /* of the batch being built; the size in bytes */
	size_t kept_size;       /* of the largest batch whose memory the columns still have */
	struct column *time, *trace, *stream; /* NULL if not chosen */
	GArray *computed;                     /* struct computed_column */
	struct column *batch;                 /* NULL until the table is laid out */
	GPtrArray *columns;                   /* `batch` and all below it, by number */
	struct shape *scopes[SCOPE_COUNT];
	GPtrArray *classes;
	struct annotator *annotator; /* of those; or NULL */
	const struct binding *first_binding;
	char *name;
	size_t index;
};

/* Takes `name`. */
struct table *table_new(char *name, size_t index);
void table_free(struct table *table);

/* False if the table is laid out, and its columns cannot hold the events of the class. */
bool table_add_class(struct table *table, const tsdl_event_class *event_class,
		     const tsdl_arrow_options *options);
/* Fixes the columns, if that is yet to be done. Most names in a kernel's metadata never need it. */
void table_lay_out(struct table *table, const tsdl_arrow_options *options);
/* Whether an entry of the `columns` option names anything in a table that is laid out. */
bool table_has_column(struct table *table, const char *pattern);

#endif
