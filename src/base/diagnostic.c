#include "base/diagnostic.h"

#include <string.h>

#include "strings/quote.h"

/* A source line is shown from this many bytes before the span to this many after its start. */
enum {
	EXCERPT_BEFORE = 80,
	EXCERPT_AFTER = 100,
	LONGEST_MESSAGE = 1000
};

static tsdl_severity lint_severity(enum check check)
{
	switch (check_info(check)->class) {
	case CHECK_FATAL:
	case CHECK_TOLERATED:
		return TSDL_SEVERITY_ERROR;
	case CHECK_NOTE:
		return TSDL_SEVERITY_NOTE;
	default:
		return TSDL_SEVERITY_WARNING;
	}
}

tsdl_diagnostic *diagnostic_new_valist(enum check check, const char *file, const char *format,
				       va_list arguments)
{
	tsdl_diagnostic *diagnostic = g_new0(tsdl_diagnostic, 1);
	g_autofree char *raw = g_strdup_vprintf(format, arguments);
	GString *message = g_string_new(NULL);
	size_t length = strlen(raw);

	append_printable(message, raw, MIN(length, LONGEST_MESSAGE));
	if (length > LONGEST_MESSAGE)
		g_string_append(message, "...");
	diagnostic->check = check;
	diagnostic->severity = lint_severity(check);
	diagnostic->message = g_string_free(message, FALSE);
	diagnostic->file = g_strdup(file);
	diagnostic->offset = diagnostic->packet = NO_PLACE;
	return diagnostic;
}

tsdl_diagnostic *diagnostic_new(enum check check, const char *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tsdl_diagnostic *diagnostic = diagnostic_new_valist(check, file, format, arguments);
	va_end(arguments);
	return diagnostic;
}

tsdl_diagnostic *diagnostic_from_errno(enum check check, const char *file, const char *action,
				       int errno_value)
{
	tsdl_diagnostic *diagnostic =
		diagnostic_new(check, file, "cannot %s: %s", action, g_strerror(errno_value));

	diagnostic->errno_value = errno_value;
	return diagnostic;
}

static void add_note(tsdl_diagnostic *diagnostic, tsdl_diagnostic *note)
{
	if (!diagnostic->notes)
		diagnostic->notes = g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free);
	g_ptr_array_add(diagnostic->notes, note);
}

tsdl_diagnostic *diagnostic_copy(const tsdl_diagnostic *diagnostic)
{
	tsdl_diagnostic *copy = g_memdup2(diagnostic, sizeof *diagnostic);

	copy->message = g_strdup(diagnostic->message);
	copy->file = g_strdup(diagnostic->file);
	copy->excerpt = g_strdup(diagnostic->excerpt);
	copy->fix = g_strdup(diagnostic->fix);
	copy->event = g_strdup(diagnostic->event);
	copy->field = g_strdup(diagnostic->field);
	copy->notes = NULL;
	for (size_t i = 0; i < tsdl_diagnostic_note_count(diagnostic); i++)
		add_note(copy, diagnostic_copy(diagnostic->notes->pdata[i]));
	return copy;
}

void diagnostic_free(tsdl_diagnostic *diagnostic)
{
	if (!diagnostic)
		return;
	g_free(diagnostic->message);
	g_free(diagnostic->file);
	g_free(diagnostic->excerpt);
	g_free(diagnostic->fix);
	g_free(diagnostic->event);
	g_free(diagnostic->field);
	if (diagnostic->notes)
		g_ptr_array_unref(diagnostic->notes);
	g_free(diagnostic);
}

static bool ends_line(char byte)
{
	return byte == '\n' || byte == '\r';
}

static bool continues_character(char byte)
{
	return ((unsigned char)byte & 0xC0) == 0x80;
}

static uint32_t display_width(const char *text)
{
	uint32_t width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar character = g_utf8_get_char(text);

		width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
	}
	return width;
}

/* Appends source text with its tabs expanded, and returns the width of the whole line so far. */
static uint32_t append_source(GString *line, const char *text, const char *end)
{
	while (text < end) {
		const char *tab = memchr(text, '\t', end - text);

		append_printable(line, text, (tab ? tab : end) - text);
		if (!tab)
			break;
		g_string_append_len(line, "        ", 8 - display_width(line->str) % 8);
		text = tab + 1;
	}
	return display_width(line->str);
}

static void take_excerpt(tsdl_diagnostic *diagnostic, const struct source_text *source)
{
	const char *start = source->text + (g_str_has_prefix(source->text, "\xEF\xBB\xBF") ? 3 : 0);
	const char *end = source->text + source->length;
	const char *caret = source->text + diagnostic->begin.offset;
	const char *first = caret, *last = caret;
	GString *line = g_string_new(NULL);

	while (first > start && !ends_line(first[-1]) && caret - first < EXCERPT_BEFORE)
		first--;
	while (last < end && !ends_line(*last) && last - caret < EXCERPT_AFTER)
		last++;
	if (first > start && !ends_line(first[-1])) {
		g_string_append(line, "...");
		while (first < caret && continues_character(*first))
			first++;
	}
	while (last > caret && continues_character(*last))
		last--;

	const char *caret_end = CLAMP(source->text + diagnostic->end.offset, caret, last);

	diagnostic->caret_column = append_source(line, first, caret);
	diagnostic->caret_width = append_source(line, caret, caret_end) - diagnostic->caret_column;
	append_source(line, caret_end, last);
	if (last < end && !ends_line(*last))
		g_string_append(line, "...");
	g_free(diagnostic->excerpt);
	diagnostic->excerpt = g_string_free(line, FALSE);
}

void diagnostic_place(tsdl_diagnostic *diagnostic, struct source_text *source, tsdl_span span)
{
	diagnostic->span = span;
	diagnostic->begin = source_text_locate(source, span.begin);
	diagnostic->end = source_text_locate(source, MAX(span.begin, span.end));
	take_excerpt(diagnostic, source);
}

void diagnostic_add_note(tsdl_diagnostic *diagnostic, struct source_text *source, tsdl_span span,
			 const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tsdl_diagnostic *note =
		diagnostic_new_valist(diagnostic->check, source->name, format, arguments);
	va_end(arguments);
	note->severity = TSDL_SEVERITY_NOTE;
	diagnostic_place(note, source, span);
	add_note(diagnostic, note);
}

void diagnostic_set_fix(tsdl_diagnostic *diagnostic, const char *replacement)
{
	g_free(diagnostic->fix);
	diagnostic->fix = g_strdup(replacement);
}

const char *tsdl_severity_name(tsdl_severity severity)
{
	if (severity == TSDL_SEVERITY_ERROR)
		return "error";
	return severity == TSDL_SEVERITY_WARNING ? "warning" : "note";
}

tsdl_severity tsdl_diagnostic_severity(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->severity : 0;
}

const char *tsdl_diagnostic_check(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? check_info(diagnostic->check)->name : NULL;
}

const char *tsdl_diagnostic_message(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->message : NULL;
}

const char *tsdl_diagnostic_file(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->file : NULL;
}

const char *tsdl_diagnostic_fix(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->fix : NULL;
}

const char *tsdl_diagnostic_event(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->event : NULL;
}

const char *tsdl_diagnostic_field(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->field : NULL;
}

tsdl_span tsdl_diagnostic_span(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->span : (tsdl_span){ 0 };
}

uint32_t tsdl_diagnostic_line(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->begin.line : 0;
}

uint32_t tsdl_diagnostic_end_line(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->end.line : 0;
}

uint32_t tsdl_diagnostic_column(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->begin.column : 0;
}

uint32_t tsdl_diagnostic_end_column(const tsdl_diagnostic *diagnostic)
{
	return diagnostic ? diagnostic->end.column : 0;
}

size_t tsdl_diagnostic_note_count(const tsdl_diagnostic *diagnostic)
{
	return diagnostic && diagnostic->notes ? diagnostic->notes->len : 0;
}

const tsdl_diagnostic *tsdl_diagnostic_note(const tsdl_diagnostic *diagnostic, size_t index)
{
	return diagnostic && index < tsdl_diagnostic_note_count(diagnostic)
		       ? diagnostic->notes->pdata[index]
		       : NULL;
}

static bool get_place(uint64_t place, uint64_t *out)
{
	if (place != NO_PLACE)
		*out = place;
	return place != NO_PLACE;
}

bool tsdl_diagnostic_offset(const tsdl_diagnostic *diagnostic, uint64_t *offset)
{
	return diagnostic && get_place(diagnostic->offset, offset);
}

bool tsdl_diagnostic_packet(const tsdl_diagnostic *diagnostic, uint64_t *packet)
{
	return diagnostic && get_place(diagnostic->packet, packet);
}
