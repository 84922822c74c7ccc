/* The text that every tracer has, as templates; see template_append(). */
#ifndef GENERATE_RUNTIME_H
#define GENERATE_RUNTIME_H

#include "generate/generator.h"

extern const char template_file[];
extern const char template_stream[];
extern const char template_event[];

/* Those that body_helper() was asked for. */
void append_helpers(struct generator *generator, GString *out);

#endif
