/* Lists of diagnostics as the result of a command: of lint, and of a comparison. */
#ifndef CLI_FINDINGS_H
#define CLI_FINDINGS_H

#include "tools/cli/cli.h"

enum findings_format {
	FINDINGS_TEXT,
	FINDINGS_JSON,
	FINDINGS_SARIF,
	FINDINGS_GITHUB,
};

/* `name` may be NULL, for text. Returns false after a usage message. */
bool parse_findings_format(const char *name, enum findings_format *format);
/* Writes all the lists as one report. */
void write_findings(struct output *output, const GPtrArray *lists, enum findings_format format);
size_t count_findings(const GPtrArray *lists, tsdl_severity severity);

/* A member of a JSON object, whose value is a string or null. */
void append_text(GString *out, const char *key, const char *text);

#endif
