/* One walk over some scopes, for the files of this folder. */
#ifndef ENCODE_WALK_H
#define ENCODE_WALK_H

#include "encode/encoder.h"

enum {
	MOST_HEADER_VARIANTS = 4
};

/* A compound field around the current one. */
struct walk_step {
	const tsdl_type *type;
	struct value *value;
	size_t index; /* of the member, option or element that holds the current field */
};

/*
 * The options to take in the unset variants of a header, in the order in which they are met: 0 for
 * the one that the selector chooses by itself, otherwise an index plus 1.
 */
struct form_choices {
	size_t count;
	uint32_t choices[MOST_HEADER_VARIANTS];
	uint32_t option_counts[MOST_HEADER_VARIANTS];
};

struct walk {
	struct encoder *encoder;
	struct scope_values *values;
	const tsdl_event_class *event_class; /* or NULL */
	tsdl_scope scope;
	uint64_t limit; /* of the position */

	/*
	 * A length comes before its sequence, so the first pass writes 0 for an unset number. If it
	 * has done that, or has changed an earlier number, a second one follows and is final.
	 */
	bool needs_second_pass, is_second_pass;
	uint64_t defaults_left; /* unset compound fields that may still be entered */

	struct form_choices form;
	uint64_t event_id; /* as a reader will have it */
	bool has_event_id;

	int depth;
	struct walk_step steps[LIMIT_NESTING + 1];
};

/* All of these return false after they have set the encoder's failure. */

/* fields.c */
bool walk_field(struct walk *walk, const tsdl_type *type, struct value *value);

/* leaves.c */
bool walk_number(struct walk *walk, const tsdl_type *type, struct value *value);
bool walk_bytes(struct walk *walk, const tsdl_type *type, struct value *value);
bool walk_uuid(struct walk *walk, const tsdl_type *type);
/* Passes `bits` bits, which are zero unless they were written before. */
bool walk_skip(struct walk *walk, uint64_t bits);

/* references.c */

/* Makes the type's length `count`, or checks it. If it `may_exceed` that, returns it in `count`. */
bool walk_settle_length(struct walk *walk, const tsdl_type *type, uint64_t *count, bool may_exceed);
/* The same for the selector and `*option`, which may be OPTION_AS_SELECTED before. */
bool walk_settle_option(struct walk *walk, const tsdl_type *type, uint32_t *option);

/* failure.c */
void encode_failure_clear(struct encode_failure *failure);
/* These name the current field. walk_fail() takes `reason`. */
bool walk_fail(struct walk *walk, char *reason);
bool walk_fail_missing(struct walk *walk, const tsdl_type *type);

#endif
