/* Building the template of an event class from its layout. */
#include "export/lines/template.h"

struct template_builder {
	struct line_writer *writer;
	struct buffer text; /* written since the last operation */
	GArray *steps;
	const struct annotations *annotations;
};

/* For the steps that load nothing, so that running a template need not ask. */
static const struct layout_field no_leaf;

static struct line_step *add_step(struct template_builder *builder,
				  enum template_operation operation,
				  const struct layout_field *leaf)
{
	const char *text = builder->text.begin;
	size_t left = buffer_size(&builder->text);

	do {
		size_t length = MIN(left, LONGEST_TEXT);
		char *padded = arena_alloc(&builder->writer->arena, length + TEXT_BLOCK);
		struct line_step step = {
			.text = memcpy(padded, text, length),
			.text_length = length,
			.operation = length == left ? operation : PUT_NOTHING,
			.leaf = length == left ? leaf : &no_leaf,
		};

		g_array_append_val(builder->steps, step);
		text += length;
		left -= length;
	} while (left);
	builder->text.next = builder->text.begin;

	struct line_step *last =
		&g_array_index(builder->steps, struct line_step, builder->steps->len - 1);

	last->digest = leaf_digest(leaf);
	return last;
}

void template_add(struct template_builder *builder, enum template_operation operation)
{
	add_step(builder, operation, &no_leaf);
}

const char *template_next_annotation(const struct subject *structure, uint32_t *index)
{
	if (!structure->builder || structure->place->name)
		return NULL;
	const struct annotations *all = structure->builder->annotations;

	while (*index < all->count && all->items[*index].scope != structure->place->scope)
		++*index;
	return *index < all->count ? all->items[*index].name : NULL;
}

void template_add_symbol(struct template_builder *builder, struct symbol_place place)
{
	add_step(builder, PUT_SYMBOL, &no_leaf)->symbol = place;
}

void template_add_value(const struct subject *subject, enum template_operation operation)
{
	const struct layout_field *leaf = subject->place;
	bool is_short = leaf_is_text(leaf) && leaf->type->is_static &&
			leaf->type->length <= ESCAPE_BLOCK + 1;
	struct line_step *step = add_step(subject->builder, operation, leaf);

	if (operation == PUT_HEXADECIMAL)
		step->shown_bits = shown_bits(leaf->type, 4);
	if (leaf->load == LOAD_OTHER_NUMBER)
		step->operation += PUT_SHIFTED_UNSIGNED - PUT_UNSIGNED;
	if (is_short) {
		step->operation = PUT_SHORT_STRING;
		step->room = (uint16_t)leaf->type->length;
	}
}

bool template_takes_whole(const struct subject *subject, bool must)
{
	const struct layout_field *field = subject->place;
	bool is_labelled = leaf_is_number(field) && field->type->is_enumeration;
	bool is_integer =
		leaf_is_number(field) && kind_is_integer(field->type->kind) && !is_labelled;

	if (!must && (field->members || is_integer || leaf_is_text(field)))
		return false;
	add_step(subject->builder, is_labelled ? PUT_LABELLED : PUT_FIELD, field);
	return true;
}

/*
 * A thread emits many events in a row, so a stream's common context seldom changes. The steps from
 * the packet's text to the context's last value become one, which keeps its text for the next
 * event.
 */
static void join_contexts(struct line_writer *writer, GArray *steps,
			  const struct layout_field *context)
{
	struct line_step *all = (struct line_step *)steps->data;
	guint first = G_MAXUINT, end = 0;

	if (!context || !context->type->is_static || context->type->alignment < 8 ||
	    context->type->size > 8 * LARGEST_KEPT_CONTEXT)
		return;
	for (guint i = 0; i < steps->len; i++) {
		bool is_context = all[i].leaf->scope == TSDL_SCOPE_COMMON_CONTEXT;

		if (all[i].operation == PUT_HEADER)
			first = G_MAXUINT;
		else if (is_context || all[i].operation == PUT_PACKET)
			first = MIN(first, i);
		if (is_context)
			end = i + 1;
	}
	if (!end || end - first < 2)
		return;
	struct line_step *inner =
		arena_copy(&writer->arena, &all[first], (end - first + 1) * sizeof *all);

	inner[0].text_length = 0;
	inner[end - first] =
		(struct line_step){ .text = inner[0].text, .operation = PUT_END, .leaf = &no_leaf };
	all[first].operation = PUT_CONTEXTS;
	all[first].leaf = context;
	all[first].digest = leaf_digest(context);
	all[first].room = (uint16_t)((context->type->size + 7) / 8);
	all[first].inner = inner;
	g_array_remove_range(steps, first + 1, end - first - 1);
}

struct line_step *template_build(struct line_writer *writer, const tsdl_event_class *event_class,
				 const struct layout *layout)
{
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct line_step));
	struct template_builder builder = { .writer = writer,
					    .steps = steps,
					    .annotations = annotations_of(writer->annotator,
									  event_class) };

	buffer_init(&builder.text, NULL, LONGEST_TEXT);
	writer->syntax->put_class(writer, &builder.text, event_class, layout, &builder);
	template_add(&builder, PUT_END);
	buffer_clear(&builder.text);
	join_contexts(writer, steps, layout_root(layout, TSDL_SCOPE_COMMON_CONTEXT));
	return arena_copy(&writer->arena, steps->data, steps->len * sizeof(struct line_step));
}
