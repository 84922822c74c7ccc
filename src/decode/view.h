/* Bytes together with the tape of their skim: what a field cursor reads. */
#ifndef DECODE_VIEW_H
#define DECODE_VIEW_H

#include <tsdl/field.h>

#include "base/bits.h"
#include "base/real.h"
#include "base/scratch.h"
#include "layout/layout.h"

/* In a partial view, a slot that the skim did not reach. */
#define UNSET UINT64_MAX

/* Room for converted strings, used again once their event or packet is gone. */
struct text_room {
	struct scratch pieces;
	uint64_t stamp;
};

struct view {
	uintptr_t base; /* where byte 0 of the packet would be; only the skimmed bytes are there */
	uint64_t *tape;
	const struct program *program;
	bool is_partial;
	uint32_t tape_capacity; /* 0 if the tape is borrowed */
	uint32_t tape_used;
	uint64_t readable_end; /* if partial */
	struct text_room scratch;
	const uint64_t *stamp; /* changes whenever the view moves on within a packet */
	const struct view
		*lender; /* if set, the view whose scratch and stamp stand in for its own */
};

void view_init(struct view *view, const uint64_t *stamp);
void view_clear(struct view *view);
bool view_reserve_tape(struct view *view, uint64_t slots);
/* Padded room that lasts as long as the fields of the view, or NULL if memory is short. */
char *view_scratch(const struct view *view, size_t size);

static inline const uint8_t *view_bytes(const struct view *view, uint64_t position)
{
	return (const uint8_t *)(view->base + (uintptr_t)(position / 8)); /* NOLINT(*-int-to-ptr) */
}

/* The field of `type` that `node` describes in `frame`. */
tsdl_field view_field(const struct view *view, const tsdl_type *type, const struct node *node,
		      uint32_t frame);

static ALWAYS_INLINE tsdl_field view_root(const struct view *view, tsdl_scope scope)
{
	const struct program *program = view->program;
	size_t root = program ? scope - program->first_scope : MOST_ROOTS;

	if (root >= MOST_ROOTS || !program->types[root])
		return (tsdl_field){ 0 };
	const tsdl_type *type = program->types[root];
	const struct node *node = &program->roots[root];

	if (G_UNLIKELY(view->is_partial))
		return view_field(view, type, node, 0);
	return (tsdl_field){ .type = type,
			     .position = view->tape[node->slot] + node->offset,
			     .kind = TSDL_KIND_STRUCT,
			     .private_node = node,
			     .private_view = view };
}

/* In a partial view: if the field is or holds the first unreadable one, appends the way to it. */
bool field_find_unreadable(const tsdl_field *field, GString *path);

/* The field's slot `detail` + `index`. */
static inline uint64_t field_detail(const tsdl_field *field, uint32_t index)
{
	const struct view *view = field->private_view;
	const struct node *node = field->private_node;

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only static fields lack a node */
	return view->tape[field->private_frame + node->detail + index];
}

/* A plain number; sign-extended if it is signed. */
static inline uint64_t plain_value(const struct view *view, const tsdl_type *type,
				   uint64_t position)
{
	return load_shifted_number(type, view_bytes(view, position), position % 8);
}

/* A plain float of any format, from its bits. */
double float_to_double(const tsdl_type *type, uint64_t bits);
/* Whether a double holds each value of a float type exactly. */
bool float_fits_double(const tsdl_type *type);

/* Any number: its bits, and above them its sign. */
struct number {
	unsigned bits; /* as stored; 7 for each byte of LEB128 */
	size_t count;  /* of the words that hold them */
	uint64_t words[NUMBER_WORDS];
};

void number_read(struct number *number, const struct view *view, const tsdl_type *type,
		 uint64_t position);
/* Whether the first word alone, signed as the type is, has the value. */
bool number_fits_word(const struct number *number, const tsdl_type *type);

/* Plain numbers of an array of `type`, from the one at `position` on. */
void elements_load(const tsdl_type *type, const struct view *view, uint64_t position,
		   uint64_t *values, size_t count);

enum {
	ELEMENT_ROOM = 16
};

/* Loading a multiple of this many elements takes fewer branches, and stays within the padding. */
static inline size_t elements_step(const tsdl_type *type)
{
	return type->stride <= 16 ? ELEMENT_ROOM : 1;
}

/* The `as` and the `length` of a value. For a compound field, `as.field` is `field`. */
tsdl_value field_value(const tsdl_field *field);
/* Of a field that is a number. */
void field_number(struct number *number, const tsdl_field *field);
void field_real(struct real *real, const tsdl_field *field);
/* The next mapping from `from` on that applies to the field, or NO_OWNER. */
uint32_t field_next_mapping(const tsdl_field *field, uint32_t from);
/* As tsdl_field_decimal(), with the conventions of put_wide_decimal(). */
char *put_field_decimal(char *out, const tsdl_field *field);

#endif
