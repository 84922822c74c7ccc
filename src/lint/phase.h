/*
 * What the metadata alone says about a position in a packet, such as "3 bits after a multiple of
 * 8". It tells whether another alignment would move a field.
 */
#ifndef LINT_PHASE_H
#define LINT_PHASE_H

#include <glib.h>

#include "model/model.h"

/* The position in bits, modulo a power of two, is `remainder`. */
struct phase {
	uint32_t modulus, remainder;
};

/* Its modulus is the greatest that is kept, which bounds the number of different phases. */
#define PACKET_START ((struct phase){ 512, 0 })

/* A different number, below 1024, for each phase. */
static inline uint32_t phase_number(struct phase phase)
{
	return phase.modulus + phase.remainder;
}

struct phase phase_add(struct phase phase, uint64_t bits);
struct phase phase_align(struct phase phase, uint64_t alignment);
/* What holds for both. */
struct phase phase_meet(struct phase a, struct phase b);
/* Where a field ends. `type` may be NULL. `memo` comes from memo_new(). */
struct phase phase_after(GHashTable *memo, const tsdl_type *type, struct phase before);
/* What holds before and after each of any number of elements. */
struct phase phase_among(GHashTable *memo, const tsdl_type *element, struct phase before);
/* What holds at the start of every event: the first follows the context, the others any event. */
struct phase phase_of_events(GHashTable *memo, const tsdl_stream_class *stream_class,
			     const GPtrArray *events, struct phase start);

/* A table whose keys are two pointers and a number. */
struct memo_key {
	const void *first, *second;
	uint32_t number;
};

GHashTable *memo_new(void);
/* Returns whether the key is new. */
bool memo_put(GHashTable *memo, struct memo_key key, uint32_t value);
/* Returns 0 if the key is absent. */
uint32_t memo_get(GHashTable *memo, struct memo_key key);

#endif
