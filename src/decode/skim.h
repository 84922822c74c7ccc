/* Runs a program over bytes. */
#ifndef DECODE_SKIM_H
#define DECODE_SKIM_H

#include "decode/view.h"

enum {
	ROLE_COUNT = 16
};

/* What the fields with a role or a clock have said. */
struct effects {
	const tsdl_clock *clock_class; /* the one that times the stream; others are ignored */
	uint64_t clock;
	uint64_t wrapped_period;     /* of the last field that made the clock wrap, or 0 */
	unsigned roles;              /* those seen; only their entries below are set */
	uint64_t values[ROLE_COUNT]; /* of a UUID or a checksum: its position */
	unsigned bits[ROLE_COUNT];
	const tsdl_type *checksum_type;
};

static inline uint64_t role_value(const struct effects *effects, tsdl_role role)
{
	return effects->roles & role ? effects->values[__builtin_ctz(role)] : 0;
}

static inline unsigned role_bits(const struct effects *effects, tsdl_role role)
{
	return effects->roles & role ? effects->bits[__builtin_ctz(role)] : 0;
}

enum fault_kind {
	FAULT_SHORT,        /* `value` is the least position that the bytes must reach */
	FAULT_UNTERMINATED, /* the same, for a string */
	FAULT_NO_OPTION,    /* `value` is the selector */
	FAULT_NO_OPERAND,
	FAULT_HUGE_OPERAND,
	FAULT_LONG_LEB128,
	FAULT_EMPTIES,
	FAULT_TAPE,
	FAULT_BYTE_ORDER,
	FAULT_PARTIAL_UNIT,
	FAULT_UNEVEN_UNION,
	FAULT_REFUSED,
};

struct fault {
	enum fault_kind kind;
	uint64_t value;
	bool is_signed;
	uint64_t length;       /* of the sequence that is too long, or 0 */
	const tsdl_type *type; /* of the field, unless it is within a run */
	const char *refusal;
};

struct skim {
	struct view *view;
	const tsdl_packet *packet;
	const tsdl_event *event; /* NULL in a packet's own scopes */
	struct effects *effects; /* NULL to ignore them */
	uint64_t limit;          /* the end of the bytes, or of the content */
	uint64_t position;       /* the start; afterwards the end, or that of the readable part */
	bool leaves_partial;     /* on failure, make the view a partial one */

	struct fault fault;
	uint64_t tape_used;
	uint64_t empties;
	int byte_order;
};

bool skim_run(struct skim *skim, const struct program *program);

static inline bool fault_needs_bytes(const struct fault *fault)
{
	return fault->kind <= FAULT_UNTERMINATED;
}

/* Why a skim failed that was not short of bytes. The caller adds the place. */
tsdl_diagnostic *fault_explain(const struct fault *fault, const char *file);
/* The path of the first unreadable field of a partial view, or NULL. Free it with g_free(). */
char *view_unreadable_path(const struct view *view);

#endif
