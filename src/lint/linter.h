/* The checks that work on the model. They never fail on a model that has errors. */
#ifndef LINT_LINTER_H
#define LINT_LINTER_H

#include <inttypes.h>

#include "model/model.h"

struct linter {
	const tsdl_metadata *metadata;
	struct source_text *source;
	tsdl_diagnostics *diagnostics;
};

#define lint_report(linter, check, span, ...)                                                      \
	diagnostics_report((linter)->diagnostics, CHECK_##check, (linter)->source, span,           \
			   __VA_ARGS__)

/* Calls `visit` with each scope's root, which may be NULL, and each type that has a name. */
void each_root_type(const tsdl_metadata *metadata, void (*visit)(void *data, const tsdl_type *type),
		    void *data);

/* Every type, whether an event uses it or not. */
void lint_types(struct linter *linter);
/* Clocks, stream classes and event classes. */
void lint_classes(struct linter *linter);
/* Names of types that promise a size or a sign. */
void lint_aliases(struct linter *linter);
/* Fields of headers and packet contexts that just miss a special name. */
void lint_special_names(struct linter *linter);
/* Removes the findings that comments silence, and adds one for each comment that does not. */
void lint_silence(struct linter *linter);

#endif
