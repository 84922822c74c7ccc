/* Findings for CI services: SARIF 2.1.0, and the workflow commands of GitHub Actions. */
#include <inttypes.h>
#include <string.h>
#include <tsdl/lint.h>

#include "base/error.h"
#include "strings/quote.h"

#define SARIF_SCHEMA                                                                               \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"                      \
	"sarif-schema-2.1.0.json"

/* Both services match a path against those of the repository. */
static const char *path_of(const tsdl_diagnostic *diagnostic)
{
	const char *path = diagnostic->file;

	while (g_str_has_prefix(path, "./"))
		path += 1 + strspn(path + 1, "/");
	return path;
}

/* In SARIF, "{0}" is a placeholder and "[a](b)" a link (sections 3.11.5 and 3.11.6). */
static void append_message(GString *out, const char *key, const char *message)
{
	g_autoptr(GString) text = g_string_new(message);

	g_string_replace(text, "{", "{{", 0);
	g_string_replace(text, "}", "}}", 0);
	g_string_replace(text, "](", "\\](", 0);
	g_string_append_printf(out, "\"%s\":{\"text\":", key);
	append_json(out, text->str);
	g_string_append_c(out, '}');
}

static void append_artifact(GString *out, const tsdl_diagnostic *diagnostic)
{
	const char *path = path_of(diagnostic);

	g_string_append_printf(out, "\"artifactLocation\":{\"uri\":\"%s",
			       g_path_is_absolute(path) ? "file://" : "");
	g_string_append_uri_escaped(out, path, "/", FALSE);
	g_string_append(out, "\"}");
}

static void append_region(GString *out, const char *key, const tsdl_diagnostic *diagnostic)
{
	g_string_append_printf(
		out, "\"%s\":{\"startLine\":%u,\"startColumn\":%u,\"endLine\":%u,\"endColumn\":%u}",
		key, diagnostic->begin.line, diagnostic->begin.column, diagnostic->end.line,
		diagnostic->end.column);
}

static void append_location(GString *out, const tsdl_diagnostic *diagnostic)
{
	append_artifact(g_string_append(out, "\"physicalLocation\":{"), diagnostic);
	if (diagnostic->begin.line)
		append_region(g_string_append_c(out, ','), "region", diagnostic);
	else if (diagnostic->offset != NO_PLACE)
		g_string_append_printf(out, ",\"region\":{\"byteOffset\":%" PRIu64 "}",
				       diagnostic->offset);
	g_string_append_c(out, '}');
}

static void append_fix(GString *out, const tsdl_diagnostic *diagnostic)
{
	append_artifact(g_string_append(out, ",\"fixes\":[{\"artifactChanges\":[{"), diagnostic);
	append_region(g_string_append(out, ",\"replacements\":[{"), "deletedRegion", diagnostic);
	append_json(g_string_append(out, ",\"insertedContent\":{\"text\":"), diagnostic->fix);
	g_string_append(out, "}}]}]}]");
}

static void append_result(GString *out, const tsdl_diagnostic *diagnostic, int rule_index)
{
	size_t note_count = tsdl_diagnostic_note_count(diagnostic);

	g_string_append_printf(out, "{\"ruleId\":\"%s\",\"ruleIndex\":%d,\"level\":\"%s\",",
			       tsdl_diagnostic_check(diagnostic), rule_index,
			       tsdl_severity_name(diagnostic->severity));
	append_message(out, "message", diagnostic->message);
	if (diagnostic->file) {
		append_location(g_string_append(out, ",\"locations\":[{"), diagnostic);
		g_string_append(out, "}]");
	}
	for (size_t i = 0; i < note_count; i++) {
		const tsdl_diagnostic *note = tsdl_diagnostic_note(diagnostic, i);

		g_string_append_printf(out, "%s{\"id\":%zu,", i ? "," : ",\"relatedLocations\":[",
				       i);
		if (note->file) {
			append_location(out, note);
			g_string_append_c(out, ',');
		}
		append_message(out, "message", note->message);
		g_string_append(out, i + 1 < note_count ? "}" : "}]");
	}
	if (diagnostic->fix && diagnostic->begin.line)
		append_fix(out, diagnostic);
	g_string_append_c(out, '}');
}

static void append_rule(GString *out, enum check check)
{
	const struct check_info *info = check_info(check);
	g_autofree char *explanation = g_strdelimit(
		g_strdup(*info->explanation ? info->explanation : info->summary), "\n", ' ');

	g_string_append_printf(out, "{\"id\":\"%s\",", info->name);
	append_message(out, "shortDescription", info->summary);
	append_message(g_string_append_c(out, ','), "fullDescription", explanation);
	append_message(g_string_append_c(out, ','), "help", explanation);
	g_string_append_printf(out, ",\"defaultConfiguration\":{\"level\":\"%s\"}}",
			       tsdl_severity_name(tsdl_check_severity((const tsdl_check *)info)));
}

static void append_sarif(GString *out, const GPtrArray *findings)
{
	g_autoptr(GString) results = g_string_new(NULL);
	int rule_numbers[CHECK_COUNT] = { 0 }, rule_count = 0;

	g_string_append_printf(
		out,
		"{\"$schema\":\"" SARIF_SCHEMA "\",\"version\":\"2.1.0\",\"runs\":[{\n"
		"\"tool\":{\"driver\":{\"name\":\"tsdl\",\"version\":\"%s\",\"rules\":[",
		tsdl_version());
	for (unsigned i = 0; i < findings->len; i++) {
		const tsdl_diagnostic *finding = findings->pdata[i];

		if (!rule_numbers[finding->check]) {
			append_rule(g_string_append(out, rule_count ? ",\n" : "\n"),
				    finding->check);
			rule_numbers[finding->check] = ++rule_count;
		}
		append_result(g_string_append(results, i ? ",\n" : "\n"), finding,
			      rule_numbers[finding->check] - 1);
	}
	g_string_append(out, "]}},\n\"columnKind\":\"unicodeCodePoints\","
			     "\"newlineSequences\":[\"\\r\\n\",\"\\n\",\"\\r\"],\"results\":[");
	g_string_append(g_string_append(out, results->str), "]}]}\n");
}

/* The runner undoes only these escapes, and only a property's value can end at ':' or ','. */
static void append_for_github(GString *out, const char *text, bool is_property)
{
	g_autoptr(GString) shown = g_string_new(NULL);

	append_printable(shown, text, -1);
	for (const char *at = shown->str; *at; at++)
		if (*at == '%' || (is_property && (*at == ':' || *at == ',')))
			g_string_append_printf(out, "%%%02X", *at);
		else
			g_string_append_c(out, *at);
}

static void append_annotation(GString *out, const tsdl_diagnostic *diagnostic)
{
	g_string_append_printf(out, "::%s ",
			       diagnostic->severity == TSDL_SEVERITY_NOTE
				       ? "notice"
				       : tsdl_severity_name(diagnostic->severity));
	if (diagnostic->file) {
		append_for_github(g_string_append(out, "file="), path_of(diagnostic), true);
		g_string_append_c(out, ',');
	}
	if (diagnostic->begin.line)
		g_string_append_printf(out, "line=%u,endLine=%u,", diagnostic->begin.line,
				       diagnostic->end.line);
	/* GitHub takes no columns for a span of several lines. */
	if (diagnostic->begin.line && diagnostic->begin.line == diagnostic->end.line)
		g_string_append_printf(out, "col=%u,endColumn=%u,", diagnostic->begin.column,
				       diagnostic->end.column);
	g_string_append_printf(out, "title=%s::", tsdl_diagnostic_check(diagnostic));
	if (diagnostic->offset != NO_PLACE)
		g_string_append_printf(out, "byte %" PRIu64 ": ", diagnostic->offset);
	append_for_github(out, diagnostic->message, false);
	for (size_t i = 0; i < tsdl_diagnostic_note_count(diagnostic); i++) {
		g_autoptr(GString) note = g_string_new(NULL);

		diagnostic_render(tsdl_diagnostic_note(diagnostic, i), 0, note);
		append_for_github(g_string_append(out, "%0A"), g_strchomp(note->str), false);
	}
	g_string_append_c(out, '\n');
}

bool tsdl_lint_write_report(const tsdl_diagnostics *const *lists, size_t count,
			    tsdl_report_format format, const tsdl_sink *sink, tsdl_error **error)
{
	g_autoptr(GPtrArray) findings = g_ptr_array_new();
	g_autoptr(GString) out = g_string_new(NULL);

	for (size_t i = 0; i < count; i++)
		g_ptr_array_extend(findings, lists[i]->items, NULL, NULL);
	if (format == TSDL_REPORT_SARIF)
		append_sarif(out, findings);
	else if (format == TSDL_REPORT_GITHUB)
		for (unsigned i = 0; i < findings->len; i++)
			append_annotation(out, findings->pdata[i]);
	else
		return error_set(error, CHECK_BAD_ARGUMENT, NULL, "%d is no format of reports",
				 (int)format);
	return write_text(sink, out->str, out->len, error);
}
