/* The template of an event class: constant text, and the operations between. */
#ifndef EXPORT_LINES_TEMPLATE_H
#define EXPORT_LINES_TEMPLATE_H

#include "export/lines/lines.h"

enum {
	TEXT_BLOCK = 32, /* constant text is copied in whole blocks */
	LONGEST_TEXT = 4 * TEXT_BLOCK,
	LARGEST_KEPT_CONTEXT = 64,
};

/* Writes constant text, and then the value of `leaf`. */
struct line_step {
	const char *text;
	uint16_t text_length;
	uint16_t room; /* the bytes of PUT_SHORT_STRING and PUT_CONTEXTS */
	enum template_operation operation;
	struct leaf_digest digest;
	const struct layout_field *leaf;
	union {
		uint64_t shown_bits;           /* PUT_HEXADECIMAL, shifted or not */
		struct symbol_place symbol;    /* PUT_SYMBOL */
		struct remembered *remembered; /* PUT_LABELLED */
		struct line_step *inner; /* PUT_CONTEXTS, whose `leaf` is the common context */
	};
};

struct line_step *template_build(struct line_writer *writer, const tsdl_event_class *event_class,
				 const struct layout *layout);

#endif
