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
	SORT_WORD,
	SORT_SHORT_TEXT,
	SORT_SHIFTED,
	SORT_BITS,
	SORT_OTHER,
	SORT_COUNT
};

enum {
	SHORT_TEXT = 16
};

struct source {
	tsdl_value *value;
	uint64_t offset; /* in bytes for the first three sorts, otherwise in bits */
	uint64_t mask;   /* of a word's bits; for a short text, the bit that stands for its end */
	uint64_t sign;
	uint32_t slot;
	uint8_t rotation;
	bool is_big_endian;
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
	unsigned skip = leaf->offset % 8;

	if (is_stored_as_read(type) && (!has_fixed_byte || skip + type->bits > 64))
		return SORT_BITS;
	if (is_stored_as_read(type))
		return !skip && type->byte_order == TSDL_LITTLE_ENDIAN ? SORT_WORD : SORT_SHIFTED;
	if (type->kind == TSDL_KIND_STRING && string_is_plain(type) && type->is_static &&
	    type->length <= SHORT_TEXT && has_fixed_byte)
		return SORT_SHORT_TEXT;
	return SORT_OTHER;
}

static struct source make_source(struct arena *arena, const struct leaf *leaf, enum sort sort,
				 tsdl_value *value)
{
	const tsdl_type *type = leaf->field.type;

	*value = (tsdl_value){ .kind = type->kind, .type = type, .path = leaf->path };
	if (sort == SORT_WORD || sort == SORT_SHIFTED)
		return (struct source){ .value = value,
					.rotation = type->byte_order == TSDL_BIG_ENDIAN
							    ? 64 - leaf->offset % 8 - type->bits
							    : leaf->offset % 8,
					.is_big_endian = type->byte_order == TSDL_BIG_ENDIAN,
					.offset = leaf->offset / 8,
					.mask = low_mask(type->bits),
					.sign = (uint64_t)(type->kind == TSDL_KIND_SIGNED)
						<< (type->bits - 1) };
	if (sort == SORT_SHORT_TEXT)
		return (struct source){ .value = value,
					.offset = leaf->offset / 8,
					.mask = UINT64_C(1) << type->length };
	return (struct source){ .value = value,
				.offset = leaf->offset,
				.slot = leaf->slot,
				.called = leaf->called,
				.field = sort == SORT_OTHER ? arena_copy(arena, &leaf->field,
									 sizeof leaf->field)
							    : NULL };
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

static void read_by_cursor(const struct source *source, const struct view *view)
{
	tsdl_field *field = source->field;
	tsdl_value *value = source->value;

	field->position = view->tape[source->slot] + source->offset;
	field->private_view = view;
	if (source->called)
		field->private_frame = (uint32_t)view->tape[source->called->detail];
	if (kind_is_compound(field->kind))
		value->as.field = field;
	else if (field->kind == TSDL_KIND_STRING)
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

	for (; source < plan->bounds[SORT_OTHER]; source++)
		source->value->as.uint = plain_value(view, source->value->type,
						     view->tape[source->slot] + source->offset);
	for (; source < plan->bounds[SORT_COUNT]; source++)
		read_by_cursor(source, view);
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

const tsdl_value *tsdl_event_values(const tsdl_event *event, size_t *count)
{
	const struct view *view = &event->body;

	if (G_UNLIKELY(!view->program || view->is_partial || !view->program->values))
		return plan_and_read(event, count);
	const struct value_plan *plan = view->program->values;
	const struct source *source = plan->bounds[SORT_WORD];
	const uint8_t *run = view_bytes(view, view->tape[FIRST_RUN_SLOT]);

	*count = plan->count;
	for (const struct source *end = plan->bounds[SORT_SHORT_TEXT]; source < end; source++)
		source->value->as.uint =
			((load_le64(run + source->offset) & source->mask) ^ source->sign) -
			source->sign;
	for (const struct source *end = plan->bounds[SORT_SHIFTED]; source < end; source++) {
		const uint8_t *text = run + source->offset;
		tsdl_value *value = source->value;

		value->length = __builtin_ctzll(zeros_in_block(text) | source->mask);
		value->as.text = (const char *)text;
	}
	if (source == plan->bounds[SORT_COUNT])
		return plan->values;
	for (const struct source *end = plan->bounds[SORT_BITS]; source < end; source++) {
		uint64_t word = load_le64(run + source->offset);

		word = rotate_right(source->is_big_endian ? __builtin_bswap64(word) : word,
				    source->rotation);
		source->value->as.uint = ((word & source->mask) ^ source->sign) - source->sign;
	}
	return source < plan->bounds[SORT_COUNT] ? read_rest(plan, view) : plan->values;
}
