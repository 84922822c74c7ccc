#include "base/error.h"

#include <string.h>

struct tsdl_error {
	tsdl_diagnostics *diagnostics;
	const tsdl_diagnostic *cause;
	char *message;
};

static tsdl_error *error_new(tsdl_diagnostics *diagnostics, const tsdl_diagnostic *cause)
{
	tsdl_error *error = g_new0(tsdl_error, 1);
	GString *message = g_string_new(NULL);

	diagnostic_render(cause, 0, message);
	error->diagnostics = diagnostics;
	error->cause = cause;
	error->message = g_strchomp(g_string_free(message, FALSE));
	return error;
}

bool error_take(tsdl_error **error, tsdl_diagnostic *diagnostic)
{
	if (!error || *error) {
		diagnostic_free(diagnostic);
		return false;
	}
	tsdl_diagnostics *list = diagnostics_new();
	*error = error_new(list, diagnostics_add(list, diagnostic));
	return false;
}

static int gravity(const tsdl_diagnostic *diagnostic)
{
	return 2 * (int)diagnostic->severity +
	       (check_info(diagnostic->check)->class == CHECK_FATAL);
}

bool error_from_list(tsdl_error **error, const tsdl_diagnostics *list)
{
	if (!error || *error)
		return false;
	tsdl_diagnostics *copy = diagnostics_new();
	const tsdl_diagnostic *cause = NULL;

	for (guint i = 0; i < list->items->len; i++) {
		tsdl_diagnostic *diagnostic = diagnostic_copy(list->items->pdata[i]);

		g_ptr_array_add(copy->items, diagnostic);
		if (!cause || gravity(diagnostic) > gravity(cause))
			cause = diagnostic;
	}
	*error = error_new(copy, cause);
	return false;
}

bool error_set(tsdl_error **error, enum check check, const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	error_take(error, diagnostic_new_valist(check, file, format, arguments));
	va_end(arguments);
	return false;
}

bool write_text(const tsdl_sink *sink, const char *text, size_t length, tsdl_error **error)
{
	int failure = length ? sink->write(sink->data, text, length) : 0;

	return !failure || error_take(error, diagnostic_from_errno(CHECK_WRITE_FAILED, NULL,
								   "write the output", failure));
}

bool options_import(void *options, size_t size, const void *given, tsdl_error **error)
{
	memset(options, 0, size);
	if (!given)
		return true;
	size_t given_size = *(const size_t *)given;

	if (given_size < sizeof(size_t))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "the `size` member of the options is not set");
	for (size_t i = size; i < given_size; i++)
		if (((const char *)given)[i])
			return error_set(error, CHECK_BAD_ARGUMENT, NULL,
					 "an option needs a later libtsdl than %s", tsdl_version());
	memcpy(options, given, MIN(size, given_size));
	return true;
}

tsdl_error_code tsdl_error_get_code(const tsdl_error *error)
{
	if (!error)
		return 0;
	switch (error->cause->check) {
	case CHECK_READ_FAILED:
	case CHECK_RELAY_FAILED:
		return TSDL_ERROR_READ;
	case CHECK_WRITE_FAILED:
		return TSDL_ERROR_WRITE;
	case CHECK_BAD_ARGUMENT:
	case CHECK_BAD_VALUE:
	case CHECK_EXPORT_REFUSED:
		return TSDL_ERROR_ARGUMENT;
	case CHECK_NOT_CONVERTIBLE:
		return TSDL_ERROR_METADATA;
	default:
		return check_is_lint(error->cause->check) ? TSDL_ERROR_METADATA : TSDL_ERROR_DATA;
	}
}

const char *tsdl_error_message(const tsdl_error *error)
{
	return error ? error->message : "";
}

int tsdl_error_errno(const tsdl_error *error)
{
	return error ? error->cause->errno_value : 0;
}

const tsdl_diagnostics *tsdl_error_diagnostics(const tsdl_error *error)
{
	return error ? error->diagnostics : NULL;
}

void tsdl_error_free(tsdl_error *error)
{
	if (!error)
		return;
	tsdl_diagnostics_free(error->diagnostics);
	g_free(error->message);
	g_free(error);
}
