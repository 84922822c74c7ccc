/* The caller's choices of a field for the events of some names: to name slices, or to draw. */
#ifndef EXPORT_TIMELINE_FIELD_RULES_H
#define EXPORT_TIMELINE_FIELD_RULES_H

#include <tsdl/tables.h>

#include "analysis/statistics/term.h"
#include "base/arena.h"

struct field_rules {
	tsdl_field_rule *given; /* a copy, whose globs may have gained a provider */
	struct query_term *terms;
	size_t count;
	struct arena arena;
};

/* False if a rule's events all lack its field. Clear them even then. `given` must outlive them. */
bool field_rules_init(struct field_rules *rules, const tsdl_field_rule *given, size_t count,
		      bool needs_numbers, tsdl_reader *reader, tsdl_error **error);
void field_rules_clear(struct field_rules *rules);
/* The terms of the rules that match a class, up to a NULL; or NULL. Free it with g_free(). */
struct query_term **field_rules_of(const struct field_rules *rules,
				   const tsdl_event_class *event_class);
/* Warns of those that match no selected class. */
void field_rules_check(const struct field_rules *rules, tsdl_reader *reader);

/* False if the row lacks the field, or its text is empty. */
bool append_term(GString *out, struct query_term *term, tsdl_batch *batch, size_t index);

#endif
