/*
 * What is to be encoded: a tree of values in the shape of their types. A caller either sets the
 * values beforehand, or leaves them pending, and is asked for each when the encoder reaches it.
 */
#ifndef ENCODE_VALUE_H
#define ENCODE_VALUE_H

#include "model/model.h"

enum value_kind {
	VALUE_UNSET,
	VALUE_PENDING, /* `source` knows it */
	VALUE_NUMBER,  /* `word`: the bits, sign-extended if the type is signed */
	VALUE_FILLED,  /* the same, but the encoder has put it there for the field's role */
	VALUE_WIDE,    /* `count` `words`, the least significant first, and then one of the sign */
	VALUE_BYTES,   /* `count` `bytes` of a string or a BLOB, as stored; NULL stands for zeros */
	VALUE_ELEMENTS, /* `count` `words`, each a NUMBER of an array of plain numbers */
	VALUE_CHILDREN, /* `count` `children`: members or elements */
	VALUE_CHOICE,   /* of a variant or an optional: `option`, and one of `children` */
};

/* In place of an option's index. An optional's content is its option 0. */
#define OPTION_NONE NO_OWNER
#define OPTION_AS_SELECTED (NO_OWNER - 1)

struct value {
	enum value_kind kind;
	union {
		uint32_t option;
		uint32_t room; /* for this many children, if that is more than `count` */
	};
	size_t count;
	union {
		uint64_t word;
		const uint64_t *words;
		const uint8_t *bytes;
		struct value *children;
	};
	const void *source;
};

/*
 * The functions that return `char *` give NULL, or why the value does not suit the type, which the
 * caller frees. They then leave `value` as it was.
 */

/* "an integer", "a string" and so on. */
const char *type_description(const tsdl_type *type);
/* "this field is a string, not GIVEN" */
char *value_mismatch(const tsdl_type *type, const char *given);

/* Makes it `count` children that are unset. Returns them. */
struct value *value_set_children(struct value *value, struct arena *arena, size_t count);
/* Returns the content, which is unset. */
struct value *value_set_choice(struct value *value, struct arena *arena, uint32_t option);
/* `text` is UTF-8, and is not copied unless the type has another encoding. */
char *value_set_text(struct value *value, const tsdl_type *type, struct arena *arena,
		     const char *text, size_t length);
/* Moves all that it holds into `arena`. What is pending stays with its source. */
void value_move(struct value *value, struct arena *arena);

/* numbers.c. Each takes a type that is any kind of number. */

char *value_set_integer(struct value *value, const tsdl_type *type, struct arena *arena,
			uint64_t magnitude, bool is_negative);
char *value_set_double(struct value *value, const tsdl_type *type, struct arena *arena,
		       double number);
/*
 * A decimal number of any size, with or without a fraction and an exponent; "NaN", "Infinity" or
 * "-Infinity"; or "0x" and the bits.
 */
char *value_set_decimal(struct value *value, const tsdl_type *type, struct arena *arena,
			const char *text);
/* The lowest value of a label, or the lowest bit of a flag; otherwise as value_set_decimal(). */
char *value_set_spelled(struct value *value, const tsdl_type *type, struct arena *arena,
			const char *label);
/* Takes `count` words and their sign, as VALUE_WIDE has them. */
char *value_set_words(struct value *value, const tsdl_type *type, struct arena *arena,
		      const uint64_t *words, size_t count);

/* Word `index` of a number, whatever its width. */
static inline uint64_t value_word(const struct value *value, const tsdl_type *type, size_t index)
{
	if (value->kind == VALUE_WIDE)
		return value->words[MIN(index, value->count)];
	if (!index)
		return value->word;
	return type->kind == TSDL_KIND_SIGNED && value->word >> 63 ? UINT64_MAX : 0;
}

static inline void value_set_word(struct value *value, uint64_t word)
{
	value->kind = VALUE_NUMBER;
	value->word = word;
}

#endif
