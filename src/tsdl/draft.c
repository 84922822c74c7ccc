/* What the CTF 1.6 draft wrote otherwise. It is recognised, to show how 1.8 writes it. */
#include "tsdl/compiler.h"

#define DRAFT "is from the CTF 1.6 draft; in 1.8, "

static char *value_text(struct compiler *compiler, const struct specifier *block, const char *name,
			const char *otherwise)
{
	for (const struct entry *entry = block->body->entries; entry; entry = entry->next)
		if (entry->kind == ENTRY_VALUE &&
		    strcmp(path_text(compiler, entry->key), name) == 0 &&
		    !(entry->value->kind == EXPRESSION_TYPE &&
		      entry->value->type->kind != SPECIFIER_WORD))
			return g_strdup_printf("%.*s", SOURCE_OF(compiler, entry->value->span));
	return g_strdup(otherwise);
}

bool report_draft_block(struct compiler *compiler, const struct specifier *block)
{
	const char *kind = block->name->symbol->text;
	const char *name = block->next && block->next->kind == SPECIFIER_WORD
				   ? block->next->name->symbol->text
				   : "NAME";
	g_autofree char *spelling = NULL;
	g_autofree char *first = NULL;
	g_autofree char *second = NULL;

	if (strcmp(kind, "array") == 0) {
		first = value_text(compiler, block, "elem_type", "TYPE");
		second = value_text(compiler, block, "length", "LENGTH");
		spelling = g_strdup_printf("%s %s[%s];", first, name, second);
	} else if (strcmp(kind, "sequence") == 0) {
		first = value_text(compiler, block, "length_type", "LENGTH_TYPE");
		second = value_text(compiler, block, "elem_type", "TYPE");
		spelling = g_strdup_printf("%s %s_length; %s %s[%s_length];", first, name, second,
					   name, name);
	} else if (strcmp(kind, "gcc_bitfield") == 0) {
		first = value_text(compiler, block, "unit_type", "TYPE");
		second = value_text(compiler, block, "size", "SIZE");
		spelling = g_strdup_printf("%s %s:%s;", first, name, second);
	} else {
		return false;
	}
	report(compiler, DRAFT_SYNTAX, block->name->span, "'%s {}' " DRAFT "write '%s'", kind,
	       spelling);
	return true;
}

bool report_draft_attribute(struct compiler *compiler, const struct specifier *block,
			    const struct entry *entry)
{
	static const struct {
		enum keyword block;
		const char *name, *replacement, *advice;
	} changes[] = {
		{ KEYWORD_TRACE, "word_size", NULL,
		  "each integer type has its own size and align" },
		{ KEYWORD_STREAM, "header_type", "event.header :=", NULL },
		{ KEYWORD_STREAM, "header_type_ext", NULL,
		  "the extended header is an option of a variant in event.header" },
		{ KEYWORD_STREAM, "context_type", "event.context :=", NULL },
		{ KEYWORD_EVENT, "stream", "stream_id =", NULL },
		{ KEYWORD_EVENT, "fields", "fields :=", NULL },
	};
	const char *name = path_text(compiler, entry->key);
	tsdl_span span = span_join(entry->key->span, entry->operator_span);

	for (size_t i = 0; entry->kind == ENTRY_VALUE && i < G_N_ELEMENTS(changes); i++) {
		if (changes[i].block != block->name->symbol->keyword ||
		    strcmp(changes[i].name, name) != 0)
			continue;
		if (changes[i].replacement)
			diagnostic_set_fix(report(compiler, DRAFT_SYNTAX, span,
						  "'%s =' " DRAFT "write '%s'", name,
						  changes[i].replacement),
					   changes[i].replacement);
		else
			report(compiler, DRAFT_SYNTAX, entry->key->span, "'%s' " DRAFT "%s", name,
			       changes[i].advice);
		return true;
	}
	return false;
}

void report_draft_enumeration(struct compiler *compiler, const struct specifier *specifier)
{
	g_autofree char *fix = g_strdup_printf(
		"enum %s%s: %.*s ", specifier->name ? specifier->name->symbol->text : "",
		specifier->name ? " " : "", SOURCE_OF(compiler, specifier->argument->span));

	diagnostic_set_fix(
		report(compiler, DRAFT_SYNTAX,
		       ((tsdl_span){ specifier->span.begin, specifier->body->span.begin }),
		       "'enum <TYPE>' " DRAFT "write '%s{ ... }'", fix),
		fix);
}

void report_draft_length(struct compiler *compiler, tsdl_span span)
{
	report(compiler, DRAFT_SYNTAX, span,
	       "a type as a length " DRAFT "the length is an earlier field: '%.*s length; TYPE "
	       "NAME[length];'",
	       SOURCE_OF(compiler, span));
}
