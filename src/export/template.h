/* The template of an event class: constant text, and the operations between. */
#ifndef EXPORT_TEMPLATE_H
#define EXPORT_TEMPLATE_H

#include "export/lines.h"

enum {
	TEXT_BLOCK = 32, /* constant text is copied in whole blocks */
	LONGEST_TEXT = 4 * TEXT_BLOCK,
	LARGEST_KEPT_CONTEXT = 64,
};

/* Writes constant text, and then the value at tape[slot] + offset. */
struct line_step {
	const char *text;
	uint16_t text_length;
	uint8_t code;
	uint8_t scope;
	uint8_t spare; /* 64 less the bits of a number */
	uint32_t slot;
	uint64_t offset;
	const tsdl_type *type;
	uint64_t mask; /* of the digits; a string's slot of its length; a context's bytes */
	tsdl_field *field;
	struct remembered *remembered;
	const struct line_step *inner;
};

/* From `event`, the first of its class. NULL if the fields have no fixed place on the tape. */
const struct line_step *template_build(struct line_writer *writer, const tsdl_event *event);

#endif
