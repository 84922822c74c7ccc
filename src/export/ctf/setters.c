/* Setting the values of an event or a packet by their paths. */
#include <inttypes.h>

#include "export/ctf/writer.h"
#include "layout/path.h"
#include "model/trail.h"

enum {
	MOST_KNOWN_PATHS = 4096,
	MOST_SKIPPED_ELEMENTS = 1 << 16
};

/* A field that is being set. */
struct slot {
	const tsdl_type *type;
	struct value *value;
	struct arena *arena;
};

typedef char *(*slot_setter)(const struct slot *slot, const void *given, size_t count);

/* The same text means another field in another class, so only its last meaning is kept. */
static const tsdl_path *resolve(tsdl_stream_writer *stream, const tsdl_type *root, tsdl_scope scope,
				const char *text, const char *rest)
{
	if (!stream->paths)
		stream->paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

	tsdl_path *path = g_hash_table_lookup(stream->paths, text);

	if (path && (scope < TSDL_SCOPE_EVENT_CONTEXT || path->event_class == stream->event_class))
		return path;
	path = path_resolve(root, scope, rest);
	if (!path)
		return NULL;
	path->event_class = stream->event_class;
	if (g_hash_table_size(stream->paths) >= MOST_KNOWN_PATHS)
		g_hash_table_remove_all(stream->paths);
	g_hash_table_insert(stream->paths, g_strdup(text), path);
	return path;
}

static void grow_array(struct value *array, struct arena *arena, size_t count)
{
	const struct value old = *array;
	size_t old_count = old.kind == VALUE_UNSET ? 0 : old.count;
	bool has_room = old.kind == VALUE_CHILDREN && count <= old.room;

	if (!has_room) {
		size_t room = MAX(count, 2 * old_count);

		value_set_children(array, arena, room);
		array->room = (uint32_t)MIN(room, UINT32_MAX);
	}
	for (size_t i = 0; !has_room && i < old_count; i++) {
		if (old.kind == VALUE_CHILDREN)
			array->children[i] = old.children[i];
		else
			value_set_word(&array->children[i], old.words[i]);
	}
	array->count = count;
}

static char *enter_element(struct slot *slot, uint64_t index)
{
	struct value *array = slot->value;
	size_t count = array->kind == VALUE_UNSET ? 0 : array->count;

	if (!slot->type->reference && index >= slot->type->length)
		return g_strdup_printf("the array has %" PRIu64 " elements", slot->type->length);
	if (index > (uint64_t)count + MOST_SKIPPED_ELEMENTS)
		return g_strdup_printf("only %zu elements are set so far", count);
	if (index >= count || array->kind != VALUE_CHILDREN)
		grow_array(array, slot->arena, MAX(count, (size_t)index + 1));
	slot->value = &array->children[index];
	return NULL;
}

static char *enter(struct slot *slot, uint64_t index)
{
	const tsdl_type *type = slot->type;
	struct value *value = slot->value;
	char *reason = NULL;

	if (type->kind == TSDL_KIND_ARRAY) {
		reason = enter_element(slot, index);
	} else if (kind_is_choice(type->kind)) {
		bool is_chosen = value->kind == VALUE_CHOICE && value->option == index;

		slot->value = is_chosen ? value->children
					: value_set_choice(value, slot->arena, (uint32_t)index);
	} else {
		if (value->kind == VALUE_UNSET)
			value_set_children(value, slot->arena, type->member_count);
		slot->value = &value->children[index];
	}
	slot->type = type_child(type, index);
	return reason;
}

static char *find_slot(tsdl_stream_writer *stream, const char *text, struct slot *slot)
{
	const tsdl_stream_class *stream_class = stream->encoder.encoder.stream_class;
	tsdl_scope scope;
	const char *rest = path_split_scope(text, &scope);

	if (!rest)
		return g_strdup("a path starts with its scope, as in 'payload.name'");
	bool is_of_packet = scope < TSDL_SCOPE_EVENT_HEADER;

	if (!is_of_packet && !stream->event_class)
		return g_strdup("no event was begun");
	*slot = (struct slot){
		model_root(stream_class->metadata, stream_class, stream->event_class, scope),
		&stream->roots[scope],
		is_of_packet ? &stream->packet_arena : &stream->event_arena,
	};
	const tsdl_path *path = resolve(stream, slot->type, scope, text, rest);
	char *reason = NULL;

	if (!slot->type || !path)
		return g_strdup("there is no such field");
	stream->is_described &= !is_of_packet;
	for (size_t i = 0; !reason && i <= path->step_count; i++) {
		if (type_is_only_roles(slot->type))
			return g_strdup("this field has a role, so the writer fills it in");
		if (i < path->step_count)
			reason = enter(slot, path->steps[i].index);
	}
	return reason;
}

static char *set_empty(const struct slot *slot, const void *given, size_t count);

static bool set(tsdl_stream_writer *stream, const char *path, slot_setter setter, const void *given,
		size_t count, tsdl_error **error)
{
	struct slot slot = { 0 };

	if (!stream)
		return false;
	g_autofree char *reason = find_slot(stream, path, &slot);

	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): without a reason there is a slot */
	while (!reason && setter != set_empty && slot.type->kind == TSDL_KIND_OPTIONAL)
		reason = enter(&slot, 0);
	if (!reason && !(reason = setter(&slot, given, count)))
		return true;

	tsdl_diagnostic *fault = value_diagnostic(stream->name, stream->event_class, path, reason);

	if (stream->event_class && !stream->fault)
		stream->fault = diagnostic_copy(fault);
	/* The packet's last value must not stand in for the one that was refused. */
	if (slot.value && slot.arena == &stream->packet_arena && !kind_is_compound(slot.type->kind))
		slot.value->kind = VALUE_UNSET;
	return error_take(error, fault);
}

static char *set_integer(const struct slot *slot, const void *magnitude, size_t is_negative)
{
	if (!kind_is_number(slot->type->kind))
		return value_mismatch(slot->type, "an integer");
	return value_set_integer(slot->value, slot->type, slot->arena, *(const uint64_t *)magnitude,
				 is_negative);
}

bool tsdl_stream_writer_set_uint(tsdl_stream_writer *stream, const char *path, uint64_t value,
				 tsdl_error **error)
{
	return set(stream, path, set_integer, &value, false, error);
}

bool tsdl_stream_writer_set_int(tsdl_stream_writer *stream, const char *path, int64_t value,
				tsdl_error **error)
{
	uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;

	return set(stream, path, set_integer, &magnitude, value < 0, error);
}

static char *set_double(const struct slot *slot, const void *number, G_GNUC_UNUSED size_t count)
{
	if (!kind_is_number(slot->type->kind))
		return value_mismatch(slot->type, "a floating point number");
	return value_set_double(slot->value, slot->type, slot->arena, *(const double *)number);
}

bool tsdl_stream_writer_set_double(tsdl_stream_writer *stream, const char *path, double value,
				   tsdl_error **error)
{
	return set(stream, path, set_double, &value, 1, error);
}

static char *set_string(const struct slot *slot, const void *text, size_t length)
{
	if (kind_is_number(slot->type->kind))
		return value_set_spelled(slot->value, slot->type, slot->arena, text);
	if (slot->type->kind != TSDL_KIND_STRING)
		return value_mismatch(slot->type, "a string");
	return value_set_text(slot->value, slot->type, slot->arena,
			      arena_copy(slot->arena, text, length), length);
}

bool tsdl_stream_writer_set_string(tsdl_stream_writer *stream, const char *path, const char *text,
				   tsdl_error **error)
{
	return set(stream, path, set_string, text, strlen(text), error);
}

static char *set_elements(const struct slot *slot, const void *given, size_t count)
{
	const tsdl_type *element = slot->type->element;
	const uint64_t *words = given;

	if (slot->type->kind != TSDL_KIND_ARRAY || !kind_is_number(element->kind))
		return value_mismatch(slot->type, "an array of numbers");
	for (size_t i = 0; i < count; i++) {
		bool is_negative = element->kind == TSDL_KIND_SIGNED && words[i] >> 63;
		const uint64_t extended[] = { words[i], is_negative ? UINT64_MAX : 0 };
		g_autofree char *reason =
			value_set_words(&(struct value){ 0 }, element, slot->arena, extended, 1);

		if (reason)
			return g_strdup_printf("element %zu: %s", i, reason);
	}
	slot->value->kind = VALUE_ELEMENTS;
	slot->value->count = count;
	slot->value->words = arena_copy(slot->arena, words, count * sizeof *words);
	return NULL;
}

bool tsdl_stream_writer_set_elements(tsdl_stream_writer *stream, const char *path,
				     const uint64_t *values, size_t count, tsdl_error **error)
{
	return set(stream, path, set_elements, values, count, error);
}

static char *set_bytes(const struct slot *slot, const void *given, size_t size)
{
	const tsdl_type *type = slot->type;
	const uint8_t *bytes = given;

	if (type->kind == TSDL_KIND_STRING)
		return set_string(slot, bytes, size);
	if (type->kind == TSDL_KIND_BLOB) {
		*slot->value = (struct value){ .kind = VALUE_BYTES,
					       .count = size,
					       .bytes = arena_copy(slot->arena, bytes, size) };
		return NULL;
	}
	if (type->kind != TSDL_KIND_ARRAY)
		return value_mismatch(type, "bytes");

	g_autofree uint64_t *words = g_new(uint64_t, size);
	bool is_signed_byte = type->element->kind == TSDL_KIND_SIGNED && type->element->bits == 8;

	for (size_t i = 0; i < size; i++)
		words[i] = is_signed_byte ? (uint64_t)sign_extend(bytes[i], 8) : bytes[i];
	return set_elements(slot, words, size);
}

bool tsdl_stream_writer_set_bytes(tsdl_stream_writer *stream, const char *path, const void *bytes,
				  size_t size, tsdl_error **error)
{
	return set(stream, path, set_bytes, bytes, size, error);
}

static char *set_empty(const struct slot *slot, G_GNUC_UNUSED const void *given,
		       G_GNUC_UNUSED size_t count)
{
	const tsdl_type *type = slot->type;

	if (type->kind == TSDL_KIND_OPTIONAL)
		value_set_choice(slot->value, slot->arena, OPTION_NONE);
	else if (type->kind == TSDL_KIND_ARRAY)
		*slot->value = (struct value){ .kind = VALUE_ELEMENTS };
	else if (!type->is_static || type->size)
		return value_mismatch(type, "nothing");
	return NULL;
}

bool tsdl_stream_writer_set_empty(tsdl_stream_writer *stream, const char *path, tsdl_error **error)
{
	return set(stream, path, set_empty, NULL, 0, error);
}
