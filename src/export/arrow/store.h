/* Stores fields in columns, one at a time. */
#ifndef EXPORT_ARROW_STORE_H
#define EXPORT_ARROW_STORE_H

#include <tsdl/field.h>

#include "export/arrow/plan.h"
#include "export/buffer.h"

/* With a batch of up to the same size before it, every offset fits Arrow's 32 bits. */
#define LARGEST_BATCH ((size_t)INT32_MAX / 2)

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

/* The fields that have no shortcut. */
void store_steps(const struct plan *plan, const tsdl_event *event, size_t row,
		 struct filling *filling);
void store_text(struct column *column, const char *text, size_t length, size_t row,
		struct filling *filling);
void store_labels(struct column *column, const tsdl_field *field, size_t row,
		  struct filling *filling);
/* Its index. Notes its address, which the reader's names keep, among the recent entries. */
int32_t intern_name(struct column *column, const char *name, struct filling *filling);

#endif
