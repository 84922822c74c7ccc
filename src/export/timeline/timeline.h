/* Turns the reader's events into instants, slices and the runs of threads, for any encoder. */
#ifndef EXPORT_TIMELINE_TIMELINE_H
#define EXPORT_TIMELINE_TIMELINE_H

#include "export/timeline/encoder.h"

/*
 * Finishes the encoder's output. False with the failed write, or else with the first damage. If the
 * options are wrong, nothing is flushed. They may be NULL.
 */
bool export_timeline(tsdl_reader *reader, const tsdl_timeline_options *options,
		     struct timeline_encoder *encoder, tsdl_error **error);

#endif
