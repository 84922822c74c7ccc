/* The times of --begin, --end and --time-origin. */
#include <stdlib.h>
#include <string.h>

#include "tools/cli/reading.h"

#define NS_PER_SECOND INT64_C(1000000000)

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
	return time->hour < 24 && time->minute < 60 && time->second < 60 &&
	       (time->kind == TIME_OF_DAY || g_date_valid_dmy(time->day, time->month, time->year));
}

bool parse_time(const char *text, struct time_argument *time)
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

bool resolve_time(const struct time_argument *time, bool is_utc, int64_t day_of, int64_t *ns)
{
	g_autoptr(GTimeZone) zone = is_utc ? g_time_zone_new_utc() : g_time_zone_new_local();
	int year = time->year, month = time->month, day = time->day;

	if (time->kind == TIME_OF_DAY) {
		g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(
			day_of / NS_PER_SECOND - (day_of % NS_PER_SECOND < 0));
		g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);

		g_date_time_get_ymd(local, &year, &month, &day);
	}
	g_autoptr(GDateTime) moment =
		g_date_time_new(zone, year, month, day, time->hour, time->minute, time->second);

	return moment && join(g_date_time_to_unix(moment), time->ns, ns);
}
