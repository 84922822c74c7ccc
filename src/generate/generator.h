/* What all parts of the generator share: its budget, refusals, names and templates. */
#ifndef GENERATE_GENERATOR_H
#define GENERATE_GENERATOR_H

#include <inttypes.h>

#include "model/model.h"

struct generator {
	const tsdl_metadata *metadata;
	const char *prefix;       /* "trace" */
	const char *macro_prefix; /* "TRACE" */
	struct arena arena;
	uint64_t work_left;
	tsdl_diagnostics *refusals;
	GHashTable *refused_places;
	GHashTable *phases;       /* the memo of lint/phase.h */
	GHashTable *variables;    /* of templates */
	GHashTable *global_names; /* a namespace; see name_unique() */

	/* See c_types.h. */
	GHashTable *compound_names;
	GHashTable *compound_names_by_text;
	GHashTable *labelled;
	GString *labels, *compounds;
};

/* Reports "a generated tracer cannot write ...", once for each place. */
void generator_refuse(struct generator *generator, tsdl_span span, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
/* False once the budget is used up, which is reported. Every walk over types calls it. */
bool generator_spend(struct generator *generator, uint64_t amount, tsdl_span span);
/* Spends all but the last byte, so that the next generator_spend() reports the excess. */
void generator_charge(struct generator *generator, uint64_t amount);
/* A text that lives as long as the generator, and counts against its budget. */
const char *generator_text(struct generator *generator, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* The value is kept, not copied. NULL and "" unset the variable. */
void template_set(struct generator *generator, const char *name, const char *value);
void template_set_flag(struct generator *generator, const char *name, bool is_set);
/*
 * Appends `text` with each ${name} replaced. A line that starts with [name] is left out unless that
 * variable is set, and one with [!name] if it is. Values are not searched for more of either.
 */
void template_append(struct generator *generator, GString *out, const char *text);

#endif
