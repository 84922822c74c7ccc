#include "tsdl/compile.h"

#include "tsdl/links.h"

/* Steps of edit distance; once they are spent, messages come without suggestions. */
#define SPELLING_BUDGET (UINT64_C(1) << 25)

tsdl_type *new_type(struct compiler *compiler, tsdl_kind kind, tsdl_span span)
{
	tsdl_type *type = arena_new(compiler->arena, tsdl_type, 1);

	type->kind = kind;
	type->span = span;
	return type;
}

const tsdl_type *finish_type(struct compiler *compiler, tsdl_type *type)
{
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

/* The block that an entry of the root opens, if any. It may wrongly have a name. */
static enum keyword root_block(const struct entry *entry, const struct specifier **block)
{
	const struct specifier *first = entry->left.specifiers;

	if (entry->kind != ENTRY_DECLARATION || !first->name || first->kind > SPECIFIER_BLOCK ||
	    !keyword_opens_root_block(first->name->symbol->keyword))
		return KEYWORD_NONE;
	*block = first->kind == SPECIFIER_WORD ? first->next : first;
	return *block && (*block)->kind == SPECIFIER_BLOCK ? first->name->symbol->keyword
							   : KEYWORD_NONE;
}

static void check_block_entry(struct compiler *compiler, const struct entry *entry,
			      const struct specifier *block)
{
	const char *keyword = entry->left.specifiers->name->symbol->text;
	tsdl_span rest = { block->span.end, entry->span.end };

	if (block != entry->left.specifiers && !strchr(block->name->symbol->text, ':'))
		report(compiler, SYNTAX, block->name->span,
		       "no name may stand between '%s' and its '{'; attributes go inside the "
		       "braces",
		       keyword);
	if (rest.end > rest.begin)
		diagnostic_set_fix(report(compiler, SYNTAX, ((tsdl_span){ rest.begin, rest.begin }),
					  "expected ';' after the %s block", keyword),
				   ";");
}

/* Types need the byte order, the clocks and the environment, which may come after them. */
static void compile_settings(struct compiler *compiler)
{
	g_autoptr(GPtrArray) environments = g_ptr_array_new();

	for (const struct entry *entry = compiler->tree.entries; entry; entry = entry->next) {
		const struct specifier *block = NULL;
		enum keyword keyword = root_block(entry, &block);

		if (keyword) {
			check_block_entry(compiler, entry, block);
			/* From here on it is like any other block of its kind. */
			((struct specifier *)block)->name = entry->left.specifiers->name;
			((struct specifier *)block)->span.begin = entry->span.begin;
		}
		if (keyword == KEYWORD_CLOCK)
			compile_clock(compiler, block);
		else if (keyword == KEYWORD_ENV)
			g_ptr_array_add(environments, (void *)block);
		else if (keyword == KEYWORD_TRACE && !compiler->trace_block)
			compiler->trace_block = block;
	}
	compile_environment(compiler, environments);
	if (compiler->trace_block)
		find_byte_order(compiler, compiler->trace_block);
}

static void compile_root_entry(struct compiler *compiler, const struct entry *entry)
{
	const struct specifier *block = NULL;
	enum keyword keyword = root_block(entry, &block);

	if (keyword == KEYWORD_TRACE)
		compile_trace(compiler, block);
	else if (keyword == KEYWORD_STREAM)
		compile_stream(compiler, block);
	else if (keyword == KEYWORD_EVENT)
		compile_event(compiler, block);
	else if (keyword == KEYWORD_CALLSITE)
		compile_callsite(compiler, block);
	else if (entry->kind == ENTRY_VALUE || entry->kind == ENTRY_TYPE)
		report_misplaced(compiler, entry);
	else if (!keyword)
		compile_declaration(compiler, entry, NULL);
}

static void require_trace_block(struct compiler *compiler)
{
	if (!compiler->trace_block && !compiler->tree.is_abandoned &&
	    !syntax_intern(&compiler->tree, "trace")->is_suspect)
		report(compiler, MISSING_TRACE_BLOCK, ((tsdl_span){ 0, 0 }),
		       "there is no trace block; the smallest is "
		       "'trace { major = 1; minor = 8; byte_order = le; };'");
}

static void compiler_clear(struct compiler *compiler)
{
	g_hash_table_unref(compiler->type_names);
	g_hash_table_unref(compiler->unknown_types);
	g_hash_table_unref(compiler->clocks);
	g_hash_table_unref(compiler->environment);
	g_hash_table_unref(compiler->labels);
	g_hash_table_unref(compiler->role_copies);
	g_hash_table_unref(compiler->first_clocks);
	g_ptr_array_unref(compiler->links);
	g_ptr_array_unref(compiler->streams);
	g_ptr_array_unref(compiler->events);
	syntax_clear(&compiler->tree);
	arena_clear(&compiler->scratch);
}

void compile_tsdl(tsdl_metadata *metadata)
{
	struct scope root_scope = { 0 };
	struct compiler compiler = {
		.metadata = metadata,
		.arena = &metadata->arena,
		.scope = &root_scope,
		.type_names = g_hash_table_new(NULL, NULL),
		.unknown_types = g_hash_table_new(NULL, NULL),
		.clocks = g_hash_table_new(g_str_hash, g_str_equal),
		.environment = g_hash_table_new(g_str_hash, g_str_equal),
		.labels =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
		.role_copies = role_copies_new(),
		.first_clocks = g_hash_table_new(NULL, NULL),
		.links = g_ptr_array_new(),
		.streams = g_ptr_array_new(),
		.events = g_ptr_array_new(),
		/* What is written out once, and not shared, is always within the budget. */
		.expansion_left = LIMIT_EXPANSION + metadata->source.length / 2,
		.spelling_left = SPELLING_BUDGET,
	};

	metadata->format = TSDL_FORMAT_CTF1;
	metadata->major = 1;
	metadata->minor = 8;
	metadata->picks_only_class = true;
	compiler.broken =
		finish_type(&compiler, new_type(&compiler, TSDL_KIND_NULL, (tsdl_span){ 0, 0 }));
	syntax_parse(&compiler.tree, &metadata->source, compiler.arena, metadata->diagnostics);
	compile_settings(&compiler);
	for (const struct entry *entry = compiler.tree.entries; entry; entry = entry->next)
		compile_root_entry(&compiler, entry);
	require_trace_block(&compiler);
	link_classes(&compiler);
	settle_links(&compiler);
	report_unknown_types(&compiler);
	diagnostics_sort(metadata->diagnostics);
	compiler_clear(&compiler);
}
