/*
 * Many events for one call, and a field's values as an array: the fastest way to read a trace.
 *
 *     for (tsdl_batch *batch; (batch = tsdl_reader_next_batch(reader, &error));)
 *             for (size_t group = 0; group < tsdl_batch_group_count(batch); group++) {
 *                     const tsdl_column *size = tsdl_batch_column(batch, group, "payload.size");
 *                     for (size_t i = 0; size && i < size->count; i++)
 *                             sum += size->as.uint[i];
 *             }
 *
 * A batch, and all that it hands out, lives until the reader is next used to read or to seek.
 */
#ifndef TSDL_BATCH_H
#define TSDL_BATCH_H

#include <tsdl/event.h>
#include <tsdl/field.h>

TSDL_BEGIN_DECLS

typedef struct tsdl_batch tsdl_batch;

/*
 * The next events in the order of tsdl_reader_next(), with which it can be mixed, or NULL at the
 * end. A batch has at least one row and typically about a thousand. It waits only for the first.
 */
TSDL_API tsdl_batch *tsdl_reader_next_batch(tsdl_reader *reader, tsdl_error **error);
/*
 * The same without waiting: it takes one step as tsdl_reader_step() does, and returns its kind. For
 * TSDL_STEP_EVENT it sets `*batch`, and for TSDL_STEP_END `error`, if there has been one.
 */
TSDL_API tsdl_step_kind tsdl_reader_step_batch(tsdl_reader *reader, tsdl_batch **batch,
					       tsdl_error **error);
/*
 * A batch of these rows that later reading leaves alone. It is usable while the reader lives, and
 * can be freed at any time. NULL without rows, with one that the batch lacks, or with too many.
 */
TSDL_API tsdl_batch *tsdl_batch_copy(const tsdl_batch *batch, const uint32_t *rows, size_t count);
/* For copies only. Accepts NULL. */
TSDL_API void tsdl_batch_free(tsdl_batch *copy);

TSDL_API size_t tsdl_batch_row_count(const tsdl_batch *batch);
/* What tsdl_event_time() gives for each row, or TSDL_NO_TIME. */
TSDL_API const int64_t *tsdl_batch_times(tsdl_batch *batch);
#define TSDL_NO_TIME INT64_MIN
/* One row as an event, which lives until the next call on the batch. NULL beyond the count. */
TSDL_API const tsdl_event *tsdl_batch_event(tsdl_batch *batch, size_t row);

/* A group is the rows of one event class. Groups are in the order of their first rows. */
TSDL_API size_t tsdl_batch_group_count(tsdl_batch *batch);
TSDL_API const tsdl_event_class *tsdl_batch_group_class(tsdl_batch *batch, size_t group);
/* The rows of a group, rising. The values of its columns belong to these, one by one. */
TSDL_API const uint32_t *tsdl_batch_group_rows(tsdl_batch *batch, size_t group, size_t *count);

/* A field of all rows of a group. Of the union, the member that `kind` names is set. */
typedef struct tsdl_column {
	union {
		const uint64_t *uint;    /* UNSIGNED, BOOLEAN (0 or 1), BIT_ARRAY, BIT_MAP */
		const int64_t *sint;     /* SIGNED */
		const double *real;      /* FLOAT */
		const tsdl_text *text;   /* STRING, BLOB */
		const tsdl_field *field; /* any other kind: cursors */
	} as;
	size_t count; /* of the values */
	/*
	 * An array of numbers gives its elements, and their kind: those of the group's row i go
	 * from offsets[i] to offsets[i + 1]. Otherwise this is NULL, and each row has one value.
	 * Beyond 2^24 elements in all, such arrays come as cursors.
	 */
	const uint32_t *offsets;
	/*
	 * NULL, unless the path leads through an array, a variant or an optional. Then it is false
	 * for each row that lacks the field, whose value is 0 or empty.
	 */
	const bool *is_present;
	tsdl_kind kind;
	const tsdl_type *type; /* of the field */
	const char *path;
} tsdl_column;

/*
 * The field that a path names, in any scope; see tsdl_path_find(). NULL if the group's class has no
 * such field. Numbers are as tsdl_field_uint() and tsdl_field_double() give them.
 */
TSDL_API const tsdl_column *tsdl_batch_column(tsdl_batch *batch, size_t group, const char *path);
/* A column for each value of tsdl_event_values(), in the same order. */
TSDL_API const tsdl_column *tsdl_batch_columns(tsdl_batch *batch, size_t group, size_t *count);

TSDL_END_DECLS

#endif
