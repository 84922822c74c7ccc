/* Loading the leaves of a layout from one event or packet. */
#ifndef DECODE_LEAF_H
#define DECODE_LEAF_H

#include "decode/view.h"
#include "layout/store.h"

/*
 * The view that holds a scope of an event. Its program is NULL if damage kept it from being read.
 */
const struct view *event_view(const tsdl_event *event, tsdl_scope scope);
const struct view *packet_view(const tsdl_packet *packet, tsdl_scope scope);

static inline const struct layout *view_layout(const struct view *view)
{
	return program_layout(view->program);
}

/* A cursor, for any field of the view's layout. The other functions need a sound view. */
tsdl_field leaf_cursor(const struct layout_field *field, const struct view *view);
/* The field that a path names, in the view of its scope. */
tsdl_field view_follow(const struct view *view, const tsdl_path *path);

static ALWAYS_INLINE uint64_t leaf_position(const struct layout_field *leaf,
					    const struct view *view)
{
	return view->tape[leaf->node.slot] + leaf->node.offset;
}

/* Where its first bit is. */
static ALWAYS_INLINE const uint8_t *leaf_bytes(const struct layout_field *leaf,
					       const struct view *view)
{
	return view_bytes(view, leaf_position(leaf, view));
}

/* If leaf_is_number(): sign-extended if it is signed; of a float, the bits. */
static ALWAYS_INLINE uint64_t leaf_number(const struct layout_field *leaf, const struct view *view)
{
	if (G_LIKELY(leaf->load != LOAD_OTHER_NUMBER))
		return load_number(&leaf->number, leaf_bytes(leaf, view));
	return plain_value(view, leaf->type, leaf_position(leaf, view));
}

/*
 * The little that loading a leaf at a known bit of its byte takes. Work that goes event by event
 * keeps a copy beside its own data, since the layouts of a thousand classes do not fit in the
 * cache.
 */
struct leaf_digest {
	struct number_load number;
	uint32_t slot, byte;
};

/* An event is too small for a leaf whose offset would not fit. */
static inline struct leaf_digest leaf_digest(const struct layout_field *leaf)
{
	return (struct leaf_digest){ leaf->number, leaf->node.slot, (uint32_t)leaf->byte };
}

static ALWAYS_INLINE const uint8_t *digest_bytes(const struct leaf_digest *digest,
						 const struct view *view)
{
	return view_bytes(view, view->tape[digest->slot]) + digest->byte;
}

/*
 * Of a plain number's bits: a boolean becomes 0 or 1, and a float the bits of the nearest double.
 */
static inline uint64_t number_to_value(const tsdl_type *type, uint64_t bits)
{
	if (type->kind == TSDL_KIND_FLOAT) {
		double real = float_to_double(type, bits);

		memcpy(&bits, &real, sizeof bits);
	}
	return type->kind == TSDL_KIND_BOOLEAN ? bits != 0 : bits;
}

static inline uint64_t leaf_value(const struct layout_field *leaf, const struct view *view)
{
	return number_to_value(leaf->type, leaf_number(leaf, view));
}

/* The number of elements, if it is an array. */
static ALWAYS_INLINE uint64_t leaf_length(const struct layout_field *leaf, const struct view *view)
{
	return leaf->type->extent == TSDL_EXTENT_FIXED
		       ? leaf->type->length
		       : view->tape[leaf->node.detail + ARRAY_LENGTH];
}

/* If leaf_is_text(): the bytes in which the text lies. A NUL may end it earlier. */
static ALWAYS_INLINE tsdl_text leaf_text_room(const struct layout_field *leaf,
					      const struct view *view)
{
	return (tsdl_text){ (const char *)leaf_bytes(leaf, view),
			    (size_t)(leaf->load <= LOAD_FIXED_TEXT
					     ? leaf->type->length
					     : view->tape[leaf->node.detail]) };
}

/* For LOAD_SHORT_TEXT: the length of the text in `size` bytes. */
static ALWAYS_INLINE size_t short_text_length(const uint8_t *bytes, unsigned size)
{
	uint64_t ends = zeros_in_block(bytes) | UINT64_C(1) << size;

	return __builtin_ctzll(size > 16 ? ends | zeros_in_block(bytes + 16) << 16 : ends);
}

/* If leaf_is_text(). READ_PADDING bytes after the text can be read. */
static ALWAYS_INLINE tsdl_text leaf_text(const struct layout_field *leaf, const struct view *view)
{
	tsdl_text text = leaf_text_room(leaf, view);

	if (leaf->load != LOAD_TERMINATED_TEXT)
		text.length = text_length((const uint8_t *)text.bytes, text.length);
	return text;
}

#endif
