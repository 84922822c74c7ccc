/* A field as JSON Lines writes it. */
#ifndef EXPORT_LINES_JSON_VALUE_H
#define EXPORT_LINES_JSON_VALUE_H

#include <tsdl/field.h>

#include "export/buffer.h"

struct subject;

/* Members that only hold roles are left out. An absent field is null. */
void put_json_value(struct buffer *out, const tsdl_field *field);
/* The same, maybe into a template. */
void put_json_subject(struct buffer *out, const struct subject *subject);

#endif
