#include "layout/program.h"

#include "base/arithmetic.h"
#include "base/bounds.h"

enum {
	INLINE_BUDGET = 2048, /* nodes; after them, self-contained types are called */
	HARMLESS_EMPTIES = 16,
};

#define POOL_BUDGET (UINT64_C(1) << 30)

/* A structure or union whose member `current` is being compiled. */
struct enclosure {
	const tsdl_type *type;
	const struct node *children;
	size_t current;
	uint32_t level;
};

struct compiler {
	struct program_pool *pool;
	struct program *program;
	GArray *code;       /* of the open routines, the innermost last */
	GArray *enclosures; /* the innermost last */
	uint64_t node_count;
	bool is_in_callee;
	bool run_follows_whole_bytes; /* the first one does, after a root of whole bytes */

	struct instruction run;
	uint64_t run_alignment; /* that the start of the run is known to have */
	uint32_t next_slot;
	uint32_t level; /* of the frame */
};

struct callee {
	struct routine routine;
	struct node root;
};

static void compile_field(struct compiler *compiler, const tsdl_type *type, struct node *node);

static struct instruction *emit(struct compiler *compiler, enum operation operation,
				const tsdl_type *type)
{
	compiler->run.operation = operation;
	compiler->run.type = type;
	g_array_append_val(compiler->code, compiler->run);
	compiler->run = (struct instruction){ .slot = LINK_SLOT };
	compiler->run_alignment = 1;
	compiler->run_follows_whole_bytes = false;
	return &g_array_index(compiler->code, struct instruction, compiler->code->len - 1);
}

static uint32_t take_slots(struct compiler *compiler, uint32_t count)
{
	compiler->next_slot += count;
	return compiler->next_slot - count;
}

static void extend_run(struct compiler *compiler, uint64_t bits)
{
	compiler->run.size = saturating_add(compiler->run.size, bits);
}

/* Puts the start of a field in the run, or in a new one if its padding is not static. */
static void place(struct compiler *compiler, uint64_t alignment, struct node *node)
{
	struct instruction *run = &compiler->run;

	if (alignment > compiler->run_alignment) {
		if (run->size || run->slot != LINK_SLOT)
			emit(compiler, OP_NEXT, NULL);
		run->align_mask = alignment - 1;
		compiler->run_alignment = alignment;
	}
	if (run->slot == LINK_SLOT)
		run->slot = take_slots(compiler, 1);
	run->size = saturate(align_up(run->size, alignment));
	node->slot = run->slot;
	node->offset = run->size;
	node->run_is_at_byte = compiler->run_alignment >= 8 || compiler->run_follows_whole_bytes;
}

static struct node *new_nodes(struct compiler *compiler, size_t count)
{
	compiler->node_count += count;
	if (compiler->node_count > compiler->pool->node_budget ||
	    compiler->pool->arena.total > POOL_BUDGET)
		compiler->program->refusal =
			"its shared types expand to more than 2^20 fields that "
			"depend on where they are used, which is the limit";
	return arena_new(&compiler->pool->arena, struct node, count);
}

static const struct instruction *close_code(struct compiler *compiler, guint start)
{
	emit(compiler, OP_END, NULL);
	const struct instruction *code = arena_copy(
		&compiler->pool->arena, &g_array_index(compiler->code, struct instruction, start),
		(compiler->code->len - start) * sizeof *code);

	g_array_set_size(compiler->code, start);
	return code;
}

/* Between two runs, compiles a field into a routine that uses the current frame. */
static struct routine compile_routine(struct compiler *compiler, const tsdl_type *type,
				      struct node *node)
{
	guint start = compiler->code->len;

	compile_field(compiler, type, node);
	const struct instruction *code = close_code(compiler, start);

	return (struct routine){ code, compiler->next_slot };
}

static struct routine compile_frame(struct compiler *compiler, const tsdl_type *type,
				    struct node *node)
{
	uint32_t outer_slot = compiler->next_slot;

	compiler->next_slot = FIRST_RUN_SLOT;
	compiler->level++;
	struct routine routine = compile_routine(compiler, type, node);
	compiler->level--;
	compiler->next_slot = outer_slot;
	return routine;
}

static struct enclosure *enclosure_at(const struct compiler *compiler, size_t index)
{
	return &g_array_index(compiler->enclosures, struct enclosure, index);
}

/* Follows the path while it names the fields that are being decoded, up to a finished one. */
static void leave_enclosures(const struct compiler *compiler, size_t index, struct operand *operand)
{
	for (; index < compiler->enclosures->len && operand->path_length; index++) {
		const struct enclosure *around = enclosure_at(compiler, index);
		const tsdl_member *member = type_find_declared(around->type, *operand->path++);

		operand->path_length--;
		if (!member || member > &around->type->members[around->current])
			return;
		if (member < &around->type->members[around->current]) {
			operand->type = member->type;
			operand->node = around->children[member - around->type->members];
			operand->frames_up = compiler->level - around->level;
			return;
		}
	}
}

/* Takes the steps of the path that need no look at the tape. */
static void enter_structures(struct operand *operand)
{
	while (operand->type && operand->path_length && operand->type->kind == TSDL_KIND_STRUCT &&
	       (operand->type->is_static || !operand->node.callee)) {
		const tsdl_type *type = operand->type;
		const tsdl_member *member = type_find_declared(type, *operand->path++);

		operand->path_length--;
		operand->type = member ? member->type : NULL;
		if (member && type->is_static)
			operand->node.offset = saturating_add(operand->node.offset, member->offset);
		else if (member)
			operand->node = operand->node.children[member - type->members];
	}
}

static const struct operand *compile_operand(struct compiler *compiler, const tsdl_type *type)
{
	const tsdl_reference *reference = type->reference;
	const struct program *program = compiler->program;
	size_t depth = compiler->enclosures->len;

	if (type->extent == TSDL_EXTENT_FIXED && type->kind < TSDL_KIND_VARIANT)
		return NULL;
	struct operand *operand = arena_new(&compiler->pool->arena, struct operand, 1);

	if (!reference)
		return operand;
	operand->path = reference->path;
	operand->path_length = reference->path_length;
	operand->scope = reference->origin;

	size_t root = reference->origin - program->first_scope;

	if (!reference->is_absolute) {
		leave_enclosures(compiler,
				 reference->up < depth ? depth - 1 - reference->up : depth,
				 operand);
	} else if (reference->origin < program->first_scope) {
		operand->is_in_other_view = true;
	} else if (root < MOST_ROOTS && program->roots[root].slot != LINK_SLOT) {
		if (program->roots[root].children == enclosure_at(compiler, 0)->children) {
			leave_enclosures(compiler, 0, operand);
		} else {
			operand->type = program->types[root];
			operand->node = program->roots[root];
			operand->frames_up = compiler->level;
		}
	}
	enter_structures(operand);
	operand->is_direct = operand->type && operand->type->is_plain && !operand->path_length &&
			     !operand->frames_up;
	return operand;
}

/* Emits the instruction of a field that varies in size. Its routines are filled in afterwards. */
static struct routine *emit_varying(struct compiler *compiler, enum operation operation,
				    const tsdl_type *type, struct node *node, size_t routine_count)
{
	struct routine *routines = arena_new(&compiler->pool->arena, struct routine, routine_count);
	bool has_operand = operation == OP_SEQUENCE || operation == OP_LOOP ||
			   operation == OP_VARIANT || operation == OP_OPTIONAL;
	const struct operand *operand = has_operand ? compile_operand(compiler, type) : NULL;
	struct instruction *instruction = emit(compiler, operation, type);

	node->detail = take_slots(compiler, operation == OP_LOOP ? ARRAY_SLOTS : 1);
	instruction->detail = node->detail;
	instruction->operand = operand;
	instruction->routines = routines;
	return routines;
}

/* Whether the skim must visit the fields in a type, instead of passing it whole. */
static bool needs_visit(const struct compiler *compiler, const tsdl_type *type)
{
	unsigned reasons = HOLDS_ROLE | HOLDS_CLOCK | HOLDS_PARTIAL_UNIT;

	if (compiler->program->checks_byte_order)
		reasons |= HOLDS_ODD_START | HOLDS_ODD_SIZE;
	return !type->is_static || (type->size && (type->content & reasons));
}

static void compile_members(struct compiler *compiler, const tsdl_type *type, struct node *node)
{
	struct node *children = new_nodes(compiler, type->member_count);
	struct enclosure enclosure = { type, children, 0, compiler->level };
	struct routine *routines = NULL;
	guint depth = compiler->enclosures->len;

	node->children = children;
	if (type->kind == TSDL_KIND_UNION)
		routines = emit_varying(compiler, OP_UNION, type, node, type->member_count);
	g_array_append_val(compiler->enclosures, enclosure);
	for (size_t i = 0; i < type->member_count && !compiler->program->refusal; i++) {
		enclosure_at(compiler, depth)->current = i;
		extend_run(compiler, type->members[i].gap);
		if (routines)
			routines[i] =
				compile_routine(compiler, type->members[i].type, &children[i]);
		else
			compile_field(compiler, type->members[i].type, &children[i]);
	}
	g_array_set_size(compiler->enclosures, depth);
	extend_run(compiler, type->tail_gap);
}

static void compile_variant(struct compiler *compiler, const tsdl_type *type, struct node *node)
{
	struct routine *routines =
		emit_varying(compiler, OP_VARIANT, type, node, type->member_count);
	struct node *children = new_nodes(compiler, type->member_count);
	uint32_t first_slot = compiler->next_slot, last_slot = first_slot;

	node->children = children;
	for (size_t i = 0; i < type->member_count && !compiler->program->refusal; i++) {
		compiler->next_slot = first_slot;
		routines[i] = compile_routine(compiler, type->members[i].type, &children[i]);
		last_slot = MAX(last_slot, compiler->next_slot);
	}
	compiler->next_slot = last_slot;
}

static void compile_holder(struct compiler *compiler, const tsdl_type *type, struct node *node)
{
	bool is_array = type->kind == TSDL_KIND_ARRAY;

	if (is_array && !needs_visit(compiler, type->element)) {
		emit_varying(compiler, OP_SEQUENCE, type, node, 0);
		return;
	}
	struct routine *routine =
		emit_varying(compiler, is_array ? OP_LOOP : OP_OPTIONAL, type, node, 1);
	struct node *element = new_nodes(compiler, 1);

	node->children = element;
	*routine = (is_array ? compile_frame : compile_routine)(compiler, type->element, element);
}

static void compile_leaf(struct compiler *compiler, const tsdl_type *type, struct node *node)
{
	if (kind_is_number(type->kind) && type->is_static) {
		if (compiler->program->checks_byte_order)
			emit(compiler, OP_CHECK_BYTE_ORDER, type);
		extend_run(compiler, type->size);
	} else if (type->roles && type->is_static) {
		extend_run(compiler, type->size);
	} else if (type->extent != TSDL_EXTENT_TERMINATED) {
		emit_varying(compiler, OP_SEQUENCE, type, node, 0);
	} else {
		emit_varying(compiler, kind_is_number(type->kind) ? OP_LEB128 : OP_STRING, type,
			     node, 0);
		compiler->run_alignment = 8;
	}
	if (type->roles || type->clock) {
		struct operand *operand = arena_new(&compiler->pool->arena, struct operand, 1);

		operand->node = *node;
		emit(compiler, OP_EFFECT, type)->operand = operand;
	}
}

static void compile_inline(struct compiler *compiler, const tsdl_type *type, struct node *node)
{
	if (!kind_is_compound(type->kind) || (type->roles && type->is_static))
		compile_leaf(compiler, type, node);
	else if (type->kind == TSDL_KIND_VARIANT)
		compile_variant(compiler, type, node);
	else if (type->element)
		compile_holder(compiler, type, node);
	else
		compile_members(compiler, type, node);
}

static void compile_call(struct compiler *compiler, const tsdl_type *type, struct node *node)
{
	GHashTable *callees = compiler->pool->callees[compiler->program->checks_byte_order];
	struct callee *callee = g_hash_table_lookup(callees, type);
	struct routine *routine = emit_varying(compiler, OP_CALL, type, node, 1);

	if (!callee) {
		struct compiler inner = *compiler;
		guint start = compiler->code->len;

		callee = arena_new(&compiler->pool->arena, struct callee, 1);
		inner.is_in_callee = true;
		inner.next_slot = FIRST_RUN_SLOT;
		place(&inner, type->alignment, &callee->root);
		compile_inline(&inner, type, &callee->root);
		callee->routine.code = close_code(&inner, start);
		callee->routine.frame_size = inner.next_slot;
		if (!compiler->program->refusal)
			g_hash_table_insert(callees, (void *)type, callee);
	}
	*routine = callee->routine;
	node->callee = &callee->root;
}

static void compile_field(struct compiler *compiler, const tsdl_type *type, struct node *node)
{
	bool is_self_contained = !type->reach && !(type->content & HOLDS_ABSOLUTE_REFERENCE);

	place(compiler, type->alignment, node);
	if (!needs_visit(compiler, type)) {
		if (type->empty_count > HARMLESS_EMPTIES)
			emit(compiler, OP_COUNT_EMPTIES, type);
		extend_run(compiler, type->size);
	} else if (type->member_count && is_self_contained && compiler->enclosures->len &&
		   (compiler->is_in_callee || compiler->node_count > INLINE_BUDGET)) {
		compile_call(compiler, type, node);
	} else {
		compile_inline(compiler, type, node);
	}
}

/* Checks cost time, so only programs in which two byte orders could meet in a byte get them. */
static void plan_byte_order_checks(struct program *program, unsigned content,
				   const tsdl_type *previous)
{
	unsigned earlier = previous ? previous->content & HOLDS_ODD_SIZE : 0;
	unsigned ends = earlier | (content & HOLDS_ODD_SIZE), starts = content & HOLDS_ODD_START;

	program->checks_byte_order =
		(ends & HOLDS_ODD_SIZE_LITTLE && starts & HOLDS_ODD_START_BIG) ||
		(ends & HOLDS_ODD_SIZE_BIG && starts & HOLDS_ODD_START_LITTLE);
	program->initial_byte_order = earlier == HOLDS_ODD_SIZE_LITTLE ? TSDL_LITTLE_ENDIAN
				      : earlier == HOLDS_ODD_SIZE_BIG  ? TSDL_BIG_ENDIAN
								       : -1;
}

static bool is_straight(const struct instruction *code)
{
	const tsdl_type *type = code->type;

	if (code->operation == OP_EFFECT)
		return type->is_plain && !type->roles;
	if (code->operation != OP_STRING && code->operation != OP_SEQUENCE)
		return code->operation == OP_NEXT || code->operation == OP_END;
	if (code_unit_bytes(type->encoding) > 1)
		return false;
	if (code->operation == OP_STRING)
		return true;
	if (!code->operand || !code->operand->is_direct || !type->stride)
		return false;
	return type->kind == TSDL_KIND_ARRAY
		       ? type->stride == type->element->size && !type->element->empty_count
		       : type->stride == 8;
}

static bool is_all_straight(const struct instruction *code)
{
	while (code->operation != OP_END && is_straight(code))
		code++;
	return code->operation == OP_END;
}

struct program *program_compile(struct program_pool *pool, tsdl_scope first_scope,
				const tsdl_type *const *types, size_t count,
				const tsdl_type *previous)
{
	g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct instruction));
	g_autoptr(GArray) enclosures = g_array_new(FALSE, FALSE, sizeof(struct enclosure));
	struct program *program = arena_new(&pool->arena, struct program, 1);
	struct compiler compiler = {
		.pool = pool,
		.program = program,
		.code = code,
		.enclosures = enclosures,
		.run_alignment = 1,
		.run_follows_whole_bytes = previous && previous->is_static &&
					   previous->alignment >= 8 && previous->size % 8 == 0,
		.next_slot = FIRST_RUN_SLOT,
	};
	unsigned content = 0;

	program->first_scope = first_scope;
	for (size_t i = 0; i < count; i++) {
		program->types[i] = types[i];
		content |= types[i] ? types[i]->content : 0;
	}
	program->has_roles = content & HOLDS_ROLE;
	plan_byte_order_checks(program, content, previous);
	for (size_t i = 0; i < count && !program->refusal; i++)
		if (types[i])
			compile_field(&compiler, types[i], &program->roots[i]);
	program->routine.code = close_code(&compiler, 0);
	program->routine.frame_size = MAX(compiler.next_slot, FIRST_RUN_SLOT + 1);
	program->is_straight = is_all_straight(program->routine.code);
	return program;
}

void program_pool_init(struct program_pool *pool, const tsdl_metadata *metadata)
{
	*pool = (struct program_pool){
		.callees = { g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL) },
		/* Fields that the text spells out one by one are no expansion. */
		.node_budget = LIMIT_EXPANSION + metadata->source.length / 2,
	};
}

void program_pool_clear(struct program_pool *pool)
{
	g_hash_table_unref(pool->callees[0]);
	g_hash_table_unref(pool->callees[1]);
	arena_clear(&pool->arena);
}
