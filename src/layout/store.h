/* The programs and layouts of one trace. Each is made on first use, once, for all threads. */
#ifndef LAYOUT_STORE_H
#define LAYOUT_STORE_H

#include "layout/layout.h"

/* It holds no reference to `metadata`, and also serves the classes of later generations. */
struct layout_store *layout_store_new(const tsdl_metadata *metadata);
struct layout_store *layout_store_ref(struct layout_store *store);
void layout_store_unref(struct layout_store *store);

/*
 * The program that passes `scope`. The packet header, the packet context and the event header each
 * have one; the other three scopes share one. Classes that the scope does not need may be NULL.
 */
const struct program *layout_store_program(struct layout_store *store,
					   const tsdl_stream_class *stream_class,
					   const tsdl_event_class *event_class, tsdl_scope scope);

const struct layout *layout_store_build(const struct program *program);

/* Counting needs programs only, so their layouts wait until someone asks. */
static inline const struct layout *program_layout(const struct program *program)
{
	const struct layout *layout = __atomic_load_n(&program->layout, __ATOMIC_ACQUIRE);

	return G_LIKELY(layout) ? layout : layout_store_build(program);
}

#endif
