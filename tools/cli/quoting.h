/* Text from a trace in the command's own reports. */
#ifndef CLI_QUOTING_H
#define CLI_QUOTING_H

#include <glib.h>

/* Control characters and ill-formed UTF-8 become \xNN. A negative `length` means up to the NUL. */
void append_shown(GString *out, const char *text, gssize length);
/* A JSON string, or null. */
void append_json(GString *out, const char *text);

#endif
