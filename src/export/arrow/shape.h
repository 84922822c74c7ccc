/*
 * The shape of a field in a table: the least type that holds its values in every event class of
 * the table. Where the classes disagree beyond that, the shape is JSON text, which holds anything.
 */
#ifndef EXPORT_ARROW_SHAPE_H
#define EXPORT_ARROW_SHAPE_H

#include "decode/annotation.h"
#include "export/arrow/column.h"
#include "model/type.h"

enum shape_kind {
	SHAPE_NULL,
	SHAPE_MARK, /* a field without a value, of which only the presence can be told */
	SHAPE_BOOLEAN,
	SHAPE_NUMBER,
	SHAPE_STRING,
	SHAPE_BINARY,
	SHAPE_LIST,
	SHAPE_STRUCT,
	SHAPE_JSON,
};

struct shape {
	const char *name;
	enum shape_kind kind;

	/* The widest number of each sort, or 0. */
	uint32_t unsigned_bits, signed_bits, real_bits;
	bool has_labels;

	struct shape *element;
	GPtrArray *members;
	GHashTable *members_by_name;

	/* Where its values go, if they are wanted. The table owns the columns. */
	struct column *column;
	struct column *labels;
	struct column *pair; /* the structure around those two, in a list or a structure */
};

struct shape *shape_new(const char *name);
void shape_free(struct shape *shape);
/* NULL if there is none. */
struct shape *shape_member(const struct shape *shape, const char *name);

/* Widens a scope's shape for `root`, which may be NULL. Returns whether it had to change. */
bool shape_add_root(struct shape *shape, const tsdl_type *root, bool wide_varints);
/* The same for an annotation. */
bool shape_add_symbol(struct shape *shape, const char *name);

/* These make columns and note them in the shapes. An enumeration has values and labels. */
struct column *shape_make_values(struct shape *shape, const char *name);
struct column *shape_make_labels(struct shape *shape, const char *name);

#endif
