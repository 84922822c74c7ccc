/* A strict JSON parser with exact 64-bit integers and a span for every value. */
#ifndef CTF2_JSON_H
#define CTF2_JSON_H

#include "model/model.h"

#define RECORD_SEPARATOR '\x1E'

/* Attributes are JSON values, so one tree serves both. */
typedef tsdl_attribute json_value;

/*
 * Parses the value at `*offset` of the text into `arena`, and moves `*offset` past it. Returns
 * false after a diagnostic; an object or array then has the children before the error.
 */
bool json_parse_text(struct source_text *source, tsdl_diagnostics *diagnostics, struct arena *arena,
		     uint32_t *offset, json_value *value);

static inline bool json_parse(tsdl_metadata *metadata, struct arena *arena, uint32_t *offset,
			      json_value *value)
{
	return json_parse_text(&metadata->source, metadata->diagnostics, arena, offset, value);
}

/* Makes `value` the integer that `text` spells. False if it is none, or is beyond 64 bits. */
bool json_set_integer(json_value *value, const char *text, unsigned base);
uint32_t json_skip_space(const struct source_text *source, uint32_t offset);
/* The span of the quoted name of an object's child. */
tsdl_span json_name_span(const struct source_text *source, const json_value *child);
const json_value *json_copy(struct arena *arena, const json_value *value);
/* "a string", "an array" and so on. */
const char *json_kind_name(tsdl_attribute_kind kind);

static inline bool json_is_integer(const json_value *value)
{
	return value->kind == TSDL_ATTRIBUTE_UNSIGNED || value->kind == TSDL_ATTRIBUTE_SIGNED;
}

#endif
