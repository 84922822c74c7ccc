/* What TSDL and filter expressions both take from C's literals. */
#ifndef GRAMMAR_LITERALS_H
#define GRAMMAR_LITERALS_H

#include <glib.h>
#include <stdbool.h>

/* Passes the prefix of an integer. */
unsigned take_base(const char **text);
/* Also true for none. */
bool is_integer_suffix(const char *suffix);
/* `text` follows a backslash. Returns the end of the escape sequence, or NULL if it is none. */
const char *take_escape(GString *out, const char *text);

#endif
