/* The linter: all that the compiler finds, and what is valid but bites in practice. */
#ifndef TSDL_LINT_H
#define TSDL_LINT_H

#include <tsdl/metadata.h>

TSDL_BEGIN_DECLS

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_lint_options {
	size_t size;
	/* Needed only for encrypted metadata packets. */
	const tsdl_decryptor *decryptor;
	/* The names of checks to leave out, ending in NULL. */
	const char *const *disabled_checks;
	bool warnings_are_errors;
} tsdl_lint_options;

/*
 * Checks a metadata file, a CPEL or CSEL file, "-" (standard input), or every trace in a folder and
 * below it. A file that cannot be read is a finding like any other, so only wrong options give
 * NULL. `options` may be NULL. Free the list with tsdl_diagnostics_free().
 */
TSDL_API tsdl_diagnostics *tsdl_lint_path(const char *path, const tsdl_lint_options *options,
					  tsdl_error **error);
/* The same for compiled metadata, which may have errors (see `keep_invalid`). */
TSDL_API tsdl_diagnostics *tsdl_lint_metadata(const tsdl_metadata *metadata,
					      const tsdl_lint_options *options, tsdl_error **error);

/*
 * Like tsdl_lint_path(), but first applies the safe fixes of errors and warnings. Each file is
 * replaced atomically, and no other byte of it changes. The list holds what is left, and a file
 * that cannot be replaced is a finding. With a `diff`, no file changes: the sink gets a unified
 * diff, and the list is that of the files as they are. `fixed_count` may be NULL.
 */
TSDL_API tsdl_diagnostics *tsdl_lint_fix_path(const char *path, const tsdl_lint_options *options,
					      const tsdl_sink *diff, size_t *fixed_count,
					      tsdl_error **error);

/*
 * Lists the changes between two schemas of any version of CTF. A change is an error if data that
 * was written under the old one would decode differently under the new one, and otherwise a note.
 * Gives NULL if either is not usable. Free the list with tsdl_diagnostics_free().
 */
TSDL_API tsdl_diagnostics *tsdl_metadata_compare(const tsdl_metadata *old_metadata,
						 const tsdl_metadata *new_metadata,
						 tsdl_error **error);
/*
 * A hash of the wire format. Two metadata share it if each reads the other's streams as its own:
 * if their comparison finds no error in either direction. It is the same on every host and in every
 * release, and 0 for metadata that is not usable.
 */
TSDL_API uint64_t tsdl_metadata_hash(const tsdl_metadata *metadata);

typedef enum tsdl_report_format {
	TSDL_REPORT_SARIF,  /* one SARIF 2.1.0 log */
	TSDL_REPORT_GITHUB, /* a workflow command of GitHub Actions for each diagnostic */
} tsdl_report_format;

/* Writes the diagnostics of `count` lists as one report. */
TSDL_API bool tsdl_lint_write_report(const tsdl_diagnostics *const *lists, size_t count,
				     tsdl_report_format format, const tsdl_sink *sink,
				     tsdl_error **error);

/* A named check. Checks and their strings are constants; an index may change between releases. */
typedef struct tsdl_check tsdl_check;

/* What a reader does with metadata that fails a check. */
typedef enum tsdl_check_effect {
	TSDL_CHECK_READER_STOPS,
	TSDL_CHECK_READER_WARNS,
	TSDL_CHECK_READER_IS_SILENT,
} tsdl_check_effect;

TSDL_API size_t tsdl_check_count(void);
/* Both return NULL if there is no such check. */
TSDL_API const tsdl_check *tsdl_check_at(size_t index);
TSDL_API const tsdl_check *tsdl_check_find(const char *name);
TSDL_API const char *tsdl_check_name(const tsdl_check *check);
TSDL_API tsdl_severity tsdl_check_severity(const tsdl_check *check);
TSDL_API tsdl_check_effect tsdl_check_get_effect(const tsdl_check *check);
/* One sentence. */
TSDL_API const char *tsdl_check_summary(const tsdl_check *check);
/* Some lines on the rule and on how to meet it, without a final newline. */
TSDL_API const char *tsdl_check_explanation(const tsdl_check *check);

TSDL_END_DECLS

#endif
