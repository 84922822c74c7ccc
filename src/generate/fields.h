/* From the fields of a scope to a function's parameters, and to the statements that write them. */
#ifndef GENERATE_FIELDS_H
#define GENERATE_FIELDS_H

#include "generate/body.h"

/* One use of a type, and where a generated function finds its value. */
struct field {
	const tsdl_type *type;
	tsdl_span span;
	tsdl_scope scope;
	struct field *parent;
	const char *value; /* a C expression; NULL if there is none */
	bool is_pointer;   /* `value` points to a structure or union */
	const char *index; /* of this element in `value`, which is a flat array */

	struct field *members; /* of a structure, once it is reached */
	struct field *inner;   /* the element or option that is being written */
	bool is_spread;        /* each of its members is a parameter, or automatic */
	size_t chosen;         /* the option of a spread variant that is to be written */

	/* The tracer knows the value. Without one, room is left for a patch at the bit `where`. */
	bool is_automatic;
	const char *where;
	bool is_on_byte;
	const char *kept_as; /* the member of the stream that keeps a packet's value for events */
};

struct parameters {
	GHashTable *names;
	GHashTable *outer_names;   /* of the parameters before these, or NULL */
	GPtrArray *declarations;   /* "uint8_t channel" */
	GString *arguments;        /* ", channel" */
	GString *comments;         /* "\nchannel: which input" */
	GPtrArray *maybe_unused;   /* names */
	GPtrArray *automatic;      /* fields, in the order of writing */
	struct field *header_form; /* the variant whose options hold an id or a time, or NULL */
	struct field *form_selector;
};

/* What the writing of fields needs of their stream, and leaves for it. */
struct field_context {
	struct field *roots[SCOPE_COUNT];
	const tsdl_clock *tracked_clock; /* whose value in a reader the tracer follows, or NULL */
	bool moves_clock;                /* a field of an event sets that clock */
	const char *event_id;            /* the value of the header's id, if there is only one */
	GPtrArray *kept;                 /* fields of the packet that events refer to */
	unsigned place_count;            /* patches whose position varies */
};

void parameters_init(struct parameters *parameters, GHashTable *outer_names);
void parameters_clear(struct parameters *parameters);
/* Adds the members of a root, which may be NULL. `hint` starts the names of nameless types. */
struct field *parameters_add_root(struct generator *generator, struct parameters *parameters,
				  const tsdl_type *root, tsdl_scope scope, const char *hint);

/* `field` may be NULL. */
void write_field(struct body *body, struct field_context *context, struct field *field);
/* The condition that `value`, which is within `bits` bits, lies in one of the ranges. */
const char *range_condition(struct generator *generator, const char *value, unsigned bits,
			    bool is_signed, const tsdl_range *ranges, size_t count);

#endif
