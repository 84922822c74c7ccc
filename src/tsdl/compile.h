/* The TSDL front end. */
#ifndef TSDL_COMPILE_H
#define TSDL_COMPILE_H

#include "model/model.h"

/* Fills a result of model_new() from its text, and adds what it finds to its diagnostics. */
void compile_tsdl(tsdl_metadata *metadata);
/* The role that a member of this name has in that scope, or 0. */
unsigned special_field_role(tsdl_scope scope, const char *name);

#endif
