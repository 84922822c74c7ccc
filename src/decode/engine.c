#include "decode/engine.h"

#include "base/arithmetic.h"

/*
 * The table of classes doubles when two ids collide, up to this size; the loser then goes slowly.
 */
enum {
	SPARE_ENTRIES = 4096,
	ENTRIES_PER_CLASS = 8
};
enum {
	NARROWEST_SUSPECT_CLOCK = 16
};

static const struct class_entry unused_entry = { .stride = NO_STRIDE };

static void free_stream_program(void *data)
{
	struct stream_program *stream = data;

	g_free(stream->usual.classes);
	g_free(stream->extended.classes);
	g_free(stream);
}

static void find_magic(struct engine *engine, const tsdl_type *header)
{
	for (size_t i = 0; header && i < header->member_count; i++) {
		const tsdl_member *member = &header->members[i];
		const tsdl_type *type = member->type;

		if (!(type->roles & TSDL_ROLE_MAGIC) || !type->is_plain || type->bits != 32 ||
		    !member->has_offset || member->offset % 8 || member->offset > 8 * 1024)
			continue;
		guint32 stored = type->byte_order == TSDL_BIG_ENDIAN ? GUINT32_TO_BE(PACKET_MAGIC)
								     : GUINT32_TO_LE(PACKET_MAGIC);

		engine->has_magic = true;
		engine->magic_offset = member->offset / 8;
		memcpy(engine->magic, &stored, MAGIC_SIZE);
		return;
	}
}

static struct engine *start_engine(struct engine settings)
{
	struct engine *engine = g_memdup2(&settings, sizeof settings);

	engine->packet_header =
		layout_store_program(engine->store, NULL, NULL, TSDL_SCOPE_PACKET_HEADER);
	engine->stream_programs = g_hash_table_new_full(NULL, NULL, NULL, free_stream_program);
	engine->bodies = g_hash_table_new(NULL, NULL);
	find_magic(engine, engine->metadata->packet_header);
	return engine;
}

struct engine *engine_new(tsdl_metadata *metadata, int64_t shift_ns, const int64_t *origin_ns,
			  const tsdl_decryptor *decryptor)
{
	return start_engine((struct engine){
		.metadata = metadata,
		.shift_ns = shift_ns,
		.origin_ns = origin_ns,
		.decryptor = decryptor ? *decryptor : (tsdl_decryptor){ 0 },
		.store = layout_store_new(metadata),
	});
}

struct engine *engine_fork(const struct engine *engine)
{
	return start_engine((struct engine){
		.metadata = engine->metadata,
		.shift_ns = engine->shift_ns,
		.origin_ns = engine->origin_ns,
		.decryptor = engine->decryptor,
		.store = layout_store_ref(engine->store),
	});
}

void engine_free(struct engine *engine)
{
	if (!engine)
		return;
	g_hash_table_unref(engine->stream_programs);
	g_hash_table_unref(engine->bodies);
	g_clear_pointer(&engine->only_events, g_hash_table_unref);
	layout_store_unref(engine->store);
	g_free(engine);
}

void engine_update(struct engine *engine, tsdl_metadata *metadata)
{
	engine->metadata = metadata;
	g_clear_pointer(&engine->only_events, g_hash_table_unref);
}

/* A small step back looks like a step forward by almost a whole period of a narrow timestamp. */
static uint64_t largest_step(const struct header_shape *shape)
{
	uint64_t mask = shape->time.load.mask;

	if (mask == UINT64_MAX || shape->has_long_form || mask < low_mask(NARROWEST_SUSPECT_CLOCK))
		return mask;
	return mask - (mask >> 10) - 1;
}

static struct header_form make_form(struct header_shape shape)
{
	return (struct header_form){ .shape = shape,
				     .largest_step = largest_step(&shape),
				     .classes = g_memdup2(&unused_entry, sizeof unused_entry) };
}

static struct stream_program *compile_stream(struct engine *engine,
					     const tsdl_stream_class *stream_class)
{
	struct stream_program *stream = g_new0(struct stream_program, 1);

	stream->stream_class = stream_class;
	stream->packet_context =
		layout_store_program(engine->store, stream_class, NULL, TSDL_SCOPE_PACKET_CONTEXT);
	stream->event_header =
		layout_store_program(engine->store, stream_class, NULL, TSDL_SCOPE_EVENT_HEADER);
	stream->usual = make_form(header_shape_of(stream_class));
	stream->usual.shape.is_recognised &= !stream->event_header->checks_byte_order;
	stream->extended = make_form(extended_shape_of(stream_class, &stream->usual.shape));
	time_base_init(&stream->time, stream_class->clock, engine->shift_ns);
	return stream;
}

struct stream_program *engine_stream_program(struct engine *engine, bool has_id, uint64_t id)
{
	const tsdl_metadata *metadata = engine->metadata;
	bool picks = !has_id && metadata->picks_only_class && metadata->stream_classes->len == 1;
	const tsdl_stream_class *stream_class =
		picks ? metadata->stream_classes->pdata[0] : model_find_stream_class(metadata, id);

	if (!stream_class)
		return NULL;
	struct stream_program *stream = g_hash_table_lookup(engine->stream_programs, stream_class);

	if (!stream) {
		stream = compile_stream(engine, stream_class);
		g_hash_table_insert(engine->stream_programs, (void *)stream_class, stream);
	}
	return stream;
}

static const tsdl_event_class *only_event(struct engine *engine,
					  const tsdl_stream_class *stream_class)
{
	const GPtrArray *classes = engine->metadata->event_classes;

	if (!engine->only_events) {
		engine->only_events = g_hash_table_new(NULL, NULL);
		for (guint i = 0; i < classes->len; i++) {
			tsdl_event_class *event_class = classes->pdata[i];
			void *key = (void *)event_class->stream_class;

			g_hash_table_insert(engine->only_events, key,
					    g_hash_table_contains(engine->only_events, key)
						    ? NULL
						    : event_class);
		}
	}
	return g_hash_table_lookup(engine->only_events, stream_class);
}

const tsdl_event_class *engine_event_class(struct engine *engine,
					   const struct stream_program *stream, bool has_id,
					   uint64_t id)
{
	const tsdl_event_class *event_class =
		model_find_event_class(engine->metadata, stream->stream_class->id, id);

	if (!event_class && !has_id && engine->metadata->picks_only_class)
		return only_event(engine, stream->stream_class);
	return event_class;
}

static void double_class_table(struct header_form *form)
{
	uint64_t count = form->class_mask + 1;

	form->classes = g_renew(struct class_entry, form->classes, 2 * count);
	for (uint64_t i = 0; i < count; i++) {
		form->classes[count + i] = form->classes[i];
		form->classes[form->classes[i].id & count ? i : count + i] = unused_entry;
	}
	form->class_mask = 2 * count - 1;
}

/* Headers are framed only if they start at a byte. */
static struct class_entry make_entry(const struct header_shape *shape, const struct program *body,
				     uint64_t id)
{
	const struct instruction *run = body->routine.code;
	uint64_t start = align_up(shape->body_offset, run->align_mask + 1), end = start + run->size;
	uint64_t bits = align_up(end, shape->align_mask + 1);

	if (run->operation != OP_END || (!run->size && !shape->size) ||
	    run->align_mask > (shape->align_mask | 7) || bits % 8 || bits > UINT32_MAX)
		return (struct class_entry){ id, body, NO_STRIDE, 0, 0 };
	return (struct class_entry){ id, body, (uint32_t)bits / 8, (uint32_t)start, (uint32_t)end };
}

static void enter_class(const struct engine *engine, struct header_form *form,
			const struct program *body, uint64_t id)
{
	uint64_t most =
		SPARE_ENTRIES + ENTRIES_PER_CLASS * (uint64_t)g_hash_table_size(engine->bodies);

	if (!form->shape.is_recognised || id >= form->shape.id_limit || body->refusal ||
	    body->has_roles)
		return;
	while (form->classes[id & form->class_mask].program) {
		if (form->class_mask > most)
			return;
		double_class_table(form);
	}
	form->classes[id & form->class_mask] = make_entry(&form->shape, body, id);
}

const struct program *engine_body(struct engine *engine, struct stream_program *stream,
				  const tsdl_event_class *event_class, uint64_t id)
{
	const struct program *body = g_hash_table_lookup(engine->bodies, event_class);

	if (!body) {
		body = layout_store_program(engine->store, stream->stream_class, event_class,
					    TSDL_SCOPE_PAYLOAD);
		g_hash_table_insert(engine->bodies, (void *)event_class, (void *)body);
		enter_class(engine, &stream->usual, body, id);
		enter_class(engine, &stream->extended, body, id);
	}
	return body;
}
