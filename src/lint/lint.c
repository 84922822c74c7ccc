/* Runs the checks, and the fixes, on metadata, files and folders. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tsdl/lint.h>
#include <unistd.h>

#include "base/error.h"
#include "base/null_handle.h"
#include "lint/fix.h"
#include "lint/linter.h"
#include "model/salvage.h"
#include "source/event_log.h"
#include "source/walk.h"

struct run {
	tsdl_lint_options options;
	tsdl_diagnostics *findings;
	bool fixes;
	GString *diff; /* if set, fixes go here and not into the files */
	size_t fixed_count;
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
	/* Fixing passes this copy on. */
	run->options.size = sizeof run->options;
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
	name_events_in_findings(metadata, findings);
	diagnostics_sort(findings);
	add_findings(run, findings);
}

/* Readers of the file see the old text or the new one, never a part. A link stays a link. */
static tsdl_diagnostic *replace_file(const struct source_text *source)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *target = realpath(source->name, NULL);
	struct stat status;

	if (!target || stat(target, &status) != 0 || access(target, W_OK) != 0)
		return diagnostic_from_errno(CHECK_WRITE_FAILED, source->name, "write the fixes",
					     errno);
	if (!S_ISREG(status.st_mode))
		return diagnostic_new(CHECK_WRITE_FAILED, source->name,
				      "cannot write the fixes: not a regular file");
	if (!g_file_set_contents_full(target, source->text, source->length,
				      G_FILE_SET_CONTENTS_CONSISTENT, (int)(status.st_mode & 0777),
				      &error))
		return diagnostic_new(CHECK_WRITE_FAILED, source->name,
				      "cannot write the fixes: %s", error->message);
	/* The new file went through the umask. Only root can give it back to another owner. */
	G_GNUC_UNUSED int ignored = chown(target, status.st_uid, status.st_gid);

	chmod(target, status.st_mode & 07777);
	return NULL;
}

static void fix_model(struct run *run, const tsdl_metadata *metadata)
{
	struct fixed_text fixed = fix_text(metadata, &run->options);
	tsdl_diagnostic *failure = NULL;

	if (fixed.count && metadata->is_packetized)
		failure = diagnostic_new(CHECK_WRITE_FAILED, metadata->source.name,
					 "metadata in packets cannot be fixed in place; "
					 "'tsdl metadata' unpacks it");
	else if (fixed.count && run->diff)
		append_diff(run->diff, &metadata->source, &fixed);
	else if (fixed.count)
		failure = replace_file(&fixed.metadata->source);
	lint_model(run, failure || run->diff ? metadata : fixed.metadata);
	if (failure)
		g_ptr_array_add(run->findings->items, failure);
	else
		run->fixed_count += fixed.count;
	fixed_text_clear(&fixed);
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

	if (metadata && run->fixes)
		fix_model(run, metadata);
	else if (metadata)
		lint_model(run, metadata);
	else
		add_findings(run, tsdl_error_diagnostics(error));
}

static void lint_path(struct run *run, const char *path)
{
	g_autoptr(tsdl_diagnostics) list = diagnostics_new();

	if (strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_DIR)) {
		g_autoptr(GPtrArray) traces = walk_find_traces(path, list);

		for (unsigned i = 0; i < traces->len; i++)
			lint_file(run, traces->pdata[i]);
	} else {
		lint_file(run, path);
	}
	add_findings(run, list);
}

tsdl_diagnostics *tsdl_lint_path(const char *path, const tsdl_lint_options *options,
				 tsdl_error **error)
{
	struct run run;

	if (!start_run(&run, options, error))
		return NULL;
	lint_path(&run, path);
	return run.findings;
}

tsdl_diagnostics *tsdl_lint_fix_path(const char *path, const tsdl_lint_options *options,
				     const tsdl_sink *diff, size_t *fixed_count, tsdl_error **error)
{
	g_autoptr(GString) changes = diff ? g_string_new(NULL) : NULL;
	struct run run;

	if (!diff && strcmp(path, "-") == 0) {
		error_set(error, CHECK_BAD_ARGUMENT, NULL,
			  "standard input cannot be fixed in place");
		return NULL;
	}
	if (!start_run(&run, options, error))
		return NULL;
	run.fixes = true;
	run.diff = changes;
	lint_path(&run, path);
	if (fixed_count)
		*fixed_count = run.fixed_count;
	if (diff && !write_text(diff, changes->str, changes->len, error))
		g_clear_pointer(&run.findings, tsdl_diagnostics_free);
	return run.findings;
}

tsdl_diagnostics *tsdl_lint_metadata(const tsdl_metadata *metadata,
				     const tsdl_lint_options *options, tsdl_error **error)
{
	if (!metadata) {
		error_null(error);
		return NULL;
	}
	struct run run;

	if (!start_run(&run, options, error))
		return NULL;
	lint_model(&run, metadata);
	return run.findings;
}
