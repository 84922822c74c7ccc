/*
 * Encodes scopes: walks their types and values together. It fills in the fields that have a role,
 * checks lengths and selectors against what they describe, and infers those that are unset.
 */
#ifndef ENCODE_ENCODER_H
#define ENCODE_ENCODER_H

#include "base/bounds.h"
#include "encode/bit_buffer.h"
#include "encode/value.h"

/* Gives a pending value its kind; its children may be pending in turn. Fails as the setters do. */
typedef char *(*value_expander)(struct value *value, const tsdl_type *type, struct arena *arena);

/* The values of some consecutive scopes. The encoder completes them, in `arena`. */
struct scope_values {
	struct value roots[SCOPE_COUNT];
	value_expander expand;
	struct arena *arena;
};

/* What the fields with a role are to say. Sizes are in bits, and times in cycles. */
struct role_values {
	uint64_t stream_id, event_id;
	uint64_t time, end_time;
	uint64_t content_size, packet_size;
	uint64_t discarded, sequence;
};

/* The state that encoding moves on, and that a failure must put back. */
struct encoder_mark {
	uint64_t position;
	uint64_t clock;
	uint8_t last_byte;          /* if the position is within it */
	tsdl_byte_order byte_order; /* of the last number */
};

enum encode_result {
	ENCODED,
	ENCODE_BAD_VALUE,
	ENCODE_BAD_TIME, /* no form of the event header can state it */
};

struct encode_failure {
	char *path; /* or NULL */
	char *reason;
	const void *source; /* of the value, or of the nearest one around it */
};

struct encoder {
	const tsdl_stream_class *stream_class;
	struct bit_buffer buffer;
	uint64_t clock; /* as a reader will have it at the buffer's position */
	tsdl_byte_order byte_order;
	struct role_values roles;
	struct value packet[TSDL_SCOPE_EVENT_HEADER]; /* what the references of events lead to */
	struct encode_failure failure;
};

void encoder_clear(struct encoder *encoder);
struct encoder_mark encoder_mark(const struct encoder *encoder);
/* Drops all that follows the mark. */
void encoder_return(struct encoder *encoder, struct encoder_mark mark);
/* Takes `path`, which may be NULL, and `reason`. Returns ENCODE_BAD_VALUE. */
enum encode_result encoder_fail(struct encoder *encoder, char *path, char *reason);

/*
 * Encodes a packet's header and context at the buffer's position, which is 0. It can do so again
 * over the same bits, with other role values. Unset fields of the header are zero.
 */
enum encode_result encode_packet_start(struct encoder *encoder, struct scope_values *values);
/* Appends an event with the first form of the header that states its id and time, or nothing. */
enum encode_result encode_event(struct encoder *encoder, const tsdl_event_class *event_class,
				struct scope_values *values);

#endif
