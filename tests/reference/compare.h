/* Runs the compiled decoder, through the public API, beside the reference decoder. */
#ifndef COMPARE_H
#define COMPARE_H

#include <tsdl/tsdl.h>

struct comparison {
	uint32_t seed;        /* of the sizes of the pieces */
	size_t largest_piece; /* 0 feeds the stream whole */
	uint64_t budget;      /* of the reference decoder */

	uint64_t events; /* on which the two agreed */
	bool is_whole;   /* both reached the end without an error */
};

/*
 * Compares every field up to the first damage, then lets the compiled decoder run to the end.
 * Returns NULL, or the first difference, which the caller frees with g_free().
 */
char *compare_decoders(tsdl_metadata *metadata, const uint8_t *bytes, size_t size,
		       struct comparison *comparison);

#endif
