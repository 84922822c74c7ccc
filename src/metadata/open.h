/* Compiling metadata, beyond the public functions. */
#ifndef METADATA_OPEN_H
#define METADATA_OPEN_H

#include <tsdl/metadata.h>

/* Takes `compiled`, which may be NULL. Returns what can be salvaged of it, or else itself. */
tsdl_metadata *metadata_salvaged(tsdl_metadata *compiled);

/* Keeps what is invalid, and lists up to `quota` diagnostics of each severity. NULL if too long. */
tsdl_metadata *metadata_compile_listing(const char *text, size_t size, const char *name,
					size_t quota);

#define ARCHIVE_ADVICE "this is an archive or a compressed file; unpack it, and name what comes out"

enum {
	ARCHIVE_SIGNATURE_END = 265 /* no signature goes beyond this byte */
};

/* By the signatures of zip, tar, gzip, bzip2, xz and Zstandard. */
bool starts_like_archive(const char *start, size_t size);

#endif
