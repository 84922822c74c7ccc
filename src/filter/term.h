/* An expression bound to one class: its names are resolved, and what is constant is worked out. */
#ifndef FILTER_TERM_H
#define FILTER_TERM_H

#include "decode/annotation.h"
#include "filter/names.h"

enum filter_term_kind {
	TERM_CONSTANT, /* a name that the class lacks is the constant "unknown" */
	TERM_FIELD,
	TERM_COMPUTED,
	TERM_SYMBOL, /* a text of an annotation */
	TERM_MATCH,  /* == or != between its one operand and a string literal */
	TERM_OPERATION,
};

struct filter_term {
	enum filter_term_kind kind;
	enum filter_operator op;
	enum yield yields; /* 0 if it is unknown for every event */
	size_t operand_count;
	const struct filter_term **operands;
	union {
		struct scalar constant;
		struct {
			const tsdl_path *path;
			const struct layout_field *leaf; /* if it is all of a leaf of the body */
		};
		const struct computed_name *computed;
		struct symbol_place symbol;
		const struct string_piece *pattern;
	};
};

/* Why a node is unknown in a class. */
enum misfit {
	FITS,
	MISFIT_ABSENT,
	MISFIT_COMPOUND,
	MISFIT_NO_NUMBER,
	MISFIT_NO_INTEGER,
	MISFIT_MIXED, /* text is compared with a number */
	MISFIT_NO_LABEL,
	MISFIT_NO_CONDITION, /* text stands alone; for a field, this takes back its FITS */
};

struct binder {
	struct arena *arena;
	const tsdl_event_class *event_class; /* without one, it has no fields */
	const struct layout *layout;         /* of its body; may be NULL */
	struct annotator *annotator;         /* may be NULL */
	/* May be NULL. Is told of each node, unless what it lacks is only an operand's value. */
	void (*observe)(struct binder *binder, const struct filter_node *node, enum misfit misfit);
};

/* A term points into the node's tree. */
const struct filter_term *bind_node(struct binder *binder, const struct filter_node *node);
/* The same for a node whose truth is wanted. */
const struct filter_term *bind_condition(struct binder *binder, const struct filter_node *node);

/* Evaluates terms for one row after another. */
struct row_scope {
	const struct row *row;
	const struct computed *computed;
	const tsdl_event *event; /* NULL until a field needs a cursor */
	struct row_event viewer;
	struct scratch room;
};

void row_scope_init(struct row_scope *scope);
void row_scope_clear(struct row_scope *scope);

static inline void row_scope_enter(struct row_scope *scope, const struct row *row,
				   const struct computed *computed)
{
	scope->row = row;
	scope->computed = computed;
	scope->event = NULL;
}

/* `scope` may be NULL if all operands are constants. */
struct scalar term_evaluate(const struct filter_term *term, struct row_scope *scope);

#endif
