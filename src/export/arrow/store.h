/* Stores fields in vectors, one at a time. */
#ifndef EXPORT_ARROW_STORE_H
#define EXPORT_ARROW_STORE_H

#include "decode/batch.h"
#include "export/arrow/binding.h"
#include "export/tables/cells.h"

enum {
	KNOWN_BITS = 8,
	NO_LABEL = -1
};

enum refusal {
	REFUSED_NOTHING,
	REFUSED_VARINT,
	REFUSED_SIZE,
};

/*
 * These three lead from what produced a text to its index. The reader's names keep their address.
 */
struct known_labels {
	const tsdl_type *type;
	uint64_t value;
	int32_t index;
};

struct known_origin {
	const char *trace_name, *file_name;
	int32_t trace, stream;
};

struct known_name {
	const char *name;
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
	struct known_labels labels[1 << KNOWN_BITS];
	struct known_origin origins[1 << KNOWN_BITS];
	struct known_name names[1 << KNOWN_BITS];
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
void intern_origin(struct known_origin *origin, struct filling *filling);
/* The index in `texts` of a name that keeps its address. */
int32_t known_name(struct filling *filling, const char *name);
/* An index into `texts`, or NO_LABEL if none applies. */
int32_t intern_labels(const struct column *column, const tsdl_field *field,
		      struct filling *filling);

static inline struct vector *vector_of(const struct filling *filling, const struct column *column)
{
	return &filling->vectors[column->number];
}

/* The one entry that may hold this pair. */
static ALWAYS_INLINE struct known_labels *known_labels(struct filling *filling,
						       const tsdl_type *type, uint64_t value)
{
	return &filling->labels[hash_pair(type, value, KNOWN_BITS)];
}

static ALWAYS_INLINE const struct known_origin *known_origin(struct filling *filling,
							     const tsdl_packet *packet)
{
	const char *trace = packet->origin.trace_name, *file = packet->origin.file_name;
	struct known_origin *known = &filling->origins[hash_pair(file, 0, KNOWN_BITS)];

	if (G_UNLIKELY(known->file_name != file || known->trace_name != trace)) {
		*known = (struct known_origin){ .trace_name = trace, .file_name = file };
		intern_origin(known, filling);
	}
	return known;
}

#endif
