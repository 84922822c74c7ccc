/* The `metadata` file of a trace that is written. */
#ifndef EXPORT_CTF_METADATA_TEXT_H
#define EXPORT_CTF_METADATA_TEXT_H

#include "model/model.h"

/* The text that the author wrote, out of its packets. */
void append_stored_metadata(GString *out, const tsdl_metadata *metadata);
/* The model in the spellings that all readers know. `format` is CTF1 or CTF2. */
bool append_canonical_metadata(GString *out, const tsdl_metadata *metadata, tsdl_format format,
			       tsdl_error **error);
/* Whether the compiler has said nothing of that severity or worse. */
bool metadata_is_free_of(const tsdl_metadata *metadata, tsdl_severity severity);

#endif
