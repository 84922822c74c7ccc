/* The wire format of Protocol Buffers, written to a buffer without a sink. */
#ifndef EXPORT_TIMELINE_PERFETTO_PROTOBUF_H
#define EXPORT_TIMELINE_PERFETTO_PROTOBUF_H

#include "base/bits.h"
#include "export/buffer.h"

enum wire_type {
	WIRE_VARINT,
	WIRE_FIXED64,
	WIRE_COUNTED,
};

enum {
	LONGEST_VARINT = 10,
	/* A key and a varint. */
	FIELD_ROOM = 2 * LONGEST_VARINT
};

static ALWAYS_INLINE char *store_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at = (char)value;
	return at + 1;
}

static ALWAYS_INLINE char *store_key(char *at, unsigned field, enum wire_type type)
{
	return store_varint(at, field << 3 | type);
}

static ALWAYS_INLINE char *store_number(char *at, unsigned field, uint64_t value)
{
	return store_varint(store_key(at, field, WIRE_VARINT), value);
}

/* An element of a packed array. */
static inline void proto_varint(struct buffer *out, uint64_t value)
{
	out->next = store_varint(buffer_reserve(out, LONGEST_VARINT), value);
}

static ALWAYS_INLINE void proto_number(struct buffer *out, unsigned field, uint64_t value)
{
	out->next = store_number(buffer_reserve(out, FIELD_ROOM), field, value);
}

static ALWAYS_INLINE void proto_two_numbers(struct buffer *out, unsigned field, uint64_t value,
					    unsigned next_field, uint64_t next_value)
{
	char *at = store_number(buffer_reserve(out, (size_t)2 * FIELD_ROOM), field, value);

	out->next = store_number(at, next_field, next_value);
}

static inline void proto_double(struct buffer *out, unsigned field, double value)
{
	char *at = store_key(buffer_reserve(out, FIELD_ROOM), field, WIRE_FIXED64);
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	bits = GUINT64_TO_LE(bits);
	memcpy(at, &bits, sizeof bits);
	out->next = at + sizeof bits;
}

/* The buffer may have a sink. */
static ALWAYS_INLINE void proto_bytes(struct buffer *out, unsigned field, const char *bytes,
				      size_t size)
{
	out->next =
		store_varint(store_key(buffer_reserve(out, FIELD_ROOM), field, WIRE_COUNTED), size);
	buffer_put(out, bytes, size);
}

/* What is not UTF-8 becomes U+FFFD. */
void proto_text(struct buffer *out, unsigned field, const char *text, size_t length);

static inline void proto_string(struct buffer *out, unsigned field, const char *text)
{
	proto_text(out, field, text, strlen(text));
}

/* Begins a message, with one byte for its length. Returns where its content starts. */
static ALWAYS_INLINE size_t proto_open(struct buffer *out, unsigned field)
{
	out->next = store_key(buffer_reserve(out, FIELD_ROOM), field, WIRE_COUNTED) + 1;
	return buffer_size(out);
}

void proto_close_long(struct buffer *out, size_t start);

static ALWAYS_INLINE void proto_close(struct buffer *out, size_t start)
{
	size_t length = buffer_size(out) - start;

	if (G_LIKELY(length < 0x80))
		out->begin[start - 1] = (char)length;
	else
		proto_close_long(out, start);
}

/* Moves all that `content` holds into a field of `out`, which may have a sink. */
static ALWAYS_INLINE void proto_take(struct buffer *out, unsigned field, struct buffer *content)
{
	if (G_UNLIKELY(content->errno_value))
		out->errno_value = content->errno_value;
	proto_bytes(out, field, content->begin, buffer_size(content));
	content->next = content->begin;
}

#endif
