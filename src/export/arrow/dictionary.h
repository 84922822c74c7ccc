/* Distinct texts, numbered in the order in which they came. */
#ifndef EXPORT_ARROW_DICTIONARY_H
#define EXPORT_ARROW_DICTIONARY_H

#include "base/bits.h"

struct dictionary {
	GPtrArray *texts;
	GHashTable *indexes;
	/* The bytes that texts and their offsets take in Arrow: all of them, and the largest. */
	size_t size, largest_size;
};

void dictionary_init(struct dictionary *dictionary);
void dictionary_clear(struct dictionary *dictionary);
void dictionary_empty(struct dictionary *dictionary);
/* The index of `text`, which it copies if it is new. */
int32_t dictionary_intern(struct dictionary *dictionary, const char *text);

static inline const char *dictionary_text(const struct dictionary *dictionary, size_t index)
{
	return dictionary->texts->pdata[index];
}

#endif
