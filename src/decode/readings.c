#include "decode/readings.h"

static int compare_ends(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	uint64_t first = ((const struct reading_end *)a)->next,
		 second = ((const struct reading_end *)b)->next;

	return first < second ? -1 : first > second;
}

void readings_add(struct readings *readings, struct reading_end *parent,
		  const struct reading_end *content)
{
	struct reading_end *link = g_memdup2(content, sizeof *content);

	g_node_prepend(&parent->node, &link->node);
	link->open = g_sequence_insert_sorted(readings->open, link, compare_ends, NULL);
}

struct reading_end *readings_first_open(const struct readings *readings)
{
	GSequenceIter *first = g_sequence_get_begin_iter(readings->open);

	return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

/* Frees a link without children, and returns its parent. */
static struct reading_end *free_leaf(struct readings *readings, struct reading_end *link)
{
	struct reading_end *parent = parent_of(link);

	if (link->open)
		g_sequence_remove(link->open);
	g_ptr_array_remove(readings->arrived, link);
	if (readings->anchor == link)
		readings->anchor = NULL;
	g_node_unlink(&link->node);
	g_free(link);
	return parent;
}

void readings_free_branch(struct readings *readings, struct reading_end *top)
{
	for (struct reading_end *link = top, *above = parent_of(top); link != above;)
		link = link->node.children ? (struct reading_end *)link->node.children
					   : free_leaf(readings, link);
}

/* Frees a reading that nothing can continue any more. */
static void abandon(struct readings *readings, struct reading_end *link)
{
	while (link != readings->root && link != readings->anchor && !link->node.children)
		link = free_leaf(readings, link);
}

void readings_decide(struct readings *readings, struct reading_end *chosen)
{
	for (struct reading_end *link = chosen; link != readings->root; link = parent_of(link)) {
		while (link->node.prev)
			readings_free_branch(readings, (struct reading_end *)link->node.prev);
		while (link->node.next)
			readings_free_branch(readings, (struct reading_end *)link->node.next);
		if (readings->anchor == parent_of(link))
			readings->anchor = NULL;
		readings->origin = NULL;
	}
	if (!readings->anchor)
		readings->anchor = chosen;
}

struct reading_end *readings_agreed(const struct readings *readings)
{
	const struct reading_end *root = readings->root;
	GNode *child = root->node.children;

	if (root == readings->anchor || root == readings->origin || !child || child->next)
		return NULL;
	return (struct reading_end *)child;
}

void readings_leave_place(struct readings *readings)
{
	struct reading_end *last_anchor = readings->anchor;

	for (guint i = 0; i < readings->arrived->len; i++) {
		struct reading_end *link = readings->arrived->pdata[i];

		if (link->score > readings->anchor->score)
			readings->anchor = link;
	}
	if (readings->anchor != last_anchor) {
		if (readings->anchor->pace.has_step || !readings->anchor->pace.has_clock)
			readings->origin = NULL;
		abandon(readings, last_anchor);
	}
	while (readings->arrived->len)
		abandon(readings,
			g_ptr_array_steal_index(readings->arrived, readings->arrived->len - 1));
}

struct reading_end *readings_best_unended(const struct readings *readings)
{
	struct reading_end *best = NULL;

	for (guint i = 0; i < readings->arrived->len; i++) {
		struct reading_end *link = readings->arrived->pdata[i];

		best = !best || link->score > best->score ? link : best;
	}
	for (GSequenceIter *at = g_sequence_get_begin_iter(readings->open);
	     !g_sequence_iter_is_end(at); at = g_sequence_iter_next(at)) {
		struct reading_end *link = g_sequence_get(at);

		best = !best || link->score > best->score ? link : best;
	}
	return best;
}

const struct reading_end *readings_arrive(struct readings *readings, uint64_t place)
{
	struct reading_end *open;

	while ((open = readings_first_open(readings)) && open->next <= place) {
		g_sequence_remove(g_steal_pointer(&open->open));
		g_ptr_array_add(readings->arrived, open);
	}
	return open;
}

void readings_move_root(struct readings *readings, struct reading_end *agreed)
{
	g_node_unlink(&agreed->node);
	g_free(readings->root);
	readings->root = agreed;
}

void readings_init(struct readings *readings, uint64_t first_place, struct pace pace)
{
	struct reading_end *root = g_new0(struct reading_end, 1);

	*readings = (struct readings){
		.root = root,
		.open = g_sequence_new(NULL),
		.arrived = g_ptr_array_new(),
		.anchor = root,
		.origin = root,
	};
	root->next = first_place;
	root->pace = pace;
	root->open = g_sequence_append(readings->open, root);
}

void readings_clear(struct readings *readings)
{
	readings_free_branch(readings, readings->root);
	g_sequence_free(readings->open);
	g_ptr_array_unref(readings->arrived);
}
