/* Makes text from input safe to show. */
#ifndef BASE_PRINTABLE_H
#define BASE_PRINTABLE_H

#include <glib.h>

/* Appends `text`, with control characters (C1 too) and ill-formed UTF-8 written as \xNN. */
void append_printable(GString *out, const char *text, size_t length);

#endif
