/*
 * Slices: the time from an event that begins something to the event that ends it, on one thread.
 * docs/analysis.md tells which events make pairs.
 *
 *     tsdl_slices *slices = tsdl_slices_new(reader, NULL, 0, &error);
 *     for (const tsdl_slice *slice; slices && (slice = tsdl_slices_next(slices, &error));)
 *             printf("%s took %" PRIu64 " ns\n", slice->name, slice->duration);
 *     tsdl_slices_free(slices);
 */
#ifndef TSDL_SLICES_H
#define TSDL_SLICES_H

#include <tsdl/tables.h>
#include <tsdl/threads.h>

TSDL_BEGIN_DECLS

typedef struct tsdl_slices tsdl_slices;

typedef struct tsdl_slice {
	int64_t begin; /* as tsdl_event_time() */
	uint64_t duration;
	const char *name;   /* it and the thread's name live until tsdl_slices_free() */
	tsdl_thread thread; /* of its end */
	size_t depth;       /* the slices that were open around it when it began */
} tsdl_slice;

/*
 * Takes over the reading until it is freed, which must come before the reader is. `pairs` add to
 * those that the events' names make, and are copied.
 */
TSDL_API tsdl_slices *tsdl_slices_new(tsdl_reader *reader, const tsdl_slice_pair *pairs,
				      size_t pair_count, tsdl_error **error);
/*
 * The next selected slice in the order of their ends, which lives until the next call; NULL at the
 * end. It reports damage as tsdl_reader_next() does.
 */
TSDL_API const tsdl_slice *tsdl_slices_next(tsdl_slices *slices, tsdl_error **error);
/* Accepts NULL. */
TSDL_API void tsdl_slices_free(tsdl_slices *slices);

TSDL_END_DECLS

#endif
