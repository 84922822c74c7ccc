/* Setting a caller's `tsdl_error **`. All of these keep an earlier error and return false. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/diagnostic.h"

/* Takes `diagnostic`. The code follows from its check. */
bool error_take(tsdl_error **error, tsdl_diagnostic *diagnostic);
/* Copies a list that holds an error; the first fatal one becomes the message. */
bool error_from_list(tsdl_error **error, const tsdl_diagnostics *list);
bool error_set(tsdl_error **error, enum check check, const char *file, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/* Hands a whole text to a sink, and sets the error if that refuses it. */
bool write_text(const tsdl_sink *sink, const char *text, size_t length, tsdl_error **error);

/*
 * Copies a caller's size-prefixed options, which may be NULL or from another release, over a
 * structure of `size` bytes. Fails if the caller set a member that this release does not have.
 */
bool options_import(void *options, size_t size, const void *given, tsdl_error **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tsdl_error, tsdl_error_free)

#endif
