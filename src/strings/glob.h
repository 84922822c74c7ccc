/* The globs that users give for events, fields and columns. */
#ifndef STRINGS_GLOB_H
#define STRINGS_GLOB_H

#include <stdbool.h>

/* `*` is any text, and `?` one character. Either argument may be ill-formed UTF-8. */
bool glob_matches(const char *glob, const char *text);

#endif
