/* A conversion under way, for the files that make it. */
#ifndef EXPORT_CTF_CONVERTER_H
#define EXPORT_CTF_CONVERTER_H

#include "export/ctf/conversion.h"

enum change {
	CHANGED_BOOLEAN,
	CHANGED_BIT_MAP,
	CHANGED_BLOB,
	CHANGED_OPTIONAL,
	CHANGED_LEB128,
	CHANGED_TEXT,
	CHANGED_DERIVED_TEXT,
	CHANGED_BIT_ORDER,
	CHANGED_FLOAT,
	CHANGED_UNION,
	CHANGED_NULL,
	CHANGED_NAME,
	CHANGED_SELECTOR,
	CHANGED_LENGTH,
	CHANGED_PADDING,
	CHANGED_CLOCK_FIELD,
	CHANGED_FRAMING,
	CHANGED_OFFSET,
	CHANGE_COUNT
};

struct converter {
	const tsdl_metadata *source;
	struct conversion_request request;
	/* Every length and selector gets a field of its own, and what is unusual is dropped. */
	bool simplifies;
	struct conversion *result;
	struct arena *arena;
	GHashTable *clocks;                /* the source's -> the model's */
	GHashTable *types[SCOPE_COUNT][2]; /* the same, by scope and by whether it is simplified */
	struct {
		bool is_made;
		tsdl_span span; /* of the first */
	} changes[CHANGE_COUNT];
};

void converter_note(struct converter *converter, enum change change, tsdl_span span);
const tsdl_type *converter_seal(struct converter *converter, const tsdl_type *type);
/* An unsigned integer at a whole byte. It is not sealed. */
tsdl_type converter_integer(const struct converter *converter, unsigned bits);
/* The nearest TSDL identifier that is not among `taken`, to which it is added. */
const char *converter_new_name(struct converter *converter, GHashTable *taken, const char *name,
			       const char *suffix);

/* conversion_types.c: `root` may be NULL. `added` are members to put before its own. */
const tsdl_type *convert_root(struct converter *converter, const tsdl_type *root, tsdl_scope scope,
			      const tsdl_member *added, size_t added_count);
/* conversion_leaves.c: changes an unsealed copy of a type that is not compound. */
bool convert_leaf(struct converter *converter, tsdl_type *type, bool simplifies);

#endif
