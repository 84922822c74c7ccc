/*
 * What text and JSON Lines share. A syntax writes each class once, from its layout, into a
 * template: what it writes becomes constant text, and for values it adds operations instead.
 */
#ifndef EXPORT_LINES_LINES_H
#define EXPORT_LINES_LINES_H

#include <tsdl/export.h>

#include "decode/annotation.h"
#include "decode/batch.h"
#include "export/escape.h"
#include "reader/reader.h"

enum template_operation {
	PUT_NOTHING,
	PUT_UNSIGNED,
	PUT_SIGNED,
	PUT_HEXADECIMAL,
	PUT_SHIFTED_UNSIGNED, /* the same three, for LOAD_OTHER_NUMBER */
	PUT_SHIFTED_SIGNED,
	PUT_SHIFTED_HEXADECIMAL,
	PUT_SHORT_STRING,
	PUT_STRING,
	PUT_LABELLED, /* as PUT_FIELD, remembered by value */
	PUT_FIELD,
	PUT_SYMBOL,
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
	/* The template of the rest. */
	void (*put_class)(const struct line_writer *writer, struct buffer *out,
			  const tsdl_event_class *event_class, const struct layout *layout,
			  struct template_builder *builder);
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

/* Of the last event that had a time. */
struct last_time {
	bool exists;
	int64_t ns;
	uint64_t cycles;
};

struct line_writer {
	const struct line_syntax *syntax;
	tsdl_text_options options;
	enum escaping escaping;
	struct time_prefix time_prefix;
	bool has_plain_times; /* with deltas, and without names or colours */
	struct last_time last;
	struct annotator *annotator;     /* or NULL */
	const struct computed *computed; /* of the row at hand, if there is an annotator */

	GPtrArray *templates;                    /* by the index of their class */
	GPtrArray *packet_texts, *context_texts; /* by the index of their stream */
	struct buffer packet_scratch, context_scratch;
	struct arena arena;
};

/* `model` has the syntax, the options and the escaping. */
void line_writer_init(struct line_writer *writer, const struct line_writer *model);
void line_writer_clear(struct line_writer *writer);
void line_writer_put_batch(struct line_writer *writer, struct buffer *out, tsdl_batch *batch);

/* What a syntax writes: a field of an event or, into a template, a field of a layout. */
struct subject {
	tsdl_field field; /* in a template it has a type and a name, but no value */
	struct template_builder *builder;
	const struct layout_field *place;
};

static inline struct subject subject_in_template(struct template_builder *builder,
						 const struct layout_field *place)
{
	return (struct subject){
		{ .type = place->type, .name = place->name, .kind = place->type->kind },
		builder,
		place
	};
}

static inline struct subject subject_member(const struct subject *parent, size_t index)
{
	return parent->builder
		       ? subject_in_template(parent->builder, &parent->place->members[index])
		       : (struct subject){ .field = tsdl_field_child(&parent->field, index) };
}

/*
 * If a template cannot have the field spelt out, adds the operation that writes it whole and
 * returns true. Otherwise the syntax goes on, and calls template_add_value() for the value itself.
 */
bool template_takes_whole(const struct subject *subject, bool must);
void template_add_value(const struct subject *subject, enum template_operation operation);
/*
 * Finds the annotations that follow a structure's members, which only a scope's root has. Start
 * with an index of 0, and add 1 after each. Returns the name, or NULL at the end.
 */
const char *template_next_annotation(const struct subject *structure, uint32_t *index);
/* The text, escaped but without quotes. */
void template_add_symbol(struct template_builder *builder, struct symbol_place place);
/* PUT_HEADER or PUT_PACKET. */
void template_add(struct template_builder *builder, enum template_operation operation);

/* The bits that a signed number shows in a base whose digits have `digit_bits` bits. */
static inline uint64_t shown_bits(const tsdl_type *type, unsigned digit_bits)
{
	return low_mask((type->bits + digit_bits - 1) / digit_bits * digit_bits);
}

enum {
	ELEMENTS_AT_ONCE = 128
};

/* Whether its elements can be written in bulk, from tsdl_field_elements(). */
static inline bool holds_plain_integers(const tsdl_field *array)
{
	const tsdl_type *type = array->type->element;

	return kind_is_integer(type->kind) && type->is_plain && !type->is_enumeration;
}

bool export_lines(tsdl_reader *reader, const struct line_writer *model, const tsdl_sink *sink,
		  tsdl_error **error);

#endif
