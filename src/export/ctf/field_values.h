/* Decoded fields as values to encode, in the types of a conversion, and blanked where they are to
 * be. */
#ifndef EXPORT_CTF_FIELD_VALUES_H
#define EXPORT_CTF_FIELD_VALUES_H

#include <tsdl/field.h>

#include "encode/value.h"
#include "export/ctf/conversion.h"
#include "export/ctf/redaction.h"

struct field_source {
	tsdl_field field;
	const struct blanking *blanking;
	const struct conversion *conversion;
};

/* A value_expander for values whose source is a `struct field_source`. */
char *expand_field(struct value *value, const tsdl_type *type, struct arena *arena);

/* What is absent, or has only roles, is left to the encoder. */
static inline struct value pending_field(const struct field_source *source)
{
	const tsdl_type *type = source->field.type;

	return (struct value){ .kind = type && !type_is_only_roles(type) ? VALUE_PENDING
									 : VALUE_UNSET,
			       .source = source };
}

#endif
