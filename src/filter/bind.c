/* From the syntax tree to the terms of one class. */
#include "decode/leaf.h"
#include "filter/term.h"

static const struct filter_term unknown = { .kind = TERM_CONSTANT };

/* Returns whether it fits. */
static bool judge(struct binder *binder, const struct filter_node *node, enum misfit misfit)
{
	if (binder->observe)
		binder->observe(binder, node, misfit);
	return misfit == FITS;
}

static const struct filter_term *keep(struct binder *binder, struct filter_term term)
{
	return arena_copy(binder->arena, &term, sizeof term);
}

static const struct filter_term *constant(struct binder *binder, struct scalar value)
{
	enum yield yields = value.kind == SCALAR_TEXT     ? YIELDS_TEXT
			    : value.kind >= SCALAR_DOUBLE ? YIELDS_FLOAT
							  : YIELDS_INTEGER;

	if (value.kind == SCALAR_UNKNOWN)
		return &unknown;
	return keep(binder,
		    (struct filter_term){ TERM_CONSTANT, .yields = yields, .constant = value });
}

static const struct layout_field *find_leaf(const struct layout *layout, const tsdl_path *path)
{
	size_t taken = 0;
	const struct layout_field *leaf = layout && layout_root(layout, path->scope)
						  ? layout_find(layout, path, &taken)
						  : NULL;

	return taken == path->step_count ? leaf : NULL;
}

static const struct filter_term *bind_field(struct binder *binder, const struct filter_node *node)
{
	g_autoptr(tsdl_path) path =
		binder->event_class ? name_resolve(binder->event_class, node->name) : NULL;
	enum yield yields = path ? type_yields(path->type) : 0;
	bool is_true = strcmp(node->name, "true") == 0;
	struct symbol_place symbol;

	if (!path && annotations_find_part(annotations_of(binder->annotator, binder->event_class),
					   node->name, &symbol)) {
		judge(binder, node, FITS);
		return keep(binder, (struct filter_term){ TERM_SYMBOL, .yields = YIELDS_TEXT,
							  .symbol = symbol });
	}
	if (!path && (is_true || strcmp(node->name, "false") == 0))
		return constant(binder, scalar_of_word(is_true, false));
	judge(binder, node, !path ? MISFIT_ABSENT : yields ? FITS : MISFIT_COMPOUND);
	if (!yields)
		return &unknown;

	size_t size = sizeof *path + path->step_count * sizeof *path->steps;

	return keep(binder, (struct filter_term){ TERM_FIELD, .yields = yields,
						  .path = arena_copy(binder->arena, path, size),
						  .leaf = find_leaf(binder->layout, path) });
}

static const struct filter_term *bind_name(struct binder *binder, const struct filter_node *node)
{
	const struct computed_name *computed = computed_name_find(node->name);

	if (!computed)
		return bind_field(binder, node);
	if (computed->of_class && binder->event_class)
		return constant(binder, computed->of_class(binder->event_class));
	return keep(binder, (struct filter_term){ TERM_COMPUTED, .yields = computed->yields,
						  .computed = computed });
}

/* Only a literal that is compared with another gets here, and then its stars are plain text. */
static const struct filter_term *bind_string(struct binder *binder,
					     const struct string_piece *piece)
{
	g_autoptr(GString) text = g_string_new_len(piece->bytes, (gssize)piece->length);

	while ((piece = piece->next))
		g_string_append_len(g_string_append_c(text, '*'), piece->bytes,
				    (gssize)piece->length);
	return constant(binder, scalar_of_text(arena_copy(binder->arena, text->str, text->len + 1),
					       text->len));
}

static struct filter_term new_operation(struct binder *binder, const struct filter_node *node)
{
	size_t count = 0;

	for (const struct filter_node *operand = node->first; operand; operand = operand->next)
		count++;
	return (struct filter_term){ TERM_OPERATION, node->op, YIELDS_INTEGER,
				     .operands = arena_new(binder->arena,
							   const struct filter_term *, count) };
}

static const struct filter_term *fold(struct binder *binder, struct filter_term term)
{
	for (size_t i = 0; i < term.operand_count; i++)
		if (term.operands[i]->kind != TERM_CONSTANT)
			return keep(binder, term);
	return constant(binder, term_evaluate(&term, NULL));
}

static bool may_have_label(const tsdl_type *type, const struct string_piece *pattern)
{
	for (size_t i = 0; i < type->mapping_count; i++) {
		const char *label = type->mappings[i].label;

		if (pattern_matches(pattern, (tsdl_text){ label, strlen(label) }))
			return true;
	}
	return kind_is_compound(type->kind);
}

static const struct filter_term *bind_match(struct binder *binder, const struct filter_node *node)
{
	const struct filter_node *literal = filter_pattern_of(node);
	const struct filter_term *subject =
		bind_node(binder, literal == node->last ? node->first : node->last);
	struct filter_term term = new_operation(binder, node);

	if (!subject->yields)
		return &unknown;
	if (!(subject->yields & (YIELDS_TEXT | YIELDS_LABELS))) {
		judge(binder, node, MISFIT_MIXED);
		return &unknown;
	}
	/* Where only this class lacks the label, the comparison still has a value. */
	bool may_match = (subject->yields & YIELDS_TEXT) ||
			 may_have_label(subject->path->type, literal->string);

	judge(binder, node, may_match ? FITS : MISFIT_NO_LABEL);
	term.kind = TERM_MATCH;
	term.pattern = literal->string;
	term.operands[term.operand_count++] = subject;
	return fold(binder, term);
}

static enum misfit find_misfit(const struct filter_term *term)
{
	enum yield shared = YIELDS_NUMBER | YIELDS_TEXT;
	bool is_bitwise = term->op >= FILTER_COMPLEMENT && term->op <= FILTER_BIT_OR;

	for (size_t i = 0; i < term->operand_count; i++) {
		enum yield yields = term->operands[i]->yields;

		if (yields && is_bitwise && !(yields & YIELDS_INTEGER))
			return MISFIT_NO_INTEGER;
		if (yields && term->op < FILTER_EQUAL && !(yields & YIELDS_NUMBER))
			return MISFIT_NO_NUMBER;
		if (yields)
			shared &= yields & YIELDS_NUMBER ? yields | YIELDS_NUMBER : yields;
	}
	return shared ? FITS : MISFIT_MIXED;
}

static const struct filter_term *bind_operation(struct binder *binder,
						const struct filter_node *node)
{
	struct filter_term term = new_operation(binder, node);
	bool lacks_operand = false;

	for (const struct filter_node *operand = node->first; operand; operand = operand->next) {
		term.operands[term.operand_count] = bind_node(binder, operand);
		lacks_operand |= !term.operands[term.operand_count++]->yields;
	}
	enum misfit misfit = find_misfit(&term);

	if ((lacks_operand && misfit == FITS) || !judge(binder, node, misfit))
		return &unknown;
	if (node->op <= FILTER_MINUS)
		term.yields = term.operands[0]->yields & YIELDS_NUMBER;
	return fold(binder, term);
}

static const struct filter_term *bind_logic(struct binder *binder, const struct filter_node *node)
{
	struct filter_term term = new_operation(binder, node);

	for (const struct filter_node *operand = node->first; operand; operand = operand->next)
		term.operands[term.operand_count++] = bind_condition(binder, operand);
	return fold(binder, term);
}

const struct filter_term *bind_node(struct binder *binder, const struct filter_node *node)
{
	switch (node->op) {
	case FILTER_INTEGER:
		return constant(binder, scalar_of_integer(node->integer));
	case FILTER_FLOAT:
		return constant(binder, (struct scalar){ SCALAR_DOUBLE, .real = node->real });
	case FILTER_STRING:
		return bind_string(binder, node->string);
	case FILTER_NAME:
		return bind_name(binder, node);
	case FILTER_NOT:
	case FILTER_AND:
	case FILTER_OR:
		return bind_logic(binder, node);
	default:
		return filter_pattern_of(node) ? bind_match(binder, node)
					       : bind_operation(binder, node);
	}
}

const struct filter_term *bind_condition(struct binder *binder, const struct filter_node *node)
{
	const struct filter_term *term = bind_node(binder, node);

	if (!term->yields || (term->yields & YIELDS_NUMBER))
		return term;
	judge(binder, node, MISFIT_NO_CONDITION);
	return &unknown;
}
