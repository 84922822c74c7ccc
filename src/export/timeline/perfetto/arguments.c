#include "export/timeline/perfetto/arguments.h"

#include "analysis/spelling.h"
#include "decode/annotation.h"
#include "export/escape.h"
#include "export/tables/cells.h"

enum {
	/* Perfetto refuses a packet of 256 MiB. */
	MOST_ARGUMENT_BYTES = 16 << 20,
	REMEMBERED_LABELS = 16,
	SHORT_CONTEXT = 16,
};

enum argument_kind {
	ARGUMENT_INTEGER,
	ARGUMENT_LABELLED,
	ARGUMENT_TEXT,
	ARGUMENT_BY_CURSOR,
};

struct remembered_labels {
	uint64_t value;
	uint32_t id; /* 0 if there are none */
};

/* A member of a scope, as its class's rows are read. */
struct argument {
	enum argument_kind kind;
	uint32_t name_id;
	unsigned value_field;
	char head[8]; /* encoded: the name's id, and the key of a number or of a string's id */
	uint32_t head_size;
	uint32_t index;
	const struct layout_field *leaf;
	struct remembered_labels *labels;
};

struct scope_plan {
	tsdl_scope scope;
	struct argument *first, *end;
};

/* The payload, then the contexts and the header that have something to show. */
struct class_plan {
	size_t count;
	struct scope_plan scopes[TSDL_SCOPE_PAYLOAD - TSDL_SCOPE_EVENT_HEADER + 1];
};

struct packet_context {
	uint64_t serial;
	size_t size;
	char bytes[]; /* at least SHORT_CONTEXT */
};

void arguments_init(struct arguments *arguments, struct sequence *sequence)
{
	*arguments = (struct arguments){
		.sequence = sequence,
		.plans = g_ptr_array_new(),
		.packet_contexts = g_ptr_array_new_with_free_func(g_free),
		.spelling = g_string_new(NULL),
		.value_id =
			sequence_intern(sequence, STRING_ARGUMENT_NAME, text_of_string("value")),
		.labels_id =
			sequence_intern(sequence, STRING_ARGUMENT_NAME, text_of_string("labels")),
	};
	buffer_init(&arguments->packet_context, NULL, 0);
}

void arguments_clear(struct arguments *arguments)
{
	g_ptr_array_unref(arguments->plans);
	g_ptr_array_unref(arguments->packet_contexts);
	g_string_free(arguments->spelling, TRUE);
	buffer_clear(&arguments->packet_context);
	arena_clear(&arguments->arena);
}

static size_t open_named(struct arguments *arguments, struct buffer *out, unsigned field,
			 const char *name)
{
	size_t start = proto_open(out, field);

	sequence_put_string(arguments->sequence, out, STRING_ARGUMENT_NAME, text_of_string(name));
	return start;
}

/* How much of `size` bytes still fits. */
static size_t fit(struct arguments *arguments, const struct buffer *out, size_t size)
{
	size_t room = MOST_ARGUMENT_BYTES - MIN(buffer_size(out), MOST_ARGUMENT_BYTES);

	arguments->is_cut_short |= size > room;
	return MIN(size, room);
}

static void put_text(struct arguments *arguments, struct buffer *out, tsdl_text text)
{
	text.length = fit(arguments, out, text.length);
	sequence_put_string(arguments->sequence, out, STRING_ARGUMENT_VALUE, text);
}

static unsigned value_field_of(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_SIGNED ? ANNOTATION_SIGNED
	       : type->base == 16             ? ANNOTATION_POINTER
					      : ANNOTATION_UNSIGNED;
}

/* Perfetto shows an unsigned value of 2^63 or more as negative, unless it is a pointer. */
static ALWAYS_INLINE bool is_shown_exactly(unsigned value_field, uint64_t value)
{
	return value <= INT64_MAX || value_field != ANNOTATION_UNSIGNED;
}

static void put_number(struct arguments *arguments, struct buffer *out, const tsdl_field *field)
{
	unsigned value_field = value_field_of(field->type);
	struct number number;

	if (field->kind != TSDL_KIND_FLOAT) {
		field_number(&number, field);
		if (number_fits_word(&number, field->type) &&
		    is_shown_exactly(value_field, number.words[0])) {
			proto_number(out, value_field, number.words[0]);
			return;
		}
	} else if (float_fits_double(field->type)) {
		proto_double(out, ANNOTATION_DOUBLE, tsdl_field_double(field));
		return;
	}
	append_decimal(g_string_truncate(arguments->spelling, 0), field);
	proto_bytes(out, ANNOTATION_STRING, arguments->spelling->str, arguments->spelling->len);
}

/* Empty if none applies. */
static tsdl_text spell_labels(struct arguments *arguments, const tsdl_field *field)
{
	append_labels(g_string_truncate(arguments->spelling, 0), field);
	return (tsdl_text){ arguments->spelling->str, arguments->spelling->len };
}

static void put_labelled(struct arguments *arguments, struct buffer *out, const tsdl_field *field)
{
	size_t start = open_named(arguments, out, ANNOTATION_MEMBER, "value");

	put_number(arguments, out, field);
	proto_close(out, start);
	start = open_named(arguments, out, ANNOTATION_MEMBER, "labels");
	put_text(arguments, out, spell_labels(arguments, field));
	proto_close(out, start);
}

static void put_value(struct arguments *arguments, struct buffer *out, const tsdl_field *field);

static void put_children(struct arguments *arguments, struct buffer *out, const tsdl_field *parent)
{
	for (tsdl_field child = tsdl_field_child(parent, 0);
	     child.type && !out->errno_value && fit(arguments, out, 1);
	     tsdl_field_next(parent, &child)) {
		if (parent->kind != TSDL_KIND_ARRAY && !child.name) {
			put_value(arguments, out, &child);
		} else if (parent->kind == TSDL_KIND_ARRAY || !type_is_only_roles(child.type)) {
			size_t start =
				parent->kind == TSDL_KIND_ARRAY
					? proto_open(out, ANNOTATION_ELEMENT)
					: open_named(arguments, out, ANNOTATION_MEMBER, child.name);

			put_value(arguments, out, &child);
			proto_close(out, start);
		}
	}
}

static void put_integers(struct arguments *arguments, struct buffer *out, const tsdl_field *array)
{
	unsigned value_field = value_field_of(array->type->element);
	uint64_t values[64], done = 0, length = tsdl_field_length(array);

	while (done < length && !out->errno_value && fit(arguments, out, 1)) {
		size_t count = tsdl_field_elements(array, done, values, G_N_ELEMENTS(values));

		for (size_t i = 0; i < count; i++) {
			size_t start = proto_open(out, ANNOTATION_ELEMENT);

			proto_number(out, value_field, values[i]);
			proto_close(out, start);
		}
		done += count;
	}
}

static bool is_short_integer(const tsdl_type *type)
{
	return kind_is_integer(type->kind) && type->is_plain && !type->is_enumeration &&
	       type->bits < 64;
}

static void put_blob(struct arguments *arguments, struct buffer *out, const tsdl_field *field)
{
	size_t size, start = proto_open(out, ANNOTATION_STRING);
	const uint8_t *bytes = tsdl_field_bytes(field, &size);

	put_hex_bytes(out, bytes, fit(arguments, out, size));
	proto_close(out, start);
}

static void put_value(struct arguments *arguments, struct buffer *out, const tsdl_field *field)
{
	tsdl_text text;

	switch (field->kind) {
	case TSDL_KIND_NONE:
	case TSDL_KIND_NULL:
		break;
	case TSDL_KIND_BOOLEAN:
		proto_number(out, ANNOTATION_BOOLEAN, tsdl_field_bool(field));
		break;
	case TSDL_KIND_STRING:
		text.bytes = tsdl_field_string(field, &text.length);
		put_text(arguments, out, text);
		break;
	case TSDL_KIND_BLOB:
		put_blob(arguments, out, field);
		break;
	case TSDL_KIND_ARRAY:
		(is_short_integer(field->type->element) ? put_integers : put_children)(arguments,
										       out, field);
		break;
	case TSDL_KIND_STRUCT:
	case TSDL_KIND_UNION:
	case TSDL_KIND_VARIANT:
	case TSDL_KIND_OPTIONAL:
		put_children(arguments, out, field);
		break;
	default:
		(field->type->is_enumeration ? put_labelled : put_number)(arguments, out, field);
	}
}

static struct argument plan_argument(struct arguments *arguments, const tsdl_member *member,
				     uint32_t index, const struct layout_field *leaf)
{
	const tsdl_type *type = member->type;
	struct argument argument = {
		.kind = ARGUMENT_BY_CURSOR,
		.name_id = sequence_intern(arguments->sequence, STRING_ARGUMENT_NAME,
					   text_of_string(member->name)),
		.value_field = value_field_of(type),
		.index = index,
		.leaf = leaf,
	};

	if (!leaf || !argument.name_id)
		return argument;
	if (leaf_is_text(leaf))
		argument.kind = ARGUMENT_TEXT;
	else if (leaf_is_number(leaf) && kind_is_integer(type->kind))
		argument.kind = type->is_enumeration ? ARGUMENT_LABELLED : ARGUMENT_INTEGER;
	argument.head_size =
		store_key(store_number(argument.head, ANNOTATION_NAME_ID, argument.name_id),
			  argument.kind == ARGUMENT_TEXT ? ANNOTATION_STRING_ID
							 : argument.value_field,
			  WIRE_VARINT) -
		argument.head;
	if (argument.kind == ARGUMENT_LABELLED)
		argument.labels =
			arena_new(&arguments->arena, struct remembered_labels, REMEMBERED_LABELS);
	return argument;
}

static bool is_clue(const struct clue *clue, tsdl_scope scope, uint32_t index)
{
	return clue->type && clue->scope == scope && clue->index == index;
}

/* The ids and the name of the thread in a context would repeat what the event's track says. */
static bool is_told_by_track(const struct thread_clues *thread, tsdl_scope scope, uint32_t index)
{
	return thread->id.type && scope != TSDL_SCOPE_PAYLOAD &&
	       (is_clue(&thread->id, scope, index) || is_clue(&thread->process_id, scope, index) ||
		is_clue(&thread->name, scope, index));
}

static NEVER_INLINE struct class_plan *plan_class(struct arguments *arguments,
						  const tsdl_event *event)
{
	struct class_plan *plan = arena_new(&arguments->arena, struct class_plan, 1);
	struct thread_clues thread = find_clues(event->event_class).thread;

	for (int scope = TSDL_SCOPE_PAYLOAD; scope >= TSDL_SCOPE_EVENT_HEADER; scope--) {
		const tsdl_type *type = class_root(event->event_class, scope);
		const struct layout_field *root = layout_root(view_layout(&event->body), scope);

		if (!type || !type->member_count)
			continue;
		struct argument *first =
			arena_new(&arguments->arena, struct argument, type->member_count);
		struct argument *end = first;

		for (uint32_t i = 0; i < type->member_count; i++)
			if (!type_is_only_roles(type->members[i].type) &&
			    !is_told_by_track(&thread, scope, i))
				*end++ = plan_argument(arguments, &type->members[i], i,
						       root && root->members ? &root->members[i]
									     : NULL);
		if (end != first)
			plan->scopes[plan->count++] = (struct scope_plan){ scope, first, end };
	}
	return plan;
}

/* A whole annotation whose value is one varint. */
static ALWAYS_INLINE void put_simple(struct buffer *out, unsigned field, uint32_t name_id,
				     unsigned value_field, uint64_t value)
{
	char *start = store_key(buffer_reserve(out, (size_t)3 * FIELD_ROOM), field, WIRE_COUNTED);

	out->next = store_number(store_number(start + 1, ANNOTATION_NAME_ID, name_id), value_field,
				 value);
	*start = (char)(out->next - start - 1);
}

static ALWAYS_INLINE void put_planned(struct buffer *out, unsigned field,
				      const struct argument *argument, uint64_t value)
{
	char *start = store_key(buffer_reserve(out, (size_t)2 * FIELD_ROOM), field, WIRE_COUNTED);

	memcpy(start + 1, argument->head, sizeof argument->head);

	char *end = out->next = store_varint(start + 1 + argument->head_size, value);

	*start = (char)(end - start - 1);
}

static uint32_t find_labels_id(struct arguments *arguments, const struct argument *argument,
			       const struct view *view, uint64_t value)
{
	struct remembered_labels *labels = &argument->labels[value % REMEMBERED_LABELS];

	if (G_UNLIKELY(!labels->id || labels->value != value)) {
		tsdl_field field = leaf_cursor(argument->leaf, view);

		labels->value = value;
		labels->id = sequence_intern(arguments->sequence, STRING_ARGUMENT_VALUE,
					     spell_labels(arguments, &field));
	}
	return labels->id;
}

/* False if this value needs a cursor. */
static ALWAYS_INLINE bool put_leaf(struct arguments *arguments, struct buffer *out, unsigned field,
				   const struct argument *argument, const struct view *view)
{
	uint32_t id;

	if (argument->kind == ARGUMENT_BY_CURSOR)
		return false;
	if (argument->kind == ARGUMENT_TEXT) {
		id = sequence_intern(arguments->sequence, STRING_ARGUMENT_VALUE,
				     leaf_text(argument->leaf, view));
		if (id)
			put_planned(out, field, argument, id);
		return id;
	}
	uint64_t value = leaf_number(argument->leaf, view);

	if (!is_shown_exactly(argument->value_field, value))
		return false;
	if (argument->kind == ARGUMENT_INTEGER) {
		put_planned(out, field, argument, value);
		return true;
	}
	id = find_labels_id(arguments, argument, view, value);
	if (!id)
		return false;
	size_t start = proto_open(out, field);

	proto_number(out, ANNOTATION_NAME_ID, argument->name_id);
	put_simple(out, ANNOTATION_MEMBER, arguments->value_id, argument->value_field, value);
	put_simple(out, ANNOTATION_MEMBER, arguments->labels_id, ANNOTATION_STRING_ID, id);
	proto_close(out, start);
	return true;
}

static NEVER_INLINE void put_by_cursor(struct arguments *arguments, struct buffer *out,
				       unsigned field, const tsdl_event *event, tsdl_scope scope,
				       uint32_t index)
{
	tsdl_field root = tsdl_event_scope(event, scope), member = tsdl_field_child(&root, index);

	if (!member.type)
		return;
	size_t start = open_named(arguments, out, field, member.name);

	put_value(arguments, out, &member);
	proto_close(out, start);
}

static ALWAYS_INLINE void put_scope(struct arguments *arguments, struct buffer *out, unsigned field,
				    const struct scope_plan *plan, const tsdl_event *event)
{
	for (const struct argument *argument = plan->first; argument < plan->end; argument++)
		if (!put_leaf(arguments, out, field, argument, &event->body))
			put_by_cursor(arguments, out, field, event, plan->scope, argument->index);
}

static NEVER_INLINE struct packet_context *encode_packet_context(struct arguments *arguments,
								 const tsdl_packet *packet)
{
	tsdl_field root = tsdl_packet_scope(packet, TSDL_SCOPE_PACKET_CONTEXT);
	struct buffer *out = buffer_reuse(&arguments->packet_context);

	put_children(arguments, out, &root);
	if (buffer_size(out))
		sequence_put_string(arguments->sequence, out, STRING_ARGUMENT_NAME,
				    text_of_string(tsdl_scope_name(TSDL_SCOPE_PACKET_CONTEXT)));
	if (out->errno_value)
		arguments->sequence->out.errno_value = out->errno_value;

	struct packet_context *context =
		g_malloc0(sizeof *context + MAX(buffer_size(out), SHORT_CONTEXT));

	*context = (struct packet_context){ packet->serial, buffer_size(out) };
	memcpy(context->bytes, out->begin, context->size);
	return context;
}

static ALWAYS_INLINE void put_packet_context(struct arguments *arguments, struct buffer *out,
					     unsigned field, const tsdl_packet *packet)
{
	struct packet_context **kept = (struct packet_context **)slot_at(
		arguments->packet_contexts, packet->origin.stream->index);

	if (G_UNLIKELY(!*kept || (*kept)->serial != packet->serial)) {
		g_free(*kept);
		*kept = encode_packet_context(arguments, packet);
	}
	const struct packet_context *context = *kept;

	if (context->size > SHORT_CONTEXT) {
		proto_bytes(out, field, context->bytes, context->size);
	} else if (context->size) {
		char *at = store_key(buffer_reserve(out, FIELD_ROOM + SHORT_CONTEXT), field,
				     WIRE_COUNTED);

		*at++ = (char)context->size;
		out->next = (char *)memcpy(at, context->bytes, SHORT_CONTEXT) + context->size;
	}
}

static void put_symbol(struct arguments *arguments, struct buffer *out, unsigned field,
		       const char *name, const struct symbol *symbol)
{
	size_t start = open_named(arguments, out, field, name);

	for (int part = 0; part < SYMBOL_PARTS; part++) {
		size_t member =
			open_named(arguments, out, ANNOTATION_MEMBER, symbol_part_names[part]);

		put_text(arguments, out, symbol_text(symbol, part));
		proto_close(out, member);
	}
	proto_close(out, start);
}

static NEVER_INLINE void put_symbols(struct arguments *arguments, struct buffer *out,
				     unsigned field, const struct row_symbols *symbols)
{
	for (size_t i = 0; i < symbols->annotations->count; i++) {
		const struct annotation *item = &symbols->annotations->items[i];

		if (!symbol_text(symbols->values[i], SYMBOL_BIN).length)
			continue;
		if (item->scope == TSDL_SCOPE_PAYLOAD) {
			put_symbol(arguments, out, field, item->name, symbols->values[i]);
			continue;
		}
		size_t start = open_named(arguments, out, field, tsdl_scope_name(item->scope));

		put_symbol(arguments, out, ANNOTATION_MEMBER, item->name, symbols->values[i]);
		proto_close(out, start);
	}
}

/* The payload's members go by their own names, and the others within that of their scope. */
static ALWAYS_INLINE void put_scopes(struct arguments *arguments, struct buffer *out,
				     unsigned field, const tsdl_event *event)
{
	void **slot = slot_at(arguments->plans, event->body.program->class_index);
	const struct class_plan *plan = *slot ? *slot : (*slot = plan_class(arguments, event));

	for (const struct scope_plan *each = plan->scopes; each < plan->scopes + plan->count;
	     each++) {
		if (each->scope == TSDL_SCOPE_PAYLOAD) {
			put_scope(arguments, out, field, each, event);
			continue;
		}
		size_t start = open_named(arguments, out, field, tsdl_scope_name(each->scope));

		put_scope(arguments, out, ANNOTATION_MEMBER, each, event);
		proto_close(out, start);
	}
	if (event->computed->symbols)
		put_symbols(arguments, out, field, event->computed->symbols);
	put_packet_context(arguments, out, field, event->packet);
}

void put_flag_argument(struct arguments *arguments, struct buffer *out, const char *name)
{
	size_t start = open_named(arguments, out, TRACK_EVENT_ANNOTATION, name);

	proto_number(out, ANNOTATION_BOOLEAN, true);
	proto_close(out, start);
}

static ALWAYS_INLINE void tell_if_cut_short(struct arguments *arguments, struct buffer *out)
{
	if (G_UNLIKELY(arguments->is_cut_short))
		put_flag_argument(arguments, out, "truncated");
	arguments->is_cut_short = false;
}

void put_event_arguments(struct arguments *arguments, struct buffer *out, const tsdl_event *event)
{
	put_scopes(arguments, out, TRACK_EVENT_ANNOTATION, event);
	tell_if_cut_short(arguments, out);
}

void put_end_arguments(struct arguments *arguments, struct buffer *out, const tsdl_event *event)
{
	size_t start = open_named(arguments, out, TRACK_EVENT_ANNOTATION, "end");

	put_scopes(arguments, out, ANNOTATION_MEMBER, event);
	proto_close(out, start);
	tell_if_cut_short(arguments, out);
}

void put_note_argument(struct arguments *arguments, struct buffer *out, const struct note *note)
{
	size_t start = open_named(arguments, out, TRACK_EVENT_ANNOTATION, note->name);

	if (note->text)
		put_text(arguments, out, text_of_string(note->text));
	else
		proto_number(out, ANNOTATION_SIGNED, note->number);
	proto_close(out, start);
}
