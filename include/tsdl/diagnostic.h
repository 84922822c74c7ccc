/* Diagnostics (what was found, and where) and errors (why a call failed). */
#ifndef TSDL_DIAGNOSTIC_H
#define TSDL_DIAGNOSTIC_H

#include <tsdl/base.h>

TSDL_BEGIN_DECLS

typedef enum tsdl_severity {
	TSDL_SEVERITY_NOTE,
	TSDL_SEVERITY_WARNING,
	TSDL_SEVERITY_ERROR,
} tsdl_severity;

/* "note", "warning" or "error". */
TSDL_API const char *tsdl_severity_name(tsdl_severity severity);

/* Strings and notes belong to their diagnostic. What it does not have is NULL, 0 or false. */
TSDL_API tsdl_severity tsdl_diagnostic_severity(const tsdl_diagnostic *diagnostic);
/* The permanent name of the check that failed, such as "unknown-type". */
TSDL_API const char *tsdl_diagnostic_check(const tsdl_diagnostic *diagnostic);
/* One line of UTF-8 without control characters, and without the location. */
TSDL_API const char *tsdl_diagnostic_message(const tsdl_diagnostic *diagnostic);
TSDL_API const char *tsdl_diagnostic_file(const tsdl_diagnostic *diagnostic);

/* The place in a metadata text. Lines and columns count from 1; a column is a character. */
TSDL_API tsdl_span tsdl_diagnostic_span(const tsdl_diagnostic *diagnostic);
TSDL_API uint32_t tsdl_diagnostic_line(const tsdl_diagnostic *diagnostic);
TSDL_API uint32_t tsdl_diagnostic_column(const tsdl_diagnostic *diagnostic);
/* Where the span ends: the place of the first character after it. */
TSDL_API uint32_t tsdl_diagnostic_end_line(const tsdl_diagnostic *diagnostic);
TSDL_API uint32_t tsdl_diagnostic_end_column(const tsdl_diagnostic *diagnostic);
/* The text that should replace the span. */
TSDL_API const char *tsdl_diagnostic_fix(const tsdl_diagnostic *diagnostic);
TSDL_API size_t tsdl_diagnostic_note_count(const tsdl_diagnostic *diagnostic);
TSDL_API const tsdl_diagnostic *tsdl_diagnostic_note(const tsdl_diagnostic *diagnostic,
						     size_t index);

/* The place in a binary file: the byte offset, and the packet's number in its file, from 0. */
TSDL_API bool tsdl_diagnostic_offset(const tsdl_diagnostic *diagnostic, uint64_t *offset);
TSDL_API bool tsdl_diagnostic_packet(const tsdl_diagnostic *diagnostic, uint64_t *packet);
/* The name of the event, in a stream or in metadata, that it is about. */
TSDL_API const char *tsdl_diagnostic_event(const tsdl_diagnostic *diagnostic);
/* The path of the field, such as "payload.items[2].name". */
TSDL_API const char *tsdl_diagnostic_field(const tsdl_diagnostic *diagnostic);

enum {
	TSDL_RENDER_SOURCE = 1 << 0, /* add the source line, a caret, the fix and the notes */
	TSDL_RENDER_COLOR = 1 << 1,  /* add ANSI colours */
};

/*
 * Formats "WHERE: severity: message [check]" and a newline, safe to show on a terminal. Like
 * snprintf, it writes at most `size` bytes, NUL included, and returns the whole length.
 */
TSDL_API size_t tsdl_diagnostic_render(const tsdl_diagnostic *diagnostic, unsigned flags,
				       char *buffer, size_t size);

/* A list of diagnostics. Free only those lists that a function says are yours. */
TSDL_API size_t tsdl_diagnostics_count(const tsdl_diagnostics *list);
TSDL_API const tsdl_diagnostic *tsdl_diagnostics_at(const tsdl_diagnostics *list, size_t index);
TSDL_API void tsdl_diagnostics_free(tsdl_diagnostics *list);

typedef enum tsdl_error_code {
	TSDL_ERROR_READ = 1, /* a file is missing or unreadable */
	TSDL_ERROR_WRITE,    /* a sink refused its bytes */
	TSDL_ERROR_METADATA, /* the metadata is invalid, or cannot be converted */
	TSDL_ERROR_DATA,     /* a data stream is damaged */
	TSDL_ERROR_ARGUMENT, /* the request makes no sense, or not for this trace */
} tsdl_error_code;

/*
 * A function that can fail takes a `tsdl_error **`: NULL, or the address of a NULL pointer. An
 * error that is already there is kept. Free it with tsdl_error_free(), which accepts NULL.
 */
TSDL_API tsdl_error_code tsdl_error_get_code(const tsdl_error *error);
/* "WHERE: error: message [check]", on one line. */
TSDL_API const char *tsdl_error_message(const tsdl_error *error);
/* The errno value behind the error, or 0. */
TSDL_API int tsdl_error_errno(const tsdl_error *error);
/* All that is known of the failure: one diagnostic or more, owned by the error. */
TSDL_API const tsdl_diagnostics *tsdl_error_diagnostics(const tsdl_error *error);
TSDL_API void tsdl_error_free(tsdl_error *error);

TSDL_END_DECLS

#endif
