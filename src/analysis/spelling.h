/* Classes and fields as parts of the names of slices and groups. */
#ifndef ANALYSIS_SPELLING_H
#define ANALYSIS_SPELLING_H

#include <string.h>
#include <tsdl/field.h>

#include "model/model.h"

#define UNNAMED "(unnamed)"

static inline const char *name_of_class(const tsdl_event_class *event_class)
{
	return event_class->identity.name ? event_class->identity.name : "";
}

/* NULL if the entry is missing, empty or no string. */
static inline const char *environment_text(const tsdl_metadata *metadata, const char *name)
{
	const tsdl_attribute *entry = attribute_find(metadata->environment, name);

	return entry && entry->kind == TSDL_ATTRIBUTE_STRING && *entry->text ? entry->text : NULL;
}

static inline tsdl_text text_of_string(const char *string)
{
	return (tsdl_text){ string, strlen(string) };
}

/* The labels that apply, joined by '|'. False if there are none. */
bool append_labels(GString *out, const tsdl_field *field);
/* A number of any width. */
void append_decimal(GString *out, const tsdl_field *field);

#endif
