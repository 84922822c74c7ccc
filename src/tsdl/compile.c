#include "tsdl/compile.h"

#include "tsdl/links.h"

/* Steps of edit distance; once they are spent, messages come without suggestions. */
#define GUESSING_BUDGET (UINT64_C(1) << 25)

/* The kind of block that an entry of the root is, if any. */
static enum keyword root_block(const struct entry *entry)
{
	const struct specifier *block = entry->left.specifiers;

	return entry->kind == ENTRY_DECLARATION && block->kind == SPECIFIER_BLOCK &&
			       keyword_opens_root_block(block->name->symbol->keyword)
		       ? block->name->symbol->keyword
		       : KEYWORD_NONE;
}

/* Reports "event name { ... }", and makes it an ordinary block. */
static void drop_block_name(struct compiler *compiler, struct specifier *first)
{
	const struct specifier *named = first->next;

	if (first->kind != SPECIFIER_WORD || !named || named->kind != SPECIFIER_BLOCK ||
	    !keyword_opens_root_block(first->name->symbol->keyword))
		return;
	/* The scanner has spoken about "a::b". */
	if (!strchr(named->name->symbol->text, ':'))
		report(compiler, SYNTAX, named->name->span,
		       "no name may stand between '%s' and its '{'; attributes go inside the "
		       "braces",
		       first->name->symbol->text);
	first->kind = SPECIFIER_BLOCK;
	first->body = named->body;
	first->span.end = named->span.end;
	first->next = named->next;
}

static void check_block_entry(struct compiler *compiler, struct entry *entry)
{
	struct specifier *block = entry->left.specifiers;

	if (entry->kind != ENTRY_DECLARATION)
		return;
	drop_block_name(compiler, block);
	if (root_block(entry) && entry->span.end > block->span.end)
		diagnostic_set_fix(
			report(compiler, SYNTAX, ((tsdl_span){ block->span.end, block->span.end }),
			       "expected ';' after the %s block", block->name->symbol->text),
			";");
}

/* Types need the byte order, the clocks and the environment, which may come after them. */
static void compile_settings(struct compiler *compiler, struct entry *entries)
{
	g_autoptr(GPtrArray) environments = g_ptr_array_new();

	for (struct entry *entry = entries; entry; entry = entry->next) {
		const struct specifier *block = entry->left.specifiers;
		enum keyword keyword = root_block(entry);
		size_t faults = count_faults(compiler);

		if (keyword == KEYWORD_CLOCK)
			compile_clock(compiler, block, entry->is_faulty);
		else if (keyword == KEYWORD_ENV)
			g_ptr_array_add(environments, (void *)block);
		else if (keyword == KEYWORD_TRACE && !compiler->metadata->span.end)
			begin_trace(compiler, block);
		entry->is_faulty |= count_faults(compiler) > faults;
	}
	compile_environment(compiler, environments);
}

static void compile_root_entry(struct compiler *compiler, const struct entry *entry)
{
	const struct specifier *block = entry->left.specifiers;
	enum keyword keyword = root_block(entry);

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
	else if (!keyword && entry->kind != ENTRY_LOST)
		compile_declaration(compiler, entry, NULL);
}

static void compile_entries(void *data, struct entry *entries)
{
	struct compiler *compiler = data;

	for (struct entry *entry = entries; entry; entry = entry->next) {
		size_t faults = count_faults(compiler);

		check_block_entry(compiler, entry);
		entry->is_faulty |= count_faults(compiler) > faults;
	}
	if (!compiler->has_settings)
		compile_settings(compiler, entries);
	compiler->has_settings = true;
	for (struct entry *entry = entries; entry; entry = entry->next) {
		struct type_name *older_names = compiler->scope->names;
		size_t faults = count_faults(compiler);

		compile_root_entry(compiler, entry);
		entry->is_faulty |= count_faults(compiler) > faults;
		if (compiler->metadata->is_salvaging)
			confine_faults(compiler, entry,
				       (struct root_entry){ root_block(entry),
							    compiler->scope->names, older_names });
	}
}

static void require_trace_block(struct compiler *compiler)
{
	if (!compiler->metadata->span.end && !compiler->tree.is_abandoned &&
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
	g_hash_table_unref(compiler->integers);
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
		.integers = g_hash_table_new(g_str_hash, g_str_equal),
		.role_copies = role_copies_new(),
		.first_clocks = g_hash_table_new(NULL, NULL),
		.links = g_ptr_array_new(),
		.streams = g_ptr_array_new(),
		.events = g_ptr_array_new(),
		/* What is written out once, and not shared, is always within the budget. */
		.expansion_left = LIMIT_EXPANSION + metadata->source.length / 2,
		.guessing_left = GUESSING_BUDGET,
	};

	metadata->format = TSDL_FORMAT_CTF1;
	metadata->major = 1;
	metadata->minor = 8;
	metadata->picks_only_class = true;
	compiler.broken = type_new_broken(compiler.arena, TSDL_KIND_NULL);
	syntax_init(&compiler.tree, &metadata->source, compiler.arena, metadata->comments,
		    metadata->diagnostics);
	compiler.tree.is_salvaging = metadata->is_salvaging;
	compiler.stream_keyword = syntax_intern(&compiler.tree, "stream");
	syntax_parse(&compiler.tree, compile_entries, &compiler);
	require_trace_block(&compiler);
	link_classes(&compiler);
	settle_links(&compiler);
	report_unknown_types(&compiler);
	metadata->is_beyond_salvage |=
		compiler.tree.is_abandoned || compiler.is_expansion_reported || !metadata->span.end;
	diagnostics_sort(metadata->diagnostics);
	compiler_clear(&compiler);
}
