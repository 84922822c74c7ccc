/* Text from input in messages and reports. Exports of events use export/escape.h. */
#ifndef STRINGS_QUOTE_H
#define STRINGS_QUOTE_H

#include <glib.h>

/*
 * Appends `text`, with control characters (C1 too) and ill-formed UTF-8 written as \xNN. A negative
 * `length` means up to the NUL.
 */
void append_printable(GString *out, const char *text, gssize length);
/* Appends `label` as it is, and then `text` in that way. */
void append_labelled(GString *out, const char *label, const char *text);
/* A JSON string, or null. Ill-formed UTF-8 becomes U+FFFD. */
void append_json(GString *out, const char *text);

#endif
