/* Every size that comes from input is bounded by one of these. docs/limits.md explains them. */
#ifndef BASE_BOUNDS_H
#define BASE_BOUNDS_H

#include <stdint.h>

#define LIMIT_METADATA_BYTES (UINT64_C(256) << 20)
#define LIMIT_NESTING 256
#define LIMIT_NUMBER_BITS 4096
#define LIMIT_EVENT_BYTES (UINT64_C(2) << 30)
#define LIMIT_UNPACKED_BYTES (UINT64_C(2) << 30)
#define LIMIT_EMPTY_ELEMENTS (UINT64_C(1) << 24)
/* Uses of shared types that must be treated one by one, because a reference leaves them. */
#define LIMIT_EXPANSION (UINT64_C(1) << 20)
/* The code of a tracer, and the work of making it. */
#define LIMIT_GENERATED_BYTES (UINT64_C(64) << 20)
#define LIMIT_FILTER_BYTES 65536
#define LIMIT_DIAGNOSTICS 10000
/* How often a text is compiled again to confirm fixes. */
#define LIMIT_FIX_TRIALS 500

#endif
