/*
 * The registry of everything that the library can report. Each file in checks/ holds rows of
 * CHECK(ID, "name", class, "summary", "explanation"). A name never changes.
 */
#ifndef BASE_CHECKS_H
#define BASE_CHECKS_H

#include <stdbool.h>

enum check_class {
	CHECK_FATAL,     /* an error everywhere */
	CHECK_TOLERATED, /* one clear meaning: an error to lint, a warning to the reader */
	CHECK_WARNING,   /* a warning everywhere */
	CHECK_ADVICE,    /* a warning to lint; the reader is silent */
	CHECK_NOTE,      /* a note to lint; the reader is silent */
};

enum check {
#define CHECK(id, name, class, summary, explanation) CHECK_##id,
#include "base/checks/all.def"
#undef CHECK
	CHECK_COUNT
};

struct check_info {
	const char *name;
	enum check_class class;
	const char *summary;
	const char *explanation;
};

const struct check_info *check_info(enum check check);

/* The checks of reading.def and compare.def come first; all later ones belong to `tsdl lint`. */
bool check_is_lint(enum check check);

#endif
