/* Runs the checks, and the fixes, on files and folders. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "lint/fix.h"
#include "lint/lint.h"
#include "source/event_log.h"
#include "source/walk.h"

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

static void fix_model(struct lint_run *run, const tsdl_metadata *metadata)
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

static void lint_file(struct lint_run *run, const char *path)
{
	tsdl_metadata_options options = {
		.size = sizeof options,
		.decryptor = run->options.decryptor,
		.keep_invalid = true,
	};
	g_autoptr(tsdl_diagnostics) log_findings = diagnostics_new();

	if (event_log_lint(path, log_findings)) {
		lint_add_findings(run, log_findings);
		return;
	}
	g_autoptr(tsdl_error) error = NULL;
	g_autoptr(tsdl_metadata) metadata = tsdl_metadata_open(path, &options, &error);

	if (metadata && run->fixes)
		fix_model(run, metadata);
	else if (metadata)
		lint_model(run, metadata);
	else
		lint_add_findings(run, tsdl_error_diagnostics(error));
}

static void lint_path(struct lint_run *run, const char *path)
{
	g_autoptr(tsdl_diagnostics) list = diagnostics_new();

	if (strcmp(path, "-") != 0 && g_file_test(path, G_FILE_TEST_IS_DIR)) {
		g_autoptr(GPtrArray) traces = walk_find_traces(path, list);

		for (unsigned i = 0; i < traces->len; i++)
			lint_file(run, traces->pdata[i]);
	} else {
		lint_file(run, path);
	}
	lint_add_findings(run, list);
}

tsdl_diagnostics *tsdl_lint_path(const char *path, const tsdl_lint_options *options,
				 tsdl_error **error)
{
	struct lint_run run;

	if (!lint_start(&run, options, error))
		return NULL;
	lint_path(&run, path);
	return run.findings;
}

tsdl_diagnostics *tsdl_lint_fix_path(const char *path, const tsdl_lint_options *options,
				     const tsdl_sink *diff, size_t *fixed_count, tsdl_error **error)
{
	g_autoptr(GString) changes = diff ? g_string_new(NULL) : NULL;
	struct lint_run run;

	if (!diff && strcmp(path, "-") == 0) {
		error_set(error, CHECK_BAD_ARGUMENT, NULL,
			  "standard input cannot be fixed in place");
		return NULL;
	}
	if (!lint_start(&run, options, error))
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
