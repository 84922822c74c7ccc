/* Recognises the event headers that can be read in one step, without running their program. */
#ifndef DECODE_HEADER_SHAPE_H
#define DECODE_HEADER_SHAPE_H

#include "layout/number_load.h"
#include "model/model.h"

/* A zeroed one is absent, and reads as 0. */
struct header_field {
	struct number_load load;
	uint32_t byte;
};

/* A static header, or one form of a header that ends in a variant which its id selects. */
struct header_shape {
	bool is_recognised;
	uint64_t align_mask;
	uint64_t size;
	uint64_t body_offset;
	struct header_field id, time;
	uint64_t id_limit; /* the first id that selects another form */
	bool has_long_form;
};

struct header_shape header_shape_of(const tsdl_stream_class *stream_class);
/* The form that `compact->id_limit` selects, such as LTTng's extended header. */
struct header_shape extended_shape_of(const tsdl_stream_class *stream_class,
				      const struct header_shape *compact);

static ALWAYS_INLINE uint64_t header_field_read(const struct header_field *field,
						const uint8_t *header)
{
	return load_unsigned(&field->load, header + field->byte);
}

#endif
