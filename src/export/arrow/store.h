/* Stores fields in vectors, one at a time. */
#ifndef EXPORT_ARROW_STORE_H
#define EXPORT_ARROW_STORE_H

#include <tsdl/field.h>

#include "export/arrow/binding.h"
#include "export/tables/cells.h"

enum {
	KNOWN_TEXT_BITS = 9,
	NO_LABEL = -1
};

enum refusal {
	REFUSED_NOTHING,
	REFUSED_VARINT,
	REFUSED_SIZE,
};

/* Leads to a text's index from what produced it: a name's address, or a type and a value. */
struct known_text {
	const void *source;
	uint64_t value;
	int32_t index;
};

/* What one thread stores with. */
struct filling {
	struct vector *vectors; /* of the table at hand, by the number of their column */
	size_t room;            /* the bytes that may still be stored */
	enum refusal refusal;
	const struct column *refuser;
	struct buffer scratch;

	struct dictionary texts; /* for all dictionary columns */
	struct known_text known[1 << KNOWN_TEXT_BITS];
};

void filling_init(struct filling *filling);
void filling_clear(struct filling *filling);
void filling_forget_texts(struct filling *filling);
/* Takes `size` bytes of the room, or refuses. */
bool filling_charge(struct filling *filling, const struct column *column, uint64_t size);

void store_field(const struct step *step, const tsdl_field *field, size_t row,
		 struct filling *filling);
void store_text(const struct column *column, const char *text, size_t length, size_t row,
		struct filling *filling);
/* These return an index into `texts`, and note it as known. The reader's names keep their address.
 */
int32_t intern_name(const char *name, struct filling *filling);
/* NO_LABEL if none applies. */
int32_t intern_labels(const struct column *column, const tsdl_field *field,
		      struct filling *filling);

static inline struct vector *vector_of(const struct filling *filling, const struct column *column)
{
	return &filling->vectors[column->number];
}

/* The one entry that may hold this pair. */
static ALWAYS_INLINE struct known_text *known_text(struct filling *filling, const void *source,
						   uint64_t value)
{
	return &filling->known[hash_pair(source, value, KNOWN_TEXT_BITS)];
}

#endif
