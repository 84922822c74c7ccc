#include "filter/filter.h"

#include "filter/decision.h"

struct sieve {
	const struct filter *filter;
	guint tree_count; /* that the filter had when the decisions were made */
	struct arena arena;
	GPtrArray *decisions; /* by class index; NULL until it has met the class */
	struct row_scope scope;
};

struct filter *filter_new(struct annotator *annotator)
{
	struct filter *filter = g_new0(struct filter, 1);

	filter->trees = g_ptr_array_new_with_free_func((GDestroyNotify)filter_tree_free);
	filter->annotator = annotator;
	return filter;
}

void filter_free(struct filter *filter)
{
	g_ptr_array_unref(filter->trees);
	g_free(filter);
}

static enum need needs_of(const struct filter_node *node)
{
	const struct computed_name *computed =
		node->op == FILTER_NAME ? computed_name_find(node->name) : NULL;
	enum need needs = computed ? computed->needs : 0;

	for (const struct filter_node *operand = node->first; operand; operand = operand->next)
		needs |= needs_of(operand);
	return needs;
}

void filter_add(struct filter *filter, struct filter_tree *tree)
{
	g_ptr_array_add(filter->trees, tree);
	filter->needs |= needs_of(tree->root);
}

static const struct test *compile(const struct filter *filter, struct binder binder)
{
	const struct test *first = &row_accepted;

	binder.annotator = filter->annotator;
	for (guint i = filter->trees->len; i-- > 0;) {
		const struct filter_tree *tree = filter->trees->pdata[i];

		first = decision_build(binder.arena, bind_condition(&binder, tree->root), first);
	}
	return first;
}

bool filter_may_match(const struct filter *filter, const tsdl_event_class *event_class)
{
	struct arena arena = { 0 };
	bool may_match = compile(filter, (struct binder){ &arena, .event_class = event_class }) !=
			 &row_rejected;

	arena_clear(&arena);
	return may_match;
}

struct sieve *sieve_new(const struct filter *filter)
{
	struct sieve *sieve = g_new0(struct sieve, 1);

	sieve->filter = filter;
	sieve->decisions = g_ptr_array_new();
	row_scope_init(&sieve->scope);
	return sieve;
}

void sieve_free(struct sieve *sieve)
{
	row_scope_clear(&sieve->scope);
	g_ptr_array_unref(sieve->decisions);
	arena_clear(&sieve->arena);
	g_free(sieve);
}

static void follow_filter(struct sieve *sieve)
{
	if (sieve->tree_count == sieve->filter->trees->len)
		return;
	sieve->tree_count = sieve->filter->trees->len;
	g_ptr_array_set_size(sieve->decisions, 0);
	arena_reset(&sieve->arena);
}

static NEVER_INLINE void meet_class(struct sieve *sieve, const struct program *program)
{
	struct binder binder = { &sieve->arena, program->event_class,
				 .layout = program_layout(program) };

	if (program->class_index >= sieve->decisions->len)
		g_ptr_array_set_size(sieve->decisions, (gint)program->class_index + 1);
	sieve->decisions->pdata[program->class_index] = (void *)compile(sieve->filter, binder);
}

static ALWAYS_INLINE bool accepts(struct sieve *sieve, const struct row *row,
				  const struct computed *computed)
{
	const GPtrArray *decisions = sieve->decisions;
	size_t index = row->program->class_index;

	if (G_UNLIKELY(index >= decisions->len || !decisions->pdata[index]))
		meet_class(sieve, row->program);
	return decision_accepts(decisions->pdata[index], &sieve->scope, row, computed);
}

size_t sieve_keep(struct sieve *sieve, struct timed_row *rows, size_t count)
{
	struct timed_row *kept = rows;

	follow_filter(sieve);
	for (const struct timed_row *timed = rows; timed < rows + count; timed++) {
		*kept = *timed;
		kept += accepts(sieve, timed->row, NULL);
	}
	return kept - rows;
}

void sieve_mark(struct sieve *sieve, const struct timed_row *rows, struct computed *computed,
		size_t count)
{
	follow_filter(sieve);
	for (size_t i = 0; i < count; i++)
		computed[i].omissions |=
			accepts(sieve, rows[i].row, &computed[i]) ? 0 : OMITTED_BY_FILTER;
}
