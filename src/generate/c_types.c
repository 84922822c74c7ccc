#include "generate/c_types.h"

#include <string.h>

#include "base/arithmetic.h"
#include "generate/names.h"

enum {
	LARGEST_INLINE_ARRAY_BITS = 8 << 16
};

unsigned c_width(unsigned bits)
{
	return bits <= 8 ? 8 : bits <= 16 ? 16 : bits <= 32 ? 32 : 64;
}

const char *c_real_name(const tsdl_type *type)
{
	if (type->kind != TSDL_KIND_FLOAT)
		return NULL;
	if (type->bits == 32 && type->exponent_bits == 8)
		return "float";
	return type->bits == 64 && type->exponent_bits == 11 ? "double" : NULL;
}

const char *c_integer(struct generator *generator, uint64_t value, bool is_signed)
{
	int64_t number = (int64_t)value;

	if (value <= INT32_MAX)
		return generator_text(generator, "%" PRIu64, value);
	if (!is_signed)
		return generator_text(generator, "UINT%d_C(%" PRIu64 ")",
				      value <= UINT32_MAX ? 32 : 64, value);
	if (number == INT64_MIN)
		return "INT64_MIN";
	if (number > 0)
		return generator_text(generator, "INT64_C(%" PRId64 ")", number);
	return generator_text(generator,
			      -number <= INT32_MAX ? "(-%" PRId64 ")" : "(-INT64_C(%" PRId64 "))",
			      -number);
}

bool c_is_array(const tsdl_type *type)
{
	return type->kind == TSDL_KIND_ARRAY ||
	       (type->kind == TSDL_KIND_STRING && type->element && type->stride != 8);
}

/* "point" for `struct point` and for `point_t`. */
static const char *stem(struct generator *generator, const tsdl_type *type, const char *hint)
{
	const char *name = type->name ? type->name : hint;
	const char *space = type->name ? strchr(name, ' ') : NULL;
	const char *words = name_words(generator, space ? space : name, "type");

	if (type->name && g_str_has_suffix(words, "_t"))
		return generator_text(generator, "%.*s", (int)strlen(words) - 2, words);
	return words;
}

static uint64_t label_value(const tsdl_type *type, const tsdl_mapping *mapping)
{
	uint64_t flags = 0;

	if (type->kind != TSDL_KIND_BIT_MAP)
		return mapping->ranges[0].lower;
	for (size_t i = 0; i < mapping->range_count; i++)
		flags |= low_mask(mapping->ranges[i].upper + 1) &
			 ~low_mask(mapping->ranges[i].lower);
	return flags;
}

static void define_labels(struct generator *generator, const tsdl_type *type, const char *hint)
{
	if (!type->mapping_count || !g_hash_table_add(generator->labelled, (void *)type->mappings))
		return;
	const char *group = stem(generator, type, hint);
	bool is_signed = type->kind == TSDL_KIND_SIGNED;
	GString *out = generator->labels;

	g_string_append_c(out, '\n');
	for (size_t i = 0; i < type->mapping_count; i++) {
		const tsdl_mapping *mapping = &type->mappings[i];

		if (!mapping->range_count || !generator_spend(generator, 0, mapping->span))
			continue;
		const char *words = generator_text(generator, "%s_%s", group,
						   name_words(generator, mapping->label, "label"));

		if (mapping->comment)
			append_comment(out, "", generator_text(generator, "%s", mapping->comment));
		g_string_append_printf(out, "#define %s %s", name_macro(generator, words),
				       c_integer(generator, label_value(type, mapping), is_signed));
		if (type->kind != TSDL_KIND_BIT_MAP &&
		    mapping->ranges[0].upper != mapping->ranges[0].lower)
			g_string_append_printf(
				out, " /* up to %s */",
				c_integer(generator, mapping->ranges[0].upper, is_signed));
		g_string_append_c(out, '\n');
	}
}

void c_define_declared_labels(struct generator *generator)
{
	const GPtrArray *declarations = generator->metadata->declarations;

	for (guint i = 0; i < declarations->len; i++) {
		const struct declaration *declaration = declarations->pdata[i];

		if (declaration->type->bits <= 64)
			define_labels(generator, declaration->type, declaration->name);
	}
}

/* Copies of one type, which differ in what their references lead to, are one type in C. */
static const char *define_compound(struct generator *generator, const tsdl_type *type,
				   const char *words, const char *members)
{
	const char *keyword = type->kind == TSDL_KIND_VARIANT ? "union" : "struct";
	const char *text = generator_text(generator, "%s %s\n%s", keyword, words, members);
	const char *name = g_hash_table_lookup(generator->compound_names_by_text, text);

	if (name)
		return name;
	name = generator_text(generator, "%s %s", keyword, name_global(generator, words));
	g_hash_table_insert(generator->compound_names_by_text, (void *)text, (void *)name);
	g_string_append_printf(generator->compounds, "\n%s {\n%s};\n", name, members);
	return name;
}

const struct c_compound *c_compound(struct generator *generator, const tsdl_type *type)
{
	return g_hash_table_lookup(generator->compound_names, type);
}

static const char *compound_name(struct generator *generator, const tsdl_type *type,
				 const char *hint)
{
	if (c_compound(generator, type))
		return c_compound(generator, type)->name;

	struct c_compound *compound = arena_new(&generator->arena, struct c_compound, 1);
	g_autoptr(GHashTable) names = namespace_new();
	g_autoptr(GString) members = g_string_new(NULL);
	const char *words = stem(generator, type, hint);
	/* The other members of a CTF union read the bits of the first. */
	size_t count =
		type->kind == TSDL_KIND_UNION ? MIN(type->member_count, 1) : type->member_count;

	compound->member_names = arena_new(&generator->arena, const char *, type->member_count + 1);
	for (size_t i = 0; i < count && generator_spend(generator, 0, type->span); i++) {
		const tsdl_member *member = &type->members[i];
		const char *name = name_member(generator, names, member->name);
		const char *declaration =
			c_declare(generator, member, name,
				  generator_text(generator, "%s_%.100s", words,
						 member->name ? member->name : name),
				  false);

		if (!declaration)
			continue;
		if (member->comment)
			append_comment(members, "\t", member->comment);
		g_string_append_printf(members, "\t%s;\n", declaration);
		compound->member_names[i] = name;
	}
	if (members->len)
		compound->name = define_compound(generator, type, words, members->str);
	g_hash_table_insert(generator->compound_names, (void *)type, compound);
	return compound->name;
}

/* With a space or a star at its end. NULL if the type holds no value. */
static const char *type_name(struct generator *generator, const tsdl_type *type, const char *hint)
{
	if (kind_is_compound(type->kind)) {
		const char *name = compound_name(generator, type, hint);

		return name ? generator_text(generator, "%s ", name) : NULL;
	}
	if (type->kind == TSDL_KIND_STRING || type->kind == TSDL_KIND_BLOB) {
		if (type->is_static && !type->length)
			return NULL;
		return type->kind == TSDL_KIND_STRING ? "const char *" : "const void *";
	}
	if (!kind_is_number(type->kind))
		return NULL;
	if (type->kind == TSDL_KIND_BOOLEAN)
		return "bool ";
	if (c_real_name(type))
		return generator_text(generator, "%s ", c_real_name(type));
	define_labels(generator, type, hint);
	return generator_text(generator, "%sint%u_t ", type->kind == TSDL_KIND_SIGNED ? "" : "u",
			      c_width(type->bits));
}

const char *c_declare(struct generator *generator, const tsdl_member *member, const char *name,
		      const char *hint, bool is_parameter)
{
	const tsdl_type *type = member->type, *leaf = type;
	uint64_t count = 1;
	bool is_array = false;

	/* Arrays of arrays are passed flat, row after row. */
	for (; c_is_array(leaf) || leaf->kind == TSDL_KIND_OPTIONAL; leaf = leaf->element) {
		is_array |= c_is_array(leaf);
		if (c_is_array(leaf) && leaf->extent == TSDL_EXTENT_FIXED)
			count = saturating_multiply(count, leaf->length);
		generator_spend(generator, 0, member->span);
	}
	const char *base = count ? type_name(generator, leaf, hint) : NULL;

	if (!base)
		return NULL;
	if (!is_array && !(is_parameter && kind_is_compound(leaf->kind)))
		return generator_text(generator, "%s%s", base, name);
	if (!is_parameter && type->is_static && type->size <= LARGEST_INLINE_ARRAY_BITS)
		return generator_text(generator, "%s%s[%" PRIu64 "]", base, name, count);

	bool is_pointer = g_str_has_suffix(base, "*");
	const char *constant =
		generator_text(generator, is_pointer ? "%sconst " : "const %s", base);

	if (is_parameter && is_array && type->is_static && type->size <= LARGEST_INLINE_ARRAY_BITS)
		return generator_text(generator, "%s%s[%" PRIu64 "]", constant, name, count);
	return generator_text(generator, "%s*%s", constant, name);
}
