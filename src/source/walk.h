/* The one search for traces and event logs below a folder, for the reader and for lint. */
#ifndef SOURCE_WALK_H
#define SOURCE_WALK_H

#include <sys/stat.h>

#include "base/diagnostic.h"

struct walk_entry {
	char *path;
	const char *base; /* the last part of `path` */
	struct stat status;
};

/* What one folder holds. Hidden names are left out, and links are followed. */
struct listing {
	GArray *entries; /* the folders and regular files, by name, but for the metadata */
	bool has_metadata;
	GPtrArray *problems; /* a diagnostic for each thing that could not be looked at */
};

/*
 * `holds_streams` takes the folder for a trace even without metadata. While it `may_change`, what
 * vanishes is no problem.
 */
void listing_read(struct listing *listing, const char *folder, bool holds_streams, bool may_change);
void listing_clear(struct listing *listing);

static inline const struct walk_entry *listing_entry(const struct listing *listing, guint index)
{
	return &g_array_index(listing->entries, struct walk_entry, index);
}

/* Whether the search goes on in this entry: it is a folder, but not a trace's index. */
bool listing_leads_on(const struct listing *listing, const struct walk_entry *entry);
/* Whether a file in a folder without metadata starts as CTF packets do. */
bool starts_like_stream(const char *path);
tsdl_diagnostic *explain_missing_metadata(const char *folder, const char *stream_name);
/* Tells files and folders apart whatever their paths, so that links cannot lead in circles. */
char *identity_on_disk(const struct stat *status);

/* The paths of all trace folders and event logs. What is skipped is told in `diagnostics`. */
GPtrArray *walk_find_traces(const char *folder, tsdl_diagnostics *diagnostics);

#endif
