/* Which column of its table each field of an event class goes to, and in which form. */
#ifndef EXPORT_ARROW_BINDING_H
#define EXPORT_ARROW_BINDING_H

#include "export/arrow/table.h"
#include "layout/layout.h"

enum storing {
	STORE_BITS, /* an integer, or a float in its column's own format */
	STORE_VARINT,
	STORE_DECIMAL,
	STORE_FLOAT,
	STORE_DOUBLE,
	STORE_DIGITS,
	STORE_BOOLEAN,
	STORE_MARK,
	STORE_LABELS,
	STORE_STRING,
	STORE_BINARY,
	STORE_JSON,
	STORE_LIST,
	STORE_BYTE_LIST,
	STORE_STRUCT,
	STORE_VARIANT,
	STORE_OPTIONAL,
	STORE_SYMBOL,
};

struct steps {
	const struct step *items;
	size_t count;
};

struct step {
	enum storing operation;
	const struct layout_field *source; /* what it reads, unless that lies within a leaf */
	uint32_t member;                   /* what it reads of a structure within a leaf */
	/* NULL for a structure or a variant that is not stored, and only leads to its members. */
	const struct column *column;
	/* For the children; in a variant, one list for each option. */
	const struct steps *inner;
	struct symbol_place symbol; /* what STORE_SYMBOL reads */
};

struct binding {
	const struct table *table;
	/* Each of these steps has a `source`, unless it is for an annotation. */
	struct steps by_column; /* numbers, labels and texts that a leaf holds, and structures */
	struct steps by_row;    /* those that need a cursor */
};

/*
 * `roots` has the layout of each scope of the class, or NULL. The table must be laid out. Classes
 * that declare the same, as in the traces of several processes, may get the same binding.
 */
const struct binding *binding_new(struct arena *arena, struct table *table,
				  const tsdl_event_class *event_class,
				  const struct layout_field *const roots[SCOPE_COUNT]);

#endif
