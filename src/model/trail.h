/* Where a walk over the types of a scope stands, and what a reference means from there. */
#ifndef MODEL_TRAIL_H
#define MODEL_TRAIL_H

#include "base/bounds.h"
#include "model/model.h"

struct trail_step {
	const tsdl_type *type; /* a compound type around the current field */
	size_t index;          /* the member or option that holds the field */
};

struct trail {
	const tsdl_type *roots[SCOPE_COUNT];
	tsdl_scope scope;
	int depth;
	struct trail_step steps[LIMIT_NESTING]; /* from the root inwards */
};

enum route_fault {
	ROUTE_FOUND,
	ROUTE_NO_ROOT,     /* the scope is absent, or comes later */
	ROUTE_ABOVE_ROOT,  /* it climbs too far */
	ROUTE_NO_MEMBER,   /* `holder` has no member of that name */
	ROUTE_NOT_DECODED, /* the member is the field itself, or comes later */
};

struct route {
	enum route_fault fault;
	size_t element;            /* of the path, at which it failed */
	const tsdl_type *holder;   /* in which that element was looked up */
	const tsdl_member *member; /* that it leads to, in the first option that has one */
	int start;                 /* the step at which it starts; -1 if it is absolute */
	int fork; /* the step at which it leaves the trail; -1 if it starts in an earlier scope */
	size_t fork_element; /* the element of the path that is looked up there */
	bool is_ambiguous;   /* it passes a member whose name is repeated */
	bool crosses_choice; /* it enters an earlier variant or optional */
	uint64_t cost;       /* the number of types visited */
};

void trail_start(struct trail *trail, const tsdl_metadata *metadata,
		 const tsdl_stream_class *stream_class, const tsdl_event_class *event_class,
		 tsdl_scope scope);
/* The step of the structure that is `up` structures above the innermost one, or -1. */
int trail_structure(const struct trail *trail, uint32_t up);
/* Replaces `targets` with every type that the reference can lead to, each once. */
struct route trail_follow(const struct trail *trail, const tsdl_reference *reference,
			  GPtrArray *targets);

static inline bool kind_has_fields(tsdl_kind kind)
{
	return kind == TSDL_KIND_STRUCT || kind == TSDL_KIND_UNION;
}

static inline bool kind_is_choice(tsdl_kind kind)
{
	return kind == TSDL_KIND_VARIANT || kind == TSDL_KIND_OPTIONAL;
}

/* Members, options or the element. A string's characters are no child. */
static inline size_t type_child_count(const tsdl_type *type)
{
	return kind_is_compound(type->kind) && type->element ? 1 : type->member_count;
}

static inline const tsdl_type *type_child(const tsdl_type *type, size_t index)
{
	return type->element ? type->element : type->members[index].type;
}

/* Whether it means the same wherever it is used. */
static inline bool type_is_closed(const tsdl_type *type)
{
	return !type->reach && !(type->content & HOLDS_ABSOLUTE_REFERENCE);
}

/* Replaces a child in `*copy`, which is made from `type` at the first change. */
void type_replace_child(struct arena *arena, const tsdl_type *type, tsdl_type **copy, size_t index,
			const tsdl_type *child);

#endif
