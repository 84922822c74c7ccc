#include "layout/store.h"

#include <pthread.h>

struct layout_store {
	gatomicrefcount references;
	const tsdl_type *packet_header;

	pthread_mutex_t lock; /* of all that follows */
	struct program_pool pool;
	struct arena layouts;
	GHashTable *programs[TSDL_SCOPE_COMMON_CONTEXT + 1]; /* by first scope, then by class */
};

struct layout_store *layout_store_new(const tsdl_metadata *metadata)
{
	struct layout_store *store = g_new0(struct layout_store, 1);

	g_atomic_ref_count_init(&store->references);
	store->packet_header = metadata->packet_header;
	pthread_mutex_init(&store->lock, NULL);
	program_pool_init(&store->pool, metadata);
	for (size_t i = 0; i < G_N_ELEMENTS(store->programs); i++)
		store->programs[i] = g_hash_table_new(NULL, NULL);
	return store;
}

struct layout_store *layout_store_ref(struct layout_store *store)
{
	g_atomic_ref_count_inc(&store->references);
	return store;
}

void layout_store_unref(struct layout_store *store)
{
	if (!store || !g_atomic_ref_count_dec(&store->references))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(store->programs); i++)
		g_hash_table_unref(store->programs[i]);
	arena_clear(&store->layouts);
	program_pool_clear(&store->pool);
	pthread_mutex_destroy(&store->lock);
	g_free(store);
}

static struct program *compile_body(struct layout_store *store, const tsdl_event_class *event_class)
{
	const tsdl_stream_class *stream_class = event_class->stream_class;
	const tsdl_type *roots[] = { stream_class->common_context, event_class->context,
				     event_class->payload };
	struct program *body = program_compile(&store->pool, TSDL_SCOPE_COMMON_CONTEXT, roots,
					       G_N_ELEMENTS(roots), stream_class->event_header);

	body->event_class = event_class;
	body->class_index = event_class->index;
	return body;
}

static struct program *compile(struct layout_store *store, const tsdl_stream_class *stream_class,
			       const tsdl_event_class *event_class, tsdl_scope scope)
{
	switch (scope) {
	case TSDL_SCOPE_PACKET_HEADER:
		return program_compile(&store->pool, scope, &store->packet_header, 1, NULL);
	case TSDL_SCOPE_PACKET_CONTEXT:
		return program_compile(&store->pool, scope, &stream_class->packet_context, 1,
				       store->packet_header);
	case TSDL_SCOPE_EVENT_HEADER:
		return program_compile(&store->pool, scope, &stream_class->event_header, 1, NULL);
	default:
		return compile_body(store, event_class);
	}
}

const struct program *layout_store_program(struct layout_store *store,
					   const tsdl_stream_class *stream_class,
					   const tsdl_event_class *event_class, tsdl_scope scope)
{
	GHashTable *programs = store->programs[MIN(scope, TSDL_SCOPE_COMMON_CONTEXT)];
	const void *key = scope > TSDL_SCOPE_EVENT_HEADER    ? (const void *)event_class
			  : scope > TSDL_SCOPE_PACKET_HEADER ? (const void *)stream_class
							     : NULL;

	pthread_mutex_lock(&store->lock);

	struct program *program = g_hash_table_lookup(programs, key);

	if (!program) {
		program = compile(store, stream_class, event_class, scope);
		program->store = store;
		g_hash_table_insert(programs, (void *)key, program);
	}
	pthread_mutex_unlock(&store->lock);
	return program;
}

const struct layout *layout_store_build(const struct program *program)
{
	struct layout_store *store = program->store;

	pthread_mutex_lock(&store->lock);

	const struct layout *layout = program->layout;

	if (!layout) {
		layout = layout_build(&store->layouts, program);
		__atomic_store_n(&((struct program *)program)->layout, layout, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&store->lock);
	return layout;
}
