/* Model -> canonical TSDL. */
#ifndef TSDL_WRITE_H
#define TSDL_WRITE_H

#include "model/rewriter.h"

/* What has no spelling is refused, and what would only change its meaning is left out. */
void write_tsdl(struct rewriter *rewriter, GString *out);

struct tsdl_writer {
	struct rewriter *rewriter;
	GHashTable *clock_names; /* clock -> identifier */
	GHashTable *tag_users; /* a selector with a role -> the variant that gives it its labels */
	GHashTable *option_names; /* option -> the label that chooses it */
	GHashTable *named_types;  /* an author's name -> struct named_type */
};

/*
 * write_names.c: gives a written type, followed by the `lengths` of its arrays, its author's name.
 * Returns the text that uses the name, or NULL if the name already stands for something else.
 */
const char *use_author_name(struct tsdl_writer *writer, const tsdl_type *type, const char *name,
			    const char *written, const char *lengths);

/* write_types.c */
bool is_tsdl_identifier(const char *text);
bool is_tsdl_keyword(const char *text);
void append_tsdl_string(GString *out, const char *text);
/* The marker of the root that the rewriter has entered. */
const char *write_tsdl_root(struct tsdl_writer *writer, const tsdl_type *root);

#endif
