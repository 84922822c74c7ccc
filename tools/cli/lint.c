/* tsdl lint */
#include <stdio.h>
#include <string.h>
#include <tsdl/lint.h>

#include "strings/quote.h"
#include "tools/cli/findings.h"

struct request {
	char *format_name, *explain;
	char **disabled;
	gboolean lists, warnings_are_errors, fixes, shows_diff;
	enum findings_format format;
};

static const char *const effect_names[] = {
	[TSDL_CHECK_READER_STOPS] = "stops",
	[TSDL_CHECK_READER_WARNS] = "warns",
	[TSDL_CHECK_READER_IS_SILENT] = "is silent",
};

static void append_check(GString *out, const tsdl_check *check)
{
	append_text(g_string_append_c(out, '{'), "name", tsdl_check_name(check));
	append_text(g_string_append_c(out, ','), "severity",
		    tsdl_severity_name(tsdl_check_severity(check)));
	append_text(g_string_append_c(out, ','), "reader",
		    effect_names[tsdl_check_get_effect(check)]);
	append_text(g_string_append_c(out, ','), "summary", tsdl_check_summary(check));
	append_text(g_string_append_c(out, ','), "explanation", tsdl_check_explanation(check));
	g_string_append_c(out, '}');
}

static void list_checks(GString *out, bool is_json)
{
	g_string_append(out, is_json ? "{\"checks\":[" : "");
	for (size_t i = 0; i < tsdl_check_count(); i++) {
		const tsdl_check *check = tsdl_check_at(i);

		if (is_json)
			append_check(g_string_append(out, i ? ",\n" : "\n"), check);
		else
			g_string_append_printf(out, "%-27s %-8s %s\n", tsdl_check_name(check),
					       tsdl_severity_name(tsdl_check_severity(check)),
					       tsdl_check_summary(check));
	}
	g_string_append(out, is_json ? "\n]}\n" : "");
}

static void explain_check(GString *out, const tsdl_check *check, bool is_json)
{
	if (is_json)
		append_check(out, check);
	else
		g_string_append_printf(out, "%s (%s; the reader %s): %s\n\n%s",
				       tsdl_check_name(check),
				       tsdl_severity_name(tsdl_check_severity(check)),
				       effect_names[tsdl_check_get_effect(check)],
				       tsdl_check_summary(check), tsdl_check_explanation(check));
	g_string_append_c(out, '\n');
}

static tsdl_diagnostics *lint_path(const struct request *request, const char *path,
				   struct output *output, tsdl_error **error)
{
	tsdl_lint_options options = {
		.size = sizeof options,
		.disabled_checks = (const char *const *)request->disabled,
		.warnings_are_errors = request->warnings_are_errors,
	};
	size_t fixed_count = 0;
	tsdl_diagnostics *list =
		request->fixes || request->shows_diff
			? tsdl_lint_fix_path(path, &options,
					     request->shows_diff ? &output->sink : NULL,
					     &fixed_count, error)
			: tsdl_lint_path(path, &options, error);

	if (fixed_count && !request->shows_diff) {
		g_autoptr(GString) shown = g_string_new(NULL);

		append_printable(shown, path, -1);
		fprintf(stderr, "%s: note: applied %zu %s\n", shown->str, fixed_count,
			fixed_count == 1 ? "fix" : "fixes");
	}
	for (size_t i = 0;
	     list && request->format == FINDINGS_TEXT && i < tsdl_diagnostics_count(list); i++)
		report_diagnostic(tsdl_diagnostics_at(list, i));
	return list;
}

static enum status lint_paths(const struct request *request, char **paths, int count)
{
	g_autoptr(GPtrArray) lists =
		g_ptr_array_new_with_free_func((GDestroyNotify)tsdl_diagnostics_free);
	tsdl_error *error = NULL;
	struct output output;

	output_open(&output, NULL);
	for (int i = 0; i < count && !error; i++) {
		tsdl_diagnostics *list = lint_path(request, paths[i], &output, &error);

		if (list)
			g_ptr_array_add(lists, list);
	}
	if (request->format != FINDINGS_TEXT)
		write_findings(&output, lists, request->format);

	enum status status = output_close(&output, true);

	/* output_close() has reported a failed write. */
	if (error && tsdl_error_get_code(error) != TSDL_ERROR_WRITE)
		return report_error(error);
	tsdl_error_free(error);
	return count_findings(lists, TSDL_SEVERITY_ERROR) ? STATUS_FAILED : status;
}

static bool is_check(const char *name)
{
	if (!tsdl_check_find(name))
		usage_error("no check is named '%s'; 'tsdl lint --list' names them all", name);
	return tsdl_check_find(name) != NULL;
}

/* "--disable a,b" stands for "--disable a --disable b". */
static void split_names(char ***names)
{
	g_autofree char *joined = g_strjoinv(",", *names);

	g_strfreev(*names);
	*names = g_strsplit(joined, ",", -1);
}

static enum status describe_checks(const struct request *request)
{
	g_autoptr(GString) out = g_string_new(NULL);
	bool is_json = request->format == FINDINGS_JSON;

	if (!is_json && request->format != FINDINGS_TEXT)
		return usage_error("the formats of --list and --explain are text and json");
	if (request->fixes || request->shows_diff)
		return usage_error("--fix and --diff need a PATH");
	if (request->lists)
		list_checks(out, is_json);
	else if (is_check(request->explain))
		explain_check(out, tsdl_check_find(request->explain), is_json);
	else
		return STATUS_USAGE;
	return print_text(out->str);
}

static enum status serve(struct request *request, char **paths, int count)
{
	if (!parse_findings_format(request->format_name, &request->format))
		return STATUS_USAGE;
	if (request->disabled)
		split_names(&request->disabled);
	for (char **name = request->disabled; name && *name; name++)
		if (!is_check(*name))
			return STATUS_USAGE;
	if ((count > 0) + request->lists + (request->explain != NULL) != 1)
		return usage_error(count || request->lists
					   ? "give one of PATH, --list and --explain"
					   : "no PATH given");
	if (!count)
		return describe_checks(request);
	if (request->shows_diff && request->format != FINDINGS_TEXT)
		return usage_error("--diff and -f %s both write to standard output",
				   request->format_name);
	for (int i = 0; i < count && request->fixes && !request->shows_diff; i++)
		if (strcmp(paths[i], "-") == 0)
			return usage_error("standard input cannot be fixed in place; try --diff");
	return lint_paths(request, paths, count);
}

enum status command_lint(int argc, char **argv)
{
	struct request request = { 0 };
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_STRING, &request.format_name,
		  "text (default), to standard error; json, sarif or github, to standard output",
		  "FORMAT" },
		{ "fix", 0, 0, G_OPTION_ARG_NONE, &request.fixes,
		  "Apply the safe fixes in place, and report what is left", NULL },
		{ "diff", 0, 0, G_OPTION_ARG_NONE, &request.shows_diff,
		  "Show the safe fixes as a unified diff, and change no file", NULL },
		{ "werror", 0, 0, G_OPTION_ARG_NONE, &request.warnings_are_errors,
		  "Treat warnings as errors", NULL },
		{ "disable", 0, 0, G_OPTION_ARG_STRING_ARRAY, &request.disabled,
		  "Leave out a check (repeatable)", "CHECK" },
		{ "explain", 0, 0, G_OPTION_ARG_STRING, &request.explain, "Explain a check",
		  "CHECK" },
		{ "list", 0, 0, G_OPTION_ARG_NONE, &request.lists, "List all checks", NULL },
		{ 0 },
	};
	enum status status = STATUS_USAGE;

	if (parse_options(
		    &argc, &argv, "PATH...",
		    "Checks metadata. A PATH is a metadata file of any name, a folder that is\n"
		    "searched for traces, a CPEL or CSEL file, or - for standard input.\n"
		    "The comment /* tsdl-lint: disable CHECK */ silences a check on its line or,\n"
		    "if it stands alone, on the next.",
		    entries, NULL))
		status = serve(&request, argv + 1, argc - 1);
	g_free(request.format_name);
	g_free(request.explain);
	g_strfreev(request.disabled);
	return status;
}
