/*
 * The layout of a program's scopes: an immutable table that says where each field is and how to
 * load it. Structures are flattened; every other field is a leaf, arrays and variants too.
 */
#ifndef LAYOUT_LAYOUT_H
#define LAYOUT_LAYOUT_H

#include <tsdl/field.h>

#include "layout/number_load.h"
#include "layout/path.h"
#include "layout/program.h"

enum {
	SHORT_TEXT_BYTES = 32
};

enum load_kind {
	/* These two lie at `byte` of the first run, which is where most leaves are. */
	LOAD_NUMBER,     /* by `number`, whose result is the value, or a double's bits */
	LOAD_SHORT_TEXT, /* as LOAD_FIXED_TEXT, in at most SHORT_TEXT_BYTES */

	LOAD_FIXED_TEXT,      /* UTF-8 in the type's `length` bytes, up to the first NUL */
	LOAD_TERMINATED_TEXT, /* UTF-8 whose length is in the slot `node.detail` */
	LOAD_COUNTED_TEXT,    /* the same, but a NUL may end it earlier */
	LOAD_LATER_NUMBER,    /* as LOAD_NUMBER, in a later run */
	LOAD_OTHER_NUMBER,    /* by load_shifted_number(); also booleans, and other floats */
	LOAD_BY_CURSOR,       /* anything else */
	LOAD_KINDS
};

struct layout_field {
	struct node node; /* it starts at tape[node.slot] + node.offset */
	enum load_kind load;
	uint32_t leaf_index; /* if it is a leaf */
	size_t byte;         /* node.offset / 8 */
	struct number_load number;
	const tsdl_type *type;
	tsdl_scope scope;
	uint32_t index;   /* among the members of its structure */
	const char *name; /* NULL for a root */
	const char *path;
	const struct layout_field *members; /* of a flattened structure; NULL for a leaf */
};

struct layout {
	const struct layout_field *roots[MOST_ROOTS]; /* as the program's types, so maybe NULL */
	tsdl_scope first_scope;
	const struct layout_field **leaves; /* in the order of declaration */
	size_t leaf_count;
	/* The leaves again: those of kind k go from by_load[k] to by_load[k + 1]. */
	const struct layout_field **by_load[LOAD_KINDS + 1];
};

/* Only the store calls this; others use program_layout(). */
const struct layout *layout_build(struct arena *arena, const struct program *program);

/* NULL if the scope is empty, or not one of the layout's. */
static inline const struct layout_field *layout_root(const struct layout *layout, tsdl_scope scope)
{
	size_t root = (size_t)scope - layout->first_scope;

	return root < MOST_ROOTS ? layout->roots[root] : NULL;
}

/*
 * The field that a path of this layout names, or the leaf that holds it, as `items` holds
 * "payload.items[2].name". `*steps_taken` says how far that is.
 */
static inline const struct layout_field *layout_find(const struct layout *layout,
						     const tsdl_path *path, size_t *steps_taken)
{
	const struct layout_field *field = layout_root(layout, path->scope);
	size_t taken = 0;

	while (taken < path->step_count && field->members)
		field = &field->members[path->steps[taken++].index];
	*steps_taken = taken;
	return field;
}

static inline bool leaf_is_number(const struct layout_field *leaf)
{
	return leaf->load == LOAD_NUMBER || leaf->load == LOAD_LATER_NUMBER ||
	       leaf->load == LOAD_OTHER_NUMBER;
}

static inline bool leaf_is_text(const struct layout_field *leaf)
{
	return leaf->load >= LOAD_SHORT_TEXT && leaf->load <= LOAD_COUNTED_TEXT;
}

/* Whether the bits of a plain number are its value, or those of a double. */
static inline bool number_is_its_value(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_FLOAT ? type->bits == 64 && type->exponent_bits == 11
					     : type->kind != TSDL_KIND_BOOLEAN;
}

/* Whether the stored bytes of a string are its UTF-8 text. */
static inline bool string_is_plain(const tsdl_type *type)
{
	return type->encoding <= TSDL_ENCODING_UTF8 && type->stride == 8 && !type->derivation;
}

#endif
