/* Types as CTF 2 field classes. */
#include <tsdl/type.h>

#include "ctf2/json.h"
#include "ctf2/vocabulary.h"
#include "ctf2/write.h"
#include "strings/quote.h"

GString *begin_json_object(const char *type)
{
	GString *object = g_string_new(NULL);

	g_string_printf(object, "{\n\t\"type\": \"%s\"", type);
	return object;
}

GString *add_json_property(GString *object, const char *name)
{
	g_string_append_printf(object, ",\n\t\"%s\": ", name);
	return object;
}

void add_json_string(GString *object, const char *name, const char *text)
{
	if (text)
		append_json(add_json_property(object, name), text);
}

void add_json_unsigned(GString *object, const char *name, uint64_t value)
{
	g_string_append_printf(add_json_property(object, name), "%" PRIu64, value);
}

static void append_integer(GString *out, uint64_t value, bool is_signed)
{
	if (is_signed)
		g_string_append_printf(out, "%" PRId64, (int64_t)value);
	else
		g_string_append_printf(out, "%" PRIu64, value);
}

static void append_value(GString *out, const tsdl_attribute *value)
{
	bool is_object = value->kind == TSDL_ATTRIBUTE_OBJECT;

	if (is_object || value->kind == TSDL_ATTRIBUTE_ARRAY) {
		g_string_append_c(out, is_object ? '{' : '[');
		for (size_t i = 0; i < value->child_count; i++) {
			g_string_append(out, i ? ", " : "");
			if (is_object) {
				append_json(out, value->children[i].name);
				g_string_append(out, ": ");
			}
			append_value(out, &value->children[i]);
		}
		g_string_append_c(out, is_object ? '}' : ']');
	} else if (json_is_integer(value)) {
		append_integer(out, value->integer, value->kind == TSDL_ATTRIBUTE_SIGNED);
	} else if (value->kind == TSDL_ATTRIBUTE_STRING) {
		append_json(out, value->text);
	} else if (value->kind == TSDL_ATTRIBUTE_BOOLEAN) {
		g_string_append(out, value->integer ? "true" : "false");
	} else {
		g_string_append(out, value->kind == TSDL_ATTRIBUTE_REAL ? value->text : "null");
	}
}

void add_json_value(GString *object, const char *name, const tsdl_attribute *value)
{
	if (value)
		append_value(add_json_property(object, name), value);
}

static void append_ranges(GString *out, const tsdl_range *ranges, size_t count, bool is_signed)
{
	g_string_append_c(out, '[');
	for (size_t i = 0; i < count; i++) {
		g_string_append(out, i ? ", [" : "[");
		append_integer(out, ranges[i].lower, is_signed);
		g_string_append(out, ", ");
		append_integer(out, ranges[i].upper, is_signed);
		g_string_append_c(out, ']');
	}
	g_string_append_c(out, ']');
}

static void add_mappings(GString *object, const tsdl_type *type)
{
	const char *separator = "\n\t\t";

	g_string_append_c(
		add_json_property(object, type->kind == TSDL_KIND_BIT_MAP ? "flags" : "mappings"),
		'{');
	for (size_t i = 0; i < type->mapping_count; i++) {
		const tsdl_mapping *mapping = &type->mappings[i];

		if (!mapping->range_count)
			continue;
		g_string_append(object, separator);
		append_json(object, mapping->label);
		g_string_append(object, ": ");
		append_ranges(object, mapping->ranges, mapping->range_count,
			      type->kind == TSDL_KIND_SIGNED);
		separator = ",\n\t\t";
	}
	g_string_append(object, "\n\t}");
}

static void add_roles(const struct rewriter *rewriter, GString *object, const tsdl_type *type)
{
	unsigned roles = type->roles & ctf2_roles_of_scope(rewriter->trail.scope);
	size_t count = 0;

	for (const struct term *role = ctf2_roles; role->word; role++) {
		if (!(roles & role->value))
			continue;
		g_string_append(count ? object : add_json_property(object, "roles"),
				count ? ", " : "[");
		append_json(object, role->word);
		count++;
	}
	g_string_append(object, count ? "]" : "");
}

static void add_number(GString *object, const tsdl_type *type, uint64_t alignment)
{
	if (type->extent == TSDL_EXTENT_FIXED) {
		add_json_unsigned(object, "length", type->bits);
		add_json_string(object, "byte-order",
				term_word(ctf2_byte_orders, type->byte_order));
		if (type->reverses_bits)
			add_json_string(object, "bit-order",
					term_word(ctf2_bit_orders, !type->byte_order));
		if (alignment > 1)
			add_json_unsigned(object, "alignment", alignment);
	}
	if (kind_is_integer(type->kind) && tsdl_type_base(type) != 10)
		add_json_unsigned(object, "preferred-display-base", type->base);
	if (type->is_enumeration)
		add_mappings(object, type);
}

static void add_location(struct rewriter *rewriter, GString *object, const tsdl_type *type)
{
	const tsdl_reference *reference = type->reference;
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct trail_step));
	const char *separator = "";

	g_string_append_c(add_json_property(object, kind_is_choice(type->kind)
							    ? "selector-field-location"
							    : "length-field-location"),
			  '{');
	if (reference->is_absolute)
		g_string_append_printf(object, "\"origin\": \"%s\", ",
				       term_word(ctf2_origins, reference->origin));
	g_string_append(object, "\"path\": [");
	for (uint32_t i = 0; i < tsdl_reference_levels_up(reference); i++)
		g_string_append(object, "null, ");
	rewriter_route(rewriter, reference, steps);
	for (guint i = 0; i < steps->len; i++) {
		const struct trail_step *step = &g_array_index(steps, struct trail_step, i);

		if (step->type->kind == TSDL_KIND_VARIANT)
			continue;
		g_string_append(object, separator);
		append_json(object, step->type->members[step->index].name);
		separator = ", ";
	}
	g_string_append(object, "]}");
}

static const char *describe(struct rewriter *rewriter, const tsdl_type *type, uint64_t alignment);

static const char *write_child(struct rewriter *rewriter, const tsdl_type *type, size_t index)
{
	struct trail *trail = &rewriter->trail;
	uint64_t alignment = type->element ? 0 : alignment_for_gap(type, index);
	const tsdl_type *child = type_child(type, index);

	trail->steps[trail->depth++] = (struct trail_step){ type, index };
	const char *text = alignment ? describe(rewriter, child, alignment)
				     : write_field_class(rewriter, child);

	trail->depth--;
	return text;
}

static int compare_keys(const void *a, const void *b)
{
	uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

	return (first > second) - (first < second);
}

static void add_chosen_range(GPtrArray *sets, uint32_t owner, tsdl_range range)
{
	GArray *set = sets->pdata[owner];
	tsdl_range *last = set->len ? &g_array_index(set, tsdl_range, set->len - 1) : NULL;

	if (last && last->upper + 1 == range.lower)
		last->upper = range.upper;
	else
		g_array_append_val(set, range);
}

/* For each option, the values that choose it: where ranges overlap, the first option wins. */
static GPtrArray *chosen_ranges(const tsdl_type *variant)
{
	GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	bool is_signed = variant->has_signed_ranges;

	for (size_t i = 0; i < variant->member_count; i++)
		g_ptr_array_add(sets, g_array_new(FALSE, FALSE, sizeof(tsdl_range)));
	for (size_t i = 0; i < variant->by_value.count; i++) {
		uint64_t ends[] = { variant->by_value.ranges[i].lower,
				    variant->by_value.ranges[i].upper + 1 };

		g_array_append_vals(cuts, ends, ends[1] ? 2 : 1);
	}
	g_array_sort(cuts, compare_keys);
	for (guint i = 0; i < cuts->len; i++) {
		uint64_t lower = g_array_index(cuts, uint64_t, i);
		bool is_last = i + 1 == cuts->len;
		uint64_t next = is_last ? 0 : g_array_index(cuts, uint64_t, i + 1);
		uint32_t owner = is_last || next != lower
					 ? range_index_find(&variant->by_value, lower, 0)
					 : NO_OWNER;

		if (owner != NO_OWNER)
			add_chosen_range(sets, owner,
					 (tsdl_range){ range_key(lower, is_signed),
						       range_key(next - 1, is_signed) });
	}
	return sets;
}

static void add_members(struct rewriter *rewriter, GString *object, const tsdl_type *type)
{
	g_autoptr(GPtrArray) sets = type->kind == TSDL_KIND_VARIANT ? chosen_ranges(type) : NULL;
	const char *separator = "\n\t\t{";

	g_string_append_c(add_json_property(object, sets ? "options" : "member-classes"), '[');
	for (size_t i = 0; i < type->member_count; i++) {
		const tsdl_member *member = &type->members[i];
		const GArray *set = sets ? sets->pdata[i] : NULL;

		if (set && !set->len)
			continue;
		g_string_append(object, separator);
		if (member->name) {
			append_json(g_string_append(object, "\"name\": "), member->name);
			g_string_append(object, ", ");
		}
		if (set) {
			append_ranges(g_string_append(object, "\"selector-field-ranges\": "),
				      &g_array_index(set, tsdl_range, 0), set->len,
				      type->has_signed_ranges);
			g_string_append(object, ", ");
		}
		g_string_append_printf(object, "\"field-class\": %s",
				       write_child(rewriter, type, i));
		if (member->attributes)
			append_value(g_string_append(object, ", \"attributes\": "),
				     member->attributes);
		g_string_append_c(object, '}');
		separator = ",\n\t\t{";
	}
	g_string_append(object, "\n\t]");
}

static void add_contents(struct rewriter *rewriter, GString *object, const tsdl_type *type)
{
	if (type->reference)
		add_location(rewriter, object, type);
	else if (type->extent == TSDL_EXTENT_FIXED && type->kind != TSDL_KIND_STRUCT)
		add_json_unsigned(object, "length", type->length);
	if (type->encoding > TSDL_ENCODING_UTF8)
		add_json_string(object, "encoding", term_word(ctf2_encodings, type->encoding));
	if (g_strcmp0(type->media_type, DEFAULT_MEDIA_TYPE) != 0)
		add_json_string(object, "media-type", type->media_type);
	if (type->declared_alignment > 1 &&
	    (type->kind == TSDL_KIND_STRUCT || type->kind == TSDL_KIND_ARRAY))
		add_json_unsigned(object, "minimum-alignment", type->declared_alignment);
	if (type->range_count)
		append_ranges(add_json_property(object, "selector-field-ranges"), type->ranges,
			      type->range_count, type->has_signed_ranges);
	if (type->member_count)
		add_members(rewriter, object, type);
	else if (type_child_count(type))
		g_string_append(add_json_property(object, type->kind == TSDL_KIND_ARRAY
								  ? "element-field-class"
								  : "field-class"),
				write_child(rewriter, type, 0));
}

static const char *describe(struct rewriter *rewriter, const tsdl_type *type, uint64_t alignment)
{
	bool is_uuid = type->roles & TSDL_ROLE_UUID;
	const char *class =
		term_word(ctf2_field_classes,
			  CLASS_OF(is_uuid ? TSDL_KIND_BLOB : type->kind,
				   kind_is_choice(type->kind) ? TSDL_EXTENT_FIXED : type->extent));

	if (!class) {
		rewriter_refuse(rewriter, type->span, "a %s%s field",
				type->extent == TSDL_EXTENT_TERMINATED ? "variable-length " : "",
				tsdl_kind_name(type->kind));
		return "";
	}
	if (type->kind == TSDL_KIND_FLOAT && type->exponent_bits != ieee_exponent_bits(type->bits))
		rewriter_refuse(rewriter, type->span,
				"a floating point format that is none of IEEE 754's");
	g_autoptr(GString) object = begin_json_object(class);

	if (is_uuid)
		add_json_unsigned(object, "length", UUID_SIZE);
	else if (kind_is_number(type->kind))
		add_number(object, type, alignment);
	else
		add_contents(rewriter, object, type);
	if (type->roles && type->kind == TSDL_KIND_SIGNED)
		rewriter_refuse(rewriter, type->span, "a signed event id");
	/* Without a UUID to compare it with, the field is only bytes. */
	if (!is_uuid || rewriter->metadata->has_uuid)
		add_roles(rewriter, object, type);
	if (rewriter->metadata->format != TSDL_FORMAT_CTF1)
		add_json_value(object, "attributes", type->attributes);
	return rewriter_share(rewriter, type, g_string_append(object, "\n}"));
}

const char *write_field_class(struct rewriter *rewriter, const tsdl_type *type)
{
	GHashTable *memory = rewriter_memory(rewriter, type);
	const char *text = rewriter->work_left ? g_hash_table_lookup(memory, type) : "";

	if (!text) {
		text = describe(rewriter, type, type->alignment);
		g_hash_table_insert(memory, (void *)type, (void *)text);
	}
	return text;
}
