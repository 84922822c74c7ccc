/*
 * Text from the metadata as C identifiers and comments.
 *
 * Three rules keep names apart. Only macros are all in capitals. Only the tracer's private names
 * end in an underscore. Within a namespace, a name that is taken gets _2, _3 and so on.
 */
#ifndef GENERATE_NAMES_H
#define GENERATE_NAMES_H

#include "generate/generator.h"

GHashTable *namespace_new(void);
/* Letters and digits, with one underscore for all else between them. `text` may be NULL. */
const char *name_words(struct generator *generator, const char *text, const char *fallback);
const char *name_in_capitals(struct generator *generator, const char *name);
const char *name_unique(struct generator *generator, GHashTable *names, const char *name);

/* PREFIX_WORDS, for a macro. */
const char *name_macro(struct generator *generator, const char *words);
/* prefix_words, for a function or a type. */
const char *name_global(struct generator *generator, const char *words);
/* For a member of a structure or union. */
const char *name_member(struct generator *generator, GHashTable *names, const char *text);
/* Also avoids the variables of generated functions, and the names in `outer`, which may be NULL. */
const char *name_parameter(struct generator *generator, GHashTable *names, GHashTable *outer,
			   const char *text);

/* A comment on lines of its own. Nothing in `text` can end it, or draw a warning. */
void append_comment(GString *out, const char *indentation, const char *text);

#endif
