/* What a name means in a class: one of its fields, or a value that lies in no layout. */
#ifndef FILTER_NAMES_H
#define FILTER_NAMES_H

#include "decode/batch.h"
#include "decode/computed.h"
#include "filter/scalar.h"

/* What a name or an expression can yield; a variant may have several. */
enum yield {
	YIELDS_INTEGER = 1 << 0,
	YIELDS_FLOAT = 1 << 1,
	YIELDS_TEXT = 1 << 2,
	YIELDS_LABELS = 1 << 3,
	YIELDS_NUMBER = YIELDS_INTEGER | YIELDS_FLOAT,
};

/* What the reader must be doing for a name to have a value. */
enum need {
	NEEDS_THREADS = 1 << 0,
};

/* A name that lies in no layout. To add one, add it to the table in names.c. */
struct computed_name {
	const char *name;
	enum yield yields;
	enum need needs;
	bool is_signed; /* if it is an integer */
	/* It has one of these two. Without needs, `computed` may be NULL. */
	struct scalar (*of_class)(const tsdl_event_class *event_class);
	struct scalar (*of_row)(const struct row *row, const struct computed *computed);
};

/* It ends with a NULL name. */
extern const struct computed_name computed_names[];

const struct computed_name *computed_name_find(const char *name);

/* For a row of a batch. A text ends in a NUL, and lives as long as the reader. */
static inline struct scalar computed_name_read(const struct computed_name *name,
					       const tsdl_batch *batch, size_t index)
{
	const struct row *row = batch->rows[index].row;

	return name->of_class ? name->of_class(row->program->event_class)
			      : name->of_row(row, name->needs ? &batch->computed[index] : NULL);
}

/*
 * A path with its scope; a bare name, which is the payload's or else a context's; or LTTng's
 * $ctx.NAME or $app.PROVIDER:NAME. NULL if the class has no such field.
 */
tsdl_path *name_resolve(const tsdl_event_class *event_class, const char *name);
/* The most similar name that any of the classes has, or NULL. Free it with g_free(). */
char *name_suggest(const GPtrArray *event_classes, const char *name);
/* The same for the name of an event, which may lack its provider. It belongs to a class. */
const char *event_name_suggest(const GPtrArray *event_classes, const char *written);

/* Variants and optionals stand for what they hold. 0 for a type that is no single value. */
enum yield type_yields(const tsdl_type *type);

#endif
