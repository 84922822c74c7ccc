/*
 * The reference decoder: plain recursion over the model, one bit at a time. It uses nothing that
 * sealing a type computes, knows no recovery and no packet scheme, and stops at the first doubt.
 */
#ifndef REFERENCE_H
#define REFERENCE_H

#include "model/model.h"

struct value {
	const tsdl_type *type;
	const tsdl_member *member; /* NULL for a root, an element and the content of an optional */
	struct value *parent;
	uint64_t index;
	uint64_t position, end;
	bool is_finished;
	GByteArray *bits;  /* of a number: one in each byte, the least significant first */
	GByteArray *bytes; /* of a string or BLOB */
	GPtrArray *children;
};

enum reference_state {
	REFERENCE_EVENT,
	REFERENCE_END,
	REFERENCE_DAMAGE,
	REFERENCE_UNSUPPORTED, /* a packet scheme, or too large an event */
};

struct reference {
	const tsdl_metadata *metadata;
	const uint8_t *bytes;
	uint64_t size;
	uint64_t budget; /* the steps that one event may take */

	enum reference_state state;
	const tsdl_stream_class *stream_class;
	const tsdl_event_class *event_class;
	struct value *roots[SCOPE_COUNT];
	uint64_t cycles; /* the event's */

	uint64_t packet_offset, next_packet_offset; /* in bytes */
	uint64_t position, content_size;            /* in bits from the start of the packet */
	uint64_t clock, steps;
	unsigned roles_seen;
	uint64_t role_values[16];
};

/* Set the first four members and zero the others. False at the end, or as `state` says. */
bool reference_next(struct reference *reference);
void reference_clear(struct reference *reference);
/* 64 bits of a number from bit `first` on, extended by its sign. */
uint64_t value_word(const struct value *value, uint64_t first);

#endif
