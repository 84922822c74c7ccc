/* Checks that what the decoder makes of any bytes does not depend on how they arrive. */
#ifndef REFERENCE_PIECES_H
#define REFERENCE_PIECES_H

#include <glib.h>
#include <tsdl/tsdl.h>

struct feeding {
	const tsdl_metadata *metadata;
	const uint8_t *bytes;
	size_t size;
	bool resyncs;
};

/* A line for each step: of an event its place, size, name and time; of a message its text. */
char *transcribe(const struct feeding *feeding, size_t piece_size);
/* NULL if pieces of this size give `whole`; otherwise the first lines that differ. */
char *differs_in_pieces(const struct feeding *feeding, size_t piece_size, const char *whole);

#endif
