/* The vocabulary of the model. Later releases may add values to any of these enumerations. */
#ifndef TSDL_ENUMS_H
#define TSDL_ENUMS_H

#include <tsdl/base.h>

typedef enum tsdl_kind {
	TSDL_KIND_NONE,     /* no such field */
	TSDL_KIND_UNSIGNED, /* an enumeration is an integer with mappings */
	TSDL_KIND_SIGNED,
	TSDL_KIND_FLOAT,
	TSDL_KIND_BOOLEAN,
	TSDL_KIND_BIT_ARRAY,
	TSDL_KIND_BIT_MAP,
	TSDL_KIND_STRING, /* also TSDL's arrays and sequences of encoded bytes */
	TSDL_KIND_BLOB,
	TSDL_KIND_NULL,
	TSDL_KIND_STRUCT,
	TSDL_KIND_UNION, /* every member reads the same bits */
	TSDL_KIND_ARRAY, /* also TSDL's sequences */
	TSDL_KIND_VARIANT,
	TSDL_KIND_OPTIONAL,
} tsdl_kind;

/* The roots of a packet and of an event, in the order in which they are decoded. */
typedef enum tsdl_scope {
	TSDL_SCOPE_PACKET_HEADER,
	TSDL_SCOPE_PACKET_CONTEXT,
	TSDL_SCOPE_EVENT_HEADER,
	TSDL_SCOPE_COMMON_CONTEXT,
	TSDL_SCOPE_EVENT_CONTEXT,
	TSDL_SCOPE_PAYLOAD,
} tsdl_scope;

typedef enum tsdl_byte_order {
	TSDL_LITTLE_ENDIAN,
	TSDL_BIG_ENDIAN,
} tsdl_byte_order;

typedef enum tsdl_encoding {
	TSDL_ENCODING_NONE,
	TSDL_ENCODING_ASCII,
	TSDL_ENCODING_UTF8,
	TSDL_ENCODING_UTF16_LE,
	TSDL_ENCODING_UTF16_BE,
	TSDL_ENCODING_UTF32_LE,
	TSDL_ENCODING_UTF32_BE,
} tsdl_encoding;

/* What decides how long a number, string, BLOB or array is. */
typedef enum tsdl_extent {
	TSDL_EXTENT_FIXED,      /* the metadata */
	TSDL_EXTENT_REFERENCED, /* an earlier field */
	TSDL_EXTENT_TERMINATED, /* its own bytes: a NUL, or the last byte of a LEB128 number */
} tsdl_extent;

/* What a field means to the decoder: a set of these bits. */
typedef enum tsdl_role {
	TSDL_ROLE_MAGIC = 1 << 0,
	TSDL_ROLE_UUID = 1 << 1,
	TSDL_ROLE_STREAM_CLASS_ID = 1 << 2,
	TSDL_ROLE_STREAM_ID = 1 << 3,
	TSDL_ROLE_PACKET_SIZE = 1 << 4,
	TSDL_ROLE_CONTENT_SIZE = 1 << 5,
	TSDL_ROLE_TIME = 1 << 6, /* an event's time, or the time at which a packet begins */
	TSDL_ROLE_END_TIME = 1 << 7,
	TSDL_ROLE_DISCARDED_EVENTS = 1 << 8,
	TSDL_ROLE_SEQUENCE_NUMBER = 1 << 9,
	TSDL_ROLE_SEQUENCE_NUMBER_BITS = 1 << 10,
	TSDL_ROLE_CHECKSUM = 1 << 11,
	TSDL_ROLE_CHECKSUM_SCHEME = 1 << 12,
	TSDL_ROLE_COMPRESSION_SCHEME = 1 << 13,
	TSDL_ROLE_ENCRYPTION_SCHEME = 1 << 14,
	TSDL_ROLE_EVENT_CLASS_ID = 1 << 15,
} tsdl_role;

typedef enum tsdl_format {
	TSDL_FORMAT_CTF1,
	TSDL_FORMAT_CTF2,
	TSDL_FORMAT_CTF2_PROPOSAL,
	TSDL_FORMAT_CPEL,
	TSDL_FORMAT_CSEL,
} tsdl_format;

typedef enum tsdl_attribute_kind {
	TSDL_ATTRIBUTE_NULL,
	TSDL_ATTRIBUTE_BOOLEAN,
	TSDL_ATTRIBUTE_UNSIGNED, /* an integer from 0 to 2^64 - 1 */
	TSDL_ATTRIBUTE_SIGNED,   /* a negative integer, from -2^63 */
	TSDL_ATTRIBUTE_REAL,     /* any other number */
	TSDL_ATTRIBUTE_STRING,
	TSDL_ATTRIBUTE_ARRAY,
	TSDL_ATTRIBUTE_OBJECT,
} tsdl_attribute_kind;

/* Both ends are included. In a signed range, cast them to int64_t. */
typedef struct tsdl_range {
	uint64_t lower;
	uint64_t upper;
} tsdl_range;

#endif
