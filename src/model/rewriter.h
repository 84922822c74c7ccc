/*
 * What the writers of both languages share. A type's text is a piece, in which markers stand for
 * the pieces of its children. Equal texts are one piece, and a piece that is used twice becomes an
 * alias, so the output grows with the number of different types, however often they are nested.
 */
#ifndef MODEL_REWRITER_H
#define MODEL_REWRITER_H

#include <inttypes.h>

#include "model/trail.h"

struct rewriter {
	const tsdl_metadata *metadata;
	const char *language;
	tsdl_diagnostics *refusals;
	struct arena arena;
	const tsdl_stream_class *stream_class;
	struct trail trail;
	GPtrArray *pieces; /* children before their parents */
	GHashTable *pieces_by_text;
	GHashTable *texts;      /* type -> its text */
	GHashTable *root_texts; /* the same, for types whose text depends on their root */
	GHashTable *names;      /* that are taken */
	GPtrArray *targets;
	GArray *origins; /* which type each part of the output was written for */
	uint64_t work_left;
};

/* An alias is written as before + first + between + second + after. */
struct alias_syntax {
	const char *before, *between, *after;
	bool is_name_first;
	bool avoids_underscores; /* in aliases: babeltrace2 2.0 loses them when it copies a type */
	const char *quote;
	const char *indentation; /* of the type in its alias */
};

void rewriter_init(struct rewriter *rewriter, const tsdl_metadata *metadata, const char *language,
		   tsdl_diagnostics *refusals);
void rewriter_clear(struct rewriter *rewriter);
/* Reports "LANGUAGE cannot express ...". */
void rewriter_refuse(struct rewriter *rewriter, tsdl_span span, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
bool rewriter_spend(struct rewriter *rewriter, uint64_t amount, tsdl_span span);

/* Starts the trail at a root, and returns that root or NULL. */
const tsdl_type *rewriter_enter(struct rewriter *rewriter, const tsdl_stream_class *stream_class,
				const tsdl_event_class *event_class, tsdl_scope scope);
/* Where the text of a type is kept, once it is known. */
GHashTable *rewriter_memory(struct rewriter *rewriter, const tsdl_type *type);
/* Returns the marker of the piece with this text. */
const char *rewriter_share(struct rewriter *rewriter, const tsdl_type *type, const GString *text);
/* The text that a marker stands for. Anything else stands for itself. */
const char *rewriter_text(const struct rewriter *rewriter, const char *marker);
/* Returns a marker that stands for `name`. If it is used, `declaration` is among the aliases. */
const char *rewriter_declare(struct rewriter *rewriter, const tsdl_type *type, const char *name,
			     const GString *declaration);
/* An identifier like `hint` that has not been returned before. */
const char *rewriter_new_name(struct rewriter *rewriter, const char *hint, const char *suffix);
/* Appends `head`, the aliases, and `body` with its markers replaced. */
void rewriter_finish(struct rewriter *rewriter, const struct alias_syntax *syntax,
		     const GString *head, const GString *body, GString *out);
/* The span of the innermost type that is written at this offset of the output. */
tsdl_span rewriter_origin(const struct rewriter *rewriter, size_t offset);

/*
 * Appends a `struct trail_step` for each member that a reference passes, and for each option that
 * it must pass. Returns false if it leads nowhere.
 */
bool rewriter_route(struct rewriter *rewriter, const tsdl_reference *reference, GArray *steps);
/* An alignment that skips the gap before a number of a structure; 0 if there is none. */
uint64_t alignment_for_gap(const tsdl_type *structure, size_t index);
/* The offset as whole seconds and fewer cycles than a second has. False if that overflows. */
bool clock_split_offset(const tsdl_clock *clock, int64_t *seconds, uint64_t *cycles);
/* The roles of a type and of all that it holds. `type` may be NULL. */
unsigned roles_within(const tsdl_type *type);

#endif
