/* All values of an event at once. */
#include "decode/leaf.h"
#include "decode/packet.h"

/* A leaf of the first run, beside its value, so that a loop over them reads memory in a row. */
struct near_leaf {
	struct leaf_digest digest;
	tsdl_value *value;
	size_t text_size;
};

/* The values of one class. Their kinds, types and paths are filled in once. */
struct class_values {
	const struct near_leaf *texts, *end; /* within `near`, where the numbers come first */
	bool has_others;
	size_t count;
	tsdl_value *values;
	tsdl_field *cursors; /* one for each leaf that is loaded by cursor */
	const struct layout *layout;
	struct near_leaf near[];
};

static struct class_values *class_values_new(const struct layout *layout)
{
	const struct layout_field *const *near = layout->by_load[LOAD_NUMBER];
	size_t near_count = layout->by_load[LOAD_FIXED_TEXT] - near, count = layout->leaf_count;
	size_t cursors = layout->by_load[LOAD_KINDS] - layout->by_load[LOAD_BY_CURSOR];
	struct class_values *own =
		g_malloc(sizeof *own + near_count * sizeof *own->near +
			 count * sizeof *own->values + cursors * sizeof *own->cursors);
	tsdl_value *values = (tsdl_value *)(own->near + near_count);

	*own = (struct class_values){
		.texts = own->near + (layout->by_load[LOAD_SHORT_TEXT] - near),
		.end = own->near + near_count,
		.has_others = near_count < count,
		.count = count,
		.values = values,
		.cursors = (tsdl_field *)(values + count),
		.layout = layout,
	};
	for (size_t i = 0; i < count; i++) {
		const struct layout_field *leaf = layout->leaves[i];

		values[i] = (tsdl_value){ .kind = leaf->type->kind,
					  .type = leaf->type,
					  .path = leaf->path };
	}
	for (size_t i = 0; i < near_count; i++)
		own->near[i] =
			(struct near_leaf){ leaf_digest(near[i]), &values[near[i]->leaf_index],
					    (size_t)near[i]->type->length };
	return own;
}

tsdl_value field_value(const tsdl_field *field)
{
	tsdl_value value = { 0 };

	if (kind_is_compound(field->kind))
		value.as.field = field;
	else if (field->kind == TSDL_KIND_STRING)
		value.as.text = tsdl_field_string(field, &value.length);
	else if (field->kind == TSDL_KIND_BLOB)
		value.as.text = (const char *)tsdl_field_bytes(field, &value.length);
	else if (field->kind == TSDL_KIND_FLOAT)
		value.as.real = tsdl_field_double(field);
	else if (field->kind == TSDL_KIND_BOOLEAN)
		value.as.uint = tsdl_field_bool(field);
	else
		value.as.uint = tsdl_field_uint(field);
	return value;
}

static ALWAYS_INLINE void store_text(tsdl_value *value, tsdl_text text)
{
	value->as.text = text.bytes;
	value->length = text.length;
}

static NEVER_INLINE const tsdl_value *load_other_values(struct class_values *own,
							const struct view *view)
{
	const struct layout *layout = own->layout;
	const struct layout_field **next = layout->by_load[LOAD_FIXED_TEXT];

	for (; next < layout->by_load[LOAD_LATER_NUMBER]; next++)
		store_text(&own->values[(*next)->leaf_index], leaf_text(*next, view));
	for (; next < layout->by_load[LOAD_BY_CURSOR]; next++)
		own->values[(*next)->leaf_index].as.uint = leaf_value(*next, view);
	for (tsdl_field *cursor = own->cursors; next < layout->by_load[LOAD_KINDS]; next++) {
		*cursor = leaf_cursor(*next, view);

		tsdl_value value = field_value(cursor++);

		own->values[(*next)->leaf_index].as = value.as;
		own->values[(*next)->leaf_index].length = value.length;
	}
	return own->values;
}

static NEVER_INLINE const tsdl_value *load_first_values(tsdl_event *event, size_t *count)
{
	*count = 0;
	if (!event->body.program || event->body.is_partial)
		return NULL;
	size_t index = event->body.program->class_index;

	if (!event->values)
		event->values = g_ptr_array_new_with_free_func(g_free);
	if (index >= event->values->len)
		g_ptr_array_set_size(event->values, (gint)index + 1);
	event->values->pdata[index] = class_values_new(view_layout(&event->body));
	return tsdl_event_values(event, count);
}

const tsdl_value *tsdl_event_values(const tsdl_event *event, size_t *count)
{
	if (!event) {
		*count = 0;
		return NULL;
	}
	const struct view *view = &event->body;
	const GPtrArray *known = event->values;

	if (G_UNLIKELY(!known || !view->program || view->is_partial ||
		       view->program->class_index >= known->len ||
		       !known->pdata[view->program->class_index]))
		return load_first_values((tsdl_event *)event, count);

	struct class_values *own = known->pdata[view->program->class_index];
	const uint8_t *first_run = view_bytes(view, view->tape[FIRST_RUN_SLOT]);
	const struct near_leaf *leaf = own->near;

	*count = own->count;
	for (const struct near_leaf *end = own->texts; leaf < end; leaf++)
		leaf->value->as.uint =
			load_number(&leaf->digest.number, first_run + leaf->digest.byte);
	for (const struct near_leaf *end = own->end; leaf < end; leaf++) {
		const uint8_t *bytes = first_run + leaf->digest.byte;

		store_text(leaf->value, (tsdl_text){ (const char *)bytes,
						     MIN(short_text_length(bytes, SHORT_TEXT_BYTES),
							 leaf->text_size) });
	}
	return own->has_others ? load_other_values(own, view) : own->values;
}
