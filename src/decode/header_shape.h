/* Recognises the event headers that can be read in one step, without running their program. */
#ifndef DECODE_HEADER_SHAPE_H
#define DECODE_HEADER_SHAPE_H

#include "base/bits.h"
#include "model/model.h"

/* A number within one load. With a zero mask it is absent, and reads as 0. */
struct quick_field {
	uint64_t mask;
	uint32_t byte;
	uint8_t rotation;
	bool is_big_endian;
};

/* A static header, or one form of a header that ends in a variant which its id selects. */
struct header_shape {
	bool is_recognised;
	uint64_t align_mask;
	uint64_t size;
	uint64_t body_offset;
	struct quick_field id, time;
	uint64_t id_limit; /* the first id that selects another form */
	bool has_long_form;
};

struct header_shape header_shape_of(const tsdl_stream_class *stream_class);
/* The form that `compact->id_limit` selects, such as LTTng's extended header. */
struct header_shape long_shape_of(const tsdl_stream_class *stream_class,
				  const struct header_shape *compact);

static ALWAYS_INLINE uint64_t quick_field_read(const struct quick_field *field,
					       const uint8_t *header)
{
	uint64_t word = load_le64(header + field->byte);

	if (field->is_big_endian)
		word = __builtin_bswap64(word);
	return rotate_right(word, field->rotation) & field->mask;
}

#endif
