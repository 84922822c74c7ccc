/* Which fields of a trace's classes, and which entries of its environment, are to be blanked. */
#ifndef EXPORT_CTF_REDACTION_H
#define EXPORT_CTF_REDACTION_H

#include "export/ctf/secrets.h"
#include "model/model.h"

/* A field that is blanked, or holds one that is. Other fields have NULL. */
struct blanking {
	bool is_whole;
	/* By member or option. An array's first is for any element but those in `indexes`. */
	const struct blanking **children;
	const uint64_t *indexes; /* of the elements that the other children stand for */
	size_t index_count;
};

struct redaction;

/* `globs` ends with NULL, or is NULL. */
struct redaction *redaction_new(const char *const *globs);
void redaction_free(struct redaction *redaction);

/* Adds the blanked entries: their names to `names`, unless NULL, and their texts to `secrets`. */
void redaction_add_environment(struct redaction *redaction, const tsdl_metadata *metadata,
			       GHashTable *names, struct secrets *secrets);
/*
 * Sets `roots`, up to the common context if `event_class` is NULL. Fails if a field is named that
 * decoding depends on. What it returns lives as long as the redaction.
 */
bool redaction_plan(struct redaction *redaction, const tsdl_stream_class *stream_class,
		    const tsdl_event_class *event_class, const struct blanking **roots,
		    tsdl_error **error);
/* Fails if a glob has named nothing so far, since then a secret may be left. */
bool redaction_check_globs(const struct redaction *redaction, tsdl_error **error);

static inline const struct blanking *blanking_child(const struct blanking *parent, bool is_array,
						    uint64_t index)
{
	if (!parent || parent->is_whole)
		return parent;
	for (size_t i = 0; i < parent->index_count; i++)
		if (parent->indexes[i] == index)
			return parent->children[1 + i];
	return parent->children[is_array ? 0 : index];
}

#endif
