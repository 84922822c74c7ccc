/* The words of CTF 2 that the compiler reads and the writer writes. Each list ends in a NULL. */
#ifndef CTF2_VOCABULARY_H
#define CTF2_VOCABULARY_H

#include <tsdl/enums.h>

/* The namespace of attributes that keep what TSDL says and CTF 2 has no word for. */
#define OWN_NAMESPACE "libtsdl"
#define BABELTRACE_NAMESPACE "babeltrace.org,2020"
#define LTTNG_NAMESPACE "lttng.org,2009"
#define STANDARD_NAMESPACE "diamon.org/ctf/ns/std" /* of the 2016 proposal */
#define DEFAULT_MEDIA_TYPE "application/octet-stream"

struct term {
	const char *word;
	unsigned value;
};

#define CLASS_OF(kind, extent) ((unsigned)(kind) << 2 | (extent))
#define CLASS_KIND(value) ((tsdl_kind)((value) >> 2))
#define CLASS_EXTENT(value) ((tsdl_extent)((value)&3))

extern const struct term ctf2_field_classes[];
extern const struct term ctf2_byte_orders[];
/* Each has the value of the byte order whose default it is. */
extern const struct term ctf2_bit_orders[];
extern const struct term ctf2_encodings[];
extern const struct term ctf2_origins[];
extern const struct term ctf2_roots[];
extern const struct term ctf2_roles[];
extern const struct term ctf2_log_levels[];

/* In the proposal, a root that is no structure is put into one. */
#define WRAPPED_MEMBER "value"
extern const char wrapper_name[];

/* NULL if there is none. */
const struct term *term_find(const struct term *terms, const char *word);
const char *term_word(const struct term *terms, unsigned value);
/* The roles that the fields of a scope can have. */
unsigned ctf2_roles_of_scope(tsdl_scope scope);
/* The bits of the exponent in IEEE 754's binary format of this size, or 0 if there is none. */
uint32_t ieee_exponent_bits(uint32_t bits);

#endif
