#include "tests/reference/reference.h"

#include <string.h>

static bool stop(struct reference *reference, enum reference_state state)
{
	if (reference->state == REFERENCE_EVENT)
		reference->state = state;
	return false;
}

static bool spend(struct reference *reference)
{
	return ++reference->steps <= reference->budget || stop(reference, REFERENCE_UNSUPPORTED);
}

static void value_free(void *pointer)
{
	struct value *value = pointer;

	g_byte_array_unref(value->bits);
	g_byte_array_unref(value->bytes);
	g_ptr_array_unref(value->children);
	g_free(value);
}

static struct value *value_new(const tsdl_type *type, struct value *parent)
{
	struct value *value = g_new0(struct value, 1);

	value->type = type;
	value->parent = parent;
	value->bits = g_byte_array_new();
	value->bytes = g_byte_array_new();
	value->children = g_ptr_array_new_with_free_func(value_free);
	if (parent)
		g_ptr_array_add(parent->children, value);
	return value;
}

uint64_t value_word(const struct value *value, uint64_t first)
{
	const GByteArray *bits = value->bits;
	bool is_negative = value->type->kind == TSDL_KIND_SIGNED && bits->data[bits->len - 1];
	uint64_t word = 0;

	for (unsigned i = 0; i < 64; i++)
		word |= (uint64_t)(first + i < bits->len ? bits->data[first + i] : is_negative)
			<< i;
	return word;
}

static bool is_structure(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_STRUCT || type->kind == TSDL_KIND_UNION;
}

static bool is_choice(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_VARIANT || type->kind == TSDL_KIND_OPTIONAL;
}

static uint64_t alignment_of(struct reference *reference, const tsdl_type *type)
{
	uint64_t alignment = MAX(type->declared_alignment, 1);

	if (is_choice(type) || !spend(reference))
		return alignment;
	if (type->kind == TSDL_KIND_STRING || type->kind == TSDL_KIND_BLOB ||
	    type->extent == TSDL_EXTENT_TERMINATED)
		alignment = MAX(alignment, 8);
	for (size_t i = 0; i < (type->element ? 1 : type->member_count); i++) {
		uint64_t inner = alignment_of(reference, type->element ? type->element
								       : type->members[i].type);

		alignment = MAX(alignment, inner);
	}
	return alignment;
}

static bool skip(struct reference *reference, uint64_t bits)
{
	if (bits > reference->content_size - reference->position)
		return stop(reference, REFERENCE_DAMAGE);
	reference->position += bits;
	return true;
}

static bool align(struct reference *reference, uint64_t alignment)
{
	return skip(reference, (alignment - reference->position % alignment) % alignment);
}

static bool read_bit(struct reference *reference, tsdl_byte_order order, uint8_t *bit)
{
	uint64_t at = reference->position;

	if (!skip(reference, 1))
		return false;

	uint8_t byte = reference->bytes[reference->packet_offset + at / 8];

	*bit = byte >> (order == TSDL_LITTLE_ENDIAN ? at % 8 : 7 - at % 8) & 1;
	return true;
}

static bool read_byte(struct reference *reference, GByteArray *bytes)
{
	uint8_t byte = 0, bit;

	for (int i = 0; i < 8; i++) {
		if (!read_bit(reference, TSDL_LITTLE_ENDIAN, &bit))
			return false;
		byte |= bit << i;
	}
	g_byte_array_append(bytes, &byte, 1);
	return true;
}

static bool read_fixed_number(struct reference *reference, struct value *value)
{
	const tsdl_type *type = value->type;
	bool first_is_lowest = (type->byte_order == TSDL_LITTLE_ENDIAN) != type->reverses_bits;

	g_byte_array_set_size(value->bits, type->bits);
	for (uint32_t i = 0; i < type->bits; i++)
		if (!read_bit(reference, type->byte_order,
			      &value->bits->data[first_is_lowest ? i : type->bits - 1 - i]))
			return false;
	return true;
}

static bool read_variable_number(struct reference *reference, struct value *value)
{
	for (uint8_t bit = 1; bit;) {
		for (int i = 0; i < 8; i++) {
			if (!read_bit(reference, TSDL_LITTLE_ENDIAN, &bit))
				return false;
			if (i < 7)
				g_byte_array_append(value->bits, &bit, 1);
		}
	}
	return true;
}

/* A special field that is beyond 64 bits counts as the greatest value. */
static uint64_t saturated_word(const struct value *value)
{
	uint64_t word = value_word(value, 0);
	uint64_t sign = value->type->kind == TSDL_KIND_SIGNED && word >> 63 ? UINT64_MAX : 0;

	for (uint64_t first = 64; first < value->bits->len; first += 64)
		if (value_word(value, first) != sign)
			return UINT64_MAX;
	return word;
}

static void update_clock(struct reference *reference, const struct value *value)
{
	uint64_t low = saturated_word(value);

	if (value->bits->len >= 64) {
		reference->clock = low;
		return;
	}

	uint64_t period = UINT64_C(1) << value->bits->len, previous = reference->clock % period;

	low %= period;
	reference->clock += low - previous + (low < previous ? period : 0);
}

static void apply_roles(struct reference *reference, const struct value *value)
{
	const tsdl_type *type = value->type;
	const tsdl_clock *clock = reference->stream_class ? reference->stream_class->clock : NULL;

	for (unsigned i = 0; i < G_N_ELEMENTS(reference->role_values); i++)
		if (type->roles & 1U << i)
			reference->role_values[i] = saturated_word(value);
	reference->roles_seen |= type->roles;
	/* The time at which a packet begins sets a clock that would otherwise carry over. */
	if (type->roles & TSDL_ROLE_TIME && !reference->roots[TSDL_SCOPE_EVENT_HEADER] && clock &&
	    reference->stream_class->clock_carries)
		reference->clock = 0;
	if (type->clock ? type->clock == clock && !(type->roles & TSDL_ROLE_END_TIME)
			: type->roles & TSDL_ROLE_TIME)
		update_clock(reference, value);
}

static uint64_t role_value(const struct reference *reference, tsdl_role role)
{
	return reference->roles_seen & role ? reference->role_values[g_bit_nth_lsf(role, -1)] : 0;
}

static const struct value *structure_around(const struct value *value)
{
	do
		value = value->parent;
	while (value && !is_structure(value->type));
	return value;
}

/* A choice stands for its content, and an unfinished array for its current element. */
static const struct value *look_through(const struct value *value)
{
	while (value && (is_choice(value->type) ||
			 (value->type->kind == TSDL_KIND_ARRAY && !value->is_finished)))
		value = value->children->len ? value->children->pdata[value->children->len - 1]
					     : NULL;
	return value;
}

static const struct value *find_member(const struct value *parent, const char *name)
{
	for (unsigned i = 0; is_structure(parent->type) && i < parent->children->len; i++) {
		const struct value *child = parent->children->pdata[i];

		if (g_strcmp0(child->member->declared_name, name) == 0)
			return child;
	}
	return NULL;
}

/* The length or selector of `value`. */
static bool follow(struct reference *reference, const struct value *value, uint64_t *result)
{
	const tsdl_reference *way = value->type->reference;
	const struct value *at =
		way->is_absolute ? reference->roots[way->origin] : structure_around(value);

	for (uint32_t i = 0; at && !way->is_absolute && i < way->up; i++)
		at = structure_around(at);
	for (size_t i = 0; at && i < way->path_length; i++)
		at = look_through(find_member(at, way->path[i]));
	if (!at || !at->is_finished || !kind_is_number(at->type->kind))
		return stop(reference, REFERENCE_DAMAGE);
	if (at->bits->len > 64)
		return stop(reference, REFERENCE_UNSUPPORTED);
	*result = value_word(at, 0);
	return true;
}

static bool find_length(struct reference *reference, const struct value *value, uint64_t *length)
{
	*length = value->type->length;
	return value->type->extent == TSDL_EXTENT_FIXED || follow(reference, value, length);
}

static bool read_terminated(struct reference *reference, struct value *value)
{
	static const uint8_t zeros[4];
	tsdl_encoding encoding = value->type->encoding;
	unsigned unit = encoding >= TSDL_ENCODING_UTF32_LE   ? 4
			: encoding >= TSDL_ENCODING_UTF16_LE ? 2
							     : 1;

	do {
		for (unsigned i = 0; i < unit; i++)
			if (!read_byte(reference, value->bytes))
				return false;
	} while (memcmp(value->bytes->data + value->bytes->len - unit, zeros, unit) != 0);
	return true;
}

static bool read_bytes(struct reference *reference, struct value *value)
{
	const tsdl_type *element = value->type->element;
	uint64_t length;

	if (value->type->extent == TSDL_EXTENT_TERMINATED)
		return read_terminated(reference, value);
	if (!find_length(reference, value, &length))
		return false;
	for (uint64_t i = 0; i < length; i++)
		if (!align(reference, element ? MAX(element->declared_alignment, 8) : 8) ||
		    !read_byte(reference, value->bytes))
			return false;
	return true;
}

static bool read_value(struct reference *reference, struct value *value);

static bool read_child(struct reference *reference, struct value *parent, uint64_t index)
{
	const tsdl_member *member = parent->type->element ? NULL : &parent->type->members[index];
	struct value *child = value_new(member ? member->type : parent->type->element, parent);

	child->member = member;
	child->index = index;
	return read_value(reference, child);
}

static bool read_members(struct reference *reference, struct value *value)
{
	const tsdl_type *type = value->type;
	uint64_t end = value->position;

	for (size_t i = 0; i < type->member_count; i++) {
		if (type->kind == TSDL_KIND_UNION)
			reference->position = value->position;
		if (!skip(reference, type->members[i].gap) || !read_child(reference, value, i))
			return false;
		if (type->kind == TSDL_KIND_UNION && i > 0 && end != reference->position)
			return stop(reference, REFERENCE_UNSUPPORTED);
		end = reference->position;
	}
	return skip(reference, type->tail_gap);
}

static bool read_elements(struct reference *reference, struct value *value)
{
	uint64_t length;

	if (!find_length(reference, value, &length))
		return false;
	for (uint64_t i = 0; i < length; i++)
		if (!read_child(reference, value, i))
			return false;
	return true;
}

static bool in_ranges(const tsdl_range *ranges, size_t count, bool is_signed, uint64_t value)
{
	for (size_t i = 0; i < count; i++)
		if (is_signed ? (int64_t)ranges[i].lower <= (int64_t)value &&
					(int64_t)value <= (int64_t)ranges[i].upper
			      : ranges[i].lower <= value && value <= ranges[i].upper)
			return true;
	return false;
}

static bool read_choice(struct reference *reference, struct value *value)
{
	const tsdl_type *type = value->type;
	uint64_t selector;

	if (!follow(reference, value, &selector))
		return false;
	if (type->kind == TSDL_KIND_OPTIONAL) {
		bool is_enabled = type->range_count ? in_ranges(type->ranges, type->range_count,
								type->has_signed_ranges, selector)
						    : selector != 0;

		return !is_enabled || read_child(reference, value, 0);
	}
	for (size_t i = 0; i < type->member_count; i++)
		if (in_ranges(type->members[i].ranges, type->members[i].range_count,
			      type->has_signed_ranges, selector))
			return read_child(reference, value, i);
	return stop(reference, REFERENCE_DAMAGE);
}

static bool read_content(struct reference *reference, struct value *value)
{
	const tsdl_type *type = value->type;

	if (kind_is_number(type->kind)) {
		if (!(type->bits ? read_fixed_number : read_variable_number)(reference, value))
			return false;
		apply_roles(reference, value);
		return true;
	}
	if (type->kind == TSDL_KIND_STRING || type->kind == TSDL_KIND_BLOB)
		return read_bytes(reference, value);
	if (type->kind == TSDL_KIND_ARRAY)
		return read_elements(reference, value);
	if (is_structure(type))
		return read_members(reference, value);
	return type->kind == TSDL_KIND_NULL || read_choice(reference, value);
}

static bool read_value(struct reference *reference, struct value *value)
{
	uint64_t alignment = alignment_of(reference, value->type);

	if (!spend(reference) || !align(reference, alignment))
		return false;
	value->position = reference->position;
	value->is_finished = read_content(reference, value);
	value->end = reference->position;
	return value->is_finished;
}

static void drop_roots(struct reference *reference, tsdl_scope first)
{
	for (unsigned scope = first; scope < SCOPE_COUNT; scope++)
		g_clear_pointer(&reference->roots[scope], value_free);
	reference->roles_seen = 0;
	reference->steps = 0;
}

static bool read_root(struct reference *reference, tsdl_scope scope)
{
	const tsdl_type *type = model_root(reference->metadata, reference->stream_class,
					   reference->event_class, scope);

	reference->roots[scope] = type ? value_new(type, NULL) : NULL;
	return !type || read_value(reference, reference->roots[scope]);
}

/* The one class of `classes` that belongs to `owner`, if TSDL lets it go without an id. */
static const void *only_class(const struct reference *reference, const GPtrArray *classes,
			      const tsdl_stream_class *owner)
{
	const void *found = NULL;
	unsigned count = 0;

	for (unsigned i = 0; i < classes->len; i++) {
		if (!owner ||
		    ((const tsdl_event_class *)classes->pdata[i])->stream_class == owner) {
			found = classes->pdata[i];
			count++;
		}
	}
	return reference->metadata->picks_only_class && count == 1 ? found : NULL;
}

static bool apply_sizes(struct reference *reference)
{
	uint64_t total = role_value(reference, TSDL_ROLE_PACKET_SIZE);
	uint64_t content = role_value(reference, TSDL_ROLE_CONTENT_SIZE);
	uint64_t available = reference->content_size;

	if (!(reference->roles_seen & TSDL_ROLE_PACKET_SIZE))
		total = reference->roles_seen & TSDL_ROLE_CONTENT_SIZE ? content : available;
	if (!(reference->roles_seen & TSDL_ROLE_CONTENT_SIZE))
		content = total;
	if (!total || total % 8 || total > available || content > total ||
	    content < reference->position)
		return stop(reference, REFERENCE_DAMAGE);
	reference->content_size = content;
	reference->next_packet_offset = reference->packet_offset + total / 8;
	return true;
}

static bool open_packet(struct reference *reference)
{
	const tsdl_metadata *metadata = reference->metadata;

	if (reference->next_packet_offset == reference->size)
		return stop(reference, REFERENCE_END);
	drop_roots(reference, TSDL_SCOPE_PACKET_HEADER);
	reference->packet_offset = reference->next_packet_offset;
	reference->position = 0;
	reference->content_size = 8 * (reference->size - reference->packet_offset);
	reference->stream_class = NULL;
	if (!read_root(reference, TSDL_SCOPE_PACKET_HEADER))
		return false;
	if (!(reference->roles_seen & TSDL_ROLE_STREAM_CLASS_ID))
		reference->stream_class = only_class(reference, metadata->stream_classes, NULL);
	if (!reference->stream_class)
		reference->stream_class = model_find_stream_class(
			metadata, role_value(reference, TSDL_ROLE_STREAM_CLASS_ID));
	if (!reference->stream_class)
		return stop(reference, REFERENCE_DAMAGE);
	if (!reference->stream_class->clock_carries)
		reference->clock = 0;
	if (!read_root(reference, TSDL_SCOPE_PACKET_CONTEXT))
		return false;
	if (role_value(reference, TSDL_ROLE_COMPRESSION_SCHEME) ||
	    role_value(reference, TSDL_ROLE_ENCRYPTION_SCHEME))
		return stop(reference, REFERENCE_UNSUPPORTED);
	return apply_sizes(reference);
}

bool reference_next(struct reference *reference)
{
	const tsdl_metadata *metadata = reference->metadata;

	while (reference->position == reference->content_size)
		if (!open_packet(reference))
			return false;

	uint64_t start = reference->position;

	drop_roots(reference, TSDL_SCOPE_EVENT_HEADER);
	reference->event_class = NULL;
	if (!read_root(reference, TSDL_SCOPE_EVENT_HEADER))
		return false;
	reference->cycles = reference->clock;
	if (!(reference->roles_seen & TSDL_ROLE_EVENT_CLASS_ID))
		reference->event_class =
			only_class(reference, metadata->event_classes, reference->stream_class);
	if (!reference->event_class)
		reference->event_class =
			model_find_event_class(metadata, reference->stream_class->id,
					       role_value(reference, TSDL_ROLE_EVENT_CLASS_ID));
	if (!reference->event_class)
		return stop(reference, REFERENCE_DAMAGE);
	for (tsdl_scope scope = TSDL_SCOPE_COMMON_CONTEXT; scope <= TSDL_SCOPE_PAYLOAD; scope++)
		if (!read_root(reference, scope))
			return false;
	return reference->position > start || stop(reference, REFERENCE_DAMAGE);
}

void reference_clear(struct reference *reference)
{
	drop_roots(reference, TSDL_SCOPE_PACKET_HEADER);
}
