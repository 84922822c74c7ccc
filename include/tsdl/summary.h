/* What reading a trace to its end tells: numbers of events, packets and losses, and their times. */
#ifndef TSDL_SUMMARY_H
#define TSDL_SUMMARY_H

#include <tsdl/event.h>

TSDL_BEGIN_DECLS

typedef struct tsdl_summary tsdl_summary;

/* The library allocates totals, and may add members at their end. */
typedef struct tsdl_totals {
	uint64_t events, packets;
	uint64_t discarded_events, lost_packets;
	uint64_t losses; /* how many times events or packets were lost */
	bool has_times;
	int64_t first, last; /* the least and the greatest time of an event */
} tsdl_totals;

/*
 * Reads and checks the remaining selected events, as tsdl_reader_count() does. It sets `*summary`
 * even if it returns false. The summary is usable as long as the reader lives.
 */
TSDL_API bool tsdl_reader_summarize(tsdl_reader *reader, tsdl_summary **summary,
				    tsdl_error **error);
TSDL_API void tsdl_summary_free(tsdl_summary *summary);

/* Of one stream, or of all if `stream` is NULL. */
TSDL_API const tsdl_totals *tsdl_summary_totals(const tsdl_summary *summary,
						const tsdl_stream *stream);
TSDL_API uint64_t tsdl_summary_event_count(const tsdl_summary *summary,
					   const tsdl_event_class *event_class);
/* The first 10,000 losses in the order of reading, and their streams; NULL after the last. */
TSDL_API const tsdl_loss *tsdl_summary_loss(const tsdl_summary *summary, size_t index,
					    const tsdl_stream **stream);
/* All errors, and all other diagnostics: also those that the observer was spared. */
TSDL_API uint64_t tsdl_summary_error_count(const tsdl_summary *summary);
TSDL_API uint64_t tsdl_summary_warning_count(const tsdl_summary *summary);

TSDL_END_DECLS

#endif
