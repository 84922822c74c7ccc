/* The public view of attributes. */
#include <tsdl/attribute.h>

#include "model/model.h"

static bool is_kind(const tsdl_attribute *attribute, tsdl_attribute_kind kind)
{
	return attribute && attribute->kind == kind;
}

tsdl_attribute_kind tsdl_attribute_get_kind(const tsdl_attribute *attribute)
{
	return attribute ? attribute->kind : TSDL_ATTRIBUTE_NULL;
}

const char *tsdl_attribute_name(const tsdl_attribute *attribute)
{
	return attribute ? attribute->name : NULL;
}

tsdl_span tsdl_attribute_span(const tsdl_attribute *attribute)
{
	return attribute ? attribute->span : (tsdl_span){ 0, 0 };
}

bool tsdl_attribute_bool(const tsdl_attribute *attribute)
{
	return is_kind(attribute, TSDL_ATTRIBUTE_BOOLEAN) && attribute->integer;
}

bool tsdl_attribute_uint(const tsdl_attribute *attribute, uint64_t *value)
{
	if (!is_kind(attribute, TSDL_ATTRIBUTE_UNSIGNED))
		return false;
	*value = attribute->integer;
	return true;
}

bool tsdl_attribute_int(const tsdl_attribute *attribute, int64_t *value)
{
	if (!is_kind(attribute, TSDL_ATTRIBUTE_SIGNED) &&
	    !(is_kind(attribute, TSDL_ATTRIBUTE_UNSIGNED) && attribute->integer <= INT64_MAX))
		return false;
	*value = (int64_t)attribute->integer;
	return true;
}

double tsdl_attribute_double(const tsdl_attribute *attribute)
{
	if (is_kind(attribute, TSDL_ATTRIBUTE_UNSIGNED))
		return (double)attribute->integer;
	if (is_kind(attribute, TSDL_ATTRIBUTE_SIGNED))
		return (double)(int64_t)attribute->integer;
	return is_kind(attribute, TSDL_ATTRIBUTE_REAL) ? attribute->real : 0;
}

const char *tsdl_attribute_number_text(const tsdl_attribute *attribute)
{
	return attribute && attribute->kind != TSDL_ATTRIBUTE_STRING ? attribute->text : NULL;
}

const char *tsdl_attribute_string(const tsdl_attribute *attribute)
{
	return is_kind(attribute, TSDL_ATTRIBUTE_STRING) ? attribute->text : NULL;
}

size_t tsdl_attribute_count(const tsdl_attribute *attribute)
{
	return attribute ? attribute->child_count : 0;
}

const tsdl_attribute *tsdl_attribute_at(const tsdl_attribute *attribute, size_t index)
{
	return index < tsdl_attribute_count(attribute) ? &attribute->children[index] : NULL;
}

const tsdl_attribute *tsdl_attribute_find(const tsdl_attribute *object, const char *name)
{
	return attribute_find(object, name);
}
