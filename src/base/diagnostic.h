/* Making diagnostics and lists of them. A diagnostic owns all that it says. */
#ifndef BASE_DIAGNOSTIC_H
#define BASE_DIAGNOSTIC_H

#include <glib.h>
#include <stdarg.h>
#include <tsdl/diagnostic.h>

#include "base/checks.h"
#include "base/source_text.h"

#define NO_PLACE UINT64_MAX

struct tsdl_diagnostic {
	enum check check;
	tsdl_severity severity; /* as lint sees the check, unless the reader changed it */
	char *message;
	char *file;
	int errno_value;

	/* In a text, if `begin.line` is not 0. */
	tsdl_span span;
	struct text_place begin, end;
	char *excerpt;                      /* the printable source line, cut down if it is long */
	uint32_t caret_column, caret_width; /* within the excerpt, from 0 */
	char *fix;
	GPtrArray *notes;

	/* In a binary file. */
	uint64_t offset; /* or NO_PLACE */
	uint64_t packet; /* or NO_PLACE */
	char *event;
	char *field;
};

struct tsdl_diagnostics {
	GPtrArray *items;
	size_t fatal_count;
	size_t quota; /* of each severity; LIMIT_DIAGNOSTICS unless its maker raises it */
	size_t listed[TSDL_SEVERITY_ERROR + 2]; /* by severity, and last the fatal errors */
	tsdl_diagnostic *overflow;              /* the latest one beyond the quota, not listed */
};

/* The message is made printable here, so text from input can be passed as it is. */
tsdl_diagnostic *diagnostic_new(enum check check, const char *file, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
tsdl_diagnostic *diagnostic_new_valist(enum check check, const char *file, const char *format,
				       va_list arguments) G_GNUC_PRINTF(3, 0);
/* "cannot ACTION: reason" */
tsdl_diagnostic *diagnostic_from_errno(enum check check, const char *file, const char *action,
				       int errno_value);
tsdl_diagnostic *diagnostic_copy(const tsdl_diagnostic *diagnostic);
void diagnostic_free(tsdl_diagnostic *diagnostic);

void diagnostic_place(tsdl_diagnostic *diagnostic, struct source_text *source, tsdl_span span);
void diagnostic_add_note(tsdl_diagnostic *diagnostic, struct source_text *source, tsdl_span span,
			 const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Suggests `replacement` for the diagnostic's span. */
void diagnostic_set_fix(tsdl_diagnostic *diagnostic, const char *replacement);
void diagnostic_render(const tsdl_diagnostic *diagnostic, unsigned flags, GString *out);

tsdl_diagnostics *diagnostics_new(void);
/* Takes `diagnostic` and returns it, valid at least until the next one is added. */
tsdl_diagnostic *diagnostics_add(tsdl_diagnostics *list, tsdl_diagnostic *diagnostic);
/* Makes, places and adds one. */
tsdl_diagnostic *diagnostics_report(tsdl_diagnostics *list, enum check check,
				    struct source_text *source, tsdl_span span, const char *format,
				    ...) G_GNUC_PRINTF(5, 6);
/* Into the order of the text; equal places keep their order. */
void diagnostics_sort(tsdl_diagnostics *list);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tsdl_diagnostic, diagnostic_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tsdl_diagnostics, tsdl_diagnostics_free)

#endif
