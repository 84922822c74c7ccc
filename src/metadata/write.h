/* The parts of tsdl_metadata_write(). */
#ifndef METADATA_WRITE_H
#define METADATA_WRITE_H

#include "model/rewriter.h"

/* Refuses whatever would decode differently with `result`, the compiled output of the rewriter. */
void check_conversion(struct rewriter *rewriter, const tsdl_metadata *result);
void write_layout(const tsdl_metadata *metadata, GString *out);

#endif
