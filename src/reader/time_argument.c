/* Times as people write them. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tsdl/times.h>

#include "reader/reader.h"

#define SECONDS_PER_DAY INT64_C(86400)

struct time_argument {
	enum {
		TIME_AS_PRINTED,
		TIME_OF_DAY,
		TIME_WITH_DATE
	} kind;
	int64_t ns; /* all of it if AS_PRINTED, otherwise the fraction of the second */
	int year, month, day, hour, minute, second;
};

static GMatchInfo *match(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex =
		g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
	GMatchInfo *groups;

	if (g_regex_match(regex, text, 0, &groups))
		return groups;
	g_match_info_unref(groups);
	return NULL;
}

/* An absent group is 0, and one too large is INT64_MAX. */
static int64_t number_in(const GMatchInfo *groups, int group)
{
	g_autofree char *digits = g_match_info_fetch(groups, group);

	return digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

static int64_t fraction_in(const GMatchInfo *groups, int group)
{
	g_autofree char *digits = g_match_info_fetch(groups, group);
	int64_t ns = number_in(groups, group);

	for (size_t length = digits ? strlen(digits) : 9; length < 9; length++)
		ns *= 10;
	return ns;
}

static bool join(int64_t seconds, int64_t fraction, int64_t *ns)
{
	return !__builtin_mul_overflow(seconds, NS_PER_SECOND, ns) &&
	       !__builtin_add_overflow(*ns, fraction, ns);
}

static bool parse_calendar_time(const char *text, struct time_argument *time)
{
	g_autoptr(GMatchInfo) groups =
		match("^(?=.)(?:(\\d{4})-(\\d\\d)-(\\d\\d)(?:[ "
		      "T](?=.)|$))?(?:(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)?)?$",
		      text);

	if (!groups)
		return false;
	*time = (struct time_argument){
		.kind = strchr(text, '-') ? TIME_WITH_DATE : TIME_OF_DAY,
		.year = (int)number_in(groups, 1),
		.month = (int)number_in(groups, 2),
		.day = (int)number_in(groups, 3),
		.hour = (int)number_in(groups, 4),
		.minute = (int)number_in(groups, 5),
		.second = (int)number_in(groups, 6),
		.ns = fraction_in(groups, 7),
	};
	return time->hour < 24 && time->minute < 60 && time->second <= 60 &&
	       (time->kind == TIME_OF_DAY || g_date_valid_dmy(time->day, time->month, time->year));
}

static bool parse_time(const char *text, struct time_argument *time)
{
	g_autoptr(GMatchInfo) groups = match("^-?(\\d+)(?:\\.(\\d{1,9}))?$", text);
	int sign = *text == '-' ? -1 : 1;
	gint64 ns;

	*time = (struct time_argument){ .kind = TIME_AS_PRINTED };
	if (groups)
		return join(sign * number_in(groups, 1), sign * fraction_in(groups, 2), &time->ns);
	if (!g_str_has_suffix(text, "ns"))
		return parse_calendar_time(text, time);
	g_autofree char *digits = g_strndup(text, strlen(text) - 2);

	if (!g_ascii_string_to_signed(digits, 10, INT64_MIN, INT64_MAX, &ns, NULL))
		return false;
	time->ns = ns;
	return true;
}

/* By the rules with which times are printed: the C library's, as far as its time_t goes. */
static bool show_on_clock(int64_t seconds, bool is_utc, struct time_argument *shown)
{
	time_t narrow = (time_t)seconds;
	struct tm parts;

	if (narrow != seconds) {
		g_autoptr(GDateTime) date = is_utc ? g_date_time_new_from_unix_utc(seconds)
						   : g_date_time_new_from_unix_local(seconds);

		if (!date)
			return false;
		g_date_time_get_ymd(date, &shown->year, &shown->month, &shown->day);
		shown->hour = g_date_time_get_hour(date);
		shown->minute = g_date_time_get_minute(date);
		shown->second = g_date_time_get_second(date);
		return true;
	}
	if (!(is_utc ? gmtime_r(&narrow, &parts) : localtime_r(&narrow, &parts)))
		return false;
	*shown = (struct time_argument){ .year = parts.tm_year + 1900,
					 .month = parts.tm_mon + 1,
					 .day = parts.tm_mday,
					 .hour = parts.tm_hour,
					 .minute = parts.tm_min,
					 .second = parts.tm_sec };
	return true;
}

/* The seconds since 1970 if every day had 86,400 and there were no zones. */
static int64_t plain_seconds(const struct time_argument *time)
{
	const int64_t day_of_1970 = 719163;
	GDate date;

	g_date_clear(&date, 1);
	g_date_set_dmy(&date, time->day, time->month, time->year);
	return (g_date_get_julian(&date) - day_of_1970) * SECONDS_PER_DAY +
	       (time->hour * 60 + time->minute) * 60 + time->second;
}

static int64_t clock_reading(int64_t seconds, bool is_utc)
{
	struct time_argument shown;

	return show_on_clock(seconds, is_utc, &shown) && shown.year > 0 ? plain_seconds(&shown)
									: seconds;
}

static bool clock_shows(int64_t seconds, bool is_utc, const struct time_argument *time)
{
	struct time_argument shown;

	return show_on_clock(seconds, is_utc, &shown) && shown.second == time->second &&
	       plain_seconds(&shown) == plain_seconds(time);
}

/* For a time that the clocks skip: the moment at which they do. */
static int64_t find_jump(int64_t before, int64_t after, bool is_utc, int64_t reading)
{
	while (before < after) {
		int64_t middle = before + (after - before) / 2;

		if (clock_reading(middle, is_utc) < reading)
			before = middle + 1;
		else
			after = middle;
	}
	return before;
}

/*
 * `day_of` is any time of the day on which a TIME_OF_DAY lies. `first` and `last` differ in the
 * hour that comes twice when the clocks go back.
 */
static bool resolve_time(const struct time_argument *given, bool is_utc, int64_t day_of,
			 int64_t *first, int64_t *last)
{
	struct time_argument time = *given, day = *given;

	tzset();
	if (time.kind == TIME_OF_DAY &&
	    !show_on_clock(day_of / NS_PER_SECOND - (day_of % NS_PER_SECOND < 0), is_utc, &day))
		return false;
	time.year = day.year;
	time.month = day.month;
	time.day = day.day;

	/* The zone has the offset of the day before, or that of the day after. */
	int64_t reading = plain_seconds(&time);
	int64_t before = reading - SECONDS_PER_DAY, after = reading + SECONDS_PER_DAY;
	int64_t by_old = reading - (clock_reading(before, is_utc) - before);
	int64_t by_new = reading - (clock_reading(after, is_utc) - after);
	bool old_fits = clock_shows(by_old, is_utc, &time),
	     new_fits = clock_shows(by_new, is_utc, &time);

	if (old_fits || new_fits)
		return join(old_fits ? by_old : by_new, time.ns, first) &&
		       join(new_fits ? by_new : by_old, time.ns, last);
	int64_t jump = find_jump(before, after, is_utc, reading);

	return time.second < 60 && join(jump, 0, first) && join(jump, 0, last);
}

/* Takes the one of two moments that lies in the trace, if only one does. */
static void choose_occurrence(tsdl_reader *reader, tsdl_parsed_time *time)
{
	int64_t begin, end, first = time->ns, last = time->other_ns;

	if (!tsdl_reader_time_range(reader, &begin, &end) || reader->catalog.is_following) {
		end = INT64_MAX;
		if (!tsdl_reader_first_time(reader, &begin))
			begin = INT64_MIN;
	}
	if (last > end && first >= begin)
		time->other_ns = first;
	else if (first < begin && last <= end &&
		 (end != INT64_MAX || last - begin < (last - first) / 2))
		time->ns = last;
}

bool tsdl_reader_parse_time(tsdl_reader *reader, const char *text, bool utc, tsdl_parsed_time *time,
			    tsdl_error **error)
{
	struct time_argument given;
	int64_t day = 0, end;

	if (!text || !parse_time(text, &given))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 "a time is [YYYY-MM-DD ]hh:mm[:ss[.nnnnnnnnn]], "
				 "seconds[.nnnnnnnnn] or nanoseconds as in 123ns, not '%s'",
				 text ? text : "");
	*time = (tsdl_parsed_time){ given.ns, given.ns, given.kind != TIME_AS_PRINTED };
	if (!time->is_calendar || !reader)
		return true;
	if (given.kind == TIME_OF_DAY && !tsdl_reader_time_range(reader, &day, &end) &&
	    !tsdl_reader_first_time(reader, &day))
		day = 0;
	if (!resolve_time(&given, utc, day, &time->ns, &time->other_ns))
		return error_set(error, CHECK_BAD_ARGUMENT, NULL,
				 given.second == 60
					 ? "'%s' is no leap second of this time zone"
					 : "'%s' is beyond the times that a trace can have",
				 text);
	if (time->ns != time->other_ns)
		choose_occurrence(reader, time);
	return true;
}
