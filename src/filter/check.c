/* Finds the parts of an expression that mean nothing in any class, and says what may be meant. */
#include "filter/filter.h"
#include "filter/term.h"
#include "strings/guess.h"

enum {
	MOST_LISTED = 8,
	MOST_QUOTED_BYTES = 80
};

struct finding {
	size_t fit_count;
	enum misfit misfit;                  /* the last in that enumeration, which says the most */
	const tsdl_event_class *event_class; /* that showed it; NULL if the expression alone does */
};

struct checker {
	struct binder binder;
	struct filter_tree *tree;
	const GPtrArray *event_classes;
	bool may_gain_classes;
	struct finding *findings; /* by node index */
	tsdl_diagnostics *found;
	bool has_stopped;
};

static void observe(struct binder *binder, const struct filter_node *node, enum misfit misfit)
{
	struct finding *finding = &((struct checker *)binder)->findings[node->index];

	if (misfit == FITS)
		finding->fit_count++;
	else if (misfit == MISFIT_NO_CONDITION && finding->fit_count)
		finding->fit_count--;
	if (misfit > finding->misfit) {
		finding->misfit = misfit;
		finding->event_class = binder->event_class;
	}
}

static const char *quote(struct checker *checker, const struct filter_node *node)
{
	return arena_strndup(checker->binder.arena, checker->tree->source.text + node->span.begin,
			     MIN(node->span.end - node->span.begin, MOST_QUOTED_BYTES));
}

static void append_listed(GString *message, size_t index, const char *before, const char *name)
{
	if (index < MOST_LISTED)
		g_string_append_printf(message, "%s%s", index ? ", " : before, name);
	else if (index == MOST_LISTED)
		g_string_append(message, ", ...");
}

/* Each of these writes a message, and returns a replacement for the node or NULL. */

static char *explain_absence(struct checker *checker, const struct filter_node *node,
			     const struct filter_node *parent, GString *message)
{
	char *fix = name_suggest(checker->event_classes, node->name);
	bool is_computed = *node->name == '$' && !strchr(node->name, '.');
	bool may_be_text = parent && parent->last == node &&
			   (parent->op == FILTER_EQUAL || parent->op == FILTER_UNEQUAL);

	if (is_computed)
		g_string_append_printf(message, "there is no '%s'", quote(checker, node));
	else
		g_string_append_printf(message, "no event has a field '%s'%s", quote(checker, node),
				       checker->may_gain_classes ? " yet" : "");
	for (guint i = 0; may_be_text && !is_computed && i < checker->event_classes->len; i++) {
		struct binder binder = { checker->binder.arena,
					 .event_class = checker->event_classes->pdata[i],
					 .annotator = checker->binder.annotator };

		if (bind_node(&binder, parent->first)->yields & (YIELDS_TEXT | YIELDS_LABELS)) {
			g_string_append(message, "; a string needs quotes");
			g_free(fix);
			return g_strdup_printf("\"%s\"", node->name);
		}
	}
	if (annotation_hint(node->name)) {
		g_string_append(message, annotation_hint(node->name));
		g_free(fix);
		return NULL;
	}
	if (fix)
		g_string_append_printf(message, "; did you mean '%s'?", fix);
	for (size_t i = 0; is_computed && !fix && computed_names[i].name; i++)
		append_listed(message, i, "; there are ", computed_names[i].name);
	if (!fix && !is_computed)
		g_string_append(message, "; 'tsdl metadata' shows the fields");
	return fix;
}

static char *explain_compound(struct checker *checker, const struct filter_node *node,
			      const tsdl_event_class *event_class, GString *message)
{
	g_autoptr(tsdl_path) path = name_resolve(event_class, node->name);
	const tsdl_type *type = path->type;

	g_string_append_printf(message, "'%s' is no single number or string", quote(checker, node));
	if (type->kind == TSDL_KIND_ARRAY) {
		g_string_append(message, "; choose an element");
		return g_strconcat(node->name, "[0]", NULL);
	}
	for (size_t i = 0, listed = 0; i < type->member_count; i++)
		if (type->members[i].name)
			append_listed(message, listed++, "; it holds ", type->members[i].name);
	return NULL;
}

static char *explain_label(struct checker *checker, const struct filter_node *node,
			   const tsdl_event_class *event_class, GString *message)
{
	const struct filter_node *literal = filter_pattern_of(node);

	g_assert(literal && node->first && node->last);

	const struct filter_node *field = literal == node->last ? node->first : node->last;
	g_autoptr(tsdl_path) path = name_resolve(event_class, field->name);
	const tsdl_type *type = path->type;
	struct guess guess = { .written = literal->string->bytes };

	g_string_append_printf(message, "'%s' has no label %s", quote(checker, field),
			       quote(checker, literal));
	for (size_t i = 0; i < type->mapping_count; i++) {
		guess_weigh(&guess, type->mappings[i].label);
		append_listed(message, i, "; it has ", type->mappings[i].label);
	}
	return guess.best ? g_strdup_printf("\"%s\"", guess.best) : NULL;
}

static char *explain(struct checker *checker, const struct filter_node *node,
		     const struct filter_node *parent, GString *message)
{
	const struct finding *finding = &checker->findings[node->index];

	switch (finding->misfit) {
	case MISFIT_ABSENT:
		return explain_absence(checker, node, parent, message);
	case MISFIT_COMPOUND:
		return explain_compound(checker, node, finding->event_class, message);
	case MISFIT_NO_LABEL:
		return explain_label(checker, node, finding->event_class, message);
	case MISFIT_NO_NUMBER:
		g_string_append(message, "strings can only be compared with '==' and '!='");
		return NULL;
	case MISFIT_NO_INTEGER:
		g_string_append(message, "bitwise operators need integers");
		return NULL;
	case MISFIT_MIXED:
		g_string_append(message, "this compares a string with a number");
		return NULL;
	default:
		g_string_append(message, "a string alone is no condition; compare it with '=='");
		return NULL;
	}
}

static void report(struct checker *checker, const struct filter_node *node,
		   const struct filter_node *parent)
{
	const struct finding *finding = &checker->findings[node->index];
	bool may_pass =
		checker->may_gain_classes &&
		(finding->misfit == MISFIT_ABSENT ? *node->name != '$' || strchr(node->name, '.')
						  : finding->event_class != NULL);

	if (may_pass && checker->found->items->len >= MOST_LISTED)
		return;
	g_autoptr(GString) message = g_string_new(NULL);
	g_autofree char *fix = explain(checker, node, parent, message);
	tsdl_diagnostic *diagnostic = diagnostics_report(
		checker->found, may_pass ? CHECK_EMPTY_SELECTION : CHECK_BAD_ARGUMENT,
		&checker->tree->source,
		(finding->misfit == MISFIT_NO_LABEL ? filter_pattern_of(node) : node)->span, "%s",
		message->str);

	if (fix)
		diagnostic_set_fix(diagnostic, fix);
	checker->has_stopped = !may_pass;
}

/* As with a glob, a name that no event has is worth only a warning. */
static void check_event_name(struct checker *checker, const struct filter_node *node)
{
	const struct filter_node *literal = filter_pattern_of(node);

	if (!literal)
		return;
	const struct filter_node *subject = literal == node->last ? node->first : node->last;

	/* NOLINTNEXTLINE(*.NullDereference): a comparison has two operands */
	if (subject->op != FILTER_NAME || strcmp(subject->name, "$name") != 0 ||
	    checker->found->items->len >= MOST_LISTED)
		return;
	const struct computed_name *name = computed_name_find(subject->name);

	for (guint i = 0; i < checker->event_classes->len; i++)
		if (pattern_matches(literal->string,
				    name->of_class(checker->event_classes->pdata[i]).text))
			return;

	const char *near = event_name_suggest(checker->event_classes, literal->string->bytes);
	g_autofree char *advice = near ? g_strdup_printf("; did you mean \"%s\"?", near) : NULL;

	diagnostics_report(checker->found, CHECK_EMPTY_SELECTION, &checker->tree->source,
			   literal->span, "no event name matches %s%s%s", quote(checker, literal),
			   checker->may_gain_classes ? " yet" : "", advice ? advice : "");
}

static void report_misfits(struct checker *checker, const struct filter_node *node,
			   const struct filter_node *parent)
{
	const struct finding *finding = &checker->findings[node->index];

	for (const struct filter_node *operand = node->first; operand; operand = operand->next)
		report_misfits(checker, operand, node);
	check_event_name(checker, node);
	if (finding->misfit != FITS && !finding->fit_count && !checker->has_stopped)
		report(checker, node, parent);
}

void filter_check(struct filter_tree *tree, const GPtrArray *event_classes,
		  struct annotator *annotator, bool may_gain_classes, tsdl_diagnostics *found)
{
	struct arena arena = { 0 };
	g_autofree struct finding *findings = g_new0(struct finding, tree->node_count);
	struct checker checker = { { &arena, .annotator = annotator, .observe = observe },
				   tree,
				   event_classes,
				   may_gain_classes,
				   findings,
				   .found = found };

	bind_condition(&checker.binder, tree->root);
	for (guint i = 0; i < event_classes->len; i++) {
		arena_reset(&arena);
		checker.binder.event_class = event_classes->pdata[i];
		bind_condition(&checker.binder, tree->root);
	}
	report_misfits(&checker, tree->root, NULL);
	arena_clear(&arena);
}
