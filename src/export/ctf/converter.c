#include "export/ctf/converter.h"

#include "tsdl/compile.h"
#include "tsdl/write.h"

void converter_note(struct converter *converter, enum change change, tsdl_span span)
{
	if (!converter->changes[change].is_made)
		converter->changes[change].span = span;
	converter->changes[change].is_made = true;
}

const tsdl_type *converter_seal(struct converter *converter, const tsdl_type *type)
{
	tsdl_type *sealed = type_copy(converter->arena, type);

	type_seal(converter->arena, sealed);
	return sealed;
}

tsdl_type converter_integer(const struct converter *converter, unsigned bits)
{
	return (tsdl_type){ .kind = TSDL_KIND_UNSIGNED,
			    .declared_alignment = 8,
			    .bits = bits,
			    .byte_order = converter->source->byte_order };
}

const char *converter_new_name(struct converter *converter, GHashTable *taken, const char *name,
			       const char *suffix)
{
	g_autofree char *stem = g_strconcat(name, suffix, NULL);

	g_strcanon(stem, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, '_');

	const char *start = stem + strspn(stem, "_");
	const char *lead = g_ascii_isalpha(*start) && !is_tsdl_keyword(start) ? "" : "x";
	g_autofree char *chosen = g_strconcat(lead, start, NULL);

	/* Each name remembers the last number that was put after it. */
	for (unsigned *last = g_hash_table_lookup(taken, chosen);
	     g_hash_table_contains(taken, chosen);) {
		g_free(chosen);
		chosen = g_strdup_printf("%s%s_%u", lead, start, ++*last + 1);
	}
	char *kept = arena_strdup(converter->arena, chosen);

	g_hash_table_insert(taken, kept, arena_new(converter->arena, unsigned, 1));
	return kept;
}
