/* The columns of a CSV table, and which of them each field of an event class goes to. */
#ifndef EXPORT_CSV_COLUMNS_H
#define EXPORT_CSV_COLUMNS_H

#include "decode/annotation.h"
#include "export/buffer.h"
#include "filter/names.h"

struct csv_columns;

enum cell_form {
	/* These three are loaded straight from a leaf, and the others need a cursor. */
	CELL_UNSIGNED,
	CELL_SIGNED,
	CELL_TEXT,
	CELL_VALUE,
	CELL_LABELS,
	CELL_JSON,
	CELL_SYMBOL, /* a text of an annotation */
	/* These come from no field, and are cells only where columns were chosen. */
	CELL_COMPUTED,
	CELL_TRACE,
	CELL_STREAM,
};

struct cell {
	enum cell_form form;
	tsdl_scope scope;
	uint32_t commas;                   /* before it */
	uint32_t column;                   /* from 1, after those that begin every row */
	const struct layout_field *source; /* NULL if it lies within a leaf, such as a variant */
	uint32_t inner_number;             /* in that case: of its `struct inner_field` */
	const struct computed_name *computed;
	struct symbol_place symbol;
};

/* A field within a leaf, or the leaf itself. Only the event can tell whether it is there. */
struct inner_field {
	const struct layout_field *leaf; /* if it is one */
	uint32_t index;                  /* in its parent */
	uint32_t number;                 /* among those of the class that have no children */
	struct inner_field *children;
	size_t child_count;
};

/* How an event class fills a row. It is immutable. */
struct row_form {
	const char
		*name; /* the cell of that column, with its commas; NULL if columns were chosen */
	size_t name_length;
	/* In the order of the columns, of which unnamed options may share one. */
	const struct cell *cells;
	size_t cell_count;
	const struct inner_field *const *compound_leaves;
	size_t compound_leaf_count;
	uint32_t inner_count; /* of inner fields without children */
	uint32_t column_count, last_commas;
	bool shows_header;
};

/*
 * Has a column for each field of each of the event classes, scope by scope; or, with `patterns`,
 * those that they name. It keeps that pointer.
 */
struct csv_columns *csv_columns_new(const GPtrArray *classes, struct annotator *annotator,
				    const GPtrArray *patterns, bool is_verbatim);
/* Patterns for the `columns` option. NULL if one of those is in none of the classes. */
GPtrArray *csv_columns_resolve(const GPtrArray *classes, struct annotator *annotator,
			       const char *const *wanted, tsdl_error **error);
bool csv_columns_are_none(const struct csv_columns *columns);
void csv_columns_free(struct csv_columns *columns);
void csv_put_header(const struct csv_columns *columns, struct buffer *out);

/*
 * `roots` has the layout of each scope of the class, or NULL. The result belongs to `columns`, and
 * is NULL if the class needs a column that is not among them.
 */
const struct row_form *row_form_new(struct csv_columns *columns,
				    const tsdl_event_class *event_class,
				    const struct layout_field *const roots[SCOPE_COUNT]);

#endif
