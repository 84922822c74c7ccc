/*
 * The statements of a function that writes fields. Its variable `at` counts bits from the start of
 * the buffer. Numbers at fixed distances are gathered into a run, which gets one check for room and
 * as few stores as its bytes allow.
 */
#ifndef GENERATE_BODY_H
#define GENERATE_BODY_H

#include "generate/generator.h"
#include "lint/phase.h"

/* Bounds the buffer, each run and each alignment, so that `at` cannot overflow 32 bits. */
#define MOST_BUFFER_BITS (UINT64_C(1) << 30)

/* What is known of a position before the program runs. */
struct position {
	struct phase phase;
	unsigned byte_orders; /* the set of those that may have filled a part of its byte */
};

struct body {
	struct generator *generator;
	GString *text;
	const char *failure; /* the statement that gives up */
	unsigned depth;      /* of blocks */
	struct position position;
	uint64_t largest_alignment;
	bool is_unchecked; /* `at` may lie beyond the buffer */
	bool uses_out;     /* the variable that points to the start of a run */

	struct phase run_start;
	uint64_t run_bits;
	GArray *run;
};

bool position_is_on_byte(struct position position);
/* What holds for both. */
struct position position_join(struct position first, struct position second);
/* The byte orders of the numbers in `type`, which may be NULL, that can end inside a byte. */
unsigned odd_byte_orders(const tsdl_type *type);
/* At `phase`, where any of these byte orders may have come before. */
struct position position_at(struct phase phase, unsigned byte_orders);

void body_init(struct body *body, struct generator *generator, struct position start,
	       const char *failure);
void body_clear(struct body *body);
/* Appends a line as it is. Call body_end_run() first if it uses `at`, or starts or ends a block. */
void body_line(struct body *body, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Appends a condition on which the function gives up. */
void body_fail_if(struct body *body, const char *condition);

void body_skip(struct body *body, uint64_t bits, tsdl_span span);
void body_align(struct body *body, uint64_t alignment, tsdl_span span);
/* Without a `value`, only leaves room. `is_unsigned_word` says that it has the type uintBITS_t. */
void body_put_number(struct body *body, const tsdl_type *type, const char *value,
		     bool is_unsigned_word, tsdl_span span);
/* Afterwards `at` is the position, and lies within the buffer. */
void body_end_run(struct body *body);
/* The same, except that the next check may stand for this one if the run is empty. */
void body_update_at(struct body *body);
/* Declares what is known of `at` after a line that has changed it. */
void body_move(struct body *body, struct position position);
/* Overwrites a number at the bit `where`, and leaves the bits around it. */
void body_patch(struct body *body, const tsdl_type *type, const char *where, bool is_on_byte,
		const char *value);
/* The name of one of the helpers of runtime.c, which is thereby included. */
const char *body_helper(struct body *body, const char *name);

#endif
