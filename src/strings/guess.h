/* What a misspelt name was likely meant to be. */
#ifndef STRINGS_GUESS_H
#define STRINGS_GUESS_H

#include <stdbool.h>
#include <stddef.h>

enum {
	LONGEST_GUESSED_WORD = 64
};

/*
 * The insertions, deletions, changes and swaps of neighbours between them; SIZE_MAX if one is too
 * long. Case does not count.
 */
size_t edit_distance(const char *a, const char *b);
/* The same, but SIZE_MAX too if they are equal, or too far apart for a slip. */
size_t slip_distance(const char *written, const char *candidate);

/* Set `written`, and zero the rest. Of equally near candidates, the first stays. */
struct guess {
	const char *written;
	const char *best; /* NULL until a candidate is near enough */
	size_t distance;
};

void guess_weigh(struct guess *guess, const char *candidate);
/* The same at a distance of the caller's own, where SIZE_MAX is too far. */
void guess_weigh_at(struct guess *guess, const char *candidate, size_t distance);

#endif
