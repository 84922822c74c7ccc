/* What a query groups by or summarises: a field, or a name that starts with $. */
#ifndef ANALYSIS_STATISTICS_TERM_H
#define ANALYSIS_STATISTICS_TERM_H

#include "analysis/statistics/table.h"
#include "decode/batch.h"

enum query_term_kind {
	TERM_NAME,
	TERM_TIME,
	TERM_TID,
	TERM_PID,
	TERM_COMM,
	TERM_CPU,
	TERM_FIELD,
};

struct query_term {
	const char *text;
	enum query_term_kind kind;
	bool is_number;      /* it is summarised; otherwise an enumeration gives its labels */
	GPtrArray *bindings; /* of a field, by class index */
	GString *spelling;
	struct annotator *annotator;
};

/* What the $ names stand for, of an event, a slice or a thread's run. */
struct item {
	const char *name;
	tsdl_cell time;
	const tsdl_thread *thread;
};

/* `text` must outlive it. It is false if no class has such a field; clear the term even then. */
bool term_init(struct query_term *term, const char *text, bool is_number, const tsdl_reader *reader,
	       tsdl_error **error);
void term_clear(struct query_term *term);

/* Null if the row lacks the field. A text lasts until the term or the batch is next used. */
tsdl_cell term_read_field(struct query_term *term, tsdl_batch *batch, size_t index);
/* For the other kinds. Null if it is unknown. */
tsdl_cell term_read_item(const struct query_term *term, const struct item *item);

static inline bool term_needs_threads(const struct query_term *term)
{
	return term->kind >= TERM_TID && term->kind <= TERM_CPU;
}

#endif
