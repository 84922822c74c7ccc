/* All values of an event at once. */
#include "decode/leaf.h"
#include "decode/packet.h"

/* The values of one class. Their kinds, types and paths are filled in once. */
struct class_values {
	const struct layout *layout;
	tsdl_value **by_load; /* in the order of the layout's `by_load` */
	tsdl_field *cursors;  /* one for each leaf that is loaded by cursor */
	tsdl_value values[];
};

static void free_class_values(void *data)
{
	struct class_values *own = data;

	if (!own)
		return;
	g_free(own->by_load);
	g_free(own->cursors);
	g_free(own);
}

static NEVER_INLINE struct class_values *add_class_values(tsdl_event *event)
{
	const struct layout *layout = view_layout(&event->body);
	struct class_values *own = g_malloc(sizeof *own + layout->leaf_count * sizeof *own->values);
	size_t index = event->event_class->index;

	own->layout = layout;
	own->by_load = g_new(tsdl_value *, layout->leaf_count);
	own->cursors =
		g_new(tsdl_field, layout->by_load[LOAD_KINDS] - layout->by_load[LOAD_BY_CURSOR]);
	for (size_t i = 0; i < layout->leaf_count; i++) {
		const struct layout_field *leaf = layout->leaves[i];

		own->values[i] = (tsdl_value){ .kind = leaf->type->kind,
					       .type = leaf->type,
					       .path = leaf->path };
		own->by_load[i] = &own->values[layout->by_load[0][i]->leaf_index];
	}
	if (!event->values)
		event->values = g_ptr_array_new_with_free_func(free_class_values);
	if (index >= event->values->len)
		g_ptr_array_set_size(event->values, (gint)index + 1);
	return event->values->pdata[index] = own;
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

static NEVER_INLINE void load_other_values(struct class_values *own, const struct view *view)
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
}

const tsdl_value *tsdl_event_values(const tsdl_event *event, size_t *count)
{
	if (G_UNLIKELY(!event->body.program || event->body.is_partial)) {
		*count = 0;
		return NULL;
	}
	size_t index = event->event_class->index;
	struct class_values *own =
		event->values && index < event->values->len ? event->values->pdata[index] : NULL;

	if (G_UNLIKELY(!own))
		own = add_class_values((tsdl_event *)event);
	const struct layout *layout = own->layout;
	const struct layout_field **leaves = layout->by_load[LOAD_NUMBER];
	const uint8_t *first_run = view_bytes(&event->body, event->body.tape[FIRST_RUN_SLOT]);
	tsdl_value **values = own->by_load;
	size_t i = 0, numbers = layout->by_load[LOAD_SHORT_TEXT] - leaves,
	       texts = layout->by_load[LOAD_FIXED_TEXT] - leaves;

	*count = layout->leaf_count;
	for (; i < numbers; i++)
		values[i]->as.uint = load_number(&leaves[i]->number, first_run + leaves[i]->byte);
	for (; i < texts; i++) {
		const uint8_t *bytes = first_run + leaves[i]->byte;

		store_text(values[i],
			   (tsdl_text){ (const char *)bytes,
					short_text_length(bytes, leaves[i]->type->length) });
	}
	if (i < layout->leaf_count)
		load_other_values(own, &event->body);
	return own->values;
}
