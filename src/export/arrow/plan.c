#include "export/arrow/plan.h"

#include <tsdl/event.h>

#include "decode/view.h"
#include "export/tables/cells.h"

static void compile(struct arena *arena, GArray *list, const struct shape *shape,
		    const tsdl_type *type, uint32_t member);

static GArray *start_steps(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct step));
}

static struct steps finish_steps(struct arena *arena, GArray *list)
{
	struct steps steps = { .count = list->len };

	if (list->len)
		steps.items = arena_copy(arena, list->data, list->len * sizeof(struct step));
	g_array_unref(list);
	return steps;
}

static void add_step(GArray *list, enum storing operation, uint32_t member, struct column *column,
		     struct steps *inner)
{
	struct step step = { operation, member, column, inner };

	g_array_append_val(list, step);
}

static struct steps compile_members(struct arena *arena, const struct shape *shape,
				    const tsdl_type *type)
{
	GArray *list = start_steps();

	for (uint32_t i = 0; type && i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];

		if (!type_is_only_roles(member->type))
			compile(arena, list, shape_member(shape, member->name), member->type, i);
	}
	return finish_steps(arena, list);
}

static struct steps *compile_element(struct arena *arena, const struct shape *shape,
				     const tsdl_type *type)
{
	GArray *list = start_steps();
	struct steps *inner = arena_new(arena, struct steps, 1);

	compile(arena, list, shape, type->element, 0);
	*inner = finish_steps(arena, list);
	return inner;
}

static struct steps *compile_options(struct arena *arena, const struct shape *shape,
				     const tsdl_type *type)
{
	struct steps *options = arena_new(arena, struct steps, type->member_count);

	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *option = &type->members[i];
		const struct shape *target =
			option->name ? shape_member(shape, option->name) : shape;
		GArray *list = start_steps();

		if (option->name && shape->column)
			add_step(list, STORE_STRUCT, 0, shape->column, NULL);
		if (option->name && option->type->kind == TSDL_KIND_NULL && target->column)
			add_step(list,
				 target->kind == SHAPE_MARK   ? STORE_MARK
				 : target->kind == SHAPE_JSON ? STORE_JSON
							      : STORE_STRUCT,
				 0, target->column, NULL);
		compile(arena, list, target, option->type, 0);
		options[i] = finish_steps(arena, list);
	}
	return options;
}

static enum storing number_operation(const struct column *column, const tsdl_type *type)
{
	switch (column->type) {
	case COLUMN_FLOAT:
		return type->bits == 32 && type->exponent_bits == 8 ? STORE_BITS : STORE_FLOAT;
	case COLUMN_DOUBLE:
		return type->bits == 64 && type->exponent_bits == 11 ? STORE_BITS : STORE_DOUBLE;
	case COLUMN_TEXT:
		return STORE_DIGITS;
	case COLUMN_DECIMAL:
		return STORE_DECIMAL;
	default:
		return type->bits ? STORE_BITS : STORE_VARINT;
	}
}

static void compile_number(GArray *list, const struct shape *shape, const tsdl_type *type,
			   uint32_t member)
{
	if (shape->pair)
		add_step(list, STORE_STRUCT, member, shape->pair, NULL);
	if (shape->column)
		add_step(list, number_operation(shape->column, type), member, shape->column, NULL);
	if (shape->labels && type->is_enumeration)
		add_step(list, STORE_LABELS, member, shape->labels, NULL);
}

/* Whether the packet holds the elements just as the column does. */
static bool is_byte_list(const struct shape *shape, const tsdl_type *type)
{
	const tsdl_type *element = type->element;

	return kind_is_integer(element->kind) && element->bits == 8 && element->alignment == 8 &&
	       !element->reverses_bits && !shape->element->has_labels &&
	       shape->element->column->width == 1;
}

static void compile_stored(struct arena *arena, GArray *list, const struct shape *shape,
			   const tsdl_type *type, uint32_t member)
{
	static const enum storing operations[] = {
		[SHAPE_MARK] = STORE_MARK,     [SHAPE_BOOLEAN] = STORE_BOOLEAN,
		[SHAPE_STRING] = STORE_STRING, [SHAPE_BINARY] = STORE_BINARY,
		[SHAPE_JSON] = STORE_JSON,
	};

	if (shape->kind != SHAPE_LIST)
		add_step(list, operations[shape->kind], member, shape->column, NULL);
	else if (is_byte_list(shape, type))
		add_step(list, STORE_BYTE_LIST, member, shape->column, NULL);
	else
		add_step(list, STORE_LIST, member, shape->column,
			 compile_element(arena, shape->element, type));
}

static void compile(struct arena *arena, GArray *list, const struct shape *shape,
		    const tsdl_type *type, uint32_t member)
{
	if (type->kind == TSDL_KIND_NULL)
		return;
	if (type->kind == TSDL_KIND_OPTIONAL) {
		add_step(list, STORE_OPTIONAL, member, NULL, compile_element(arena, shape, type));
	} else if (type->kind == TSDL_KIND_VARIANT && shape->kind != SHAPE_JSON) {
		add_step(list, STORE_VARIANT, member, NULL, compile_options(arena, shape, type));
	} else if (shape->kind == SHAPE_NUMBER) {
		compile_number(list, shape, type, member);
	} else if (shape->kind == SHAPE_STRUCT) {
		struct steps members = compile_members(arena, shape, type);

		if (members.count || shape->column)
			add_step(list, STORE_STRUCT, member, shape->column,
				 arena_copy(arena, &members, sizeof members));
	} else if (shape->column) {
		compile_stored(arena, list, shape, type, member);
	}
}

static bool can_take_shortcut(const struct step *step, const tsdl_type *type)
{
	if (step->operation == STORE_STRING)
		return string_is_plain(type);
	return type->is_plain && (step->operation == STORE_BITS || step->operation == STORE_LABELS);
}

static struct shortcut make_shortcut(const struct step *step, const tsdl_field *root)
{
	tsdl_field field = tsdl_field_child(root, step->member);
	const struct node *node = root->type->is_static ? root->private_node : field.private_node;
	const struct view *view = root->private_view;

	return (struct shortcut){
		.column = step->column,
		.type = field.type,
		.offset = field.position - view->tape[node->slot],
		.slot = node->slot,
		.length_slot = field.type->is_static ? 0 : node->detail,
	};
}

/* Moves the steps of one operation out of the scopes, as far as they can be shortcuts. */
static struct shortcuts take_shortcuts(struct arena *arena, struct plan *plan,
				       const tsdl_event *event, enum storing operation,
				       bool is_of_packet)
{
	g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct shortcut));
	tsdl_scope last = is_of_packet ? TSDL_SCOPE_PACKET_CONTEXT : TSDL_SCOPE_PAYLOAD;

	for (tsdl_scope scope = is_of_packet ? last : TSDL_SCOPE_COMMON_CONTEXT; scope <= last;
	     scope++) {
		struct steps *steps = &plan->scopes[scope];
		tsdl_field root = tsdl_event_scope(event, scope);
		size_t kept = 0;

		if (!steps->count)
			continue;
		for (const struct step *step = steps->items; step < steps->items + steps->count;
		     step++) {
			if (step->operation == operation &&
			    can_take_shortcut(step, root.type->members[step->member].type)) {
				struct shortcut shortcut = make_shortcut(step, &root);

				g_array_append_val(list, shortcut);
			} else {
				steps->items[kept++] = *step;
			}
		}
		steps->count = kept;
	}
	if (!list->len)
		return (struct shortcuts){ 0 };
	const struct shortcut *begin = arena_copy(arena, list->data, list->len * sizeof *begin);

	return (struct shortcuts){ begin, begin + list->len };
}

static uint32_t slots_needed(struct shortcuts shortcuts)
{
	uint32_t count = 0;

	for (const struct shortcut *at = shortcuts.begin; at != shortcuts.end; at++)
		count = MAX(count, MAX(at->slot, at->length_slot) + 1);
	return count;
}

struct plan *plan_compile(struct arena *arena, struct table *table, const tsdl_event *event)
{
	struct plan *plan = arena_new(arena, struct plan, 1);

	plan->table = table;
	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		plan->scopes[scope] =
			compile_members(arena, table->scopes[scope],
					class_root(tsdl_event_get_class(event), scope));
	plan->packet_numbers = take_shortcuts(arena, plan, event, STORE_BITS, true);
	plan->numbers = take_shortcuts(arena, plan, event, STORE_BITS, false);
	plan->strings = take_shortcuts(arena, plan, event, STORE_STRING, false);
	plan->labels = take_shortcuts(arena, plan, event, STORE_LABELS, false);
	plan->slot_count = MAX(slots_needed(plan->numbers),
			       MAX(slots_needed(plan->strings), slots_needed(plan->labels)));
	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		plan->has_steps |= plan->scopes[scope].count != 0;
	return plan;
}
