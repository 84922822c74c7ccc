/* Types as TSDL, in the spellings that babeltrace2 2.0 reads wherever there is one. */
#include <string.h>
#include <tsdl/type.h>

#include "tsdl/write.h"

static const char *const keywords[] = {
	"_Bool",   "_Complex",       "_Imaginary", "align",   "callsite", "char",
	"clock",   "const",          "double",     "enum",    "env",      "event",
	"float",   "floating_point", "int",        "integer", "long",     "short",
	"signed",  "stream",         "string",     "struct",  "trace",    "typealias",
	"typedef", "unsigned",       "variant",    "void",    NULL,
};

static const struct {
	tsdl_role role;
	const char *name;
} role_names[] = {
	{ TSDL_ROLE_MAGIC, "magic" },
	{ TSDL_ROLE_UUID, "uuid" },
	{ TSDL_ROLE_STREAM_CLASS_ID, "stream_id" },
	{ TSDL_ROLE_STREAM_ID, "stream_instance_id" },
	{ TSDL_ROLE_PACKET_SIZE, "packet_size" },
	{ TSDL_ROLE_CONTENT_SIZE, "content_size" },
	{ TSDL_ROLE_DISCARDED_EVENTS, "events_discarded" },
	{ TSDL_ROLE_SEQUENCE_NUMBER, "packet_seq_num" },
	{ TSDL_ROLE_EVENT_CLASS_ID, "id" },
	{ TSDL_ROLE_END_TIME, "timestamp_end" },
	{ TSDL_ROLE_TIME, "timestamp_begin" },
};

static const char *const scope_paths[SCOPE_COUNT] = {
	"trace.packet.header",  "stream.packet.context", "stream.event.header",
	"stream.event.context", "event.context",         "event.fields",
};

static const char *write_type(struct tsdl_writer *writer, const tsdl_type *type);

bool is_tsdl_identifier(const char *text)
{
	return *text && !g_ascii_isdigit(*text) &&
	       !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")];
}

bool is_tsdl_keyword(const char *text)
{
	return g_strv_contains(keywords, text);
}

void append_tsdl_string(GString *out, const char *text)
{
	g_string_append_c(out, '"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			g_string_append_c(out, '\\');
		if (g_ascii_iscntrl(*text))
			g_string_append_printf(out, "\\%03o", (unsigned)*text);
		else
			g_string_append_c(out, *text);
	}
	g_string_append_c(out, '"');
}

static const char *keep(struct tsdl_writer *writer, char *text)
{
	const char *kept = arena_strdup(&writer->rewriter->arena, text);

	g_free(text);
	return kept;
}

static bool is_from_tsdl(const struct tsdl_writer *writer)
{
	return writer->rewriter->metadata->format == TSDL_FORMAT_CTF1;
}

static const char *name_of_role(const struct tsdl_writer *writer, unsigned roles)
{
	if (roles == TSDL_ROLE_TIME && writer->rewriter->trail.scope == TSDL_SCOPE_EVENT_HEADER)
		return "timestamp";
	for (size_t i = 0; i < G_N_ELEMENTS(role_names); i++)
		if (roles & role_names[i].role)
			return role_names[i].name;
	return NULL;
}

/* Readers drop one leading underscore. Fields that no output shows may take any name. */
static const char *spell_name(struct tsdl_writer *writer, const tsdl_type *parent, size_t index)
{
	const tsdl_member *member = &parent->members[index];
	const char *label = g_hash_table_lookup(writer->option_names, member);
	const char *name = is_from_tsdl(writer) ? member->declared_name : member->name;
	g_autofree char *guarded = g_strconcat("_", name, NULL);

	if (!is_from_tsdl(writer) && member->type->roles)
		return name_of_role(writer, member->type->roles);
	if (label)
		return label;
	if (name && is_from_tsdl(writer) && !is_tsdl_keyword(name))
		return name;
	if (name && *name && is_tsdl_identifier(guarded))
		return *name == '_' || !is_tsdl_identifier(name) || is_tsdl_keyword(name)
			       ? keep(writer, g_steal_pointer(&guarded))
			       : name;
	if (!type_is_only_roles(parent) &&
	    (parent->kind == TSDL_KIND_VARIANT || !type_is_only_roles(member->type)) &&
	    writer->rewriter->trail.scope != TSDL_SCOPE_PACKET_HEADER) {
		if (name)
			rewriter_refuse(writer->rewriter, member->span,
					"the name '%s', which is no identifier", name);
		else
			rewriter_refuse(writer->rewriter, member->span, "an option without a name");
	}
	return keep(writer, g_strdup_printf("unnamed_%zu", index));
}

static bool chooses(const tsdl_mapping *mapping, const tsdl_member *option, bool is_signed)
{
	for (size_t i = 0; option && option->range_count && i < mapping->range_count; i++) {
		uint64_t key = range_key(option->ranges[0].lower, is_signed);

		if (range_key(mapping->ranges[i].lower, is_signed) <= key &&
		    key <= range_key(mapping->ranges[i].upper, is_signed))
			return true;
	}
	return false;
}

/* An option whose label starts with an underscore is declared with it, to be shown as before. */
static void match_labels(struct tsdl_writer *writer, const tsdl_type *variant, const tsdl_type *tag)
{
	bool is_signed = tag->kind == TSDL_KIND_SIGNED;

	if (!rewriter_spend(writer->rewriter, tag->by_value.count, variant->span))
		return;
	for (size_t i = 0; i < tag->mapping_count; i++) {
		const char *label = tag->mappings[i].label;

		if (*label != '_' || !is_tsdl_identifier(label) || is_tsdl_keyword(label))
			continue;
		const tsdl_member *option = type_find_declared(variant, label + 1);

		/* Beside an option `a`, one named `_a` keeps its underscore. */
		if (option && !chooses(&tag->mappings[i], option, is_signed))
			option = type_find_declared(variant, label);
		if (chooses(&tag->mappings[i], option, is_signed))
			g_hash_table_insert(writer->option_names, (void *)option, (void *)label);
	}
}

/* Whether a structure between the field and the start of its path has the path's first name. */
static bool is_shadowed(const struct trail *trail, const tsdl_reference *reference)
{
	for (uint32_t up = 0; up < reference->up; up++) {
		int step = trail_structure(trail, up);

		if (step >= 0 && type_find_declared(trail->steps[step].type, reference->path[0]))
			return true;
	}
	return false;
}

/*
 * How many names of an absolute path lead to its field from a structure around the current one;
 * 0 if the search from the inside out would not find it.
 */
static size_t count_near_names(struct rewriter *rewriter, const tsdl_reference *reference)
{
	const struct trail *trail = &rewriter->trail;
	struct route route = trail_follow(trail, reference, rewriter->targets);

	if (route.fault || route.fork < 0 || route.crosses_choice)
		return 0;
	for (int i = route.fork + 1; i < trail->depth; i++)
		if (type_find_declared(trail->steps[i].type, reference->path[route.fork_element]))
			return 0;
	return reference->path_length - route.fork_element;
}

static void append_path(struct tsdl_writer *writer, const tsdl_reference *reference, GString *out)
{
	const struct trail *trail = &writer->rewriter->trail;
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct trail_step));
	const char *root = reference->is_absolute ? scope_paths[reference->origin] : "";

	if (!reference->is_absolute && is_shadowed(trail, reference)) {
		int start = trail_structure(trail, reference->up);

		root = scope_paths[trail->scope];
		for (int i = 0; i < start; i++)
			if (trail->steps[i].type->member_count)
				g_array_append_val(steps, trail->steps[i]);
	}
	/* babeltrace2 2.0 takes only a single name as a tag. */
	size_t near_count = reference->is_absolute && !is_from_tsdl(writer)
				    ? count_near_names(writer->rewriter, reference)
				    : 0;

	rewriter_route(writer->rewriter, reference, steps);
	if (near_count && near_count <= steps->len) {
		g_array_remove_range(steps, 0, steps->len - (guint)near_count);
		root = "";
	}
	g_string_append(out, root);
	for (guint i = 0; i < steps->len; i++) {
		const struct trail_step *step = &g_array_index(steps, struct trail_step, i);

		g_string_append_printf(out, "%s%s", i || *root ? "." : "",
				       spell_name(writer, step->type, step->index));
	}
}

static void append_labelled_ranges(GString *out, const char *label, const tsdl_range *ranges,
				   size_t count, bool is_signed)
{
	for (size_t i = 0; i < count; i++) {
		g_string_append(out, out->str[out->len - 1] == '{' ? "\n\t" : ",\n\t");
		append_tsdl_string(out, label);
		for (int end = 0; end < 1 + (ranges[i].lower != ranges[i].upper); end++) {
			uint64_t bound = end ? ranges[i].upper : ranges[i].lower;
			bool is_negative = is_signed && bound > INT64_MAX;

			g_string_append_printf(out, "%s%s%" PRIu64, end ? " ... " : " = ",
					       is_negative ? "-" : "",
					       is_negative ? -bound : bound);
		}
	}
}

static const char *write_enumeration(struct tsdl_writer *writer, const tsdl_type *type,
				     const char *container, uint64_t alignment)
{
	const tsdl_type *variant = g_hash_table_lookup(writer->tag_users, type);
	g_autoptr(GString) out = g_string_new(NULL);
	const char *named =
		type->named_container && type->named_container->type->bits == type->bits &&
				type->named_container->type->alignment == alignment
			? use_author_name(writer, type, type->named_container->name, container, "")
			: NULL;

	g_string_printf(out, "enum : %s {", named ? named : container);
	for (size_t i = 0; variant && i < variant->member_count; i++)
		append_labelled_ranges(out, spell_name(writer, variant, i),
				       variant->members[i].ranges, variant->members[i].range_count,
				       false);
	for (size_t i = 0; !variant && i < type->mapping_count; i++)
		append_labelled_ranges(out, type->mappings[i].label, type->mappings[i].ranges,
				       type->mappings[i].range_count,
				       type->kind == TSDL_KIND_SIGNED);
	return rewriter_share(writer->rewriter, type, g_string_append(out, "\n}"));
}

static void append_integer_attributes(struct tsdl_writer *writer, const tsdl_type *type,
				      GString *out)
{
	const tsdl_stream_class *stream_class = writer->rewriter->stream_class;
	const tsdl_clock *clock = type->clock;

	if (!clock && (type->roles & (TSDL_ROLE_TIME | TSDL_ROLE_END_TIME)))
		clock = stream_class->clock;
	g_string_append_printf(out, " signed = %s;",
			       type->kind == TSDL_KIND_SIGNED ? "true" : "false");
	if (tsdl_type_base(type) != 10)
		g_string_append_printf(out, " base = %u;", type->base);
	if (type->encoding)
		g_string_append_printf(out, " encoding = %s;",
				       type->encoding == TSDL_ENCODING_ASCII ? "ASCII" : "UTF8");
	if (clock && !clock->is_implicit)
		g_string_append_printf(
			out, " map = clock.%s.value;",
			(const char *)g_hash_table_lookup(writer->clock_names, clock));
}

static const char *write_number(struct tsdl_writer *writer, const tsdl_type *type,
				uint64_t alignment)
{
	g_autoptr(GString) out = g_string_new(NULL);

	if (type->kind == TSDL_KIND_FLOAT)
		g_string_printf(out, "floating_point { exp_dig = %u; mant_dig = %u;",
				type->exponent_bits, type->bits - type->exponent_bits);
	else
		g_string_printf(out, "integer { size = %u;", type->bits);
	g_string_append_printf(out, " align = %" PRIu64 "; byte_order = %s;", alignment,
			       type->byte_order == TSDL_BIG_ENDIAN ? "be" : "le");
	if (type->kind != TSDL_KIND_FLOAT)
		append_integer_attributes(writer, type, out);
	g_string_append(out, " }");
	if (type->is_enumeration || g_hash_table_contains(writer->tag_users, type))
		return write_enumeration(writer, type, out->str, alignment);
	/* A number that its author spelt out gets no name. */
	if (is_from_tsdl(writer))
		return arena_strdup(&writer->rewriter->arena, out->str);
	return rewriter_share(writer->rewriter, type, out);
}

static const char *write_byte(struct tsdl_writer *writer, const tsdl_type *bytes)
{
	tsdl_type *byte = arena_new(&writer->rewriter->arena, tsdl_type, 1);

	*byte = (tsdl_type){
		.kind = TSDL_KIND_UNSIGNED,
		.bits = 8,
		.span = bytes->span,
		.encoding = bytes->encoding,
		.name = bytes->encoding ? "char" : NULL,
		.byte_order = writer->rewriter->metadata->byte_order,
	};
	return write_number(writer, byte, 8);
}

static bool takes_brackets(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_ARRAY || (type->roles & TSDL_ROLE_UUID) ||
	       (type->kind == TSDL_KIND_STRING && type->extent != TSDL_EXTENT_TERMINATED &&
		type->encoding <= TSDL_ENCODING_UTF8);
}

static size_t count_brackets(const tsdl_type *type)
{
	size_t count = 0;

	for (; type && takes_brackets(type); type = type->element)
		count++;
	return count;
}

static const char *write_declarator(struct tsdl_writer *writer, const tsdl_type *type,
				    const struct declaration *named_type, GString *lengths);

static const char *write_arrays(struct tsdl_writer *writer, const tsdl_type *type,
				const struct declaration *named_type, GString *lengths)
{
	struct trail *trail = &writer->rewriter->trail;

	if (!takes_brackets(type))
		return write_type(writer, type);
	g_string_append_c(lengths, '[');
	if (type->reference)
		append_path(writer, type->reference, lengths);
	else
		g_string_append_printf(lengths, "%" PRIu64, type->length);
	g_string_append_c(lengths, ']');
	if (type->kind != TSDL_KIND_ARRAY)
		return type->element ? write_declarator(writer, type->element, named_type, lengths)
				     : write_byte(writer, type);
	trail->steps[trail->depth++] = (struct trail_step){ type, 0 };
	const char *element = write_declarator(writer, type->element, named_type, lengths);

	trail->depth--;
	return element;
}

/* Appends the lengths of a field's arrays, and returns the type that they hold. */
static const char *write_declarator(struct tsdl_writer *writer, const tsdl_type *type,
				    const struct declaration *named_type, GString *lengths)
{
	bool is_named_type = named_type && count_brackets(type) == count_brackets(named_type->type);
	const char *name = is_named_type ? named_type->name : type->name;
	size_t outer_length = lengths->len;

	/* An unmapped timestamp will find its clock again. */
	if (is_named_type && kind_is_number(type->kind))
		type = named_type->type;

	const char *written = write_arrays(writer, type, named_type, lengths);
	const char *named =
		name && is_from_tsdl(writer)
			? use_author_name(writer, type, name, written, lengths->str + outer_length)
			: NULL;

	if (named)
		g_string_truncate(lengths, outer_length);
	return named ? named : written;
}

/* A bitfield of one bit is the only one that C never moves to another unit. */
static void append_gap(struct tsdl_writer *writer, uint64_t bits, tsdl_span span, GString *out)
{
	if (!bits || !rewriter_spend(writer->rewriter, 4 * bits, span))
		return;
	g_string_append(out, "\n\tinteger { size = 1; align = 1; } :1");
	while (--bits)
		g_string_append(out, ", :1");
	g_string_append_c(out, ';');
}

static void append_members(struct tsdl_writer *writer, const tsdl_type *type, GString *out)
{
	struct trail *trail = &writer->rewriter->trail;
	g_autoptr(GString) lengths = g_string_new(NULL);
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		const char *name = spell_name(writer, type, i);
		uint64_t alignment = alignment_for_gap(type, i);

		if (!g_hash_table_add(names, (void *)name))
			rewriter_refuse(writer->rewriter, member->span,
					"a second field that must be named '%s'", name);
		append_gap(writer, alignment ? 0 : member->gap, member->span, out);
		trail->steps[trail->depth++] = (struct trail_step){ type, i };
		const char *text =
			alignment ? write_number(writer, member->type, alignment)
				  : write_declarator(writer, member->type,
						     member->bitfield_unit ? NULL
									   : member->named_type,
						     g_string_truncate(lengths, 0));

		trail->depth--;
		g_string_append_printf(out, "\n\t%s %s%s;", text, name,
				       alignment ? "" : lengths->str);
	}
	append_gap(writer, type->tail_gap, type->span, out);
	g_string_append(out, "\n}");
}

static void append_tag(struct tsdl_writer *writer, const tsdl_type *variant, GString *out)
{
	const GPtrArray *targets = writer->rewriter->targets;

	append_path(writer, variant->reference, out);
	if (is_from_tsdl(writer) || !targets->len ||
	    g_hash_table_contains(writer->tag_users, targets->pdata[0]))
		return;
	const tsdl_type *tag = targets->pdata[0];

	if (!tag->is_enumeration)
		rewriter_refuse(writer->rewriter, variant->reference->span,
				"a selector that has no mappings named like the options");
	match_labels(writer, variant, tag);
}

static bool is_aligned_beyond_element(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_ARRAY && type->alignment > type->element->alignment;
}

static const char *write_compound(struct tsdl_writer *writer, const tsdl_type *type)
{
	g_autoptr(GString) out =
		g_string_new(type->kind == TSDL_KIND_VARIANT ? "variant <" : "struct {");

	if (type->kind == TSDL_KIND_VARIANT) {
		append_tag(writer, type, out);
		g_string_append(out, "> {");
	}
	append_members(writer, type, out);
	uint64_t alignment = type->declared_alignment;

	/* An array cannot have an alignment of its own, but its structure keeps it. */
	for (size_t i = 0; i < type->member_count; i++)
		if (is_aligned_beyond_element(type->members[i].type))
			alignment = MAX(alignment, type->members[i].type->alignment);
	if (type->kind == TSDL_KIND_STRUCT && alignment > 1)
		g_string_append_printf(out, " align(%" PRIu64 ")", alignment);
	return rewriter_share(writer->rewriter, type, out);
}

static const char *describe(struct tsdl_writer *writer, const tsdl_type *type)
{
	struct rewriter *rewriter = writer->rewriter;
	tsdl_kind kind = type->kind;

	if (kind_is_number(kind) && type->extent != TSDL_EXTENT_FIXED)
		rewriter_refuse(rewriter, type->span, "a variable-length number");
	else if (type->reverses_bits)
		rewriter_refuse(rewriter, type->span,
				"a bit order that is not the byte order's own");
	else if (type->encoding > TSDL_ENCODING_UTF8)
		rewriter_refuse(rewriter, type->span, "UTF-16 or UTF-32 text");
	else if (kind_is_integer(kind) || kind == TSDL_KIND_FLOAT || kind == TSDL_KIND_BIT_ARRAY)
		return write_number(writer, type, type->alignment);
	else if (kind == TSDL_KIND_STRING)
		return type->encoding == TSDL_ENCODING_ASCII ? "string { encoding = ASCII; }"
							     : "string";
	else if (kind == TSDL_KIND_STRUCT || kind == TSDL_KIND_VARIANT)
		return write_compound(writer, type);
	else
		rewriter_refuse(rewriter, type->span, "%s %s field",
				kind == TSDL_KIND_OPTIONAL ? "an" : "a", tsdl_kind_name(kind));
	return "";
}

static const char *write_type(struct tsdl_writer *writer, const tsdl_type *type)
{
	GHashTable *memory = rewriter_memory(writer->rewriter, type);
	const char *text = writer->rewriter->work_left ? g_hash_table_lookup(memory, type) : "";

	if (!text) {
		text = describe(writer, type);
		g_hash_table_insert(memory, (void *)type, (void *)text);
	}
	return text;
}

/* No output shows the labels of a selector that has a role, so they can be made to fit. */
static void find_tag_users(struct tsdl_writer *writer, const tsdl_type *type, GHashTable *seen)
{
	const tsdl_type *tag = type->kind == TSDL_KIND_VARIANT ? type->reference->target : NULL;

	if (!g_hash_table_add(seen, (void *)type))
		return;
	if (tag && tag->roles)
		g_hash_table_insert(writer->tag_users, (void *)tag, (void *)type);
	for (size_t i = 0; i < type_child_count(type); i++)
		find_tag_users(writer, type_child(type, i), seen);
}

const char *write_tsdl_root(struct tsdl_writer *writer, const tsdl_type *root)
{
	g_hash_table_remove_all(writer->tag_users);
	if (!is_from_tsdl(writer) && (root->content & HOLDS_ROLE)) {
		g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

		find_tag_users(writer, root, seen);
	}

	g_autoptr(GString) lengths = g_string_new(NULL);

	return write_declarator(writer, root, NULL, lengths);
}
