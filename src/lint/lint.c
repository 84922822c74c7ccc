#include <string.h>
#include <tsdl/lint.h>

#include "base/error.h"
#include "lint/linter.h"
#include "source/event_log.h"

struct run {
	tsdl_lint_options options;
	tsdl_diagnostics *findings;
};

static bool start_run(struct run *run, const tsdl_lint_options *options, tsdl_error **error)
{
	*run = (struct run){ 0 };
	if (!options_import(&run->options, sizeof run->options, options, error))
		return false;
	for (const char *const *name = run->options.disabled_checks; name && *name; name++)
		if (!tsdl_check_find(*name))
			return error_set(error, CHECK_BAD_ARGUMENT, NULL, "no check is named '%s'",
					 *name);
	run->findings = diagnostics_new();
	return true;
}

static void add_findings(struct run *run, const tsdl_diagnostics *list)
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

static void lint_model(struct run *run, const tsdl_metadata *metadata)
{
	g_autoptr(tsdl_diagnostics) findings = diagnostics_new();
	/* Locating a place fills a cache in the source, which is safe among threads. */
	struct linter linter = { metadata, (struct source_text *)&metadata->source, findings };

	add_findings(&(struct run){ .findings = findings }, metadata->diagnostics);
	lint_types(&linter);
	lint_classes(&linter);
	lint_aliases(&linter);
	if (metadata->format == TSDL_FORMAT_CTF1) {
		lint_special_names(&linter);
		lint_silence(&linter);
	}
	diagnostics_sort(findings);
	add_findings(run, findings);
}

static void lint_file(struct run *run, const char *path)
{
	tsdl_metadata_options options = {
		.size = sizeof options,
		.decryptor = run->options.decryptor,
		.keep_invalid = true,
	};
	g_autoptr(tsdl_diagnostics) log_findings = diagnostics_new();

	if (event_log_lint(path, log_findings)) {
		add_findings(run, log_findings);
		return;
	}
	g_autoptr(tsdl_error) error = NULL;
	g_autoptr(tsdl_metadata) metadata = tsdl_metadata_open(path, &options, &error);

	if (metadata)
		lint_model(run, metadata);
	else
		add_findings(run, tsdl_error_diagnostics(error));
}

tsdl_diagnostics *tsdl_lint_path(const char *path, const tsdl_lint_options *options,
				 tsdl_error **error)
{
	g_autoptr(tsdl_diagnostics) list = diagnostics_new();
	bool is_named = strcmp(path, "-") != 0;
	struct run run;

	if (!start_run(&run, options, error))
		return NULL;
	if (is_named && g_file_test(path, G_FILE_TEST_IS_DIR)) {
		g_autoptr(GPtrArray) traces = find_traces(path, list);

		for (unsigned i = 0; i < traces->len; i++)
			lint_file(&run, traces->pdata[i]);
	} else {
		lint_file(&run, path);
	}
	add_findings(&run, list);
	return run.findings;
}

tsdl_diagnostics *tsdl_lint_metadata(const tsdl_metadata *metadata,
				     const tsdl_lint_options *options, tsdl_error **error)
{
	struct run run;

	if (!start_run(&run, options, error))
		return NULL;
	lint_model(&run, metadata);
	return run.findings;
}
