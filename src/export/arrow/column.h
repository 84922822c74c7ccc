/* A column of an Arrow table: its name, type and children, and its rows in the coming batch. */
#ifndef EXPORT_ARROW_COLUMN_H
#define EXPORT_ARROW_COLUMN_H

#include "export/arrow/dictionary.h"
#include "export/arrow/vector.h"

enum column_type {
	COLUMN_NULL,
	COLUMN_BOOLEAN, /* a byte for each, until it is delivered */
	COLUMN_UINT8,
	COLUMN_UINT16,
	COLUMN_UINT32,
	COLUMN_UINT64,
	COLUMN_INT8,
	COLUMN_INT16,
	COLUMN_INT32,
	COLUMN_INT64,
	COLUMN_TIMESTAMP,
	COLUMN_DECIMAL,
	COLUMN_FLOAT,
	COLUMN_DOUBLE,
	COLUMN_DICTIONARY, /* its child holds the texts */
	COLUMN_TEXT,
	COLUMN_BINARY,
	COLUMN_LIST,
	COLUMN_STRUCT,
};

enum arrow_buffer {
	BUFFER_VALIDITY,
	BUFFER_VALUES,
	BUFFER_CONTENTS,
	BUFFER_COUNT
};

struct column {
	/* These are fixed once the table is laid out, and any thread may read them. */
	char *name;
	enum column_type type;
	unsigned width;  /* of a value or an offset */
	size_t number;   /* among all columns of the table, children too */
	size_t row_size; /* the bytes that a row takes here and in members, without its contents */
	GPtrArray *children;

	struct vector rows;
	struct dictionary dictionary;
	/* Delivered buffers that the next batch is likely to repeat; see delivery.c. */
	GBytes *shared[BUFFER_COUNT];
};

struct column *column_new(const char *name, enum column_type type);
void column_free(struct column *column);
/* Takes `child`, which has all its own children. */
void column_add_child(struct column *column, struct column *child);
/* Numbers the column and all below it, and appends them to `numbered`. */
void column_number(struct column *column, GPtrArray *numbered);

/* As the Arrow C data interface spells its type. */
const char *column_format(const struct column *column);
/* Adds nulls up to `length`, in its children too. */
void column_finish(struct column *column, size_t length);
void column_empty(struct column *column, bool keeps_memory);

static inline bool column_has_contents(const struct column *column)
{
	return column->type == COLUMN_TEXT || column->type == COLUMN_BINARY;
}

static inline bool column_has_offsets(const struct column *column)
{
	return column_has_contents(column) || column->type == COLUMN_LIST;
}

static inline struct column *column_child(const struct column *column, size_t index)
{
	return column->children->pdata[index];
}

#endif
