#include "layout/layout.h"

/* Aliases that double can describe any number of fields. Beyond these, structures stay whole. */
enum {
	MOST_FLATTENED = 4096,
	LAYOUT_BUDGET = 16 << 20
};

struct builder {
	struct arena *arena;
	uint64_t bytes; /* of the fields so far */
	size_t flattened;
	GPtrArray *leaves;
	const tsdl_type *root;
	GArray *steps; /* from the root to the field at hand */
};

static enum load_kind choose_load(const tsdl_type *type, const struct node *node)
{
	bool is_in_first_run = node->slot == FIRST_RUN_SLOT && node->run_is_at_byte;

	if (type->is_plain && node->run_is_at_byte && number_fits_load(type, node->offset % 8) &&
	    number_is_its_value(type))
		return is_in_first_run ? LOAD_NUMBER : LOAD_LATER_NUMBER;
	if (type->is_plain)
		return LOAD_OTHER_NUMBER;
	if (type->kind != TSDL_KIND_STRING || !string_is_plain(type))
		return LOAD_BY_CURSOR;
	if (type->is_static)
		return is_in_first_run && type->length <= SHORT_TEXT_BYTES ? LOAD_SHORT_TEXT
									   : LOAD_FIXED_TEXT;
	return type->extent == TSDL_EXTENT_TERMINATED ? LOAD_TERMINATED_TEXT : LOAD_COUNTED_TEXT;
}

static bool may_flatten(struct builder *builder, const struct layout_field *field)
{
	const tsdl_type *type = field->type;
	uint64_t cost =
		saturating_multiply(type->member_count, sizeof *field + strlen(field->path));

	/* A structure that is called has a frame of its own, whose place varies. */
	if (type->kind != TSDL_KIND_STRUCT || (field->node.callee && !type->is_static))
		return false;
	return !builder->steps->len ||
	       (++builder->flattened < MOST_FLATTENED && builder->bytes + cost <= LAYOUT_BUDGET);
}

static struct node member_node(const struct layout_field *parent, size_t index)
{
	if (!parent->type->is_static)
		/* NOLINTNEXTLINE(*.NullDereference): only static structures lack these nodes */
		return parent->node.children[index];
	return (struct node){
		.slot = parent->node.slot,
		.offset = saturating_add(parent->node.offset, parent->type->members[index].offset),
		.run_is_at_byte = parent->node.run_is_at_byte,
	};
}

static void complete_field(struct builder *builder, struct layout_field *field)
{
	const tsdl_type *type = field->type;
	g_autofree char *path =
		path_spell(builder->root, field->scope, (struct path_step *)builder->steps->data,
			   builder->steps->len);

	field->path = arena_strdup(builder->arena, path);
	builder->bytes += sizeof *field + strlen(path);
	field->load = choose_load(type, &field->node);
	field->byte = (size_t)(field->node.offset / 8);
	if (field->load == LOAD_NUMBER || field->load == LOAD_LATER_NUMBER)
		field->number = number_load_of(type, field->node.offset % 8);
	if (!may_flatten(builder, field)) {
		field->leaf_index = builder->leaves->len;
		g_ptr_array_add(builder->leaves, field);
		return;
	}
	struct layout_field *members =
		arena_new(builder->arena, struct layout_field, MAX(type->member_count, 1));

	field->members = members;
	for (size_t i = 0; i < type->member_count; i++) {
		struct path_step step = { TSDL_KIND_STRUCT, i };

		members[i] = (struct layout_field){ .node = member_node(field, i),
						    .type = type->members[i].type,
						    .scope = field->scope,
						    .index = (uint32_t)i,
						    .name = type->members[i].name };
		g_array_append_val(builder->steps, step);
		complete_field(builder, &members[i]);
		g_array_set_size(builder->steps, builder->steps->len - 1);
	}
}

static void list_leaves(struct arena *arena, struct layout *layout, const GPtrArray *leaves)
{
	const struct layout_field **next =
		arena_new(arena, const struct layout_field *, leaves->len);

	layout->leaves = arena_new(arena, const struct layout_field *, leaves->len);
	layout->leaf_count = leaves->len;
	for (guint i = 0; i < leaves->len; i++)
		layout->leaves[i] = leaves->pdata[i];
	for (enum load_kind load = 0; load < LOAD_KINDS; load++) {
		layout->by_load[load] = next;
		for (guint i = 0; i < leaves->len; i++)
			if (layout->leaves[i]->load == load)
				*next++ = layout->leaves[i];
	}
	layout->by_load[LOAD_KINDS] = next;
}

const struct layout *layout_build(struct arena *arena, const struct program *program)
{
	g_autoptr(GPtrArray) leaves = g_ptr_array_new();
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct path_step));
	struct layout *layout = arena_new(arena, struct layout, 1);
	struct builder builder = { .arena = arena, .leaves = leaves, .steps = steps };

	layout->first_scope = program->first_scope;
	for (size_t i = 0; i < MOST_ROOTS && !program->refusal; i++) {
		if (!program->types[i])
			continue;
		struct layout_field *root = arena_new(arena, struct layout_field, 1);

		root->node = program->roots[i];
		root->type = builder.root = program->types[i];
		root->scope = program->first_scope + i;
		complete_field(&builder, root);
		layout->roots[i] = root;
	}
	list_leaves(arena, layout, leaves);
	return layout;
}
