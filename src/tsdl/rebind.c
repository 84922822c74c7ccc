/* Binds the references that leave a shared type, for one use of it. */
#include "tsdl/links.h"

/* A type comes out the same wherever it lies under as many structures. */
struct rebound {
	const tsdl_type *type;
	unsigned level;
	const tsdl_type *result;
};

struct rebinding {
	struct compiler *compiler;
	const struct roots *roots; /* NULL at the use of a name */
	unsigned distance;
	tsdl_span span;
	GHashTable *done;
	bool depends_on_place; /* the result holds only where the type is now */
};

static guint hash_rebound(const void *key)
{
	const struct rebound *rebound = key;

	return g_direct_hash(rebound->type) + rebound->level;
}

static gboolean is_same_rebound(const void *a, const void *b)
{
	const struct rebound *first = a, *second = b;

	return first->type == second->type && first->level == second->level;
}

static bool holds_open_reference(const tsdl_type *type)
{
	return type->reach > OPEN_UP / 2;
}

static bool needs_rebinding(const struct rebinding *rebinding, const tsdl_type *type,
			    unsigned level)
{
	if (rebinding->roots)
		return holds_open_reference(type) || (type->content & HOLDS_ABSOLUTE_REFERENCE);
	return holds_open_reference(type) || (rebinding->distance && type->reach > level);
}

static tsdl_type *own(struct rebinding *rebinding, const tsdl_type *type, tsdl_type **copy)
{
	if (!*copy)
		*copy = type_copy(rebinding->compiler->arena, type);
	return *copy;
}

static void lengthen_climb(struct rebinding *rebinding, tsdl_type *type)
{
	struct linked_reference *moved = arena_copy(rebinding->compiler->arena, type->reference,
						    sizeof(struct linked_reference));

	moved->reference.up += rebinding->distance;
	type->reference = &moved->reference;
}

static void rebind_reference(struct rebinding *rebinding, const tsdl_type *type, tsdl_type **copy,
			     unsigned level, struct member_place place)
{
	struct compiler *compiler = rebinding->compiler;
	const tsdl_reference *reference = type->reference;

	if (!reference->is_absolute && reference->up != OPEN_UP) {
		if (rebinding->distance && reference->up >= level)
			lengthen_climb(rebinding, own(rebinding, type, copy));
		return;
	}
	if (reference->is_absolute && !rebinding->roots)
		return;
	/* At a use, only what lies outside the type is new. */
	place = rebinding->roots ? place : compiler->place;

	struct resolution resolution = resolve(compiler, reference, place, rebinding->roots);

	if (!rebinding->roots && resolution.outcome < OUTCOME_WRONG_TYPE)
		return;
	if (rebinding->roots)
		rebinding->depends_on_place |=
			resolution.depends_on_place && resolution.outcome == OUTCOME_FOUND;
	else
		resolution.reference.up += level;
	bind_type(compiler, own(rebinding, type, copy), &resolution, place, rebinding->roots);
}

static const tsdl_type *rebind(struct rebinding *rebinding, const tsdl_type *type, unsigned level,
			       struct member_place place);

static void rebind_members(struct rebinding *rebinding, const tsdl_type *type, tsdl_type **copy,
			   unsigned level, struct member_place place)
{
	bool is_variant = type->kind == TSDL_KIND_VARIANT;
	struct frame frame = {
		.outer = place,
		.structure_count = level + !is_variant,
		.is_variant = is_variant,
		.members = type->members,
		.member_count = type->member_count,
		.type = type,
	};

	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_type *member =
			rebind(rebinding, type->members[i].type, frame.structure_count,
			       (struct member_place){ &frame, i });

		if (member != type->members[i].type)
			own(rebinding, type, copy)->members[i].type = member;
	}
}

static const tsdl_type *rebind_parts(struct rebinding *rebinding, const tsdl_type *type,
				     unsigned level, struct member_place place)
{
	tsdl_type *copy = NULL;

	if (!spend(rebinding->compiler, 1 + type->member_count, rebinding->span))
		return rebinding->compiler->broken;
	if (type->element) {
		const tsdl_type *element = rebind(rebinding, type->element, level, place);

		if (element != type->element)
			own(rebinding, type, &copy)->element = element;
	}
	rebind_members(rebinding, type, &copy, level, place);
	if (type->reference)
		rebind_reference(rebinding, type, &copy, level, place);
	return copy ? finish_type(rebinding->compiler, copy) : type;
}

/* `level` counts the structures between `type` and the type at which the work began. */
static const tsdl_type *rebind(struct rebinding *rebinding, const tsdl_type *type, unsigned level,
			       struct member_place place)
{
	if (!needs_rebinding(rebinding, type, level))
		return type;

	struct rebound key = { type, level, NULL };
	const struct rebound *known =
		rebinding->done ? g_hash_table_lookup(rebinding->done, &key) : NULL;
	bool outer_depends = rebinding->depends_on_place;

	if (known)
		return known->result;
	rebinding->depends_on_place = false;
	key.result = rebind_parts(rebinding, type, level, place);
	if (type->member_count && place.frame && !rebinding->depends_on_place) {
		if (!rebinding->done)
			rebinding->done =
				g_hash_table_new_full(hash_rebound, is_same_rebound, g_free, NULL);
		g_hash_table_add(rebinding->done, g_memdup2(&key, sizeof key));
	}
	rebinding->depends_on_place |= outer_depends;
	return key.result;
}

static const tsdl_type *run(struct rebinding *rebinding, const tsdl_type *type)
{
	type = rebind(rebinding, type, 0, (struct member_place){ NULL, 0 });
	g_clear_pointer(&rebinding->done, g_hash_table_unref);
	return type;
}

const tsdl_type *rebind_at_use(struct compiler *compiler, const tsdl_type *type, unsigned distance,
			       tsdl_span span)
{
	struct rebinding rebinding = { .compiler = compiler, .distance = distance, .span = span };

	return compiler->place.frame ? run(&rebinding, type) : type;
}

const tsdl_type *rebind_root(struct compiler *compiler, const struct roots *roots)
{
	const tsdl_type *root = roots->types[roots->scope];

	return root ? run(&(struct rebinding){ .compiler = compiler,
					       .roots = roots,
					       .span = root->span },
			  root)
		    : NULL;
}
