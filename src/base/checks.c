#include "base/checks.h"

static const struct check_info registry[] = {
#define CHECK(id, name, class, summary, explanation) { name, CHECK_##class, summary, explanation },
#include "base/checks/all.def"
#undef CHECK
};

enum {
#define CHECK(id, name, class, summary, explanation) READING_##id,
#include "base/checks/compare.def"
#include "base/checks/reading.def"
#include "base/checks/salvage.def"
#include "base/checks/sources.def"
#undef CHECK
	READING_CHECK_COUNT
};

const struct check_info *check_info(enum check check)
{
	return &registry[check];
}

bool check_is_lint(enum check check)
{
	return (int)check >= READING_CHECK_COUNT;
}
