/*
 * A condition as a graph of tests: each leads to one of two others, until the row is accepted or
 * rejected. A test asks "is it true?" or "is it false?", so unknown needs no third way out.
 */
#ifndef FILTER_DECISION_H
#define FILTER_DECISION_H

#include "decode/leaf.h"
#include "filter/term.h"

enum test_kind {
	TEST_NONE,  /* one of the two ends */
	TEST_RANGE, /* an integer leaf is compared with a constant */
	TEST_TERM,
};

struct test {
	enum test_kind kind;
	const struct test *next[2]; /* by whether it passes */
	union {
		struct {
			struct leaf_digest leaf;
			uint64_t lowest, span;
		};
		struct {
			const struct filter_term *term;
			bool wanted; /* the truth with which it passes */
		};
	};
};

extern const struct test row_accepted, row_rejected;

/* The first test of a graph that goes on to `if_true` for the rows in which `term` is true. */
const struct test *decision_build(struct arena *arena, const struct filter_term *term,
				  const struct test *if_true);

bool test_passes_term(const struct test *test, struct row_scope *scope, const struct row *row,
		      const struct computed *computed);

static ALWAYS_INLINE bool decision_accepts(const struct test *test, struct row_scope *scope,
					   const struct row *row, const struct computed *computed)
{
	while (test->kind != TEST_NONE) {
		struct view view = row_view(row);
		bool passes = G_LIKELY(test->kind == TEST_RANGE)
				      ? load_number(&test->leaf.number,
						    digest_bytes(&test->leaf, &view)) -
							test->lowest <=
						test->span
				      : test_passes_term(test, scope, row, computed);

		test = test->next[passes];
	}
	return test == &row_accepted;
}

#endif
