/* GNU/C bitfields, which become plain integers with the padding that gcc puts around them. */
#include "tsdl/compiler.h"

static void align_packing(struct packing *packing, uint64_t alignment)
{
	if (packing->is_lost || (packing->anchor && alignment > packing->anchor))
		*packing = (struct packing){ .anchor = alignment, .alignment = packing->alignment };
	packing->offset = saturate(align_up(packing->offset, alignment));
	packing->gap = 0;
}

static void pack_plain(struct packing *packing, const tsdl_type *type, tsdl_member *member)
{
	member->type = type;
	member->gap = packing->gap;
	/* The first bitfield after a dynamic member starts a unit, whatever lies between them. */
	if (!packing->is_lost)
		align_packing(packing, type->alignment);
	packing->gap = 0;
	packing->offset = saturating_add(packing->offset, type->size);
	packing->is_lost |= !type->is_static;
	packing->is_on_byte = type->alignment >= 8 && !(type->content & HOLDS_ODD_SIZE);
}

static bool is_valid(struct compiler *compiler, const struct declared *declared)
{
	const struct expression *width = declared->width;
	const tsdl_type *unit = declared->type;

	if (width->kind == EXPRESSION_INVALID || unit == compiler->broken)
		return false;
	if (!kind_is_integer(unit->kind))
		report(compiler, INVALID_BITFIELD, width->span,
		       "a bitfield must be an integer or an enumeration, not %s",
		       describe_type(unit));
	else if (width->kind != EXPRESSION_INTEGER || width->is_negative)
		report(compiler, INVALID_BITFIELD, width->span,
		       "a width must be an unsigned integer, not %.*s",
		       SOURCE_OF(compiler, width->span));
	else if (width->magnitude > unit->bits)
		report(compiler, INVALID_BITFIELD, width->span,
		       "the width exceeds the %u bits of the bitfield's type", unit->bits);
	else if (!width->magnitude && declared->name)
		report(compiler, INVALID_BITFIELD, width->span,
		       "a bitfield of width 0 cannot have a name");
	else
		return true;
	return false;
}

/* Moves to the next unit if the bits do not fit in this one, or if there are none. */
static void enter_unit(struct packing *packing, uint64_t unit_bits, uint64_t width)
{
	uint64_t used = packing->offset % unit_bits;

	if (used && (!width || used + width > unit_bits)) {
		packing->gap = saturating_add(packing->gap, unit_bits - used);
		packing->offset = saturating_add(packing->offset, unit_bits - used);
	}
}

static void pack_unnamed(struct compiler *compiler, struct packing *packing,
			 const struct declared *declared)
{
	uint64_t width = declared->width->magnitude;

	if (packing->is_lost) {
		/* The model pads before it aligns, so only a member could start the new unit. */
		if (!packing->is_on_byte || declared->type->alignment > 8)
			report(compiler, INVALID_BITFIELD, declared->width->span,
			       "an unnamed bitfield cannot start a unit whose offset varies; "
			       "give it a name and a width");
		align_packing(packing, declared->type->alignment);
	}
	enter_unit(packing, declared->type->bits, width);
	packing->gap = saturating_add(packing->gap, width);
	packing->offset = saturating_add(packing->offset, width);
}

void pack_member(struct compiler *compiler, struct packing *packing,
		 const struct declared *declared, tsdl_member *member)
{
	const tsdl_type *unit = declared->type;

	if (!declared->width || !is_valid(compiler, declared)) {
		if (member)
			pack_plain(packing, declared->width ? compiler->broken : unit, member);
		return;
	}
	unportable(compiler, declared->width->span, "C bitfields");
	if (!member) {
		pack_unnamed(compiler, packing, declared);
		return;
	}
	if (!spend(compiler, unit->mapping_count, declared->width->span)) {
		member->type = compiler->broken;
		return;
	}

	tsdl_type *type = type_copy(compiler->arena, unit);

	type->name = NULL;
	type->bits = (uint32_t)declared->width->magnitude;
	type->declared_alignment = packing->is_lost ? unit->alignment : 1;
	if (packing->is_lost)
		align_packing(packing, unit->alignment);
	enter_unit(packing, unit->bits, type->bits);
	member->type = finish_type(compiler, type);
	member->bitfield_unit = unit;
	member->gap = packing->gap;
	packing->gap = 0;
	packing->offset = saturating_add(packing->offset, type->bits);
	packing->alignment = MAX(packing->alignment, unit->alignment);
}
