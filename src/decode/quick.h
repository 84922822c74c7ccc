/* For the callers that do not keep a block of their own yet. */
#ifndef DECODE_QUICK_H
#define DECODE_QUICK_H

#include "decode/block.h"

static inline uint64_t stream_skip_quickly(struct stream_decoder *stream,
					   G_GNUC_UNUSED uint64_t cycles)
{
	struct block block;
	uint64_t count = 0;

	block_init(&block, MOST_BLOCK_ROWS);
	while (block_resume(&block, stream))
		count += block.count;
	block_clear(&block);
	return count;
}

#endif
