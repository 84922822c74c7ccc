/*
 * Lengths and tags that name a field. One binds where it is written if it can. If not, it is open:
 * each use of a named type that holds it tries again, and last the root that it ends up in.
 */
#ifndef TSDL_LINKS_H
#define TSDL_LINKS_H

#include "tsdl/compiler.h"

/* The `up` of an open relative reference, which shows in the `reach` of all types around it. */
#define OPEN_UP (UINT32_C(1) << 30)

/* What the text says. The copies that uses make of a reference share it. */
struct link {
	struct linked_reference *first;
	struct member_place place;
	const char *const *path; /* after the scope's prefix, if it is absolute */
	size_t path_length;
	bool is_tag;
	bool is_suspect;      /* it may name a member that could not be parsed */
	bool names_type;      /* as lengths did in the 1.6 draft */
	bool is_settled;      /* it was bound or reported at least once */
	bool is_reported;     /* one message is enough for all its uses */
	bool is_advised;      /* likewise, that its path should be absolute */
	bool has_idle_option; /* likewise, that its variant has an option without a label */
};

/* Every reference that the TSDL compiler makes is the start of one of these. */
struct linked_reference {
	tsdl_reference reference;
	struct link *link;
};

static inline struct link *link_of(const tsdl_reference *reference)
{
	return ((const struct linked_reference *)reference)->link;
}

static inline unsigned structures_around(struct member_place place)
{
	return place.frame ? place.frame->structure_count : 0;
}

/* The roots that are known, up to the one of `scope`, in which the search starts. */
struct roots {
	const tsdl_type *types[SCOPE_COUNT];
	tsdl_scope scope;
	unsigned damaged; /* a bit for each scope whose root may have been lost to a mistake */
};

enum outcome {
	OUTCOME_NO_FIELD,   /* nothing has the name at `step` */
	OUTCOME_TOO_LATE,   /* `member` comes after the reference */
	OUTCOME_ENCLOSING,  /* `member` holds the reference, or is its own field */
	OUTCOME_IN_ARRAY,   /* `member` is a finished array */
	OUTCOME_NO_SCOPE,   /* the scope is absent, or is read later */
	OUTCOME_WRONG_TYPE, /* from here on, the search has found its field */
	OUTCOME_VARIES,     /* it is a different enumeration in different options */
	OUTCOME_AMBIGUOUS,  /* `member` is one of several with its name */
	OUTCOME_SILENT,     /* another message explains it */
	OUTCOME_FOUND,
};

struct resolution {
	enum outcome outcome;
	size_t step;               /* of the path */
	const tsdl_member *member; /* the latest one reached */
	tsdl_reference reference;  /* if found */
	bool depends_on_place;     /* it went through a member that encloses the place */
	bool skips_option;         /* it crosses a variant without naming an option */
	bool left_its_scope;       /* a relative path was found in an earlier root */
};

/* links.c */
/* Gives `type`, which is unsealed, its length or tag, bound at the current place if possible. */
void link_type(struct compiler *compiler, tsdl_type *type, const struct expression *path);
/* Binds an unsealed type's reference as resolved, or reports why it cannot be. */
void bind_type(struct compiler *compiler, tsdl_type *type, const struct resolution *resolution,
	       struct member_place place, const struct roots *roots);
/* Reports the references that stayed open because nothing uses their types. */
void settle_links(struct compiler *compiler);

/* resolve.c. `roots` is NULL before the type is under a root. */
const char *scope_prefix(tsdl_scope scope);
const tsdl_member *frame_find(const struct frame *frame, const char *name);
struct resolution resolve(struct compiler *compiler, const tsdl_reference *reference,
			  struct member_place place, const struct roots *roots);

/* link_errors.c */
void report_link(struct compiler *compiler, const tsdl_reference *reference,
		 const struct resolution *resolution, struct member_place place,
		 const struct roots *roots);

/* rebind.c: each returns the type itself, or a copy along the paths that differ. */
/* For a type that was declared `distance` structures further out than the current place. */
const tsdl_type *rebind_at_use(struct compiler *compiler, const tsdl_type *type, unsigned distance,
			       tsdl_span span);
const tsdl_type *rebind_root(struct compiler *compiler, const struct roots *roots);

/* selectors.c: gives the options of an unsealed variant the ranges of their labels. */
void select_options(struct compiler *compiler, tsdl_type *variant, const tsdl_type *tag);

#endif
