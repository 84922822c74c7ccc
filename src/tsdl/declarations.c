/* Declarations: which of their words name a type, and what their declarators make of it. */
#include "tsdl/compiler.h"

/* The specifiers from `first` up to `end`, which name or define one type. */
struct base {
	const struct specifier *first, *end;
	/* Once it is compiled. */
	const tsdl_type *type;
	const struct declaration *named_type;
};

static enum keyword keyword_of(const struct specifier *specifier)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every word has a symbol */
	return specifier->kind == SPECIFIER_WORD ? specifier->name->symbol->keyword : KEYWORD_NONE;
}

static bool is_qualifier(const struct specifier *specifier)
{
	return keyword_of(specifier) == KEYWORD_CONST || keyword_of(specifier) == KEYWORD_TYPEDEF;
}

/* Counts all but the qualifiers, and gives the last of them. */
static size_t count_specifiers(const struct base *base, const struct specifier **last)
{
	size_t count = 0;

	for (const struct specifier *each = base->first; each != base->end; each = each->next)
		if (!is_qualifier(each)) {
			*last = each;
			count++;
		}
	return count;
}

static tsdl_span base_span(const struct base *base)
{
	const struct specifier *first = base->first, *last = first;

	while (keyword_of(first) == KEYWORD_TYPEDEF && first->next != base->end)
		first = first->next;
	while (last->next != base->end)
		last = last->next;
	return span_join(first->span, last->span);
}

static void append_word(GString *name, bool *is_suspect, const struct symbol *symbol,
			bool keeps_const)
{
	if (symbol->keyword == KEYWORD_TYPEDEF ||
	    (symbol->keyword == KEYWORD_CONST && !keeps_const))
		return;
	if (name->len)
		g_string_append_c(name, ' ');
	g_string_append(name, symbol->text);
	*is_suspect |= symbol->is_suspect;
}

/* The words and stars, one space apart. NULL if a body is among them. */
static const struct symbol *spell_name(struct compiler *compiler, const struct base *base,
				       const struct word *stars, bool keeps_const)
{
	if (base->first->kind == SPECIFIER_WORD && base->first->next == base->end && !stars)
		return base->first->name->symbol;

	g_autoptr(GString) name = g_string_new(NULL);
	bool is_suspect = false;

	for (const struct specifier *each = base->first; each != base->end; each = each->next) {
		if (each->body || each->argument)
			return NULL;
		append_word(name, &is_suspect,
			    each->kind == SPECIFIER_WORD ? each->name->symbol
							 : tagged_name(compiler, each),
			    keeps_const);
	}
	for (; stars; stars = stars->next)
		append_word(name, &is_suspect, stars->symbol, keeps_const);

	struct symbol *symbol = syntax_intern(&compiler->tree, name->str);

	symbol->is_suspect |= is_suspect;
	return symbol;
}

/* A qualifier is part of a name if an alias says so, and means nothing otherwise. */
static const struct symbol *lookup_name(struct compiler *compiler, const struct base *base,
					const struct word *stars)
{
	const struct symbol *symbol = spell_name(compiler, base, stars, true);

	if (!symbol || find_type_name(compiler, symbol))
		return symbol;

	const struct symbol *plain = spell_name(compiler, base, stars, false);

	if (plain != symbol && find_type_name(compiler, plain))
		unportable(compiler, base_span(base),
			   "'const' unless it is part of an alias's name");
	return plain;
}

static const tsdl_type *compile_block(struct compiler *compiler, const struct specifier *block)
{
	static const char *const kinds[] = { "integer", "floating_point", "string", "struct",
					     "variant", "enum",           "trace",  "stream",
					     "event",   "clock",          "env",    "callsite" };
	const struct symbol *symbol = block->name->symbol;
	struct guess guess = { .written = symbol->text };

	if (symbol->keyword == KEYWORD_INTEGER)
		return compile_integer(compiler, block);
	if (symbol->keyword == KEYWORD_FLOATING_POINT)
		return compile_float(compiler, block);
	if (symbol->keyword == KEYWORD_STRING)
		return compile_string(compiler, block);
	if (report_draft_block(compiler, block))
		return compiler->broken;
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		weigh_candidate(compiler, &guess, kinds[i]);
	if (symbol->keyword == KEYWORD_C_TYPE)
		guess.best = strchr("fd", *symbol->text) ? "floating_point" : "integer";
	if (guess.best)
		syntax_intern(&compiler->tree, guess.best)->is_suspect = true;
	suggest(report(compiler, SYNTAX, block->name->span, "'%s' is no kind of type or block%s",
		       symbol->text,
		       strcmp(symbol->text, "union") == 0
			       ? "; TSDL has 'variant <TAG> { ... }', where an earlier enumeration "
				 "chooses the option"
			       : ""),
		guess.best);
	return compiler->broken;
}

static const tsdl_type *compile_specifier(struct compiler *compiler,
					  const struct specifier *specifier)
{
	switch (specifier->kind) {
	case SPECIFIER_BLOCK:
		return compile_block(compiler, specifier);
	case SPECIFIER_STRUCT:
		return compile_structure(compiler, specifier);
	case SPECIFIER_VARIANT:
		return compile_variant(compiler, specifier);
	case SPECIFIER_ENUM:
		return compile_enumeration(compiler, specifier);
	default:
		return compile_string(compiler, specifier);
	}
}

/* Several types in a row: each but the last lacks its ';'. */
static const tsdl_type *compile_run(struct compiler *compiler, const struct base *base)
{
	const tsdl_type *type = compiler->broken;
	const struct specifier *previous = NULL;

	for (const struct specifier *each = base->first; each != base->end; each = each->next) {
		if (is_qualifier(each))
			continue;
		if (previous) {
			tsdl_span gap = { previous->span.end, previous->span.end };
			bool is_definition = previous->body && previous->name &&
					     previous->kind != SPECIFIER_BLOCK;

			diagnostic_set_fix(model_report(compiler->metadata,
							is_definition ? CHECK_JOINED_DECLARATIONS
								      : CHECK_SYNTAX,
							gap, "expected ';' before another type"),
					   ";");
		}
		if (each->kind != SPECIFIER_WORD)
			type = compile_specifier(compiler, each);
		else if (previous && previous->body && previous->name)
			type = use_type(compiler, each->name->symbol, each->span);
		previous = each;
	}
	return type;
}

/* In "u8 a u8 b;", all but the last word look like the name of a type. */
static bool lacks_semicolon(struct compiler *compiler, const struct base *base)
{
	const struct specifier *type = base->first, *member = type->next;

	if (member == base->end || member->next == base->end || type->kind != SPECIFIER_WORD ||
	    member->kind != SPECIFIER_WORD || keyword_of(member) ||
	    (keyword_of(type) != KEYWORD_STRING && !find_type_name(compiler, type->name->symbol)))
		return false;
	member->name->symbol->is_suspect = true;
	diagnostic_set_fix(report(compiler, SYNTAX,
				  ((tsdl_span){ member->span.end, member->span.end }),
				  "expected ';'"),
			   ";");
	return true;
}

static const tsdl_type *compile_base(struct compiler *compiler, const struct base *base)
{
	const struct specifier *only = NULL;
	size_t count = count_specifiers(base, &only);

	if (!count) {
		report(compiler, SYNTAX, base->first->span, "expected a type");
		return compiler->broken;
	}
	if (count == 1 && (only->kind != SPECIFIER_WORD || keyword_of(only) == KEYWORD_STRING))
		return compile_specifier(compiler, only);

	const struct symbol *name = lookup_name(compiler, base, NULL);

	if (name && !find_type_name(compiler, name) && lacks_semicolon(compiler, base))
		return compiler->broken;
	return name ? use_type(compiler, name, base_span(base)) : compile_run(compiler, base);
}

static const tsdl_type *compile_pointer(struct compiler *compiler, const struct base *base,
					const struct declarator *declarator)
{
	const struct symbol *name = lookup_name(compiler, base, declarator->stars);

	if (name && !declarator->points_to_array)
		return use_type(compiler, name,
				span_join(base_span(base), declarator->stars->span));
	report(compiler, SYNTAX, declarator->span,
	       "a pointer is only part of a type's name, as in 'typealias uint64_t := void *;'");
	return compiler->broken;
}

static const struct declaration *named_type_of(struct compiler *compiler, const struct base *base,
					       const struct word *stars)
{
	const struct specifier *only = NULL;
	const struct symbol *symbol;

	if (stars || count_specifiers(base, &only) != 1 || only->kind == SPECIFIER_WORD)
		symbol = lookup_name(compiler, base, stars);
	else
		symbol = only->kind != SPECIFIER_BLOCK && only->name ? tagged_name(compiler, only)
								     : NULL;

	const struct type_name *name = symbol ? find_type_name(compiler, symbol) : NULL;

	return name ? name->declaration : NULL;
}

const struct declaration *find_named_type(struct compiler *compiler,
					  const struct specifier *specifiers)
{
	return named_type_of(compiler, &(struct base){ .first = specifiers }, NULL);
}

static const tsdl_type *apply_declarator(struct compiler *compiler, struct base *base,
					 const struct declarator *declarator)
{
	if (!declarator->stars && !base->type) {
		base->type = compile_base(compiler, base);
		base->named_type = named_type_of(compiler, base, NULL);
	}
	return compile_array(compiler,
			     declarator->stars ? compile_pointer(compiler, base, declarator)
					       : base->type,
			     declarator->lengths.first);
}

static void refuse_width(struct compiler *compiler, const struct declarator *declarator)
{
	if (declarator->width)
		report(compiler, INVALID_BITFIELD, declarator->width->span,
		       "only a member can be a bitfield");
}

const tsdl_type *compile_type(struct compiler *compiler, const struct declaration_syntax *syntax)
{
	static const struct declarator plain;
	const struct declarator *declarator = syntax->declarators ? syntax->declarators : &plain;
	struct base base = { .first = syntax->specifiers };

	refuse_width(compiler, declarator);
	if (declarator->next)
		report(compiler, SYNTAX, declarator->next->span, "only one type can stand here");
	return apply_declarator(compiler, &base, declarator);
}

static void check_name(struct compiler *compiler, const struct word *name, bool is_member)
{
	if (!name->symbol->keyword)
		return;

	const char *text = name->symbol->text;
	g_autofree char *fix = g_strconcat("_", text, NULL);

	if (is_member)
		diagnostic_set_fix(report(compiler, RESERVED_WORD, name->span,
					  "'%s' is a reserved word and cannot name a member; write "
					  "'%s', which readers show as '%s'",
					  text, fix, text),
				   fix);
	else if (name->symbol->keyword == KEYWORD_C_TYPE)
		report(compiler, RESERVED_WORD, name->span,
		       "'%s' is a reserved word; only typealias can give it a meaning", text);
	else
		diagnostic_set_fix(report(compiler, RESERVED_WORD, name->span,
					  "'%s' is a reserved word and cannot name a type", text),
				   fix);
}

/* A declarator with a star, or without a name, goes over the declaration's words again. */
static bool can_afford(struct compiler *compiler, const struct declaration_syntax *syntax,
		       const struct declarator *declarator)
{
	uint32_t length = syntax->declarators->span.end - syntax->specifiers->span.begin;

	return declarator == syntax->declarators || (declarator->name && !declarator->stars) ||
	       spend(compiler, length / 64, declarator->span);
}

/* In "typealias u8 := integer { ... }", the name is no unknown type, neither here nor later. */
static void excuse_swapped_name(const struct entry *alias)
{
	const struct specifier *left = alias->left.specifiers, *right = alias->right.specifiers;

	if (left->kind == SPECIFIER_WORD && !left->next && right->body)
		left->name->symbol->is_suspect = true;
}

static void compile_alias(struct compiler *compiler, const struct entry *entry)
{
	excuse_swapped_name(entry);

	const tsdl_type *type = compile_type(compiler, &entry->left);
	struct base words = { .first = entry->right.specifiers };

	for (const struct declarator *each = entry->right.declarators;
	     each && can_afford(compiler, &entry->right, each); each = each->next) {
		const struct symbol *name =
			each->name ? each->name->symbol
				   : spell_name(compiler, &words, each->stars, true);

		refuse_width(compiler, each);
		if (each->name ? each->stars != NULL : !name)
			report(compiler, SYNTAX, base_span(&words),
			       "only the new name can follow ':='; the type comes before it");
		else
			declare_type(compiler, name,
				     compile_array(compiler, type, each->lengths.first),
				     each->name ? each->name->span : base_span(&words));
	}
	for (const struct specifier *each = words.first; each; each = each->next)
		if (keyword_of(each) > KEYWORD_CONST)
			check_name(compiler, each->name, false);
}

/* Takes the name of the first declarator, which the parser left among the specifiers. */
static const struct word *split_name(struct compiler *compiler, struct base *base,
				     const struct declarator *declarator)
{
	const struct specifier *last = base->first, *ignored;

	if (declarator->name || declarator->stars)
		return declarator->name;
	while (last->next)
		last = last->next;
	if (last->kind != SPECIFIER_WORD ||
	    count_specifiers(base, &ignored) + is_qualifier(last) < 2)
		return NULL;
	if (last->name->symbol->keyword || declarator->width) {
		const struct symbol *whole = spell_name(compiler, base, NULL, true);

		if (whole && find_type_name(compiler, whole))
			return NULL;
	}
	base->end = last;
	return last->name;
}

static bool has_typedef(const struct base *base)
{
	for (const struct specifier *each = base->first; each != base->end; each = each->next)
		if (keyword_of(each) == KEYWORD_TYPEDEF)
			return true;
	return false;
}

static void report_nameless(struct compiler *compiler, const struct base *base, bool needs_name)
{
	const struct specifier *last = base->first;

	count_specifiers(base, &last);
	if (last->kind != SPECIFIER_WORD && last->kind != SPECIFIER_BLOCK && last->name &&
	    last->body && !has_typedef(base))
		return;

	tsdl_span end = { base_span(base).end, base_span(base).end };

	if (needs_name)
		report(compiler, SYNTAX, end, "expected a name after the type");
	else
		report(compiler, USELESS_DECLARATION, last->name ? last->name->span : last->span,
		       "this declares nothing; a type gets a name from 'typealias TYPE := NAME;'");
}

void compile_declaration(struct compiler *compiler, const struct entry *entry, GArray *members)
{
	if (entry->kind == ENTRY_TYPEALIAS) {
		compile_alias(compiler, entry);
		return;
	}

	struct base base = { .first = entry->left.specifiers };
	const struct declarator *first = entry->left.declarators;
	const struct word *first_name = split_name(compiler, &base, first);
	bool is_typedef = has_typedef(&base);

	for (const struct declarator *each = first;
	     each && can_afford(compiler, &entry->left, each); each = each->next) {
		struct declared declared = { each == first ? first_name : each->name,
					     apply_declarator(compiler, &base, each), each->width,
					     NULL };

		if (declared.name)
			check_name(compiler, declared.name, !is_typedef);
		if (is_typedef || !members)
			refuse_width(compiler, each);
		if (!declared.name && !(members && each->width)) {
			if (declared.type != compiler->broken)
				report_nameless(compiler, &base, members || is_typedef);
		} else if (is_typedef && declared.name) {
			declare_type(compiler, declared.name->symbol, declared.type,
				     declared.name->span);
		} else if (members) {
			declared.named_type = each->stars
						      ? named_type_of(compiler, &base, each->stars)
						      : base.named_type;
			g_array_append_val(members, declared);
		} else {
			report(compiler, MISPLACED_ENTRY, declared.name->span,
			       "'%s' is a member outside any structure; %s",
			       declared.name->symbol->text,
			       compiler->scope->outer
				       ? "an event's members go in 'fields := struct { ... };'"
				       : "a type is named by typedef");
		}
	}
}
