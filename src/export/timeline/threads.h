/* Decides on which track an event goes, and follows the scheduler to know. */
#ifndef EXPORT_TIMELINE_THREADS_H
#define EXPORT_TIMELINE_THREADS_H

#include "export/timeline/clues.h"
#include "export/timeline/timeline.h"

struct threads {
	struct timeline *timeline;
	GHashTable *entries;  /* threads, processes, CPUs and lanes */
	GHashTable *machines; /* by host name */
	GPtrArray *traces;    /* by index */
	struct arena arena;
	struct buffer scratch;
};

void threads_init(struct threads *threads, struct timeline *timeline);

void threads_clear(struct threads *threads);

/* Also takes note of what the event says about threads, and draws the CPUs' tracks. */
struct track *threads_place(struct threads *threads, const struct clues *clues,
			    const tsdl_event *event, int64_t time);

#endif
