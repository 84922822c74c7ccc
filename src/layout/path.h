/*
 * The one grammar of paths, for reading and for writing them:
 *
 *     path = scope { "." name | "[" index "]" }
 *
 * A backslash stands before a dot or a backslash that is part of a name: payload.a\.b is the member
 * "a.b", and payload.a.b is b within a. A text that names no field in that way is read again with
 * its names as they are, so the escapes can be left out where nothing clashes. Optionals are passed
 * without a step of their own in the text.
 */
#ifndef LAYOUT_PATH_H
#define LAYOUT_PATH_H

#include "model/model.h"

/* To a member, an option, an element, or (at 0) the content of an optional. */
struct path_step {
	tsdl_kind parent;
	uint64_t index;
};

struct tsdl_path {
	const tsdl_event_class *event_class;
	const tsdl_type *type;
	tsdl_scope scope;
	bool is_bare; /* its text had no scope */
	size_t step_count;
	struct path_step steps[];
};

/* The rest of a path after its scope, or NULL if it starts with none. */
const char *path_split_scope(const char *text, tsdl_scope *scope);
/*
 * Follows `text`, which is a path without its scope, from `root`. NULL if there is no such field.
 */
tsdl_path *path_resolve(const tsdl_type *root, tsdl_scope scope, const char *text);
/*
 * The text that resolves to these steps, with escapes only if it needs them. Free it with g_free().
 */
char *path_spell(const tsdl_type *root, tsdl_scope scope, const struct path_step *steps,
		 size_t count);

/* Appends a dot and the name. With escapes, it means the same member in every class. */
void path_append_name(GString *path, const char *name, bool escapes);
void path_append_index(GString *path, uint64_t index);
/*
 * For a text that names no field of the class: a path that it may have been meant for, or NULL.
 * Free it with g_free(). `*distance` gets the number of edits, to compare the answers of several
 * classes.
 */
char *path_suggest(const tsdl_event_class *event_class, const char *text, size_t *distance);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tsdl_path, g_free)

#endif
