#include "decode/skim.h"

#include "base/arithmetic.h"
#include "decode/leaf.h"
#include "decode/packet.h"
#include "decode/time_base.h"

/* In place of a position: the skim has failed, and `fault` says why. */
#define FAILED UINT64_MAX

struct activation {
	const struct activation *outer;
	uint32_t frame;
};

struct operand_value {
	uint64_t value;
	bool is_signed;
};

static uint64_t run(struct skim *skim, const struct instruction *code,
		    const struct activation *here, uint64_t position);

static NEVER_INLINE uint64_t fail(struct skim *skim, enum fault_kind kind, const tsdl_type *type,
				  uint64_t position, uint64_t value)
{
	skim->fault = (struct fault){ .kind = kind, .type = type, .value = value };
	skim->position = fault_needs_bytes(&skim->fault) ? skim->limit : position;
	return FAILED;
}

static uint64_t *slot_of(const struct skim *skim, const struct activation *here, uint32_t slot)
{
	return &skim->view->tape[here->frame + slot];
}

static bool open_frame(struct skim *skim, const struct routine *routine, struct activation *frame)
{
	uint64_t end = skim->tape_used + routine->frame_size;

	if (G_UNLIKELY(end > skim->view->tape_capacity) && !view_reserve_tape(skim->view, end))
		return false;
	frame->frame = (uint32_t)skim->tape_used;
	skim->tape_used = end;
	if (G_UNLIKELY(skim->leaves_partial))
		memset(slot_of(skim, frame, 0), 0xFF, routine->frame_size * sizeof(uint64_t));
	return true;
}

static tsdl_field chosen_content(tsdl_field field)
{
	while (field.kind == TSDL_KIND_VARIANT || field.kind == TSDL_KIND_OPTIONAL)
		field = tsdl_field_child(&field, 0);
	return field;
}

static tsdl_field follow_operand(const struct skim *skim, const struct operand *operand,
				 const struct activation *here)
{
	tsdl_field field = { 0 };

	for (uint32_t i = 0; i < operand->frames_up; i++)
		here = here->outer;
	if (operand->is_in_other_view)
		field = skim->event ? tsdl_event_scope(skim->event, operand->scope)
				    : tsdl_packet_scope(skim->packet, operand->scope);
	else if (operand->type)
		field = view_field(skim->view, operand->type, &operand->node, here->frame);
	for (size_t i = 0; i < operand->path_length; i++) {
		field = chosen_content(field);

		const tsdl_member *member =
			field.type ? type_find_declared(field.type, operand->path[i]) : NULL;

		if (!member)
			return (tsdl_field){ 0 };
		field = tsdl_field_child(&field, member - field.type->members);
	}
	return chosen_content(field);
}

static NEVER_INLINE bool read_far_operand(struct skim *skim, const struct instruction *code,
					  const struct activation *here, uint64_t position,
					  struct operand_value *out)
{
	tsdl_field field = follow_operand(skim, code->operand, here);
	struct number number;

	if (!kind_is_number(field.kind)) {
		fail(skim, FAULT_NO_OPERAND, code->type, position, 0);
		return false;
	}
	number_read(&number, field.private_view, field.type, field.position);
	*out = (struct operand_value){ number.words[0], field.kind == TSDL_KIND_SIGNED };
	if (number_fits_word(&number, field.type))
		return true;
	out->value = 1;
	if (field.kind == TSDL_KIND_BOOLEAN)
		return true;
	fail(skim, FAULT_HUGE_OPERAND, code->type, position, 0);
	return false;
}

static ALWAYS_INLINE bool read_operand(struct skim *skim, const struct instruction *code,
				       const struct activation *here, uint64_t position,
				       struct operand_value *out)
{
	const struct operand *operand = code->operand;

	if (!operand) {
		*out = (struct operand_value){ code->type->length, false };
		return true;
	}
	if (G_UNLIKELY(!operand->is_direct))
		return read_far_operand(skim, code, here, position, out);
	out->value = plain_value(skim->view, operand->type,
				 *slot_of(skim, here, operand->node.slot) + operand->node.offset);
	out->is_signed = operand->type->kind == TSDL_KIND_SIGNED;
	return true;
}

static bool count_empties(struct skim *skim, uint64_t count)
{
	skim->empties = saturating_add(skim->empties, count);
	return skim->empties <= LIMIT_EMPTY_ELEMENTS;
}

/* The offset of the first code unit of zeros, or SIZE_MAX. */
static size_t find_terminator(const uint8_t *bytes, size_t size, unsigned unit)
{
	if (G_LIKELY(unit == 1)) {
		const uint8_t *found = memchr(bytes, 0, size);

		return found ? (size_t)(found - bytes) : SIZE_MAX;
	}
	for (size_t i = 0; i + unit <= size; i += unit)
		if (!load_bits(bytes + i, 0, 8 * unit, false))
			return i;
	return SIZE_MAX;
}

static ALWAYS_INLINE uint64_t pass_string(struct skim *skim, const struct instruction *code,
					  const struct activation *here, uint64_t position)
{
	unsigned unit = code_unit_bytes(code->type->encoding);
	size_t length = find_terminator(view_bytes(skim->view, position),
					(skim->limit - position) / 8, unit);

	if (G_UNLIKELY(length == SIZE_MAX))
		return fail(skim, FAULT_UNTERMINATED, code->type, position, skim->limit + 1);
	*slot_of(skim, here, code->detail) = length;
	return position + 8 * ((uint64_t)length + unit);
}

static ALWAYS_INLINE uint64_t pass_sequence(struct skim *skim, const struct instruction *code,
					    const struct activation *here, uint64_t position)
{
	const tsdl_type *type = code->type;
	bool is_array = type->kind == TSDL_KIND_ARRAY;
	uint64_t element_size = is_array ? type->element->size : 8;
	struct operand_value length;

	if (!read_operand(skim, code, here, position, &length))
		return FAILED;
	if (is_array && G_UNLIKELY(type->element->empty_count || !element_size) &&
	    !count_empties(skim, saturating_multiply(length.value,
						     type->element->empty_count + !element_size)))
		return fail(skim, FAULT_EMPTIES, type, position, 0);

	uint64_t padding = length.value ? type->stride - element_size : 0;
	uint64_t size = saturating_multiply(length.value, type->stride);
	uint64_t end = position + (size < SATURATED ? size - padding : size);

	if (G_UNLIKELY(end > skim->limit)) {
		/* The elements before the end are readable, but no part of a string is. */
		if (is_array)
			*slot_of(skim, here, code->detail) = saturate(length.value);
		fail(skim, FAULT_SHORT, type, position, end);
		skim->fault.length = code->operand ? length.value : 0;
		return FAILED;
	}
	unsigned unit = code_unit_bytes(type->encoding);

	if (G_UNLIKELY(length.value & (unit - 1)) && !is_array &&
	    find_terminator(view_bytes(skim->view, position), length.value, unit) == SIZE_MAX)
		return fail(skim, FAULT_PARTIAL_UNIT, type, position, length.value);
	*slot_of(skim, here, code->detail) = length.value;
	return end;
}

static uint64_t pass_leb128(struct skim *skim, const struct instruction *code,
			    const struct activation *here, uint64_t position)
{
	const uint8_t *bytes = view_bytes(skim->view, position);

	for (uint64_t count = 1; 7 * count <= LIMIT_NUMBER_BITS; count++) {
		if (position + 8 * count > skim->limit)
			return fail(skim, FAULT_SHORT, code->type, position, position + 8 * count);
		if (!(bytes[count - 1] & 0x80)) {
			*slot_of(skim, here, code->detail) = count;
			return position + 8 * count;
		}
	}
	return fail(skim, FAULT_LONG_LEB128, code->type, position, 0);
}

/* Runs a routine in a new frame, whose index goes to the tape at `link`. */
static uint64_t run_in_frame(struct skim *skim, const struct instruction *code,
			     struct activation *inner, uint64_t link, uint64_t position)
{
	if (!open_frame(skim, code->routines, inner))
		return fail(skim, FAULT_TAPE, code->type, position, 0);
	skim->view->tape[link] = inner->frame;

	uint64_t end = run(skim, code->routines->code, inner, position);

	*slot_of(skim, inner, LINK_SLOT) = code->operation == OP_CALL ? inner->outer->frame : UNSET;
	if (end == position && !count_empties(skim, 1))
		return fail(skim, FAULT_EMPTIES, code->type, position, 0);
	return end;
}

static uint64_t pass_loop(struct skim *skim, const struct instruction *code,
			  const struct activation *here, uint64_t position)
{
	struct activation element = { here, 0 };
	uint64_t link = here->frame + code->detail + ARRAY_FIRST_FRAME;
	struct operand_value length;

	if (!read_operand(skim, code, here, position, &length))
		return FAILED;
	*slot_of(skim, here, code->detail + ARRAY_LENGTH) = saturate(length.value);
	for (uint64_t i = 0; i < length.value; i++, link = element.frame + LINK_SLOT) {
		uint64_t start = position, empties = skim->empties;

		position = run_in_frame(skim, code, &element, link, position);
		if (position == FAILED)
			return FAILED;
		if (position != start)
			continue;
		/* After an element of no bits all are alike, so its frame stands for the rest. */
		if (!count_empties(skim, saturating_multiply(length.value - i - 1,
							     skim->empties - empties)))
			return fail(skim, FAULT_EMPTIES, code->type, position, 0);
		*slot_of(skim, &element, LINK_SLOT) = element.frame;
		break;
	}
	return *slot_of(skim, here, code->detail + ARRAY_END) = position;
}

static uint32_t find_choice(const tsdl_type *type, struct operand_value selector)
{
	if (selector.is_signed != type->has_signed_ranges && selector.value >> 63)
		return NO_OWNER;
	return type_choose(type, selector.value);
}

static uint64_t pass_choice(struct skim *skim, const struct instruction *code,
			    const struct activation *here, uint64_t position)
{
	const tsdl_type *type = code->type;
	struct operand_value selector;

	if (!read_operand(skim, code, here, position, &selector))
		return FAILED;
	uint32_t choice = find_choice(type, selector);

	if (type->kind == TSDL_KIND_OPTIONAL) {
		bool is_enabled = type->range_count ? choice != NO_OWNER : selector.value != 0;

		*slot_of(skim, here, code->detail) = is_enabled;
		return is_enabled ? run(skim, code->routines->code, here, position) : position;
	}
	if (choice == NO_OWNER) {
		fail(skim, FAULT_NO_OPTION, type, position, selector.value);
		skim->fault.is_signed = selector.is_signed;
		return FAILED;
	}
	*slot_of(skim, here, code->detail) = choice;
	return run(skim, code->routines[choice].code, here, position);
}

static uint64_t pass_union(struct skim *skim, const struct instruction *code,
			   const struct activation *here, uint64_t position)
{
	uint64_t end = position;

	for (size_t i = 0; i < code->type->member_count; i++) {
		/*
		 * Like an empty element, a second reading of the same bits is not bounded by them.
		 */
		if (i && !count_empties(skim, 1))
			return fail(skim, FAULT_EMPTIES, code->type, position, 0);
		uint64_t member_end = run(skim, code->routines[i].code, here, position);

		if (member_end == FAILED)
			return FAILED;
		if (i && member_end != end)
			return fail(skim, FAULT_UNEVEN_UNION, code->type, position, i);
		end = member_end;
	}
	return end;
}

static void update_clock(struct effects *effects, uint64_t value, unsigned bits)
{
	uint64_t mask = low_mask(bits);

	if (bits < 64 && value < (effects->clock & mask))
		effects->wrapped_period = mask + 1;
	effects->clock = clock_advance(effects->clock, value, mask);
}

static void apply_effects(struct effects *effects, const struct view *view, const tsdl_type *type,
			  uint64_t position)
{
	unsigned roles = type->roles, bits = (unsigned)MIN(type->size, LIMIT_NUMBER_BITS);
	uint64_t value = position;

	if (roles & TSDL_ROLE_CHECKSUM) {
		effects->checksum_type = type;
	} else if (type->is_plain) {
		value = plain_value(view, type, position) & low_mask(bits);
	} else if (kind_is_number(type->kind)) {
		struct number number;

		number_read(&number, view, type, position);
		value = number_fits_word(&number, type) ? number.words[0] : UINT64_MAX;
		bits = number.bits;
	}
	if (!effects->clock_class ||
	    (type->clock && !clocks_are_same(type->clock, effects->clock_class)))
		roles &= ~(TSDL_ROLE_TIME | TSDL_ROLE_END_TIME);
	else if (roles & TSDL_ROLE_TIME || (type->clock && !(roles & TSDL_ROLE_END_TIME)))
		update_clock(effects, value, bits);
	for (effects->roles |= roles; roles; roles &= roles - 1) {
		effects->values[__builtin_ctz(roles)] = value;
		effects->bits[__builtin_ctz(roles)] = bits;
	}
}

static NEVER_INLINE uint64_t run_rare(struct skim *skim, const struct instruction *code,
				      const struct activation *here, uint64_t position)
{
	const tsdl_type *type = code->type;
	struct activation callee = { here, 0 };

	switch (code->operation) {
	case OP_LEB128:
		return pass_leb128(skim, code, here, position);
	case OP_LOOP:
		return pass_loop(skim, code, here, position);
	case OP_VARIANT:
	case OP_OPTIONAL:
		return pass_choice(skim, code, here, position);
	case OP_UNION:
		return pass_union(skim, code, here, position);
	case OP_CALL:
		return run_in_frame(skim, code, &callee, here->frame + code->detail, position);
	case OP_EFFECT:
		if (skim->effects)
			apply_effects(skim->effects, skim->view, type,
				      *slot_of(skim, here, code->operand->node.slot) +
					      code->operand->node.offset);
		return position;
	case OP_CHECK_BYTE_ORDER:
		if (position % 8 && skim->byte_order == !type->byte_order)
			return fail(skim, FAULT_BYTE_ORDER, type, position, 0);
		skim->byte_order = type->byte_order;
		return position;
	case OP_COUNT_EMPTIES:
		return count_empties(skim, type->empty_count)
			       ? position
			       : fail(skim, FAULT_EMPTIES, type, position, 0);
	default:
		return position;
	}
}

static ALWAYS_INLINE uint64_t run_inline(struct skim *skim, const struct instruction *code,
					 const struct activation *here, uint64_t position)
{
	for (;; code++) {
		position = (position + code->align_mask) & ~code->align_mask;
		*slot_of(skim, here, code->slot) = position;
		position += code->size;
		if (G_UNLIKELY(position > skim->limit))
			return fail(skim, FAULT_SHORT, NULL, position, position);
		if (code->operation == OP_END)
			return position;
		if (code->operation == OP_STRING)
			position = pass_string(skim, code, here, position);
		else if (code->operation == OP_SEQUENCE)
			position = pass_sequence(skim, code, here, position);
		else if (code->operation != OP_NEXT)
			position = run_rare(skim, code, here, position);
		if (G_UNLIKELY(position == FAILED))
			return FAILED;
	}
}

static uint64_t run(struct skim *skim, const struct instruction *code,
		    const struct activation *here, uint64_t position)
{
	return run_inline(skim, code, here, position);
}

bool skim_run(struct skim *skim, const struct program *program)
{
	struct activation roots = { NULL, 0 };
	struct view *view = skim->view;

	view->program = program;
	view->is_partial = false;
	skim->tape_used = skim->empties = 0;
	skim->byte_order = program->initial_byte_order;
	if (G_UNLIKELY(program->refusal || !open_frame(skim, &program->routine, &roots))) {
		fail(skim, program->refusal ? FAULT_REFUSED : FAULT_TAPE, NULL, skim->position, 0);
		skim->fault.refusal = program->refusal;
		view->program = NULL;
		return false;
	}
	uint64_t end = run_inline(skim, program->routine.code, &roots, skim->position);

	if (G_LIKELY(end != FAILED)) {
		skim->position = end;
		view->tape_used = (uint32_t)skim->tape_used;
		return true;
	}
	view->is_partial = skim->leaves_partial;
	view->readable_end = skim->position;
	return false;
}

/* Scopes. A length may lie in the event's header, which is then skimmed within another skim. */

/* Framing reads no more of a header than its id and time; it has proved the rest sound. */
static NEVER_INLINE const struct view *header_view(tsdl_event *event)
{
	event->header.base = event->body.base;
	if (event->header_start != event->start) {
		struct skim skim = {
			.view = &event->header,
			.packet = event->packet,
			.event = event,
			.limit = NO_SIZE,
			.position = event->start,
		};

		event->header_start = event->start;
		skim_run(&skim, event->packet->program->event_header);
	}
	return &event->header;
}

const struct view *packet_view(const tsdl_packet *packet, tsdl_scope scope)
{
	return scope == TSDL_SCOPE_PACKET_HEADER ? &packet->header : &packet->context;
}

const struct view *event_view(const tsdl_event *event, tsdl_scope scope)
{
	if (G_LIKELY(scope > TSDL_SCOPE_EVENT_HEADER))
		return &event->body;
	if (scope == TSDL_SCOPE_EVENT_HEADER)
		return header_view((tsdl_event *)event);
	return packet_view(event->packet, scope);
}

tsdl_field tsdl_event_scope(const tsdl_event *event, tsdl_scope scope)
{
	return event ? view_root(event_view(event, scope), scope) : (tsdl_field){ 0 };
}

tsdl_field tsdl_packet_scope(const tsdl_packet *packet, tsdl_scope scope)
{
	return packet ? view_root(packet_view(packet, scope), scope) : (tsdl_field){ 0 };
}
