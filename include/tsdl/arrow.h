/*
 * Events as Arrow record batches, through the Arrow C data and stream interfaces: one table for
 * each event name, all filled in one pass. docs/tables.md gives the columns and their types.
 *
 *     tsdl_arrow *arrow = tsdl_arrow_new(reader, NULL, &error);
 *     struct ArrowArray batch;
 *     size_t table;
 *     while (arrow && tsdl_arrow_next(arrow, &table, &batch, &error))
 *             consume(table, &batch);
 *     tsdl_arrow_free(arrow);
 *
 * Schemas and batches belong to the caller, who calls their `release`. They may outlive all else,
 * and go to any thread. Their buffers are read-only: batches may share them.
 *
 * The threads that tsdl_reader_set_jobs() allows read ahead, also between calls, so leave the
 * reader alone after the first batch. The batches are the same however many threads there are.
 */
#ifndef TSDL_ARROW_H
#define TSDL_ARROW_H

#include <tsdl/tables.h>

TSDL_BEGIN_DECLS

/* Arrow's ABI. Its guards let this header meet any other that declares the same structures. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
	const char *format;
	const char *name;
	const char *metadata;
	int64_t flags;
	int64_t n_children;
	struct ArrowSchema **children;
	struct ArrowSchema *dictionary;
	void (*release)(struct ArrowSchema *);
	void *private_data;
};

struct ArrowArray {
	int64_t length;
	int64_t null_count;
	int64_t offset;
	int64_t n_buffers;
	int64_t n_children;
	const void **buffers;
	struct ArrowArray **children;
	struct ArrowArray *dictionary;
	void (*release)(struct ArrowArray *);
	void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
	int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
	int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
	const char *(*get_last_error)(struct ArrowArrayStream *);
	void (*release)(struct ArrowArrayStream *);
	void *private_data;
};

#endif

typedef struct tsdl_arrow tsdl_arrow;

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_arrow_options {
	size_t size;
	/*
	 * The columns to keep, in order, up to a NULL: "ts", "payload.fd", a whole scope
	 * ("common") or a glob ("payload.*_tid"). Each must be in some table. NULL keeps all.
	 * "name", "$tid", "$pid", "$comm" and "$cpu" are columns only where they are asked for.
	 */
	const char *const *columns;
	/* The most rows in a batch. 0 means 65,536. */
	size_t batch_rows;
	/* When all tables together hold this much, the largest is delivered. 0 means 64 MiB. */
	size_t batch_bytes;
	/* Makes `ts` a timestamp[ns] instead of an int64. */
	bool timestamps;
	/* Makes variable-length integers decimal text. Otherwise one beyond 64 bits is an error. */
	bool wide_varints;
	/* Damage ends no table with an error: the reader's observer has heard of it. */
	bool tolerate_damage;
	/* If set, all selected events go to one table of this name, with a column "name". */
	const char *merged_name;
} tsdl_arrow_options;

/*
 * Makes a table for each name that the reader selects. `options` may be NULL. The result owns the
 * reader, which is freed at once on failure. A NULL reader gives NULL, so calls can be chained.
 */
TSDL_API tsdl_arrow *tsdl_arrow_new(tsdl_reader *reader, const tsdl_arrow_options *options,
				    tsdl_error **error);
/*
 * The same, but with one table, "slices", of the columns ts, dur, name, pid, tid and depth. Its
 * rows are those of tsdl_slices_next().
 */
TSDL_API tsdl_arrow *tsdl_arrow_new_slices(tsdl_reader *reader, const tsdl_arrow_options *options,
					   const tsdl_slice_pair *pairs, size_t pair_count,
					   tsdl_error **error);
/* Frees the reader too. Accepts NULL. */
TSDL_API void tsdl_arrow_free(tsdl_arrow *arrow);

/* In the order of the metadata. Metadata that arrives while reading may add tables. */
TSDL_API size_t tsdl_arrow_table_count(const tsdl_arrow *arrow);
/* Valid UTF-8; "" for events without a name, and NULL beyond the count. */
TSDL_API const char *tsdl_arrow_table_name(const tsdl_arrow *arrow, size_t table);
/* The structure type of a table's batches. False if there is no such table. */
TSDL_API bool tsdl_arrow_schema(tsdl_arrow *arrow, size_t table, struct ArrowSchema *schema);

/*
 * The next batch of any table, never empty, or false at the end. Damage is reported once every
 * readable event has been delivered. While following a trace, it waits until a batch is full.
 */
TSDL_API bool tsdl_arrow_next(tsdl_arrow *arrow, size_t *table, struct ArrowArray *batch,
			      tsdl_error **error);
/* For the reader's observers: makes the reading end at once, with this as the error's message. */
TSDL_API void tsdl_arrow_cancel(tsdl_arrow *arrow, const char *message);

/*
 * Makes a stream of the table that has this name, or with NULL of the only table. The stream owns
 * `arrow`, which is freed at once on failure. A NULL `arrow` gives false.
 */
TSDL_API bool tsdl_arrow_into_stream(tsdl_arrow *arrow, const char *name,
				     struct ArrowArrayStream *stream, tsdl_error **error);

/*
 * For Python bindings without native code. Moves an ArrowSchema, ArrowArray or ArrowArrayStream
 * into a new PyCapsule, whose destructor releases it unless a consumer has taken it. `name` is
 * "arrow_schema", "arrow_array" or "arrow_array_stream". Call it with the interpreter's lock held.
 * The library does not link Python: in a process without it, and on failure, the result is NULL.
 */
TSDL_API void *tsdl_arrow_into_capsule(const char *name, void *structure);

TSDL_END_DECLS

#endif
