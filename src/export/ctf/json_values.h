/* The values of JSON Lines as values to encode. */
#ifndef EXPORT_CTF_JSON_VALUES_H
#define EXPORT_CTF_JSON_VALUES_H

#include "ctf2/json.h"
#include "encode/value.h"

/* A value_expander for values whose source is a json_value. */
char *expand_json(struct value *value, const tsdl_type *type, struct arena *arena);

/* `json` may be NULL, for an unset value. */
static inline struct value pending_json(const json_value *json)
{
	return (struct value){ .kind = json ? VALUE_PENDING : VALUE_UNSET, .source = json };
}

#endif
