/* What `tsdl info` learns by reading the traces, and its two ways of showing it. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "tools/cli/cli.h"

struct name_count {
	const char *name; /* NULL for classes without one */
	uint64_t count;
};

struct summary {
	const tsdl_reader *reader;
	tsdl_summary *found;
	GArray *names; /* the most frequent first */
};

/* For `names`. */
GArray *count_names(const tsdl_reader *reader, const tsdl_summary *found);

void summary_as_text(GString *out, const struct summary *summary, bool is_utc, bool is_relative);
void summary_as_json(GString *out, const struct summary *summary);
/* 8-4-4-4-12, or NULL. Free it with g_free(). */
char *format_uuid(const tsdl_metadata *metadata);

/* An environment entry in decimal, or NULL if it is no integer. Free it with g_free(). */
char *format_integer(const tsdl_attribute *entry);

#endif
