/* Times as people write them, and as the command's --begin and --end take them. */
#ifndef TSDL_TIMES_H
#define TSDL_TIMES_H

#include <tsdl/reader.h>

TSDL_BEGIN_DECLS

typedef struct tsdl_parsed_time {
	int64_t ns;
	/* As `ns`, unless clocks that went back showed it twice and the trace does not decide. */
	int64_t other_ns;
	/* It names a moment since 1970, so it does not count from the reader's time origin. */
	bool is_calendar;
} tsdl_parsed_time;

/*
 * Parses "[YYYY-MM-DD ]hh:mm[:ss[.nnnnnnnnn]]", a date, "seconds[.nnnnnnnnn]" or "123ns". A time of
 * day lies on the day on which the reader's traces begin. Dates and times of day are local unless
 * `utc` is set. Call it before setting a time origin. With a NULL reader it only checks the form.
 */
TSDL_API bool tsdl_reader_parse_time(tsdl_reader *reader, const char *text, bool utc,
				     tsdl_parsed_time *time, tsdl_error **error);

TSDL_END_DECLS

#endif
