/*
 * JSON-like values: CTF 2's attributes, the attributes that TSDL does not define, and the
 * environment. Every function takes NULL for a null value, so look-ups can be chained:
 *
 *     tsdl_attribute_string(tsdl_attribute_find(tsdl_metadata_environment(metadata), "hostname"))
 *
 * On a value of another kind, the result is NULL, 0 or false.
 */
#ifndef TSDL_ATTRIBUTE_H
#define TSDL_ATTRIBUTE_H

#include <tsdl/enums.h>

TSDL_BEGIN_DECLS

TSDL_API tsdl_attribute_kind tsdl_attribute_get_kind(const tsdl_attribute *attribute);
/* Its name in the object that holds it. */
TSDL_API const char *tsdl_attribute_name(const tsdl_attribute *attribute);
/* In CTF 2 that of the value; in TSDL that of the whole entry. */
TSDL_API tsdl_span tsdl_attribute_span(const tsdl_attribute *attribute);

TSDL_API bool tsdl_attribute_bool(const tsdl_attribute *attribute);
/* False unless it is an integer that fits. */
TSDL_API bool tsdl_attribute_uint(const tsdl_attribute *attribute, uint64_t *value);
TSDL_API bool tsdl_attribute_int(const tsdl_attribute *attribute, int64_t *value);
/* Any number, rounded to the nearest double. */
TSDL_API double tsdl_attribute_double(const tsdl_attribute *attribute);
/* Any number, as it was written. */
TSDL_API const char *tsdl_attribute_number_text(const tsdl_attribute *attribute);
TSDL_API const char *tsdl_attribute_string(const tsdl_attribute *attribute);

/* The children of an array or object, in the order of the text. */
TSDL_API size_t tsdl_attribute_count(const tsdl_attribute *attribute);
TSDL_API const tsdl_attribute *tsdl_attribute_at(const tsdl_attribute *attribute, size_t index);
TSDL_API const tsdl_attribute *tsdl_attribute_find(const tsdl_attribute *object, const char *name);

TSDL_END_DECLS

#endif
