/* A change between two schemas as a diagnostic that points into both. */
#include "lint/compare.h"

/* Locating a place fills a cache in the source, which is safe among threads. */
static struct source_text *source_of(const struct side *side)
{
	return (struct source_text *)&side->metadata->source;
}

void report_change(struct comparison *comparison, enum check check, struct places places,
		   const char *format, ...)
{
	struct source_text *old = source_of(&comparison->old), *new = source_of(&comparison->new);
	struct memo_key key = { old->text + places.old.begin, new->text + places.new.begin, check };
	va_list arguments;

	comparison->break_count += check != CHECK_COMPATIBLE_CHANGE;
	if (!memo_put(comparison->reported, key, true))
		return;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	bool is_gone = !places.new.end &&places.old.end;
	tsdl_diagnostic *change =
		diagnostics_report(comparison->changes, check, is_gone ? old : new,
				   is_gone ? places.old : places.new, "%s", message);

	if (!is_gone && places.old.end)
		diagnostic_add_note(change, old, places.old, "the old declaration is here");
}

struct places heads_of(const struct comparison *comparison, tsdl_span old, tsdl_span new)
{
	return (struct places){ span_first_word(source_of(&comparison->old), old),
				span_first_word(source_of(&comparison->new), new) };
}
