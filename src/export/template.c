/* Building and running the template of an event class. */
#include "base/digits.h"
#include "export/lines.h"

enum {
	TEXT_BLOCK = 32, /* constant text is copied in whole blocks */
	LONGEST_TEXT = 4 * TEXT_BLOCK,
	STEP_ROOM = 2 * LONGEST_TEXT + 2 * DIGITS_ROOM,
	MOST_SPELT_OUT = 1024,
	REMEMBERED_VALUES = 32,
};

struct remembered {
	uint64_t value;
	bool is_taken;
	size_t length; /* 0 if there is no text */
	char text[LONGEST_TEXT];
};

/* Writes constant text, and then the value at tape[slot] + offset. */
struct line_step {
	const char *text;
	uint16_t text_length;
	uint8_t code;
	uint8_t scope;
	uint32_t slot;
	uint64_t offset;
	const tsdl_type *type;
	uint64_t mask; /* of the digits; for a string, the slot of its length */
	tsdl_field *field;
	struct remembered *remembered;
};

struct template_builder {
	struct line_writer *writer;
	struct buffer text; /* written since the last operation */
	GArray *steps;
	uint32_t slot; /* of the last field with a node, which its static members share */
	size_t field_count;
};

struct packet_text {
	uint64_t serial;
	size_t length;
	char text[]; /* and a block to spare */
};

/* In place of a template: the class's fields have no fixed place on the tape. */
static const struct line_step no_template;

static struct line_step *add_step(struct template_builder *builder, enum template_operation code)
{
	const char *text = builder->text.begin;
	size_t left = buffer_size(&builder->text);

	do {
		size_t length = MIN(left, LONGEST_TEXT);
		char *padded = arena_alloc(&builder->writer->arena, length + TEXT_BLOCK);
		struct line_step step = {
			.text = memcpy(padded, text, length),
			.text_length = length,
			.code = length == left ? code : PUT_NOTHING,
		};

		g_array_append_val(builder->steps, step);
		text += length;
		left -= length;
	} while (left);
	builder->text.next = builder->text.begin;
	return &g_array_index(builder->steps, struct line_step, builder->steps->len - 1);
}

void template_add(struct template_builder *builder, enum template_operation operation)
{
	add_step(builder, operation);
}

static struct line_step *add_field(struct template_builder *builder, enum template_operation code,
				   const tsdl_field *field)
{
	struct line_step *step = add_step(builder, code);
	const struct view *view = field->private_view;

	step->type = field->type;
	step->slot = builder->slot;
	step->offset = field->position - view->tape[builder->slot];
	return step;
}

void template_add_value(struct template_builder *builder, enum template_operation operation,
			const tsdl_field *field)
{
	const tsdl_type *type = field->type;
	const struct node *node = field->private_node;

	if (operation != PUT_STRING)
		add_field(builder, operation, field)->mask = shown_bits(type, 4);
	else if (type->is_static)
		add_field(builder, type->length <= ESCAPE_BLOCK ? PUT_SHORT_STRING : PUT_STRING,
			  field);
	else
		add_field(builder, PUT_STRING, field)->mask = node->detail;
}

bool template_takes_whole(struct template_builder *builder, const tsdl_field *field,
			  tsdl_scope scope, bool must)
{
	const tsdl_type *type = field->type;
	const struct node *node = field->private_node;
	bool is_labelled = type->is_plain && type->is_enumeration;

	if (node)
		builder->slot = node->slot;
	builder->field_count++;
	if (!must && ((field->kind == TSDL_KIND_STRUCT && builder->field_count < MOST_SPELT_OUT) ||
		      (kind_is_integer(field->kind) && type->is_plain && !is_labelled) ||
		      (field->kind == TSDL_KIND_STRING && string_is_plain(type))))
		return false;

	struct line_step *step = add_field(builder, is_labelled ? PUT_LABELLED : PUT_FIELD, field);

	step->scope = scope;
	step->field = arena_copy(&builder->writer->arena, field, sizeof *field);
	return true;
}

static const struct line_step *build_template(struct line_writer *writer, const tsdl_event *event)
{
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct line_step));
	struct template_builder builder = { .writer = writer, .steps = steps };

	if (event->body.program->has_calls)
		return &no_template;
	buffer_init(&builder.text, NULL, LONGEST_TEXT);
	writer->syntax->put_event(writer, &builder.text, event, &builder);
	add_step(&builder, PUT_END);
	buffer_clear(&builder.text);
	return arena_copy(&writer->arena, steps->data, steps->len * sizeof(struct line_step));
}

static void **entry_at(GPtrArray *array, size_t index)
{
	if (G_UNLIKELY(index >= array->len))
		g_ptr_array_set_size(array, (gint)index + 1);
	return &array->pdata[index];
}

static NEVER_INLINE void refresh_packet_text(struct line_writer *writer, struct packet_text **entry,
					     const tsdl_packet *packet)
{
	struct buffer *text = &writer->packet_scratch;

	text->next = text->begin;
	writer->syntax->put_packet(writer, text, packet);
	*entry = g_realloc(*entry, sizeof **entry + buffer_size(text) + TEXT_BLOCK);
	(*entry)->serial = packet->serial;
	(*entry)->length = buffer_size(text);
	memcpy((*entry)->text, text->begin, buffer_size(text));
}

static ALWAYS_INLINE char *copy_blocks(char *next, const char *text, size_t length)
{
	memcpy(next, text, TEXT_BLOCK);
	for (size_t done = TEXT_BLOCK; done < length; done += TEXT_BLOCK)
		memcpy(next + done, text + done, TEXT_BLOCK);
	return next + length;
}

static ALWAYS_INLINE char *put_packet_text(struct line_writer *writer, struct buffer *out,
					   char *next, const tsdl_packet *packet)
{
	struct packet_text **entry =
		(struct packet_text **)entry_at(writer->packet_texts, packet->origin.stream->index);

	if (G_UNLIKELY(!*entry || (*entry)->serial != packet->serial))
		refresh_packet_text(writer, entry, packet);

	if (G_LIKELY((*entry)->length <= LONGEST_TEXT))
		return copy_blocks(next, (*entry)->text, (*entry)->length);
	out->next = next;
	buffer_put(out, (*entry)->text, (*entry)->length);
	return out->next;
}

static void put_whole_field(const struct line_writer *writer, struct buffer *out,
			    const struct line_step *step, const struct view *view,
			    uint64_t position)
{
	step->field->private_view = view;
	step->field->position = position;
	writer->syntax->put_field(writer, out, step->field, step->scope);
}

static NEVER_INLINE char *remember(struct line_writer *writer, struct buffer *out, char *next,
				   struct line_step *step, const struct view *view,
				   uint64_t position)
{
	uint64_t value = plain_value(view, step->type, position);
	struct buffer text;

	if (!step->remembered)
		step->remembered = arena_new(&writer->arena, struct remembered, REMEMBERED_VALUES);
	struct remembered *entry = &step->remembered[value % REMEMBERED_VALUES];

	out->next = next;
	/* The first value keeps its entry, so that many values cost no more than none remembered.
	 */
	if (entry->is_taken) {
		put_whole_field(writer, out, step, view, position);
		return out->next;
	}
	buffer_init(&text, NULL, LONGEST_TEXT);
	put_whole_field(writer, &text, step, view, position);
	entry->is_taken = true;
	if (buffer_size(&text) <= LONGEST_TEXT) {
		entry->value = value;
		entry->length = buffer_size(&text);
		memcpy(entry->text, text.begin, entry->length);
	}
	buffer_put(out, text.begin, buffer_size(&text));
	buffer_clear(&text);
	return out->next;
}

static ALWAYS_INLINE char *put_labelled(struct line_writer *writer, struct buffer *out, char *next,
					const struct line_step *step, const struct view *view,
					uint64_t position)
{
	uint64_t value = plain_value(view, step->type, position);
	const struct remembered *entry =
		step->remembered ? &step->remembered[value % REMEMBERED_VALUES] : NULL;

	if (G_UNLIKELY(!entry || entry->value != value || !entry->length))
		return remember(writer, out, next, (struct line_step *)step, view, position);
	memcpy(next + TEXT_BLOCK, entry->text + TEXT_BLOCK, TEXT_BLOCK);
	memcpy(next, entry->text, TEXT_BLOCK);
	if (G_UNLIKELY(entry->length > (size_t)2 * TEXT_BLOCK))
		memcpy(next, entry->text, LONGEST_TEXT);
	return next + entry->length;
}

static NEVER_INLINE char *put_rest_of_string(const struct line_writer *writer, struct buffer *out,
					     char *next, const char *text, size_t size)
{
	out->next = next;
	put_escaped(out, text, strnlen(text, size), writer->escaping);
	return out->next;
}

/* Most strings are short and need no escape: these are copied before that is known. */
static ALWAYS_INLINE char *put_string(const struct line_writer *writer, struct buffer *out,
				      char *next, const char *text, size_t size, unsigned blocks,
				      bool is_json)
{
	uint64_t special = 0;

#pragma GCC unroll 3
	for (size_t i = 0; i < blocks; i++)
		special |= (uint64_t)copy_block(next + i * ESCAPE_BLOCK, text + i * ESCAPE_BLOCK,
						is_json)
			   << i * ESCAPE_BLOCK;

	size_t plain =
		MIN(size, (size_t)__builtin_ctzll(special | UINT64_C(1) << blocks * ESCAPE_BLOCK));

	if (G_LIKELY((plain == size) | !text[plain]))
		return next + plain;
	return put_rest_of_string(writer, out, next + plain, text + plain, size - plain);
}

static ALWAYS_INLINE void run_template(struct line_writer *writer, struct buffer *out,
				       const struct line_step *step, const tsdl_event *event,
				       bool is_json)
{
	const struct view *view = &event->body;
	const uint64_t *tape = view->tape;
	char *next = out->next;

	for (;; step++) {
		const tsdl_type *type = step->type;
		uint64_t position = tape[step->slot] + step->offset;
		tsdl_field header;

		next = buffer_reserve_at(out, next, STEP_ROOM);
		next = copy_blocks(next, step->text, step->text_length);
		switch ((enum template_operation)step->code) {
		case PUT_NOTHING:
			break;
		case PUT_UNSIGNED:
			next = put_unsigned(next, plain_value(view, type, position));
			break;
		case PUT_SIGNED:
			next = put_signed(next, (int64_t)plain_value(view, type, position));
			break;
		case PUT_HEXADECIMAL:
			next = put_hexadecimal(next,
					       plain_value(view, type, position) & step->mask);
			break;
		case PUT_SHORT_STRING:
			next = put_string(writer, out, next,
					  (const char *)view_bytes(view, position), type->length, 1,
					  is_json);
			break;
		case PUT_STRING:
			next = put_string(
				writer, out, next, (const char *)view_bytes(view, position),
				type->is_static ? type->length : tape[step->mask], 3, is_json);
			break;
		case PUT_LABELLED:
			next = put_labelled(writer, out, next, step, view, position);
			break;
		case PUT_FIELD:
			out->next = next;
			put_whole_field(writer, out, step, view, position);
			next = out->next;
			break;
		case PUT_HEADER:
			header = tsdl_event_scope(event, TSDL_SCOPE_EVENT_HEADER);
			out->next = next;
			writer->syntax->put_field(writer, out, &header, TSDL_SCOPE_EVENT_HEADER);
			next = out->next;
			break;
		case PUT_PACKET:
			next = put_packet_text(writer, out, next, event->packet);
			break;
		case PUT_END:
			out->next = next;
			return;
		}
	}
}

void line_writer_put(struct line_writer *writer, struct buffer *out, const tsdl_event *event)
{
	const struct line_step **template =
		(const struct line_step **)entry_at(writer->templates, event->event_class->index);

	if (G_UNLIKELY(!*template))
		*template = build_template(writer, event);
	writer->syntax->put_time(writer, out, event);
	if (G_UNLIKELY(*template == &no_template))
		writer->syntax->put_event(writer, out, event, NULL);
	else if (writer->escaping == ESCAPE_JSON)
		run_template(writer, out, *template, event, true);
	else
		run_template(writer, out, *template, event, false);
}

void line_writer_init(struct line_writer *writer, const struct line_writer *model)
{
	*writer = *model;
	writer->templates = g_ptr_array_new();
	writer->packet_texts = g_ptr_array_new_with_free_func(g_free);
	buffer_init(&writer->packet_scratch, NULL, LONGEST_TEXT);
}

void line_writer_clear(struct line_writer *writer)
{
	g_ptr_array_unref(writer->templates);
	g_ptr_array_unref(writer->packet_texts);
	buffer_clear(&writer->packet_scratch);
	arena_clear(&writer->arena);
}
