/* The public view of the table of checks. */
#include <string.h>
#include <tsdl/lint.h>

#include "base/checks.h"

static const struct check_info *info_of(const tsdl_check *check)
{
	return (const struct check_info *)check;
}

static size_t first_lint_check(void)
{
	size_t first = 0;

	while (!check_is_lint((enum check)first))
		first++;
	return first;
}

size_t tsdl_check_count(void)
{
	return CHECK_COUNT - first_lint_check();
}

const tsdl_check *tsdl_check_at(size_t index)
{
	return index < tsdl_check_count()
		       ? (const tsdl_check *)check_info((enum check)(first_lint_check() + index))
		       : NULL;
}

const tsdl_check *tsdl_check_find(const char *name)
{
	for (size_t i = 0; i < tsdl_check_count(); i++)
		if (strcmp(tsdl_check_name(tsdl_check_at(i)), name) == 0)
			return tsdl_check_at(i);
	return NULL;
}

const char *tsdl_check_name(const tsdl_check *check)
{
	return check ? info_of(check)->name : NULL;
}

tsdl_severity tsdl_check_severity(const tsdl_check *check)
{
	if (!check)
		return 0;
	enum check_class class = info_of(check)->class;

	if (class == CHECK_NOTE)
		return TSDL_SEVERITY_NOTE;
	return class <= CHECK_TOLERATED ? TSDL_SEVERITY_ERROR : TSDL_SEVERITY_WARNING;
}

tsdl_check_effect tsdl_check_get_effect(const tsdl_check *check)
{
	if (!check)
		return 0;
	enum check_class class = info_of(check)->class;

	if (class == CHECK_FATAL)
		return TSDL_CHECK_READER_STOPS;
	return class <= CHECK_WARNING ? TSDL_CHECK_READER_WARNS : TSDL_CHECK_READER_IS_SILENT;
}

const char *tsdl_check_summary(const tsdl_check *check)
{
	return check ? info_of(check)->summary : NULL;
}

const char *tsdl_check_explanation(const tsdl_check *check)
{
	return check ? info_of(check)->explanation : NULL;
}
