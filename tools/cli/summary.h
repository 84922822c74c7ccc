/* What `tsdl info` learns by reading the traces, and its two ways of showing it. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "tools/cli/cli.h"

struct totals {
	uint64_t events, packets;
	uint64_t discarded_events, lost_packets;
	bool has_times;
	int64_t first, last;
};

struct stream_loss {
	const tsdl_stream *stream;
	tsdl_loss loss;
};

struct name_count {
	const char *name; /* NULL for classes without one */
	uint64_t count;
};

struct summary {
	const tsdl_reader *reader;
	struct totals all;
	GArray *streams; /* struct totals, by index */
	GArray *losses;  /* the first ones; the totals have them all */
	uint64_t loss_count;
	GArray *names; /* the most frequent first */
	uint64_t warnings, errors;
};

void summary_as_text(GString *out, const struct summary *summary, bool is_utc, bool is_relative);
void summary_as_json(GString *out, const struct summary *summary);
/* 8-4-4-4-12, or NULL. Free it with g_free(). */
char *format_uuid(const tsdl_metadata *metadata);

/* An environment entry in decimal, or NULL if it is no integer. Free it with g_free(). */
char *format_integer(const tsdl_attribute *entry);

static inline const struct totals *stream_totals(const struct summary *summary,
						 const tsdl_stream *stream)
{
	return &g_array_index(summary->streams, struct totals, tsdl_stream_index(stream));
}

#endif
