#include "base/bounds.h"
#include "base/diagnostic.h"

tsdl_diagnostics *diagnostics_new(void)
{
	tsdl_diagnostics *list = g_new0(tsdl_diagnostics, 1);

	list->items = g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free);
	list->quota = LIMIT_DIAGNOSTICS;
	return list;
}

static void say_that_list_is_full(tsdl_diagnostics *list, const char *file)
{
	tsdl_diagnostic *note = diagnostic_new(
		CHECK_LIMIT, file, "only the first %zu messages of each severity are listed",
		list->quota);

	note->severity = TSDL_SEVERITY_NOTE;
	note->span.begin = note->span.end = UINT32_MAX;
	g_ptr_array_add(list->items, note);
}

tsdl_diagnostic *diagnostics_add(tsdl_diagnostics *list, tsdl_diagnostic *diagnostic)
{
	bool is_fatal = check_info(diagnostic->check)->class == CHECK_FATAL &&
			diagnostic->severity == TSDL_SEVERITY_ERROR;

	list->fatal_count += is_fatal;
	/*
	 * Each kind has its own quota, so that warnings cannot hide errors, nor those a fatal one.
	 */
	if (list->listed[diagnostic->severity + is_fatal]++ < list->quota) {
		g_ptr_array_add(list->items, diagnostic);
		return diagnostic;
	}
	if (!list->overflow)
		say_that_list_is_full(list, diagnostic->file);
	diagnostic_free(list->overflow);
	return list->overflow = diagnostic;
}

tsdl_diagnostic *diagnostics_report(tsdl_diagnostics *list, enum check check,
				    struct source_text *source, tsdl_span span, const char *format,
				    ...)
{
	va_list arguments;

	va_start(arguments, format);
	tsdl_diagnostic *diagnostic = diagnostic_new_valist(check, source->name, format, arguments);
	va_end(arguments);
	diagnostic_place(diagnostic, source, span);
	return diagnostics_add(list, diagnostic);
}

static int compare_places(const void *a, const void *b)
{
	uint32_t first = (*(tsdl_diagnostic *const *)a)->span.begin;
	uint32_t second = (*(tsdl_diagnostic *const *)b)->span.begin;

	return (first > second) - (first < second);
}

void diagnostics_sort(tsdl_diagnostics *list)
{
	g_ptr_array_sort(list->items, compare_places);
}

size_t tsdl_diagnostics_count(const tsdl_diagnostics *list)
{
	return list ? list->items->len : 0;
}

const tsdl_diagnostic *tsdl_diagnostics_at(const tsdl_diagnostics *list, size_t index)
{
	return list && index < list->items->len ? list->items->pdata[index] : NULL;
}

void tsdl_diagnostics_free(tsdl_diagnostics *list)
{
	if (!list)
		return;
	g_ptr_array_unref(list->items);
	diagnostic_free(list->overflow);
	g_free(list);
}
