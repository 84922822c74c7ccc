/* Finds the table that each group of a batch goes to, on whichever thread prepares the batch. */
#ifndef EXPORT_TABLES_ROUTING_H
#define EXPORT_TABLES_ROUTING_H

#include <pthread.h>

#include "decode/batch.h"

/* Where the events of a class go. Both members are of the export's own types. */
struct table_route {
	void *table;      /* NULL if the class is passed over */
	const void *form; /* how its rows are written; NULL if the table cannot hold them */
};

/* `roots` has the layout of each scope of the class, or NULL. */
typedef struct table_route route_maker(void *data, const tsdl_event_class *event_class,
				       const struct layout_field *const roots[SCOPE_COUNT]);

struct router {
	pthread_mutex_t lock; /* held around `make`, which is called once for each class */
	route_maker *make;
	void *data;
	GPtrArray *routes; /* by class index */
};

struct routed_group {
	struct group group; /* only the rows that were asked for */
	const void *form;
	size_t table_number; /* in `tables` */
};

/* The routes of some consecutive rows of one batch. */
struct routing {
	GArray *groups;    /* struct routed_group */
	GPtrArray *tables; /* each once, in the order of their first rows in the batch */
	void *refuser;     /* the table that cannot hold the row after those, or NULL */
	const tsdl_event_class *refused;
	GHashTable *numbers; /* of the tables, from 1 */
};

void router_init(struct router *router, route_maker *make, void *data);
void router_clear(struct router *router);
void routing_init(struct routing *routing);
void routing_clear(struct routing *routing);

/* Routes the rows from `begin` to `end`. Returns `end`, or the first row that is refused. */
size_t route_rows(struct routing *routing, struct router *router, tsdl_batch *batch, size_t begin,
		  size_t end);
/* How many of some rising indexes are less than `end`. */
size_t count_indexes_below(const uint32_t *indexes, size_t count, size_t end);

static inline struct routed_group *routed_group(const struct routing *routing, size_t index)
{
	return &g_array_index(routing->groups, struct routed_group, index);
}

/* Whether some table has rows of several classes, which must then be put back in order. */
static inline bool routing_mixes_classes(const struct routing *routing)
{
	return routing->groups->len > routing->tables->len;
}

/*
 * How many rows from `begin` on to try for one piece of output. That is the whole batch at first.
 * If it was too much, the rest goes on at the pace of the last piece.
 */
static inline size_t next_piece_rows(const tsdl_batch *batch, size_t begin, size_t last_rows,
				     bool last_was_large)
{
	return begin ? MIN(batch->count - begin, last_was_large ? last_rows : 2 * last_rows)
		     : batch->count;
}

static inline struct group group_range(struct group group, size_t first, size_t end)
{
	group.rows += first;
	group.indexes += first;
	group.count = end - first;
	return group;
}

#endif
