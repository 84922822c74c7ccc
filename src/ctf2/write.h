/* Model -> CTF 2. */
#ifndef CTF2_WRITE_H
#define CTF2_WRITE_H

#include "model/rewriter.h"

/* What has no spelling is refused, and what would only change its meaning is left out. */
void write_ctf2(struct rewriter *rewriter, GString *out);

/* write_field_classes.c. An object's text starts with its type; each property takes a line. */
GString *begin_json_object(const char *type);
GString *add_json_property(GString *object, const char *name);
/* These add nothing for NULL. */
void add_json_string(GString *object, const char *name, const char *text);
void add_json_value(GString *object, const char *name, const tsdl_attribute *value);
void add_json_unsigned(GString *object, const char *name, uint64_t value);
/* The marker of a field class at the rewriter's trail. */
const char *write_field_class(struct rewriter *rewriter, const tsdl_type *type);

#endif
