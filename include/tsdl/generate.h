/* From metadata to the C source of a tracer that writes what the metadata describes. */
#ifndef TSDL_GENERATE_H
#define TSDL_GENERATE_H

#include <tsdl/metadata.h>

TSDL_BEGIN_DECLS

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_generate_options {
	size_t size;
	/* What the tracer's names start with: "trace" gives trace_adc() and TRACE_ID_ADC. */
	const char *prefix;
} tsdl_generate_options;

/*
 * Writes one header of freestanding C99 to `sink`. `options` may be NULL. If the metadata has
 * something that a tracer cannot write, nothing is written, and the error's diagnostics say what
 * and where.
 */
TSDL_API bool tsdl_generate(const tsdl_metadata *metadata, const tsdl_generate_options *options,
			    const tsdl_sink *sink, tsdl_error **error);

TSDL_END_DECLS

#endif
