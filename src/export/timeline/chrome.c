/*
 * The timeline as Trace Event JSON. Slices are written whole ("X"): viewers pair "B" and "E" by
 * position alone, so one lost event would shift all the others.
 */
#include <inttypes.h>

#include "base/digits.h"
#include "base/real_digits.h"
#include "decode/annotation.h"
#include "export/escape.h"
#include "export/lines/json_value.h"
#include "export/tables/cells.h"
#include "export/timeline/timeline.h"

enum {
	OUTPUT_CAPACITY = 1 << 18
};

struct chrome {
	struct timeline_encoder encoder;
	struct buffer out, text, value;
	bool has_events;
	uint64_t overlap_count;
};

/* The "name", "cat" and "args" of a trace event. The braces of "args" are left open. */
struct kept_mark {
	size_t length;
	char text[];
};

static bool survives_double(const char *digits, size_t length)
{
	static const char most[] = "9007199254740992";

	return length < sizeof most - 1 ||
	       (length == sizeof most - 1 && memcmp(digits, most, length) <= 0);
}

static size_t json_string_length(const char *text)
{
	size_t length = 1;

	while (text[length] != '"')
		length += text[length] == '\\' ? 2 : 1;
	return length + 1;
}

/* Copies JSON, and quotes the integers that JavaScript would round, such as kernel addresses. */
static void put_exact_json(struct buffer *out, const char *text, size_t length)
{
	for (const char *end = text + length; text < end;) {
		size_t size = *text == '"' ? json_string_length(text) : 1;
		bool is_integer = *text == '-' || g_ascii_isdigit(*text);
		bool is_negative = *text == '-';

		for (bool is_number = is_integer; is_number && text + size < end;
		     size += is_number) {
			is_number = g_ascii_isdigit(text[size]) || strchr(".eE+-", text[size]);
			is_integer &= !is_number || g_ascii_isdigit(text[size]);
		}
		if (is_integer && !survives_double(text + is_negative, size - is_negative))
			put_json_string(out, text, size);
		else
			buffer_put(out, text, size);
		text += size;
	}
}

static void put_argument_value(struct chrome *chrome, struct buffer *out, const tsdl_field *field)
{
	if (field->kind == TSDL_KIND_STRING || (field->type->bits && field->type->bits <= 32)) {
		put_json_value(out, field);
		return;
	}
	put_json_value(buffer_reuse(&chrome->value), field);
	if (chrome->value.errno_value)
		chrome->out.errno_value = chrome->value.errno_value;
	else
		put_exact_json(out, chrome->value.begin, buffer_size(&chrome->value));
}

/* The payload's members go by their own names, and the others by their paths. */
static void put_argument_name(struct buffer *out, bool *is_first, const char *prefix,
			      tsdl_scope scope, const char *name)
{
	buffer_puts(out, *is_first ? "\"" : ",\"");
	*is_first = false;
	buffer_puts(out, prefix);
	if (scope != TSDL_SCOPE_PAYLOAD) {
		buffer_puts(out, tsdl_scope_name(scope));
		buffer_putc(out, '.');
	}
	put_escaped(out, name, strlen(name), ESCAPE_JSON);
	buffer_puts(out, "\":");
}

static void put_symbol_parts(struct buffer *out, const struct symbol *symbol)
{
	for (int part = 0; part < SYMBOL_PARTS; part++) {
		tsdl_text text = symbol_text(symbol, part);

		buffer_putc(out, part ? ',' : '{');
		put_json_name(out, symbol_part_names[part]);
		buffer_putc(out, ':');
		put_json_string(out, text.bytes, text.length);
	}
	buffer_putc(out, '}');
}

static void put_arguments(struct chrome *chrome, struct buffer *out, bool is_first,
			  const tsdl_event *event, const char *prefix)
{
	const struct row_symbols *symbols = event->computed->symbols;

	for (int scope = TSDL_SCOPE_PAYLOAD; scope >= FIRST_SHOWN_SCOPE; scope--) {
		tsdl_field root = tsdl_event_scope(event, scope);

		for (tsdl_field field = tsdl_field_child(&root, 0); field.type;
		     tsdl_field_next(&root, &field)) {
			if (type_is_only_roles(field.type))
				continue;
			put_argument_name(out, &is_first, prefix, scope, field.name);
			put_argument_value(chrome, out, &field);
		}
	}
	for (size_t i = 0; symbols && i < symbols->annotations->count; i++) {
		const struct annotation *annotation = &symbols->annotations->items[i];

		if (!symbol_text(symbols->values[i], SYMBOL_BIN).length)
			continue;
		put_argument_name(out, &is_first, prefix, annotation->scope, annotation->name);
		put_symbol_parts(out, symbols->values[i]);
	}
}

static void put_count(struct buffer *out, const char *key, uint64_t value)
{
	buffer_puts(out, key);
	out->next = put_unsigned(buffer_reserve(out, DIGITS_ROOM), value);
}

static void put_microseconds(struct buffer *out, uint64_t ns)
{
	char *at = put_unsigned(buffer_reserve(out, DIGITS_ROOM + 4), ns / 1000);

	*at++ = '.';
	for (unsigned unit = 100; unit; unit /= 10)
		*at++ = (char)('0' + ns % 1000 / unit % 10);
	out->next = at;
}

static void put_head(struct chrome *chrome, char phase, const struct track *track, int64_t time)
{
	struct buffer *out = &chrome->out;

	buffer_puts(out, chrome->has_events ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
	chrome->has_events = true;
	buffer_putc(out, phase);
	put_count(out, "\",\"pid\":", track->group->id);
	put_count(out, ",\"tid\":", track->id);
	buffer_puts(out, ",\"ts\":");
	put_microseconds(out, time);
}

/* Of the two phases for an instant, "I" is the one that DevTools knows too. */
static void put_instant_head(struct chrome *chrome, const struct track *track, int64_t time)
{
	put_head(chrome, 'I', track, time);
	buffer_puts(&chrome->out, ",\"s\":\"t\"");
}

/*
 * DevTools adds `ts` and `dur` as doubles, and drops a slice that then overlaps another by a
 * rounding error. For slices that touch, digits far below a nanosecond make the sum come out right.
 */
static void put_whole_head(struct chrome *chrome, const struct span *span)
{
	struct buffer *out = &chrome->out;
	uint64_t ns = duration_between(span->begin, span->end);
	double from = (double)span->begin / 1000, to = (double)span->end / 1000;
	double duration = (double)ns / 1000, sum = from + duration;

	put_head(chrome, 'X', span->track, span->begin);
	buffer_puts(out, ",\"dur\":");
	if (span->may_touch && sum != to && span->end < LONGEST_EXACT_TIME)
		out->next = put_shortest_double(buffer_reserve(out, REAL_ROOM), to - from);
	else
		put_microseconds(out, ns);
}

static void put_note(struct buffer *out, const struct note *note, bool is_first)
{
	char digits[DIGITS_ROOM + 1];

	buffer_puts(out, is_first ? "" : ",");
	put_json_name(out, note->name);
	buffer_putc(out, ':');
	if (note->text)
		put_json_name(out, note->text);
	else
		put_exact_json(out, digits, put_signed(digits, note->number) - digits);
}

static void put_mark(struct chrome *chrome, struct buffer *out, const struct mark *mark)
{
	buffer_puts(out, ",\"name\":");
	put_json_string(out, mark->title.bytes, mark->title.length);
	buffer_puts(out, ",\"cat\":");
	put_json_string(out, mark->category.bytes, mark->category.length);
	buffer_puts(out, ",\"args\":{");
	for (size_t i = 0; i < mark->note_count; i++)
		put_note(out, &mark->notes[i], !i);
	if (mark->event)
		put_arguments(chrome, out, !mark->note_count, mark->event, "");
}

static void put_instant(struct timeline_encoder *encoder, const struct track *track, int64_t time,
			const struct mark *mark)
{
	struct chrome *chrome = (struct chrome *)encoder;

	put_instant_head(chrome, track, time);
	put_mark(chrome, &chrome->out, mark);
	buffer_puts(&chrome->out, "}}");
}

static struct kept_mark *keep_text(struct chrome *chrome)
{
	const struct buffer *text = &chrome->text;

	if (text->errno_value)
		chrome->out.errno_value = text->errno_value;

	struct kept_mark *kept = g_malloc(sizeof *kept + buffer_size(text));

	kept->length = buffer_size(text);
	memcpy(kept->text, text->begin, kept->length);
	return kept;
}

static void *keep_mark(struct timeline_encoder *encoder, const struct mark *mark)
{
	struct chrome *chrome = (struct chrome *)encoder;

	put_mark(chrome, buffer_reuse(&chrome->text), mark);
	return keep_text(chrome);
}

static void close_arguments(struct buffer *out, const struct span *span, bool is_first)
{
	if (span->shape == SPAN_UNFINISHED)
		buffer_puts(out, is_first ? "\"unfinished\":true" : ",\"unfinished\":true");
	buffer_puts(out, "}}");
}

static void put_tail(struct chrome *chrome, const struct span *span, const struct kept_mark *mark,
		     const tsdl_event *end)
{
	bool is_first = mark->length && mark->text[mark->length - 1] == '{';

	buffer_put(&chrome->out, mark->text, mark->length);
	if (end)
		put_arguments(chrome, &chrome->out, is_first, end, "end.");
	close_arguments(&chrome->out, span, is_first);
}

static void put_overlap_head(struct chrome *chrome, char phase, const struct track *track,
			     int64_t time)
{
	put_head(chrome, phase, track, time);
	put_count(&chrome->out, ",\"id2\":{\"local\":\"", chrome->overlap_count);
	buffer_puts(&chrome->out, "\"}");
}

static void put_slice(struct timeline_encoder *encoder, const struct span *span, const void *mark,
		      const tsdl_event *end)
{
	struct chrome *chrome = (struct chrome *)encoder;

	if (span->is_aside) {
		/* It becomes an asynchronous slice of the process. */
		chrome->overlap_count++;
		put_overlap_head(chrome, 'b', span->track, span->begin);
		put_tail(chrome, span, mark, end);
		put_overlap_head(chrome, 'e', span->track, span->end);
	} else if (span->shape == SPAN_INSTANT) {
		put_instant_head(chrome, span->track, span->begin);
	} else {
		put_whole_head(chrome, span);
	}
	put_tail(chrome, span, mark, end);
}

static void put_run(struct timeline_encoder *encoder, const struct span *span,
		    const struct mention *thread)
{
	struct chrome *chrome = (struct chrome *)encoder;
	g_autofree char *numbered =
		thread->name ? NULL : g_strdup_printf("thread %" PRIu64, thread->thread->tid);
	struct buffer *text = buffer_reuse(&chrome->text);

	buffer_puts(text, ",\"name\":");
	put_json_name(text, numbered ? numbered : thread->name);
	put_count(text, ",\"cat\":\"sched\",\"args\":{\"tid\":", thread->thread->tid);

	g_autofree struct kept_mark *mark = keep_text(chrome);

	put_slice(encoder, span, mark, NULL);
}

static void put_sample(struct timeline_encoder *encoder, const struct track *track, int64_t time,
		       const tsdl_cell *value)
{
	struct chrome *chrome = (struct chrome *)encoder;
	struct buffer *out = &chrome->out;

	put_head(chrome, 'C', track, time);
	buffer_puts(out, ",\"name\":");
	put_json_name(out, track->name);
	buffer_puts(out, ",\"cat\":\"counter\",\"args\":{\"value\":");

	char *at = buffer_reserve(out, REAL_ROOM + DIGITS_ROOM);

	out->next = value->kind == TSDL_CELL_REAL       ? put_shortest_double(at, value->as.real)
		    : value->kind == TSDL_CELL_NEGATIVE ? put_signed(at, value->as.sint)
							: put_unsigned(at, value->as.uint);
	buffer_puts(out, "}}");
}

static void put_name(struct chrome *chrome, const char *what, const struct track *track,
		     const char *name)
{
	if (!name)
		return;
	put_head(chrome, 'M', track, 0);
	buffer_puts(&chrome->out, ",\"cat\":\"__metadata\",\"name\":");
	put_json_name(&chrome->out, what);
	buffer_puts(&chrome->out, ",\"args\":{\"name\":");
	put_json_name(&chrome->out, name);
	buffer_puts(&chrome->out, "}}");
}

static void describe_group(struct timeline_encoder *encoder, const struct track *track,
			   const char *name)
{
	put_name((struct chrome *)encoder, "process_name", track, name);
}

static void describe_track(struct timeline_encoder *encoder, const struct track *track,
			   const char *name)
{
	if (!track->is_counter)
		put_name((struct chrome *)encoder, "thread_name", track, name);
}

static void finish(struct timeline_encoder *encoder, int64_t origin)
{
	struct buffer *out = encoder->out;

	buffer_puts(out, "\n],\"otherData\":{\"time_origin_ns\":\"");
	out->next = put_signed(buffer_reserve(out, DIGITS_ROOM + 1), origin);
	buffer_puts(out, "\"}}\n");
}

bool tsdl_export_chrome(tsdl_reader *reader, const tsdl_chrome_options *options,
			const tsdl_sink *sink, tsdl_error **error)
{
	struct chrome chrome = { .encoder = { .put_instant = put_instant,
					      .keep_mark = keep_mark,
					      .put_slice = put_slice,
					      .put_run = put_run,
					      .put_sample = put_sample,
					      .describe_group = describe_group,
					      .describe_track = describe_track,
					      .finish = finish,
					      .out = &chrome.out } };

	buffer_init(&chrome.out, sink, OUTPUT_CAPACITY);
	buffer_init(&chrome.text, NULL, 0);
	buffer_init(&chrome.value, NULL, 0);
	buffer_puts(&chrome.out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");

	bool is_sound = export_timeline(reader, options, &chrome.encoder, error);

	buffer_clear(&chrome.out);
	buffer_clear(&chrome.text);
	buffer_clear(&chrome.value);
	return is_sound;
}
