/* What every part of the compiler needs. It calls none of them. */
#include "tsdl/compiler.h"

tsdl_type *new_type(struct compiler *compiler, tsdl_kind kind, tsdl_span span)
{
	tsdl_type *type = arena_new(compiler->arena, tsdl_type, 1);

	type->kind = kind;
	type->span = span;
	return type;
}

const tsdl_type *finish_type(struct compiler *compiler, tsdl_type *type)
{
	if (compiler->metadata->is_salvaging && type->clock && type->clock->is_faulty)
		return compiler->broken;
	type_seal(compiler->arena, type);
	if (type->depth <= LIMIT_NESTING)
		return type;
	report(compiler, LIMIT, type->span, "nesting is deeper than the limit of %d levels",
	       LIMIT_NESTING);
	return compiler->broken;
}

bool spend(struct compiler *compiler, uint64_t amount, tsdl_span span)
{
	if (amount <= compiler->expansion_left) {
		compiler->expansion_left -= amount;
		return true;
	}
	if (!compiler->is_expansion_reported)
		report(compiler, LIMIT, span,
		       "binding the lengths, tags and roles of shared types at each use exceeds "
		       "the "
		       "expansion limit of %" PRIu64 " steps",
		       LIMIT_EXPANSION);
	compiler->is_expansion_reported = true;
	compiler->expansion_left = 0;
	return false;
}

const char *describe_type(const tsdl_type *type)
{
	switch (type->kind) {
	case TSDL_KIND_UNSIGNED:
		return type->is_enumeration ? "an enumeration" : "an unsigned integer";
	case TSDL_KIND_SIGNED:
		return type->is_enumeration ? "a signed enumeration" : "a signed integer";
	case TSDL_KIND_FLOAT:
		return "a floating point number";
	case TSDL_KIND_STRUCT:
		return "a structure";
	case TSDL_KIND_VARIANT:
		return "a variant";
	default:
		if (type->extent == TSDL_EXTENT_TERMINATED)
			return "a string";
		return type->extent == TSDL_EXTENT_FIXED ? "an array" : "a sequence";
	}
}

const char *path_text(struct compiler *compiler, const struct expression *path)
{
	if (!path->path->next)
		return path->path->symbol->text;

	g_autoptr(GString) text = g_string_new(path->path->symbol->text);

	for (const struct word *word = path->path->next; word; word = word->next)
		g_string_append(g_string_append_c(text, '.'), word->symbol->text);
	return syntax_intern(&compiler->tree, text->str)->text;
}
