/*
 * The metadata level: compile TSDL or CTF 2 metadata, plain or in packets. The format is detected.
 * Compiled metadata never changes, so threads may share it.
 */
#ifndef TSDL_METADATA_H
#define TSDL_METADATA_H

#include <tsdl/enums.h>

TSDL_BEGIN_DECLS

/* Zero it, then set `size` to its sizeof. Zero is the default of every other member. */
typedef struct tsdl_metadata_options {
	size_t size;
	/* Needed only for encrypted metadata packets. */
	const tsdl_decryptor *decryptor;
	/* Return metadata with errors too, for its text and its diagnostics. */
	bool keep_invalid;
} tsdl_metadata_options;

/*
 * Compiles a file, a trace directory's `metadata`, or "-" (standard input). `options` may be NULL.
 * On NULL, tsdl_error_diagnostics() lists every mistake.
 */
TSDL_API tsdl_metadata *tsdl_metadata_open(const char *path, const tsdl_metadata_options *options,
					   tsdl_error **error);
/* The same for bytes in memory, which are copied. `name` stands for them in messages. */
TSDL_API tsdl_metadata *tsdl_metadata_parse(const void *bytes, size_t size, const char *name,
					    const tsdl_metadata_options *options,
					    tsdl_error **error);
TSDL_API tsdl_metadata *tsdl_metadata_ref(tsdl_metadata *metadata);
/* Accepts NULL. Types, classes and strings live as long as their metadata. */
TSDL_API void tsdl_metadata_unref(tsdl_metadata *metadata);

/* Whether streams can be decoded with it, which a breach with one clear meaning allows. */
TSDL_API bool tsdl_metadata_is_usable(const tsdl_metadata *metadata);
/* What the compiler found, in the order of the text. The list belongs to the metadata. */
TSDL_API const tsdl_diagnostics *tsdl_metadata_diagnostics(const tsdl_metadata *metadata);

TSDL_END_DECLS

#endif
