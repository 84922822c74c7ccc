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
	/* By structure, if it has gained or lost members: the origin of each. */
	GHashTable *origins;
	GHashTable *moved; /* the types that are not stored as their source is */
	size_t attempt; /* how much it had to change: two with the same number store events alike */
	tsdl_diagnostics *remarks; /* what has changed, for the user */
};

/* NULL if the format cannot express the source, even with all changes that are known. */
struct conversion *conversion_new(const tsdl_metadata *source,
				  const struct conversion_request *request, tsdl_error **error);
void conversion_free(struct conversion *conversion);

#endif
