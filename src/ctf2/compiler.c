/* What every part of the compiler needs. It calls none of them. */
#include "ctf2/compiler.h"

bool ctf2_spend(struct ctf2 *ctf2, uint64_t amount, tsdl_span span)
{
	if (amount > ctf2->work_left && !ctf2->is_exhausted) {
		report(ctf2, LIMIT, first_character(span),
		       "aliases with field locations that leave them are limited to about %" PRIu64
		       " uses",
		       LIMIT_EXPANSION);
		ctf2->is_exhausted = true;
	}
	ctf2->work_left -= MIN(amount, ctf2->work_left);
	return !ctf2->is_exhausted;
}

const tsdl_type *seal_field_class(struct ctf2 *ctf2, tsdl_type *type)
{
	bool needs_reference = type->extent == TSDL_EXTENT_REFERENCED || kind_is_choice(type->kind);

	if ((needs_reference && !type->reference) ||
	    (kind_is_number(type->kind) && type->extent == TSDL_EXTENT_FIXED && !type->bits))
		return ctf2->broken;
	type_seal(ctf2->arena, type);
	if (type->depth <= LIMIT_NESTING)
		return type;
	report(ctf2, LIMIT, first_character(type->span),
	       "fields are limited to %d levels of nesting", LIMIT_NESTING);
	return ctf2->broken;
}
