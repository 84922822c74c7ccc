/*
 * Types compiled to flat instructions. Running them skims an event: it proves the event sound and
 * writes run starts, lengths and choices on a tape. Nodes then tell where each field is on it.
 *
 * The tape is cut into frames: one for the roots, one for each element of an array whose elements
 * vary in size, and one for each call. Slot 0 of an element's frame links to the next element's.
 */
#ifndef LAYOUT_PROGRAM_H
#define LAYOUT_PROGRAM_H

#include "model/model.h"

enum {
	LINK_SLOT = 0,
	FIRST_RUN_SLOT = 1,
	MOST_ROOTS = 3
};

/* The slots that follow an array's `detail`. */
enum {
	ARRAY_LENGTH,
	ARRAY_FIRST_FRAME,
	ARRAY_END,
	ARRAY_SLOTS
};

/* A field starts at tape[frame + slot] + offset. Within a static type, the type has the offsets. */
struct node {
	uint32_t slot;
	uint32_t detail; /* the slot of its length, its choice or its callee's frame */
	uint64_t offset;
	const struct node *children; /* its members, its options or its element */
	const struct node *callee;   /* what stands for it in a frame of its own */
	bool run_is_at_byte;         /* tape[frame + slot] is always a multiple of 8 */
};

/* A length or selector: the field at `node`, or in an earlier scope, then down `path`. */
struct operand {
	bool is_direct; /* a plain number at `node`, in the current frame */
	bool is_in_other_view;
	tsdl_scope scope;
	uint32_t frames_up;
	struct node node;
	const tsdl_type *type;
	const char *const *path;
	size_t path_length;
};

enum operation {
	OP_END,
	OP_NEXT,
	OP_STRING,
	OP_SEQUENCE, /* of static elements or bytes */
	OP_LEB128,
	OP_LOOP,
	OP_VARIANT,
	OP_OPTIONAL,
	OP_UNION,
	OP_CALL,
	OP_EFFECT, /* a role or a clock, of the field at the operand */
	OP_CHECK_BYTE_ORDER,
	OP_COUNT_EMPTIES,
};

/* Each instruction first passes a run of static fields, with one bounds check. */
struct instruction {
	uint64_t align_mask;
	uint64_t size;
	uint32_t slot;
	uint32_t detail;
	enum operation operation;
	const tsdl_type *type;
	const struct operand *operand;
	const struct routine *routines;
};

struct routine {
	const struct instruction *code;
	uint32_t frame_size;
};

/* Consecutive scopes that are skimmed together. */
struct program {
	struct routine routine;
	tsdl_scope first_scope;
	const tsdl_type *types[MOST_ROOTS];
	struct node roots[MOST_ROOTS];
	const tsdl_event_class *event_class; /* if it is the body of one */
	size_t class_index;                  /* of that class, a load closer */
	struct layout_store *store;
	const struct layout *layout; /* NULL until program_layout() has made it */
	bool is_straight; /* only runs, byte strings, gapless sequences and plain clock fields */
	bool has_roles;
	bool checks_byte_order;
	int initial_byte_order; /* of the bits before it in the same byte, or -1 if unknown */
	const char *refusal;    /* why it could not be compiled; then nothing else is set */
};

/* What the programs of one trace share. */
struct program_pool {
	struct arena arena;
	GHashTable *callees[2]; /* by type; without and with checks of the byte order */
	uint64_t node_budget;   /* of each program */
};

void program_pool_init(struct program_pool *pool, const tsdl_metadata *metadata);
void program_pool_clear(struct program_pool *pool);
/* `types` may hold NULLs. `previous` is the root decoded just before them, or NULL. */
struct program *program_compile(struct program_pool *pool, tsdl_scope first_scope,
				const tsdl_type *const *types, size_t count,
				const tsdl_type *previous);

#endif
