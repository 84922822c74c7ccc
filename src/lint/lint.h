/* One call of the linter: its options, and its findings so far. */
#ifndef LINT_LINT_H
#define LINT_LINT_H

#include <glib.h>
#include <tsdl/lint.h>

struct lint_run {
	tsdl_lint_options options;
	tsdl_diagnostics *findings;
	bool fixes;
	GString *diff; /* if set, fixes go here and not into the files */
	size_t fixed_count;
};

/* Checks the options. The caller then owns the findings. */
bool lint_start(struct lint_run *run, const tsdl_lint_options *options, tsdl_error **error);
/* Copies those that the options let through. */
void lint_add_findings(struct lint_run *run, const tsdl_diagnostics *list);
/* Runs all checks. */
void lint_model(struct lint_run *run, const tsdl_metadata *metadata);

#endif
