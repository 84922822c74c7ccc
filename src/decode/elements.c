/* Reading many elements of an array at once. */
#include "decode/view.h"

enum {
	VECTOR_ELEMENTS = 16
};

#define COPY_SOME(native_type, number)                                                             \
	for (size_t i = 0; i < (number); i++) {                                                    \
		native_type element;                                                               \
                                                                                                   \
		memcpy(&element, bytes + (done + i) * sizeof element, sizeof element);             \
		values[done + i] = (uint64_t)element;                                              \
	}

/* At -O2, gcc vectorises only a loop of constant length. */
#define COPY_AS(native_type)                                                                       \
	for (; count - done >= VECTOR_ELEMENTS; done += VECTOR_ELEMENTS)                           \
		COPY_SOME(native_type, VECTOR_ELEMENTS)                                            \
	COPY_SOME(native_type, count - done)

/* Elements that are the host's own integers, end to end. Returns false for any others. */
static NEVER_INLINE bool copy_native(const tsdl_type *type, const uint8_t *restrict bytes,
				     uint64_t *restrict values, size_t count)
{
	size_t done = 0;

	if (type->bits > 8 &&
	    (type->byte_order == TSDL_BIG_ENDIAN) != (G_BYTE_ORDER == G_BIG_ENDIAN))
		return false;
	switch (type->kind == TSDL_KIND_SIGNED ? -(int)type->bits : (int)type->bits) {
	case 8:
		COPY_AS(uint8_t)
		return true;
	case 16:
		COPY_AS(uint16_t)
		return true;
	case -16:
		COPY_AS(int16_t)
		return true;
	case 32:
		COPY_AS(uint32_t)
		return true;
	case -32:
		COPY_AS(int32_t)
		return true;
	case 64:
	case -64:
		COPY_AS(uint64_t)
		return true;
	default:
		return false;
	}
}

static size_t read_one_by_one(const tsdl_field *array, uint64_t first, uint64_t *values,
			      size_t count)
{
	size_t done = 0;

	for (tsdl_field element = tsdl_field_child(array, first); element.type && done < count;
	     tsdl_field_next(array, &element))
		values[done++] = tsdl_field_uint(&element);
	return done;
}

void elements_load(const tsdl_type *type, const struct view *view, uint64_t position,
		   uint64_t *restrict values, size_t count)
{
	const tsdl_type *element = type->element;

	if (position % 8 == 0 && type->stride == element->bits &&
	    copy_native(element, view_bytes(view, position), values, count))
		return;
	for (size_t i = 0; i < count; i++)
		values[i] = plain_value(view, element, position + i * type->stride);
}

size_t tsdl_field_elements(const tsdl_field *array, uint64_t first, uint64_t *restrict values,
			   size_t count)
{
	const struct view *view = array->private_view;

	if (array->kind != TSDL_KIND_ARRAY || !kind_is_number(array->type->element->kind))
		return 0;
	uint64_t length = tsdl_field_length(array);

	count = first < length ? MIN(count, length - first) : 0;
	if (!array->type->element->is_plain || view->is_partial)
		return read_one_by_one(array, first, values, count);
	elements_load(array->type, view, array->position + first * array->type->stride, values,
		      count);
	return count;
}
