#include "lint/lint.h"

#include "base/error.h"
#include "base/null_handle.h"
#include "lint/linter.h"
#include "model/salvage.h"

bool lint_start(struct lint_run *run, const tsdl_lint_options *options, tsdl_error **error)
{
	*run = (struct lint_run){ 0 };
	if (!options_import(&run->options, sizeof run->options, options, error))
		return false;
	for (const char *const *name = run->options.disabled_checks; name && *name; name++)
		if (!tsdl_check_find(*name))
			return error_set(error, CHECK_BAD_ARGUMENT, NULL, "no check is named '%s'",
					 *name);
	/* Fixing passes this copy on. */
	run->options.size = sizeof run->options;
	run->findings = diagnostics_new();
	return true;
}

void lint_add_findings(struct lint_run *run, const tsdl_diagnostics *list)
{
	const char *const *disabled = run->options.disabled_checks;

	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++) {
		const tsdl_diagnostic *each = tsdl_diagnostics_at(list, i);

		if (disabled && g_strv_contains(disabled, tsdl_diagnostic_check(each)))
			continue;

		tsdl_diagnostic *copy = diagnostic_copy(each);

		if (run->options.warnings_are_errors && copy->severity == TSDL_SEVERITY_WARNING)
			copy->severity = TSDL_SEVERITY_ERROR;
		/* Each list is bounded already, and one file must not crowd out the next. */
		g_ptr_array_add(run->findings->items, copy);
	}
}

void lint_model(struct lint_run *run, const tsdl_metadata *metadata)
{
	g_autoptr(tsdl_diagnostics) findings = diagnostics_new();
	/* Locating a place fills a cache in the source, which is safe among threads. */
	struct linter linter = { metadata, (struct source_text *)&metadata->source, findings };

	findings->quota = metadata->diagnostics->quota;
	lint_add_findings(&(struct lint_run){ .findings = findings }, metadata->diagnostics);
	lint_types(&linter);
	lint_classes(&linter);
	lint_aliases(&linter);
	if (metadata->format == TSDL_FORMAT_CTF1) {
		lint_special_names(&linter);
		lint_silence(&linter);
	}
	name_events_in_findings(metadata, findings);
	diagnostics_sort(findings);
	lint_add_findings(run, findings);
}

tsdl_diagnostics *tsdl_lint_metadata(const tsdl_metadata *metadata,
				     const tsdl_lint_options *options, tsdl_error **error)
{
	if (!metadata) {
		error_null(error);
		return NULL;
	}
	struct lint_run run;

	if (!lint_start(&run, options, error))
		return NULL;
	lint_model(&run, metadata);
	return run.findings;
}
