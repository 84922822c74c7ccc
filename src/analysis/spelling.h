/* Classes and fields as parts of the names of slices and groups. */
#ifndef ANALYSIS_SPELLING_H
#define ANALYSIS_SPELLING_H

#include <tsdl/field.h>

#include "model/model.h"

#define UNNAMED "(unnamed)"

static inline const char *name_of_class(const tsdl_event_class *event_class)
{
	return event_class->identity.name ? event_class->identity.name : "";
}

/* The labels that apply, joined by '|'. False if there are none. */
bool append_labels(GString *out, const tsdl_field *field);
/* A number of any width. */
void append_decimal(GString *out, const tsdl_field *field);

#endif
