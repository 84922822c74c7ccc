/* Writing the line of an event, by running the template of its class. */
#include "base/digits.h"
#include "base/slots.h"
#include "export/lines/template.h"

enum {
	LONGEST_KEPT_COPY = 2 * LONGEST_TEXT,
	STEP_ROOM = LONGEST_TEXT + LONGEST_KEPT_COPY,
	REMEMBERED_VALUES = 32,
	KEPT_STREAMS = 512, /* more streams share their kept texts */
};

struct remembered {
	uint64_t value;
	bool is_taken;
	size_t length; /* 0 if there is no text */
	char text[LONGEST_TEXT];
};

/* A text that lasts as long as a stream's packet, or its common context within that. */
struct kept_text {
	const tsdl_stream *stream;
	uint64_t serial; /* of the packet */
	size_t length, capacity;
	uint8_t context[LARGEST_KEPT_CONTEXT];
	char text[];
};

static void run_any_template(struct line_writer *writer, struct buffer *out, struct line_step *step,
			     const tsdl_event *event);

static struct kept_text **kept_text_of(GPtrArray *texts, const tsdl_event *event)
{
	return (struct kept_text **)slot_at(texts,
					    event->packet->origin.stream->index % KEPT_STREAMS);
}

static ALWAYS_INLINE bool is_of_packet(const struct kept_text *kept, const tsdl_packet *packet)
{
	return kept && kept->serial == packet->serial && kept->stream == packet->origin.stream;
}

/* Takes what `text` holds. */
static void keep_text(struct kept_text **kept, struct buffer *text, const tsdl_event *event)
{
	size_t length = buffer_size(text);

	if (!*kept || (*kept)->capacity < length) {
		*kept = g_realloc(*kept, sizeof **kept + length + TEXT_BLOCK);
		(*kept)->capacity = length;
	}
	(*kept)->stream = event->packet->origin.stream;
	(*kept)->serial = event->packet->serial;
	(*kept)->length = length;
	memcpy((*kept)->text, text->begin, length);
	text->next = text->begin;
}

static ALWAYS_INLINE char *copy_blocks(char *next, const char *text, size_t length)
{
	memcpy(next, text, TEXT_BLOCK);
	for (size_t done = TEXT_BLOCK; done < length; done += TEXT_BLOCK)
		memcpy(next + done, text + done, TEXT_BLOCK);
	return next + length;
}

static ALWAYS_INLINE char *put_kept_text(struct buffer *out, char *next,
					 const struct kept_text *kept)
{
	if (G_LIKELY(kept->length <= LONGEST_KEPT_COPY))
		return copy_blocks(next, kept->text, kept->length);
	out->next = next;
	buffer_put(out, kept->text, kept->length);
	return out->next;
}

static ALWAYS_INLINE const struct kept_text *packet_text(struct line_writer *writer,
							 const tsdl_event *event)
{
	struct kept_text **kept = kept_text_of(writer->packet_texts, event);

	if (G_UNLIKELY(!is_of_packet(*kept, event->packet))) {
		writer->syntax->put_packet(writer, &writer->packet_scratch, event->packet);
		keep_text(kept, &writer->packet_scratch, event);
	}
	return *kept;
}

static ALWAYS_INLINE const struct kept_text *contexts_text(struct line_writer *writer,
							   struct line_step *step,
							   const tsdl_event *event,
							   const uint8_t *context)
{
	struct kept_text **kept = kept_text_of(writer->context_texts, event);
	size_t size = step->room;

	if (G_UNLIKELY(!is_of_packet(*kept, event->packet) ||
		       memcmp((*kept)->context, context, size) != 0)) {
		run_any_template(writer, &writer->context_scratch, step->inner, event);
		keep_text(kept, &writer->context_scratch, event);
		memcpy((*kept)->context, context, size);
	}
	return *kept;
}

static NEVER_INLINE void put_whole_field(const struct line_writer *writer, struct buffer *out,
					 const struct layout_field *leaf, const struct view *view)
{
	tsdl_field field = leaf_cursor(leaf, view);

	writer->syntax->put_field(writer, out, &field, leaf->scope);
}

static NEVER_INLINE char *remember(struct line_writer *writer, struct buffer *out, char *next,
				   struct line_step *step, const struct view *view)
{
	uint64_t value = leaf_number(step->leaf, view);
	struct buffer text;

	if (!step->remembered)
		step->remembered = arena_new(&writer->arena, struct remembered, REMEMBERED_VALUES);
	struct remembered *entry = &step->remembered[value % REMEMBERED_VALUES];

	out->next = next;
	/*
	 * The first value keeps its entry, so that many values cost no more than none remembered.
	 */
	if (entry->is_taken) {
		put_whole_field(writer, out, step->leaf, view);
		return out->next;
	}
	buffer_init(&text, NULL, LONGEST_TEXT);
	put_whole_field(writer, &text, step->leaf, view);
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
					struct line_step *step, const struct view *view)
{
	uint64_t value = leaf_number(step->leaf, view);
	const struct remembered *entry =
		step->remembered ? &step->remembered[value % REMEMBERED_VALUES] : NULL;

	if (G_UNLIKELY(!entry || entry->value != value || !entry->length))
		return remember(writer, out, next, step, view);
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
				      char *next, tsdl_text room, unsigned blocks, bool is_json)
{
	const char *text = room.bytes;
	size_t size = room.length;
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

static ALWAYS_INLINE char *put_symbol(const struct line_writer *writer, struct buffer *out,
				      char *next, struct symbol_place place)
{
	const struct symbol *symbol = writer->computed->symbols->values[place.index];
	tsdl_text text = symbol_text(symbol, place.part);

	G_STATIC_ASSERT((int)LONGEST_PLAIN_TEXT <= (int)LONGEST_TEXT);
	return symbol->is_plain ? copy_blocks(next, text.bytes, text.length)
				: put_rest_of_string(writer, out, next, text.bytes, text.length);
}

static ALWAYS_INLINE void run_template(struct line_writer *writer, struct buffer *out,
				       struct line_step *step, const tsdl_event *event,
				       bool is_json)
{
	const struct view *view = &event->body;
	char *next = out->next;

	for (;; step++) {
		const struct layout_field *leaf = step->leaf;
		const uint8_t *bytes = digest_bytes(&step->digest, view);
		tsdl_field header;

		next = buffer_reserve_at(out, next, STEP_ROOM);
		next = copy_blocks(next, step->text, step->text_length);
		switch (step->operation) {
		case PUT_NOTHING:
			break;
		case PUT_UNSIGNED:
			next = put_unsigned(next, load_unsigned(&step->digest.number, bytes));
			break;
		case PUT_SIGNED:
			next = put_signed(next, (int64_t)load_number(&step->digest.number, bytes));
			break;
		case PUT_HEXADECIMAL:
			next = put_hexadecimal(next, load_number(&step->digest.number, bytes) &
							     step->shown_bits);
			break;
		case PUT_SHIFTED_UNSIGNED:
			next = put_unsigned(next, leaf_number(leaf, view));
			break;
		case PUT_SHIFTED_SIGNED:
			next = put_signed(next, (int64_t)leaf_number(leaf, view));
			break;
		case PUT_SHIFTED_HEXADECIMAL:
			next = put_hexadecimal(next, leaf_number(leaf, view) & step->shown_bits);
			break;
		case PUT_SHORT_STRING:
			next = put_string(writer, out, next,
					  (tsdl_text){ (const char *)bytes, step->room }, 1,
					  is_json);
			break;
		case PUT_STRING:
			next = put_string(writer, out, next, leaf_text_room(leaf, view), 3,
					  is_json);
			break;
		case PUT_LABELLED:
			next = put_labelled(writer, out, next, step, view);
			break;
		case PUT_FIELD:
			out->next = next;
			put_whole_field(writer, out, leaf, view);
			next = out->next;
			break;
		case PUT_SYMBOL:
			next = put_symbol(writer, out, next, step->symbol);
			break;
		case PUT_HEADER:
			header = tsdl_event_scope(event, TSDL_SCOPE_EVENT_HEADER);
			out->next = next;
			writer->syntax->put_field(writer, out, &header, TSDL_SCOPE_EVENT_HEADER);
			next = out->next;
			break;
		case PUT_PACKET:
			next = put_kept_text(out, next, packet_text(writer, event));
			break;
		case PUT_CONTEXTS:
			next = put_kept_text(out, next, contexts_text(writer, step, event, bytes));
			break;
		case PUT_END:
			out->next = next;
			return;
		}
	}
}

static NEVER_INLINE void run_any_template(struct line_writer *writer, struct buffer *out,
					  struct line_step *step, const tsdl_event *event)
{
	if (writer->escaping == ESCAPE_JSON)
		run_template(writer, out, step, event, true);
	else
		run_template(writer, out, step, event, false);
}

void line_writer_put_batch(struct line_writer *writer, struct buffer *out, tsdl_batch *batch)
{
	for (size_t i = 0; i < batch->count && !out->errno_value; i++) {
		const tsdl_event *event = batch_event(batch, i);
		struct line_step **template = (struct line_step **)slot_at(
			writer->templates, event->body.program->class_index);

		if (G_UNLIKELY(!*template))
			*template = template_build(writer, event->event_class,
						   view_layout(&event->body));
		if (writer->annotator)
			writer->computed = &batch->computed[i];
		writer->syntax->put_time(writer, out, event);
		run_any_template(writer, out, *template, event);
	}
}

void line_writer_init(struct line_writer *writer, const struct line_writer *model)
{
	*writer = *model;
	writer->templates = g_ptr_array_new();
	writer->packet_texts = g_ptr_array_new_with_free_func(g_free);
	writer->context_texts = g_ptr_array_new_with_free_func(g_free);
	buffer_init(&writer->packet_scratch, NULL, LONGEST_TEXT);
	buffer_init(&writer->context_scratch, NULL, LONGEST_TEXT);
}

void line_writer_clear(struct line_writer *writer)
{
	g_ptr_array_unref(writer->templates);
	g_ptr_array_unref(writer->packet_texts);
	g_ptr_array_unref(writer->context_texts);
	buffer_clear(&writer->packet_scratch);
	buffer_clear(&writer->context_scratch);
	arena_clear(&writer->arena);
}
