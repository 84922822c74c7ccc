/*
 * A filter is expressions that must all be true. Threads share it, and each applies it to rows with
 * a sieve of its own, which compiles it for each class that it meets.
 */
#ifndef FILTER_FILTER_H
#define FILTER_FILTER_H

#include "filter/names.h"

struct filter {
	GPtrArray *trees;
	enum need needs;             /* of all its names */
	struct annotator *annotator; /* the reader's, or NULL */
};

struct filter *filter_new(struct annotator *annotator);
void filter_free(struct filter *filter);
/* Takes `tree`. */
void filter_add(struct filter *filter, struct filter_tree *tree);
/* False if no event of the class can pass. */
bool filter_may_match(const struct filter *filter, const tsdl_event_class *event_class);

struct sieve *sieve_new(const struct filter *filter);
void sieve_free(struct sieve *sieve);
/*
 * For a filter without needs: moves the rows that pass to the front, and returns their number. It
 * does not look at their times.
 */
size_t sieve_keep(struct sieve *sieve, struct timed_row *rows, size_t count);
/* Adds OMITTED_BY_FILTER to the rows that do not pass. */
void sieve_mark(struct sieve *sieve, const struct timed_row *rows, struct computed *computed,
		size_t count);

/*
 * check.c: adds an error to `found` for the first part of the expression that has a meaning in none
 * of the classes. If more classes may come, what depends on them is a warning.
 */
void filter_check(struct filter_tree *tree, const GPtrArray *event_classes,
		  struct annotator *annotator, bool may_gain_classes, tsdl_diagnostics *found);

#endif
