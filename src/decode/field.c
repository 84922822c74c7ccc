/* Moving a field cursor. */
#include "base/arithmetic.h"
#include "decode/leaf.h"

static const tsdl_field absent;

static bool make_absent(tsdl_field *field)
{
	*field = absent;
	return false;
}

/* In a partial view, makes the field absent unless the skim got far enough for it. */
static NEVER_INLINE bool keep_if_readable(tsdl_field *field)
{
	const struct view *view = field->private_view;
	const tsdl_type *type = field->type;
	uint64_t end = view->readable_end;

	if (field->position > end)
		return make_absent(field);
	if (type->is_static) {
		bool is_whole = type->size <= end - field->position;

		return is_whole || (kind_is_compound(type->kind) && field->position < end) ||
		       make_absent(field);
	}
	return type->kind == TSDL_KIND_STRUCT || type->kind == TSDL_KIND_UNION ||
	       field_detail(field, 0) != UNSET || make_absent(field);
}

static ALWAYS_INLINE bool place_at(tsdl_field *field, const struct view *view,
				   const tsdl_type *type, uint64_t position)
{
	field->type = type;
	field->kind = type->kind;
	field->position = position;
	field->private_view = view;
	return G_LIKELY(!view->is_partial) || keep_if_readable(field);
}

static ALWAYS_INLINE bool place_node(tsdl_field *field, const struct view *view,
				     const tsdl_type *type, const struct node *node, uint64_t frame)
{
	if (G_UNLIKELY(node->callee) && !type->is_static) {
		frame = view->tape[frame + node->detail];
		node = node->callee;
		if (frame == UNSET)
			return make_absent(field);
	}
	uint64_t start = view->tape[frame + node->slot];

	if (G_UNLIKELY(start == UNSET))
		return make_absent(field);
	field->private_node = node;
	field->private_frame = (uint32_t)frame;
	return place_at(field, view, type, start + node->offset);
}

tsdl_field view_field(const struct view *view, const tsdl_type *type, const struct node *node,
		      uint32_t frame)
{
	tsdl_field field = { 0 };

	place_node(&field, view, type, node, frame);
	return field;
}

tsdl_field leaf_cursor(const struct layout_field *field, const struct view *view)
{
	tsdl_field cursor = { .name = field->name, .index = field->index };

	place_node(&cursor, view, field->type, &field->node, 0);
	return cursor;
}

static ALWAYS_INLINE bool place_member(const tsdl_field *parent, uint64_t index, tsdl_field *child)
{
	const tsdl_type *type = parent->type;
	const struct node *node = parent->private_node;

	if (index >= type->member_count)
		return make_absent(child);
	const tsdl_member *member = &type->members[index];

	child->index = index;
	child->name = member->name;
	if (type->is_static)
		return place_at(child, parent->private_view, member->type,
				parent->position + member->offset);
	return place_node(child, parent->private_view, member->type, &node->children[index],
			  parent->private_frame);
}

static uint64_t array_length(const tsdl_field *array)
{
	const tsdl_type *type = array->type;

	return type->extent == TSDL_EXTENT_FIXED ? type->length : field_detail(array, ARRAY_LENGTH);
}

static ALWAYS_INLINE bool place_static_element(const tsdl_field *array, uint64_t index,
					       tsdl_field *element)
{
	const tsdl_type *type = array->type;

	element->index = index;
	return place_at(element, array->private_view, type->element,
			array->position + saturating_multiply(index, type->stride));
}

static bool place_framed_element(const tsdl_field *array, uint64_t index, uint64_t frame,
				 tsdl_field *element)
{
	const struct node *node = array->private_node;

	element->index = index;
	if (frame == UNSET)
		return make_absent(element);
	return place_node(element, array->private_view, array->type->element, node->children,
			  frame);
}

static bool place_element(const tsdl_field *array, uint64_t index, tsdl_field *element)
{
	const struct view *view = array->private_view;

	if (index >= array_length(array))
		return make_absent(element);
	if (array->type->element->is_static)
		return place_static_element(array, index, element);

	uint64_t frame = field_detail(array, ARRAY_FIRST_FRAME);

	for (uint64_t i = 0; i < index && frame != UNSET; i++)
		frame = view->tape[frame + LINK_SLOT];
	return place_framed_element(array, index, frame, element);
}

static NEVER_INLINE tsdl_field any_child(const tsdl_field *parent, uint64_t index)
{
	const struct node *node = parent->private_node;
	tsdl_field child = { 0 };

	if (parent->kind == TSDL_KIND_ARRAY)
		place_element(parent, index, &child);
	else if (parent->kind == TSDL_KIND_STRUCT || parent->kind == TSDL_KIND_UNION)
		place_member(parent, index, &child);
	else if (parent->kind == TSDL_KIND_VARIANT && !index)
		place_member(parent, field_detail(parent, 0), &child);
	else if (parent->kind == TSDL_KIND_OPTIONAL && !index && field_detail(parent, 0))
		place_node(&child, parent->private_view, parent->type->element, node->children,
			   parent->private_frame);
	return child;
}

/* Written straight into the caller's result: a copy would stall on the stores just made. */
tsdl_field tsdl_field_child(const tsdl_field *parent, uint64_t index)
{
	const struct view *view = parent->private_view;
	const struct node *node = parent->private_node;
	const tsdl_type *type = parent->type;

	if (G_UNLIKELY(parent->kind != TSDL_KIND_STRUCT || index >= type->member_count ||
		       view->is_partial))
		return any_child(parent, index);
	const tsdl_member *member = &type->members[index];
	uint64_t position = parent->position + member->offset;

	if (!type->is_static) {
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): as in field_detail() */
		node = &node->children[index];
		if (G_UNLIKELY(node->callee))
			return any_child(parent, index);
		position = view->tape[parent->private_frame + node->slot] + node->offset;
	}
	return (tsdl_field){ member->type,
			     member->name,
			     index,
			     position,
			     member->type->kind,
			     parent->private_frame,
			     type->is_static ? NULL : node,
			     view };
}

static NEVER_INLINE bool next_framed_element(const tsdl_field *array, tsdl_field *element)
{
	const struct view *view = array->private_view;
	const struct node *node = ((const struct node *)array->private_node)->children;
	/* The frame of a called element is not the array's own, but its link leads there. */
	uint64_t frame = node->callee ? view->tape[element->private_frame + LINK_SLOT]
				      : element->private_frame;

	return place_framed_element(array, element->index + 1, view->tape[frame + LINK_SLOT],
				    element);
}

bool tsdl_field_next(const tsdl_field *parent, tsdl_field *child)
{
	uint64_t index = child->index + 1;

	if (G_UNLIKELY(!child->type))
		return false;
	if (G_LIKELY(parent->kind == TSDL_KIND_STRUCT || parent->kind == TSDL_KIND_UNION))
		return place_member(parent, index, child);
	if (parent->kind != TSDL_KIND_ARRAY || index >= array_length(parent))
		return make_absent(child);
	if (parent->type->element->is_static)
		return place_static_element(parent, index, child);
	return next_framed_element(parent, child);
}

uint64_t tsdl_field_length(const tsdl_field *field)
{
	switch (field->kind) {
	case TSDL_KIND_STRUCT:
	case TSDL_KIND_UNION:
		return field->type->member_count;
	case TSDL_KIND_ARRAY:
		return array_length(field);
	case TSDL_KIND_VARIANT:
		return 1;
	case TSDL_KIND_OPTIONAL:
		return field_detail(field, 0);
	default:
		return 0;
	}
}

tsdl_field tsdl_field_member(const tsdl_field *parent, const char *name)
{
	const tsdl_member *member = parent->type ? type_find_displayed(parent->type, name) : NULL;

	if (!member)
		return absent;
	uint64_t index = member - parent->type->members;

	if (parent->kind != TSDL_KIND_VARIANT)
		return tsdl_field_child(parent, index);
	return index == field_detail(parent, 0) ? tsdl_field_child(parent, 0) : absent;
}

static uint64_t repetition_size(const tsdl_type *type, uint64_t length, uint64_t element_size)
{
	return length ? saturating_add(saturating_multiply(length - 1, type->stride), element_size)
		      : 0;
}

/* In a partial view, UNSET if the skim did not reach the end. */
static uint64_t field_end(const tsdl_field *field)
{
	const tsdl_type *type = field->type;

	if (!type)
		return UNSET;
	if (type->is_static)
		return field->position + type->size;
	if (kind_is_number(type->kind))
		return field->position + 8 * field_detail(field, 0);
	if (type->extent == TSDL_EXTENT_TERMINATED)
		return field->position +
		       8 * (field_detail(field, 0) + code_unit_bytes(type->encoding));
	if (!kind_is_compound(type->kind))
		return field->position + repetition_size(type, field_detail(field, 0), 8);
	if (type->kind == TSDL_KIND_ARRAY && type->element->is_static)
		return field->position +
		       repetition_size(type, array_length(field), type->element->size);
	if (type->kind == TSDL_KIND_ARRAY)
		return field_detail(field, ARRAY_END);
	if (!tsdl_field_length(field))
		return field->position;

	tsdl_field last = tsdl_field_child(field, tsdl_field_length(field) - 1);
	uint64_t end = field_end(&last);

	return end == UNSET ? end : end + type->tail_gap;
}

uint64_t tsdl_field_size(const tsdl_field *field)
{
	const struct view *view = field->private_view;

	if (!field->type)
		return 0;
	uint64_t end = field_end(field);

	return (view->is_partial ? MIN(end, view->readable_end) : end) - field->position;
}

static void append_step(GString *path, const tsdl_field *parent, uint64_t index)
{
	if (parent->kind == TSDL_KIND_ARRAY)
		path_append_index(path, index);
	else if (parent->type->member_count && parent->type->members[index].name)
		path_append_name(path, parent->type->members[index].name, false);
}

bool field_find_unreadable(const tsdl_field *field, GString *path)
{
	const struct view *view = field->private_view;
	const tsdl_type *type = field->type;
	uint64_t index = 0;

	if (!type)
		return true;
	if (field_end(field) <= view->readable_end && type->kind != TSDL_KIND_UNION)
		return false;
	if (type->kind == TSDL_KIND_ARRAY && type->stride)
		index = MAX((view->readable_end - field->position) / type->stride, 1) - 1;

	tsdl_field child = tsdl_field_child(field, index);

	for (; index < tsdl_field_length(field); index++, tsdl_field_next(field, &child)) {
		size_t length = path->len;

		append_step(path, field,
			    type->kind == TSDL_KIND_VARIANT ? field_detail(field, 0) : index);
		if (field_find_unreadable(&child, path))
			return true;
		g_string_truncate(path, length);
		if (type->kind == TSDL_KIND_ARRAY && !tsdl_field_size(&child))
			break;
	}
	return false;
}
