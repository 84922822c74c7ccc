/* All values of an event at once, by a plan that is made for its class from its first event. */
#include "decode/packet.h"

enum {
	MOST_FLATTENED = 4096
};

/* Where a value is on the tape, and where it goes. */
struct number_source {
	tsdl_value *value;
	uint64_t offset; /* in bytes */
	uint64_t mask;
	uint32_t slot;
	uint8_t left_shift, right_shift;
	bool is_big_endian;
};

enum source_kind {
	SOURCE_FIXED_TEXT,
	SOURCE_TERMINATED_TEXT,
	SOURCE_BITS,
	SOURCE_CURSOR
};

struct other_source {
	tsdl_value *value;
	enum source_kind kind;
	uint32_t slot;
	uint64_t offset;
	uint64_t size;             /* of a fixed text, or the slot of a terminated one's */
	const struct node *called; /* a structure whose frame differs from event to event */
	tsdl_field field;
};

struct value_plan {
	tsdl_value *values;
	size_t count;
	const struct number_source *numbers, *numbers_end;
	struct other_source *others, *others_end;
};

struct leaf {
	tsdl_field field;
	const char *path;
	uint32_t slot;
	uint64_t offset;
	const struct node *called;
	bool is_run_aligned; /* its run starts at a byte, whatever the event */
};

struct planner {
	struct arena *arena;
	const struct view *view;
	GArray *leaves;
	GString *path;
	size_t visited;
};

/* A header that starts at a byte and fills whole ones leaves the first run at a byte too. */
static bool header_ends_at_byte(const tsdl_stream_class *stream_class)
{
	const tsdl_type *header = stream_class->event_header;

	return header && header->is_static && header->alignment >= 8 && header->size % 8 == 0;
}

static bool run_starts_at_byte(const struct program *program, uint32_t slot)
{
	for (const struct instruction *code = program->block.code;; code++) {
		if (code->slot == slot)
			return code->align_mask >= 7 ||
			       (code == program->block.code
					? header_ends_at_byte(program->event_class->stream_class)
					: code[-1].operation == OP_STRING);
		if (code->operation == OP_END)
			return false;
	}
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
			.is_run_aligned = planner->leaves->len < MOST_FLATTENED &&
					  run_starts_at_byte(planner->view->program, node->slot),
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

/* Whether one load and two fixed shifts give the value. */
static bool is_one_load(const struct leaf *leaf)
{
	return is_stored_as_read(leaf->field.type) && leaf->is_run_aligned &&
	       leaf->offset % 8 + leaf->field.type->bits <= 64;
}

static struct number_source number_source(const struct leaf *leaf, tsdl_value *value)
{
	const tsdl_type *type = leaf->field.type;
	bool is_big_endian = type->byte_order == TSDL_BIG_ENDIAN;

	return (struct number_source){
		.value = value,
		.offset = leaf->offset / 8,
		.mask = type->value_mask,
		.slot = leaf->slot,
		.left_shift = is_big_endian ? leaf->offset % 8 : 64 - type->bits - leaf->offset % 8,
		.right_shift = 64 - type->bits,
		.is_big_endian = is_big_endian,
	};
}

static struct other_source other_source(const struct leaf *leaf, tsdl_value *value)
{
	const tsdl_type *type = leaf->field.type;
	const struct node *node = leaf->field.private_node;
	struct other_source source = { value,        SOURCE_CURSOR, leaf->slot, leaf->offset,
				       type->length, leaf->called,  leaf->field };

	if (is_stored_as_read(type))
		source.kind = SOURCE_BITS;
	if (type->kind != TSDL_KIND_STRING || !string_is_plain(type))
		return source;
	if (type->is_static) {
		source.kind = SOURCE_FIXED_TEXT;
	} else if (type->extent == TSDL_EXTENT_TERMINATED) {
		source.kind = SOURCE_TERMINATED_TEXT;
		source.size = node->detail;
	}
	return source;
}

static NEVER_INLINE struct value_plan *make_plan(const tsdl_event *event)
{
	g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(struct leaf));
	g_autoptr(GString) path = g_string_new(NULL);
	struct arena *arena = &event->packet->engine->store.arena;
	struct planner planner = { arena, &event->body, leaves, path, 0 };
	size_t number_count = 0;

	for (tsdl_scope scope = TSDL_SCOPE_COMMON_CONTEXT; scope <= TSDL_SCOPE_PAYLOAD; scope++) {
		tsdl_field root = tsdl_event_scope(event, scope);

		g_string_assign(path, tsdl_scope_name(scope));
		if (root.type)
			add_leaves(&planner, &root, root.private_node);
	}
	for (guint i = 0; i < leaves->len; i++)
		number_count += is_one_load(&g_array_index(leaves, struct leaf, i));

	struct value_plan *plan = arena_new(arena, struct value_plan, 1);
	tsdl_value *values = arena_new(arena, tsdl_value, leaves->len);
	struct number_source *numbers = arena_new(arena, struct number_source, number_count);
	struct other_source *others =
		arena_new(arena, struct other_source, leaves->len - number_count);

	*plan = (struct value_plan){ values,  leaves->len,
				     numbers, numbers + number_count,
				     others,  others + leaves->len - number_count };
	for (guint i = 0; i < leaves->len; i++) {
		const struct leaf *leaf = &g_array_index(leaves, struct leaf, i);

		values[i] = (tsdl_value){ .kind = leaf->field.kind,
					  .type = leaf->field.type,
					  .path = leaf->path };
		if (is_one_load(leaf))
			*numbers++ = number_source(leaf, &values[i]);
		else
			*others++ = other_source(leaf, &values[i]);
	}
	return ((struct program *)event->body.program)->values = plan;
}

static NEVER_INLINE void read_by_cursor(struct other_source *source, const struct view *view,
					uint64_t position)
{
	tsdl_field *field = &source->field;
	tsdl_value *value = source->value;

	field->position = position;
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

const tsdl_value *tsdl_event_values(const tsdl_event *event, size_t *count)
{
	const struct view *view = &event->body;
	const uint64_t *tape = view->tape;

	if (G_UNLIKELY(!view->program || view->is_partial)) {
		*count = 0;
		return NULL;
	}
	const struct value_plan *plan =
		G_LIKELY(view->program->values) ? view->program->values : make_plan(event);

	for (const struct number_source *source = plan->numbers, *end = plan->numbers_end;
	     source < end; source++) {
		uint64_t word = load_le64(view_bytes(view, tape[source->slot]) + source->offset);

		word = source->is_big_endian ? __builtin_bswap64(word) : word;
		source->value->as.uint =
			(uint64_t)((int64_t)(word << source->left_shift) >> source->right_shift) &
			source->mask;
	}
	for (struct other_source *source = plan->others, *end = plan->others_end; source < end;
	     source++) {
		uint64_t position = tape[source->slot] + source->offset;
		const uint8_t *bytes = view_bytes(view, position);

		if (source->kind == SOURCE_BITS) {
			source->value->as.uint = plain_value(view, source->field.type, position);
		} else if (source->kind == SOURCE_CURSOR) {
			read_by_cursor(source, view, position);
		} else {
			source->value->as.text = (const char *)bytes;
			source->value->length = source->kind == SOURCE_FIXED_TEXT
							? text_length(bytes, source->size)
							: tape[source->size];
		}
	}
	*count = plan->count;
	return plan->values;
}
