/* Declares written types under the names that their author gave them. */
#include <string.h>

#include "tsdl/write.h"

struct named_type {
	const char *meaning; /* equal for two uses if one declaration serves both */
	const char *marker;
};

/* Whether the name is "struct a" or the like, which is declared together with its body. */
static bool is_tagged(const char *name)
{
	return g_str_has_prefix(name, "struct ") || g_str_has_prefix(name, "enum ") ||
	       g_str_has_prefix(name, "variant ");
}

static const char *declare(struct tsdl_writer *writer, const tsdl_type *type, const char *name,
			   const char *written, const char *lengths, const char *body)
{
	g_autoptr(GString) out = g_string_new(NULL);

	if (body)
		g_string_printf(out, "\n%s%s;\n", name, body);
	else if (*lengths)
		g_string_printf(out, "\ntypedef %s %s%s;\n", written, name, lengths);
	else
		g_string_printf(out, "\ntypealias %s := %s;\n",
				rewriter_text(writer->rewriter, written), name);
	return rewriter_declare(writer->rewriter, type, name, out);
}

const char *use_author_name(struct tsdl_writer *writer, const tsdl_type *type, const char *name,
			    const char *written, const char *lengths)
{
	struct arena *arena = &writer->rewriter->arena;
	const char *text = rewriter_text(writer->rewriter, written);
	bool has_body = is_tagged(name) && !strchr(name, '*');
	struct named_type *named = g_hash_table_lookup(writer->named_types, name);

	/* An alias may be named like a structure that it is not, and typedef takes one word. */
	if (*lengths ? strchr(name, ' ') != NULL
		     : has_body && strncmp(name, text, strcspn(name, " ") + 1) != 0)
		return NULL;

	/* A named variant gets its tag where it is used. */
	const char *tag = has_body ? strchr(text, ' ') : "";
	const char *body = has_body && type->kind == TSDL_KIND_VARIANT ? strchr(tag, '>') + 1 : tag;
	g_autofree char *meaning =
		body > tag ? g_strdup(body) : g_strconcat(written, lengths, NULL);

	if (!named) {
		named = arena_new(arena, struct named_type, 1);
		named->meaning = arena_strdup(arena, meaning);
		named->marker =
			declare(writer, type, name, written, lengths, has_body ? body : NULL);
		g_hash_table_insert(writer->named_types, (void *)name, named);
	}
	if (strcmp(named->meaning, meaning) != 0)
		return NULL;

	g_autofree char *use = g_strdup_printf("%s%.*s", named->marker, (int)(body - tag), tag);

	return arena_strdup(arena, use);
}
