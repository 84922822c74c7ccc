/* Overlapping snapshots hold the same packets, though one may be cut, damaged or not closed yet. */
#ifndef SOURCE_COPIES_H
#define SOURCE_COPIES_H

#include "source/segment.h"

/* Whether the events of one's first packet start as those of the other's do. */
bool segments_start_alike(const struct segment_scan *scan, const struct segment *a,
			  const struct segment *b);
/* Of two segments of one packet each, with one begin time and number: the fuller one if they are
 * copies, otherwise NULL. */
const struct segment *fuller_copy(const struct segment_scan *scan, const struct segment *a,
				  const struct segment *b);

#endif
