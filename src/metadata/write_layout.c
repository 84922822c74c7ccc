/* The offsets, sizes and padding of every root, in the manner of pahole. */
#include <string.h>
#include <tsdl/type.h>

#include "base/arithmetic.h"
#include "metadata/write.h"
#include "strings/quote.h"

#define UNKNOWN UINT64_MAX

enum {
	COMMENT_COLUMN = 56,
	INDENT = 4,
	LONGEST_NAME = 200,
	SMALL_MEMBER_COUNT = 8, /* a flat structure up to this size is repeated at each use */
};

struct layout {
	GString *out;
	GHashTable *shown; /* the compound types whose members have been listed */
	size_t line_start;
	uint64_t root_alignment;
	uint64_t hole_count, hole_bits;
};

static const char *const scope_titles[SCOPE_COUNT] = {
	"packet header", "packet context", "event header", "common context", "context", "payload",
};

static void append_name(GString *out, const char *name)
{
	append_printable(out, name, strnlen(name, LONGEST_NAME));
}

static GString *start_line(struct layout *layout, int level)
{
	layout->line_start = layout->out->len;
	g_string_append_printf(layout->out, "%*s", level * INDENT, "");
	return layout->out;
}

/* Bytes, and bits after a colon where there are any. */
static void append_column(GString *out, uint64_t bits)
{
	if (bits == UNKNOWN || bits >= SATURATED)
		g_string_append_printf(out, " %6s  ", "?");
	else if (bits % 8)
		g_string_append_printf(out, " %6" PRIu64 ":%u", bits / 8, (unsigned)(bits % 8));
	else
		g_string_append_printf(out, " %6" PRIu64 "  ", bits / 8);
}

static void append_amount(GString *out, uint64_t bits)
{
	uint64_t count = bits % 8 ? bits : bits / 8;

	g_string_append_printf(out, "%" PRIu64 " %s%s", count, bits % 8 ? "bit" : "byte",
			       count == 1 ? "" : "s");
}

static void end_line(struct layout *layout, uint64_t offset, const tsdl_type *type)
{
	GString *out = layout->out;
	int width = (int)g_utf8_strlen(out->str + layout->line_start, -1);

	g_string_append_printf(out, "%*s/*", MAX(COMMENT_COLUMN - width, 1), "");
	append_column(out, offset);
	append_column(out, type->is_static ? type->size : UNKNOWN);
	append_column(out, type->alignment);
	g_string_append(out, " */\n");
}

static void append_type_name(GString *out, const tsdl_type *type)
{
	if (type->kind == TSDL_KIND_STRING && type->extent != TSDL_EXTENT_TERMINATED)
		g_string_append(out, "char");
	else if (kind_is_integer(type->kind))
		g_string_append_printf(out, "%s%s", type->is_enumeration ? "enum " : "",
				       type->kind == TSDL_KIND_SIGNED ? "int" : "uint");
	else
		g_string_append(out, type->kind == TSDL_KIND_STRUCT ? "struct"
								    : tsdl_kind_name(type->kind));
	if (type->bits)
		g_string_append_printf(out, "%u", type->bits);
	else if (kind_is_number(type->kind))
		g_string_append(out, " LEB128");
	if (kind_is_choice(type->kind)) {
		append_name(g_string_append(out, " <"), type->reference->text);
		g_string_append_c(out, '>');
	}
}

static void append_lengths(GString *out, const tsdl_type *type)
{
	for (; type && (type->kind == TSDL_KIND_ARRAY || type->kind == TSDL_KIND_BLOB ||
			type->kind == TSDL_KIND_STRING);
	     type = type->element) {
		if (type->reference) {
			append_name(g_string_append_c(out, '['), type->reference->text);
			g_string_append_c(out, ']');
		} else if (type->extent == TSDL_EXTENT_FIXED) {
			g_string_append_printf(out, "[%" PRIu64 "]", type->length);
		}
	}
}

static void show_gap(struct layout *layout, int level, uint64_t bits, const char *what)
{
	if (!bits)
		return;
	g_string_append_printf(start_line(layout, level), "/* %s: ", what);
	append_amount(layout->out, bits);
	g_string_append(layout->out, " */\n");
	layout->hole_count++;
	layout->hole_bits = saturating_add(layout->hole_bits, bits);
}

static void show_field(struct layout *layout, const char *name, const tsdl_type *type,
		       uint64_t offset, int level);

static void show_members(struct layout *layout, const tsdl_type *type, uint64_t offset, int level)
{
	uint64_t end = 0;

	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		uint64_t start = member->has_offset ? member->offset : UNKNOWN;

		if (type->kind != TSDL_KIND_STRUCT && offset != UNKNOWN &&
		    member->type->alignment <= layout->root_alignment)
			start = align_up(offset, member->type->alignment) - offset;
		show_gap(layout, level,
			 member->has_offset ? member->offset - MIN(end, member->offset)
					    : member->gap,
			 "hole");
		show_field(layout, member->name, member->type,
			   offset == UNKNOWN || start == UNKNOWN ? UNKNOWN
								 : saturating_add(offset, start),
			   level);
		end = saturating_add(member->offset, member->type->size);
	}
	show_gap(layout, level, type->tail_gap, "padding");
}

static void show_body(struct layout *layout, const tsdl_type *type, uint64_t offset, int level)
{
	bool is_small = type->depth <= 2 && type->member_count <= SMALL_MEMBER_COUNT;

	if (!g_hash_table_add(layout->shown, (void *)type) && !is_small) {
		g_string_append(layout->out, " { as above }");
		return;
	}
	g_string_append(layout->out, " {\n");
	if (type->element)
		show_field(layout, NULL, type->element, UNKNOWN, level + 1);
	show_members(layout, type, offset, level + 1);
	g_string_append_c(start_line(layout, level), '}');
}

static void show_field(struct layout *layout, const char *name, const tsdl_type *type,
		       uint64_t offset, int level)
{
	const tsdl_type *inner = type;
	GString *out = start_line(layout, level);

	while (inner->kind == TSDL_KIND_ARRAY)
		inner = inner->element;
	append_type_name(out, inner);
	if (kind_is_compound(inner->kind))
		show_body(layout, inner, offset, level);
	if (name)
		append_name(g_string_append_c(out, ' '), name);
	append_lengths(out, type);
	g_string_append_c(out, ';');
	end_line(layout, offset, type);
	if (type->kind == TSDL_KIND_ARRAY && type->element->is_static)
		show_gap(layout, level, type->stride - MIN(type->element->size, type->stride),
			 "padding between elements");
}

static void show_root(struct layout *layout, const char *owner, const tsdl_type *root,
		      tsdl_scope scope)
{
	GString *out = layout->out;

	if (!root)
		return;
	layout->hole_count = layout->hole_bits = 0;
	layout->root_alignment = root->alignment;
	g_string_append_printf(out, "\n%s: %s", owner, scope_titles[scope]);
	show_body(layout, root, 0, 0);
	g_string_append(out, "; /* size: ");
	if (root->is_static && root->size < SATURATED)
		append_amount(out, root->size);
	else
		g_string_append(out, root->is_static ? "beyond 2^62 bits" : "varies");
	append_amount(g_string_append(out, ", alignment: "), root->alignment);
	if (layout->hole_count) {
		g_string_append_printf(out, ", holes: %" PRIu64 ", in all ", layout->hole_count);
		append_amount(out, layout->hole_bits);
	}
	g_string_append(out, " */\n");
}

void write_layout(const tsdl_metadata *metadata, GString *out)
{
	g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) owner = g_string_new(NULL);
	struct layout layout = { .out = out, .shown = shown };

	g_string_append_printf(out, "%-*s/* offset     size    align   */\n", COMMENT_COLUMN,
			       "/* In bytes:bits; ? depends on the data. */");
	show_root(&layout, "trace", metadata->packet_header, TSDL_SCOPE_PACKET_HEADER);
	for (guint i = 0; i < metadata->stream_classes->len; i++) {
		const tsdl_stream_class *stream_class = metadata->stream_classes->pdata[i];

		g_string_printf(owner, "stream %" PRIu64, stream_class->id);
		for (int scope = TSDL_SCOPE_PACKET_CONTEXT; scope <= TSDL_SCOPE_COMMON_CONTEXT;
		     scope++)
			show_root(&layout, owner->str,
				  model_root(metadata, stream_class, NULL, (tsdl_scope)scope),
				  (tsdl_scope)scope);
	}
	for (guint i = 0; i < metadata->event_classes->len; i++) {
		const tsdl_event_class *event_class = metadata->event_classes->pdata[i];

		g_string_printf(owner, "stream %" PRIu64 " event %" PRIu64,
				event_class->stream_class->id, event_class->id);
		if (event_class->identity.name)
			append_name(g_string_append_c(owner, ' '), event_class->identity.name);
		show_root(&layout, owner->str, event_class->context, TSDL_SCOPE_EVENT_CONTEXT);
		show_root(&layout, owner->str, event_class->payload, TSDL_SCOPE_PAYLOAD);
	}
}
