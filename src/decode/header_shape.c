#include "decode/header_shape.h"

#include "base/arithmetic.h"
#include "decode/time_base.h"

enum {
	LONGEST_HEADER_BITS = 4096
};

static bool take_field(struct header_field *field, const tsdl_type *type, uint64_t offset)
{
	unsigned skip = offset % 8;

	if (field->load.mask || !kind_is_integer(type->kind) || type->reverses_bits ||
	    !number_fits_load(type, skip))
		return false;
	field->load = number_load_of(type, skip);
	field->load.rotation += type->swaps_halves ? 32 : 0;
	field->byte = (uint32_t)(offset / 8);
	return true;
}

/* Takes the id and the time from a static type. False if it has any other effect. */
static bool take_fields(struct header_shape *shape, const tsdl_stream_class *stream_class,
			const tsdl_type *type, uint64_t offset)
{
	if (!type->is_static || offset + type->size > LONGEST_HEADER_BITS ||
	    type->empty_count > 16 || type->content & HOLDS_PARTIAL_UNIT)
		return false;
	if (!(type->content & (HOLDS_ROLE | HOLDS_CLOCK)))
		return true;
	if (type->roles == TSDL_ROLE_EVENT_CLASS_ID && !type->clock)
		return take_field(&shape->id, type, offset);
	if (type->roles == TSDL_ROLE_TIME && stream_class->clock &&
	    (!type->clock || clocks_are_same(type->clock, stream_class->clock)))
		return take_field(&shape->time, type, offset);
	for (size_t i = 0; i < type->member_count; i++)
		if (!take_fields(shape, stream_class, type->members[i].type,
				 offset + type->members[i].offset))
			return false;
	return type->kind == TSDL_KIND_STRUCT;
}

/* The option that the ids from 0 select, and how far they go. */
static const tsdl_type *compact_option(struct header_shape *shape, const tsdl_type *header,
				       const tsdl_type *variant)
{
	const tsdl_reference *reference = variant->reference;

	if (variant->kind != TSDL_KIND_VARIANT || !reference || reference->path_length != 1 ||
	    (reference->is_absolute ? reference->origin != TSDL_SCOPE_EVENT_HEADER
				    : reference->up != 0))
		return NULL;
	const tsdl_member *selector = type_find_declared(header, reference->path[0]);
	uint32_t choice = type_choose(variant, 0);

	if (!selector || selector->type->roles != TSDL_ROLE_EVENT_CLASS_ID ||
	    selector->type->kind != TSDL_KIND_UNSIGNED || variant->has_signed_ranges ||
	    choice == NO_OWNER)
		return NULL;
	for (size_t i = 0; i < variant->by_value.count; i++) {
		const struct indexed_range *range = &variant->by_value.ranges[i];

		if (range->owner < choice)
			shape->id_limit = MIN(shape->id_limit, range->lower);
		else if (range->owner == choice && !range->lower)
			shape->id_limit = MIN(shape->id_limit, saturating_add(range->upper, 1));
	}
	shape->has_long_form = true;
	return variant->members[choice].type;
}

/* The option that `selector` selects. Its own id replaces the one before it. */
static const tsdl_type *long_option(struct header_shape *shape, const tsdl_type *variant,
				    uint64_t selector)
{
	uint32_t choice = range_index_find(&variant->by_value, selector, 0);

	shape->id = (struct header_field){ 0 };
	shape->has_long_form = true;
	return choice == NO_OWNER ? NULL : variant->members[choice].type;
}

/* With `compact`, it is the long form that is wanted. */
static bool recognise(struct header_shape *shape, const tsdl_stream_class *stream_class,
		      const struct header_shape *compact)
{
	const tsdl_type *header = stream_class->event_header;

	for (size_t i = 0; i < header->member_count; i++) {
		const tsdl_type *type = header->members[i].type;

		if (!type->is_static && i + 1 == header->member_count)
			type = compact ? long_option(shape, type, compact->id_limit)
				       : compact_option(shape, header, type);
		if (!type || type->alignment > header->alignment)
			return false;
		uint64_t offset = align_up(saturating_add(shape->size, header->members[i].gap),
					   type->alignment);

		if (!take_fields(shape, stream_class, type, offset))
			return false;
		shape->size = offset + type->size;
	}
	shape->size += header->tail_gap;
	shape->align_mask = header->alignment - 1;
	shape->body_offset = shape->size - stream_class->header_overlap;
	return true;
}

struct header_shape header_shape_of(const tsdl_stream_class *stream_class)
{
	struct header_shape shape = { .id_limit = UINT64_MAX };

	shape.is_recognised = !stream_class->event_header || recognise(&shape, stream_class, NULL);
	return shape;
}

struct header_shape extended_shape_of(const tsdl_stream_class *stream_class,
				      const struct header_shape *compact)
{
	struct header_shape shape = { .id_limit = UINT64_MAX };

	shape.is_recognised = compact->is_recognised && compact->has_long_form &&
			      recognise(&shape, stream_class, compact) && shape.id.load.mask;
	return shape;
}
