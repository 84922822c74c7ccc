#include "tools/cli/findings.h"

#include <inttypes.h>
#include <string.h>
#include <tsdl/lint.h>

#include "strings/quote.h"

bool parse_findings_format(const char *name, enum findings_format *format)
{
	static const char *const names[] = {
		[FINDINGS_TEXT] = "text",
		[FINDINGS_JSON] = "json",
		[FINDINGS_SARIF] = "sarif",
		[FINDINGS_GITHUB] = "github",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (!name || strcmp(name, names[i]) == 0) {
			*format = (enum findings_format)i;
			return true;
		}
	}
	usage_error("the formats are text, json, sarif and github, not '%s'", name);
	return false;
}

size_t count_findings(const GPtrArray *lists, tsdl_severity severity)
{
	size_t count = 0;

	for (unsigned i = 0; i < lists->len; i++)
		for (size_t j = 0; j < tsdl_diagnostics_count(lists->pdata[i]); j++)
			count += tsdl_diagnostic_severity(
					 tsdl_diagnostics_at(lists->pdata[i], j)) == severity;
	return count;
}

void append_text(GString *out, const char *key, const char *text)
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

static void append_rendered(GString *out, const tsdl_diagnostic *diagnostic, unsigned flags)
{
	size_t start = out->len, length = tsdl_diagnostic_render(diagnostic, flags, NULL, 0);

	g_string_set_size(out, start + length);
	tsdl_diagnostic_render(diagnostic, flags, out->str + start, length + 1);
}

void write_findings(struct output *output, const GPtrArray *lists, enum findings_format format)
{
	if (format == FINDINGS_SARIF || format == FINDINGS_GITHUB) {
		/* The output remembers a failed write. */
		tsdl_lint_write_report((const tsdl_diagnostics *const *)lists->pdata, lists->len,
				       format == FINDINGS_SARIF ? TSDL_REPORT_SARIF
								: TSDL_REPORT_GITHUB,
				       &output->sink, NULL);
		return;
	}

	bool is_json = format == FINDINGS_JSON;
	unsigned flags =
		TSDL_RENDER_SOURCE | (wants_color(output->descriptor) ? TSDL_RENDER_COLOR : 0);
	g_autoptr(GString) out = g_string_new(is_json ? "{\"diagnostics\":[" : "");
	size_t total = 0;

	for (unsigned i = 0; i < lists->len; i++) {
		for (size_t j = 0; j < tsdl_diagnostics_count(lists->pdata[i]); j++) {
			const tsdl_diagnostic *each = tsdl_diagnostics_at(lists->pdata[i], j);

			if (is_json)
				append_diagnostic(g_string_append(out, total++ ? ",\n" : "\n"),
						  each);
			else
				append_rendered(out, each, flags);
		}
	}
	if (is_json)
		g_string_append_printf(out, "%s],\"errors\":%zu,\"warnings\":%zu}\n",
				       total ? "\n" : "",
				       count_findings(lists, TSDL_SEVERITY_ERROR),
				       count_findings(lists, TSDL_SEVERITY_WARNING));
	output_write(output, out->str, out->len);
}
