/* The lexical scopes of type names. "struct name" is a name like any other. */
#include "tsdl/compiler.h"

void enter_scope(struct compiler *compiler, struct scope *scope)
{
	*scope = (struct scope){ .outer = compiler->scope };
	compiler->scope = scope;
}

void leave_scope(struct compiler *compiler)
{
	for (struct type_name *name = compiler->scope->names; name; name = name->next)
		if (name->hidden)
			g_hash_table_insert(compiler->type_names, (void *)name->symbol,
					    name->hidden);
		else
			g_hash_table_remove(compiler->type_names, name->symbol);
	compiler->scope = compiler->scope->outer;
}

const struct type_name *find_type_name(struct compiler *compiler, const struct symbol *symbol)
{
	return g_hash_table_lookup(compiler->type_names, symbol);
}

const struct symbol *tagged_name(struct compiler *compiler, const struct specifier *specifier)
{
	const char *keyword = specifier->kind == SPECIFIER_STRUCT ? "struct "
			      : specifier->kind == SPECIFIER_ENUM ? "enum "
								  : "variant ";
	g_autofree char *text = g_strconcat(keyword, specifier->name->symbol->text, NULL);
	struct symbol *symbol = syntax_intern(&compiler->tree, text);

	symbol->is_suspect |= specifier->name->symbol->is_suspect;
	return symbol;
}
