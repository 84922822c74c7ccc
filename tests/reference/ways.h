/* Reads a trace in each way that the API has. They must all tell the same. */
#ifndef WAYS_H
#define WAYS_H

#include <tsdl/tsdl.h>

/*
 * Each takes two fresh readers of one trace, reads the first step by step, and returns NULL or the
 * first difference, which the caller frees with g_free().
 */
char *compare_batches(tsdl_reader *by_event, tsdl_reader *by_batch, uint64_t *events);
char *compare_summary(tsdl_reader *by_step, tsdl_reader *summarized);
/* Saves positions and copies of events on its way, and then goes back to each. */
char *compare_positions(tsdl_reader *reader);

#endif
