#include "ctf2/vocabulary.h"

#include <math.h>
#include <string.h>

const struct term ctf2_field_classes[] = {
	{ "fixed-length-unsigned-integer", CLASS_OF(TSDL_KIND_UNSIGNED, TSDL_EXTENT_FIXED) },
	{ "fixed-length-signed-integer", CLASS_OF(TSDL_KIND_SIGNED, TSDL_EXTENT_FIXED) },
	{ "structure", CLASS_OF(TSDL_KIND_STRUCT, TSDL_EXTENT_FIXED) },
	{ "fixed-length-bit-array", CLASS_OF(TSDL_KIND_BIT_ARRAY, TSDL_EXTENT_FIXED) },
	{ "fixed-length-bit-map", CLASS_OF(TSDL_KIND_BIT_MAP, TSDL_EXTENT_FIXED) },
	{ "fixed-length-boolean", CLASS_OF(TSDL_KIND_BOOLEAN, TSDL_EXTENT_FIXED) },
	{ "fixed-length-floating-point-number", CLASS_OF(TSDL_KIND_FLOAT, TSDL_EXTENT_FIXED) },
	{ "variable-length-unsigned-integer",
	  CLASS_OF(TSDL_KIND_UNSIGNED, TSDL_EXTENT_TERMINATED) },
	{ "variable-length-signed-integer", CLASS_OF(TSDL_KIND_SIGNED, TSDL_EXTENT_TERMINATED) },
	{ "null-terminated-string", CLASS_OF(TSDL_KIND_STRING, TSDL_EXTENT_TERMINATED) },
	{ "static-length-string", CLASS_OF(TSDL_KIND_STRING, TSDL_EXTENT_FIXED) },
	{ "dynamic-length-string", CLASS_OF(TSDL_KIND_STRING, TSDL_EXTENT_REFERENCED) },
	{ "static-length-blob", CLASS_OF(TSDL_KIND_BLOB, TSDL_EXTENT_FIXED) },
	{ "dynamic-length-blob", CLASS_OF(TSDL_KIND_BLOB, TSDL_EXTENT_REFERENCED) },
	{ "static-length-array", CLASS_OF(TSDL_KIND_ARRAY, TSDL_EXTENT_FIXED) },
	{ "dynamic-length-array", CLASS_OF(TSDL_KIND_ARRAY, TSDL_EXTENT_REFERENCED) },
	{ "optional", CLASS_OF(TSDL_KIND_OPTIONAL, TSDL_EXTENT_FIXED) },
	{ "variant", CLASS_OF(TSDL_KIND_VARIANT, TSDL_EXTENT_FIXED) },
	{ NULL, 0 },
};

const struct term ctf2_byte_orders[] = {
	{ "little-endian", TSDL_LITTLE_ENDIAN },
	{ "big-endian", TSDL_BIG_ENDIAN },
	{ NULL, 0 },
};

const struct term ctf2_bit_orders[] = {
	{ "first-to-last", TSDL_LITTLE_ENDIAN },
	{ "last-to-first", TSDL_BIG_ENDIAN },
	{ NULL, 0 },
};

const struct term ctf2_encodings[] = {
	{ "utf-8", TSDL_ENCODING_UTF8 },        { "utf-16be", TSDL_ENCODING_UTF16_BE },
	{ "utf-16le", TSDL_ENCODING_UTF16_LE }, { "utf-32be", TSDL_ENCODING_UTF32_BE },
	{ "utf-32le", TSDL_ENCODING_UTF32_LE }, { NULL, 0 },
};

const struct term ctf2_origins[] = {
	{ "packet-header", TSDL_SCOPE_PACKET_HEADER },
	{ "packet-context", TSDL_SCOPE_PACKET_CONTEXT },
	{ "event-record-header", TSDL_SCOPE_EVENT_HEADER },
	{ "event-record-common-context", TSDL_SCOPE_COMMON_CONTEXT },
	{ "event-record-specific-context", TSDL_SCOPE_EVENT_CONTEXT },
	{ "event-record-payload", TSDL_SCOPE_PAYLOAD },
	{ NULL, 0 },
};

const struct term ctf2_roots[] = {
	{ "packet-header-field-class", TSDL_SCOPE_PACKET_HEADER },
	{ "packet-context-field-class", TSDL_SCOPE_PACKET_CONTEXT },
	{ "event-record-header-field-class", TSDL_SCOPE_EVENT_HEADER },
	{ "event-record-common-context-field-class", TSDL_SCOPE_COMMON_CONTEXT },
	{ "specific-context-field-class", TSDL_SCOPE_EVENT_CONTEXT },
	{ "payload-field-class", TSDL_SCOPE_PAYLOAD },
	{ NULL, 0 },
};

const struct term ctf2_roles[] = {
	{ "packet-magic-number", TSDL_ROLE_MAGIC },
	{ "metadata-stream-uuid", TSDL_ROLE_UUID },
	{ "data-stream-class-id", TSDL_ROLE_STREAM_CLASS_ID },
	{ "data-stream-id", TSDL_ROLE_STREAM_ID },
	{ "packet-total-length", TSDL_ROLE_PACKET_SIZE },
	{ "packet-content-length", TSDL_ROLE_CONTENT_SIZE },
	{ "default-clock-timestamp", TSDL_ROLE_TIME },
	{ "packet-end-default-clock-timestamp", TSDL_ROLE_END_TIME },
	{ "discarded-event-record-counter-snapshot", TSDL_ROLE_DISCARDED_EVENTS },
	{ "packet-sequence-number", TSDL_ROLE_SEQUENCE_NUMBER },
	{ "event-record-class-id", TSDL_ROLE_EVENT_CLASS_ID },
	{ NULL, 0 },
};

const struct term ctf2_log_levels[] = {
	{ "emergency", 0 },
	{ "alert", 1 },
	{ "critical", 2 },
	{ "error", 3 },
	{ "warning", 4 },
	{ "notice", 5 },
	{ "info", 6 },
	{ "debug:system", 7 },
	{ "debug:program", 8 },
	{ "debug:process", 9 },
	{ "debug:module", 10 },
	{ "debug:unit", 11 },
	{ "debug:function", 12 },
	{ "debug:line", 13 },
	{ "debug", 14 },
	{ NULL, 0 },
};

const char wrapper_name[] = "scope";

const struct term *term_find(const struct term *terms, const char *word)
{
	for (; word && terms->word; terms++)
		if (strcmp(terms->word, word) == 0)
			return terms;
	return NULL;
}

const char *term_word(const struct term *terms, unsigned value)
{
	while (terms->word && terms->value != value)
		terms++;
	return terms->word;
}

unsigned ctf2_roles_of_scope(tsdl_scope scope)
{
	if (scope == TSDL_SCOPE_PACKET_HEADER)
		return TSDL_ROLE_MAGIC | TSDL_ROLE_UUID | TSDL_ROLE_STREAM_CLASS_ID |
		       TSDL_ROLE_STREAM_ID;
	if (scope == TSDL_SCOPE_PACKET_CONTEXT)
		return TSDL_ROLE_PACKET_SIZE | TSDL_ROLE_CONTENT_SIZE | TSDL_ROLE_TIME |
		       TSDL_ROLE_END_TIME | TSDL_ROLE_DISCARDED_EVENTS | TSDL_ROLE_SEQUENCE_NUMBER;
	return scope == TSDL_SCOPE_EVENT_HEADER ? TSDL_ROLE_EVENT_CLASS_ID | TSDL_ROLE_TIME : 0;
}

uint32_t ieee_exponent_bits(uint32_t bits)
{
	if (bits == 16 || bits == 32)
		return bits == 16 ? 5 : 8;
	if (bits == 64 || (bits >= 128 && bits % 32 == 0))
		return (uint32_t)lround(4 * log2(bits)) - 13;
	return 0;
}
