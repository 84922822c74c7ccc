/* Applying the fixes of findings to a metadata text. */
#ifndef LINT_FIX_H
#define LINT_FIX_H

#include <tsdl/lint.h>

#include "model/model.h"

/* In place of a check, in the edit of a length or tag that names a renamed member. */
#define FOLLOWS_RENAME CHECK_COUNT

struct edit {
	tsdl_span span;
	char *text;
	enum check check;
	unsigned fix; /* the edits of one fix, as of a member and its references, go together */
};

enum fix_stage {
	FIX_REPAIRS, /* make text compile that did not, and may uncover more mistakes */
	FIX_POLISH,  /* must not cause any error */
};

/* The edits of the safe fixes, numbered from 0, in the order of the text and without overlaps. */
GArray *safe_edits(const tsdl_metadata *metadata, const tsdl_diagnostics *findings,
		   enum fix_stage stage, unsigned *fix_count);

/* A run of bytes that a new text has kept from an old one. */
struct kept_run {
	uint32_t old_offset, new_offset, length;
};

struct fixed_text {
	tsdl_metadata *metadata; /* compiled from the new text */
	GArray *kept;            /* in order */
	size_t count;            /* of the findings that were fixed */
};

/* Applies safe fixes until none is left. `options` must be valid, or NULL. */
struct fixed_text fix_text(const tsdl_metadata *metadata, const tsdl_lint_options *options);
void fixed_text_clear(struct fixed_text *fixed);

/* Appends a unified diff from `old` to the fixed text. */
void append_diff(GString *out, const struct source_text *old, const struct fixed_text *fixed);

#endif
