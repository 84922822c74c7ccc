/* Saying what change to the firmware would account for a drift. */
#include <inttypes.h>

#include "decode/drift.h"

enum {
	MOST_NAMED = 3
};

/* The size and alignment, in bytes, that a C compiler would give to a static type. */
struct c_layout {
	uint64_t size, alignment;
};

static struct c_layout c_layout_of(const tsdl_type *type);

static struct c_layout c_append(struct c_layout layout, struct c_layout member)
{
	return (struct c_layout){ align_up(layout.size, member.alignment) + member.size,
				  MAX(layout.alignment, member.alignment) };
}

static struct c_layout c_append_members(struct c_layout layout, const tsdl_type *type)
{
	for (size_t i = 0; type && i < type->member_count; i++)
		layout = c_append(layout, c_layout_of(type->members[i].type));
	return layout;
}

static struct c_layout c_close(struct c_layout layout)
{
	return (struct c_layout){ align_up(layout.size, layout.alignment), layout.alignment };
}

static struct c_layout c_layout_of(const tsdl_type *type)
{
	uint64_t size = type->size / 8;

	/* Without this, structures of empty ones could take forever. */
	if (!size)
		return (struct c_layout){ 0, 1 };
	if (type->kind == TSDL_KIND_STRUCT)
		return c_close(c_append_members((struct c_layout){ 0, 1 }, type));
	if (type->kind == TSDL_KIND_ARRAY) {
		struct c_layout element = c_layout_of(type->element);

		return (struct c_layout){ element.size * type->length, element.alignment };
	}
	return (struct c_layout){ size,
				  kind_is_number(type->kind) && is_power_of_two(size) ? size : 1 };
}

static bool is_small_static(const tsdl_type *type)
{
	return !type || (type->is_static && type->size < 1 << 16);
}

/* The struct may hold the payload alone or the header too, and be sent with or without its tail. */
static bool is_c_padding(const tsdl_event_class *event_class, int bytes)
{
	const tsdl_type *header = event_class->stream_class->event_header;
	const tsdl_type *payload = event_class->payload;

	if (!is_small_static(header) || !is_small_static(payload))
		return false;
	uint64_t header_size = header ? header->size / 8 : 0;
	uint64_t size = (payload ? payload->size / 8 : 0) + (uint64_t)bytes;
	struct c_layout none = { 0, 1 }, alone = c_append_members(none, payload);
	struct c_layout flat = c_append_members(c_append_members(none, header), payload);
	struct c_layout nested = c_append(c_close(c_append_members(none, header)), c_close(alone));

	return size == alone.size || size == c_close(alone).size ||
	       header_size + size == flat.size || header_size + size == c_close(flat).size ||
	       header_size + size == c_close(nested).size;
}

/* The length that a fixed array or text would have with `bytes` more, or 0. */
static uint64_t changed_length(const tsdl_type *type, int bytes)
{
	bool has_length = (type->kind == TSDL_KIND_ARRAY || type->kind == TSDL_KIND_STRING ||
			   type->kind == TSDL_KIND_BLOB) &&
			  type->is_static && type->size < 1 << 24;
	int64_t unit = has_length && type->length ? (int64_t)(type->size / type->length / 8) : 0;

	if (!unit || bytes % unit)
		return 0;
	return (uint64_t)MAX((int64_t)type->length + bytes / unit, 0);
}

static void append_member_guesses(GPtrArray *guesses, const tsdl_type *payload, int bytes)
{
	for (size_t i = 0; payload && i < payload->member_count && guesses->len < MOST_NAMED; i++) {
		const tsdl_member *member = &payload->members[i];
		uint64_t length = changed_length(member->type, bytes);

		if (length)
			g_ptr_array_add(guesses, g_strdup_printf("%s had %" PRIu64 " element%s",
								 member->name, length,
								 length == 1 ? "" : "s"));
		else if (bytes < 0 && member->type->is_static &&
			 member->type->size == 8 * (uint64_t)-bytes)
			g_ptr_array_add(guesses, g_strdup_printf("%s were missing", member->name));
	}
}

static void append_cause(GString *out, const struct drift *drift)
{
	const tsdl_event_class *event_class = drift->classes[0];
	g_autoptr(GPtrArray) guesses = g_ptr_array_new_with_free_func(g_free);
	bool is_longer = drift->bytes > 0;

	if (is_longer && is_c_padding(event_class, drift->bytes)) {
		g_string_append(out, ", as a padded C struct would be");
		return;
	}
	append_member_guesses(guesses, event_class->payload, drift->bytes);
	for (guint i = 0; i < guesses->len; i++)
		g_string_append_printf(out, "%s%s", i ? " or " : ", as if ",
				       (char *)guesses->pdata[i]);
	if (!guesses->len)
		g_string_append(out, is_longer ? ", as with an added or wider field"
					       : ", as with a missing or narrower field");
	if (is_longer && !drift->others_fit && drift->bytes < 8)
		g_string_append(out, ", or with a wider id");
}

static void append_class(GString *out, const tsdl_event_class *event_class, tsdl_metadata *metadata)
{
	g_autofree char *file = g_path_get_basename(metadata->source.name);

	if (event_class->identity.name)
		g_string_append(out, event_class->identity.name);
	else
		g_string_append_printf(out, "event %" PRIu64, event_class->id);
	g_string_append_printf(out, " (%s:%u)", file,
			       source_text_locate(&metadata->source, event_class->span.begin).line);
}

static void append_bytes(GString *out, int bytes)
{
	g_string_append_printf(out, "%d byte%s", ABS(bytes), ABS(bytes) == 1 ? "" : "s");
}

static void append_size_change(GString *out, const struct drift *drift, tsdl_metadata *metadata)
{
	unsigned named = MIN(drift->class_count, MOST_NAMED);
	bool is_longer = drift->bytes > 0;

	g_string_append(out, "decoding resumes if ");
	for (unsigned i = 0; i < named; i++) {
		g_string_append(out, !i ? "" : i + 1 == drift->class_count ? " and " : ", ");
		append_class(out, drift->classes[i], metadata);
	}
	if (named < drift->class_count)
		g_string_append_printf(out, " and %u more", drift->class_count - named);
	g_string_append(out, named > 1 ? " are " : " is ");
	append_bytes(out, drift->bytes);
	g_string_append(out, is_longer ? " longer" : " shorter");
	if (named == 1 || drift->others_fit || ABS(drift->bytes) >= 8)
		append_cause(out, drift);
	else
		g_string_append_printf(out, ", like every event here, as with a %s",
				       is_longer ? "wider id or a padded header"
						 : "narrower id or timestamp");
}

static void append_header_change(GString *out, const struct drift *drift, tsdl_metadata *metadata)
{
	const struct header_change *change = &drift->header;

	g_string_append(out, "decoding resumes if the header of ");
	if (drift->previous) {
		append_class(out, drift->previous, metadata);
		g_string_append(out, " and of ");
	}
	g_string_append(out, drift->previous ? "every other event " : "every event ");
	if (change->kind == HEADER_SWAPPED) {
		g_string_append(out, "has the other byte order");
		return;
	}
	if (change->kind == HEADER_REORDERED) {
		g_string_append_printf(out, "starts with %s", change->member->name);
		return;
	}
	g_string_append(out, "is ");
	append_bytes(out, drift->bytes);
	g_string_append(out, drift->bytes > 0 ? " longer" : " shorter");
	if (change->kind == HEADER_PADDED)
		g_string_append(out, ", as a padded C struct would be");
	else if (!change->bits)
		g_string_append_printf(out, ", as if %s were missing", change->member->name);
	else
		g_string_append_printf(out, ", as with a %s %s, of %u bits instead of %u",
				       drift->bytes > 0 ? "wider" : "narrower",
				       change->member->name, change->bits,
				       change->member->type->bits);
}

char *drift_describe(const struct drift *drift, tsdl_metadata *metadata)
{
	if (drift->kind == DRIFT_NONE)
		return NULL;
	GString *out = g_string_new(NULL);

	if (drift->kind == DRIFT_SIZE) {
		append_size_change(out, drift, metadata);
	} else if (drift->kind == DRIFT_HEADER) {
		append_header_change(out, drift, metadata);
	} else if (drift->kind == DRIFT_ONCE) {
		g_string_append(out, "decoding resumes if ");
		append_bytes(out, drift->bytes);
		g_string_append_printf(out, " %s %s ", ABS(drift->bytes) == 1 ? "was" : "were",
				       drift->bytes > 0 ? "added in or after" : "lost in or after");
		append_class(out, drift->classes[0], metadata);
		g_string_append(out, ", this once");
	} else {
		g_string_append(out, "decoding resumes if this is a new event with ");
		append_bytes(out, drift->bytes);
		g_string_append(out, " of fields, or a damaged id");
		if (drift->previous) {
			g_string_append(out, ", after ");
			append_class(out, drift->previous, metadata);
		}
	}
	return g_string_free(out, FALSE);
}
