#include "filter/decision.h"

const struct test row_accepted = { .kind = TEST_NONE }, row_rejected = { .kind = TEST_NONE };

static bool has_truth(struct scalar value, bool wanted)
{
	struct scalar truth = scalar_truth(value);

	return truth.kind != SCALAR_UNKNOWN && truth.magnitude == wanted;
}

bool test_passes_term(const struct test *test, struct row_scope *scope, const struct row *row,
		      const struct computed *computed)
{
	row_scope_enter(scope, row, computed);
	return has_truth(term_evaluate(test->term, scope), test->wanted);
}

static bool is_integer_leaf(const struct filter_term *term)
{
	return term->kind == TERM_FIELD && term->leaf && kind_is_integer(term->leaf->type->kind) &&
	       (term->leaf->load == LOAD_NUMBER || term->leaf->load == LOAD_LATER_NUMBER);
}

/* Keys are the leaf's values in rising order; see range_key(). */
static bool holds_at(enum filter_operator op, uint64_t key, bool is_signed, struct scalar bound)
{
	return has_truth(
		scalar_apply(op, scalar_of_word(range_key(key, is_signed), is_signed), bound),
		true);
}

/*
 * The least key at which `op` holds, where that is > or >=. Searching for it leaves all that makes
 * a comparison exact to scalar_apply(). False if there is none.
 */
static bool find_least_key(enum filter_operator op, bool is_signed, struct scalar bound,
			   uint64_t *key)
{
	*key = UINT64_MAX;
	for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1)
		if (holds_at(op, *key - bit, is_signed, bound))
			*key -= bit;
	return holds_at(op, *key, is_signed, bound);
}

static enum filter_operator mirrored(enum filter_operator op)
{
	return op == FILTER_LESS       ? FILTER_GREATER
	       : op == FILTER_GREATER  ? FILTER_LESS
	       : op == FILTER_AT_MOST  ? FILTER_AT_LEAST
	       : op == FILTER_AT_LEAST ? FILTER_AT_MOST
				       : op;
}

/* Turns the test of a term into that of a range, where that means the same. */
static void try_range(struct test *test)
{
	const struct filter_term *term = test->term;

	if (term->kind != TERM_OPERATION || term->op < FILTER_LESS || term->op > FILTER_UNEQUAL)
		return;
	bool is_mirrored = term->operands[0]->kind == TERM_CONSTANT;
	const struct filter_term *field = term->operands[is_mirrored];
	const struct filter_term *bound = term->operands[!is_mirrored];

	/* How a bitwise result compares depends on the sign of the other side. */
	if (!is_integer_leaf(field) || bound->kind != TERM_CONSTANT ||
	    (bound->constant.kind == SCALAR_BITS && bound->constant.magnitude >> 63))
		return;
	enum filter_operator op = is_mirrored ? mirrored(term->op) : term->op;
	bool is_signed = field->leaf->type->kind == TSDL_KIND_SIGNED;
	bool is_strict = op == FILTER_GREATER || op == FILTER_AT_MOST;
	bool is_inverse = op == FILTER_LESS || op == FILTER_AT_MOST || op == FILTER_UNEQUAL;
	bool passes_within = test->wanted != is_inverse;
	uint64_t key;
	bool is_empty =
		!find_least_key(is_strict ? FILTER_GREATER : FILTER_AT_LEAST, is_signed,
				bound->constant, &key) ||
		(op >= FILTER_EQUAL && !holds_at(FILTER_EQUAL, key, is_signed, bound->constant));

	*test = (struct test){
		TEST_RANGE,
		{ test->next[!passes_within], test->next[passes_within != is_empty] },
		.leaf = leaf_digest(field->leaf),
		.lowest = range_key(key, is_signed),
		.span = op >= FILTER_EQUAL ? 0 : UINT64_MAX - key,
	};
}

static const struct test *build(struct arena *arena, const struct filter_term *term, bool wanted,
				const struct test *if_so, const struct test *otherwise)
{
	if (term->kind == TERM_CONSTANT || if_so == otherwise)
		return if_so == otherwise || has_truth(term->constant, wanted) ? if_so : otherwise;
	if (term->kind == TERM_OPERATION && term->op == FILTER_NOT)
		return build(arena, term->operands[0], !wanted, if_so, otherwise);
	if (term->kind == TERM_OPERATION && term->op >= FILTER_AND) {
		bool needs_all = (term->op == FILTER_AND) == wanted;
		const struct test *rest = needs_all ? if_so : otherwise;

		for (size_t i = term->operand_count; i-- > 0;)
			rest = build(arena, term->operands[i], wanted, needs_all ? rest : if_so,
				     needs_all ? otherwise : rest);
		return rest;
	}
	struct test test = { TEST_TERM, { otherwise, if_so }, .term = term, .wanted = wanted };

	try_range(&test);
	return test.next[0] == test.next[1] ? test.next[0] : arena_copy(arena, &test, sizeof test);
}

const struct test *decision_build(struct arena *arena, const struct filter_term *term,
				  const struct test *if_true)
{
	return build(arena, term, true, if_true, &row_rejected);
}
