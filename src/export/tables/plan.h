/* How the fields of one event class reach the columns of its table. */
#ifndef EXPORT_TABLES_PLAN_H
#define EXPORT_TABLES_PLAN_H

#include "export/buffer.h"
#include "export/tables/table.h"

/* With a batch of up to the same size before it, every offset fits Arrow's 32 bits. */
#define LARGEST_BATCH ((size_t)INT32_MAX / 2)

enum storing {
	STORE_8,
	STORE_16,
	STORE_32,
	STORE_64,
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

struct plan {
	struct table *table; /* NULL if the class is passed over */
	struct steps scopes[SCOPE_COUNT];
};

/* The table must be laid out. */
struct plan *plan_compile(struct arena *arena, struct table *table,
			  const tsdl_event_class *event_class);

enum refusal {
	REFUSED_NOTHING,
	REFUSED_VARINT,
	REFUSED_SIZE,
};

struct filling {
	struct buffer scratch;
	size_t size; /* the bytes that the event has added */
	enum refusal refusal;
	const struct column *refuser;
};

/* Adds a row. After a refusal the row is not counted, and the table must be given no other. */
void plan_run(const struct plan *plan, const tsdl_event *event, struct filling *filling);

#endif
