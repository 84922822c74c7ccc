/* Classes and fields as parts of the names of slices and groups. */
#ifndef ANALYSIS_SPELLING_H
#define ANALYSIS_SPELLING_H

#include <string.h>
#include <tsdl/field.h>

#include "base/bits.h"
#include "base/slots.h"
#include "model/model.h"

#define UNNAMED "(unnamed)"

/* NULL if the entry is missing, empty or no string. */
static inline const char *environment_text(const tsdl_metadata *metadata, const char *name)
{
	const tsdl_attribute *entry = attribute_find(metadata->environment, name);

	return entry && entry->kind == TSDL_ATTRIBUTE_STRING && *entry->text ? entry->text : NULL;
}

static inline tsdl_text text_of_string(const char *string)
{
	return (tsdl_text){ string, strlen(string) };
}

static ALWAYS_INLINE bool texts_are_equal(tsdl_text one, tsdl_text other)
{
	return one.length == other.length && memcmp(one.bytes, other.bytes, one.length) == 0;
}

/* Its high bits are the best. Names of 8 to 16 bytes all take the same branches. */
static ALWAYS_INLINE uint32_t hash_text(tsdl_text text)
{
	const uint8_t *bytes = (const uint8_t *)text.bytes;
	uint64_t hash = text.length;
	size_t done = 0;

	if (text.length < 8) {
		for (size_t i = 0; i < text.length; i++)
			hash = hash << 8 | bytes[i];
		return (uint32_t)hash_pair(NULL, hash, 32);
	}
	do {
		hash = rotate_right((hash ^ load_le64(bytes + done)) * UINT64_C(0x100000001B3), 29);
		done += 8;
	} while (done + 8 < text.length);
	return (uint32_t)hash_pair(NULL, hash ^ load_le64(bytes + text.length - 8), 32);
}

/* The labels that apply, joined by '|'. False if there are none. */
bool append_labels(GString *out, const tsdl_field *field);
/* A number of any width. */
void append_decimal(GString *out, const tsdl_field *field);

#endif
