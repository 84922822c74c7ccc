#include "generate/generator.h"

#include <string.h>

#include "base/bounds.h"

enum {
	WORK_PER_STEP = 64
};

static struct source_text *source_of(struct generator *generator)
{
	return (struct source_text *)&generator->metadata->source;
}

void generator_refuse(struct generator *generator, tsdl_span span, const char *format, ...)
{
	va_list arguments;

	if (!generator->work_left ||
	    !g_hash_table_add(generator->refused_places, GUINT_TO_POINTER(span.begin)))
		return;
	va_start(arguments, format);
	g_autofree char *what = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	diagnostics_report(generator->refusals, CHECK_NOT_CONVERTIBLE, source_of(generator), span,
			   "a generated tracer cannot write %s", what);
}

bool generator_spend(struct generator *generator, uint64_t amount, tsdl_span span)
{
	amount += WORK_PER_STEP;
	if (generator->work_left && amount >= generator->work_left)
		diagnostics_report(generator->refusals, CHECK_LIMIT, source_of(generator), span,
				   "the tracer exceeds the limit of %" PRIu64 " MiB of code",
				   LIMIT_GENERATED_BYTES >> 20);
	generator->work_left -= MIN(amount, generator->work_left);
	return generator->work_left > 0;
}

void generator_charge(struct generator *generator, uint64_t amount)
{
	if (generator->work_left)
		generator->work_left -= MIN(amount, generator->work_left - 1);
}

const char *generator_text(struct generator *generator, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	generator_charge(generator, strlen(text));
	return arena_strdup(&generator->arena, text);
}

void template_set(struct generator *generator, const char *name, const char *value)
{
	g_hash_table_insert(generator->variables, (void *)name, (void *)value);
}

void template_set_flag(struct generator *generator, const char *name, bool is_set)
{
	template_set(generator, name, is_set ? name : NULL);
}

/* The value of the name that ends at `closer`. Moves `*text` past that. */
static const char *take_variable(struct generator *generator, const char **text, char closer)
{
	const char *end = strchr(*text, closer);
	g_autofree char *name = g_strndup(*text, (size_t)(end - *text));
	const char *value = g_hash_table_lookup(generator->variables, name);

	*text = end + 1;
	return value ? value : "";
}

void template_append(struct generator *generator, GString *out, const char *text)
{
	while (*text) {
		size_t line_start = out->len;
		bool is_wanted = true;

		while (*text == '[') {
			bool is_negated = text[1] == '!';

			text += 1 + is_negated;
			is_wanted &= !*take_variable(generator, &text, ']') == is_negated;
		}
		for (bool is_over = false; *text && !is_over;) {
			is_over = *text == '\n';
			if (*text == '$') {
				text += strlen("${");
				g_string_append(out, take_variable(generator, &text, '}'));
			} else {
				g_string_append_c(out, *text++);
			}
		}
		if (!is_wanted)
			g_string_truncate(out, line_start);
	}
}
