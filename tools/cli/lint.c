/* tsdl lint */
#include <inttypes.h>
#include <string.h>
#include <tsdl/lint.h>

#include "tools/cli/cli.h"
#include "tools/cli/quoting.h"

struct request {
	char *format, *explain;
	char **disabled;
	gboolean lists, warnings_are_errors;
	bool is_json;
};

struct tally {
	size_t counts[TSDL_SEVERITY_ERROR + 1];
	size_t total;
};

static const char *const effect_names[] = {
	[TSDL_CHECK_READER_STOPS] = "stops",
	[TSDL_CHECK_READER_WARNS] = "warns",
	[TSDL_CHECK_READER_IS_SILENT] = "is silent",
};

static void append_text(GString *out, const char *key, const char *text)
{
	g_string_append_printf(out, "\"%s\":", key);
	append_json(out, text);
}

static void append_number(GString *out, const char *key, bool is_known, uint64_t number)
{
	if (is_known)
		g_string_append_printf(out, ",\"%s\":%" PRIu64, key, number);
	else
		g_string_append_printf(out, ",\"%s\":null", key);
}

static void append_place(GString *out, const tsdl_diagnostic *diagnostic)
{
	bool is_in_text = tsdl_diagnostic_line(diagnostic) > 0;
	uint64_t offset = 0, packet = 0;
	bool has_offset = tsdl_diagnostic_offset(diagnostic, &offset);
	bool has_packet = tsdl_diagnostic_packet(diagnostic, &packet);

	append_text(out, "file", tsdl_diagnostic_file(diagnostic));
	append_number(out, "line", is_in_text, tsdl_diagnostic_line(diagnostic));
	append_number(out, "column", is_in_text, tsdl_diagnostic_column(diagnostic));
	append_number(out, "end_line", is_in_text, tsdl_diagnostic_end_line(diagnostic));
	append_number(out, "end_column", is_in_text, tsdl_diagnostic_end_column(diagnostic));
	append_number(out, "packet", has_packet, packet);
	append_number(out, "offset", has_offset, offset);
	append_text(g_string_append_c(out, ','), "message", tsdl_diagnostic_message(diagnostic));
}

static void append_diagnostic(GString *out, const tsdl_diagnostic *diagnostic)
{
	append_text(g_string_append_c(out, '{'), "severity",
		    tsdl_severity_name(tsdl_diagnostic_severity(diagnostic)));
	append_text(g_string_append_c(out, ','), "check", tsdl_diagnostic_check(diagnostic));
	append_place(g_string_append_c(out, ','), diagnostic);
	append_text(g_string_append_c(out, ','), "fix", tsdl_diagnostic_fix(diagnostic));
	g_string_append(out, ",\"notes\":[");
	for (size_t i = 0; i < tsdl_diagnostic_note_count(diagnostic); i++) {
		append_place(g_string_append(out, i ? ",{" : "{"),
			     tsdl_diagnostic_note(diagnostic, i));
		g_string_append_c(out, '}');
	}
	g_string_append(out, "]}");
}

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

static void show_findings(GString *out, const tsdl_diagnostics *list, bool is_json,
			  struct tally *tally)
{
	for (size_t i = 0; i < tsdl_diagnostics_count(list); i++) {
		const tsdl_diagnostic *diagnostic = tsdl_diagnostics_at(list, i);

		if (is_json)
			append_diagnostic(g_string_append(out, tally->total ? ",\n" : "\n"),
					  diagnostic);
		else
			report_diagnostic(diagnostic);
		tally->counts[tsdl_diagnostic_severity(diagnostic)]++;
		tally->total++;
	}
}

static enum status lint_paths(GString *out, const struct request *request, char **paths, int count)
{
	tsdl_lint_options options = {
		.size = sizeof options,
		.disabled_checks = (const char *const *)request->disabled,
		.warnings_are_errors = request->warnings_are_errors,
	};
	struct tally tally = { 0 };

	g_string_append(out, request->is_json ? "{\"diagnostics\":[" : "");
	for (int i = 0; i < count; i++) {
		tsdl_error *error = NULL;
		tsdl_diagnostics *list = tsdl_lint_path(paths[i], &options, &error);

		if (!list)
			return report_error(error);
		show_findings(out, list, request->is_json, &tally);
		tsdl_diagnostics_free(list);
	}

	size_t errors = tally.counts[TSDL_SEVERITY_ERROR];
	size_t warnings = tally.counts[TSDL_SEVERITY_WARNING];

	if (request->is_json)
		g_string_append_printf(out, "%s],\"errors\":%zu,\"warnings\":%zu}\n",
				       tally.total ? "\n" : "", errors, warnings);
	return errors ? STATUS_FAILED : STATUS_OK;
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

static enum status serve(GString *out, struct request *request, char **paths, int count)
{
	request->is_json = g_strcmp0(request->format, "json") == 0;
	if (request->format && !request->is_json && strcmp(request->format, "text") != 0)
		return usage_error("lint's formats are text and json, not '%s'", request->format);
	if (request->disabled)
		split_names(&request->disabled);
	for (char **name = request->disabled; name && *name; name++)
		if (!is_check(*name))
			return STATUS_USAGE;
	if ((count > 0) + request->lists + (request->explain != NULL) != 1)
		return usage_error(count || request->lists
					   ? "give one of PATH, --list and --explain"
					   : "no PATH given");
	if (count)
		return lint_paths(out, request, paths, count);
	if (request->lists)
		list_checks(out, request->is_json);
	else if (is_check(request->explain))
		explain_check(out, tsdl_check_find(request->explain), request->is_json);
	else
		return STATUS_USAGE;
	return STATUS_OK;
}

enum status command_lint(int argc, char **argv)
{
	struct request request = { 0 };
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_STRING, &request.format,
		  "text (default), to standard error; or json, to standard output", "FORMAT" },
		{ "werror", 0, 0, G_OPTION_ARG_NONE, &request.warnings_are_errors,
		  "Treat warnings as errors", NULL },
		{ "disable", 0, 0, G_OPTION_ARG_STRING_ARRAY, &request.disabled,
		  "Leave out a check (repeatable)", "CHECK" },
		{ "explain", 0, 0, G_OPTION_ARG_STRING, &request.explain, "Explain a check",
		  "CHECK" },
		{ "list", 0, 0, G_OPTION_ARG_NONE, &request.lists, "List all checks", NULL },
		{ 0 },
	};
	g_autoptr(GString) out = g_string_new(NULL);
	enum status status = STATUS_USAGE;
	struct output output;

	if (parse_options(
		    &argc, &argv, "PATH...",
		    "Checks metadata. A PATH is a metadata file of any name, a folder that is\n"
		    "searched for traces, a CPEL or CSEL file, or - for standard input.",
		    entries, NULL))
		status = serve(out, &request, argv + 1, argc - 1);
	if (out->len && output_open(&output, NULL)) {
		output_write(&output, out->str, out->len);
		if (output_close(&output, true) != STATUS_OK)
			status = STATUS_FAILED;
	}
	g_free(request.format);
	g_free(request.explain);
	g_strfreev(request.disabled);
	return status;
}
