/*
 * The model that a cut is written with: its source's, changed as little as the target format and
 * the selection allow. Each of its types stands for one of the source, or is a helper.
 */
#ifndef EXPORT_CTF_CONVERSION_H
#define EXPORT_CTF_CONVERSION_H

#include "export/ctf/secrets.h"
#include "model/model.h"

struct conversion_request {
	tsdl_format format; /* CTF1 or CTF2 */
	bool reframes;      /* give it the usual packets and event headers instead of its own */
	int64_t shift_ns;
	const char *alteration;      /* what makes it another trace, with a new UUID; or NULL */
	GHashTable *blanked_entries; /* the names of those of the environment */
	struct secrets *secrets;     /* which other entries and the trace's name must not repeat */
};

/* In place of the index of a member of the source. */
#define ORIGIN_HELPER UINT32_MAX        /* the encoder fills it in, or infers it */
#define ORIGIN_WRAPPED (UINT32_MAX - 1) /* the source is this member, not the structure */

struct conversion {
	tsdl_metadata *model;
	GString *text;
	GHashTable
		*origins;  /* by structure, if it has gained or lost members: the origin of each */
	GHashTable *moved; /* the types that are not stored as their source is */
	size_t attempt; /* how much it had to change: two with the same number store events alike */
	tsdl_diagnostics *remarks; /* what has changed, for the user */
};

/* NULL if the format cannot express the source, even with all changes that are known. */
struct conversion *conversion_new(const tsdl_metadata *source,
				  const struct conversion_request *request, tsdl_error **error);
void conversion_free(struct conversion *conversion);

/* Between conversion.c and conversion_types.c. */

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
/* `root` may be NULL. `added` are members to put before its own. */
const tsdl_type *convert_root(struct converter *converter, const tsdl_type *root, tsdl_scope scope,
			      const tsdl_member *added, size_t added_count);
const tsdl_type *converter_seal(struct converter *converter, const tsdl_type *type);
/* An unsigned integer at a whole byte. It is not sealed. */
tsdl_type converter_integer(const struct converter *converter, unsigned bits);
/* The nearest TSDL identifier that is not among `taken`, to which it is added. */
const char *converter_new_name(struct converter *converter, GHashTable *taken, const char *name,
			       const char *suffix);

/* conversion_leaves.c: changes an unsealed copy of a type that is not compound. */
bool convert_leaf(struct converter *converter, tsdl_type *type, bool simplifies);

#endif
