/* The time and the delta that start a line of text. */
#include <inttypes.h>
#include <time.h>

#include "base/digits.h"
#include "export/lines/text.h"

enum {
	TIME_ROOM = 256
};

static void put_opening(const struct line_writer *writer, struct buffer *out)
{
	if (writer->options.names & TSDL_TEXT_NAMES_HEADER)
		put_text_label(writer, out, "timestamp", COLOR_BOLD);
	else
		buffer_putc(out, '[');
	put_color(writer, out, COLOR_TIME);
}

static char *put_seconds(char *out, uint64_t ns)
{
	out = put_unsigned(out, ns / NS_PER_SECOND);
	*out++ = '.';
	return put_nine_digits(out, ns % NS_PER_SECOND);
}

static bool put_calendar_time(const struct line_writer *writer, struct buffer *out, int64_t ns)
{
	time_t seconds = (time_t)(ns / NS_PER_SECOND);
	struct tm parts;

	if (writer->options.time_style == TSDL_TIME_SECONDS || ns < 0)
		return false;
	if (seconds == ns / NS_PER_SECOND) {
		if (!(writer->options.utc ? gmtime_r(&seconds, &parts)
					  : localtime_r(&seconds, &parts)))
			return false;
	} else {
		/* A 32-bit time_t ends in 2038. */
		g_autoptr(GDateTime) date =
			(writer->options.utc ? g_date_time_new_from_unix_utc
					     : g_date_time_new_from_unix_local)(ns / NS_PER_SECOND);

		parts = (struct tm){ .tm_year = g_date_time_get_year(date) - 1900,
				     .tm_mon = g_date_time_get_month(date) - 1,
				     .tm_mday = g_date_time_get_day_of_month(date),
				     .tm_hour = g_date_time_get_hour(date),
				     .tm_min = g_date_time_get_minute(date),
				     .tm_sec = g_date_time_get_second(date) };
	}
	char *next = buffer_reserve(out, TIME_ROOM);

	if (writer->options.time_style == TSDL_TIME_DATE)
		next += strftime(next, TIME_ROOM / 2, "%Y-%m-%d ", &parts);
	next += strftime(next, TIME_ROOM / 4, "%H:%M:%S.", &parts);
	out->next = put_nine_digits(next, ns % NS_PER_SECOND);
	return true;
}

static NEVER_INLINE void put_new_second(struct line_writer *writer, struct buffer *out, int64_t ns)
{
	struct time_prefix *prefix = &writer->time_prefix;
	struct buffer text;

	buffer_init(&text, NULL, (size_t)2 * TIME_ROOM);
	put_opening(writer, &text);
	if (!put_calendar_time(writer, &text, ns)) {
		buffer_puts(&text, ns < 0 ? "-" : "");
		text.next = put_seconds(text.next, ns < 0 ? -(uint64_t)ns : (uint64_t)ns);
	}
	if (ns >= 0) {
		*prefix = (struct time_prefix){ .begin = ns - ns % NS_PER_SECOND,
						.span = NS_PER_SECOND,
						.length = buffer_size(&text) - 9 };
		memcpy(prefix->text, text.begin, prefix->length);
	}
	buffer_put(out, text.begin, buffer_size(&text));
	buffer_clear(&text);
}

static void put_padded(struct buffer *out, uint64_t value, int width)
{
	char *next = buffer_reserve(out, DIGITS_ROOM);

	out->next += g_snprintf(next, DIGITS_ROOM, "%0*" PRIu64, width, value);
}

static void put_delta(const struct line_writer *writer, struct buffer *out, const tsdl_event *event,
		      bool has_time, int64_t ns)
{
	bool in_cycles = writer->options.time_style == TSDL_TIME_CYCLES;
	bool is_back = in_cycles ? event->cycles < writer->last.cycles : ns < writer->last.ns;
	uint64_t delta = in_cycles ? event->cycles - writer->last.cycles
				   : (uint64_t)ns - (uint64_t)writer->last.ns;

	if (!writer->last.exists || !has_time) {
		buffer_puts(out, in_cycles ? "+????????????" : "+?.?????????");
		return;
	}
	buffer_putc(out, is_back ? '-' : '+');
	if (in_cycles)
		put_padded(out, is_back ? -delta : delta, 12);
	else
		out->next = put_seconds(buffer_reserve(out, TIME_ROOM), is_back ? -delta : delta);
}

static void put_any_time(struct line_writer *writer, struct buffer *out, const tsdl_event *event,
			 bool has_time, int64_t ns)
{
	const struct time_prefix *prefix = &writer->time_prefix;
	bool is_labelled = writer->options.names & TSDL_TEXT_NAMES_HEADER;

	if (writer->options.time_style == TSDL_TIME_CYCLES) {
		put_opening(writer, out);
		put_padded(out, event->cycles, 20);
	} else if (!has_time) {
		put_opening(writer, out);
		buffer_puts(out, "??:??:??.?????????");
	} else if (ns >= prefix->begin && (uint64_t)(ns - prefix->begin) < prefix->span) {
		buffer_put(out, prefix->text, prefix->length);
		out->next = put_nine_digits(buffer_reserve(out, DIGITS_ROOM),
					    (uint32_t)(ns - prefix->begin));
	} else {
		put_new_second(writer, out, ns);
	}
	put_color(writer, out, COLOR_RESET);
	buffer_puts(out, is_labelled ? "" : "] ");
	if (writer->options.no_delta)
		return;
	buffer_puts(out, is_labelled ? ", " : "(");
	if (is_labelled)
		put_text_label(writer, out, "delta", COLOR_BOLD);
	put_delta(writer, out, event, has_time, ns);
	buffer_puts(out, is_labelled ? "" : ") ");
}

static NEVER_INLINE void put_unusual_time(struct line_writer *writer, struct buffer *out,
					  const tsdl_event *event)
{
	int64_t ns = 0;
	bool has_time = event_time(event, &ns);

	if (event->packet->program->time.clock)
		put_any_time(writer, out, event, has_time, ns);
	if (has_time)
		writer->last = (struct last_time){ true, ns, event->cycles };
}

void put_text_time(struct line_writer *writer, struct buffer *out, const tsdl_event *event)
{
	const struct time_prefix *prefix = &writer->time_prefix;
	char *next = out->next;
	int64_t ns;

	if (G_UNLIKELY(!writer->has_plain_times || !event_time(event, &ns) || ns < 0 ||
		       (uint64_t)ns - (uint64_t)prefix->begin >= prefix->span ||
		       (uint64_t)ns - (uint64_t)writer->last.ns >= NS_PER_SECOND ||
		       out->end - next < TIME_ROOM)) {
		put_unusual_time(writer, out, event);
		return;
	}
	uint32_t delta = (uint32_t)(ns - writer->last.ns);

	writer->last.ns = ns;
	memcpy(next, prefix->text, DIGITS_ROOM);
	next = put_nine_digits(next + prefix->length, (uint32_t)(ns - prefix->begin));
	memcpy(next, "] (+0.0", 8);
	next = put_nine_digits(next + 6, delta);
	memcpy(next, ") ", 3);
	out->next = next + 2;
}
