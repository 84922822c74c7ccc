/* The timeline's tracks and groups as Perfetto's tracks, threads and processes. */
#ifndef EXPORT_TIMELINE_PERFETTO_DESCRIPTORS_H
#define EXPORT_TIMELINE_PERFETTO_DESCRIPTORS_H

#include "export/timeline/encoder.h"
#include "export/timeline/perfetto/kernel.h"

struct descriptors {
	struct sequence *sequence;
	const struct kernel *kernel;
	GPtrArray *tracks, *groups; /* their states, by index */
	uint64_t last_uuid;
};

void descriptors_init(struct descriptors *descriptors, struct sequence *sequence,
		      const struct kernel *kernel);
void descriptors_clear(struct descriptors *descriptors);

/* These describe a track on its first use, so no packet may be open. */
uint64_t uuid_of_track(struct descriptors *descriptors, const struct track *track, int64_t time);
/* A track beside the span's own, on which nothing else lies during the span. */
uint64_t uuid_beside_track(struct descriptors *descriptors, const struct span *span);

/* At the end, when names are final. A name may be NULL. */
void name_track(struct descriptors *descriptors, const struct track *track, const char *name);
void name_group(struct descriptors *descriptors, const struct track *track, const char *name);

#endif
