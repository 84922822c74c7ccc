/*
 * What text and JSON Lines share. A syntax writes the first event of a class once into a template:
 * what it writes becomes constant text, and for values it adds operations instead.
 */
#ifndef EXPORT_LINES_H
#define EXPORT_LINES_H

#include <tsdl/export.h>

#include "export/escape.h"
#include "reader/reader.h"

enum template_operation {
	PUT_NOTHING,
	PUT_UNSIGNED,
	PUT_SIGNED,
	PUT_HEXADECIMAL,
	PUT_UNSIGNED_BYTES, /* the same three, little-endian and at a byte */
	PUT_SIGNED_BYTES,
	PUT_HEXADECIMAL_BYTES,
	PUT_SHORT_STRING,
	PUT_STRING,
	PUT_LABELLED, /* as PUT_FIELD, remembered by value */
	PUT_FIELD,
	PUT_HEADER,
	PUT_PACKET,
	PUT_CONTEXTS, /* the steps from the packet to the end of the common context, remembered */
	PUT_END,
};

struct line_writer;
struct template_builder;

struct line_syntax {
	/* The part of the line that depends on the event's time, which comes first. */
	void (*put_time)(struct line_writer *writer, struct buffer *out, const tsdl_event *event);
	/* The rest. `builder` is NULL if there is to be no template. */
	void (*put_event)(const struct line_writer *writer, struct buffer *out,
			  const tsdl_event *event, struct template_builder *builder);
	/* The part that is the same for all events of a packet. */
	void (*put_packet)(const struct line_writer *writer, struct buffer *out,
			   const tsdl_packet *packet);
	void (*put_field)(const struct line_writer *writer, struct buffer *out,
			  const tsdl_field *field, tsdl_scope scope);
};

/* The text before the digits that change from event to event. */
struct time_prefix {
	int64_t begin; /* the times that it stands for */
	uint64_t span;
	size_t length;
	char text[96];
};

struct line_writer {
	const struct line_syntax *syntax;
	tsdl_text_options options;
	enum escaping escaping;
	struct time_prefix time_prefix;
	bool has_plain_times; /* with deltas, and without names or colours */
	bool has_last_time;
	int64_t last_time;
	uint64_t last_cycles;

	GPtrArray *templates;                    /* by the index of their class */
	GPtrArray *packet_texts, *context_texts; /* by the index of their stream */
	struct buffer packet_scratch, context_scratch;
	struct arena arena;
};

/* `model` has the syntax, the options and the escaping. */
void line_writer_init(struct line_writer *writer, const struct line_writer *model);
void line_writer_clear(struct line_writer *writer);
void line_writer_put(struct line_writer *writer, struct buffer *out, const tsdl_event *event);

/*
 * If a template cannot have the field spelt out, adds the operation that writes it whole and
 * returns true. Otherwise the syntax goes on, and calls template_add_value() for the value itself.
 */
bool template_takes_whole(struct template_builder *builder, const tsdl_field *field,
			  tsdl_scope scope, bool must);
void template_add_value(struct template_builder *builder, enum template_operation operation,
			const tsdl_field *field);
/* PUT_HEADER or PUT_PACKET. */
void template_add(struct template_builder *builder, enum template_operation operation);

/* The bits that a signed number shows in a base whose digits have `digit_bits` bits. */
static inline uint64_t shown_bits(const tsdl_type *type, unsigned digit_bits)
{
	return low_mask((type->bits + digit_bits - 1) / digit_bits * digit_bits);
}

bool export_lines(tsdl_reader *reader, const struct line_writer *model, const tsdl_sink *sink,
		  tsdl_error **error);
/* Returns the errno value of a failed write, or 0. */
int export_slices(tsdl_reader *reader, const GArray *plans, unsigned jobs,
		  const struct line_writer *model, const tsdl_sink *sink);

#endif
