/* What lies around a metadata text: its file, and its packets. */
#ifndef METADATA_ENVELOPE_H
#define METADATA_ENVELOPE_H

#include "model/model.h"

struct envelope {
	const char *name;
	const tsdl_decryptor *decryptor;
	tsdl_diagnostics *diagnostics;
	GString *text;

	/* From the header of the first packet. */
	tsdl_byte_order byte_order;
	uint8_t major, minor;
	bool has_version;
};

/* Returns NULL after an error. `*name` is what messages call the file; the caller frees it. */
GBytes *metadata_read_file(const char *path, char **name, tsdl_error **error);

bool starts_with_metadata_packet(const uint8_t *bytes, size_t size);
/* Appends the content of all packets to the envelope's text. */
void unpack_metadata(struct envelope *envelope, const uint8_t *bytes, size_t size);

#endif
