/* Building the template of an event class. */
#include "export/template.h"

enum {
	MOST_SPELT_OUT = 1024
};

struct template_builder {
	struct line_writer *writer;
	struct buffer text; /* written since the last operation */
	GArray *steps;
	uint32_t slot; /* of the last field with a node, which its static members share */
	size_t field_count;
};

static struct line_step *add_step(struct template_builder *builder, enum template_operation code)
{
	const char *text = builder->text.begin;
	size_t left = buffer_size(&builder->text);

	do {
		size_t length = MIN(left, LONGEST_TEXT);
		char *padded = arena_alloc(&builder->writer->arena, length + TEXT_BLOCK);
		struct line_step step = {
			.text = memcpy(padded, text, length),
			.text_length = length,
			.code = length == left ? code : PUT_NOTHING,
		};

		g_array_append_val(builder->steps, step);
		text += length;
		left -= length;
	} while (left);
	builder->text.next = builder->text.begin;
	return &g_array_index(builder->steps, struct line_step, builder->steps->len - 1);
}

void template_add(struct template_builder *builder, enum template_operation operation)
{
	add_step(builder, operation);
}

static struct line_step *add_field(struct template_builder *builder, enum template_operation code,
				   const tsdl_field *field)
{
	struct line_step *step = add_step(builder, code);
	const struct view *view = field->private_view;

	step->type = field->type;
	step->slot = builder->slot;
	step->offset = field->position - view->tape[builder->slot];
	return step;
}

void template_add_value(struct template_builder *builder, enum template_operation operation,
			const tsdl_field *field)
{
	const tsdl_type *type = field->type;
	const struct node *node = field->private_node;

	if (operation != PUT_STRING) {
		bool is_bytes = type->alignment >= 8 && type->byte_order == TSDL_LITTLE_ENDIAN;
		struct line_step *step = add_field(
			builder,
			is_bytes ? operation + PUT_UNSIGNED_BYTES - PUT_UNSIGNED : operation,
			field);

		step->mask = shown_bits(type, 4) & type->value_mask;
		step->spare = 64 - type->bits;
	} else if (type->is_static) {
		add_field(builder, type->length <= ESCAPE_BLOCK + 1 ? PUT_SHORT_STRING : PUT_STRING,
			  field);
	} else {
		add_field(builder, PUT_STRING, field)->mask = node->detail;
	}
}

bool template_takes_whole(struct template_builder *builder, const tsdl_field *field,
			  tsdl_scope scope, bool must)
{
	const tsdl_type *type = field->type;
	const struct node *node = field->private_node;
	bool is_labelled = type->is_plain && type->is_enumeration;

	if (node)
		builder->slot = node->slot;
	builder->field_count++;
	if (!must && ((field->kind == TSDL_KIND_STRUCT && builder->field_count < MOST_SPELT_OUT) ||
		      (kind_is_integer(field->kind) && type->is_plain && !is_labelled) ||
		      (field->kind == TSDL_KIND_STRING && string_is_plain(type))))
		return false;

	struct line_step *step = add_field(builder, is_labelled ? PUT_LABELLED : PUT_FIELD, field);

	step->scope = scope;
	step->field = arena_copy(&builder->writer->arena, field, sizeof *field);
	return true;
}

static bool ends_inside(const struct line_step *step, uint64_t end)
{
	return step->code == PUT_NOTHING ||
	       (step->type && step->slot == FIRST_RUN_SLOT && step->offset < end);
}

/*
 * A thread emits many events in a row, so a stream's common context seldom changes. The steps from
 * the packet's text to the context's last value become one, which keeps its text for the next
 * event.
 */
static void join_contexts(struct line_writer *writer, GArray *steps, const tsdl_event *event)
{
	const tsdl_type *context = event->event_class->stream_class->common_context;
	struct line_step *all = (struct line_step *)steps->data;
	guint first = 0, end;

	if (!context || !context->is_static || context->alignment < 8 ||
	    context->size > 8 * LARGEST_KEPT_CONTEXT)
		return;
	for (end = 0; all[end].code != PUT_END; end++)
		if (all[end].code == PUT_HEADER)
			first = end + 1;
	while (all[first].code == PUT_NOTHING)
		first++;
	end = first;
	for (guint i = first + (all[first].code == PUT_PACKET); ends_inside(&all[i], context->size);
	     i++)
		if (all[i].type)
			end = i + 1;
	if (end - first < 2)
		return;
	struct line_step *inner =
		arena_copy(&writer->arena, &all[first], (end - first + 1) * sizeof *all);

	inner[0].text_length = 0;
	inner[end - first] = (struct line_step){ .text = inner[0].text, .code = PUT_END };
	all[first] = (struct line_step){ .text = all[first].text,
					 .text_length = all[first].text_length,
					 .code = PUT_CONTEXTS,
					 .slot = FIRST_RUN_SLOT,
					 .mask = (context->size + 7) / 8,
					 .inner = inner };
	g_array_remove_range(steps, first + 1, end - first - 1);
}

const struct line_step *template_build(struct line_writer *writer, const tsdl_event *event)
{
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct line_step));
	struct template_builder builder = { .writer = writer, .steps = steps };

	if (event->body.program->has_calls)
		return NULL;
	buffer_init(&builder.text, NULL, LONGEST_TEXT);
	writer->syntax->put_event(writer, &builder.text, event, &builder);
	add_step(&builder, PUT_END);
	buffer_clear(&builder.text);
	join_contexts(writer, steps, event);
	return arena_copy(&writer->arena, steps->data, steps->len * sizeof(struct line_step));
}
