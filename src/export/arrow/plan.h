/* How the fields of one event class reach the columns of its table. */
#ifndef EXPORT_ARROW_PLAN_H
#define EXPORT_ARROW_PLAN_H

#include "export/arrow/table.h"

enum storing {
	STORE_BITS, /* an integer, or a float in its column's own format */
	STORE_VARINT,
	STORE_DECIMAL,
	STORE_FLOAT,
	STORE_DOUBLE,
	STORE_DIGITS,
	STORE_BOOLEAN,
	STORE_MARK,
	STORE_LABELS,
	STORE_STRING,
	STORE_BINARY,
	STORE_JSON,
	STORE_LIST,
	STORE_BYTE_LIST,
	STORE_STRUCT,
	STORE_VARIANT,
	STORE_OPTIONAL,
};

struct steps {
	struct step *items;
	size_t count;
};

struct step {
	enum storing operation;
	uint32_t member; /* in a structure: the one that it reads */
	/* NULL for a structure or a variant that is not stored, and only leads to its members. */
	struct column *column;
	/* For the children; in a variant, one list for each option. */
	struct steps *inner;
};

/* A step for a member of a scope, which is found at tape[slot] + offset without a cursor. */
struct shortcut {
	struct column *column;
	const tsdl_type *type;
	uint64_t offset;
	uint32_t slot;
	uint32_t length_slot; /* of a string that is not static */
};

struct shortcuts {
	const struct shortcut *begin, *end;
};

struct plan {
	struct table *table; /* NULL if the class is passed over */
	struct shortcuts packet_numbers;
	struct shortcuts numbers, strings, labels; /* of the event itself */
	uint32_t slot_count;                       /* of the tape, as far as those need it */
	bool has_steps;
	struct steps scopes[SCOPE_COUNT]; /* for the other fields */
};

/* For the class of `event`, which shows where the fields are. The table must be laid out. */
struct plan *plan_compile(struct arena *arena, struct table *table, const tsdl_event *event);

#endif
