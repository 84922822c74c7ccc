/* All values of an event at once, by a plan that is made for its class from its first event. */
#include "decode/packet.h"

enum {
	MOST_FLATTENED = 4096
};

/*
 * A plan sorts the values by how they are read, so that each sort is a loop without branches.
 * The first three sorts lie at a fixed byte of the first run.
 */
enum sort {
	SORT_LITTLE_ENDIAN,
	SORT_SHORT_TEXT,
	SORT_BIG_ENDIAN,
	SORT_BITS,
	SORT_TERMINATED_TEXT,
	SORT_OTHER,
	SORT_COUNT
};

enum {
	SHORT_TEXT = 32
};

struct source {
	tsdl_value *value;
	uint64_t offset; /* in bytes for the first three sorts, otherwise in bits */
	uint64_t mask;   /* of a number's bits; for a short text, the bit that stands for its end */
	uint32_t slot, length_slot;
	uint8_t skip, spare; /* the bits before a number in its first byte, and 64 less its own */
	const struct node *called; /* a structure whose frame differs from event to event */
	tsdl_field *field;
};

struct value_plan {
	const struct source *bounds[SORT_COUNT + 1];
	tsdl_value *values;
	size_t count;
};

struct leaf {
	tsdl_field field;
	const char *path;
	uint32_t slot;
	uint64_t offset;
	const struct node *called;
};

struct planner {
	struct arena *arena;
	const struct view *view;
	GArray *leaves;
	GString *path;
	size_t visited;
};

static bool starts_at_byte(const struct program *body)
{
	const tsdl_type *header = body->event_class->stream_class->event_header;

	return body->block.code->align_mask >= 7 ||
	       (header && header->is_static && header->alignment >= 8 && header->size % 8 == 0);
}

/* `node` is the field's own, or that of the static structure which holds it. */
static void add_leaves(struct planner *planner, const tsdl_field *field, const struct node *node)
{
	const struct node *called = node->callee && !field->type->is_static ? node : NULL;
	size_t length = planner->path->len;

	if (field->kind != TSDL_KIND_STRUCT || called || ++planner->visited > MOST_FLATTENED) {
		struct leaf leaf = {
			.field = *field,
			.path = arena_strdup(planner->arena, planner->path->str),
			.slot = node->slot,
			.offset = field->position - planner->view->tape[node->slot],
			.called = called,
		};

		g_array_append_val(planner->leaves, leaf);
		return;
	}
	for (tsdl_field member = tsdl_field_child(field, 0); member.type;
	     tsdl_field_next(field, &member)) {
		g_string_append_printf(planner->path, ".%s", member.name);
		add_leaves(planner, &member,
			   field->type->is_static ? node : &node->children[member.index]);
		g_string_truncate(planner->path, length);
	}
}

static bool is_stored_as_read(const tsdl_type *type)
{
	return type->is_plain && type->kind != TSDL_KIND_BOOLEAN &&
	       (type->kind != TSDL_KIND_FLOAT || (type->bits == 64 && type->exponent_bits == 11));
}

static enum sort sort_of(const struct leaf *leaf, const struct program *body)
{
	const tsdl_type *type = leaf->field.type;
	bool has_fixed_byte = leaf->slot == FIRST_RUN_SLOT && starts_at_byte(body);

	if (is_stored_as_read(type) && has_fixed_byte && type->byte_order == TSDL_BIG_ENDIAN)
		return SORT_BIG_ENDIAN;
	if (is_stored_as_read(type))
		return has_fixed_byte && leaf->offset % 8 + type->bits <= 64 ? SORT_LITTLE_ENDIAN
									     : SORT_BITS;
	if (type->kind != TSDL_KIND_STRING || !string_is_plain(type))
		return SORT_OTHER;
	if (type->extent == TSDL_EXTENT_TERMINATED)
		return SORT_TERMINATED_TEXT;
	return type->is_static && type->length <= SHORT_TEXT && has_fixed_byte ? SORT_SHORT_TEXT
									       : SORT_OTHER;
}

static struct source make_source(struct arena *arena, const struct leaf *leaf, enum sort sort,
				 tsdl_value *value)
{
	const tsdl_type *type = leaf->field.type;
	const struct node *node = leaf->field.private_node;
	struct source source = {
		.value = value,
		.offset = sort < SORT_BITS ? leaf->offset / 8 : leaf->offset,
		.slot = leaf->slot,
		.called = leaf->called,
	};

	*value = (tsdl_value){ .kind = type->kind, .type = type, .path = leaf->path };
	if (sort == SORT_LITTLE_ENDIAN || sort == SORT_BIG_ENDIAN) {
		source.skip = leaf->offset % 8;
		source.spare = 64 - type->bits;
		source.mask = type->value_mask;
	}
	if (sort == SORT_LITTLE_ENDIAN)
		source.skip = source.spare - source.skip;
	if (sort == SORT_SHORT_TEXT)
		source.mask = UINT64_C(1) << type->length;
	if (sort == SORT_TERMINATED_TEXT)
		source.length_slot = node->detail;
	if (sort == SORT_OTHER)
		source.field = arena_copy(arena, &leaf->field, sizeof leaf->field);
	return source;
}

static void make_plan(const tsdl_event *event)
{
	g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(struct leaf));
	g_autoptr(GString) path = g_string_new(NULL);
	struct arena *arena = &event->packet->engine->store.arena;
	struct planner planner = { arena, &event->body, leaves, path, 0 };

	for (tsdl_scope scope = TSDL_SCOPE_COMMON_CONTEXT; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		tsdl_field root = tsdl_event_scope(event, scope);

		g_string_assign(path, tsdl_scope_name(scope));
		if (root.type)
			add_leaves(&planner, &root, root.private_node);
	}

	struct value_plan *plan = arena_new(arena, struct value_plan, 1);
	struct source *next = arena_new(arena, struct source, leaves->len);

	plan->values = arena_new(arena, tsdl_value, leaves->len);
	plan->count = leaves->len;
	for (enum sort sort = 0; sort < SORT_COUNT; sort++) {
		plan->bounds[sort] = next;
		for (guint i = 0; i < leaves->len; i++)
			if (sort_of(&g_array_index(leaves, struct leaf, i), event->body.program) ==
			    sort)
				*next++ = make_source(arena, &g_array_index(leaves, struct leaf, i),
						      sort, &plan->values[i]);
	}
	plan->bounds[SORT_COUNT] = next;
	((struct program *)event->body.program)->values = plan;
}

static NEVER_INLINE void read_by_cursor(const tsdl_field *field, tsdl_value *value)
{
	if (field->kind == TSDL_KIND_STRING)
		value->as.text = tsdl_field_string(field, &value->length);
	else if (field->kind == TSDL_KIND_BLOB)
		value->as.text = (const char *)tsdl_field_bytes(field, &value->length);
	else if (field->kind == TSDL_KIND_FLOAT)
		value->as.real = tsdl_field_double(field);
	else
		value->as.uint = field->kind == TSDL_KIND_BOOLEAN ? tsdl_field_bool(field)
								  : tsdl_field_uint(field);
}

static NEVER_INLINE const tsdl_value *read_rest(const struct value_plan *plan,
						const struct view *view)
{
	const struct source *source = plan->bounds[SORT_BITS];
	const uint64_t *tape = view->tape;

	for (; source < plan->bounds[SORT_TERMINATED_TEXT]; source++)
		source->value->as.uint =
			plain_value(view, source->value->type, tape[source->slot] + source->offset);
	for (; source < plan->bounds[SORT_OTHER]; source++) {
		source->value->as.text =
			(const char *)view_bytes(view, tape[source->slot] + source->offset);
		source->value->length = (size_t)tape[source->length_slot];
	}
	for (; source < plan->bounds[SORT_COUNT]; source++) {
		tsdl_field *field = source->field;

		field->position = tape[source->slot] + source->offset;
		field->private_view = view;
		if (source->called)
			field->private_frame = (uint32_t)tape[source->called->detail];
		if (kind_is_compound(field->kind))
			source->value->as.field = field;
		else
			read_by_cursor(field, source->value);
	}
	return plan->values;
}

static NEVER_INLINE const tsdl_value *plan_and_read(const tsdl_event *event, size_t *count)
{
	*count = 0;
	if (!event->body.program || event->body.is_partial)
		return NULL;
	make_plan(event);
	return tsdl_event_values(event, count);
}

/* The number is in the highest bits of `word`. */
static ALWAYS_INLINE void store_number(const struct source *source, uint64_t word)
{
	source->value->as.uint = (uint64_t)((int64_t)word >> source->spare) & source->mask;
}

const tsdl_value *tsdl_event_values(const tsdl_event *event, size_t *count)
{
	const struct view *view = &event->body;

	if (G_UNLIKELY(!view->program || view->is_partial || !view->program->values))
		return plan_and_read(event, count);
	const struct value_plan *plan = view->program->values;
	const struct source *source = plan->bounds[SORT_LITTLE_ENDIAN];
	const uint8_t *run = view_bytes(view, view->tape[FIRST_RUN_SLOT]);

	*count = plan->count;
	for (const struct source *end = plan->bounds[SORT_SHORT_TEXT]; source < end; source++)
		store_number(source, load_le64(run + source->offset) << source->skip);
	for (const struct source *end = plan->bounds[SORT_BIG_ENDIAN]; source < end; source++) {
		const uint8_t *text = run + source->offset;
		tsdl_value *value = source->value;

		value->length = __builtin_ctzll(zeros_in_block(text) |
						zeros_in_block(text + 16) << 16 | source->mask);
		value->as.text = (const char *)text;
	}
	if (source == plan->bounds[SORT_COUNT])
		return plan->values;
	for (const struct source *end = plan->bounds[SORT_BITS]; source < end; source++) {
		const uint8_t *bytes = run + source->offset;

		store_number(source, __builtin_bswap64(load_le64(bytes)) << source->skip |
					     (unsigned)bytes[8] << source->skip >> 8);
	}
	return source < plan->bounds[SORT_COUNT] ? read_rest(plan, view) : plan->values;
}
