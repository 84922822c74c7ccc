/* The value of a term for one row. */
#include "decode/leaf.h"
#include "filter/term.h"

void row_scope_init(struct row_scope *scope)
{
	*scope = (struct row_scope){ 0 };
	row_event_init(&scope->viewer);
}

void row_scope_clear(struct row_scope *scope)
{
	event_clear(&scope->viewer.event);
	scratch_clear(&scope->room);
}

static tsdl_field find_field(const struct filter_term *term, struct row_scope *scope)
{
	if (!scope->event) {
		scratch_reset(&scope->room);
		scope->event =
			row_event_show(&scope->viewer, &(struct timed_row){ .row = scope->row });
	}
	tsdl_field field = tsdl_path_read(term->path, scope->event);

	while (field.kind == TSDL_KIND_VARIANT || field.kind == TSDL_KIND_OPTIONAL)
		field = tsdl_field_child(&field, 0);
	return field;
}

static struct scalar read_field(const struct filter_term *term, struct row_scope *scope)
{
	const struct layout_field *leaf = term->leaf;
	struct view view = row_view(scope->row);

	if (leaf && leaf_is_text(leaf))
		return (struct scalar){ SCALAR_TEXT, .text = leaf_text(leaf, &view) };
	if (leaf && leaf_is_number(leaf) && leaf->type->kind != TSDL_KIND_FLOAT)
		return scalar_of_word(leaf_value(leaf, &view),
				      leaf->type->kind == TSDL_KIND_SIGNED);

	tsdl_field field = find_field(term, scope);

	return scalar_of_field(&field, &scope->room);
}

static bool has_label(const tsdl_field *field, const struct string_piece *pattern)
{
	for (uint32_t i = field_next_mapping(field, 0); i != NO_OWNER;
	     i = field_next_mapping(field, i + 1)) {
		const char *label = field->type->mappings[i].label;

		if (pattern_matches(pattern, (tsdl_text){ label, strlen(label) }))
			return true;
	}
	return false;
}

static struct scalar match(const struct filter_term *term, struct row_scope *scope)
{
	const struct filter_term *subject = term->operands[0];
	bool wants_match = term->op == FILTER_EQUAL;

	if (subject->yields & YIELDS_LABELS) {
		tsdl_field field = find_field(subject, scope);

		if (field.type && field.type->mapping_count)
			return scalar_of_word(has_label(&field, term->pattern) == wants_match,
					      false);
	}
	struct scalar value = term_evaluate(subject, scope);

	if (value.kind != SCALAR_TEXT)
		return UNKNOWN_SCALAR;
	return scalar_of_word(pattern_matches(term->pattern, value.text) == wants_match, false);
}

/* As in SQL: one operand can decide, and otherwise any unknown one makes the whole unknown. */
static struct scalar join(const struct filter_term *term, struct row_scope *scope)
{
	bool decisive = term->op == FILTER_OR;
	struct scalar result = scalar_of_word(!decisive, false);

	for (size_t i = 0; i < term->operand_count; i++) {
		struct scalar truth = scalar_truth(term_evaluate(term->operands[i], scope));

		if (truth.kind == SCALAR_UNKNOWN)
			result = truth;
		else if (truth.magnitude == decisive)
			return truth;
	}
	return result;
}

struct scalar term_evaluate(const struct filter_term *term, struct row_scope *scope)
{
	switch (term->kind) {
	case TERM_CONSTANT:
		return term->constant;
	case TERM_FIELD:
		return read_field(term, scope);
	case TERM_COMPUTED:
		return term->computed->of_row(scope->row, scope->computed);
	case TERM_SYMBOL:
		if (!scope->computed->symbols)
			return UNKNOWN_SCALAR;
		return (struct scalar){ SCALAR_TEXT, .text = computed_symbol_text(scope->computed,
										  term->symbol) };
	case TERM_MATCH:
		return match(term, scope);
	default:
		if (term->op >= FILTER_AND)
			return join(term, scope);
		return scalar_apply(term->op, term_evaluate(term->operands[0], scope),
				    term->operand_count > 1
					    ? term_evaluate(term->operands[1], scope)
					    : UNKNOWN_SCALAR);
	}
}
