#include "export/arrow/binding.h"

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

static void add_step(GArray *list, enum storing operation, uint32_t member,
		     const struct column *column, const struct steps *inner)
{
	struct step step = { operation, NULL, member, column, .inner = inner };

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

static void bind_field(struct arena *arena, GArray *list, const struct shape *shape,
		       const struct layout_field *field)
{
	bool goes_by_member = field->members && shape->kind == SHAPE_STRUCT;
	guint first = list->len;

	if (!goes_by_member)
		compile(arena, list, shape, field->type, 0);
	else if (shape->column)
		add_step(list, STORE_STRUCT, 0, shape->column, NULL);
	for (guint i = first; i < list->len; i++)
		g_array_index(list, struct step, i).source = field;
	for (size_t i = 0; goes_by_member && i < field->type->member_count; i++) {
		const struct layout_field *member = &field->members[i];

		if (!type_is_only_roles(member->type))
			bind_field(arena, list, shape_member(shape, member->name), member);
	}
}

/* It stays null where another class of the table has a field of its name that is unlike it. */
static void bind_annotation(GArray *list, const struct shape *shape, uint32_t index)
{
	if (shape->kind != SHAPE_STRUCT)
		return;
	if (shape->column)
		add_step(list, STORE_STRUCT, 0, shape->column, NULL);
	for (enum symbol_part part = 0; part < SYMBOL_PARTS; part++) {
		const struct shape *text = shape_member(shape, symbol_part_names[part]);
		struct step step = { STORE_SYMBOL, .column = text->column,
				     .symbol = { index, part } };

		if (text->column && text->kind == SHAPE_STRING)
			g_array_append_val(list, step);
	}
}

static bool goes_by_column(const struct step *step)
{
	const struct layout_field *source = step->source;

	if (step->operation == STORE_STRUCT)
		return !step->inner;
	/* A header is skimmed anew for each row. */
	if (source->scope == TSDL_SCOPE_EVENT_HEADER)
		return false;
	if (step->operation == STORE_STRING)
		return leaf_is_text(source) && source->scope != TSDL_SCOPE_PACKET_CONTEXT;
	return leaf_is_number(source) &&
	       (step->operation == STORE_BITS || step->operation == STORE_LABELS);
}

static bool have_same_labels(const tsdl_type *a, const tsdl_type *b)
{
	if (a->mapping_count != b->mapping_count)
		return false;
	for (size_t i = 0; i < a->mapping_count; i++) {
		const tsdl_mapping *one = &a->mappings[i], *other = &b->mappings[i];

		if (strcmp(one->label, other->label) != 0 ||
		    one->range_count != other->range_count ||
		    (one->range_count && memcmp(one->ranges, other->ranges,
						one->range_count * sizeof *one->ranges) != 0))
			return false;
	}
	return true;
}

/* For numbers and texts. */
static bool load_alike(const struct layout_field *a, const struct layout_field *b)
{
	const tsdl_type *one = a->type, *other = b->type;

	return a->load == b->load && a->node.slot == b->node.slot &&
	       a->node.offset == b->node.offset && a->node.detail == b->node.detail &&
	       one->kind == other->kind && one->bits == other->bits &&
	       one->byte_order == other->byte_order && one->length == other->length &&
	       have_same_labels(one, other);
}

static bool can_stand_in(const struct binding *a, const struct binding *b)
{
	if (a->by_row.count || b->by_row.count || a->by_column.count != b->by_column.count)
		return false;
	for (size_t i = 0; i < a->by_column.count; i++) {
		const struct step *one = &a->by_column.items[i], *other = &b->by_column.items[i];

		if (one->operation != other->operation || one->column != other->column ||
		    one->symbol.index != other->symbol.index ||
		    (one->operation != STORE_STRUCT && one->source &&
		     !load_alike(one->source, other->source)))
			return false;
	}
	return true;
}

const struct binding *binding_new(struct arena *arena, struct table *table,
				  const tsdl_event_class *event_class,
				  const struct layout_field *const roots[SCOPE_COUNT])
{
	const struct annotations *annotations = annotations_of(table->annotator, event_class);
	struct binding *binding = arena_new(arena, struct binding, 1);
	g_autoptr(GArray) all = start_steps();
	GArray *by_column = start_steps(), *by_row = start_steps();

	for (int scope = FIRST_SHOWN_SCOPE; scope < SCOPE_COUNT; scope++)
		if (roots[scope])
			bind_field(arena, all, table->scopes[scope], roots[scope]);
	for (guint i = 0; i < all->len; i++) {
		const struct step *step = &g_array_index(all, struct step, i);

		g_array_append_vals(goes_by_column(step) ? by_column : by_row, step, 1);
	}
	for (uint32_t i = 0; i < annotations->count; i++) {
		const struct annotation *annotation = &annotations->items[i];

		bind_annotation(by_column,
				shape_member(table->scopes[annotation->scope], annotation->name),
				i);
	}
	binding->table = table;
	binding->by_column = finish_steps(arena, by_column);
	binding->by_row = finish_steps(arena, by_row);
	if (!table->first_binding)
		table->first_binding = binding;
	return can_stand_in(table->first_binding, binding) ? table->first_binding : binding;
}
