/* Declaring and using type names, and what to say of one that is unknown. */
#include "tsdl/links.h"

/* Reported at the end, when it is known whether a declaration comes too late. */
struct unknown_type {
	const struct symbol *symbol;
	tsdl_span span;
	const char *nearest;
	size_t use_count;
};

static bool is_same_number(const tsdl_type *a, const tsdl_type *b)
{
	return kind_is_number(a->kind) && a->kind == b->kind && a->bits == b->bits &&
	       a->exponent_bits == b->exponent_bits && a->alignment == b->alignment &&
	       a->byte_order == b->byte_order && a->encoding == b->encoding && a->base == b->base &&
	       a->clock == b->clock && !a->is_enumeration && !b->is_enumeration;
}

static void report_redefinition(struct compiler *compiler, struct type_name *first,
				const tsdl_type *type, tsdl_span span)
{
	bool is_same = first->type == type || is_same_number(first->type, type);
	tsdl_diagnostic *diagnostic =
		model_report(compiler->metadata, is_same ? CHECK_REPETITION : CHECK_REDEFINITION,
			     span, "redefinition of '%s'", first->symbol->text);

	add_note(compiler, diagnostic, first->declaration->span, "first declared here");
	if (compiler->metadata->is_salvaging && !is_same &&
	    !model_is_same_text(compiler->metadata, first->type->span, type->span))
		first->type = compiler->broken;
}

/* `type` was just compiled, outside any structure, so the links that are bound stay inside it. */
static bool links_to_underscore(const struct compiler *compiler, const tsdl_type *type)
{
	for (unsigned i = compiler->links->len; i--;) {
		const struct link *link = compiler->links->pdata[i];

		if (link->first->reference.span.begin < type->span.begin)
			break;
		if (link->is_settled && !link->first->reference.is_absolute &&
		    *link->path[0] == '_')
			return true;
	}
	return false;
}

void declare_type(struct compiler *compiler, const struct symbol *symbol, const tsdl_type *type,
		  tsdl_span span)
{
	struct type_name *hidden = g_hash_table_lookup(compiler->type_names, symbol);

	if (hidden && hidden->scope == compiler->scope) {
		report_redefinition(compiler, hidden, type, span);
		return;
	}

	struct type_name *name = arena_new(&compiler->scratch, struct type_name, 1);
	struct declaration *declaration = arena_new(compiler->arena, struct declaration, 1);

	*name = (struct type_name){
		.next = compiler->scope->names,
		.hidden = hidden,
		.scope = compiler->scope,
		.symbol = symbol,
		.type = type,
		.declaration = declaration,
		.structure_count = structures_around(compiler->place),
		.links_to_underscore = !type->name && type->member_count &&
				       !compiler->place.frame &&
				       links_to_underscore(compiler, type),
	};
	compiler->scope->names = name;
	g_hash_table_insert(compiler->type_names, (void *)symbol, name);
	/* A type without a name was made by this very declaration. */
	if (!type->name && type != compiler->broken)
		((tsdl_type *)type)->name = symbol->text;
	*declaration = (struct declaration){ symbol->text, type, span };
	g_ptr_array_add(compiler->metadata->declarations, declaration);
}

/* "point" for "struct point". */
static const char *untagged(const char *name)
{
	bool is_tagged = g_str_has_prefix(name, "struct ") || g_str_has_prefix(name, "enum ") ||
			 g_str_has_prefix(name, "variant ");

	return is_tagged ? strchr(name, ' ') + 1 : name;
}

/* The size that a name of <stdint.h>, or a short form such as u8, announces; or 0. */
static unsigned announced_bits(const char *name)
{
	const char *digits = name + strspn(name, "_usint");
	char *end;
	uint64_t bits = g_ascii_strtoull(digits, &end, 10);

	return digits > name && bits <= 128 && (!*end || strcmp(end, "_t") == 0) ? (unsigned)bits
										 : 0;
}

static const char *nearest_type_name(struct compiler *compiler, const struct symbol *symbol)
{
	struct guess guess = { .written = symbol->text };
	unsigned bits = announced_bits(symbol->text);

	/* Another size is another type, however alike their names. */
	if (bits || symbol->keyword == KEYWORD_C_TYPE)
		return NULL;
	weigh_candidate(compiler, &guess, "string");
	for (const struct scope *scope = compiler->scope; scope; scope = scope->outer)
		for (const struct type_name *name = scope->names; name; name = name->next) {
			if (!weigh_candidate(compiler, &guess, name->symbol->text))
				return guess.best;
			if (strcmp(untagged(name->symbol->text), untagged(symbol->text)) == 0)
				return name->symbol->text;
		}
	return guess.best;
}

const tsdl_type *use_type(struct compiler *compiler, const struct symbol *symbol, tsdl_span span)
{
	const struct type_name *name = find_type_name(compiler, symbol);

	if (name && name->links_to_underscore)
		unportable(compiler, span, "a named type in which a length or tag starts with '_'");
	if (name)
		return rebind_at_use(compiler, name->type,
				     structures_around(compiler->place) - name->structure_count,
				     span);
	if (symbol->is_suspect)
		return compiler->broken;

	struct unknown_type *unknown = g_hash_table_lookup(compiler->unknown_types, symbol);

	if (!unknown) {
		unknown = arena_new(&compiler->scratch, struct unknown_type, 1);
		*unknown = (struct unknown_type){ symbol, span, nearest_type_name(compiler, symbol),
						  0 };
		g_hash_table_insert(compiler->unknown_types, (void *)symbol, unknown);
	}
	unknown->use_count++;
	return compiler->broken;
}

/* The likely declaration of a type that C programmers take for granted, or NULL. */
static char *usual_declaration(const char *name)
{
	static const struct {
		const char *name, *type;
	} usual[] = {
		{ "char", "integer { size = 8; encoding = UTF8; }" },
		{ "unsigned char", "integer { size = 8; }" },
		{ "bool", "integer { size = 8; }" },
		{ "short", "integer { size = 16; signed = true; }" },
		{ "unsigned short", "integer { size = 16; }" },
		{ "int", "integer { size = 32; signed = true; }" },
		{ "unsigned", "integer { size = 32; }" },
		{ "unsigned int", "integer { size = 32; }" },
		{ "long", "integer { size = 64; signed = true; }" },
		{ "unsigned long", "integer { size = 64; }" },
		{ "float", "floating_point { exp_dig = 8; mant_dig = 24; }" },
		{ "double", "floating_point { exp_dig = 11; mant_dig = 53; }" },
	};
	unsigned bits = announced_bits(name);

	if (bits)
		return g_strdup_printf("integer { size = %u; %s}", bits,
				       strchr(name, 'u') ? "" : "signed = true; ");
	if (strchr(name, '*'))
		return g_strdup("integer { size = 64; base = hex; }");
	for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
		if (strcmp(name, usual[i].name) == 0)
			return g_strdup(usual[i].type);
	return NULL;
}

static void explain_declaration(struct compiler *compiler, tsdl_diagnostic *diagnostic,
				const struct declaration *declaration)
{
	tsdl_span span = declaration->span, type = declaration->type->span;
	const char *why = "it is declared here, in a scope that has ended";

	if (span.begin > diagnostic->span.begin)
		why = "it is declared here, after its use";
	else if (type.begin <= diagnostic->span.begin && diagnostic->span.end <= type.end)
		why = "a type cannot hold itself; its declaration starts here";
	add_note(compiler, diagnostic, span, "%s", why);
}

static void report_unknown(struct compiler *compiler, const struct unknown_type *unknown,
			   const struct declaration *declaration)
{
	const char *name = unknown->symbol->text;
	g_autofree char *usual = declaration ? NULL : usual_declaration(name);
	g_autofree char *uses = unknown->use_count > 1
					? g_strdup_printf(" (used %zu times)", unknown->use_count)
					: g_strdup("");

	if (usual) {
		report(compiler, UNKNOWN_TYPE, unknown->span,
		       "unknown type '%s'%s; TSDL predefines none, so declare it first, as in "
		       "'typealias %s := %s;'",
		       name, uses, usual, name);
		return;
	}

	tsdl_diagnostic *diagnostic =
		report(compiler, UNKNOWN_TYPE, unknown->span, "unknown type '%s'%s", name, uses);

	if (declaration)
		explain_declaration(compiler, diagnostic, declaration);
	else
		suggest(diagnostic, unknown->nearest);
}

static int compare_uses(const void *a, const void *b)
{
	const struct unknown_type *first = a, *second = b;

	return (first->span.begin > second->span.begin) - (first->span.begin < second->span.begin);
}

void report_unknown_types(struct compiler *compiler)
{
	if (!g_hash_table_size(compiler->unknown_types))
		return;

	const GPtrArray *all = compiler->metadata->declarations;
	g_autoptr(GHashTable) declarations = g_hash_table_new(NULL, NULL);
	g_autoptr(GList) unknowns =
		g_list_sort(g_hash_table_get_values(compiler->unknown_types), compare_uses);

	for (unsigned i = all->len; i--;)
		g_hash_table_insert(declarations,
				    (void *)((struct declaration *)all->pdata[i])->name,
				    all->pdata[i]);
	for (const GList *item = unknowns; item; item = item->next) {
		const struct unknown_type *unknown = item->data;

		report_unknown(compiler, unknown,
			       g_hash_table_lookup(declarations, unknown->symbol->text));
	}
}
