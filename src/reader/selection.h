/* Which events the caller wants, and which segments of each stream can hold them. */
#ifndef READER_SELECTION_H
#define READER_SELECTION_H

#include "filter/filter.h"
#include "reader/catalog.h"

/* Both ends are included. These times are those of the clocks, before the origin is subtracted. */
struct time_window {
	int64_t begin, end;
};

#define ALL_TIME ((struct time_window){ INT64_MIN, INT64_MAX })

struct selection {
	GPtrArray *globs, *excluded; /* struct glob */
	struct filter *filter;       /* or NULL */
	GByteArray *classes; /* by index: whether it is selected; empty without those three */
	bool lists_classes;  /* `classes` is given instead, and complete */
	struct time_window window;
	int64_t seek_time;
	bool resyncs; /* the events of streams without packets are searched for */
	bool intersects;
	size_t partition, partition_count;
};

/* What to read of one stream. */
struct stream_plan {
	const tsdl_stream *stream;
	guint first, end; /* segments */
	struct time_window window;
};

void selection_init(struct selection *selection);
void selection_clear(struct selection *selection);
/* To `globs` or `excluded`. */
void selection_add_glob(GPtrArray *list, const char *text, const struct catalog *catalog);
/* By the globs alone. */
bool selection_names(const struct selection *selection, const tsdl_event_class *event_class);
/* False also if the filter lets no event of the class pass. */
bool selection_matches(const struct selection *selection, const tsdl_event_class *event_class);
/* Appends a line for each glob and each expression. */
void selection_describe_events(const struct selection *selection, GString *out);
/* Extends `classes` to the classes that the catalog has gained. */
void selection_update(struct selection *selection, const struct catalog *catalog);
/* A plan for each stream of the catalog, by its index. */
GArray *selection_plan(const struct selection *selection, const struct catalog *catalog);
/* Warns of globs that match nothing, and of windows outside the traces. */
void selection_check(const struct selection *selection, struct catalog *catalog);
tsdl_diagnostic *selection_warn_of_window(const struct catalog *catalog);

static inline bool selection_judges_classes(const struct selection *selection)
{
	return selection->globs->len || selection->excluded->len || selection->filter ||
	       selection->lists_classes;
}

static inline bool window_is_all_time(struct time_window window)
{
	return window.begin == INT64_MIN && window.end == INT64_MAX;
}

#endif
