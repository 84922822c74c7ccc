/* What lies around a metadata text: its file, and its packets. */
#ifndef METADATA_ENVELOPE_H
#define METADATA_ENVELOPE_H

#include "model/model.h"

struct envelope {
	const char *name;
	const tsdl_decryptor *decryptor;
	tsdl_diagnostics *diagnostics;
	GByteArray *text; /* at first the file, which is unpacked in place */

	/* From the header of the first packet. */
	tsdl_byte_order byte_order;
	uint8_t major, minor;
	bool has_version;
};

/* The two NULs after a source text, for which a buffer has room from the start. */
#define TEXT_PADDING 2

/* Returns NULL after an error. `*name` is what messages call the file; the caller frees it. */
GByteArray *metadata_read_file(const char *path, char **name, tsdl_error **error);

/* Sets the error if the size is beyond the limit. */
bool metadata_size_is_allowed(uint64_t size, const char *name, tsdl_error **error);

bool starts_with_metadata_packet(const uint8_t *bytes, size_t size);
/* Replaces the packets in the envelope's text by their content. */
void unpack_metadata(struct envelope *envelope);

#endif
