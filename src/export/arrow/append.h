/* Copies rows from the vectors that a thread has filled to the end of their table. */
#ifndef EXPORT_ARROW_APPEND_H
#define EXPORT_ARROW_APPEND_H

#include "export/arrow/table.h"

/* Some rows of a table. */
struct excerpt {
	const struct vector *vectors;   /* by the number of their column */
	const struct dictionary *texts; /* what the values of all dictionary columns refer to */
	size_t first, count;
};

/* Remembers, while one column is copied, which index each of the excerpt's texts has got. */
struct renumbering {
	int32_t *indexes; /* by the old index */
	int32_t *seen;    /* the old indexes that have one */
	size_t seen_count, capacity;
};

void renumbering_clear(struct renumbering *renumbering);

/* The most that table_append() would return. */
size_t excerpt_size_bound(const struct table *table, struct excerpt excerpt);
/* Returns the bytes by which the table has grown. */
size_t table_append(struct table *table, struct excerpt excerpt, struct renumbering *renumbering);

#endif
